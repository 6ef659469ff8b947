package adequacy.runner;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The calls that JUnit makes for the plain tests of a class, by name, so that they serve for every
 * generation. JUnit spends ten times as long on finding them as most tests take.
 */
final class Recipe {
  /** A method without parameters. */
  static final class Call {
    private final String owner;
    private final String name;

    Call(Method method) {
      owner = method.getDeclaringClass().getName();
      name = method.getName();
    }

    private void make(ClassLoader loader, Object instance) throws ReflectiveOperationException {
      Method method = Class.forName(owner, false, loader).getDeclaredMethod(name);
      method.setAccessible(true);
      method.invoke(instance);
    }
  }

  final List<Call> beforeAll = new ArrayList<>();
  final List<Call> beforeEach = new ArrayList<>();
  final List<Call> afterEach = new ArrayList<>();
  final List<Call> afterAll = new ArrayList<>();
  final Map<String, Call> tests = new HashMap<>();
  private final String className;

  Recipe(String className) {
    this.className = className;
  }

  /** The first failure counts, and what cleans up runs whatever has failed. */
  Outcome follow(String test, ClassLoader loader) {
    List<Throwable> thrown = new ArrayList<>();
    beforeAll.forEach(call -> unlessFailed(thrown, () -> call.make(loader, null)));
    Object[] instance = {null};
    unlessFailed(
        thrown,
        () -> {
          Constructor<?> made = Class.forName(className, false, loader).getDeclaredConstructor();
          made.setAccessible(true);
          instance[0] = made.newInstance();
        });
    if (instance[0] != null) {
      beforeEach.forEach(call -> unlessFailed(thrown, () -> call.make(loader, instance[0])));
      unlessFailed(thrown, () -> tests.get(test).make(loader, instance[0]));
      afterEach.forEach(call -> attempt(thrown, () -> call.make(loader, instance[0])));
    }
    int ofTheTest = thrown.size();
    afterAll.forEach(call -> attempt(thrown, () -> call.make(loader, null)));
    // It is too late now to skip the test.
    thrown.subList(ofTheTest, thrown.size()).removeIf(Outcome::isAbortion);
    return Outcome.of(thrown);
  }

  private interface Step {
    void take() throws ReflectiveOperationException;
  }

  private static void unlessFailed(List<Throwable> thrown, Step step) {
    if (thrown.isEmpty()) {
      attempt(thrown, step);
    }
  }

  private static void attempt(List<Throwable> thrown, Step step) {
    try {
      step.take();
    } catch (InvocationTargetException e) {
      thrown.add(e.getCause());
    } catch (ReflectiveOperationException | Error e) {
      thrown.add(e);
    }
  }
}
