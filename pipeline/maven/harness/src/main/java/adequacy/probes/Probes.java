package adequacy.probes;

import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * What instrumented code calls. It knows no flow graph: it logs each new step of a path.
 *
 * <p>The runner drives one copy of this class. Another lies among the subject's classes, for any
 * other class loader or JVM that loads them, and drives itself. All append to one state file, which
 * starts with the budget and goes on with records of three longs.
 */
public final class Probes extends Thread {
  /** The resource, beside this class, that names the state file to a copy that drives itself. */
  public static final String ADDRESS = "state";

  // A record ends with the place of a step, or with one of these.
  private static final long STEPS = -1;
  private static final long OVER_BUDGET = -2;
  private static final long SELF_DRIVEN = -3;

  private static final long TRACING = Long.MAX_VALUE;
  private static final int MAX_RECORDS = 1 << 22;

  /** A path is a hash above these bits, and in them its last node plus one, or 0 at its start. */
  private static final long LAST_NODE = 0xffff;

  private static final long[] RECENT = new long[1 << 14];
  private static final Map<Long, long[]> SEEN = new HashMap<>();
  private static String file;
  private static long budget;
  private static long remaining = TRACING;
  private static volatile boolean overBudget;
  private static boolean abandoned;
  private static long stepsWhenAbandoned;
  private static boolean stopsOnce;

  static {
    try (InputStream address = Probes.class.getResourceAsStream(ADDRESS)) {
      if (address != null) {
        begin(new DataInputStream(address).readUTF());
        append(new long[] {0, 0, SELF_DRIVEN});
        Runtime.getRuntime().addShutdownHook(new Probes());
      }
    } catch (IOException | RuntimeException e) {
      // A security manager or a shutdown is in the way, which must not fail the subject's code.
      remaining = TRACING;
    }
  }

  /** The shutdown hook is this class itself, so that a copy is one file. */
  private Probes() {}

  @Override
  public void run() {
    end();
  }

  public static synchronized void begin(String stateFile) throws IOException {
    try (DataInputStream in = new DataInputStream(new FileInputStream(stateFile))) {
      budget = in.readLong();
    }
    file = stateFile;
    remaining = budget;
    overBudget = false;
    abandoned = false;
    stopsOnce = false;
    if (budget == TRACING) {
      SEEN.clear();
      Arrays.fill(RECENT, 0);
    }
  }

  /** Writes what has been traced since the last call. */
  public static synchronized void end() {
    if (budget == TRACING) {
      append(SEEN.values().toArray(new long[0][]));
      append(new long[] {budget - remaining, 0, STEPS});
      SEEN.clear();
      remaining = budget;
    }
  }

  /** Ends what is left of a test that has failed, at its next step. */
  public static synchronized void abandon() {
    stepsWhenAbandoned = steps();
    abandoned = true;
    remaining = 0;
  }

  /** Lets this run go on after the first error for its budget, so that it can clean up. */
  public static synchronized void stopOnce() {
    stopsOnce = true;
  }

  /** Those of this run, while it keeps to its budget. */
  public static synchronized long steps() {
    return abandoned ? stepsWhenAbandoned : budget - remaining;
  }

  public static boolean isOverBudget() {
    return overBudget;
  }

  /** A call, or a turn of a loop. */
  public static void step() {
    if (--remaining < 0) {
      throw exhausted();
    }
  }

  private static synchronized Error exhausted() {
    if (!overBudget && !abandoned) {
      overBudget = true;
      append(new long[] {0, 0, OVER_BUDGET});
      remaining = stopsOnce ? Long.MAX_VALUE : remaining;
    }
    return new Error("the budget of steps is spent");
  }

  /** The path that starts at a node. */
  public static long start(int node) {
    return (long) node << 16;
  }

  public static long at(long path, int function, int node) {
    long place = (long) function << 32 | node;
    long hash = (path ^ (place + 1) * 0x9e3779b97f4a7c15L) * 0xbf58476d1ce4e5b9L;
    long longer = (hash ^ hash >>> 31) * 0x94d049bb133111ebL & ~LAST_NODE | node + 1;
    if (RECENT[(int) (longer >>> 50)] != longer) {
      record((path & LAST_NODE) == 0 ? 0 : path, longer, place);
    }
    return longer;
  }

  /** A loop's head. Nodes are numbered in the order of the code, so only a back edge leads down. */
  public static long head(long path, int function, int node) {
    if ((path & LAST_NODE) > node) {
      at(path, function, node);
      return at(0, function, node);
    }
    return at(path, function, node);
  }

  private static synchronized void record(long from, long to, long place) {
    if (budget == TRACING && SEEN.size() <= MAX_RECORDS) {
      SEEN.putIfAbsent(to, new long[] {from, to, place});
    }
    RECENT[(int) (to >>> 50)] = to;
  }

  private static void append(long[]... records) {
    // Each write is of whole records, so that those of two processes never mix.
    int bytes = 3 * Long.BYTES * 1024;
    try (DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(new FileOutputStream(file, true), bytes))) {
      for (long[] record : records) {
        for (long word : record) {
          out.writeLong(word);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
