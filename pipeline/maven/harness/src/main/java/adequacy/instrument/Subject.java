package adequacy.instrument;

import adequacy.probes.Probes;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.ModuleProvideNode;
import org.pitest.mutationtest.engine.MutationDetails;
import org.pitest.mutationtest.engine.MutationIdentifier;

/** The subject's classes, instrumented a module at a time, and the mutants found in them. */
final class Subject {
  /** A class file, and what tells the controller its source file. */
  static final class Origin {
    String file;
    String name;
    String source;
  }

  /** What to do with one module. */
  static final class Order {
    String classes;
    List<String> files;
    List<String> classPath;
    List<String> mutators;

    /** Where the tracing classes go: a copy of {@code classes}. */
    String traced;

    /** Where the counting classes go. */
    String counted;

    String stateFile;
  }

  static final class Findings {
    List<ClassFile.Function> functions;
    final List<Mutant> mutants = new ArrayList<>();
  }

  /** The fields go to the controller. Functions and mutants are numbered as they are reported. */
  static final class Mutant {
    int function;
    List<Integer> nodes;
    int index;
    int line;
    String mutator;
    String description;
  }

  private final List<Supplier<byte[]>> mutants = new ArrayList<>();
  private int functions;

  static List<Origin> list(String classes) throws IOException {
    List<Origin> origins = new ArrayList<>();
    for (String file : classFiles(classes)) {
      ClassNode header = new ClassNode();
      byte[] bytes = Files.readAllBytes(Paths.get(classes, file));
      // A resource may have such a name.
      if (bytes.length < Integer.BYTES || ByteBuffer.wrap(bytes).getInt() != 0xcafebabe) {
        continue;
      }
      new ClassReader(bytes).accept(header, ClassReader.SKIP_CODE);
      Origin origin = new Origin();
      origin.file = file;
      origin.name = header.name;
      origin.source = header.sourceFile;
      origins.add(origin);
    }
    return origins;
  }

  /** Relative to their folder. One in META-INF is for another release, and is never loaded. */
  static List<String> classFiles(String classes) throws IOException {
    Path folder = Paths.get(classes);
    try (Stream<Path> paths = Files.isDirectory(folder) ? Files.walk(folder) : Stream.empty()) {
      return paths
          .filter(Files::isRegularFile)
          .map(path -> folder.relativize(path).toString())
          .filter(file -> file.endsWith(".class") && !file.contains("-"))
          .sorted()
          .collect(Collectors.toList());
    }
  }

  /** Gives the findings for each of the order's files. */
  List<Findings> instrument(Order order) throws IOException {
    Mutagen mutagen =
        order.mutators.isEmpty() ? null : new Mutagen(order.classPath, order.mutators);
    List<Findings> all = new ArrayList<>();
    for (String name : order.files) {
      ClassFile file = new ClassFile(Files.readAllBytes(Paths.get(order.classes, name)), functions);
      write(Paths.get(order.traced, name), file.traced);
      write(Paths.get(order.counted, name), file.counted);
      functions += file.functions.size();
      Findings findings = new Findings();
      findings.functions = file.functions;
      if (mutagen != null) {
        mutagen.find(file).forEach(mutant -> add(mutagen, file, mutant, findings));
      }
      all.add(findings);
    }
    installProbes(order);
    declareServices(order);
    return all;
  }

  private void add(Mutagen mutagen, ClassFile file, MutationDetails details, Findings findings) {
    MutationIdentifier id = details.getId();
    for (ClassFile.Function function : file.functions) {
      if (function.instrumented
          && function.name.equals(id.getLocation().getMethodName())
          && function.descriptor.equals(id.getLocation().getMethodDesc())) {
        Mutant mutant = new Mutant();
        mutant.function = function.number;
        mutant.nodes = new ArrayList<>();
        id.getIndexes().forEach(index -> mutant.nodes.add(function.nodeAt[index - 1]));
        mutant.index = id.getFirstIndex();
        mutant.line = details.getLineNumber();
        mutant.mutator = mutagen.nameOf(id);
        mutant.description = details.getDescription();
        findings.mutants.add(mutant);
        mutants.add(() -> mutagen.make(file, id));
      }
    }
  }

  void make(int mutant, String file) throws IOException {
    write(Paths.get(file), mutants.get(mutant).get());
  }

  /** Whatever loads the subject's classes then finds what they call. */
  private static void installProbes(Order order) throws IOException {
    Path copy = copyOwn(Probes.class, order.traced);
    try (DataOutputStream address =
        new DataOutputStream(Files.newOutputStream(copy.resolveSibling(Probes.ADDRESS)))) {
      address.writeUTF(order.stateFile);
    }
  }

  /** Puts one of the harness's classes into a folder of classes, and gives its file. */
  static Path copyOwn(Class<?> type, String folder) throws IOException {
    Path copy = Paths.get(folder, type.getName().replace('.', '/') + ".class");
    Files.createDirectories(copy.getParent());
    try (InputStream bytes = type.getResourceAsStream(type.getSimpleName() + ".class")) {
      Files.copy(bytes, copy, StandardCopyOption.REPLACE_EXISTING);
    }
    return copy;
  }

  /** Tests run on the class path, which ignores what a module's descriptor provides. */
  private static void declareServices(Order order) throws IOException {
    Path descriptor = Paths.get(order.classes, "module-info.class");
    List<ModuleProvideNode> provided =
        Files.exists(descriptor)
            ? ClassFile.read(Files.readAllBytes(descriptor)).module.provides
            : null;
    for (int each = 0; provided != null && each < provided.size(); each++) {
      String service = provided.get(each).service.replace('/', '.');
      String providers = String.join("\n", provided.get(each).providers).replace('/', '.');
      write(
          Paths.get(order.traced, "META-INF/services", service),
          providers.getBytes(StandardCharsets.UTF_8));
    }
  }

  static void write(Path file, byte[] bytes) throws IOException {
    Files.createDirectories(file.getParent());
    Files.write(file, bytes);
  }
}
