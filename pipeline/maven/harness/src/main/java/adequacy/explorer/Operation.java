package adequacy.explorer;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** One thing that a test can do. The fields that are not transient come as JSON. */
final class Operation {
  private String kind;
  private String owner;
  private String name;

  /** Erased, and without a receiver. */
  private List<String> parameters;

  /** The type of what it gives, unless that is of a class of the subject's. */
  Integer result;

  private transient ClassLoader loader;
  private transient Class<?> type;
  private transient AccessibleObject member;

  boolean isVoid() {
    return kind.equals("assignment")
        || member instanceof Method && ((Method) member).getReturnType() == void.class;
  }

  /** What the subject throws comes as an {@link InvocationTargetException}. */
  @SuppressWarnings("unchecked")
  Object apply(ClassLoader classes, Object[] arguments) throws ReflectiveOperationException {
    if (loader != classes) {
      resolve(classes);
    }
    switch (kind) {
      case "constructor":
        return ((Constructor<?>) member).newInstance(arguments);
      case "method":
        return Modifier.isStatic(((Method) member).getModifiers())
            ? ((Method) member).invoke(null, arguments)
            : ((Method) member)
                .invoke(arguments[0], Arrays.copyOfRange(arguments, 1, arguments.length));
      case "field":
        return ((Field) member).get(arguments.length == 0 ? null : arguments[0]);
      case "assignment":
        ((Field) member).set(arguments[0], arguments[1]);
        return null;
      case "class":
        return type;
      case "same":
        return arguments[0];
      case "array":
        Object array = Array.newInstance(type.getComponentType(), arguments.length);
        for (int each = 0; each < arguments.length; each++) {
          Array.set(array, each, arguments[each]);
        }
        return array;
      case "proxy":
        return Proxy.newProxyInstance(classes, new Class<?>[] {type}, new StandIn(arguments));
      case "collection":
        Collection<Object> items = (Collection<Object>) type.getConstructor().newInstance();
        items.addAll(Arrays.asList(arguments));
        return items;
      default:
        Map<Object, Object> map = (Map<Object, Object>) type.getConstructor().newInstance();
        for (int each = 0; each < arguments.length; each += 2) {
          map.put(arguments[each], arguments[each + 1]);
        }
        return map;
    }
  }

  boolean makesStandIn() {
    return kind.equals("proxy");
  }

  /** Whether it is there to make a variable, even of a literal. */
  boolean keepsResult() {
    return kind.equals("same") || kind.equals("array");
  }

  private void resolve(ClassLoader classes) throws ReflectiveOperationException {
    type = Class.forName(owner, false, classes);
    Class<?>[] erased = new Class<?>[parameters.size()];
    for (int each = 0; each < erased.length; each++) {
      erased[each] = named(parameters.get(each), classes);
    }
    if (kind.equals("constructor")) {
      member = type.getConstructor(erased);
    } else if (kind.equals("method")) {
      member = type.getMethod(name, erased);
    } else if (kind.equals("field") || kind.equals("assignment")) {
      member = type.getField(name);
    }
    // A public class may inherit it from one that is not.
    if (member != null
        && ((java.lang.reflect.Member) member).getDeclaringClass().getClassLoader() == classes) {
      member.setAccessible(true);
    }
    loader = classes;
  }

  private static Class<?> named(String name, ClassLoader classes) throws ClassNotFoundException {
    for (Class<?> primitive : PRIMITIVES) {
      if (primitive.getName().equals(name)) {
        return primitive;
      }
    }
    return Class.forName(name, false, classes);
  }

  private static final Class<?>[] PRIMITIVES = {
    boolean.class,
    byte.class,
    short.class,
    char.class,
    int.class,
    long.class,
    float.class,
    double.class
  };
}
