"""Beam's own KafkaIO and PubsubIO on the stand-ins, and the connectors that are refused."""

import json

import pytest
from maven_projects import ROOT, classpath_of

WORDS = [
    {"data": data, "key": "k", "time": f"2025-03-01T{time}Z", "partition": partition}
    for data, time, partition in [
        ("a", "09:00:00", 0),
        ("b", "09:00:10", 1),
        ("a", "09:00:20", 1),
        ("a", "09:01:10", 0),
        ("c", "09:01:20", 1),
        ("c", "09:10:30", 0),
    ]
]
COUNTS = ["a=1", "a=2", "b=1", "c=1", "c=1"]
STAMPED = {"data": "x", "attributes": {"id": "7", "at": "2025-03-01T08:59:58Z"}}
FEEDS = {
    "words": WORDS,
    "lopsided": [{"partitions": 3}, *WORDS],
    "silent": [{"partitions": 2}],
    "ending": [{"data": "x", "headers": {"h": "1"}}, {"data": "y"}, {"pill": True}],
    "stamped": [{**STAMPED, "id": "m1"}, {**STAMPED, "id": "m2"}],
}


@pytest.fixture(scope="module")
def classpath():
    return ["--classpath", classpath_of("tests/java/connectors")]


@pytest.fixture(scope="module")
def fed(module_command, classpath):
    words = list(classpath)
    for name, messages in FEEDS.items():
        lines = "".join(json.dumps(message) + "\n" for message in messages)
        (module_command.folder / f"{name}.jsonl").write_text(lines)
        words += ["--feed", f"{name}={name}.jsonl"]
    return words


@pytest.fixture(scope="module")
def kafka(module_command, fed):
    return module_command.each_test("jobs.KafkaJobs", *fed)


def source_line(found):
    name = found["file"].rpartition("/")[2]
    source = ROOT / "tests/java/connectors/src/main/java/jobs" / name
    return source.read_text().splitlines()[found["line"] - 1]


def test_each_kafka_read_counts_alike_under_faults(module_command, fed):
    for name, part in module_command.sweep_each("jobs.KafkaReads", *fed, "--seeds", 3).items():
        assert (name, part["verdicts"], part["warnings"]) == (name, {"ok": 3}, [])


def test_a_kafka_job_writes_its_sink_and_replays(module_command, fed):
    words = ["jobs.KafkaReads#legacy", *fed, "--sinks", "rows", "--record", "run.lowtide"]
    result = module_command("run", *words)
    assert (result["verdict"], result["state"], result["sinks"]) == ("ok", "DRAINED", {"out": 5})
    rows = (module_command.folder / "rows/out.jsonl").read_text().splitlines()
    assert sorted(json.loads(row)["data"] for row in rows) == COUNTS
    assert module_command("replay", "run.lowtide")["digest"] == result["digest"]


@pytest.mark.parametrize(
    ("name", "state", "rows"),
    [
        ("silentTopic", "DRAINED", 0),
        ("pill", "DONE", 2),
        ("splittablePill", "DONE", 2),
        ("startTime", "DRAINED", 3),
        ("stopTime", "DONE", 2),
        ("maxRecords", "DONE", 3),
        ("maxTime", "DONE", 3),
        ("pattern", "DRAINED", 6),
        ("commits", "DRAINED", 6),
        ("splittableCommits", "DRAINED", 6),
        ("records", "DONE", 2),
        ("exactlyOnce", "DRAINED", 6),
        ("ownClients", "DRAINED", 1),
        ("mocks", "DONE", 0),
    ],
)
def test_a_feature_of_kafka(kafka, name, state, rows):
    result = kafka[name]
    assert (result["verdict"], result["state"], result["sinks"]["out"]) == ("ok", state, rows)
    assert result["warnings"] == []


@pytest.mark.parametrize("name", ["emptyPartition", "splittableEmptyPartition"])
def test_an_empty_partition_pins_the_watermark_under_create_time(kafka, name):
    (warning,) = kafka[name]["warnings"]
    assert (warning["transform"], warning["cause"]) == ("Read", "watermark-stood-still")
    assert "lopsided, partition 2, which has had no record" in warning["detail"]


def test_a_read_of_more_records_than_come_hangs(kafka):
    assert kafka["tooFewRecords"]["verdict"] == "hang"


def test_a_topic_needs_a_feed(command, classpath):
    result = command("run", "jobs.Unfed", *classpath)
    assert result["code"] == 2
    assert "Jobs.java:" in result["stderr"]
    assert "Add --feed orders=FILE" in result["stderr"]


def test_pubsub_jobs_agree_under_faults(module_command, fed):
    for name, part in module_command.sweep_each("jobs.PubsubJobs", *fed, "--seeds", 3).items():
        assert (name, part["verdicts"], part["warnings"]) == (name, {"ok": 3}, [])


def test_pubsub_takes_ids_and_timestamps_from_attributes(module_command, fed):
    module_command("run", "jobs.PubsubJobs#attributes", *fed, "--sinks", "published")
    (row,) = (module_command.folder / "published/out.jsonl").read_text().splitlines()
    assert json.loads(row)["data"] == "m1 7 2025-03-01T08:59:58.000Z"


def test_other_cloud_connectors_are_refused_by_name(command, classpath):
    results = command.each_test("jobs.CloudJobs", *classpath)
    for test, transform, name in [
        ("bigQuery", "Sales", "BigQueryIO"),
        ("spanner", "Stock", "SpannerIO"),
        ("bigtable", "Visits", "BigtableIO"),
        ("bucket", "Save", "gs://"),
    ]:
        (blame,) = results[test]["blame"]
        assert results[test]["verdict"] == "unsupported"
        assert name in blame["detail"]
        assert blame["transform"] == transform
        assert ".apply(" in source_line(blame)
    for test in ("spannerEmulator", "defaults"):
        assert (results[test]["verdict"], results[test]["warnings"]) == ("ok", [])
