"""A job's failure that the program expects is not wrong, unless it swallows an assertion."""

import pytest

START = """
import sys, time, unittest
def job(act=lambda _: 1 / 0, expected=(1,), runner=None):
    p = beam.Pipeline(runner)
    assert_that(p | beam.Create([1]) | "Act" >> beam.Map(act), equal_to(list(expected)))
    return p
def caught(*arguments):
    try:
        job(*arguments).run().wait_until_finish()
    except Exception:
        return True
def own_assert(number):
    assert number < 0
"""
OK = {
    "catches": "assert caught()",
    "catches_an_assert_of_its_own": "assert caught(own_assert)",
    "sleeps_and_goes_on": "caught()\ntime.sleep(60)\nassert not caught(abs)",
    "expects_an_assertion": """
with unittest.TestCase().assertRaises(Exception):
    job(abs, [2]).run()
""",
    "catches_as_on_dataflow": """
result = job(runner="DataflowRunner").run()
try:
    result.wait_until_finish()
except RuntimeError as error:
    assert isinstance(error, ZeroDivisionError) and result.state == "FAILED"
""",
    "evaluates_eagerly": "assert sorted(range(-9, 0) | beam.Map(abs)) == list(range(1, 10))",
}
# With the transform and the cause.
WRONG = {
    "swallows_an_assertion": ("caught(abs, [2])\ncaught(abs)", "assert_that", "assertion-failed"),
    "exits_with_a_status": ("caught()\ncaught(abs)\nsys.exit(1)", "Act", "user-error"),
    "cleans_up": ("try: job().run()\nfinally: job(abs).run()", "Act", "user-error"),
    "fails_later": ("caught()\nassert False", "fails_later.py", "assertion-failed"),
    "fails_a_test": (
        "unittest.TextTestRunner().run(unittest.FunctionTestCase(job().run))",
        "Act",
        "user-error",
    ),
    "fails_again": ("caught()\njob(abs, [2]).run()", "assert_that", "assertion-failed"),
}
ONCE = {
    "tries_for_ever": "while caught(): time.sleep(1)",
    "catches_a_hang": "caught(lambda _: time.sleep(1e13))",
}
FAILS_WHEN_VARIED = """
class InOrder(beam.DoFn):
    def process(self, group):
        assert list(group[1]) == sorted(group[1])
try:
    with beam.Pipeline() as p:
        pairs = p | beam.Create([(0, n) for n in range(9)], reshuffle=False)
        pairs | beam.GroupByKey() | "Act" >> beam.ParDo(InOrder())
except Exception:
    pass
"""


@pytest.fixture(scope="module")
def reports(shared_workspace):
    def sweep(programs, seeds):
        files = [shared_workspace.write(f"{name}.py", START + programs[name]) for name in programs]
        return shared_workspace.sweep_each(files, "--seeds", seeds, "--no-shrink")

    wrong = {name: text for name, (text, _, _) in WRONG.items()}
    return sweep({**OK, "varied": FAILS_WHEN_VARIED}, 8) | sweep(wrong | ONCE, 1)


@pytest.mark.parametrize("name", OK)
def test_an_expected_failure_is_ok(reports, name):
    assert (reports[name]["verdicts"], reports[name]["warnings"]) == ({"ok": 8}, [])


@pytest.mark.parametrize("name", WRONG)
def test_another_is_wrong_and_blamed(reports, name):
    blame = reports[name]["failures"][0]["blame"][0]
    assert reports[name]["verdicts"] == {"wrong": 1}
    assert (blame["transform"], blame["cause"]) == WRONG[name][1:]


def test_catching_does_not_hide_a_hang_or_an_endless_retry(reports):
    assert reports["catches_a_hang"]["verdicts"] == {"hang": 1}
    assert reports["tries_for_ever"]["verdicts"] == {"wrong": 1}


def test_a_caught_failure_that_the_plain_run_lacks_is_a_warning(reports):
    assert reports["varied"]["verdicts"] == {"ok": 8}
    assert ("Act", "hidden-error") in {
        (warning["transform"], warning["cause"]) for warning in reports["varied"]["warnings"]
    }
