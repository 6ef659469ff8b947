package adequacy.runner;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;

/** Makes short work of the cases that are left once a test has failed. */
final class Shortcut implements TestExecutionListener {
  /** So many are let run out, since breaking off skips what their class does at its end. */
  private static final int FEW_CASES = 20;

  /** The only kind of error that the Platform lets through from a listener. */
  private static final class BreakOff extends OutOfMemoryError {
    private static final long serialVersionUID = 1;
  }

  private final Outcome outcome;
  private final Runnable abandon;
  private final boolean isBaseline;
  private final AtomicInteger lateCases = new AtomicInteger();

  /** {@code abandon} ends the subject's code at its next step. */
  Shortcut(Form request, Outcome outcome, Runnable abandon) {
    this.isBaseline = request.has("trace");
    this.outcome = outcome;
    this.abandon = abandon;
  }

  void execute(Launcher launcher, LauncherDiscoveryRequest tests, TestExecutionListener... others) {
    TestExecutionListener[] all = Arrays.copyOf(others, others.length + 1);
    all[others.length] = this;
    try {
      launcher.execute(tests, all);
    } catch (RuntimeException | Error e) {
      // An engine may have wrapped ours.
      if (!isBreakingOff()) {
        throw e;
      }
    }
  }

  @Override
  public void executionStarted(TestIdentifier next) {
    if (outcome.hasFailed()) {
      abandon.run();
      lateCases.incrementAndGet();
      breakOffIfMany();
    }
  }

  /** JUnit 4 reports the error as one more failure, and would go on. */
  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    breakOffIfMany();
  }

  /** In the baseline, no control would notice what that leaves behind. */
  private boolean isBreakingOff() {
    return !isBaseline && lateCases.get() > FEW_CASES;
  }

  private void breakOffIfMany() {
    if (isBreakingOff()) {
      outcome.noteBrokenOff();
      throw new BreakOff();
    }
  }
}
