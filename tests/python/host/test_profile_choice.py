"""The command takes a run's profile from `--like`, or else from the program."""

PROGRAM = """
    def count(_, values):
        beam.metrics.Metrics.counter("test", type(values).__name__).inc()

    p = beam.Pipeline("DataflowRunner")
    _ = p | beam.Create([("k", 1)]) | beam.GroupByKey() | beam.MapTuple(count)
    (counter,) = p.run().metrics().query()["counters"]
    assert counter.key.metric.name == "list"
"""


def test_a_program_that_fails_after_its_job_is_told_of_the_profile(workspace):
    program = workspace.write("groups.py", PROGRAM)
    named = workspace.lowtide("run", program)
    assert named["verdict"] == "wrong"
    (note,) = named["notes"]
    assert "--like dataflow, which follows from the runner that the program names" in note
    assert workspace.lowtide("run", program, "--like", "flink")["verdict"] == "ok"
