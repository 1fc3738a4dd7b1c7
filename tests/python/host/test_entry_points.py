"""The two ways in besides the command: Beam's `--runner`, and the pytest plugin."""

import re
import time

import apache_beam as beam
import pytest
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.testing.util import assert_that, equal_to


def pipeline(*flags):
    return beam.Pipeline(options=PipelineOptions(["--runner=lowtide.LowtideRunner", *flags]))


def draws_of_seed(seed, file):
    def draw(_):
        import random

        time.sleep(3600)
        file.write_text(str(random.random()))

    with pipeline(f"--lowtide_seed={seed}", "--lowtide_faults") as p:
        _ = p | beam.Create([1]) | beam.Map(draw)
    return file.read_text()


def test_the_runner_seeds_bundles_and_leaves_the_process_as_it_was(tmp_path):
    first, again, other = (draws_of_seed(seed, tmp_path / "draw") for seed in (1, 1, 2))
    assert first == again != other
    assert abs(time.time() - (tmp_path / "draw").stat().st_mtime) < 1800


def test_the_runner_raises_with_the_seed_and_keeps_a_recording(workspace):
    p = pipeline("--lowtide_seed=7", f"--lowtide_record={workspace.folder}/r.ltr")
    assert_that(p | beam.Create([1]), equal_to([2]))
    with pytest.raises(RuntimeError, match=r"wrong with --lowtide_seed=7\nassert_that"):
        p.run()
    why = workspace.lowtide("why", "r.ltr")
    assert (why["verdict"], why["seed"]) == ("wrong", 7)


def test_the_plugin_sweeps_tests_under_xdist_and_keeps_what_failed(workspace):
    workspace.write(
        "test_job.py",
        """
        import pytest
        from apache_beam.testing.test_pipeline import TestPipeline

        @pytest.mark.lowtide(seeds=4, drain=True)
        def test_fresh_fixtures(tmp_path):
            assert not list(tmp_path.iterdir())
            with TestPipeline() as p:
                p | beam.Create([1]) | beam.io.WriteToText(f"{tmp_path}/out")

        class TestSeeds:
            @pytest.mark.parametrize("unlucky", [2])
            def test_seed(self, lowtide, unlucky):
                with beam.Pipeline() as p:
                    p | beam.Create([1])
                assert lowtide.seed != unlucky

        def test_unmarked():
            assert beam.Pipeline.run.__code__.co_name == "run"
        """,
    )
    plugins = ["-p", "xdist.plugin", "-p", "lowtide.pytest_plugin"]
    done = workspace.python(
        "-m", "pytest", *plugins, "-n1", "--lowtide-seeds=4", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1"
    )

    assert "1 failed, 2 passed" in done.stdout, done.stdout
    assert "test_job.py::TestSeeds::test_seed[2]' --seed 2 --faults" in done.stdout
    recording = re.search(r"lowtide-out/\S+\.ltr", done.stdout).group()
    replayed = workspace.lowtide("replay", recording)
    assert (replayed["verdict"], replayed["seed"]) == ("wrong", 2)
