package coursejudge;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;

/** Compiles a teacher's tests, lists their cases or runs one, and writes the result as JSON. See ../units.py. */
public final class Harness {
    static final String CLASSES = "judge-classes";
    static final String INDEX = CLASSES + "/index.properties";

    /** One version of JUnit. */
    interface Framework {
        void list(List<Class<?>> classes) throws Exception;

        void run(List<Class<?>> classes, String id) throws Exception;
    }

    private static final Properties index = new Properties();
    private static final List<String> cases = new ArrayList<>();
    private static FileOutputStream result;
    private static com.sun.management.OperatingSystemMXBean system;
    private static volatile long started = -1;
    private static volatile String uncompiled;
    private static double seconds;
    private static boolean finished;
    private static boolean skipped;
    private static Throwable failure;

    public static void main(String[] args) throws Exception {
        String name = args[0].equals("junit4") ? "coursejudge.Junit4" : "coursejudge.Junit5";
        Framework framework = (Framework) Class.forName(name).getDeclaredConstructor().newInstance();
        system = (com.sun.management.OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        result = new FileOutputStream("judge-result.json");
        if (args[1].equals("compile")) {
            end(new TestCompiler(args[2], Arrays.asList(args).subList(3, args.length)).compile());
        } else if (args[1].equals("list")) {
            framework.list(testClasses());
            end("\"cases\":[" + String.join(",", cases) + "]");
        } else if (args[1].equals("run")) {
            watch(Double.parseDouble(args[3]));
            try {
                framework.run(testClasses(), args[2]);
            } catch (Throwable error) {
                failed(error);
            }
            end(verdict() + ",\"seconds\":" + seconds);
        }
    }

    /** TestCompiler puts a call of this in place of code that does not compile with the student's classes. */
    public static Error uncompiled(String message) {
        uncompiled = message;
        return new Error(message);
    }

    private static List<Class<?>> testClasses() throws Exception {
        List<Class<?>> classes = new ArrayList<>();
        if (!new File(INDEX).exists()) {
            uncompiled = "your classes do not fit the declarations of the test class";
            return classes;
        }
        index.load(Files.newBufferedReader(Paths.get(INDEX)));
        URL[] path = {new File(CLASSES).toURI().toURL(), new File(".").toURI().toURL()};
        ClassLoader loader = new URLClassLoader(path, Harness.class.getClassLoader());
        loader.setDefaultAssertionStatus(true);
        Thread.currentThread().setContextClassLoader(loader);
        for (String name : index.getProperty("tests", "").split(" ")) {
            if (!name.isEmpty()) {
                classes.add(Class.forName(name, false, loader));
            }
        }
        return classes;
    }

    static void found(String id, String title, String method, boolean isSkipped) {
        String source = index.getProperty("source " + method, "");
        String fields = String.join(",", field("id", id), field("title", title), field("source", source));
        cases.add("{" + fields + ",\"skipped\":" + isSkipped + "}");
    }

    /** Where a method is in the teacher's files, by which cases are sorted. */
    static int position(String method) {
        return Integer.parseInt(index.getProperty("position " + method, "0"));
    }

    static void cannotList(Throwable error) {
        end(field("error", String.valueOf(error)));
    }

    static void caseStarted() {
        started = system.getProcessCpuTime();
    }

    static void caseFinished() {
        seconds += elapsed();
        started = -1;
        finished = true;
    }

    static void skipped() {
        skipped = true;
    }

    static void failed(Throwable error) {
        failure = failure == null ? error : failure;
    }

    private static double elapsed() {
        long start = started;
        return start < 0 ? 0 : (system.getProcessCpuTime() - start) / 1e9;
    }

    private static void watch(double limit) {
        Thread watcher = new Thread(() -> {
            while (elapsed() <= limit) {
                java.util.concurrent.locks.LockSupport.parkNanos(100_000_000);
            }
            end(field("status", "timeout"));
        });
        watcher.setDaemon(true);
        watcher.start();
    }

    private static String verdict() {
        if (uncompiled != null) {
            return verdict("error", "this test does not compile with your code: " + uncompiled);
        }
        if (failure != null) {
            boolean isAssertion = failure instanceof AssertionError;
            String said = isAssertion && failure.getMessage() != null ? failure.getMessage() : failure.toString();
            return verdict(isAssertion ? "failed" : "error", said.trim()) + "," + field("trace", trace());
        }
        if (skipped) {
            return verdict("skipped", "the test was skipped, which is not a pass");
        }
        return finished ? verdict("passed", "") : verdict("error", "this test could not be set up with your code");
    }

    private static String verdict(String status, String message) {
        return field("status", status) + "," + field("message", message);
    }

    /** The student's lines in the failure and its causes. */
    private static String trace() {
        List<String> lines = new ArrayList<>();
        Throwable error = failure;
        for (int depth = 0; error != null && depth < 4; depth++, error = error.getCause()) {
            if (depth > 0) {
                lines.add("Caused by: " + error);
            }
            for (StackTraceElement frame : error.getStackTrace()) {
                String file = index.getProperty("student " + frame.getClassName().split("\\$")[0]);
                if (file != null && lines.size() < 10) {
                    String method = frame.getClassName() + "." + frame.getMethodName();
                    lines.add("  at " + method + "(" + file + ":" + frame.getLineNumber() + ")");
                }
            }
        }
        return String.join("\n", lines);
    }

    static String field(String name, String text) {
        StringBuilder json = new StringBuilder("\"" + name + "\":\"");
        // The round trip replaces half a surrogate pair, which JSON cannot hold.
        String kept = text.substring(0, Math.min(text.length(), 20_000));
        java.nio.charset.Charset utf8 = java.nio.charset.StandardCharsets.UTF_8;
        for (char c : new String(kept.getBytes(utf8), utf8).toCharArray()) {
            boolean isPlain = c >= ' ' && c < 127 && c != '"' && c != '\\';
            json.append(isPlain ? String.valueOf(c) : "\\u" + Integer.toHexString(0x10000 | c).substring(1));
        }
        return json.append('"').toString();
    }

    /** Writes the result, and stops at once: the student's threads and shutdown hooks have no say. */
    private static synchronized void end(String fields) {
        try {
            result.write(("{" + fields + "}").getBytes("US-ASCII"));
            System.out.flush();
        } catch (IOException error) {
            error.printStackTrace();
        }
        Runtime.getRuntime().halt(0);
    }
}
