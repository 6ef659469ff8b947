package adequacy.explorer;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** What reflection says of a class, without running any of it. The fields are written as JSON. */
final class Description {
  /** An erased type, with the erased arguments that it was written with. */
  static final class Use {
    String name;
    final List<String> arguments = new ArrayList<>();

    Use(Class<?> erased, Type written) {
      name = erased.getName();
      if (written instanceof ParameterizedType) {
        for (Type argument : ((ParameterizedType) written).getActualTypeArguments()) {
          arguments.add(erasure(argument).getName());
        }
      }
    }
  }

  static final class Member {
    String kind;
    String name;
    String declarer;

    /** The first type that tests can name and that has this method. */
    String visibleIn;

    boolean isStatic;
    boolean isFinal;
    boolean isBridge;
    final List<Use> parameters = new ArrayList<>();
    Use result;
  }

  final String name;

  /** As a test spells it. Null if it cannot. */
  final String spelling;

  final boolean isConstructible;
  final boolean isInterface;
  final List<String> supertypes = new ArrayList<>();
  final List<Member> members = new ArrayList<>();

  Description(Class<?> type) {
    name = type.getName();
    spelling = spelling(type);
    boolean isInner = type.isMemberClass() && !Modifier.isStatic(type.getModifiers());
    isConstructible = !Modifier.isAbstract(type.getModifiers()) && !isInner;
    isInterface = type.isInterface();
    Set<Class<?>> lineage = lineage(type, new LinkedHashSet<>());
    lineage.stream().skip(1).forEach(it -> supertypes.add(it.getName()));
    // Reflection promises no order.
    Stream.of(type.getConstructors(), type.getMethods(), type.getFields())
        .flatMap(Stream::of)
        .sorted(Comparator.comparing(Object::toString))
        .forEach(member -> members.add(describe(member, lineage)));
  }

  static String spelling(Class<?> type) {
    for (Class<?> outer = type; outer != null; outer = outer.getEnclosingClass()) {
      if (!Modifier.isPublic(outer.getModifiers())) {
        return null;
      }
    }
    return type.getCanonicalName();
  }

  private static Set<Class<?>> lineage(Class<?> type, Set<Class<?>> found) {
    if (type != null && found.add(type)) {
      lineage(type.getSuperclass(), found);
      Stream.of(type.getInterfaces()).forEach(it -> lineage(it, found));
    }
    return found;
  }

  private static Member describe(java.lang.reflect.Member reflected, Set<Class<?>> lineage) {
    Member member = new Member();
    member.name = reflected.getName();
    member.declarer = reflected.getDeclaringClass().getName();
    member.isStatic = Modifier.isStatic(reflected.getModifiers());
    member.isFinal = Modifier.isFinal(reflected.getModifiers());
    member.isBridge = reflected.isSynthetic();
    if (reflected instanceof Field) {
      member.kind = "field";
      member.result = new Use(((Field) reflected).getType(), ((Field) reflected).getGenericType());
      return member;
    }
    Class<?>[] erased = ((Executable) reflected).getParameterTypes();
    Type[] written = ((Executable) reflected).getGenericParameterTypes();
    for (int each = 0; each < erased.length; each++) {
      member.parameters.add(
          new Use(erased[each], written.length == erased.length ? written[each] : null));
    }
    if (reflected instanceof Constructor) {
      member.kind = "constructor";
      member.result = new Use(reflected.getDeclaringClass(), null);
      return member;
    }
    Method method = (Method) reflected;
    member.kind = "method";
    member.result = new Use(method.getReturnType(), method.getGenericReturnType());
    for (Class<?> type : lineage) {
      if (member.visibleIn == null && spelling(type) != null && has(type, method)) {
        member.visibleIn = type.getName();
      }
    }
    return member;
  }

  private static boolean has(Class<?> type, Method method) {
    try {
      return type.getMethod(method.getName(), method.getParameterTypes()) != null;
    } catch (NoSuchMethodException e) {
      return false;
    }
  }

  private static Class<?> erasure(Type type) {
    if (type instanceof WildcardType) {
      return erasure(((WildcardType) type).getUpperBounds()[0]);
    } else if (type instanceof ParameterizedType) {
      return erasure(((ParameterizedType) type).getRawType());
    }
    return type instanceof Class ? (Class<?>) type : Object.class;
  }
}
