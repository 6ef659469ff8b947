package adequacy.explorer;

import java.lang.reflect.Array;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;

/** Answers for an interface, as {@code standIn} does in the template of generated tests. */
final class StandIn implements InvocationHandler {
  final Object[] answers;

  StandIn(Object[] answers) {
    this.answers = answers;
  }

  /** Null for any other object. */
  static StandIn behind(Object value) {
    Object handler =
        Proxy.isProxyClass(value.getClass()) ? Proxy.getInvocationHandler(value) : null;
    return handler instanceof StandIn ? (StandIn) handler : null;
  }

  @Override
  public Object invoke(Object self, Method method, Object[] arguments) {
    Class<?> type = method.getReturnType();
    if (method.getDeclaringClass() == Object.class) {
      return type == String.class ? "stand-in" : type == int.class ? 1 : self == arguments[0];
    }
    Object zero = type == void.class ? null : Array.get(Array.newInstance(type, 1), 0);
    for (Object answer : answers) {
      if ((zero == null ? type : zero.getClass()).isInstance(answer)) {
        return answer;
      }
    }
    return zero;
  }
}
