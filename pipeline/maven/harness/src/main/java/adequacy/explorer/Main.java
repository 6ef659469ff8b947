package adequacy.explorer;

import adequacy.Controller;
import com.google.gson.Gson;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Describes a module's classes, calls them and tries out generated tests, as the controller asks.
 * The program's arguments are the module's class path.
 */
public final class Main {
  /** Far more than a test took when it was made. */
  private static final long STEPS_OF_TESTS = 100_000_000;

  /** Exactly one field is set. A line that is no JSON is for the interpreter. */
  private static final class Request {
    List<String> describe;
    Interpreter interpret;
    Trial test;
  }

  private static final class Trial {
    String classes;

    /** Each is a class and a method. */
    List<String[]> tests;

    boolean together;
  }

  private final Gson gson = new Gson();
  private final List<String> classPath;
  private final Shelf shelf;
  private Interpreter interpreter;

  private Main(List<String> classPath) throws IOException {
    this.classPath = classPath;
    shelf = new Shelf(classPath, true);
  }

  public static void main(String[] arguments) throws IOException {
    PrintStream errors = System.err;
    PrintStream nowhere =
        new PrintStream(
            new OutputStream() {
              @Override
              public void write(int value) {}
            }) {
          @Override
          public void close() {}
        };
    System.setOut(nowhere);
    System.setErr(nowhere);
    try {
      Controller.serve(new Main(Arrays.asList(arguments))::answer);
    } catch (Throwable e) {
      e.printStackTrace(errors);
    } finally {
      // The subject may have left threads.
      Runtime.getRuntime().halt(1);
    }
  }

  private String answer(String line) throws IOException {
    if (!line.startsWith("{")) {
      return interpreter.answer(shelf, line);
    }
    Request request = gson.fromJson(line, Request.class);
    if (request.interpret != null) {
      interpreter = request.interpret;
      return "null";
    }
    return gson.toJson(request.test != null ? failures(request.test) : describe(request.describe));
  }

  /** A class that needs an absent library is left out. */
  private List<Description> describe(List<String> names) {
    ClassLoader loader = shelf.newLoader();
    List<Description> descriptions = new ArrayList<>();
    for (String name : names) {
      try {
        descriptions.add(new Description(Class.forName(name, false, loader)));
      } catch (ClassNotFoundException | LinkageError | RuntimeException e) {
        continue;
      }
    }
    return descriptions;
  }

  /** Runs compiled tests with the real clock and chance, and names the methods that fail. */
  private List<String> failures(Trial trial) throws IOException {
    List<String> path = new ArrayList<>(classPath);
    path.add(0, trial.classes);
    Shelf plain = new Shelf(path, false);
    ClassLoader shared = plain.newLoader();
    List<String> failed = new ArrayList<>();
    for (String[] test : trial.tests) {
      Hooks.begin(STEPS_OF_TESTS);
      try {
        Class<?> type = (trial.together ? shared : plain.newLoader()).loadClass(test[0]);
        type.getMethod(test[1]).invoke(type.getConstructor().newInstance());
      } catch (ReflectiveOperationException | LinkageError e) {
        failed.add(test[1]);
      }
    }
    return failed;
  }
}
