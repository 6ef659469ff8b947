package adequacy.runner;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the {@link Recipe} of a test for which JUnit does nothing but call methods. Anything that
 * is not known to be harmless, such as a rule, an extension or a setting, leaves the test to JUnit.
 */
final class PlainTests {
  private static final Pattern HARMLESS =
      Pattern.compile(
          "java\\.lang\\.\\w+|org\\.junit\\.(FixMethodOrder|experimental\\.categories\\.Category"
              + "|jupiter\\.api\\.(DisplayName|Tags?|Order|TestMethodOrder))");

  /** On another test's method, these do not bear on the one in question. */
  private static final Pattern OF_ANOTHER_TEST =
      Pattern.compile("java\\.lang\\..*|org\\.junit(pioneer)?\\.(?!Rule$|ClassRule$).*");

  private static final String[] HOOKS = {
    "junit-platform.properties",
    "META-INF/services/org.junit.platform.launcher.LauncherSessionListener"
  };

  /** The annotations of a test, and of what runs before all, before each, after each, after all. */
  private enum Framework {
    JUPITER("org.junit.jupiter.api.", "Test BeforeAll BeforeEach AfterEach AfterAll"),
    VINTAGE("org.junit.", "Test BeforeClass Before After AfterClass");

    final String[] annotations;

    Framework(String prefix, String names) {
      annotations = Stream.of(names.split(" ")).map(prefix::concat).toArray(String[]::new);
    }
  }

  private final Map<String, Optional<Recipe>> recipes = new HashMap<>();
  private final boolean isConfigured;

  PlainTests(Form settings) {
    isConfigured =
        settings.has("parameter")
            || System.getProperties().stringPropertyNames().stream()
                .anyMatch(name -> name.startsWith("junit."))
            || Stream.of(HOOKS).anyMatch(hook -> ClassLoader.getSystemResource(hook) != null);
  }

  Optional<Recipe> recipe(Form request, ClassLoader loader) {
    String className = request.get("class");
    String method = request.get("direct");
    String jupiter = "[engine:junit-jupiter]/[class:" + className + "]/[method:" + method + "()]";
    String vintage =
        "[engine:junit-vintage]/[runner:"
            + className
            + "]/[test:"
            + method
            + "("
            + className
            + ")]";
    String id = request.get("id");
    if (isConfigured || !(id.equals(jupiter) || id.equals(vintage))) {
      return Optional.empty();
    }
    Framework framework = id.equals(jupiter) ? Framework.JUPITER : Framework.VINTAGE;
    return recipes
        .computeIfAbsent(framework + className, absent -> read(framework, className, loader))
        .filter(recipe -> recipe.tests.containsKey(method));
  }

  private static Optional<Recipe> read(Framework framework, String className, ClassLoader loader) {
    try {
      List<Class<?>> lineage = new ArrayList<>();
      for (Class<?> type = Class.forName(className, false, loader);
          type != Object.class;
          type = type.getSuperclass()) {
        lineage.add(type);
      }
      Constructor<?>[] constructors = lineage.get(0).getDeclaredConstructors();
      if (constructors.length > 1
          || constructors[0].getParameterCount() > 0
          || !hasOnly(constructors[0], "")
          || !lineage.stream().allMatch(PlainTests::isPlain)) {
        return Optional.empty();
      }
      Recipe recipe = new Recipe(className);
      Map<String, List<Method>> methods =
          lineage.stream()
              .flatMap(type -> Stream.of(type.getDeclaredMethods()))
              .filter(method -> method.getParameterCount() == 0)
              .collect(Collectors.groupingBy(Method::getName));
      methods.forEach(
          (name, namesakes) -> {
            if (isSimple(namesakes, framework.annotations[0])) {
              recipe.tests.put(name, new Recipe.Call(namesakes.get(0)));
            }
          });
      List<List<Recipe.Call>> phases =
          Arrays.asList(recipe.beforeAll, recipe.beforeEach, recipe.afterEach, recipe.afterAll);
      for (int phase = 0; phase < phases.size(); phase++) {
        if (!gather(
            lineage, methods, framework.annotations[phase + 1], phase < 2, phases.get(phase))) {
          return Optional.empty();
        }
      }
      return Optional.of(recipe);
    } catch (ReflectiveOperationException | LinkageError e) {
      return Optional.empty();
    }
  }

  /** Fails if a class has two such methods, whose order is JUnit's secret. */
  private static boolean gather(
      List<Class<?>> lineage,
      Map<String, List<Method>> methods,
      String annotation,
      boolean parentsFirst,
      List<Recipe.Call> calls) {
    for (Class<?> type : lineage) {
      int before = calls.size();
      for (Method method : type.getDeclaredMethods()) {
        if (annotations(method).noneMatch(annotation::equals)) {
          continue;
        } else if (method.getParameterCount() > 0
            || !isSimple(methods.get(method.getName()), annotation)) {
          return false;
        } else if (methods.get(method.getName()).get(0).equals(method)) {
          calls.add(parentsFirst ? 0 : calls.size(), new Recipe.Call(method));
        }
      }
      if (calls.size() > before + 1) {
        return false;
      }
    }
    return true;
  }

  /** Whether each has that annotation alone, and the first overrides the others. */
  private static boolean isSimple(List<Method> namesakes, String annotation) {
    Class<?> last = namesakes.get(0).getDeclaringClass();
    return namesakes.stream()
        .allMatch(
            each ->
                annotations(each).anyMatch(annotation::equals)
                    && hasOnly(each, annotation)
                    && each.getReturnType() == void.class
                    && (namesakes.size() == 1 || isOverridable(each, last)));
  }

  private static boolean isOverridable(Method method, Class<?> from) {
    int modifiers = method.getModifiers();
    return (modifiers & (Modifier.STATIC | Modifier.PRIVATE)) == 0
        && ((modifiers & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0
            || method.getDeclaringClass().getPackage() == from.getPackage());
  }

  private static boolean isPlain(Class<?> type) {
    return hasOnly(type, "")
        && type.getEnclosingClass() == null
        && type.getInterfaces().length == 0
        && Stream.of(type.getDeclaredFields()).allMatch(field -> hasOnly(field, ""))
        && Stream.of(type.getDeclaredMethods())
            .allMatch(
                method ->
                    !method.getName().equals("suite")
                        && annotations(method)
                            .allMatch(it -> OF_ANOTHER_TEST.matcher(it).matches()));
  }

  /** With no value set in {@code allowed}, such as the time or exception of JUnit 4's test. */
  private static boolean hasOnly(AnnotatedElement element, String allowed) {
    for (Annotation annotation : element.getDeclaredAnnotations()) {
      String name = annotation.annotationType().getName();
      if (name.equals(allowed) ? hasValues(annotation) : !HARMLESS.matcher(name).matches()) {
        return false;
      }
    }
    return true;
  }

  private static boolean hasValues(Annotation annotation) {
    try {
      for (Method member : annotation.annotationType().getDeclaredMethods()) {
        if (!member.invoke(annotation).equals(member.getDefaultValue())) {
          return true;
        }
      }
      return false;
    } catch (ReflectiveOperationException e) {
      return true;
    }
  }

  private static Stream<String> annotations(Method method) {
    return Stream.of(method.getDeclaredAnnotations()).map(it -> it.annotationType().getName());
  }
}
