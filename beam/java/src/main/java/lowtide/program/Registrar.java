package lowtide.program;

import java.util.List;
import lowtide.LowtideOptions;
import lowtide.LowtideRunner;
import org.apache.beam.sdk.PipelineRunner;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsRegistrar;
import org.apache.beam.sdk.runners.PipelineRunnerRegistrar;

/** Lets Beam find {@code --runner=LowtideRunner} and its options. */
public final class Registrar implements PipelineRunnerRegistrar, PipelineOptionsRegistrar {
  @Override
  public Iterable<Class<? extends PipelineRunner<?>>> getPipelineRunners() {
    return List.of(LowtideRunner.class);
  }

  @Override
  public Iterable<Class<? extends PipelineOptions>> getPipelineOptions() {
    return List.of(LowtideOptions.class);
  }
}
