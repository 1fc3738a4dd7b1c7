package lowtide.agent;

import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** A static method in lowtide.determinism that rewritten code calls. */
record Hook(String owner, String name, String descriptor) {
  static final String PACKAGE = "lowtide/determinism/";

  /** From text such as {@code Switches.poll()V}. */
  static Hook of(String text) {
    int dot = text.indexOf('.');
    int bracket = text.indexOf('(');
    return new Hook(
        PACKAGE + text.substring(0, dot),
        text.substring(dot + 1, bracket),
        text.substring(bracket));
  }

  static void call(MethodVisitor code, String text) {
    of(text).call(code);
  }

  void call(MethodVisitor code) {
    code.visitMethodInsn(Opcodes.INVOKESTATIC, owner, name, descriptor, false);
  }
}
