package lowtide.agent;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import lowtide.agent.Edit.Place;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Applies edits to one method of the JDK. */
final class Editor extends MethodVisitor {
  private static final String ATOMIC_LONG = "Ljava/util/concurrent/atomic/AtomicLong;";

  private final List<Edit> edits;
  private final Set<Label> passed = new HashSet<>();

  Editor(MethodVisitor next, List<Edit> edits) {
    super(Opcodes.ASM9, next);
    this.edits = edits;
  }

  @Override
  public void visitCode() {
    super.visitCode();
    apply(Place.ENTRY, null);
    for (Edit edit : edits) {
      Label carryOn = new Label();
      if (edit.place() == Place.GUARD) {
        call(edit);
        mv.visitJumpInsn(Opcodes.IFEQ, carryOn);
        mv.visitInsn(Opcodes.RETURN);
      } else if (edit.place() == Place.STATELESS_DRAW) {
        loadRandomState();
        Hook.call(mv, "Chance.isStateless(" + ATOMIC_LONG + ")Z");
        mv.visitJumpInsn(Opcodes.IFEQ, carryOn);
        call(edit);
        mv.visitInsn(Opcodes.IRETURN);
      } else {
        continue;
      }
      mv.visitLabel(carryOn);
      mv.visitFrame(Opcodes.F_SAME, 0, null, 0, null);
      mv.visitInsn(Opcodes.NOP); // The method may begin with a frame of its own.
    }
  }

  @Override
  public void visitInsn(int opcode) {
    if (opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
      apply(Place.RETURN, null);
    }
    super.visitInsn(opcode);
  }

  @Override
  public void visitLabel(Label label) {
    passed.add(label);
    super.visitLabel(label);
  }

  @Override
  public void visitJumpInsn(int opcode, Label target) {
    if (passed.contains(target)) {
      apply(Place.LOOP, null);
    }
    super.visitJumpInsn(opcode, target);
  }

  @Override
  public void visitVarInsn(int opcode, int slot) {
    super.visitVarInsn(opcode, slot);
    if (opcode == Opcodes.ILOAD) {
      apply(Place.AFTER_LOAD, String.valueOf(slot));
    }
  }

  @Override
  public void visitMethodInsn(
      int opcode, String owner, String name, String descriptor, boolean isInterface) {
    apply(Place.BEFORE_CALL, name);
    super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
    apply(Place.AFTER_CALL, name);
  }

  @Override
  public void visitMaxs(int maxStack, int maxLocals) {
    super.visitMaxs(maxStack + 3, maxLocals);
  }

  private void apply(Place place, String at) {
    for (Edit edit : edits) {
      if (edit.place() == place && (at == null || at.equals(edit.at()))) {
        if (place == Place.BEFORE_CALL) {
          mv.visitInsn(Opcodes.DUP);
        }
        call(edit);
      }
    }
  }

  private void call(Edit edit) {
    Type[] arguments = Type.getArgumentTypes(edit.hook().descriptor());
    int next = arguments.length - edit.slots().length;
    for (int slot : edit.slots()) {
      Type type = arguments[next++];
      if (slot == Edit.RANDOM_STATE) {
        loadRandomState();
      } else {
        mv.visitVarInsn(type.getOpcode(Opcodes.ILOAD), slot);
      }
    }
    edit.hook().call(mv);
  }

  private void loadRandomState() {
    mv.visitVarInsn(Opcodes.ALOAD, 0);
    mv.visitFieldInsn(Opcodes.GETFIELD, "java/util/Random", "seed", ATOMIC_LONG);
  }
}
