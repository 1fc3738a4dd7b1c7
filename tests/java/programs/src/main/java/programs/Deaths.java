package programs;

import java.io.Serializable;
import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.testing.TestPipeline;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Impulse;
import org.apache.beam.sdk.transforms.ParDo;
import org.junit.Rule;
import org.junit.Test;
import sun.misc.Unsafe;

/**
 * DoFns that end or stop their JVM. A comment that ends a line names the test that it is blamed in.
 */
public class Deaths {
  private static final List<byte[]> HOARD = new ArrayList<>();

  @Rule public final transient TestPipeline pipeline = TestPipeline.create();

  private interface Deed extends Serializable {
    void run() throws Exception;
  }

  private void inADoFn(Deed deed) {
    pipeline.apply(Impulse.create()).apply("Deed", ParDo.of(new Doer(deed)));
    pipeline.run();
  }

  private static final class Doer extends DoFn<byte[], Void> {
    private final Deed deed;

    Doer(Deed deed) {
      this.deed = deed;
    }

    @ProcessElement
    public void process() throws Exception {
      deed.run();
    }
  }

  @Test
  public void exits() {
    inADoFn(() -> System.exit(0)); // exits
  }

  @Test
  public void runsOutOfMemory() {
    inADoFn(
        () -> {
          while (HOARD.size() >= 0) {
            HOARD.add(new byte[1 << 16]); // runsOutOfMemory
          }
        });
  }

  @Test
  public void crashes() {
    inADoFn(
        () -> {
          Field field = Unsafe.class.getDeclaredField("theUnsafe");
          field.setAccessible(true);
          ((Unsafe) field.get(null)).putAddress(0, 0);
        });
  }

  @Test
  public void blocks() {
    inADoFn(
        () -> {
          try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            server.accept(); // blocks
          }
        });
  }

  @Test
  public void leavesAChild() {
    inADoFn(
        () -> {
          new ProcessBuilder("sleep", "987654").start();
          new ProcessBuilder("sh", "-c", "kill -KILL $PPID").start().waitFor();
        });
  }

  /** It says when it has begun, and then computes for ever. */
  public static final class Spinner {
    public static void main(String[] arguments) {
      Pipeline endless = Pipeline.create();
      endless
          .apply(Impulse.create())
          .apply(
              "Deed",
              ParDo.of(
                  new Doer(
                      () -> {
                        System.out.println("spinning in " + ProcessHandle.current().pid());
                        long sum = 0;
                        while (sum >= 0) {
                          sum = (sum + 1) % 1000;
                        }
                      })));
      endless.run();
    }
  }
}
