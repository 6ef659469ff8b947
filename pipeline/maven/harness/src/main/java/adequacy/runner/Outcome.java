package adequacy.runner;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;

/** How one test ended, from the events of its run. What fails in that run fails it. */
final class Outcome implements TestExecutionListener {
  /** In the controller's words. */
  enum End {
    PASSED,
    IGNORED,
    ASSERTION,
    EXCEPTION,
    OUT_OF_MEMORY,
    /** The run did not get to the test. */
    MISSING,
    /** The JVM refuses the mutant's class. */
    INVALID,
    /** Nothing was run: the JVM holds something that could act on the test, or too much memory. */
    WORN,
    /** The runner itself failed. */
    FAULT
  }

  private final List<String> othersFailed = new ArrayList<>();
  private String id;
  private List<String> excused;
  private End end = End.MISSING;
  private Throwable failure;
  private boolean isBrokenOff;

  /** The failures of the tests in {@code excused} are their own. */
  Outcome(String id, List<String> excused) {
    this.id = id;
    this.excused = excused;
  }

  /** For a test whose id is known only once its run has begun. */
  synchronized void identify(String id, List<String> excused) {
    this.id = id;
    this.excused = excused;
  }

  static Outcome failed(Throwable failure) {
    Outcome outcome = new Outcome("", Collections.emptyList());
    outcome.failure = failure;
    return outcome;
  }

  /** Of a test that ran without the Platform, and threw these. */
  static Outcome of(List<Throwable> thrown) {
    Outcome outcome =
        failed(thrown.stream().filter(it -> !isAbortion(it)).findFirst().orElse(null));
    outcome.end = thrown.isEmpty() ? End.PASSED : End.IGNORED;
    return outcome;
  }

  /** By name, as the subject may have either framework alone. */
  static boolean isAbortion(Throwable error) {
    for (Class<?> type = error.getClass(); type != null; type = type.getSuperclass()) {
      if (type.getName().equals("org.opentest4j.TestAbortedException")
          || type.getName().equals("org.junit.internal.AssumptionViolatedException")) {
        return true;
      }
    }
    return false;
  }

  static Throwable rootOf(Throwable error) {
    for (int depth = 0; depth < 100 && error.getCause() != null; depth++) {
      error = error.getCause();
    }
    return error;
  }

  synchronized End end() {
    if (failure == null) {
      return end;
    } else if (failure instanceof AssertionError) {
      return End.ASSERTION;
    }
    return rootOf(failure) instanceof OutOfMemoryError ? End.OUT_OF_MEMORY : End.EXCEPTION;
  }

  synchronized Form reply() {
    Form reply = new Form().add("end", end()).add("brokenOff", isBrokenOff);
    othersFailed.forEach(other -> reply.add("otherFailed", other));
    return reply;
  }

  synchronized void noteBrokenOff() {
    isBrokenOff = true;
  }

  synchronized boolean hasFailed() {
    return failure != null;
  }

  boolean isMissing() {
    return end() == End.MISSING;
  }

  /** Briefly, as the controller keeps only the end of a log. */
  synchronized void explain() {
    if (failure != null) {
      Throwable root = rootOf(failure);
      for (Throwable error : root == failure ? Arrays.asList(root) : Arrays.asList(failure, root)) {
        System.err.printf("%s %.1000s%n", error == failure ? "failed with" : "caused by", error);
        Arrays.stream(error.getStackTrace())
            .limit(8)
            .forEach(frame -> System.err.println("  at " + frame));
      }
    }
  }

  @Override
  public synchronized void executionSkipped(TestIdentifier test, String reason) {
    end = end == End.MISSING ? End.IGNORED : end;
  }

  @Override
  public synchronized void executionFinished(TestIdentifier test, TestExecutionResult result) {
    Optional<String> other = excused.stream().filter(it -> Unit.holds(it, test)).findFirst();
    if (other.isPresent()) {
      other
          .filter(it -> result.getStatus() == TestExecutionResult.Status.FAILED)
          .ifPresent(othersFailed::add);
    } else if (result.getStatus() == TestExecutionResult.Status.FAILED) {
      Throwable error = result.getThrowable().orElseGet(Error::new);
      failure = failure != null || isEmptySelection(error) ? failure : error;
    } else if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
      executionSkipped(test, "");
    } else if (Unit.holds(id, test)) {
      boolean ran = test.isTest();
      end = ran ? End.PASSED : end == End.MISSING ? End.IGNORED : end;
    }
  }

  /** JUnit 4 reports as a failure that it found no test by an id. */
  private static boolean isEmptySelection(Throwable error) {
    return error.getClass() == Exception.class
        && String.valueOf(error.getMessage()).startsWith("No tests found matching");
  }
}
