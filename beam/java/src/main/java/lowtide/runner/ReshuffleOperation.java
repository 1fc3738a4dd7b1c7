package lowtide.runner;

import org.apache.beam.sdk.values.WindowedValue;

/** A reshuffle within a stage. It passes on a copy of each element, as a shuffle would. */
final class ReshuffleOperation implements Operation {
  private final StepContext context;
  private final Codec codec;

  ReshuffleOperation(StepContext context) {
    this.context = context;
    this.codec = new Codec(context.step.input(), false);
  }

  @Override
  public void process(WindowedValue<?> element) {
    codec.encode(element, record -> context.emit(0, codec.decode(record)));
  }
}
