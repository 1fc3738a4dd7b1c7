package determinism;

import com.sun.net.httpserver.HttpServer;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.ProcessFunction;
import org.junit.Test;

/** Programs that wait for long, or for ever. */
public class Stalls {
  private static void run(ProcessFunction<Integer, String> function) {
    Pipeline pipeline = Pipeline.create();
    Repeats.map(pipeline, function);
    pipeline.run().waitUntilFinish();
  }

  @Test
  public void starvedPool() {
    run(
        n -> {
          ExecutorService pool = Executors.newSingleThreadExecutor();
          return pool.submit(() -> pool.submit(() -> "inner").get()).get(); // starved
        });
  }

  @Test
  public void sleepsAgainAndAgain() {
    run(
        n -> {
          while (true) {
            System.err.print(Long.toString(System.nanoTime()).substring(0, 0));
            Thread.sleep(1000); // restless
          }
        });
  }

  @Test
  public void waitsForDeadline() {
    run(
        n -> {
          long deadline = System.currentTimeMillis() + (n == 1 ? 300_000 : 0);
          while (System.currentTimeMillis() < deadline) {
            Thread.sleep(1000);
          }
          return "";
        });
  }

  @Test
  public void programWaitsForEver() throws Exception {
    run(String::valueOf);
    new CountDownLatch(1).await(); // forgotten
  }

  @Test
  public void callsServer() throws Exception {
    HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext("/", exchange -> exchange.sendResponseHeaders(204, -1));
    server.start();
    URI address = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
    run(n -> "" + ((HttpURLConnection) address.toURL().openConnection()).getResponseCode());
    server.stop(0);
  }
}
