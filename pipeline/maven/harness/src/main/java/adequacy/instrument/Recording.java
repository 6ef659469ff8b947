package adequacy.instrument;

import adequacy.explorer.Recorder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;

/** Writes copies of classes in which some methods call {@link Recorder}. The fields come as JSON. */
final class Recording {
  private static final Type RECORDER = Type.getType(Recorder.class);

  private static final class Target {
    String file;

    /** As reflection has them, so a constructor is named as its class is. */
    String name;

    List<String> parameters;

    /** What its facts are known by. */
    String key;

    boolean is(String owner, String method, String descriptor) {
      Stream<String> types =
          Stream.of(Type.getArgumentTypes(descriptor))
              .map(it -> it.getSort() == Type.ARRAY ? it.getDescriptor() : it.getClassName())
              .map(it -> it.replace('/', '.'));
      return name.equals(method.equals("<init>") ? owner.replace('/', '.') : method)
          && parameters.equals(types.collect(Collectors.toList()));
    }
  }

  private String folder;
  private List<Target> methods;

  void write() throws IOException {
    Subject.copyOwn(Recorder.class, folder);
    Map<String, List<Target>> files = methods.stream().collect(Collectors.groupingBy(it -> it.file));
    for (Map.Entry<String, List<Target>> file : files.entrySet()) {
      ClassReader reader = new ClassReader(Files.readAllBytes(Paths.get(file.getKey())));
      try {
        byte[] copy = recording(reader, file.getValue());
        Subject.write(Paths.get(folder, reader.getClassName() + ".class"), copy);
      } catch (MethodTooLargeException e) {
        // The class then gives no facts.
      }
    }
  }

  private static byte[] recording(ClassReader reader, List<Target> targets) {
    ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    reader.accept(
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] thrown) {
            MethodVisitor next = super.visitMethod(access, name, descriptor, signature, thrown);
            return targets.stream()
                .filter(target -> target.is(reader.getClassName(), name, descriptor))
                .<MethodVisitor>map(it -> new Reporter(next, access, name, descriptor, it.key))
                .findFirst()
                .orElse(next);
          }
        },
        ClassReader.EXPAND_FRAMES);
    return writer.toByteArray();
  }

  private static final class Reporter extends GeneratorAdapter {
    private final String key;
    private int words;

    Reporter(MethodVisitor next, int access, String name, String descriptor, String key) {
      super(Opcodes.ASM9, next, access, name, descriptor);
      this.key = key;
    }

    @Override
    public void visitCode() {
      super.visitCode();
      loadArgArray();
      invokeStatic(RECORDER, Method.getMethod("String words(Object[])"));
      words = newLocal(Type.getType(String.class));
      storeLocal(words);
    }

    @Override
    public void visitInsn(int opcode) {
      if (opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
        // For no result, the box is null.
        if (getReturnType().getSize() > 0) {
          super.visitInsn(getReturnType().getSize() == 1 ? Opcodes.DUP : Opcodes.DUP2);
        }
        valueOf(getReturnType());
        push(key);
        loadLocal(words);
        invokeStatic(RECORDER, Method.getMethod("void returned(Object, String, String)"));
      }
      super.visitInsn(opcode);
    }
  }
}
