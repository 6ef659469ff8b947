package adequacy.runner;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class PlainTestsTest {
  private static final ClassLoader LOADER = PlainTestsTest.class.getClassLoader();
  private static final List<String> CALLS = new ArrayList<>();
  private static String failing = "";
  private static Runnable failure;

  static void called(String name) {
    CALLS.add(name);
    if (name.equals(failing)) {
      failure.run();
    }
  }

  private static Form request(Class<?> type, String method) {
    String id = "[engine:junit-jupiter]/[class:" + type.getName() + "]/[method:" + method + "()]";
    return new Form().add("id", id).add("class", type.getName()).add("direct", method);
  }

  private static Optional<Recipe> recipe(Class<?> type, String method) {
    return new PlainTests(new Form()).recipe(request(type, method), LOADER);
  }

  @Test
  void theCallsAndTheEndAreJUnitsWhicheverCallFails() {
    Runnable[] failures = {() -> assertFalse(true), () -> "".charAt(1), () -> assumeTrue(false)};
    String steps = "none first all new open prepare check close finish last";
    for (String step : steps.split(" ")) {
      for (Runnable each : failures) {
        failing = step;
        failure = each;
        CALLS.clear();
        Outcome.End expected =
            new Platform(new Form()).run(request(Derived.class, "check"), () -> {}).end();
        List<String> calls = new ArrayList<>(CALLS);
        CALLS.clear();
        Outcome.End found = recipe(Derived.class, "check").get().follow("check", LOADER).end();
        assertEquals(Arrays.asList(expected, calls), Arrays.asList(found, CALLS), step);
      }
    }
  }

  @Test
  void whatJUnitDoesMoreForIsLeftToIt() {
    assertFalse(recipe(Derived.class, "timed").isPresent());
    for (Class<?> type : Arrays.asList(Injected.class, Shared.class, Twice.class, Hidden.class)) {
      assertFalse(recipe(type, "check").isPresent(), type.getName());
    }
    Form configured = new Form().add("parameter", "junit.jupiter.execution.timeout.default=1s");
    assertFalse(
        new PlainTests(configured).recipe(request(Derived.class, "check"), LOADER).isPresent());
  }
}

abstract class Base {
  @BeforeAll
  static void first() {
    PlainTestsTest.called("first");
  }

  @BeforeEach
  void open() {
    PlainTestsTest.called("open");
  }

  @Test
  void check() {
    PlainTestsTest.called("check");
  }

  @AfterEach
  void finish() {
    PlainTestsTest.called("finish");
  }

  @AfterAll
  static void last() {
    PlainTestsTest.called("last");
  }
}

abstract class Middle extends Base {
  @BeforeEach
  void prepare() {
    PlainTestsTest.called("overridden");
  }
}

class Derived extends Middle {
  Derived() {
    PlainTestsTest.called("new");
  }

  @BeforeAll
  static void all() {
    PlainTestsTest.called("all");
  }

  @Override
  @BeforeEach
  void prepare() {
    PlainTestsTest.called("prepare");
  }

  @Test
  @Timeout(1)
  void timed() {}

  @AfterEach
  void close() {
    PlainTestsTest.called("close");
  }
}

class Injected extends Base {
  @TempDir File folder;
}

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class Shared extends Base {}

class Twice extends Base {
  @BeforeEach
  void one() {}

  @BeforeEach
  void another() {}
}

class Hidden extends Base {
  @Override
  void open() {}
}
