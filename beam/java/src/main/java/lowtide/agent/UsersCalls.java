package lowtide.agent;

import java.util.Set;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Marks where the user's own code draws, polls, or may be overtaken by another thread. */
final class UsersCalls extends MethodVisitor {
  private static final Set<String> GENERATORS =
      Set.of(
          "java/security/SecureRandom",
          "java/util/Random",
          "java/util/SplittableRandom",
          "java/util/random/RandomGenerator");

  private static final Set<String> POLLS =
      words(
          "availablePermits compareAndSet containsKey getActiveCount getCount getState interrupted"
              + " isAlive isCancelled isDone isEmpty isInterrupted isShutdown isTerminated peek"
              + " poll size tryAcquire tryLock");

  private static final Set<String> CONTENDS = words("acquire lock lockInterruptibly offer take");
  private static final Set<String> HANDS_OVER = words("execute runAsync start submit supplyAsync");

  private final String className;
  private final Set<String> volatiles;

  UsersCalls(MethodVisitor next, String className, Set<String> volatiles) {
    super(Opcodes.ASM9, next);
    this.className = className;
    this.volatiles = volatiles;
  }

  private static Set<String> words(String text) {
    return Set.of(text.split(" "));
  }

  @Override
  public void visitInsn(int opcode) {
    if (opcode == Opcodes.MONITORENTER) {
      Hook.call(mv, "Switches.poll()V");
      Hook.call(mv, "Switches.maySwitch()V");
    }
    super.visitInsn(opcode);
  }

  @Override
  public void visitMethodInsn(
      int opcode, String type, String name, String descriptor, boolean isInterface) {
    boolean isThread = type.equals("java/lang/Thread");
    if (isThread
        && (name.equals("getId") || name.equals("threadId"))
        && opcode == Opcodes.INVOKEVIRTUAL) {
      Hook.call(mv, "Threads.id(Ljava/lang/Thread;)J");
      return;
    }
    if (type.equals("java/lang/Math") && name.equals("random")) {
      Hook.call(mv, "Chance.random()D");
      return;
    }
    boolean concurrent = isThread || type.startsWith("java/util/concurrent/");
    if (type.equals("java/util/concurrent/ThreadLocalRandom")) {
      if (name.equals("nextInt") || name.equals("nextLong") || name.equals("nextDouble")) {
        Hook.call(mv, "Chance.userDraws()V");
      }
    } else if (GENERATORS.contains(type) && !name.equals("<init>")) {
      Hook.call(mv, "Chance.userUsesGenerator()V");
    } else if (polls(type, name, concurrent)) {
      Hook.call(mv, "Switches.poll()V");
    } else if (concurrent
        && (CONTENDS.contains(name) || (name.equals("put") && type.endsWith("Queue")))) {
      Hook.call(mv, "Switches.maySwitch()V");
    }
    super.visitMethodInsn(opcode, type, name, descriptor, isInterface);
    if (concurrent && HANDS_OVER.contains(name)) {
      Hook.call(mv, "Switches.maySwitch()V");
    }
  }

  private static boolean polls(String type, String name, boolean concurrent) {
    if (type.startsWith("java/util/concurrent/atomic/")) {
      return name.equals("get") || name.endsWith("Value") || POLLS.contains(name);
    }
    return (concurrent || type.equals("java/util/Queue")) && POLLS.contains(name);
  }

  @Override
  public void visitFieldInsn(int opcode, String type, String name, String descriptor) {
    if (opcode == Opcodes.GETFIELD || opcode == Opcodes.GETSTATIC) {
      // Whether another class's field is volatile is not known here. A flag may well be.
      if (type.equals(className) ? volatiles.contains(name) : descriptor.equals("Z")) {
        Hook.call(mv, "Switches.poll()V");
      }
    }
    super.visitFieldInsn(opcode, type, name, descriptor);
  }
}
