package lowtide;

import org.apache.beam.sdk.options.Default;
import org.apache.beam.sdk.options.Description;
import org.apache.beam.sdk.options.PipelineOptions;

/** The options of {@link LowtideRunner}. Under the {@code lowtide} command they are ignored. */
public interface LowtideOptions extends PipelineOptions {
  @Description("The seed that decides the run.")
  @Default.Long(0)
  long getLowtideSeed();

  void setLowtideSeed(long seed);

  @Description("Inject faults, and vary what a runner may, as a sweep does.")
  @Default.Boolean(false)
  boolean getLowtideFaults();

  void setLowtideFaults(boolean faults);

  @Description("Whether Pipeline.run waits for an unbounded job to end, as on the DirectRunner.")
  @Default.Boolean(true)
  boolean isBlockOnRun();

  void setBlockOnRun(boolean blocks);
}
