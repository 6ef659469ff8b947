package adequacy.probes;

import static java.util.Arrays.asList;
import static java.util.Collections.singletonList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProbesTest {
  private static final int HEAD = 5;

  @TempDir Path folder;

  private static void walk(int function, int... nodes) {
    long path = Probes.start(nodes[0]);
    for (int node : nodes) {
      path = node == HEAD ? Probes.head(path, function, node) : Probes.at(path, function, node);
    }
  }

  /** Each logged step, spelled from the start of its path, as in `7: 0 1 3`. */
  private static List<String> steps(State state) throws IOException {
    Map<Long, List<Long>> steps = new HashMap<>();
    state.end().stream().filter(it -> it.get(2) >= 0).forEach(it -> steps.put(it.get(1), it));
    return steps.values().stream()
        .map(step -> spelled(steps, step))
        .sorted()
        .collect(Collectors.toList());
  }

  private static String spelled(Map<Long, List<Long>> steps, List<Long> step) {
    String before =
        step.get(0) == 0 ? (step.get(2) >> 32) + ":" : spelled(steps, steps.get(step.get(0)));
    return before + " " + step.get(2).intValue();
  }

  @Test
  void pathsThatMeetAgainStayApart() throws IOException {
    State state = new State(folder, State.TRACING);
    walk(7, 0, 1, 3);
    walk(7, 0, 2, 3);
    walk(8, 0);
    assertEquals(asList("7: 0", "7: 0 1", "7: 0 1 3", "7: 0 2", "7: 0 2 3", "8: 0"), steps(state));
  }

  @Test
  void aHeadContinuesAPathFromAboveAndEndsOneFromBelow() throws IOException {
    State state = new State(folder, State.TRACING);
    walk(7, 0, HEAD, 6, HEAD, 7);
    assertEquals(
        asList("7: 0", "7: 0 5", "7: 0 5 6", "7: 0 5 6 5", "7: 5", "7: 5 7"), steps(state));
  }

  @Test
  void aHeadThatJumpsToItselfStartsAPath() throws IOException {
    State state = new State(folder, State.TRACING);
    walk(7, 0, HEAD, HEAD);
    assertEquals(asList("7: 0", "7: 0 5", "7: 0 5 5", "7: 5"), steps(state));
  }

  @Test
  void aStepIsLoggedOnceInEachRunThatTakesIt() throws IOException {
    for (int run = 0; run < 2; run++) {
      State state = new State(folder, State.TRACING);
      walk(7, 0, 1);
      walk(7, 0, 1);
      assertEquals(2, state.end().stream().filter(it -> it.get(2) >= 0).count());
    }
  }

  @Test
  void aTracedRunEndsWithItsCountOfSteps() throws IOException {
    State state = new State(folder, State.TRACING);
    Probes.step();
    Probes.step();
    assertEquals(singletonList(asList(2L, 0L, -1L)), state.end());
  }

  @Test
  void anAbandonedRunCountsTheStepsUpToThen() throws IOException {
    new State(folder, 100);
    Probes.step();
    Probes.abandon();
    assertThrows(Error.class, Probes::step);
    Probes.abandon();
    assertEquals(1, Probes.steps());
  }

  @Test
  void aRunThatIsStoppedOnceCanCleanUp() throws IOException {
    State state = new State(folder, 0);
    Probes.stopOnce();
    assertThrows(Error.class, Probes::step);
    Probes.step();
    assertEquals(singletonList(asList(0L, 0L, -2L)), state.end());
  }

  @Test
  void everyStepPastTheBudgetThrowsAndTheFirstIsLogged() throws IOException {
    State state = new State(folder, 1);
    walk(7, 0, 1);
    Probes.step();
    assertFalse(Probes.isOverBudget());
    assertThrows(Error.class, Probes::step);
    assertThrows(Error.class, Probes::step);
    assertTrue(Probes.isOverBudget());
    assertEquals(singletonList(asList(0L, 0L, -2L)), state.end());

    new State(folder, 1);
    assertFalse(Probes.isOverBudget());
  }
}
