package lowtide.connectors;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import lowtide.translation.Unsupported;

/** Reaches what a connector keeps to itself, or what the jar is not compiled against. */
final class Members {
  private Members() {}

  static Field field(Class<?> type, String name) {
    for (Class<?> at = type; at != null; at = at.getSuperclass()) {
      try {
        Field field = at.getDeclaredField(name);
        field.setAccessible(true);
        return field;
      } catch (NoSuchFieldException e) {
        continue;
      }
    }
    throw unknown(type, name);
  }

  /** A class stands for its static fields. */
  @SuppressWarnings("unchecked")
  static <T> T get(Object owner, String name) {
    try {
      return (T) field(owner instanceof Class<?> type ? type : owner.getClass(), name).get(owner);
    } catch (IllegalAccessException e) {
      throw unknown(owner.getClass(), name);
    }
  }

  static void set(Object owner, String name, Object value) {
    try {
      field(owner.getClass(), name).set(owner, value);
    } catch (IllegalAccessException e) {
      throw unknown(owner.getClass(), name);
    }
  }

  /** By the only method of this name that has so many parameters. */
  @SuppressWarnings("unchecked")
  static <T> T call(Object owner, String name, Object... arguments) {
    for (Class<?> at = owner.getClass(); at != null; at = at.getSuperclass()) {
      for (Method method : at.getDeclaredMethods()) {
        if (method.getName().equals(name) && method.getParameterCount() == arguments.length) {
          method.setAccessible(true);
          return (T) reflect(() -> method.invoke(owner, arguments));
        }
      }
    }
    throw unknown(owner.getClass(), name);
  }

  /** By the only constructor that has so many parameters. */
  static Object make(String type, Object... arguments) {
    for (Constructor<?> constructor : load(type).getDeclaredConstructors()) {
      if (constructor.getParameterCount() == arguments.length) {
        constructor.setAccessible(true);
        return reflect(() -> constructor.newInstance(arguments));
      }
    }
    throw unknown(load(type), "a constructor");
  }

  /** It may be one of the user's. */
  static Class<?> load(String type) {
    return (Class<?>)
        reflect(() -> Class.forName(type, true, Thread.currentThread().getContextClassLoader()));
  }

  static boolean isA(Object object, String type) {
    for (Class<?> at = object == null ? null : object.getClass();
        at != null;
        at = at.getSuperclass()) {
      if (at.getName().equals(type)) {
        return true;
      }
    }
    return false;
  }

  private interface Reflection {
    Object run() throws ReflectiveOperationException;
  }

  private static Object reflect(Reflection reflection) {
    try {
      return reflection.run();
    } catch (ReflectiveOperationException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    }
  }

  private static Unsupported unknown(Class<?> type, String member) {
    return new Unsupported(
        "", "Lowtide does not know this version of " + type.getName() + ", which lacks " + member);
  }
}
