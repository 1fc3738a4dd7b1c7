package lowtide.agent;

import static org.objectweb.asm.Opcodes.ACC_ABSTRACT;
import static org.objectweb.asm.Opcodes.ACC_INTERFACE;
import static org.objectweb.asm.Opcodes.ACC_NATIVE;
import static org.objectweb.asm.Opcodes.ACC_PRIVATE;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_SYNCHRONIZED;
import static org.objectweb.asm.Opcodes.ACC_SYNTHETIC;
import static org.objectweb.asm.Opcodes.ACC_TRANSIENT;
import static org.objectweb.asm.Opcodes.ACC_VOLATILE;

import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Rewrites one class. The methods that need no change are copied without being parsed. */
final class ClassRewriter extends ClassVisitor {
  private static final String HASH_FIELD = "lowtide$hash";

  private final Owner owner;
  private final boolean isLoaded;
  private final BitSet surveyed;
  private final Set<String> volatiles = new HashSet<>();
  private String className;
  private int version;
  private int methods;
  private boolean mayBeThread;
  private boolean needsHash;

  private ClassRewriter(ClassWriter writer, Owner owner, boolean isLoaded, BitSet surveyed) {
    super(Opcodes.ASM9, writer);
    this.owner = owner;
    this.isLoaded = isLoaded;
    this.surveyed = surveyed;
  }

  /** Null if nothing changes. Of a class that is loaded already, only the code may change. */
  static byte[] rewrite(byte[] bytes, Owner owner, boolean isLoaded) {
    ClassReader reader = new ClassReader(bytes);
    BitSet surveyed = owner == Owner.USER ? null : Survey.methods(reader, bytes);
    if (surveyed != null
        && surveyed.isEmpty()
        && !(owner == Owner.JDK && JdkEdits.hasEdits(reader.getClassName()))) {
      return null;
    }
    ClassWriter writer = new ClassWriter(reader, 0);
    reader.accept(new ClassRewriter(writer, owner, isLoaded, surveyed), 0);
    return writer.toByteArray();
  }

  static boolean mayBeThread(String name, String superName) {
    return name.equals("java/lang/Thread") || !"java/lang/Object".equals(superName);
  }

  @Override
  public void visit(
      int version, int access, String name, String signature, String parent, String[] interfaces) {
    this.className = name;
    this.version = version & 0xffff;
    this.mayBeThread = mayBeThread(name, parent);
    this.needsHash =
        owner == Owner.USER && (access & ACC_INTERFACE) == 0 && "java/lang/Object".equals(parent);
    needsHash |= owner == Owner.JDK && !isLoaded && JdkEdits.getsHash(name);
    super.visit(version, access, name, signature, parent, interfaces);
  }

  @Override
  public FieldVisitor visitField(
      int access, String name, String descriptor, String signature, Object value) {
    if ((access & ACC_VOLATILE) != 0) {
      volatiles.add(name);
    }
    return super.visitField(access, name, descriptor, signature, value);
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] exceptions) {
    int index = methods++;
    needsHash &= !(name.equals("hashCode") && descriptor.equals("()I"));
    boolean rewritesCalls =
        (access & (ACC_NATIVE | ACC_ABSTRACT)) == 0
            && (surveyed == null || surveyed.get(index))
            && (owner != Owner.JDK || JdkEdits.rewritesCalls(className, name));
    boolean isStatic = (access & ACC_STATIC) != 0;
    boolean namesClasses = version >= Opcodes.V1_5;
    boolean movesLock =
        rewritesCalls
            && !isLoaded
            && (access & ACC_SYNCHRONIZED) != 0
            && (namesClasses || !isStatic);
    MethodVisitor code =
        super.visitMethod(
            movesLock ? access & ~ACC_SYNCHRONIZED : access,
            name,
            descriptor,
            signature,
            exceptions);
    if (rewritesCalls) {
      boolean startsThread = mayBeThread && !isStatic && (name + descriptor).equals("run()V");
      code = new Calls(code, className, owner, namesClasses, startsThread);
    }
    if (rewritesCalls && owner == Owner.USER) {
      code = new UsersCalls(code, className, volatiles);
    }
    if (movesLock) {
      code = new SynchronizedBody(code, className, isStatic, version >= Opcodes.V1_6);
    }
    if (rewritesCalls && owner == Owner.USER) {
      return new ReadingFlow(code, className, access, name, descriptor);
    }
    List<Edit> edits = owner == Owner.JDK ? JdkEdits.of(className, name + descriptor) : null;
    return edits == null || edits.isEmpty() ? code : new Editor(code, edits);
  }

  @Override
  public void visitEnd() {
    if (needsHash) {
      addHashCode();
    }
    super.visitEnd();
  }

  private void addHashCode() {
    cv.visitField(ACC_PRIVATE | ACC_TRANSIENT | ACC_SYNTHETIC, HASH_FIELD, "I", null, null);
    MethodVisitor code = cv.visitMethod(ACC_PUBLIC | ACC_SYNTHETIC, "hashCode", "()I", null, null);
    code.visitCode();
    code.visitVarInsn(Opcodes.ALOAD, 0);
    code.visitInsn(Opcodes.DUP);
    code.visitFieldInsn(Opcodes.GETFIELD, className, HASH_FIELD, "I");
    code.visitVarInsn(Opcodes.ALOAD, 0);
    Hook.call(code, "Hashes.ofInstance(ILjava/lang/Object;)I");
    code.visitInsn(Opcodes.DUP_X1);
    code.visitFieldInsn(Opcodes.PUTFIELD, className, HASH_FIELD, "I");
    code.visitInsn(Opcodes.IRETURN);
    code.visitMaxs(3, 1);
    code.visitEnd();
  }
}
