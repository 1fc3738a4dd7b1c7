# Why each remaining test of Beam's suites does not pass on Lowtide. The reasons are model-labelled.

without_faults:
  - reason: >-
      It asserts on the step names left by combiner packing, an optimisation of FnApiRunner's own.
      Its results are right.
    tests: [fn_runner.RunnerTest.test_pack_combiners]
  - reason: >-
      ReverseTestStream needs PairWithTiming, a primitive that only the bundle-based runner has. Its
      DoFn also calls next() on a bag, which fails in Beam's SDK harness under any portable runner.
    tests:
      - test_stream.ReverseTestStreamTest.test_basic_execution
      - test_stream.ReverseTestStreamTest.test_basic_execution_in_records_format
      - test_stream.ReverseTestStreamTest.test_windowing
  - reason: >-
      It expects the two elements of a window whose AfterCount(3) never fired to be lost. Lowtide
      emits them when the window expires, as Beam's Java runners do.
    tests: [trigger.TriggerPipelineTest.test_after_count]
  - reason: >-
      The timestamp combiner OUTPUT_AT_EARLIEST_TRANSFORMED has no portable form: Beam itself
      refuses to make the pipeline's proto, and skips the test on its local runners.
    tests:
      - trigger.TestStreamTranscriptTest.test_timestamp_combiner_custom_timestamping_earliest_1
      - trigger.WeakTestStreamTranscriptTest.test_timestamp_combiner_custom_timestamping_earliest_1
  - reason: >-
      It expects the main input to wait for the watermark of a side input that has an early
      trigger. In Beam's model, and on Lowtide, the first pane makes the side input ready.
    tests: [sideinputs.SideInputsTest.test_multi_triggered_gbk_side_input]
  - reason: >-
      Two of its elements are behind the source's own watermark, and it expects them not to be
      dropped. That holds only if all four come in one bundle, and Lowtide paces them as asked.
    tests: [periodicsequence.PeriodicImpulseTest.test_timestamped_value]

# These assert on what DoFns did to the process, which a retry does twice. They must pass without
# faults.
side_effects:
  - reason: Its last DoFn appends to a list on the test class.
    tests:
      - userstate.StatefulDoFnOnDirectRunnerTest.test_clearing_bag_state
      - userstate.StatefulDoFnOnDirectRunnerTest.test_clearing_read_modify_write_state
      - userstate.StatefulDoFnOnDirectRunnerTest.test_clearing_set_state
      - userstate.StatefulDoFnOnDirectRunnerTest.test_dynamic_timer_and_simple_timer
      - userstate.StatefulDoFnOnDirectRunnerTest.test_dynamic_timer_clear_timer
      - userstate.StatefulDoFnOnDirectRunnerTest.test_dynamic_timer_multiple
      - userstate.StatefulDoFnOnDirectRunnerTest.test_dynamic_timer_simple_dofn
      - userstate.StatefulDoFnOnDirectRunnerTest.test_generate_sequence_with_realtime_timer
      - userstate.StatefulDoFnOnDirectRunnerTest.test_hash_join
      - userstate.StatefulDoFnOnDirectRunnerTest.test_index_assignment
      - userstate.StatefulDoFnOnDirectRunnerTest.test_simple_read_modify_write_stateful_dofn
      - userstate.StatefulDoFnOnDirectRunnerTest.test_simple_set_stateful_dofn
      - userstate.StatefulDoFnOnDirectRunnerTest.test_simple_stateful_dofn
      - userstate.StatefulDoFnOnDirectRunnerTest.test_simple_stateful_dofn_combining
      - userstate.StatefulDoFnOnDirectRunnerTest.test_timer_default_tag
      - userstate.StatefulDoFnOnDirectRunnerTest.test_timer_output_timestamp
      - userstate.StatefulDoFnOnDirectRunnerTest.test_timer_output_timestamp_and_window
      - userstate.StatefulDoFnOnDirectRunnerTest.test_two_timers_one_function

# These pass without faults, and expect one of several results that the model allows.
with_faults: []

# Likewise, but they fail only when the runner also varies what it may.
with_variations:
  - reason: It expects the values of a group in their order of arrival.
    tests:
      - test_stream.TestStreamTest.test_gbk_execution_no_triggers
      - trigger.TriggerPipelineTest.test_after_count_streaming
      - trigger.TriggerPipelineTest.test_after_processing_time
      - trigger.TriggerPipelineTest.test_repeatedly_after_processing_time
  - reason: >-
      It expects a trigger to fire once for elements that were sent together, which takes one bundle.
    tests:
      - test_stream.TestStreamTest.test_multiple_outputs_with_watermark_advancement
      - trigger.TriggerPipelineTest.test_always
  - reason: >-
      It gives an element an interval window in a collection whose coder has only the global one.
      That window is lost wherever fusion is broken.
    tests: [test_stream.TestStreamTest.test_windowed_values_interpreted_correctly]
  - reason: It expects a warning about rebatching, which Beam gives only if two DoFns are fused.
    tests: [fn_runner.RunnerTest.test_batch_rebatch_pardos]
  - reason: It expects running sums of its elements in the order of their Create.
    tests: [userstate.StatefulDoFnOnDirectRunnerTest.test_stateful_set_state_portably]
