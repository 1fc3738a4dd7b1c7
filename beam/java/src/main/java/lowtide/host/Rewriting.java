package lowtide.host;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;

/**
 * Changes a class as it is loaded: applies {@link Patches}, and sends some calls to {@link
 * RedirectedCalls}.
 *
 * <p>The JVM takes one package in two class loaders for two packages. So where the user's classes
 * are in a library's package, all in that package but the private is made public.
 */
final class Rewriting extends ClassVisitor {
  private static final String PATCHES = Type.getInternalName(Patches.class);
  private static final String REDIRECTED = Type.getInternalName(RedirectedCalls.class);
  private static final String PLAIN_STREAM = "java/io/ObjectInputStream";
  private static final String USERS_STREAM =
      Type.getInternalName(RedirectedCalls.ObjectInput.class);

  /** Null for one of the user's. */
  private final String libraryClass;

  private final boolean opens;
  private boolean hasFrames;
  private String superclass;

  private Rewriting(ClassWriter writer, String libraryClass, boolean opens) {
    super(Opcodes.ASM9, writer);
    this.libraryClass = libraryClass;
    this.opens = opens;
  }

  static byte[] ofUserClass(byte[] bytes) {
    return mentions(bytes, "\4exit", "\4halt") ? rewrite(bytes, null, false) : bytes;
  }

  static byte[] ofLibraryClass(String name, byte[] bytes, boolean opens) {
    boolean needed =
        opens
            || Patches.touch(name)
            || mentions(bytes, "\4exit", "\4halt", "\7forName", "\31" + PLAIN_STREAM);
    return needed ? rewrite(bytes, name, opens) : bytes;
  }

  /** In a class file, each name follows its length. */
  private static boolean mentions(byte[] bytes, String... names) {
    String text = new String(bytes, StandardCharsets.ISO_8859_1);
    for (String name : names) {
      if (text.contains(name)) {
        return true;
      }
    }
    return false;
  }

  private static byte[] rewrite(byte[] bytes, String libraryClass, boolean opens) {
    ClassReader reader = new ClassReader(bytes);
    ClassWriter writer = new ClassWriter(reader, 0);
    reader.accept(new Rewriting(writer, libraryClass, opens), 0);
    return writer.toByteArray();
  }

  private int opened(int access) {
    return opens && (access & Opcodes.ACC_PRIVATE) == 0
        ? access & ~Opcodes.ACC_PROTECTED | Opcodes.ACC_PUBLIC
        : access;
  }

  @Override
  public void visit(
      int version, int access, String name, String signature, String parent, String[] interfaces) {
    superclass = parent;
    hasFrames = (version & 0xffff) >= Opcodes.V1_6;
    super.visit(version, opened(access), name, signature, parent, interfaces);
  }

  @Override
  public FieldVisitor visitField(
      int access, String name, String descriptor, String signature, Object value) {
    return super.visitField(opened(access), name, descriptor, signature, value);
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] exceptions) {
    int changed = name.equals("<clinit>") ? access : opened(access);
    MethodVisitor next = super.visitMethod(changed, name, descriptor, signature, exceptions);
    boolean patchable = libraryClass != null && (access & Opcodes.ACC_BRIDGE) == 0;
    int patch = patchable ? Patches.find(libraryClass, name + descriptor) : -1;
    if (patch >= 0 && name.equals("<init>")) {
      new Code(next, access, name, descriptor, patch).replaceConstructor();
      return null;
    }
    return new Code(next, access, name, descriptor, patch);
  }

  private final class Code extends MethodVisitor {
    private static final int STACK_OF_A_PATCH = 12;

    private final GeneratorAdapter code;
    private final int patch;
    private int newStreams;

    Code(MethodVisitor next, int access, String name, String descriptor, int patch) {
      super(Opcodes.ASM9, next);
      this.code = new GeneratorAdapter(next, access, name, descriptor);
      this.patch = patch;
    }

    @Override
    public void visitCode() {
      super.visitCode();
      if (patch >= 0) {
        callPatch();
      }
    }

    void replaceConstructor() {
      super.visitCode();
      code.loadThis();
      mv.visitMethodInsn(Opcodes.INVOKESPECIAL, superclass, "<init>", "()V", false);
      invokePatch();
      code.returnValue();
      int slots = Arrays.stream(code.getArgumentTypes()).mapToInt(Type::getSize).sum();
      visitMaxs(0, 1 + slots);
      visitEnd();
    }

    private void invokePatch() {
      code.push(patch);
      if ((code.getAccess() & Opcodes.ACC_STATIC) == 0) {
        code.loadThis();
      } else {
        mv.visitInsn(Opcodes.ACONST_NULL);
      }
      code.loadArgArray();
      mv.visitMethodInsn(
          Opcodes.INVOKESTATIC,
          PATCHES,
          "call",
          "(ILjava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;",
          false);
    }

    private void callPatch() {
      invokePatch();
      Label proceed = new Label();
      code.dup();
      mv.visitFieldInsn(Opcodes.GETSTATIC, PATCHES, "PROCEED", "Ljava/lang/Object;");
      mv.visitJumpInsn(Opcodes.IF_ACMPEQ, proceed);
      code.unbox(code.getReturnType());
      code.returnValue();
      mv.visitLabel(proceed);
      if (hasFrames) {
        mv.visitFrame(Opcodes.F_SAME1, 0, null, 1, new Object[] {"java/lang/Object"});
      }
      code.pop();
    }

    @Override
    public void visitMaxs(int stack, int locals) {
      super.visitMaxs(patch < 0 ? stack : Math.max(stack, STACK_OF_A_PATCH), locals);
    }

    @Override
    public void visitTypeInsn(int opcode, String type) {
      boolean replaced = libraryClass != null && opcode == Opcodes.NEW && type.equals(PLAIN_STREAM);
      newStreams += replaced ? 1 : 0;
      super.visitTypeInsn(opcode, replaced ? USERS_STREAM : type);
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String descriptor, boolean inInterface) {
      String call = owner + "." + name;
      if (call.equals("java/lang/System.exit")) {
        redirect("exit", descriptor);
      } else if (call.equals("java/lang/Runtime.exit") || call.equals("java/lang/Runtime.halt")) {
        redirect("exit", "(Ljava/lang/Runtime;I)V");
      } else if (libraryClass != null
          && call.equals("java/lang/Class.forName")
          && descriptor.startsWith("(Ljava/lang/String;")) {
        redirect(name, descriptor);
      } else if (newStreams > 0 && call.equals(PLAIN_STREAM + ".<init>")) {
        newStreams--;
        super.visitMethodInsn(opcode, USERS_STREAM, name, descriptor, false);
      } else {
        super.visitMethodInsn(opcode, owner, name, descriptor, inInterface);
      }
    }

    private void redirect(String name, String descriptor) {
      super.visitMethodInsn(Opcodes.INVOKESTATIC, REDIRECTED, name, descriptor, false);
    }
  }
}
