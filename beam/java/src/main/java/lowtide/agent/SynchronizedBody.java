package lowtide.agent;

import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Turns a synchronized method into a synchronized block, before which a hook can wait. */
final class SynchronizedBody extends MethodVisitor {
  private final String className;
  private final boolean isStatic;
  private final boolean hasFrames;
  private final Label start = new Label();

  SynchronizedBody(MethodVisitor next, String className, boolean isStatic, boolean hasFrames) {
    super(Opcodes.ASM9, next);
    this.className = className;
    this.isStatic = isStatic;
    this.hasFrames = hasFrames;
  }

  @Override
  public void visitCode() {
    super.visitCode();
    onMonitor(Opcodes.MONITORENTER);
    mv.visitLabel(start);
  }

  @Override
  public void visitInsn(int opcode) {
    if (opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
      onMonitor(Opcodes.MONITOREXIT);
    }
    super.visitInsn(opcode);
  }

  @Override
  public void visitMaxs(int maxStack, int maxLocals) {
    Label handler = new Label();
    mv.visitLabel(handler);
    if (hasFrames) {
      Object[] locals = isStatic ? new Object[0] : new Object[] {className};
      mv.visitFrame(Opcodes.F_FULL, locals.length, locals, 1, new Object[] {"java/lang/Throwable"});
    }
    onMonitor(Opcodes.MONITOREXIT);
    mv.visitInsn(Opcodes.ATHROW);
    mv.visitTryCatchBlock(
        start, handler, handler, null); // Last, so that the method's own go first.
    super.visitMaxs(maxStack + 2, maxLocals);
  }

  private void onMonitor(int opcode) {
    if (isStatic) {
      mv.visitLdcInsn(Type.getObjectType(className));
    } else {
      mv.visitVarInsn(Opcodes.ALOAD, 0);
    }
    mv.visitInsn(opcode);
  }
}
