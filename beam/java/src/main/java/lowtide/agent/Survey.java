package lowtide.agent;

import java.util.BitSet;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;

/**
 * Finds the methods of a class that may need rewriting, from its raw bytes. That is many times
 * faster than to parse it. The format is in chapter 4 of the JVM Specification.
 */
final class Survey {
  private static final int FIELD = 9;
  private static final int INTERFACE_METHOD = 11;
  private static final int METHOD_HANDLE = 15;

  /** The names that {@link Calls} acts on. */
  private static final String[] MEMBERS =
      ("ASYNC_POOL REVERSE SALT32L common currentTimeMillis delayer nanoTime"
              + " notify notifyAll onSpinWait park sleep unpark wait yield")
          .split(" ");

  private final ClassReader reader;
  private final byte[] bytes;
  private final BitSet members = new BitSet();
  private boolean hasHandle;

  private Survey(ClassReader reader, byte[] bytes) {
    this.reader = reader;
    this.bytes = bytes;
  }

  /** By their order in the class. */
  static BitSet methods(ClassReader reader, byte[] bytes) {
    Survey survey = new Survey(reader, bytes);
    survey.readConstants();
    return survey.readMethods();
  }

  private void readConstants() {
    for (int i = 1; i < reader.getItemCount(); i++) {
      int at = reader.getItem(i);
      int tag = at == 0 ? 0 : bytes[at - 1];
      if (tag >= FIELD && tag <= INTERFACE_METHOD && namesMember(at)) {
        members.set(i);
      } else if (tag == METHOD_HANDLE) {
        hasHandle |= namesMember(reader.getItem(reader.readUnsignedShort(at + 1)));
      }
    }
  }

  private boolean namesMember(int reference) {
    int name = reader.readUnsignedShort(reader.getItem(reader.readUnsignedShort(reference + 2)));
    int at = reader.getItem(name);
    int length = reader.readUnsignedShort(at);
    for (String member : MEMBERS) {
      if (member.length() == length && spells(at, member)) {
        return true;
      }
    }
    return false;
  }

  private boolean spells(int at, String text) {
    for (int i = 0; i < text.length(); i++) {
      if (bytes[at + 2 + i] != text.charAt(i)) {
        return false;
      }
    }
    return reader.readUnsignedShort(at) == text.length();
  }

  private boolean names(int index, String text) {
    int at = reader.getItem(reader.readUnsignedShort(index));
    return reader.readUnsignedShort(at) == text.length() && spells(at, text);
  }

  private BitSet readMethods() {
    int at = reader.header + 8 + 2 * reader.readUnsignedShort(reader.header + 6);
    int fields = reader.readUnsignedShort(at);
    at += 2;
    for (int i = 0; i < fields; i++) {
      int attributes = reader.readUnsignedShort(at + 6);
      at += 8;
      for (; attributes > 0; attributes--) {
        at += 6 + reader.readInt(at + 2);
      }
    }
    BitSet found = new BitSet();
    int methods = reader.readUnsignedShort(at);
    at += 2;
    for (int i = 0; i < methods; i++) {
      boolean wanted =
          hasHandle
              || (reader.readUnsignedShort(at) & Opcodes.ACC_SYNCHRONIZED) != 0
              || (names(at + 2, "run") && names(at + 4, "()V") && mayBeThread());
      int attributes = reader.readUnsignedShort(at + 6);
      at += 8;
      for (; attributes > 0; attributes--) {
        wanted = wanted || (names(at, "Code") && hasInstruction(at + 14, reader.readInt(at + 10)));
        at += 6 + reader.readInt(at + 2);
      }
      found.set(i, wanted);
    }
    return found;
  }

  private boolean mayBeThread() {
    return ClassRewriter.mayBeThread(reader.getClassName(), reader.getSuperName());
  }

  /** An operand may look like an instruction, which only costs time. */
  private boolean hasInstruction(int start, int length) {
    int end = start + length;
    boolean hasHandlers = reader.readUnsignedShort(end) > 0;
    if (!hasHandlers && members.isEmpty()) {
      return false;
    }
    boolean enters = false;
    for (int at = start; at < end; at++) {
      int opcode = bytes[at] & 0xff;
      enters |= opcode == Opcodes.MONITORENTER;
      if ((opcode == Opcodes.MONITOREXIT && enters && hasHandlers)
          || (opcode >= Opcodes.GETSTATIC
              && opcode <= Opcodes.INVOKEINTERFACE
              && members.get(reader.readUnsignedShort(at + 1)))) {
        return true;
      }
    }
    return false;
  }
}
