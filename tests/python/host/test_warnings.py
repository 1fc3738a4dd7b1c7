"""Programs that assert nothing: each warning fires on its line, and right variety raises none."""

import textwrap

HEAD = """
import dataclasses, functools, os, random, sqlite3, sys, tempfile, time, uuid
from apache_beam.transforms import userstate, window
from apache_beam.transforms.periodicsequence import PeriodicImpulse
from apache_beam.testing.test_stream import TestStream
def append(name, line):
    with open(os.path.join(sys.argv[1], name), "a") as file:
        print(line, file=file)
def stateful(spec, body):
    class Keep(beam.DoFn):
        def process(self, pair, state=beam.DoFn.StateParam(spec)):
            return body(pair[1], state)
    return beam.ParDo(Keep())
BAG = userstate.BagStateSpec("held", beam.coders.PickleCoder())
VALUE = userstate.ReadModifyWriteStateSpec("held", beam.coders.PickleCoder())
p = beam.Pipeline()
numbers = p | beam.Create(range(2, 14))
pairs = numbers | beam.WithKeys(lambda n: n % 2)
groups = pairs | beam.GroupByKey()
"""

# The culprit is "Bug". The line to blame ends with `# here`.
BUGS = {
    "first_of_group": (
        "depends-on-runner",
        """
        (groups
         | "Bug" >> beam.MapTuple(lambda key, values: list(values)[0])  # here
         | "Show" >> beam.Map(str)
         | beam.io.WriteToText(sys.argv[1] + "/out"))
        """,
    ),
    "sent_outside": (
        "depends-on-runner",
        """
        last = groups | "Bug" >> beam.MapTuple(lambda key, values: list(values)[-1])  # here
        last | "Send" >> beam.Map(lambda value: None)
        """,
    ),
    "numbers_by_combining_state": (
        "depends-on-runner",
        """
        def number(n, count):
            count.add(1)
            yield f"{n} is number{count.read()}"
        pairs | "Bug" >> stateful(userstate.CombiningValueStateSpec("count", sum), number)  # here
        """,
    ),
    "appends": (
        "side-effect-repeated",
        'numbers | "Bug" >> beam.Map(lambda n: append("paid", n))  # here',
    ),
    "appends_an_id": (
        "side-effect-changed",
        'numbers | "Bug" >> beam.Map(lambda n: append("paid", uuid.uuid4()))  # here',
    ),
    "inserts": (
        "side-effect-repeated",
        """
        def insert(n):
            with sqlite3.connect(sys.argv[1] + "/db") as db:
                db.execute("CREATE TABLE IF NOT EXISTS paid (id INTEGER PRIMARY KEY, n)")
                db.execute("INSERT INTO paid (n) VALUES (?)", (n,))
        numbers | "Bug" >> beam.Map(insert)  # here
        """,
    ),
    "overwrites": (
        "side-effect-lost",
        """
        class Dump(beam.DoFn):
            def start_bundle(self):
                self.lines = []
            def process(self, n):
                self.lines.append(f"{n}\\n")
            def finish_bundle(self):
                with open(sys.argv[1] + "/dump", "w") as file:
                    file.writelines(self.lines)
        numbers | "Bug" >> beam.ParDo(Dump())  # here
        """,
    ),
    "bag_never_flushed": (
        "records-left-buffered",
        'pairs | "Bug" >> stateful(BAG, lambda n, held: held.add(n))  # here',
    ),
    "list_never_flushed": (
        "records-left-buffered",
        """
        def keep(n, held):
            held.write([*(held.read() or []), n])
        pairs | "Bug" >> stateful(VALUE, keep)  # here
        """,
    ),
    "late": (
        "late-data-dropped",
        """
        script = TestStream().advance_watermark_to(100).add_elements([("k", 1)], event_timestamp=1)
        late = p | script | beam.WindowInto(window.FixedWindows(10))
        late | "Bug" >> beam.GroupByKey()  # here
        """,
    ),
    "windows_after_a_global_sum": (
        "timestamps-lost",
        """
        sums = pairs | "Bug" >> beam.CombinePerKey(sum)  # here
        sums | beam.Values() | beam.WindowInto(window.FixedWindows(10))
        """,
    ),
    "mutates_input": (
        "element-mutated",
        """
        rows = numbers | beam.Map(lambda n: {"n": n}) | "Pass" >> beam.Map(lambda row: row)
        rows | "Bug" >> beam.Map(lambda row: row.pop("n"))  # here
        """,
    ),
    "mutates_output": (
        "element-mutated",
        """
        def reuse(n):
            row = {}
            for row["n"] in range(n):
                yield row
        numbers | "Bug" >> beam.FlatMap(reuse) | beam.Map(len)  # here
        """,
    ),
    "mutates_what_it_kept": (
        "element-mutated",
        """
        class Flush(beam.DoFn):
            def start_bundle(self):
                self.rows = []
            def process(self, row):
                self.rows.append(row)
            def finish_bundle(self):
                for row in self.rows:
                    row["sent"] = True
        numbers | beam.Map(lambda n: {"n": n}) | "Bug" >> beam.ParDo(Flush())  # here
        """,
    ),
    "fails_once": (
        "hidden-error",
        """
        def flaky(n):
            if not hasattr(sys, "tried"):
                sys.tried = True
                raise ConnectionError("busy")  # here
        numbers | "Bug" >> beam.Map(flaky)
        """,
    ),
    "teardown_fails": (
        "callback-error",
        """
        class Close(beam.DoFn):
            def process(self, n):
                yield n
            def teardown(self):
                raise OSError("cannot close")  # here
        numbers | "Bug" >> beam.ParDo(Close())
        """,
    ),
    "finalizer_fails": (
        "callback-error",
        """
        class Acknowledge(beam.DoFn):
            def process(self, n, finalizer=beam.DoFn.BundleFinalizerParam):
                finalizer.register(lambda: 1 / 0)  # here
                yield n
        numbers | "Bug" >> beam.ParDo(Acknowledge())
        """,
    ),
}

RIGHT = """
class Partial(beam.DoFn):
    def start_bundle(self):
        self.total = 0
    def process(self, n):
        self.total += n
    def finish_bundle(self):
        yield window.GlobalWindows.windowed_value(self.total)
class Batch(beam.DoFn):
    def start_bundle(self):
        self.batch = []
    def process(self, n):
        self.batch.append(n)
    def finish_bundle(self):
        yield window.GlobalWindows.windowed_value(("batch", self.batch))
@dataclasses.dataclass
class Basket:
    items: list
def replace(n):
    with open(f"{sys.argv[1]}/{n}", "w") as file:
        print("header", n, sep="\\n", file=file)
def once(n, held):
    if n // 4 not in held.read():
        held.add(n // 4)
        yield n // 4
numbers | beam.ParDo(Partial()) | "Total" >> beam.CombineGlobally(sum)
numbers | beam.ParDo(Batch())
numbers | "Replace" >> beam.Map(replace)
numbers | "Chance" >> beam.Filter(lambda n: random.random() < 0.5) | beam.combiners.Count.Globally()
numbers | "Clock" >> beam.Map(lambda n: time.time())
numbers | "Opaque" >> beam.Map(lambda n: object())
numbers | beam.combiners.Sample.FixedSizeGlobally(2)
numbers | "Thirds" >> beam.Map(lambda n: 1 / n) | "Rounded" >> beam.CombineGlobally(sum)
groups | "Joined" >> beam.MapTuple(lambda key, values: f"{key}: {','.join(map(str, values))}")
groups | "Baskets" >> beam.MapTuple(lambda key, values: Basket(list(values)))
pairs | "Counter" >> stateful(VALUE, lambda n, held: held.write((held.read() or 0) + 1))
pairs | "Flag" >> stateful(BAG, lambda n, held: held.add(True))
pairs | "Once" >> stateful(BAG, once)
class Lines(beam.io.WriteToText):
    pass
@dataclasses.dataclass
class Order:
    number: int
    @functools.cached_property
    def label(self):
        return str(self.number)
class Cached(beam.DoFn):
    def setup(self):
        path = tempfile.mkdtemp() + "/table"
        with open(path, "w") as file:
            file.write("a\\nb\\n")
        self.table = open(path).read()
    def process(self, n):
        yield n
numbers | "Subclass" >> Lines(sys.argv[1] + "/lines")
numbers | "Chain" >> (beam.Map(str) | beam.io.WriteToText(sys.argv[1] + "/chained"))
numbers | beam.Map(lambda n: beam.Row(n=int(n), text=str(n))) | beam.Filter(lambda row: row.n > 3)
numbers | "Hinted" >> beam.Map(abs).with_output_types(float) | "Kept" >> beam.Filter(bool)
numbers | "Orders" >> beam.Map(Order) | "Labels" >> beam.Map(lambda order: order.label)
numbers | beam.ParDo(Cached())
pairs | "SampleFn" >> beam.CombinePerKey(beam.combiners.SampleCombineFn(2))
p | "Drawn" >> beam.Create([random.random()])
"""

STREAMS = {
    "still": """
        from apache_beam.io.restriction_trackers import OffsetRange, OffsetRestrictionTracker
        from apache_beam.io.watermark_estimators import ManualWatermarkEstimator
        from apache_beam.utils.timestamp import Duration
        class Endless(beam.RestrictionProvider):
            def initial_restriction(self, _):
                return OffsetRange(0, 2**60)
            def create_tracker(self, restriction):
                return OffsetRestrictionTracker(restriction)
            def restriction_size(self, *_):
                return 1
            def truncate(self, *_):
                return None
        class Read(beam.DoFn):
            @beam.DoFn.unbounded_per_element()
            def process(self, _, tracker=beam.DoFn.RestrictionParam(Endless()),
                        mark=beam.DoFn.WatermarkEstimatorParam(
                            ManualWatermarkEstimator.default_provider())):
                position = tracker.current_restriction().start
                if tracker.try_claim(position):
                    yield window.TimestampedValue("tick", 60 * position)
                    if "moving" in sys.argv:
                        mark.set_watermark(window.Timestamp(60 * position))
                    tracker.defer_remainder(Duration(60))
        ticks = p | "One" >> beam.Create([0]) | "Bug" >> beam.ParDo(Read())  # here
        ticks | beam.WindowInto(window.FixedWindows(120)) | beam.combiners.Count.PerElement()
        """,
    "windowed_first": """
        ticks = p | PeriodicImpulse(time.time(), fire_interval=20) | beam.WithKeys("k")
        minutes = ticks | beam.WindowInto(window.FixedWindows(120)) | "Minutes" >> beam.GroupByKey()
        minutes | "Size" >> beam.MapTuple(lambda key, values: len(list(values)))
        if "wrongly" in sys.argv:
            minutes | "Bug" >> beam.MapTuple(lambda key, values: int(list(values)[0]))  # here
        """,
}


def write(workspace, name, text):
    return workspace.write(f"{name}.py", f"{HEAD}{textwrap.dedent(text)}\np.run()\n")


def place_of(workspace, blame):
    """The blame's transform and cause, and whether it gives the marked line."""
    lines = (workspace.folder / blame["file"]).read_text().splitlines()
    return blame["transform"], blame["cause"], lines[blame["line"] - 1].endswith("# here")


def test_each_bug_is_blamed_first_with_its_line(workspace):
    files = [write(workspace, name, text) for name, (_, text) in BUGS.items()]
    reports = workspace.sweep_each(
        files, "--strict", "--seeds", 40, "--no-shrink", "--", "{run_dir}"
    )
    found = {
        name: {place_of(workspace, each["blame"][0]) for each in report["failures"]}
        for name, report in reports.items()
    }
    assert found == {name: {("Bug", cause, True)} for name, (cause, _) in BUGS.items()}
    detail = reports["first_of_group"]["failures"][0]["blame"][0]["detail"]
    assert "missing: " in detail
    assert "extra: " in detail
    assert "reaches 'WriteToText'" in detail


def test_without_strict_a_warning_fails_nothing(workspace):
    file = write(workspace, "job", BUGS["bag_never_flushed"][1])
    result = workspace.lowtide("run", file)
    assert (result["verdict"], result["blame"]) == ("ok", [])
    [warning] = result["warnings"]
    assert "12 records" in warning["detail"]


def test_right_variety_raises_no_warning_and_is_noted(workspace):
    options = ["--strict", "--seeds", 16, "--", "{run_dir}"]
    report = workspace.sweep_each([write(workspace, "right", RIGHT)], *options)["right"]
    assert report["verdicts"] == {"ok": 16}
    notes = str(report["notes"])
    for reason in ("draws on chance", "reads the clock", "samples", "only its address", "rounding"):
        assert reason in notes


def test_a_difference_repeats_shrinks_and_is_bisected(workspace):
    file = write(workspace, "job", BUGS["first_of_group"][1])
    report = workspace.lowtide("sweep", file, "--strict", "--", "{run_dir}")
    [failure] = report["inputs"][0]["failures"]
    assert 0 < len(failure["needs"]) <= 3
    seeded = ["--seed", failure["seed"], "--faults"]
    again = workspace.lowtide("run", file, *seeded, "--strict", "--", "{run_dir}")
    assert (again["blame"], again["digest"]) == (failure["blame"], failure["digest"])
    unwatched = workspace.lowtide("run", file, *seeded, "--", "{run_dir}")
    assert (unwatched["verdict"], unwatched["digest"]) == ("ok", failure["digest"])
    for command in ("replay", "bisect"):
        result = workspace.lowtide(command, failure["shrunk_recording"])
        assert (result["verdict"], result["blame"][0]["transform"]) == ("wrong", "Bug"), command


def test_a_timer_that_fires_after_its_window_has_expired_flushes_nothing(workspace):
    text = """
        class Collect(beam.DoFn):
            SEND = userstate.TimerSpec("send", userstate.TimeDomain.REAL_TIME)
            def process(self, kv, held=beam.DoFn.StateParam(BAG), send=beam.DoFn.TimerParam(SEND)):
                held.add(kv)
                send.set(time.time() + 60)
            @userstate.on_timer(SEND)
            def flush(self, held=beam.DoFn.StateParam(BAG)):
                yield from held.read()
                held.clear()
        script = TestStream().add_elements([("k", 5)], event_timestamp=1).advance_watermark_to(30)
        items = p | script.advance_processing_time(120) | beam.WindowInto(window.FixedWindows(10))
        items | "Bug" >> beam.ParDo(Collect())  # here
        """
    result = workspace.lowtide("run", write(workspace, "job", text), "--like", "dataflow")
    [warning] = result["warnings"]
    assert place_of(workspace, warning) == ("Bug", "records-left-buffered", True)


def test_a_watermark_that_only_the_drain_moves_is_blamed_on_its_source(workspace):
    options = [write(workspace, "job", STREAMS["still"]), "--strict", "--drain-at", "20m"]
    [blame] = workspace.lowtide("run", *options)["blame"]
    assert place_of(workspace, blame) == ("Bug", "watermark-stood-still", True)
    assert workspace.lowtide("run", *options, "--", "moving")["verdict"] == "ok"


def test_a_drained_run_is_compared_in_the_windows_that_it_read_whole(workspace):
    file = write(workspace, "job", STREAMS["windowed_first"])
    options = [file, "--strict", "--drain", "--horizon", "10m", "--seeds", 12, "--no-shrink"]
    assert workspace.lowtide("sweep", *options)["verdict"] == "ok"
    blame = workspace.lowtide("sweep", *options, "--", "wrongly")["blame"][0]
    assert place_of(workspace, blame) == ("Bug", "depends-on-runner", True)
    assert "in window" in blame["detail"]


def test_an_error_in_one_of_beams_steps_names_the_transform_that_holds_it(workspace):
    text = """
        unpaired = numbers | beam.Map(lambda n: (n, n, n)[:n])
        [unpaired] | "Bug" >> beam.CoGroupByKey()  # here
        """
    file = write(workspace, "job", text)
    [blame] = workspace.lowtide("run", file)["blame"]
    assert place_of(workspace, blame) == ("Bug", "user-error", True)
    assert "a step that Beam makes of this transform" in blame["detail"]


def test_a_job_that_writes_with_fileio_replays(workspace):
    text = """
        from apache_beam.io import fileio
        numbers | beam.Map(str) | fileio.WriteToFiles(sys.argv[1])
        """
    run = ["run", write(workspace, "job", text), "--seed", 2, "--faults", "--record", "job.ltr"]
    digest = workspace.lowtide(*run, "--", "{run_dir}")["digest"]
    replayed = workspace.lowtide("replay", "job.ltr")
    assert (replayed["code"], replayed["digest"]) == (0, digest)


def test_the_data_seed_alone_decides_what_the_program_draws(workspace):
    file = write(workspace, "job", "print('drew', random.random(), file=sys.stderr)")
    first, other_seed, other_data = (
        workspace.lowtide("run", file, *options)["stderr"]
        for options in ([], ["--seed", 1], ["--data-seed", 1])
    )
    assert first == other_seed != other_data
