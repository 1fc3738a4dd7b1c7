package jobs;

/** Reads a topic that has no feed. */
public class Unfed {
  public static void main(String[] arguments) {
    Jobs.runInto("out", Jobs.values(Jobs.pipeline(arguments), Jobs.read("orders")));
  }
}
