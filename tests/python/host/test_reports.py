"""What the page and pytest make of a real Beam program's transforms and warnings."""

import json
import re

from apache_beam.examples import wordcount


def test_the_page_of_beams_word_count_has_its_six_transforms_in_three_boxes(workspace):
    (workspace.folder / "in.txt").write_text("the tide goes out\n")
    files = ["--input", "in.txt", "--output", "{run_dir}/counts"]
    workspace.lowtide("run", wordcount.__file__, "--record", "run.ltr", "--", *files)
    workspace.lowtide("view", "run.ltr")

    page = (workspace.folder / "run.html").read_text()
    (job,) = json.loads(re.search(r'application/json">(.*)</script>', page)[1])["jobs"]
    boxes = [fold["transforms"] for fold in job["folds"]]
    assert [[transform["name"] for transform in box] for box in boxes] == [
        ["Read", "Split", "PairWithOne"],
        ["GroupAndSum", "Format"],
        ["Write"],
    ]
    assert all(each["line"] and each["file"].endswith("wordcount.py") for each in boxes[0])


def test_the_plugin_lists_a_warning_and_fails_a_strict_test(workspace):
    workspace.write(
        "test_job.py",
        """
        import pytest

        class Leaky(beam.DoFn):
            def process(self, element):
                yield element

            def teardown(self):
                raise OSError("cannot flush")

        def run():
            with beam.Pipeline() as p:
                p | beam.Create([1]) | "Leak" >> beam.ParDo(Leaky())

        @pytest.mark.lowtide(seeds=1)
        def test_lenient():
            run()

        @pytest.mark.lowtide(seeds=1, strict=True)
        def test_strict():
            run()
        """,
    )
    done = workspace.python(
        "-m", "pytest", "-p", "lowtide.pytest_plugin", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1"
    )

    assert "1 failed, 1 passed" in done.stdout, done.stdout
    assert "FAILED test_job.py::test_strict" in done.stdout
    assert re.search(r"test_job\.py:\d+: UserWarning: Leak: callback-error", done.stdout)
