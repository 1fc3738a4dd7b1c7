package lowtide.connectors;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import lowtide.host.Patches;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;

/**
 * Runs KafkaIO's UnboundedReader without its two threads, each of which would wake every second for
 * as long as the job runs, or spin on a mock. It polls when it is asked for a record.
 */
final class LegacyReaders {
  private static final String QUEUE = "availableRecordsQueue";

  private LegacyReaders() {}

  static Object start(Object reader) {
    if (KafkaRead.running() != null) {
      Members.set(reader, "consumerPollThread", new NoThread());
      Members.set(reader, "offsetFetcherThread", new NoThread());
      Members.set(reader, QUEUE, new Polls(reader));
    }
    return Patches.PROCEED;
  }

  static Object pollLoop(Object reader) {
    return Members.get(reader, QUEUE) instanceof Polls ? null : Patches.PROCEED;
  }

  static Object finalizeMark(Object reader, Object mark) {
    if (!(Members.get(reader, QUEUE) instanceof Polls)) {
      return Patches.PROCEED;
    }
    Members.<AtomicReference<Object>>get(reader, "finalizedCheckpointMark").set(mark);
    return Members.call(reader, "commitCheckpointMark");
  }

  private static final class Polls extends SynchronousQueue<Object> {
    private static final long serialVersionUID = 1L;

    private final transient Object reader;

    Polls(Object reader) {
      this.reader = reader;
    }

    @Override
    public Object poll(long timeout, TimeUnit unit) {
      ConsumerRecords<?, ?> records =
          Members.<Consumer<?, ?>>get(reader, "consumer").poll(Duration.ZERO);
      Members.call(reader, "updateLatestOffsets");
      return records.isEmpty() ? null : records;
    }
  }

  private static final class NoThread extends ScheduledThreadPoolExecutor {
    NoThread() {
      super(0);
    }

    @Override
    public Future<?> submit(Runnable task) {
      task.run();
      return CompletableFuture.completedFuture(null);
    }

    @Override
    public ScheduledFuture<?> scheduleAtFixedRate(
        Runnable task, long delay, long period, TimeUnit unit) {
      return null;
    }
  }
}
