package coursejudge;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** JUnit 5. It tells of parameterised and dynamic cases only as it runs them, so a listing runs them all. */
final class Junit5 implements Harness.Framework {
    @Override
    public void list(List<Class<?>> classes) {
        List<DiscoverySelector> selectors = new ArrayList<>();
        classes.forEach(type -> selectors.add(DiscoverySelectors.selectClass(type)));
        execute(selectors, new Lister());
    }

    @Override
    public void run(List<Class<?>> classes, String id) {
        List<DiscoverySelector> selectors = new ArrayList<>();
        selectors.add(DiscoverySelectors.selectUniqueId(id));
        execute(selectors, new TestExecutionListener() {
            @Override
            public void executionStarted(TestIdentifier test) {
                if (test.getUniqueId().equals(id)) {
                    Harness.caseStarted();
                }
            }

            @Override
            public void executionSkipped(TestIdentifier test, String reason) {
                Harness.skipped();
            }

            @Override
            public void executionFinished(TestIdentifier test, TestExecutionResult result) {
                if (test.getUniqueId().equals(id)) {
                    Harness.caseFinished();
                }
                if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
                    Harness.skipped();
                } else if (result.getStatus() == TestExecutionResult.Status.FAILED) {
                    Harness.failed(result.getThrowable().orElseGet(AssertionError::new));
                }
            }
        });
    }

    private static void execute(List<DiscoverySelector> selectors, TestExecutionListener listener) {
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request().selectors(selectors);
        LauncherFactory.create().execute(request.build(), listener);
    }

    private static final class Lister implements TestExecutionListener {
        private final Set<TestIdentifier> skipped = new HashSet<>();
        private TestPlan plan;

        @Override
        public void testPlanExecutionStarted(TestPlan started) {
            plan = started;
        }

        @Override
        public void executionSkipped(TestIdentifier test, String reason) {
            skipped.add(test);
            skipped.addAll(plan.getDescendants(test));
        }

        @Override
        public void executionFinished(TestIdentifier test, TestExecutionResult result) {
            if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
                executionSkipped(test, "");
            } else if (result.getStatus() == TestExecutionResult.Status.FAILED && hasUnknownCases(test)) {
                Harness.cannotList(result.getThrowable().orElse(null));
            }
        }

        @Override
        public void testPlanExecutionFinished(TestPlan finished) {
            List<TestIdentifier> tests = new ArrayList<>();
            plan.getRoots().forEach(root -> tests.addAll(plan.getDescendants(root)));
            tests.sort(Comparator.comparingInt(test -> Harness.position(method(test))));
            for (TestIdentifier test : tests) {
                if (test.isTest()) {
                    Harness.found(test.getUniqueId(), title(test), method(test), skipped.contains(test));
                }
            }
        }

        private boolean hasUnknownCases(TestIdentifier test) {
            Set<TestIdentifier> children = plan.getChildren(test);
            return test.isContainer() && (children.isEmpty() || children.stream().anyMatch(this::hasUnknownCases));
        }

        /** Its display name, after those of its method and its nested classes. */
        private String title(TestIdentifier test) {
            String own = test.getDisplayName().replaceFirst("^(\\w+)\\([\\w\\[\\], ]*\\)$", "$1");
            TestIdentifier parent = plan.getParent(test).get();
            boolean isInTopClass = plan.getRoots().contains(plan.getParent(parent).orElse(parent));
            return isInTopClass ? own : title(parent) + " " + own;
        }

        private String method(TestIdentifier test) {
            Object source = test.getSource().orElse(null);
            if (source instanceof MethodSource) {
                return ((MethodSource) source).getClassName() + "#" + ((MethodSource) source).getMethodName();
            }
            return "";
        }
    }
}
