package adequacy.runner;

import adequacy.Controller;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;

/** Runs the tests of one module as the controller asks, and stays for more. */
public final class Main {
  /** Past these, a new JVM is cheaper than the memory that this one holds. */
  private static final long MAX_HEAP = 768L << 20;

  private static final long MAX_BYTES_DEFINED = 512L << 20;

  private final String stateFile;
  private final Library library;
  private final Class<?> probes;
  private final Platform platform;
  private final PlainTests plainTests;
  private final Surroundings surroundings;
  private final Map<String, Generation> generations = new HashMap<>();

  /** The name of the last request's generation, if it had one. Null before the first. */
  private List<String> current;

  private Main(Form settings) throws IOException, ReflectiveOperationException {
    settings.pairs("property").forEach(System::setProperty);
    stateFile = settings.get("state");
    library = new Library(settings.all("reloaded"), settings.get("counted"));
    // A copy of our own, so that a use of the class path's copy shows that code has escaped us.
    URL[] harness = {Main.class.getProtectionDomain().getCodeSource().getLocation()};
    probes = new URLClassLoader(harness, null).loadClass("adequacy.probes.Probes");

    platform = new Platform(settings);
    plainTests = new PlainTests(settings);
    surroundings = new Surroundings();
  }

  /** The first request holds the settings. */
  public static void main(String[] arguments) throws IOException {
    Main[] runner = {null};
    try {
      Controller.serve(
          line -> {
            try {
              if (runner[0] == null) {
                runner[0] = new Main(Form.parse(line));
                return "";
              }
              return runner[0].answer(Form.parse(line)).encode();
            } catch (Throwable e) {
              return fault(e).encode();
            }
          });
    } finally {
      // Tests may have left threads.
      Runtime.getRuntime().halt(1);
    }
  }

  private Form answer(Form request)
      throws IOException, ReflectiveOperationException, InterruptedException {
    if (request.has("exit")) {
      System.exit(0);
    }
    // Within one generation, tests meet each other's threads, as they do under Surefire.
    boolean goesOn = !request.has("renew") && request.all("generation").equals(current);
    if (!goesOn && current != null && isWorn()) {
      return new Form().add("end", Outcome.End.WORN);
    }
    current = request.all("generation");
    surroundings.restore(!request.has("trace"));
    ClassLoader loader = loader(request);
    if (request.has("mutant") && !isValid(loader, request.get("mutatedClass"))) {
      return new Form().add("end", Outcome.End.INVALID);
    }
    probes.getMethod("begin", String.class).invoke(null, stateFile);
    if (!request.has("mutant")) {
      probes.getMethod("stopOnce").invoke(null);
    }
    if (request.has("renew") && loader instanceof Generation) {
      ((Generation) loader).registerDrivers();
    }
    Form reply = request.has("discover") ? discover(request, loader) : test(request, loader);
    // Without a generation, the class path's copy did the tracing. Its JVM may not get to exit.
    loader.loadClass(probes.getName()).getMethod("end").invoke(null);
    Object libraryClasses = loader instanceof Generation ? ((Generation) loader).libraryClasses : 0;
    return reply.add("libraryClasses", libraryClasses);
  }

  private boolean isWorn() throws InterruptedException {
    return surroundings.isSpoiled()
        || Runtime.getRuntime().totalMemory() > MAX_HEAP
        || Generation.BYTES_DEFINED.get() > MAX_BYTES_DEFINED;
  }

  private Form discover(Form request, ClassLoader loader)
      throws InterruptedException, ReflectiveOperationException {
    return onNewThread(loader, () -> platform.discover(request.all("class")), Main::fault)
        .orElseThrow(IllegalStateException::new);
  }

  private Form test(Form request, ClassLoader loader)
      throws InterruptedException, ReflectiveOperationException {
    Recipe recipe = request.has("direct") ? plainTests.recipe(request, loader).orElse(null) : null;
    Supplier<Outcome> run =
        () ->
            recipe == null
                ? platform.run(request, this::abandon)
                : recipe.follow(request.get("direct"), loader);
    Outcome outcome = onNewThread(loader, run, Outcome::failed).orElse(Outcome.failed(null));
    if (request.has("trace")) {
      surroundings.restore(false);
      outcome.explain();
    }
    Object steps = probes.getMethod("steps").invoke(null);
    return outcome.reply().add("direct", recipe != null).add("steps", steps);
  }

  private void abandon() {
    try {
      probes.getMethod("abandon").invoke(null);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Form fault(Throwable error) {
    error.printStackTrace(new PrintStream(new FileOutputStream(FileDescriptor.err)));
    boolean memory = Outcome.rootOf(error) instanceof OutOfMemoryError;
    return new Form()
        .add("end", memory ? Outcome.End.OUT_OF_MEMORY : Outcome.End.FAULT)
        .add("fault", true);
  }

  /** The generation that a request names, or without one the class path itself. */
  private ClassLoader loader(Form request) throws IOException {
    Path mutated = request.has("mutant") ? Paths.get(request.get("mutatedFile")) : null;
    byte[] mutant = mutated == null ? null : Files.readAllBytes(Paths.get(request.get("mutant")));
    if (!request.has("generation")) {
      if (mutated != null) {
        Files.write(mutated, mutant);
      }
      return ClassLoader.getSystemClassLoader();
    } else if (request.has("renew")) {
      boolean tracing = request.has("trace");
      boolean sharing = request.has("shareLibraries");
      Function<Library.Definition, byte[]> variant =
          definition -> {
            if (definition.file == null) {
              return sharing ? null : definition.bytes;
            }
            return definition.file.equals(mutated)
                ? mutant
                : tracing ? definition.bytes : definition.counted;
          };
      generations.put(request.get("generation"), new Generation(library, probes, variant));
    }
    return generations.get(request.get("generation"));
  }

  /** Links the class, which verifies it and runs none of its code. */
  private static boolean isValid(ClassLoader loader, String name) {
    try {
      Class.forName(name, false, loader).getDeclaredConstructors();
      return true;
    } catch (VerifyError | ClassFormatError e) {
      return false;
    } catch (ClassNotFoundException | NoClassDefFoundError e) {
      // An optional library is absent, with or without the mutant.
      return true;
    }
  }

  /** A new thread has no thread-local state. Work that is given up has no result. */
  private <T> Optional<T> onNewThread(
      ClassLoader loader, Supplier<T> work, Function<Throwable, T> failed)
      throws InterruptedException, ReflectiveOperationException {
    AtomicReference<T> result = new AtomicReference<>();
    Thread worker = new Thread(surroundings.threads, () -> result.set(work.get()), "main");
    worker.setUncaughtExceptionHandler((thread, error) -> result.set(failed.apply(error)));
    worker.setContextClassLoader(loader);
    worker.start();
    // Over its budget, a test may swallow the error, or wait for the thread that got it.
    for (int grace = 20; worker.isAlive() && grace > 0; worker.join(10)) {
      grace -= (Boolean) probes.getMethod("isOverBudget").invoke(null) ? 1 : 0;
    }
    return Optional.ofNullable(result.get());
  }
}
