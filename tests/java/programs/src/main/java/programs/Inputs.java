package programs;

import java.io.Serializable;
import java.util.List;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.io.UnboundedSource;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.transforms.windowing.BoundedWindow;
import org.joda.time.Instant;

/** Elements and sources for the programs. */
final class Inputs {
  private Inputs() {}

  /** It works out its words when they are first asked for. */
  static final class Sentence implements Serializable {
    private static final long serialVersionUID = 1L;
    private final String text;
    private String[] words;

    Sentence(String text) {
      this.text = text;
    }

    int countWords() {
      if (words == null) {
        words = text.split(" ");
      }
      return words.length;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Sentence it && it.text.equals(text);
    }

    @Override
    public int hashCode() {
      return text.hashCode();
    }
  }

  record Mark(int last) implements UnboundedSource.CheckpointMark, Serializable {
    @Override
    public void finalizeCheckpoint() {}
  }

  /** The numbers up to 20, one at a time. A new reader repeats the last before its checkpoint. */
  static final class RepeatingSource extends UnboundedSource<Integer, Mark> {
    private static final long serialVersionUID = 1L;

    @Override
    public List<RepeatingSource> split(int parts, PipelineOptions options) {
      return List.of(this);
    }

    @Override
    public Coder<Mark> getCheckpointMarkCoder() {
      return SerializableCoder.of(Mark.class);
    }

    @Override
    public Coder<Integer> getOutputCoder() {
      return VarIntCoder.of();
    }

    @Override
    public UnboundedReader<Integer> createReader(PipelineOptions options, Mark mark) {
      return new UnboundedReader<>() {
        private int current = mark == null ? 0 : mark.last() - 1;
        private boolean idle = true;

        @Override
        public boolean start() {
          return advance();
        }

        @Override
        public boolean advance() {
          idle = !idle;
          return !idle && current < 20 && ++current > 0;
        }

        @Override
        public Integer getCurrent() {
          return current;
        }

        @Override
        public Instant getCurrentTimestamp() {
          return new Instant(current);
        }

        @Override
        public Instant getWatermark() {
          return current < 20 ? Instant.EPOCH : BoundedWindow.TIMESTAMP_MAX_VALUE;
        }

        @Override
        public CheckpointMark getCheckpointMark() {
          return new Mark(current);
        }

        @Override
        public UnboundedSource<Integer, ?> getCurrentSource() {
          return RepeatingSource.this;
        }

        @Override
        public void close() {}
      };
    }
  }
}
