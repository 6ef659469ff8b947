package adequacy.instrument;

import adequacy.explorer.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;

/** The literals in class files, for generated tests to use. */
final class Constants {
  private Constants() {}

  /** Gives the words for those of each file. */
  static List<Set<String>> of(List<String> files) throws IOException {
    List<Set<String>> all = new ArrayList<>();
    for (String file : files) {
      ClassNode type = ClassFile.read(Files.readAllBytes(Paths.get(file)));
      List<Object> values = new ArrayList<>();
      type.fields.forEach(field -> values.add(field.value));
      for (MethodNode method : type.methods) {
        method.instructions.forEach(instruction -> add(instruction, values));
      }
      Set<String> words = new LinkedHashSet<>();
      values.stream().map(Words::of).filter(word -> word != null).forEach(words::add);
      all.add(words);
    }
    return all;
  }

  private static void add(AbstractInsnNode instruction, List<Object> values) {
    if (instruction instanceof LdcInsnNode) {
      values.add(((LdcInsnNode) instruction).cst);
    } else if (instruction instanceof IntInsnNode && instruction.getOpcode() != Opcodes.NEWARRAY) {
      values.add(((IntInsnNode) instruction).operand);
    } else if (instruction instanceof LookupSwitchInsnNode) {
      values.addAll(((LookupSwitchInsnNode) instruction).keys);
    } else if (instruction instanceof TableSwitchInsnNode) {
      TableSwitchInsnNode table = (TableSwitchInsnNode) instruction;
      for (int each = 0; each < table.labels.size(); each++) {
        values.add(table.labels.get(each) == table.dflt ? null : table.min + each);
      }
    }
  }
}
