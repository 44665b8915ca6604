package coursejudge;

import com.sun.source.tree.BlockTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.SourcePositions;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/**
 * Compiles the files under student/ and teacher/. A teacher's method that does not compile is made to throw, and a
 * field or an import is taken out, until the rest compiles. So a missing method costs only the cases that reach it.
 */
final class TestCompiler {
    private static final int MAX_ROUNDS = 12;
    private static final String SYNTAX_ERROR = "compiler\\.err\\.(expected.?|illegal\\.start.*|premature.*|unclosed.*)";

    private final String unitFile;
    private final List<String> options = new ArrayList<>();
    private final Properties index = new Properties();
    private final List<Source> students = read("student");
    private final List<Source> teachers = read("teacher");
    private String firstCause = "";

    TestCompiler(String unitFile, List<String> flags) throws IOException {
        this.unitFile = unitFile;
        String path = System.getProperty("java.class.path");
        options.addAll(Arrays.asList("-proc:none", "-g", "-Xmaxerrs", "9999", "-d", Harness.CLASSES, "-cp", path));
        options.addAll(flags);
        Files.createDirectories(Paths.get(Harness.CLASSES));
    }

    /** Returns the fields of the report. */
    String compile() throws IOException {
        List<Source> all = new ArrayList<>(students);
        all.addAll(teachers);
        parse(all);
        Properties original = (Properties) index.clone();
        String report = "";
        for (int round = 0; round < MAX_ROUNDS; round++) {
            List<Diagnostic<? extends JavaFileObject>> errors = errors(all);
            if (errors.isEmpty()) {
                try (Writer writer = Files.newBufferedWriter(Paths.get(Harness.INDEX))) {
                    original.store(writer, null);
                }
                return report;
            }
            String own = errors.stream().filter(error -> students.contains(error.getSource())).limit(10)
                .map(TestCompiler::quoted).collect(Collectors.joining("\n"));
            if (!own.isEmpty()) {
                return Harness.field("student_errors", own);
            }
            if (round == 0) {
                report = described(errors.get(0));
                firstCause = message(errors.get(0));
            }
            if (!mark(errors)) {
                break;
            }
            teachers.forEach(Source::cutOut);
            parse(teachers);
        }
        return report;
    }

    private JavacTask task(List<Source> sources, DiagnosticCollector<JavaFileObject> said) {
        return (JavacTask) ToolProvider.getSystemJavaCompiler().getTask(null, null, said, options, null, sources);
    }

    private List<Diagnostic<? extends JavaFileObject>> errors(List<Source> sources) {
        DiagnosticCollector<JavaFileObject> said = new DiagnosticCollector<>();
        task(sources, said).call();
        return said.getDiagnostics().stream().filter(found -> found.getKind() == Diagnostic.Kind.ERROR)
            .collect(Collectors.toList());
    }

    /** Finds the members of each file, and fills the index. */
    private void parse(List<Source> sources) throws IOException {
        JavacTask task = task(sources, new DiagnosticCollector<>());
        SourcePositions positions = Trees.instance(task).getSourcePositions();
        for (CompilationUnitTree unit : task.parse()) {
            Source source = sources.stream().filter(one -> one.toUri().equals(unit.getSourceFile().toUri()))
                .findFirst().get();
            source.members.clear();
            unit.getImports().forEach(line -> source.members.add(new Member(line, unit, positions)));
            String prefix = unit.getPackageName() == null ? "" : unit.getPackageName() + ".";
            for (Tree type : unit.getTypeDecls()) {
                if (type instanceof ClassTree) {
                    String name = prefix + ((ClassTree) type).getSimpleName();
                    if (students.contains(source)) {
                        index.setProperty("student " + name, source.name);
                    } else if (source.name.equals(unitFile)) {
                        index.merge("tests", name, (earlier, later) -> earlier + " " + later);
                    }
                    if (teachers.contains(source)) {
                        addMembers(source, (ClassTree) type, name, unit, positions);
                    }
                }
            }
        }
    }

    private void addMembers(Source source, ClassTree type, String name, CompilationUnitTree unit, SourcePositions at) {
        for (Tree tree : type.getMembers()) {
            Member member = new Member(tree, unit, at);
            if (tree instanceof ClassTree) {
                addMembers(source, (ClassTree) tree, name + "$" + ((ClassTree) tree).getSimpleName(), unit, at);
            } else if (tree instanceof MethodTree && member.end > member.start) {
                String method = name + "#" + ((MethodTree) tree).getName();
                String indent = source.text.substring(source.text.lastIndexOf('\n', member.start) + 1, member.start);
                String text = source.text.substring(member.start, member.end);
                index.setProperty("source " + method, text.replace("\n" + indent, "\n"));
                index.setProperty("position " + method, String.valueOf(member.start));
            }
            source.members.add(member);  // after its own members, so that the innermost is found first
        }
    }

    /** Marks the members that hold errors, and returns whether there are any. */
    private boolean mark(List<Diagnostic<? extends JavaFileObject>> errors) {
        boolean changed = false;
        for (Diagnostic<? extends JavaFileObject> error : errors) {
            if (!teachers.contains(error.getSource()) || error.getCode().matches(SYNTAX_ERROR)) {
                continue;  // a mistake of syntax is the teacher's own
            }
            long place = error.getPosition();
            for (Member member : ((Source) error.getSource()).members) {
                if (member.start <= place && place < member.end) {
                    if (member.body < 0 || place < member.body) {
                        member.isRemoved = true;
                    } else if (member.error == null) {
                        // The name of a field that we took out would tell the student nothing.
                        boolean isOurs = message(error).matches("cannot find symbol: variable [a-z]\\w*");
                        member.error = isOurs ? firstCause : message(error);
                    }
                    changed = true;
                    break;
                }
            }
        }
        return changed;
    }

    private static String message(Diagnostic<?> error) {
        String text = error.getMessage(Locale.ENGLISH).replaceAll("\\n\\s*location: .*", "");
        return text.replaceFirst("\\n\\s*symbol:\\s*", ": ").replaceAll("\\s*\\n\\s*", "; ");
    }

    private static String described(Diagnostic<? extends JavaFileObject> error) {
        String file = error.getSource() instanceof Source ? ((Source) error.getSource()).name : "";
        String line = "\"line\":" + Math.max(error.getLineNumber(), 0);
        return String.join(",", Harness.field("error", message(error)), Harness.field("file", file), line);
    }

    private static String quoted(Diagnostic<? extends JavaFileObject> error) {
        Source source = (Source) error.getSource();
        String[] lines = source.text.split("\n", -1);
        int line = (int) Math.max(1, Math.min(error.getLineNumber(), lines.length));
        return source.name + ":" + line + ": error: " + message(error) + "\n" + lines[line - 1];
    }

    private static List<Source> read(String folder) throws IOException {
        List<Source> sources = new ArrayList<>();
        Path root = Paths.get(folder);
        Files.createDirectories(root);
        try (Stream<Path> paths = Files.walk(root)) {
            for (Path path : paths.filter(Files::isRegularFile).sorted().collect(Collectors.toList())) {
                sources.add(new Source(path, root.relativize(path).toString()));
            }
        }
        return sources;
    }

    /** An import, a field, a method, an initialiser or a nested class, by its place in the file. */
    private static final class Member {
        final int start;
        final int end;
        final int body;  // where its brace is, or -1
        final boolean isMethod;
        boolean isRemoved;
        String error;

        Member(Tree tree, CompilationUnitTree unit, SourcePositions positions) {
            start = (int) positions.getStartPosition(unit, tree);
            end = (int) positions.getEndPosition(unit, tree);
            isMethod = tree instanceof MethodTree;
            Tree block = isMethod ? ((MethodTree) tree).getBody() : tree;
            body = block instanceof BlockTree ? (int) positions.getStartPosition(unit, block) : -1;
        }

        String replacement() {
            if (isRemoved) {
                return "";
            }
            String literal = '"' + error.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
            // An initialiser must be able to end normally.
            return (isMethod ? "{ " : "{ if (true) ") + "throw coursejudge.Harness.uncompiled(" + literal + "); }";
        }
    }

    /** A file of any name. Its text changes as members are cut out. */
    private static final class Source extends SimpleJavaFileObject {
        final String name;
        String text;
        final List<Member> members = new ArrayList<>();

        Source(Path path, String name) throws IOException {
            super(path.toUri(), Kind.SOURCE);
            this.name = name;
            text = new String(Files.readAllBytes(path), "UTF-8");
        }

        /** Works from the end of the text, so that the places of the other members stay true. */
        void cutOut() {
            members.sort((one, other) -> other.end - one.end);
            int done = text.length();
            for (Member member : members) {
                if (member.end <= done && (member.isRemoved || member.error != null)) {
                    int start = member.isRemoved ? member.start : text.indexOf('{', member.body);
                    text = text.substring(0, start) + member.replacement() + text.substring(member.end);
                    done = start;
                }
            }
        }

        @Override
        public boolean isNameCompatible(String simpleName, Kind wanted) {
            return !simpleName.endsWith("-info");
        }

        @Override
        public CharSequence getCharContent(boolean ignoreErrors) {
            return text;
        }
    }
}
