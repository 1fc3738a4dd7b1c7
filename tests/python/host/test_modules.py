"""A program may be named as a module, or be a file in a package."""

import shlex

import pytest
from distributed import LocalCluster

JOB = """
import sys
from {} import double

assert __name__ == "__main__"
with beam.Pipeline() as p:
    doubled = p | beam.Create([1, 2]) | "Double" >> beam.Map(double)
    assert_that(doubled, equal_to([2, int(sys.argv[1])]))
"""


@pytest.fixture
def shop(workspace):
    (workspace.folder / "shop/jobs").mkdir(parents=True)
    for name in ("shop/__init__.py", "shop/jobs/__init__.py"):
        workspace.write(name, "")
    workspace.write("shop/maths.py", "def double(x):\n    return 2 * x\n")
    workspace.write("shop/jobs/relative.py", JOB.format("..maths"))
    workspace.write("shop/jobs/absolute.py", JOB.format("shop.maths"))
    workspace.write("shop/__main__.py", JOB.format(".maths"))
    return workspace


def test_modules_packages_and_their_files_run(shop):
    (shop.folder / "loose/jobs").mkdir(parents=True)
    shop.write("loose/jobs/maths.py", "def double(x):\n    return 2 * x\n")
    shop.write("loose/jobs/no_init.py", JOB.format(".maths"))
    fallback = "try:\n    from .maths import double\nexcept ImportError:\n    import maths\n"
    shop.write("loose/jobs/either.py", fallback + "assert not __package__\n" + JOB.format("maths"))
    files = ["shop/jobs/relative.py", "shop/jobs/absolute.py"]
    files += ["loose/jobs/no_init.py", "loose/jobs/either.py"]
    modules = ["-m", "shop", "-m", "shop.jobs.relative", "-m", "loose.jobs.no_init"]
    report = shop.lowtide("sweep", *files, *modules, "--seeds", 1, "--jobs", 1, "--", 4)
    assert report["code"] == 0, report
    assert len(report["inputs"]) == 7


def test_a_modules_failure_reproduces_and_replays_until_an_import_changes(shop):
    words = ["-m", "shop.jobs.relative", "--seeds", 1, "--jobs", 1, "--no-shrink", "--", 5]
    sweep = shop.lowtide("sweep", *words)
    assert sweep["verdict"] == "wrong"
    assert sweep["blame"][-1]["file"].endswith("shop/jobs/relative.py")
    assert sweep["recording"].endswith("shop.jobs.relative-0.ltr")
    _, *command = shlex.split(sweep["reproduce"])
    assert command[:3] == ["run", "-m", "shop.jobs.relative"]
    assert shop.lowtide(*command)["digest"] == sweep["digest"]
    assert shop.lowtide("replay", sweep["recording"])["digest"] == sweep["digest"]

    shop.write("shop/maths.py", "def double(x):\n    return 3 * x - 1\n")
    assert (
        "shop/maths.py: the file has changed" in shop.lowtide("replay", sweep["recording"])["error"]
    )
    assert shop.lowtide("replay", sweep["recording"], "--tolerant", "--tries", 1)["code"] == 0


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-m", "shop.nothing"], "-m shop.nothing: there is no such module"),
        (["-m", "shop.jobs"], "a package with no __main__.py"),
        (["-m", "shop/maths.py"], "leave out -m"),
        (["-m", "shop", "job.py"], "are two inputs"),
    ],
)
def test_a_bad_module_is_named(shop, words, message):
    report = shop.lowtide("run", *words)
    assert report["code"] == 2
    assert message in report["error"]


def test_dask_sweeps_a_module(shop):
    options = {"n_workers": 1, "processes": False, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(protocol="tcp", **options) as cluster:
        words = ["--seeds", 2, "--dask", cluster.scheduler_address]
        report = shop.lowtide("sweep", "-m", "shop.jobs.relative", *words, "--", 4)
    assert report["inputs"][0]["verdicts"] == {"ok": 2}


def test_a_script_of_an_installed_package_does_not_stand_for_the_whole_package():
    from apache_beam.examples import wordcount

    from lowtide.host.sources import sources_of

    assert all("/apache_beam/examples/" in source for source in sources_of(wordcount.__file__))
