package adequacy.explorer;

import java.util.HashMap;
import java.util.Map;
import java.util.Scanner;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Turns a method's probes, and if it is confined its uses of the world, into calls of hooks. */
final class Rewriter extends MethodVisitor {
  private static final String HOOKS = Type.getInternalName(Hooks.class);

  /** Each has a hook of the same name and descriptor. */
  private static final Pattern REPLACED =
      Pattern.compile(
          "java/(lang/System\\.(currentTimeMillis|nanoTime|getProperty)|lang/(Strict)?Math\\.random"
              + "|util/UUID\\.randomUUID|time/Clock\\.system(UTC|DefaultZone))\\(.*");

  private static final Pattern CAPACITY =
      Pattern.compile("java/lang/Runtime\\.(.*Memory|availableProcessors)\\(.*");
  private static final Pattern ADJUSTED =
      Pattern.compile(
          "java/util/((Gregorian)?Calendar\\.getInstance|(Set|Map)\\.(of|ofEntries|copyOf))\\(.*");
  private static final Pattern NOW =
      Pattern.compile("java/time/.*\\.now\\((Ljava/time/ZoneId;)?\\).*");

  private static final Pattern OUTSIDE = listed(false);
  private static final Pattern EXCEPTIONS = listed(true);
  private static final Map<String, Boolean> VERDICTS = new HashMap<>();

  private final boolean confined;
  private final Shelf shelf;

  private Rewriter(MethodVisitor next, boolean confined, Shelf shelf) {
    super(Opcodes.ASM9, next);
    this.confined = confined;
    this.shelf = shelf;
  }

  /** Null if a method has no room for that. */
  static byte[] rewrite(byte[] original, boolean confined, Shelf shelf) {
    ClassReader reader = new ClassReader(original);
    ClassWriter writer = new ClassWriter(reader, 0);
    reader.accept(
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] thrown) {
            return new Rewriter(
                super.visitMethod(access, name, descriptor, signature, thrown), confined, shelf);
          }
        },
        0);
    try {
      return writer.toByteArray();
    } catch (MethodTooLargeException e) {
      return null;
    }
  }

  private static Pattern listed(boolean exceptions) {
    StringJoiner patterns = new StringJoiner("|");
    try (Scanner lines = new Scanner(Rewriter.class.getResourceAsStream("outside.txt"), "UTF-8")) {
      while (lines.hasNextLine()) {
        String line = lines.nextLine();
        if (!line.isEmpty() && !line.startsWith("#") && line.startsWith("!") == exceptions) {
          patterns.add(line.substring(exceptions ? 1 : 0));
        }
      }
    }
    return Pattern.compile(patterns.toString());
  }

  private static boolean isOutside(String member) {
    return member.matches("(?s)(javax?|sun|org/xml)/.*|.*\\.wait\\(.*")
        && VERDICTS.computeIfAbsent(
            member, it -> OUTSIDE.matcher(it).matches() && !EXCEPTIONS.matcher(it).matches());
  }

  @Override
  public void visitMethodInsn(
      int opcode, String owner, String name, String descriptor, boolean isInterface) {
    if (owner.equals("adequacy/probes/Probes")) {
      hook(name, descriptor);
      return;
    }
    String member = (confined ? shelf.declarer(owner, name) : owner) + "." + name + descriptor;
    if (confined && REPLACED.matcher(member).matches()) {
      hook(name, descriptor);
      return;
    } else if (confined && CAPACITY.matcher(member).matches()) {
      super.visitInsn(Opcodes.POP);
      hook(descriptor.equals("()I") ? "processors" : "memory", descriptor);
      return;
    }
    super.visitMethodInsn(
        opcode, owner, name, confined ? prepare(member, descriptor) : descriptor, isInterface);
    if (confined && ADJUSTED.matcher(member).matches()) {
      String result = Type.getReturnType(descriptor).getDescriptor();
      hook("adjusted", "(" + result + ")" + result);
    }
  }

  /** Writes what must precede a call, and gives the descriptor of the overload to call. */
  private String prepare(String member, String descriptor) {
    if (member.equals("java/util/Random.<init>()V")) {
      hook("seed", "()J");
      return "(J)V";
    } else if (member.equals("java/util/Date.<init>()V")) {
      hook("currentTimeMillis", "()J");
      return "(J)V";
    } else if (NOW.matcher(member).matches()) {
      String[] parts = descriptor.split("\\)");
      hook(parts[0].equals("(") ? "systemDefaultZone" : "clock", parts[0] + ")Ljava/time/Clock;");
      return "(Ljava/time/Clock;)" + parts[1];
    } else if (member.contains("java/util/Random") && !member.contains("<init>")) {
      hook("draw", "()V");
    } else if (isOutside(member)) {
      hook("leave", "()V");
    }
    return descriptor;
  }

  @Override
  public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
    if (confined && owner.equals("java/lang/System") && isOutside(owner + "." + name + "(")) {
      hook("leave", "()V");
    }
    super.visitFieldInsn(opcode, owner, name, descriptor);
  }

  /** A reference to such a method counts as a call, as the JDK makes the real one. */
  @Override
  public void visitInvokeDynamicInsn(
      String name, String descriptor, Handle bootstrap, Object... arguments) {
    for (Object argument : arguments) {
      if (confined && argument instanceof Handle) {
        Handle method = (Handle) argument;
        String owner = shelf.declarer(method.getOwner(), method.getName());
        String member = owner + "." + method.getName() + method.getDesc();
        if (isOutside(member)
            || REPLACED.matcher(member).matches()
            || NOW.matcher(member).matches()) {
          hook("leave", "()V");
        }
      }
    }
    super.visitInvokeDynamicInsn(name, descriptor, bootstrap, arguments);
  }

  @Override
  public void visitMaxs(int stack, int locals) {
    super.visitMaxs(stack + 2, locals);
  }

  private void hook(String name, String descriptor) {
    super.visitMethodInsn(Opcodes.INVOKESTATIC, HOOKS, name, descriptor, false);
  }
}
