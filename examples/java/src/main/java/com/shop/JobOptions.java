package com.shop;

import org.apache.beam.sdk.options.Description;
import org.apache.beam.sdk.options.PipelineOptions;

/** The options that all three jobs have. */
public interface JobOptions extends PipelineOptions {
  @Description("Run the job without its bug.")
  boolean isFixed();

  void setFixed(boolean fixed);
}
