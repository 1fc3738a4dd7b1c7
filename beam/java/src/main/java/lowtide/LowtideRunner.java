package lowtide;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.Locale;
import java.util.function.Function;
import lowtide.program.LoneRun;
import lowtide.program.NamedRunner;
import lowtide.runner.JobResult;
import lowtide.runner.Session;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.PipelineRunner;
import org.apache.beam.sdk.metrics.MetricsEnvironment;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.util.common.ReflectHelpers;

/**
 * Runs a pipeline on Lowtide's simulator: {@code --runner=LowtideRunner}. The {@code lowtide}
 * command puts it in the place of any runner.
 */
public final class LowtideRunner extends PipelineRunner<PipelineResult> {
  private static final ObjectMapper MAPPER =
      new ObjectMapper()
          .registerModules(ObjectMapper.findModules(ReflectHelpers.findClassLoader()));

  private final PipelineOptions options;

  private LowtideRunner(PipelineOptions options) {
    this.options = options;
  }

  public static LowtideRunner fromOptions(PipelineOptions options) {
    return new LowtideRunner(options);
  }

  @Override
  public PipelineResult run(Pipeline pipeline) {
    MetricsEnvironment.setMetricsSupported(true);
    LowtideOptions own = options.as(LowtideOptions.class);
    String named = NamedRunner.of(options);
    Function<Session, JobResult> start =
        session -> session.start(pipeline, asWorkersGetThem(), named);
    // Dataflow alone returns at once, and its programs go on to watch or cancel the job.
    boolean blocks = own.isBlockOnRun() && !named.toLowerCase(Locale.ROOT).startsWith("dataflow");
    if (Session.hosted() == null) {
      return LoneRun.run(own, start);
    }
    JobResult result = start.apply(Session.hosted());
    if (result.isBounded() || blocks) {
      result.waitUntilFinish();
    }
    return result;
  }

  /** Reading them also gives each ValueProvider its value. */
  private PipelineOptions asWorkersGetThem() {
    options.getJobName(); // Its default is drawn when it is first asked for.
    try {
      return MAPPER.readValue(MAPPER.writeValueAsBytes(options), PipelineOptions.class);
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "The pipeline's options cannot be sent to workers. Mark those that they do not need with"
              + " @JsonIgnore",
          e);
    }
  }
}
