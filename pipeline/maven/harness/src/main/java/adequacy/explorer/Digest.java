package adequacy.explorer;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;

/** A hash of what a value holds, read from its fields: few classes have an {@code equals}. */
final class Digest {
  private static final int MAX_PARTS = 400;

  private final Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
  private long hash;
  private int parts;

  private Digest() {}

  static String of(Object value) {
    Digest digest = new Digest();
    try {
      digest.add(value);
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      // What was read until then will do.
    }
    return Long.toUnsignedString(digest.hash);
  }

  private void add(Object value) throws ReflectiveOperationException {
    if (value == null || ++parts > MAX_PARTS) {
      mix("");
      return;
    }
    Class<?> type = value.getClass();
    if (value instanceof Enum) {
      mix(((Enum<?>) value).name());
    } else if (StandIn.behind(value) != null) {
      add(StandIn.behind(value).answers);
    } else if (type.isArray()) {
      mix(Array.getLength(value));
      for (int each = 0; each < Array.getLength(value) && parts < MAX_PARTS; each++) {
        add(Array.get(value, each));
      }
    } else if (!isOfJdk(type)) {
      mix(type.isSynthetic() ? "" : type.getName());
      addFields(value);
    } else if (value instanceof Map) {
      add(((Map<?, ?>) value).keySet().toArray());
      add(((Map<?, ?>) value).values().toArray());
    } else if (value instanceof java.util.Collection) {
      add(((java.util.Collection<?>) value).toArray());
    } else if (!(value instanceof CharSequence) || ((CharSequence) value).length() < 1 << 16) {
      mix(value.toString());
    }
  }

  private void addFields(Object value) throws ReflectiveOperationException {
    Class<?> type = seen.add(value) ? value.getClass() : Object.class;
    for (; !isOfJdk(type); type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers())) {
          field.setAccessible(true);
          add(field.get(value));
        }
      }
    }
    // What it inherits from the JDK is hidden.
    if (type != Object.class) {
      mix(value.toString());
    }
  }

  private static boolean isOfJdk(Class<?> type) {
    return type.getClassLoader() == null
        || type.getClassLoader() == ClassLoader.getSystemClassLoader().getParent();
  }

  private void mix(Object part) {
    hash = (hash ^ hash >>> 29 ^ String.valueOf(part).hashCode()) * 0x9e3779b97f4a7c15L + 1;
  }
}
