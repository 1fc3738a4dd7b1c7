"""Beam programs on the stand-ins for Pub/Sub and Kafka, and on files that grow."""

import json

TOPICS = """
from apache_beam.io import ReadFromPubSub, WriteToPubSub
from apache_beam.io.kafka import ReadFromKafka, WriteToKafka
IN, OUT = "projects/my-shop/subscriptions/in", "projects/my-shop/topics/out"
CLUSTER = {"bootstrap.servers": "192.0.2.7:9092"}
"""
SHOUT = """
with beam.Pipeline() as p:
    p | ReadFromPubSub(subscription=IN) | "Shout" >> beam.Map(bytes.upper) | WriteToPubSub(OUT)
"""


def feed(workspace, name, *messages):
    (workspace.folder / name).write_text("".join(json.dumps(each) + "\n" for each in messages))
    return name


def rows(workspace, name, *keys):
    lines = (workspace.folder / "rows" / f"{name}.jsonl").read_text().splitlines()
    return sorted(tuple(json.loads(line).get(key) for key in keys) for line in lines)


def test_pubsub_messages_keep_their_attributes_ids_and_times(networked):
    body = """
def describe(message, stamp=beam.DoFn.TimestampParam):
    text = f"{message.message_id} {message.publish_time:%H:%M:%S} {stamp.micros // 1000}"
    return beam.io.PubsubMessage(message.data, {**message.attributes, "seen": text})

with beam.Pipeline() as p:
    read = ReadFromPubSub(None, IN, id_label="id", with_attributes=True, timestamp_attribute="at")
    p | read | beam.Map(describe) | WriteToPubSub(OUT, with_attributes=True)
"""
    first = {"data_base64": "/w==", "id": "m1", "time": "2024-05-01T10:00:03Z"}
    attributes = {"id": "a", "at": "2024-05-01T10:00:01.5Z"}
    feed(
        networked,
        "in.jsonl",
        {**first, "attributes": attributes},
        {"data": "again", "attributes": attributes},
    )
    ran = networked.lowtide(
        "run", networked.write("job.py", TOPICS + body), "--feed=in=in.jsonl", "--sinks=rows"
    )
    assert (ran["verdict"], ran["state"], ran["sinks"]) == ("ok", "DRAINED", {"out": 1})
    assert rows(networked, "out", "data_base64", "attributes") == [
        ("/w==", {**attributes, "seen": "m1 10:00:03 1714557601500"})
    ]


def test_a_tolerant_replay_keeps_the_feeds_and_stays_offline(networked):
    reach = "import socket\nassert socket.socket().connect_ex(('192.0.2.7', 80)) != 0\n"
    words = [networked.write("job.py", TOPICS + SHOUT + reach), "--feed=in=in.jsonl"]
    feed(networked, "in.jsonl", {"data": "hello"})
    assert networked.lowtide("run", *words, "--record", "run.ltr")["code"] == 0
    again = networked.lowtide("replay", "run.ltr", "--tolerant", "--tries", 1)
    assert (again["code"], again["sinks"], networked.reached()) == (0, {"out": 1}, set())


def test_kafka_records_have_metadata_serializers_and_a_groups_offsets(networked):
    body = """
SERDES = "org.apache.kafka.common.serialization."
GROUP = {**CLUSTER, "group.id": "g"}

def describe(it, stamp=beam.DoFn.TimestampParam):
    assert stamp.micros == it.timestamp * 1000
    headers = [(header.key, header.value) for header in it.headers]
    text = f"{it.topic} {it.partition} {it.key} {it.value} {headers} {it.timestampTypeName}"
    return text, it.offset

for topic in ("first", "second"):
    with beam.Pipeline() as p:
        (p
         | ReadFromKafka(GROUP, ["in"], with_metadata=True, max_num_records=1,
                         timestamp_policy="CreateTime", commit_offset_in_finalize=True)
         | beam.Reshuffle()
         | beam.Map(describe)
         | WriteToKafka(CLUSTER, topic, SERDES + "StringSerializer", SERDES + "LongSerializer"))

with beam.Pipeline() as p:
    read = ReadFromKafka({**CLUSTER, "auto.offset.reset": "earliest"}, ["first", "second"],
                         SERDES + "StringDeserializer", SERDES + "LongDeserializer",
                         max_read_time=5)
    assert_that(p | read, equal_to([("in 1 b'k' b'v' [('h', b'1')] CreateTime", 41),
                                    ("in 1 None None [] CreateTime", 43)]))

with beam.Pipeline() as p:
    assert_that(p | ReadFromKafka(CLUSTER, ["first"], max_read_time=5), equal_to([]))
"""
    place = {"topic": "in", "partition": 1, "ts": 1714557601500}
    feed(
        networked,
        "dump.json",
        {**place, "offset": 41, "key": "k", "payload": "v", "headers": ["h", "1"]},
        {**place, "offset": 43, "key": None, "payload": None},
    )
    ran = networked.lowtide("run", networked.write("job.py", TOPICS + body), "--feed=in=dump.json")
    assert (ran["verdict"], ran["sinks"]) == ("ok", {"first": 1, "second": 1}), ran
    assert networked.reached() == set()


def test_a_failure_replays_without_its_feed_and_shrinks_to_the_messages_that_matter(networked):
    body = """
def check(key, orders):
    assert not {b"open", b"close"} <= set(orders)

with beam.Pipeline() as p:
    (p | ReadFromPubSub(subscription=IN) | beam.WindowInto(beam.window.FixedWindows(60))
     | beam.WithKeys(0) | beam.GroupByKey() | "Check" >> beam.MapTuple(check))
"""
    lines = networked.folder / "in.txt"
    lines.write_text("a\nopen\nb\nc\n\nclose\nd\n")
    job = networked.write("job.py", TOPICS + body)
    ran = networked.lowtide("run", job, "--feed=in=in.txt", "--record=run.ltr")
    assert (ran["verdict"], ran["blame"][0]["transform"]) == ("wrong", "Check")
    assert "--feed in=in.txt" in ran["reproduce"]
    lines.unlink()
    shrunk = networked.lowtide("shrink", "run.ltr")
    assert (shrunk["before"]["records"], shrunk["after"]["records"]) == (6, 2)
    kept = (networked.folder / shrunk["feeds"]["in"]).read_text().splitlines()
    assert [json.loads(line)["data"] for line in kept] == ["open", "close"]


def test_a_sweep_bears_repeated_writes_but_not_new_content_or_results_that_vary(networked):
    stamped = """
import uuid
with beam.Pipeline() as p:
    (p | ReadFromPubSub(subscription=IN) | beam.Map(lambda m: m + uuid.uuid4().bytes)
     | "Publish" >> WriteToPubSub(OUT))
"""
    first = """
with beam.Pipeline() as p:
    (p | ReadFromKafka(CLUSTER, ["in"]) | beam.WindowInto(beam.window.FixedWindows(60))
     | beam.GroupByKey() | "First" >> beam.MapTuple(lambda key, values: (key, list(values)[0]))
     | WriteToKafka(CLUSTER, "firsts"))
"""
    (networked.folder / "in.txt").write_text("a\nb\nc\nd\n")
    cancels = """
p = beam.Pipeline()
p | ReadFromPubSub(subscription=IN) | WriteToPubSub(OUT)
job = p.run()
job.wait_until_finish(10_000)
job.cancel()
"""
    programs = {"cancels.py": cancels, "shout.py": SHOUT, "stamped.py": stamped, "first.py": first}
    files = [networked.write(name, TOPICS + body) for name, body in programs.items()]
    swept = networked.sweep_each(files, "--feed=in=in.txt", "--seeds=20")
    warned = {name: [it["transform"] for it in part["warnings"]] for name, part in swept.items()}
    assert any("failed or was cut off" in note["text"] for note in swept["cancels"]["notes"])
    assert warned == {"cancels": [], "shout": [], "stamped": ["Publish"], "first": ["First"]}
    assert all(part["verdicts"] == {"ok": 20} for part in swept.values())
    assert swept["shout"]["sinks"] == {"out": 4}
    assert any(kind.startswith("service-") for kind in swept["shout"]["faults"])


def test_a_source_with_no_feed_shows_the_flag_and_java_code_is_refused(networked):
    ran = networked.lowtide("run", networked.write("job.py", TOPICS + SHOUT))
    assert ran["code"] == 2
    assert "job.py:10: " in ran["stderr"]
    assert 'Add --feed in=FILE, where FILE has lines such as:\n{"data"' in ran["stderr"]

    avro = "beam.Pipeline() | ReadFromKafka(CLUSTER, ['in'], value_deserializer='io.acme.Avro')"
    ran = networked.lowtide("run", networked.write("avro.py", TOPICS + avro))
    assert ran["code"] == 5
    assert "io.acme.Avro is Java code" in ran["blame"][0]["detail"]


def test_namesakes_in_other_projects_and_services_are_kept_apart(networked):
    body = """
with beam.Pipeline() as p:
    read = p | ReadFromPubSub(subscription=IN)
    read | WriteToPubSub("projects/other-shop/topics/in")
    (read | beam.Map(lambda data: {"word": data.decode()})
     | beam.io.WriteToBigQuery("my-shop:raw.in", schema="word:STRING", method="STREAMING_INSERTS"))
"""
    job = networked.write("job.py", TOPICS + body)
    ran = networked.lowtide("run", job, "--feed=in=" + feed(networked, "in.jsonl", {"data": "ebb"}))
    assert (ran["verdict"], list(ran["sinks"].values())) == ("ok", [1, 1]), ran
    assert networked.lowtide("run", job, "--offline")["code"] == 2


def test_a_job_runs_on_while_its_program_watches_it_and_may_start_within_its_feed(networked):
    body = """
import time
p = beam.Pipeline()
read = ReadFromKafka(CLUSTER, ["in"], start_read_time=int(time.time() + 30) * 1000)
p | read | WriteToKafka(CLUSTER, "out")
result = p.run()
time.sleep(600)
assert result.has_job and result.state == "RUNNING", result.job_id()
while not result.is_in_terminal_state():
    time.sleep(60)
assert (result.job_id(), result.state) == ("lowtide-job-1", "DRAINED")
"""
    times = {"early": 0, "soon": 10, "first": 40, "old": 20}
    feed(networked, "in.jsonl", *({"data": data, "time": at} for data, at in times.items()))
    job = networked.write("job.py", TOPICS + body)
    ran = networked.lowtide("run", job, "--feed=in=in.jsonl", "--sinks=rows")
    assert ran["verdict"] == "ok", ran
    assert rows(networked, "out", "data") == [("first",), ("old",)]


def test_nothing_is_really_published_even_without_offline(networked):
    body = "with beam.Pipeline() as p:\n    p | beam.Create([b'x']) | WriteToPubSub(OUT)\n"
    ran = networked.lowtide("run", networked.write("job.py", TOPICS + body))
    assert (ran["verdict"], ran["sinks"], ran["warnings"]) == ("ok", {"out": 1}, [])
    assert networked.reached() == set()


def test_a_file_grows_and_turns_read_only_and_a_reader_that_looks_too_late_loses_its_end(networked):
    body = """
import os, sys, time
PATH = sys.argv[1]
assert os.path.getsize(PATH) == 0

def tail(_):
    with open(PATH) as file:
        while True:
            finished = not os.stat(PATH).st_mode & 0o222
            yield from (line.strip() for line in file.readlines())
            time.sleep(7)
            if finished or (RACY and not os.stat(PATH).st_mode & 0o222):
                return

with beam.Pipeline() as p:
    assert_that(p | beam.Impulse() | beam.FlatMap(tail), equal_to(["one", "two"]))
"""
    feed(networked, "log.jsonl", {"data": "one"}, {"data": "two", "time": "10m"})
    files = [
        networked.write(f"{it}.py", f"RACY = {it == 'racy'}" + body) for it in ("racy", "sound")
    ]
    swept = networked.sweep_each(
        files,
        "--feed={run_dir}/app.log=log.jsonl",
        "--seeds=3",
        "--no-shrink",
        "--",
        "{run_dir}/app.log",
    )
    assert swept["sound"]["verdicts"] == {"ok": 3}
    assert "wrong" in swept["racy"]["verdicts"]


def test_pytest_gives_feeds_by_the_fixture_and_the_marker(networked):
    body = """
import pytest

def shout(lowtide):
    with beam.Pipeline() as p:
        p | ReadFromPubSub(subscription=IN) | beam.Map(bytes.upper) | WriteToPubSub(OUT)
    return {row["data"] for row in lowtide.sinks()["out"]}

def test_messages(lowtide):
    lowtide.feed("in", ["a", b"b", {"data": "c", "time": "1h"}])
    assert shout(lowtide) == {"A", "B", "C"}

@pytest.mark.lowtide(feeds={"in": "in.txt"})
def test_file(lowtide):
    assert shout(lowtide) == {"not what the file has"}
"""
    (networked.folder / "in.txt").write_text("x\n")
    test = networked.write("test_job.py", TOPICS + body)
    done = networked.python(
        "-m", "pytest", "-p", "lowtide.pytest_plugin", "--lowtide-seeds=2", test
    )
    assert "1 failed, 1 passed" in done.stdout, done.stdout
    assert "{'X'}" in done.stdout
    assert "--feed in=in.txt" in done.stdout


def test_the_runner_takes_feeds_and_writes_sinks(networked):
    body = """
import sys
with beam.Pipeline(argv=sys.argv[1:]) as p:
    p | ReadFromKafka(CLUSTER, ["in"]) | beam.Values() | WriteToPubSub(OUT)
    p | ReadFromPubSub(subscription=IN) | beam.WithKeys(b"k") | WriteToKafka(CLUSTER, "keyed")
"""
    (networked.folder / "in.txt").write_text("a\nb\n")
    options = ["--runner=lowtide.LowtideRunner", "--lowtide_feed=in=in.txt", "--lowtide_sinks=rows"]
    done = networked.python(networked.write("job.py", TOPICS + body), *options)
    assert done.returncode == 0, done.stderr
    assert rows(networked, "out", "data") == [("a",), ("b",)]
    assert rows(networked, "keyed", "key", "data", "offset") == [("k", "a", 0), ("k", "b", 1)]
