package lowtide.translation;

import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.values.WindowingStrategy;

/** A PCollection, or one that only lies between the steps of a transform. */
public record Elements(
    String id, Coder<?> coder, WindowingStrategy<?, ?> windowing, boolean bounded) {}
