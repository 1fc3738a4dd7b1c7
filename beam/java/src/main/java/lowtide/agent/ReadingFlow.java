package lowtide.agent;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.SourceInterpreter;
import org.objectweb.asm.tree.analysis.SourceValue;

/**
 * Marks the readings of the clock that cannot steer a method of the user's.
 *
 * <p>A reading cannot if it only flows, through arithmetic, conversions and local variables, into
 * an output, a delay, a timer, a watermark, a metric or a log. Any other use means that it can.
 */
final class ReadingFlow extends MethodNode {
  private static final String BEAM = "org/apache/beam/sdk/";

  private static final Set<String> CONVERTERS =
      Set.of(
          "java/lang/Double",
          "java/lang/Long",
          "java/lang/Math",
          "java/lang/String",
          "org/joda/time/DateTime",
          "org/joda/time/Duration",
          "org/joda/time/Instant",
          BEAM + "values/KV",
          BEAM + "values/TimestampedValue");

  private static final Set<String> BEAMS_SINKS =
      Set.of(
          "afterBundleCommit",
          "offset",
          "output",
          "outputWithTimestamp",
          "setWatermark",
          "withOutputTimestamp",
          "withResumeDelay");

  private final String className;
  private final MethodVisitor next;

  ReadingFlow(MethodVisitor next, String className, int access, String name, String descriptor) {
    super(Opcodes.ASM9, access, name, descriptor, null, null);
    this.className = className;
    this.next = next;
  }

  @Override
  public void visitEnd() {
    Set<AbstractInsnNode> harmless = new HashSet<>();
    for (AbstractInsnNode each : instructions) {
      if (isReading(each)) {
        harmless.add(each);
      }
    }
    try {
      if (!harmless.isEmpty()) {
        new Analyzer<>(new Flow(harmless)).analyze(className, this);
      }
    } catch (AnalyzerException e) {
      harmless.clear();
    }
    for (AbstractInsnNode reading : harmless) {
      instructions.insertBefore(reading, hook("beforeHarmlessReading"));
      instructions.insert(reading, hook("afterHarmlessReading"));
    }
    accept(next);
  }

  private static MethodInsnNode hook(String name) {
    return new MethodInsnNode(Opcodes.INVOKESTATIC, Hook.PACKAGE + "Clocks", name, "()V", false);
  }

  private static boolean isReading(AbstractInsnNode instruction) {
    if (!(instruction instanceof MethodInsnNode call) || !call.desc.startsWith("()")) {
      return false;
    }
    return call.owner.equals("java/lang/System")
        ? call.name.equals("currentTimeMillis") || call.name.equals("nanoTime")
        : call.name.equals("now") && converts(call);
  }

  private static boolean converts(AbstractInsnNode instruction) {
    if (instruction instanceof InvokeDynamicInsnNode dynamic) {
      return dynamic.name.startsWith("makeConcat");
    }
    return instruction instanceof MethodInsnNode call
        && !call.desc.endsWith(")V")
        && (CONVERTERS.contains(call.owner) || call.owner.startsWith("java/time/"));
  }

  private static boolean isSink(AbstractInsnNode instruction) {
    return instruction instanceof MethodInsnNode call
        && (call.owner.equals("org/slf4j/Logger")
            || call.owner.equals("java/io/PrintStream")
            || call.owner.equals(BEAM + "state/Timer")
            || call.owner.startsWith(BEAM + "metrics/")
            || (call.owner.startsWith(BEAM) && BEAMS_SINKS.contains(call.name)));
  }

  /** A value's sources are the readings that it was made from. */
  private static final class Flow extends SourceInterpreter {
    private final Set<AbstractInsnNode> harmless;

    Flow(Set<AbstractInsnNode> harmless) {
      super(Opcodes.ASM9);
      this.harmless = harmless;
    }

    private SourceValue result(
        SourceValue made, boolean carries, List<? extends SourceValue> from) {
      Set<AbstractInsnNode> readings = new HashSet<>();
      for (SourceValue each : from) {
        readings.addAll(each.insns);
      }
      if (!carries) {
        harmless.removeAll(readings);
      }
      return new SourceValue(made.size, readings);
    }

    private static boolean computes(AbstractInsnNode instruction) {
      int opcode = instruction.getOpcode();
      return (opcode >= Opcodes.IADD && opcode <= Opcodes.DCMPG) || opcode == Opcodes.CHECKCAST;
    }

    @Override
    public SourceValue newOperation(AbstractInsnNode instruction) {
      return new SourceValue(super.newOperation(instruction).size);
    }

    @Override
    public SourceValue copyOperation(AbstractInsnNode instruction, SourceValue value) {
      return value;
    }

    @Override
    public SourceValue unaryOperation(AbstractInsnNode instruction, SourceValue value) {
      return result(
          super.unaryOperation(instruction, value), computes(instruction), List.of(value));
    }

    @Override
    public SourceValue binaryOperation(AbstractInsnNode instruction, SourceValue a, SourceValue b) {
      return result(super.binaryOperation(instruction, a, b), computes(instruction), List.of(a, b));
    }

    @Override
    public SourceValue ternaryOperation(
        AbstractInsnNode instruction, SourceValue a, SourceValue b, SourceValue c) {
      return result(a, false, List.of(a, b, c));
    }

    @Override
    public SourceValue naryOperation(AbstractInsnNode call, List<? extends SourceValue> values) {
      SourceValue made = super.naryOperation(call, values);
      if (isReading(call)) {
        return made;
      }
      return isSink(call) ? new SourceValue(made.size) : result(made, converts(call), values);
    }
  }
}
