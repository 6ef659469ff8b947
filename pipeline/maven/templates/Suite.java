// REMARK
// PURPOSE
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
}
