"""A seed has one digest, however its run was started, and a recording replays."""

import re
from collections import Counter
from pathlib import Path

import apache_beam

# Its result depends on the clock, chance, hash order and paths. It fails at the end, so that a
# sweep gives the digest of a single seed.
RESTLESS = """
import os, random, sys, tempfile, time, uuid
{prefix}
def mark(word):
    return word, (time.time(), random.random(), uuid.uuid1().hex, list({{"a", "b", "c", None}}))
with beam.Pipeline() as p:
    marked = p | beam.Create(["x", "y", tempfile.mkdtemp(), str(early)]) | beam.Map(mark)
    marked | beam.GroupByKey() | beam.io.WriteToText(sys.argv[1] + "/marks")
with beam.Pipeline() as p:
    p | beam.Create([(random.random(), time.time())]) | beam.GroupByKey()
sys.exit(1)
"""
PREFIXES = {
    "forked": "assert not os.listdir(sys.argv[1]); random.seed(4); early = random.random()",
    "drew": "early = uuid.uuid4()",
    "wrote": "early = open('log', 'a').write('.')",
}


def test_a_seed_of_a_sweep_has_the_digest_of_a_single_run(workspace):
    files = [
        workspace.write(f"{name}.py", RESTLESS.format(prefix=prefix))
        for name, prefix in PREFIXES.items()
    ]
    options = ["--first-seed", 5, "--seeds", 2, "--no-shrink", "--", "{run_dir}"]
    reports = workspace.sweep_each(files, *options)

    notices = re.findall(r"starts (\w+).py from the top.* it (.*)", reports["drew"]["stderr"])
    assert dict(notices) == {"wrote": "wrote log"}
    for name, report in reports.items():
        [failure] = report["failures"]
        assert failure["blame"][0]["detail"] == "it called sys.exit(1)"
        words = [f"{name}.py", "--seed", failure["seed"], "--faults", "--", "{run_dir}"]
        assert workspace.lowtide("run", *words, PYTHONHASHSEED="9")["digest"] == failure["digest"]


def test_beams_word_count_counts_under_faults_and_replays(workspace):
    program = Path(apache_beam.__file__).parent / "examples" / "wordcount.py"
    words = [f"word{n * n % 37}" for n in range(500)]
    (workspace.folder / "in.txt").write_text("\n".join(words))

    arguments = ["--input", "in.txt", "--output", "{run_dir}/counts"]
    run = workspace.lowtide("run", program, "--faults", "--record", "r.ltr", "--", *arguments)

    assert run["verdict"] == "ok"
    kept = Path(re.search(r"{run_dir} is (.*?);", run["stderr"]).group(1))
    lines = [line for file in kept.glob("counts*") for line in file.read_text().splitlines()]
    assert sorted(lines) == sorted(f"{word}: {n}" for word, n in Counter(words).items())
    assert workspace.lowtide("replay", "r.ltr")["digest"] == run["digest"]


def test_the_file_sink_bears_retries_with_a_bare_output_name(workspace):
    program = Path(apache_beam.__file__).parent / "examples" / "wordcount.py"
    (workspace.folder / "in.txt").write_text("tide goes out, tide comes in")
    arguments = ["--seeds", 12, "--jobs", 1, "--", "--input", "in.txt", "--output", "counts"]
    assert workspace.lowtide("sweep", program, *arguments)["verdicts"] == {"ok": 12}


def test_a_failure_replays_into_the_debugger_until_the_program_changes(workspace):
    workspace.write("rates.py", "def invert(rate):\n    return 1 / rate")
    workspace.write(
        "job.py",
        """
        from rates import invert
        print("to stdout")
        with beam.Pipeline() as p:
            p | beam.Create([0]) | beam.Map(invert)
        """,
    )
    run = workspace.lowtide("run", "job.py", "--record", "r.ltr")
    assert run["verdict"] == "wrong"
    assert "to stdout" in run["stderr"]

    debugged = workspace.lowtide("replay", "r.ltr", "--pdb", stdin="p f'rate is {rate}'\nc\n")
    assert "rate is 0" in debugged["stderr"]
    assert debugged["digest"] == run["digest"]

    workspace.write("rates.py", "def invert(rate):\n    return 2 / rate")
    refused = workspace.lowtide("replay", "r.ltr")
    assert refused["code"] == 2
    assert "rates.py" in refused["error"]


def test_a_run_sees_neither_the_time_zone_nor_the_locale_of_its_host(workspace):
    workspace.write(
        "job.py",
        """
        import datetime, locale, os, time
        def local(_):
            return str(datetime.datetime.now().astimezone()), locale.setlocale(locale.LC_ALL, "")
        with beam.Pipeline() as p:
            p | beam.Create([1]) | beam.Map(local) | beam.GroupByKey()
        assert time.strftime("%H %Z") == "00 UTC"
        os.environ["TZ"] = "JST-9"
        time.tzset()
        assert time.strftime("%H %Z") == "09 JST"
        """,
    )
    run = workspace.lowtide("run", "job.py", "--record", "r.ltr", TZ="EST5", LC_ALL="C")
    replay = workspace.lowtide("replay", "r.ltr", TZ="CET-1", LC_TIME="xx_XX", LANG="C.UTF-8")
    assert (run["verdict"], replay["code"], replay["digest"]) == ("ok", 0, run["digest"])


PLAIN_OBJECTS = """
import dataclasses, sys, weakref
class Tag:
    def __init__(self, name):
        self.name = name
@dataclasses.dataclass(eq=False, slots=True, weakref_slot=True)
class Slotted:
    name: int
@dataclasses.dataclass(frozen=True)
class Value(Tag):
    name: int
class Mixin:
    pass
class Pair(Mixin, tuple):
    pass
assert len({Value(1), Value(1), Pair((1, 2)), (1, 2), Tag(1), Tag(1)}) == 4
assert "__hash__" not in vars(Tag) and weakref.ref({Tag(1)}.pop())() is None
EARLY = {Tag(n) for n in range(20)}
def order(n):
    tags = {kind(n) for n in range(20) for kind in (Tag, Slotted)}
    assert all(tag in tags for tag in list(tags))
    return n, [tag.name for tag in (*tags, *EARLY)]
with beam.Pipeline() as p:
    p | beam.Create(range(5)) | beam.Map(order) | beam.GroupByKey()
sys.exit(1)
"""


def test_a_set_of_plain_objects_has_one_order_in_a_sweep_a_run_and_a_replay(workspace):
    program = workspace.write("job.py", PLAIN_OBJECTS)
    sweep = workspace.sweep_each([program], "--first-seed", 5, "--seeds", 2, "--no-shrink")
    [failure] = sweep["job"]["failures"]
    assert failure["blame"][0]["detail"] == "it called sys.exit(1)"
    run = workspace.lowtide("run", program, "--seed", failure["seed"], "--faults", MORE="x" * 999)
    replay = workspace.lowtide("replay", failure["recording"])
    assert run["digest"] == replay["digest"] == failure["digest"]
