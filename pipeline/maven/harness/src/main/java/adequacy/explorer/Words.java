package adequacy.explorer;

import java.nio.charset.StandardCharsets;

/** Literals, as requests and answers spell them. */
public final class Words {
  private static final char[] DIGITS = "0123456789abcdef".toCharArray();

  private Words() {}

  /** Null if the value is no literal, and empty if it is one that has no word. */
  public static String of(Object value) {
    if (value instanceof String) {
      byte[] bytes = ((String) value).getBytes(StandardCharsets.UTF_8);
      boolean isUnicode = new String(bytes, StandardCharsets.UTF_8).equals(value);
      return isUnicode ? "t" + hexadecimal(bytes) : "";
    } else if (value instanceof byte[]) {
      return "y" + hexadecimal((byte[]) value);
    } else if (value instanceof Boolean) {
      return "b" + value;
    } else if (value instanceof Character) {
      return "c" + (int) (Character) value;
    } else if (value instanceof Double || value instanceof Float) {
      return "f" + Long.toUnsignedString(Double.doubleToLongBits(((Number) value).doubleValue()));
    }
    boolean isWhole =
        value instanceof Integer
            || value instanceof Long
            || value instanceof Short
            || value instanceof Byte;
    return isWhole ? "i" + value : null;
  }

  static Object read(String type, String word) {
    String rest = word.substring(1);
    switch (type) {
      case "boolean":
        return Boolean.valueOf(rest);
      case "byte":
        return Byte.valueOf(rest);
      case "short":
        return Short.valueOf(rest);
      case "int":
        return Integer.valueOf(rest);
      case "long":
        return Long.valueOf(rest);
      case "char":
        return (char) Integer.parseInt(rest);
      case "float":
        return (float) Double.longBitsToDouble(Long.parseUnsignedLong(rest));
      case "double":
        return Double.longBitsToDouble(Long.parseUnsignedLong(rest));
      case "java.lang.String":
        // As a literal in a test is.
        return new String(bytes(rest), StandardCharsets.UTF_8).intern();
      default:
        return bytes(rest);
    }
  }

  static String hexadecimal(byte[] bytes) {
    StringBuilder digits = new StringBuilder();
    for (byte each : bytes) {
      digits.append(DIGITS[each >> 4 & 15]).append(DIGITS[each & 15]);
    }
    return digits.toString();
  }

  private static byte[] bytes(String digits) {
    byte[] bytes = new byte[digits.length() / 2];
    for (int each = 0; each < bytes.length; each++) {
      bytes[each] = (byte) Integer.parseInt(digits.substring(2 * each, 2 * each + 2), 16);
    }
    return bytes;
  }
}
