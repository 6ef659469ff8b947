package adequacy.explorer;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.Set;

/**
 * What a subject's methods call to print facts. The crate {@code adequacy-generate} describes the
 * lines. It is loaded with the subject, and so anew for each test.
 */
public final class Recorder {
  /** Longer values would make assertions that nobody reads. */
  private static final int LONGEST_LINE = 2000;

  /** Only the last MiB of a test's output is kept. */
  private static final int MAX_BYTES = 1 << 19;

  /** A test may have replaced {@link System#err}. */
  private static final OutputStream OUTPUT = new FileOutputStream(FileDescriptor.err);

  private static final Set<String> PRINTED = new HashSet<>();
  private static int bytes;

  private Recorder() {}

  /** Those of the arguments that are literals, before the method can change them. */
  public static String words(Object[] arguments) {
    StringBuilder words = new StringBuilder();
    for (Object argument : arguments) {
      String word = Words.of(argument);
      words.append(word == null ? "" : " " + word);
    }
    return words.toString();
  }

  public static synchronized void returned(Object result, String key, String words)
      throws IOException {
    String word = Words.of(result);
    String effect = word == null ? "," : result.getClass().getSimpleName() + "," + word;
    String line = "\nadequacy-fact " + key + " " + effect + words + "\n";
    if (line.length() <= LONGEST_LINE && bytes < MAX_BYTES && PRINTED.add(line)) {
      bytes += line.length();
      OUTPUT.write(line.getBytes(StandardCharsets.US_ASCII));
    }
  }
}
