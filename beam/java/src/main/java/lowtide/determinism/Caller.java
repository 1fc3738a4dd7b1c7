package lowtide.determinism;

import java.lang.StackWalker.Option;
import java.lang.StackWalker.StackFrame;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Set;
import java.util.stream.Stream;

/** Tells from the stack whose code makes a call: the user's, a library's, or Beam's own. */
final class Caller {
  private enum Origin {
    HOOK,
    /** The JDK and the like. Whoever calls it decides. */
    HELPER,
    /** What it reads goes to a log or into a cache, which a warm JVM has filled already. */
    HOUSEKEEPING,
    RUNNER,
    BEAM,
    LIBRARY,
    USER
  }

  private static final String[] HOUSEKEEPERS = {
    "ch.qos.logback.",
    "java.lang.ClassLoader",
    "java.net.URLClassLoader",
    "java.text.SimpleDateFormat",
    "java.util.ResourceBundle",
    "java.util.ServiceLoader",
    "java.util.logging.",
    "jdk.internal.loader.",
    "net.bytebuddy.",
    "org.apache.commons.logging.",
    "org.apache.log4j.",
    "org.apache.logging.",
    "org.slf4j.",
    "org.xerial.snappy.",
    "sun.net.www.http.KeepAlive",
    "sun.security.jca.",
    "sun.security.provider.",
    "sun.security.ssl."
  };

  private static final StackWalker WALKER =
      StackWalker.getInstance(Set.of(Option.RETAIN_CLASS_REFERENCE, Option.SHOW_HIDDEN_FRAMES));

  private static final ClassValue<Origin> ORIGINS =
      new ClassValue<>() {
        @Override
        protected Origin computeValue(Class<?> type) {
          return originOf(type);
        }
      };

  /** The innermost frame that is no helper's. */
  private StackFrame asker;

  private Origin origin = Origin.RUNNER;
  private Class<?> initialized;
  private boolean keepsHouse;
  private boolean reachesUser;
  private boolean throughBeam;
  private boolean throughPool;
  private boolean watching;

  private Caller() {}

  private static Origin originOf(Class<?> type) {
    String name = type.getName();
    // Beam generates these in the user's class loader, also for its own DoFns.
    if (name.contains("$DoFnInvoker") || name.contains("$OnTimerInvoker")) {
      return Origin.RUNNER;
    }
    if (UserCode.owns(type)) {
      return Origin.USER;
    }
    if (name.startsWith("lowtide.")) {
      return name.startsWith("lowtide.determinism.") ? Origin.HOOK : Origin.RUNNER;
    }
    for (String prefix : HOUSEKEEPERS) {
      if (name.startsWith(prefix)) {
        return Origin.HOUSEKEEPING;
      }
    }
    if (name.contains("NativeLibrary")) {
      return Origin.HOUSEKEEPING;
    }
    ClassLoader loader = type.getClassLoader();
    if (loader == null
        || loader == ClassLoader.getPlatformClassLoader()
        || name.startsWith("jdk.internal.")
        || name.startsWith("org.joda.time.")
        || name.contains("com.google.common.base.")
        || name.contains("com.google.common.util.concurrent.")) {
      return Origin.HELPER;
    }
    return name.startsWith("org.apache.beam.") ? Origin.BEAM : Origin.LIBRARY;
  }

  /** Looks outwards as far as the user's code, or the runner's. */
  static Caller find(Strand strand) {
    strand.outside++;
    try {
      return WALKER.walk(Caller::read);
    } finally {
      strand.outside--;
    }
  }

  private static Caller read(Stream<StackFrame> stack) {
    Caller caller = new Caller();
    for (Iterator<StackFrame> frames = stack.iterator(); frames.hasNext(); ) {
      if (!caller.take(frames.next())) {
        break;
      }
    }
    return caller;
  }

  private boolean take(StackFrame frame) {
    Class<?> type = frame.getDeclaringClass();
    Origin from = ORIGINS.get(type);
    if (from == Origin.HOOK) {
      return true;
    }
    if (asker == null && from != Origin.HELPER) {
      asker = frame;
      origin = from;
    }
    throughPool |= asker == null && type.getName().startsWith("java.util.concurrent.");
    throughBeam |= from == Origin.BEAM;
    watching |= type.getName().startsWith("org.apache.beam.sdk.transforms.Watch$");
    reachesUser = from == Origin.USER;
    keepsHouse = from == Origin.HOUSEKEEPING;
    if (reachesUser || keepsHouse || from == Origin.RUNNER) {
      return false;
    }
    initialized = frame.getMethodName().equals("<clinit>") ? type : null;
    return initialized == null;
  }

  /** The innermost static initializer that this thread is in, or null. */
  static Caller initializer(Strand strand) {
    strand.outside++;
    try {
      return WALKER.walk(Caller::readInitializer);
    } finally {
      strand.outside--;
    }
  }

  private static Caller readInitializer(Stream<StackFrame> stack) {
    for (Iterator<StackFrame> frames = stack.iterator(); frames.hasNext(); ) {
      StackFrame frame = frames.next();
      if (frame.getDeclaringClass() == Determinism.class
          && !frame.getMethodName().equals("await")) {
        break;
      }
      if (frame.getMethodName().equals("<clinit>")) {
        Caller caller = new Caller();
        caller.take(frame);
        return caller;
      }
    }
    return null;
  }

  static StackTraceElement[] stackOf(Thread thread) {
    StackTraceElement[] stack = thread.getStackTrace();
    int first = 0;
    while (first < stack.length
        && stack[first]
            .getClassName()
            .matches("lowtide\\.determinism\\..*|java\\.lang\\.(Thread|Object)")) {
      first++;
    }
    return Arrays.copyOfRange(stack, first, stack.length);
  }

  /** Whether it happens only once in a JVM, or only for a log. No run may depend on it. */
  boolean isHousekeeping() {
    return keepsHouse || initialized != null;
  }

  /** The library class whose static initializer makes the call, or null. */
  Class<?> initializedClass() {
    return initialized;
  }

  boolean isUser() {
    return origin == Origin.USER && !isHousekeeping();
  }

  /** Whether it is Beam's Watch that polls. */
  boolean isWatching() {
    return watching && !isHousekeeping();
  }

  /** Whether the user's code asked for it at any remove. A library that they bring is theirs. */
  boolean isForUser() {
    return !isHousekeeping() && (reachesUser || (origin == Origin.LIBRARY && !throughBeam));
  }

  boolean isThroughBeam() {
    return throughBeam;
  }

  boolean isThroughPool() {
    return throughPool;
  }

  Class<?> askingClass() {
    return asker == null ? Object.class : asker.getDeclaringClass();
  }

  /** Names the asking method, alike in every JVM. */
  String site() {
    String name = askingClass().getName();
    int generated = name.indexOf("$$");
    return asker == null || generated >= 0
        ? name.substring(0, Math.max(generated, 0))
        : name + "." + asker.getMethodName();
  }
}
