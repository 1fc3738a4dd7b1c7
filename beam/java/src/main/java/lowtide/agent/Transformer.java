package lowtide.agent;

import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import lowtide.determinism.UserCode;

/** Decides which classes are rewritten, and as whose. */
final class Transformer implements ClassFileTransformer {
  /** These run no code of the user's, and what they read and draw stays real. */
  private static final String[] LEFT_ALONE = {
    "ch/qos/logback/",
    "com/sun/proxy/",
    "jdk/",
    "lowtide/",
    "net/bytebuddy/",
    "org/apache/log4j/",
    "org/apache/logging/",
    "org/slf4j/",
    "org/xerial/snappy/"
  };

  private record Rewritten(byte[] original, byte[] result) {}

  private final boolean forLoadedClasses;
  private final ClassLoader platform = ClassLoader.getPlatformClassLoader();

  /** Each run loads the user's classes anew. */
  private final Map<String, Rewritten> usersClasses = new ConcurrentHashMap<>();

  Transformer(boolean forLoadedClasses) {
    this.forLoadedClasses = forLoadedClasses;
  }

  @Override
  public byte[] transform(
      Module module,
      ClassLoader loader,
      String name,
      Class<?> loaded,
      ProtectionDomain domain,
      byte[] bytes) {
    if (name == null || forLoadedClasses != (loaded != null)) {
      return null;
    }
    try {
      if (loader == null || loader == platform) {
        return JdkEdits.covers(name)
            ? ClassRewriter.rewrite(bytes, Owner.JDK, loaded != null)
            : null;
      }
      if (isGenerated(name)) {
        return null;
      }
      if (UserCode.LOADER.equals(loader.getName()) && !name.startsWith("jdk/")) {
        return rewriteUsers(name, bytes);
      }
      return isLeftAlone(name) ? null : ClassRewriter.rewrite(bytes, Owner.LIBRARY, false);
    } catch (RuntimeException | LinkageError e) {
      // The JVM would drop this error, and load the class as it is.
      System.err.println("lowtide: " + name + " keeps real time, chance and threads: " + e);
      return null;
    }
  }

  private byte[] rewriteUsers(String name, byte[] bytes) {
    Rewritten known = usersClasses.get(name);
    if (known == null || !Arrays.equals(known.original, bytes)) {
      known = new Rewritten(bytes, ClassRewriter.rewrite(bytes, Owner.USER, false));
      usersClasses.put(name, known);
    }
    return known.result;
  }

  private static boolean isGenerated(String name) {
    return name.contains("$DoFnInvoker")
        || name.contains("$OnTimerInvoker")
        || name.contains("$ByteBuddy$")
        || name.contains("$SchemaCodeGen$")
        || name.contains("$MockitoMock$");
  }

  private static boolean isLeftAlone(String name) {
    for (String prefix : LEFT_ALONE) {
      if (name.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }
}
