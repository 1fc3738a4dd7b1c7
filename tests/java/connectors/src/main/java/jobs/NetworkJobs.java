package jobs;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.junit.Test;

/**
 * Each reaches a server of its own. The test gives OWN_ADDRESS to its network's loopback device.
 */
public class NetworkJobs {
  private static final String OWN_ADDRESS = "192.0.2.7";
  private static final int PORT = 8040;

  private interface Call extends java.io.Serializable {
    void run() throws Exception;
  }

  private static void inDoFn(Call call) throws IOException {
    try (ServerSocket server = new ServerSocket(PORT)) {
      Pipeline pipeline = Jobs.pipeline();
      pipeline.apply(Create.of("a")).apply("Enrich", ParDo.of(new Calling(call)));
      pipeline.run().waitUntilFinish();
    }
  }

  private static final class Calling extends DoFn<String, String> {
    private final Call call;

    Calling(Call call) {
      this.call = call;
    }

    @ProcessElement
    public void process() throws Exception {
      call.run();
    }
  }

  @Test
  public void loopback() throws IOException {
    inDoFn(() -> new Socket("localhost", PORT).close());
  }

  @Test
  public void address() throws IOException {
    inDoFn(() -> new Socket(OWN_ADDRESS, PORT).close());
  }

  @Test
  public void datagram() throws IOException {
    inDoFn(
        () -> {
          try (DatagramSocket server = new DatagramSocket(PORT);
              DatagramSocket client = new DatagramSocket()) {
            client.send(
                new DatagramPacket(new byte[1], 1, InetAddress.getByName(OWN_ADDRESS), PORT));
          }
        });
  }

  @Test
  public void subprocess() throws IOException {
    String script = ": > /dev/tcp/" + OWN_ADDRESS + "/" + PORT;
    inDoFn(() -> new ProcessBuilder("bash", "-c", script).start().waitFor());
  }

  /** The test gives the JVM a hosts file that has this name. */
  @Test
  public void name() throws IOException {
    inDoFn(() -> new Socket("rates.test", PORT).close());
  }
}
