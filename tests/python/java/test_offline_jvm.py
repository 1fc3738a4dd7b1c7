"""The network guard around the JVM. Each job reaches a server of its own, in its own network."""

import json
import sys

import pytest
from maven_projects import ROOT, classpath_of

ADDRESS = "192.0.2.7"
SOURCE = ROOT / "tests/java/connectors/src/main/java/jobs/NetworkJobs.java"


@pytest.fixture
def run(command):
    def run(*options):
        (command.folder / "hosts").write_text(f"127.0.0.1 localhost\n{ADDRESS} rates.test\n")
        process = command.start(
            *("sh", "-c", f'ip address add {ADDRESS}/32 dev lo && exec "$@"', "sh"),
            *(sys.executable, "-m", "lowtide", "run", "--json", "jobs.NetworkJobs", *options),
            *("--classpath", classpath_of("tests/java/connectors")),
            JAVA_TOOL_OPTIONS=f"-Djdk.net.hosts.file={command.folder}/hosts",
        )
        tests = json.loads(process.communicate(timeout=600)[0])["tests"]
        return {test["input"].partition("#")[2]: test for test in tests}

    return run


def check_warning(result, cause, target, code):
    (warning,) = [it for it in result["warnings"] if it["cause"] == cause]
    assert warning["transform"].startswith("Enrich")
    assert target in warning["detail"]
    assert code in SOURCE.read_text().splitlines()[warning["line"] - 1]


def test_offline_refuses_all_but_loopback(run):
    results = run("--offline")
    assert (results["loopback"]["verdict"], results["loopback"]["warnings"]) == ("ok", [])
    check_warning(results["address"], "network-refused", f"{ADDRESS}:8040", "Socket(OWN_ADDRESS")
    check_warning(results["name"], "network-refused", "--allow-host rates.test", "rates.test")
    check_warning(results["datagram"], "network-refused", f"{ADDRESS}:8040", "client.send")
    (warning,) = results["subprocess"]["warnings"]  # Only the filter sees it.
    assert f"{ADDRESS}:8040 (from the process or thread 'bash')" in warning["detail"]
    for name in ("address", "name", "datagram"):
        assert results[name]["blame"][0]["cause"] == "network-refused"


def test_an_allowed_host_is_reached(run):
    results = run("--offline", "--allow-host", ADDRESS, "--allow-host", "Rates.test:8040")
    assert [(it["verdict"], it["warnings"]) for it in results.values()] == [("ok", [])] * 5


def test_a_run_that_is_not_offline_tells_of_the_network(run):
    results = run()
    assert {it["verdict"] for it in results.values()} == {"ok"}
    check_warning(results["address"], "network-used", f"{ADDRESS}:8040", "Socket(OWN_ADDRESS")
    check_warning(results["name"], "network-used", "rates.test:8040", "rates.test")
