// REMARK
HEADING

@SuppressWarnings({
  "all", "cast", "deprecation", "rawtypes", "removal", "static", "unchecked",
  // Error Prone would refuse these.
  "CheckReturnValue", "DeadException", "ReturnValueIgnored", "SelfComparison", "SelfEquals"
})
public class DECLARATION {
  // ENTRIES

  private static <C extends java.util.Collection> C with(C collection, Object[] items) {
    collection.addAll(java.util.Arrays.asList(items));
    return collection;
  }

  private static <M extends java.util.Map> M withPairs(M map, Object[] pairs) {
    for (int i = 0; i < pairs.length; i += 2) {
      map.put(pairs[i], pairs[i + 1]);
    }
    return map;
  }

  /** Each of its methods gives the first answer of the right type, or else 0, false or null. */
  private static <T> T standIn(Class<T> face, final Object[] answers) {
    java.lang.reflect.InvocationHandler handler = new java.lang.reflect.InvocationHandler() {
      public Object invoke(Object self, java.lang.reflect.Method method, Object[] arguments) {
        Class<?> type = method.getReturnType();
        if (method.getDeclaringClass() == Object.class) {
          return type == String.class ? "stand-in" : type == int.class ? 1 : self == arguments[0];
        }
        Object zero = type == void.class
            ? null : java.lang.reflect.Array.get(java.lang.reflect.Array.newInstance(type, 1), 0);
        for (Object answer : answers) {
          if ((zero == null ? type : zero.getClass()).isInstance(answer)) {
            return answer;
          }
        }
        return zero;
      }
    };
    ClassLoader loader = handler.getClass().getClassLoader();
    return face.cast(java.lang.reflect.Proxy.newProxyInstance(loader, new Class<?>[] {face}, handler));
  }
}
