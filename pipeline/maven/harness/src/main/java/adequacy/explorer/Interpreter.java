package adequacy.explorer;

import java.lang.reflect.InvocationTargetException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Runs sequences of calls. The crate {@code adequacy-generate} describes the requests and the
 * answers. The fields that are not transient come as JSON.
 */
final class Interpreter {
  /** Calls and turns of loops, for one sequence. */
  private static final long STEPS = 200_000;

  /** Longer values would make assertions that nobody reads. */
  private static final int LONGEST_WORD = 1200;

  /** One sequence may spoil static state for those after it, but not for long. */
  private static final int SEARCHES_PER_LOADER = 1000;

  /** What {@link Object#toString} gives while all identity hashes are 1. */
  private static final Pattern IDENTITY = Pattern.compile("[\\w;]@1\\b");

  private List<Operation> operations;

  /** The name of each type of literal, and the type of each of the subject's classes. */
  private Map<Integer, String> literals;

  private Map<String, Integer> classes;

  private transient ClassLoader searched;
  private transient int searches;

  String answer(Shelf shelf, String request) {
    String[] parts = request.split("\\|");
    boolean isSearch = parts[0].equals("search");
    if (isSearch && searches++ % SEARCHES_PER_LOADER == 0) {
      searched = shelf.newLoader();
    }
    ClassLoader loader = isSearch ? searched : shelf.newLoader();
    Thread.currentThread().setContextClassLoader(loader);
    Hooks.enter(isSearch ? 0 : Integer.parseInt(parts[0]));
    StringBuilder answer = new StringBuilder();
    for (int each = 1; each < parts.length; each++) {
      Hooks.begin(STEPS);
      String ending = run(loader, parts[each], isSearch, answer);
      if (isSearch) {
        Hooks.PASSED.forEach(probe -> answer.append('@').append(probe).append(' '));
      }
      answer.append(Hooks.ending == null ? ending : "!" + Hooks.ending).append('|');
    }
    return answer.toString();
  }

  /** Gives the word for its ending. */
  private String run(ClassLoader loader, String sequence, boolean isSearch, StringBuilder answer) {
    List<Object> variables = new ArrayList<>();
    List<Integer> touched = new ArrayList<>();
    try {
      for (String call : sequence.split(";")) {
        String[] words = call.split(" ");
        Object[] arguments = new Object[words.length - 1];
        touched.clear();
        for (int each = 0; each < arguments.length; each++) {
          String[] word = words[each + 1].split(":");
          if (word.length == 2) {
            arguments[each] = Words.read(literals.get(Integer.valueOf(word[0])), word[1]);
          } else if (word[0].startsWith("v")) {
            touched.add(Integer.valueOf(word[0].substring(1)));
            arguments[each] = variables.get(touched.get(touched.size() - 1));
            if (arguments[each] == null) {
              return "!misfit";
            }
          }
        }
        Operation operation = operations.get(Integer.parseInt(words[0]));
        Object result = operation.apply(loader, arguments);
        if (Hooks.ending != null) {
          return "";
        }
        touched.add(variables.size());
        variables.add(report(operation, result, answer));
      }
      if (isSearch) {
        digest(variables, touched, answer);
      }
      return "";
    } catch (InvocationTargetException e) {
      return "!raised," + Words.hexadecimal(detail(e.getCause()).getBytes(StandardCharsets.UTF_8));
    } catch (OutOfMemoryError e) {
      return "!exhausted";
    } catch (ReflectiveOperationException | RuntimeException | Error e) {
      return "!misfit";
    }
  }

  /** What the subject's code does for a digest is no part of the sequence. */
  private static void digest(List<Object> variables, List<Integer> touched, StringBuilder answer) {
    List<Long> passed = new ArrayList<>(Hooks.PASSED);
    for (int variable : touched) {
      answer
          .append('#')
          .append(variable)
          .append(',')
          .append(Digest.of(variables.get(variable)))
          .append(' ');
    }
    Hooks.begin(STEPS);
    Hooks.PASSED.addAll(passed);
  }

  /** Gives the variable that the result makes, if it makes one. */
  private Object report(Operation operation, Object result, StringBuilder answer) {
    if (result == null) {
      answer.append(operation.isVoid() ? "=,, " : "=null,, ");
      return null;
    }
    if (StandIn.behind(result) != null && !operation.makesStandIn()) {
      answer.append("=Object,, ");
      return null;
    }
    String word = operation.keepsResult() ? null : Words.of(result);
    if (word != null) {
      boolean isUseless =
          Hooks.isUnsure
              || word.length() > LONGEST_WORD
              || result instanceof String && IDENTITY.matcher((String) result).find();
      String shape = result.getClass().getSimpleName();
      answer.append('=').append(shape).append(",,").append(isUseless ? "" : word).append(' ');
      return null;
    }
    Class<?> type =
        result instanceof Enum ? ((Enum<?>) result).getDeclaringClass() : result.getClass();
    answer.append("=,").append(classes.getOrDefault(type.getName(), operation.result)).append(", ");
    return result;
  }

  /** Lines: the nearest class that a test can name, its kind, and where the subject met it. */
  private String detail(Throwable thrown) {
    Class<?> type = thrown.getClass();
    while (Description.spelling(type) == null) {
      type = type.getSuperclass();
    }
    String place =
        Stream.of(thrown.getStackTrace())
            .filter(frame -> classes.containsKey(frame.getClassName()))
            .map(it -> it.getClassName() + "." + it.getMethodName() + ":" + it.getLineNumber())
            .findFirst()
            .orElse("");
    String kind = thrown instanceof LinkageError ? "linkage" : "other";
    return String.join("\n", type.getCanonicalName(), kind, place);
  }
}
