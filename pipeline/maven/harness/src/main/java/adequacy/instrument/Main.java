package adequacy.instrument;

import adequacy.Controller;
import com.google.gson.Gson;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.maven.surefire.api.testset.TestListResolver;

/** Answers the controller's questions about class files, in JSON. It runs no code of a subject. */
public final class Main {
  /** Exactly one field is set. */
  private static final class Request {
    String list;
    String classFiles;
    Subject.Order instrument;
    List<String> constants;
    Recording record;
    Make make;
    Select select;
  }

  private static final class Make {
    int mutant;
    String file;
  }

  /** Surefire's patterns, and candidates: each a class file and a method, which may be null. */
  private static final class Select {
    List<String> includes;
    List<String> excludes;
    List<String[]> candidates;
  }

  private Main() {}

  public static void main(String[] arguments) throws IOException {
    Gson gson = new Gson();
    Subject subject = new Subject();
    Controller.serve(
        line -> {
          try {
            Object answer = answer(subject, gson.fromJson(line, Request.class));
            return gson.toJson(Collections.singletonMap("Ok", answer));
          } catch (RuntimeException e) {
            e.printStackTrace();
            return gson.toJson(Collections.singletonMap("Err", e.toString()));
          }
        });
  }

  private static Object answer(Subject subject, Request request) throws IOException {
    if (request.list != null) {
      return Subject.list(request.list);
    } else if (request.classFiles != null) {
      return Subject.classFiles(request.classFiles);
    } else if (request.instrument != null) {
      return subject.instrument(request.instrument);
    } else if (request.constants != null) {
      return Constants.of(request.constants);
    } else if (request.record != null) {
      request.record.write();
      return true;
    } else if (request.make != null) {
      subject.make(request.make.mutant, request.make.file);
      return true;
    }
    TestListResolver patterns =
        new TestListResolver(request.select.includes, request.select.excludes);
    return request.select.candidates.stream()
        .map(candidate -> patterns.shouldRun(candidate[0], candidate[1]))
        .collect(Collectors.toList());
  }
}
