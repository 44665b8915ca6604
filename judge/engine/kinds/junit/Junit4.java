package coursejudge;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.Ignore;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.RunWith;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** JUnit 4, which also runs the tests of JUnit 3. */
final class Junit4 implements Harness.Framework {
    @Override
    public void list(List<Class<?>> classes) {
        Set<Description> skipped = new HashSet<>();
        JUnitCore core = new JUnitCore();
        core.addListener(new RunListener() {
            @Override
            public void testAssumptionFailure(Failure failure) {
                skipped.addAll(cases(failure.getDescription()).values());
            }

            @Override
            public void testFailure(Failure failure) {
                boolean hasNoTests = String.valueOf(failure.getMessage()).contains("No runnable methods");
                if (isBroken(failure.getDescription()) && !hasNoTests) {
                    Harness.cannotList(failure.getException());
                }
            }
        });
        for (Class<?> type : classes) {
            if (!Modifier.isAbstract(type.getModifiers()) && hasTests(type)) {
                core.run(Request.aClass(type));
                cases(Request.aClass(type).getRunner().getDescription()).forEach((id, found) -> {
                    boolean isSkipped = skipped.contains(found) || found.getAnnotation(Ignore.class) != null;
                    if (!isBroken(found)) {
                        Harness.found(id, found.getMethodName(), method(found), isSkipped);
                    }
                });
            }
        }
    }

    @Override
    public void run(List<Class<?>> classes, String id) {
        JUnitCore core = new JUnitCore();
        core.addListener(new RunListener() {
            @Override
            public void testStarted(Description description) {
                Harness.caseStarted();
            }

            @Override
            public void testFinished(Description description) {
                Harness.caseFinished();
            }

            @Override
            public void testFailure(Failure failure) {
                Harness.failed(failure.getException());
            }

            @Override
            public void testAssumptionFailure(Failure failure) {
                Harness.skipped();
            }
        });
        for (Class<?> type : classes) {
            Request request = Request.runner(Request.aClass(type).getRunner());
            Description wanted = cases(request.getRunner().getDescription()).get(id);
            if (wanted != null) {
                core.run(request.filterWith(Filter.matchMethodDescription(wanted)));
                return;
            }
        }
    }

    private static boolean hasTests(Class<?> type) {
        for (java.lang.reflect.Method method : type.getDeclaredMethods()) {
            if (method.isAnnotationPresent(org.junit.Test.class)) {
                return true;
            }
        }
        boolean isRun = type.isAnnotationPresent(RunWith.class) || type == junit.framework.TestCase.class;
        return isRun || (type.getSuperclass() != null && hasTests(type.getSuperclass()));
    }

    private static boolean isBroken(Description description) {
        return "initializationError".equals(description.getMethodName());
    }

    /** The cases by their ids. A parameterised one goes by its number, since its name may hold a student's value. */
    private static Map<String, Description> cases(Description root) {
        List<Description> leaves = new ArrayList<>();
        addLeaves(root, leaves);
        leaves.sort(Comparator.comparingInt(leaf -> Harness.position(method(leaf))));
        Map<String, Description> cases = new LinkedHashMap<>();
        Map<String, Integer> counts = new LinkedHashMap<>();
        for (Description leaf : leaves) {
            cases.put(method(leaf) + "#" + counts.merge(method(leaf), 1, Integer::sum), leaf);
        }
        return cases;
    }

    private static void addLeaves(Description description, List<Description> leaves) {
        if (description.isTest() && description.getMethodName() != null) {
            leaves.add(description);
        }
        description.getChildren().forEach(child -> addLeaves(child, leaves));
    }

    private static String method(Description description) {
        return description.getClassName() + "#" + description.getMethodName().split("\\[")[0];
    }
}
