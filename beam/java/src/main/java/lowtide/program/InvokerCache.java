package lowtide.program;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import lowtide.determinism.UserCode;
import lowtide.host.Patches;
import org.apache.beam.sdk.transforms.reflect.DoFnSignature;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;

/**
 * Keeps the classes that Beam generates to call the user's DoFns. Each run has new DoFn classes,
 * and generating their invokers again would take a third of a small run.
 */
final class InvokerCache {
  private static final String REFLECT = "org.apache.beam.sdk.transforms.reflect.";

  private static final Map<String, byte[]> CLASS_FILES = new ConcurrentHashMap<>();

  /** The key of the class that this thread is generating. */
  private static final ThreadLocal<String> GENERATING = new ThreadLocal<>();

  private InvokerCache() {}

  static void install() {
    Patches.add(
        REFLECT + "ByteBuddyDoFnInvokerFactory",
        "generateInvokerClass(",
        (self, arguments) -> find("fn", arguments));
    Patches.add(
        REFLECT + "ByteBuddyOnTimerInvokerFactory",
        "generateOnTimerInvokerClass(",
        (self, arguments) -> find("timer", arguments));
    Patches.add(
        "net.bytebuddy.dynamic.loading.ClassLoadingStrategy$UsingLookup",
        "load(",
        (self, arguments) -> keep((Map<?, ?>) arguments[1]));
  }

  /** The arguments are the DoFn's signature, and then its types or the timer's id. */
  private static Object find(String kind, Object[] arguments) throws IllegalAccessException {
    Class<?> fn = ((DoFnSignature) arguments[0]).fnClass();
    String key = kind + " " + fn.getName() + Arrays.asList(arguments).subList(1, arguments.length);
    byte[] known = CLASS_FILES.get(key);
    if (known == null) {
      GENERATING.set(UserCode.owns(fn) ? key : null);
      return Patches.PROCEED;
    }
    return MethodHandles.privateLookupIn(fn, MethodHandles.lookup()).defineClass(known);
  }

  private static Object keep(Map<?, ?> classFiles) {
    String key = GENERATING.get();
    GENERATING.remove();
    if (key != null
        && classFiles.size() == 1
        && classFiles.values().iterator().next() instanceof byte[] bytes
        && !hasStaticFields(bytes)) {
      CLASS_FILES.put(key, bytes);
    }
    return Patches.PROCEED;
  }

  /** Byte Buddy fills those in after it has loaded the class, as it does for a splittable DoFn. */
  private static boolean hasStaticFields(byte[] classFile) {
    ClassNode node = new ClassNode();
    new ClassReader(classFile).accept(node, ClassReader.SKIP_CODE);
    return node.fields.stream().anyMatch(field -> Modifier.isStatic(field.access));
  }
}
