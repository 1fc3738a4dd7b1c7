"""Runs Beam's own Java tests from their jar, and prints the tally of docs/java.md.

    python tests/python/java/beam_java_suite.py --lowtide build/release/lowtide [--replay]

Each test is recorded in the warm JVM of its class. With --replay it is then replayed in a new JVM.
It exits 1 if a test fails that has no reason in KNOWN_FAILURES, if one of
those passes, or if a digest differs.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter

from maven_projects import classpath_of

SDK = "org.apache.beam.sdk."
OTHER_CLASSES = [
    "transforms.WatchTest",
    "transforms.WaitTest",
    "transforms.DeduplicateTest",
    "io.FileIOTest",
]
CROSS_LANGUAGE = "util.construction.ValidateRunnerXlangTest"
TIMER_FIRST = "it expects an element before a timer that is due"
CONTAINER = "it tests the container of the SDK's harness"
#: By the end of the test's name.
KNOWN_FAILURES = {
    "TimerTests#testOutputTimestamp": TIMER_FIRST,
    "TimerTests#testOutputTimestampWithProcessingTime": TIMER_FIRST,
    "ViewTest#testTriggeredLatestSingleton": "it reads the empty last pane of a bounded side input",
    "Test$BasicTests#testAfterProcessingTimeContinuationTriggerUsingState": "a second early pane",
    "Test#testJammAgentAvailable": CONTAINER,
    "Test#testLogging": CONTAINER,
    "Test#testTlsAvailable": CONTAINER,
    "Test#withLambdaRepresentativeValuesFnNoTypeDescriptorShouldThrow": "it needs no runner set",
    "TimerTests#testRelativeTimerWithOutputTimestamp": "it counts a timer from the watermark",
}


def suite_classpath(**properties):
    return classpath_of("tests/java/beam-suite", **properties)


def validates_runner_tests(classpath):
    classes, listing = classpath.split(":@")
    with open(listing) as libraries:
        words = ["java", "-cp", f"{classes}:{libraries.read()}", "suite.ValidatesRunnerTests"]
    tests = subprocess.run(words, capture_output=True, text=True, check=True).stdout.split()
    return [test for test in tests if not test.startswith(SDK + CROSS_LANGUAGE)]


def reason_for(test):
    return next((why for end, why in KNOWN_FAILURES.items() if test.endswith(end)), None)


class Suite:
    def __init__(self, lowtide, classpath):
        self.launcher = ["unshare", "--net", "--map-root-user", lowtide]
        self.classpath = classpath

    def command(self, *words):
        done = subprocess.run([*self.launcher, *words, "--json"], capture_output=True, check=False)
        return json.loads(done.stdout)

    def run_class(self, name, folder):
        return self.command("run", name, "--classpath", self.classpath, "--record", folder)["tests"]

    def replays(self, result):
        replayed = self.command("replay", result["recording"])
        return replayed.get("divergence", True) is None and replayed["digest"] == result["digest"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lowtide", required=True)
    parser.add_argument("--replay", action="store_true")
    parser.add_argument("--beam", default="2.73.0", help="the version to run the 2.73 tests on")
    arguments = parser.parse_args()
    classpath = suite_classpath(**{"beam.version": arguments.beam})
    suite = Suite(arguments.lowtide, classpath)
    category = validates_runner_tests(classpath)
    classes = dict.fromkeys(test.split("#")[0].split("$")[0] for test in category)
    tally, surprises = Counter(), 0
    folder = tempfile.TemporaryDirectory()
    for name in [*classes, *(SDK + each for each in OTHER_CLASSES)]:
        for result in suite.run_class(name, folder.name):
            test, passed = result["input"], result["verdict"] == "ok"
            if name in classes and test not in category:
                continue
            tally["ValidatesRunner" if name in classes else name, result["verdict"]] += 1
            if not passed or reason_for(test):
                print(f"{result['verdict']}: {test}: {reason_for(test) or result['blame']}")
                surprises += passed or not reason_for(test)
            if arguments.replay and not suite.replays(result):
                print(f"another digest: {test}")
                surprises += 1
    for (group, verdict), count in sorted(tally.items()):
        print(f"{group}: {count} {verdict}")
    return 1 if surprises else 0


if __name__ == "__main__":
    sys.exit(main())
