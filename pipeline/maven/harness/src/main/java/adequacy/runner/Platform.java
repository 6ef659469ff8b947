package adequacy.runner;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.Filter;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Finds and runs tests, on whichever JUnit Platform, from 1.0 to 6, the subject has. */
final class Platform {
  private final Launcher launcher = LauncherFactory.create();
  private final Map<String, String> parameters;
  private final List<Filter<?>> filters = new ArrayList<>();

  Platform(Form settings) {
    parameters = settings.pairs("parameter");
    if (settings.has("includeTag")) {
      filters.add(TagFilter.includeTags(settings.all("includeTag")));
    }
    if (settings.has("excludeTag")) {
      filters.add(TagFilter.excludeTags(settings.all("excludeTag")));
    }
    if (settings.has("includeEngine")) {
      filters.add(EngineFilter.includeEngines(settings.all("includeEngine")));
    }
    if (settings.has("excludeEngine")) {
      filters.add(EngineFilter.excludeEngines(settings.all("excludeEngine")));
    }
  }

  /** Lists the tests of each class, and the classes that cannot be read. */
  Form discover(List<String> classes) {
    Form found = new Form().add("end", Outcome.End.PASSED);
    for (String name : classes) {
      try {
        for (Unit test : testsOf(name)) {
          found
              .add("class", name)
              .add("id", test.id)
              .add("name", test.name)
              .add("method", test.method);
        }
      } catch (RuntimeException | LinkageError e) {
        found.add("broken", name).add("error", Outcome.rootOf(e));
      }
    }
    return found;
  }

  /** Those known before any runs. A method that makes more as it runs is one test. */
  private List<Unit> testsOf(String name) {
    return Unit.of(name, leavesOf(name));
  }

  private LauncherDiscoveryRequest wholeClass(String className, Filter<?>... more) {
    DiscoverySelector selector = DiscoverySelectors.selectClass(className);
    Filter<?>[] own = filters.toArray(new Filter<?>[0]);
    return request().selectors(selector).filters(own).filters(more).build();
  }

  private List<TestIdentifier> leavesOf(String className) {
    return leavesOf(launcher.discover(wholeClass(className)));
  }

  private static List<TestIdentifier> leavesOf(TestPlan plan) {
    List<TestIdentifier> leaves = new ArrayList<>();
    for (TestIdentifier engine : plan.getRoots()) {
      plan.getChildren(engine).forEach(child -> addLeaves(plan, child, leaves));
    }
    return leaves;
  }

  private static void addLeaves(TestPlan plan, TestIdentifier node, List<TestIdentifier> leaves) {
    if (plan.getChildren(node).isEmpty()) {
      leaves.add(node);
    }
    plan.getChildren(node).forEach(child -> addLeaves(plan, child, leaves));
  }

  /** Runs tests of one class. The last is the one in question, and the others lead up to it. */
  Outcome run(Form request, Runnable abandon) {
    List<String> ids = new ArrayList<>(request.all("id"));
    LauncherDiscoveryRequestBuilder selection = request();
    ids.forEach(id -> selection.selectors(Unit.selector(id)));
    String last = ids.remove(ids.size() - 1);
    selection.filters(EngineFilter.includeEngines(Unit.engine(last)));
    Outcome outcome = new Outcome(last, ids);
    new Shortcut(request, outcome, abandon).execute(launcher, selection.build(), outcome);
    return outcome.isMissing() ? runByPosition(request, abandon) : outcome;
  }

  /** A parameter's text is part of an id, and may differ each time that its class is listed. */
  private Outcome runByPosition(Form request, Runnable abandon) {
    String className = request.get("class");
    if (leavesOf(className).size() != Integer.parseInt(request.get("siblings"))) {
      return Outcome.failed(null);
    }
    List<Integer> wanted =
        request.all("position").stream().map(Integer::valueOf).collect(Collectors.toList());
    AtomicInteger seen = new AtomicInteger();
    PostDiscoveryFilter byPosition =
        node ->
            FilterResult.includedIf(
                node.isRoot()
                    || !node.getChildren().isEmpty()
                    || wanted.contains(seen.getAndIncrement()));
    int last = wanted.get(wanted.size() - 1);
    int earlier = (int) wanted.stream().filter(it -> it < last).count();
    Outcome outcome = Outcome.failed(null);
    // Before 1.4, the Platform cannot run a plan that it has given out.
    TestExecutionListener naming =
        new TestExecutionListener() {
          @Override
          public void testPlanExecutionStarted(TestPlan plan) {
            List<String> ids = new ArrayList<>();
            leavesOf(plan).forEach(leaf -> ids.add(leaf.getUniqueId()));
            outcome.identify(ids.remove(earlier), ids);
          }
        };
    LauncherDiscoveryRequest selection = wholeClass(className, byPosition);
    new Shortcut(request, outcome, abandon).execute(launcher, selection, naming, outcome);
    return outcome;
  }

  private LauncherDiscoveryRequestBuilder request() {
    return LauncherDiscoveryRequestBuilder.request().configurationParameters(parameters);
  }
}
