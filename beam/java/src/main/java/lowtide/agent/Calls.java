package lowtide.agent;

import java.util.HashSet;
import java.util.Set;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Sends a method's uses of what is native in the JDK to the hooks: clocks, sleeps and monitors. */
final class Calls extends MethodVisitor {
  private static final String THREAD = "java/lang/Thread";
  private static final String CONCURRENT = "java/util/concurrent/";

  private final Owner owner;
  private final String clocks;
  private final boolean namesClasses;
  private final boolean startsThread;
  private final Set<Label> catchErrors = new HashSet<>();
  private boolean atHandler;

  Calls(
      MethodVisitor next,
      String className,
      Owner owner,
      boolean namesClasses,
      boolean startsThread) {
    super(Opcodes.ASM9, next);
    this.owner = owner;
    this.namesClasses = namesClasses;
    this.startsThread = startsThread;
    if (owner == Owner.USER) {
      clocks = "Clocks$ForUser";
    } else {
      clocks = owner == Owner.JDK && JdkEdits.waits(className) ? "Clocks$ForTimeouts" : "Clocks";
    }
  }

  @Override
  public void visitCode() {
    super.visitCode();
    if (startsThread) {
      mv.visitVarInsn(Opcodes.ALOAD, 0);
      Hook.call(mv, "Threads.beforeRun(Ljava/lang/Object;)V");
    }
  }

  @Override
  public void visitInsn(int opcode) {
    if (opcode == Opcodes.MONITORENTER) {
      mv.visitInsn(Opcodes.DUP);
      Hook.call(mv, "Monitors.beforeEnter(Ljava/lang/Object;)V");
    }
    super.visitInsn(opcode);
  }

  /** The hook that takes the place of a method, or null. */
  private Hook replacement(boolean isStatic, String type, String name, String descriptor) {
    if (!isStatic) {
      return switch (name + descriptor) {
        case "wait()V", "wait(J)V", "wait(JI)V", "notify()V", "notifyAll()V" ->
            Hook.of("Monitors." + name + "(Ljava/lang/Object;" + descriptor.substring(1));
        default -> null;
      };
    }
    if (type.equals("java/lang/System")
        && (name.equals("currentTimeMillis") || name.equals("nanoTime"))) {
      return Hook.of(clocks + "." + name + descriptor);
    }
    return type.equals(THREAD) && name.equals("sleep") ? Hook.of("Waits.sleep" + descriptor) : null;
  }

  @Override
  public void visitMethodInsn(
      int opcode, String type, String name, String descriptor, boolean isInterface) {
    boolean isStatic = opcode == Opcodes.INVOKESTATIC;
    Hook replacement = replacement(isStatic, type, name, descriptor);
    if (replacement != null) {
      replacement.call(mv);
      return;
    }
    if (type.equals("jdk/internal/misc/Unsafe") || type.equals("sun/misc/Unsafe")) {
      beforeUnsafe(name);
    } else if (isStatic && namesClasses && name.equals("sleep") && descriptor.equals("(J)V")) {
      mv.visitLdcInsn(Type.getObjectType(type));
      Hook.call(mv, "Waits.beforeSleep(JLjava/lang/Class;)J");
    } else if (owner != Owner.JDK
        && type.equals(THREAD)
        && (name.equals("yield") || name.equals("onSpinWait"))) {
      Hook.call(mv, "Switches.poll()V");
    }
    super.visitMethodInsn(opcode, type, name, descriptor, isInterface);
    if (type.equals("java/lang/invoke/SerializedLambda") && name.equals("getImplClass")) {
      Hook.call(mv, "Clocks.originalClass(Ljava/lang/String;)Ljava/lang/String;");
    }
  }

  private void beforeUnsafe(String name) {
    if (name.equals("unpark")) {
      mv.visitInsn(Opcodes.DUP);
      Hook.call(mv, "Waits.beforeUnpark(Ljava/lang/Object;)V");
    } else if (name.equals("park")) {
      // From (absolute, time) to (absolute, time, absolute).
      mv.visitInsn(Opcodes.DUP2_X1);
      mv.visitInsn(Opcodes.POP2);
      mv.visitInsn(Opcodes.DUP_X2);
      Hook.call(mv, "Waits.beforePark(JZ)J");
    }
  }

  /** For a method reference, such as {@code System::nanoTime}. */
  @Override
  public void visitInvokeDynamicInsn(
      String name, String descriptor, Handle bootstrap, Object... arguments) {
    if (bootstrap.getOwner().equals("java/lang/invoke/LambdaMetafactory")
        && arguments[1] instanceof Handle target
        && target.getTag() == Opcodes.H_INVOKESTATIC) {
      Hook hook = replacement(true, target.getOwner(), target.getName(), target.getDesc());
      if (hook != null) {
        arguments[1] =
            new Handle(Opcodes.H_INVOKESTATIC, hook.owner(), hook.name(), hook.descriptor(), false);
      }
    }
    super.visitInvokeDynamicInsn(name, descriptor, bootstrap, arguments);
  }

  @Override
  public void visitFieldInsn(int opcode, String type, String name, String descriptor) {
    super.visitFieldInsn(opcode, type, name, descriptor);
    if (owner != Owner.JDK || opcode != Opcodes.GETSTATIC) {
      return;
    }
    switch (type + "." + name) {
      case CONCURRENT + "ForkJoinPool.common", CONCURRENT + "CompletableFuture.ASYNC_POOL" ->
          Hook.call(mv, "Pools.common(" + descriptor + ")" + descriptor);
      case CONCURRENT + "CompletableFuture$Delayer.delayer" ->
          Hook.call(mv, "Pools.delayer(" + descriptor + ")" + descriptor);
      // The JVM draws these at its start, to vary the order of Set.of and Map.of.
      case "java/util/ImmutableCollections.SALT32L" -> {
        mv.visitInsn(Opcodes.POP2);
        mv.visitInsn(Opcodes.LCONST_0);
      }
      case "java/util/ImmutableCollections.REVERSE" -> {
        mv.visitInsn(Opcodes.POP);
        mv.visitInsn(Opcodes.ICONST_0);
      }
      default -> {}
    }
  }

  @Override
  public void visitTryCatchBlock(Label start, Label end, Label handler, String type) {
    if (owner != Owner.JDK
        && ("java/lang/Throwable".equals(type) || "java/lang/Error".equals(type))) {
      catchErrors.add(handler);
    }
    super.visitTryCatchBlock(start, end, handler, type);
  }

  @Override
  public void visitLabel(Label label) {
    super.visitLabel(label);
    atHandler = catchErrors.contains(label);
  }

  @Override
  public void visitFrame(
      int kind, int localCount, Object[] locals, int stackCount, Object[] stack) {
    super.visitFrame(kind, localCount, locals, stackCount, stack);
    if (atHandler) {
      Hook.call(mv, "Unwinding.caught()V");
    }
  }

  @Override
  public void visitMaxs(int maxStack, int maxLocals) {
    super.visitMaxs(maxStack + 2, maxLocals);
  }
}
