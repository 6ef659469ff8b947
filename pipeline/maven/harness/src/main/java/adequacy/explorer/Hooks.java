package adequacy.explorer;

import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Calendar;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TimeZone;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * What {@link Rewriter} has the subject call: in place of its probes, in place of the clock and of
 * chance, and before it leaves the process. Each variant has the same times and numbers in each
 * run.
 */
public final class Hooks {
  private static final long YEAR_MILLIS = 31_557_600_000L;

  /** A class that fails to initialize stays broken, so it gets more steps than a call. */
  private static final long STEPS_OF_INITIALIZERS = 200_000_000;

  private static final Locale LOCALE = Locale.getDefault();
  private static final TimeZone ZONE = TimeZone.getDefault();
  /** Finalizers and parallel streams also run the subject's code, on other threads. */
  private static final Thread CALLER = Thread.currentThread();

  private static final long[] RECENT = new long[1 << 12];
  static final Set<Long> PASSED = new LinkedHashSet<>();

  /** The word for why the sequence was ended, or null. */
  static String ending;

  /**
   * Whether the sequence has asked the clock or chance. What then comes out may differ only once in
   * a while, which the variants would miss.
   */
  static boolean isUnsure;

  private static boolean hasUnseededRandom;
  private static long budget;
  private static long remaining;
  private static long granted;
  private static int variant;
  private static long nanoseconds;
  private static SplittableRandom chance = new SplittableRandom(0);

  private Hooks() {}

  static void enter(int number) {
    variant = number;
    hasUnseededRandom = false;
    chance = new SplittableRandom(number);
    nanoseconds = (40 * YEAR_MILLIS + chance.nextLong(60 * YEAR_MILLIS)) * 1_000_000;
    // The suite should also pass on its user's machine.
    boolean abroad = number % 4 == 3;
    Locale.setDefault(abroad ? Locale.GERMANY : LOCALE);
    TimeZone.setDefault(abroad ? TimeZone.getTimeZone("America/St_Johns") : ZONE);
  }

  static void begin(long steps) {
    for (long place : PASSED) {
      RECENT[slot(place)] = 0;
    }
    PASSED.clear();
    budget = remaining = steps;
    granted = 0;
    isUnsure = false;
    ending = null;
  }

  public static void step() {
    if (--remaining < 0) {
      if (ending != null || granted > STEPS_OF_INITIALIZERS || !isInitializing()) {
        throw end("exhausted");
      }
      granted += remaining = budget;
    }
  }

  /** Any use of a class runs its initializer, so what that does is no test's doing. */
  public static void leave() {
    if (!isInitializing()) {
      throw end("left");
    }
  }

  private static Error end(String why) {
    ending = ending == null ? why : ending;
    return new Error(why);
  }

  private static boolean isInitializing() {
    return Stream.of(new Throwable().getStackTrace())
        .anyMatch(frame -> frame.getMethodName().equals("<clinit>"));
  }

  public static long start(int node) {
    return 0;
  }

  public static long at(long path, int function, int node) {
    long place = (long) function << 32 | node;
    if (RECENT[slot(place)] != ~place && Thread.currentThread() == CALLER) {
      RECENT[slot(place)] = ~place;
      PASSED.add(place);
    }
    return 0;
  }

  public static long head(long path, int function, int node) {
    return at(path, function, node);
  }

  private static int slot(long place) {
    return (int) (place * 0x9e3779b97f4a7c15L >>> 52);
  }

  /** From a nanosecond to a second passes between two looks. */
  public static long nanoTime() {
    isUnsure = true;
    return nanoseconds += (long) Math.pow(10, variant % 10);
  }

  public static long currentTimeMillis() {
    return nanoTime() / 1_000_000;
  }

  public static Clock systemDefaultZone() {
    return clock(ZoneId.systemDefault());
  }

  public static Clock systemUTC() {
    return clock(ZoneId.of("Z"));
  }

  public static Clock clock(ZoneId zone) {
    return Clock.fixed(Instant.ofEpochSecond(0, nanoTime()), zone);
  }

  public static Calendar adjusted(Calendar calendar) {
    calendar.setTimeInMillis(currentTimeMillis());
    return calendar;
  }

  public static int processors() {
    return 2 + variant;
  }

  public static long memory() {
    return (64L + variant) << 20;
  }

  /** Precedes each use of a {@link java.util.Random}. */
  public static void draw() {
    isUnsure |= hasUnseededRandom;
  }

  public static long seed() {
    hasUnseededRandom = true;
    return chance.nextLong();
  }

  public static double random() {
    isUnsure = true;
    return chance.nextDouble();
  }

  public static UUID randomUUID() {
    return UUID.nameUUIDFromBytes(Double.toString(random()).getBytes());
  }

  public static String getProperty(String name) {
    return getProperty(name, null);
  }

  /** Those that describe the machine differ among variants. */
  public static String getProperty(String name, String otherwise) {
    String value = System.getProperty(name, otherwise);
    boolean varies =
        name.matches("user\\..*|os\\.version|java\\.(home|io\\..*|.*\\.path|vendor.*)");
    return varies && value != null && variant % 2 == 1 ? value + variant : value;
  }

  /** The order of an immutable set is drawn when the JVM starts. */
  public static <T> Set<T> adjusted(Set<T> set) {
    long salt = chance.nextLong();
    Set<T> ordered = new LinkedHashSet<>();
    set.stream()
        .sorted(Comparator.comparing(it -> new SplittableRandom(salt + it.hashCode()).nextLong()))
        .forEachOrdered(ordered::add);
    return Collections.unmodifiableSet(ordered);
  }

  public static <K, V> Map<K, V> adjusted(Map<K, V> map) {
    Map<K, V> ordered = new LinkedHashMap<>();
    adjusted(map.keySet()).forEach(key -> ordered.put(key, map.get(key)));
    return Collections.unmodifiableMap(ordered);
  }
}
