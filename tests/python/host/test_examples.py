"""Every example's bug is found and blamed, and no example is faulted once its bug is taken out."""

from pathlib import Path

EXAMPLES = Path(__file__).parents[3] / "examples" / "beam"

# Each is named for its cause.
HANGS = {
    "blocked_call": "LookUpCities",
    "side_input_never_ready": "RefreshBannedWords",
    "stalled_source_watermark": "ReadDoor",
    "unreachable_end_offset": "CopyLog",
}
# To be called hangs, these take tens of thousands of rounds. Their blame is plain much sooner.
LONG_LOOPS = {"endless_timer_loop": "Heartbeat", "poison_retry_loop": "ParseAmounts"}
LOSSES = {"buffer_without_hold": "PackCrates", "trigger_drops_tail": "GroupVotes"}
LOSS_CAUSES = {
    "buffer_without_hold": "records-left-buffered",
    "trigger_drops_tail": "trigger-drops-tail",
}
ASSUMPTIONS = {
    "assumes_bundle_size": "PairSocks",
    "assumes_element_order": "KeepNewest",
    "assumes_exact_trigger": "FormTeams",
    "assumes_fresh_instance": "SumBundle",
    "assumes_key_placement": "NumberTickets",
    "assumes_no_fusion": "Redact",
    "assumes_no_merge": "Average",
    "assumes_no_retry": "Charge",
    "assumes_no_split": "ReadTable",
    "assumes_prompt_watermark": "CountBids",
    "assumes_value_order": "JoinParts",
    "mean_of_means": "MeanDepth",
}


def files(names):
    return [EXAMPLES / f"{name}.py" for name in names]


def blamed(failure):
    return [(blame["transform"].split("/")[0], blame["cause"]) for blame in failure["blame"]]


def test_no_example_is_left_out():
    named = {*HANGS, *LONG_LOOPS, *LOSSES, *ASSUMPTIONS, "source_not_stopped", "common"}
    assert {file.stem for file in EXAMPLES.glob("*.py")} == named


def test_each_hang_is_blamed_on_its_transform_and_cause(workspace):
    reports = workspace.sweep_each(files(HANGS), "--seeds", 1)
    for name, transform in HANGS.items():
        [failure] = reports[name]["failures"]
        assert failure["verdict"] == "hang", name
        assert blamed(failure)[0] == (transform, name.replace("_", "-"))


def test_a_long_loop_is_blamed_when_its_budget_is_spent(workspace):
    for (name, transform), steps in zip(LONG_LOOPS.items(), (200, 1500), strict=True):
        [program] = files([name])
        result = workspace.lowtide("run", program, "--retries", "forever", "--max-steps", steps)
        assert result["verdict"] == "inconclusive", name
        assert blamed(result)[0] == (transform, name.replace("_", "-"))


def test_a_source_that_claims_to_be_bounded_hangs_a_drain(workspace):
    [program] = files(["source_not_stopped"])
    broken = workspace.lowtide("run", program, "--drain-at", "1m")
    assert (broken["code"], blamed(broken)[0]) == (3, ("FollowTicker", "source-not-stopped"))
    assert (
        workspace.lowtide("sweep", program, "--drain", "--seeds", 4, "--", "--fixed")["code"] == 0
    )


def test_each_wrong_result_names_the_transform_at_fault(workspace):
    reports = workspace.sweep_each(files({**LOSSES, **ASSUMPTIONS}), "--seeds", 60)
    for name, transform in {**LOSSES, **ASSUMPTIONS}.items():
        assert reports[name]["failures"], name
        # A run of that one may fail just as the plain run does, and then nothing differs.
        failure = reports[name]["failures"][-1 if name == "assumes_exact_trigger" else 0]
        assert failure["verdict"] == "wrong", name
        first = failure["blame"][0]
        assert (first["transform"], Path(first["file"]).stem) == (transform, name)
        assert first["suspect"], name
        assert first["line"], name
        assert first["cause"] == LOSS_CAUSES.get(name, first["cause"])


def test_every_example_is_ok_once_fixed(workspace):
    names = [*HANGS, *LONG_LOOPS, *LOSSES, *ASSUMPTIONS]
    reports = workspace.sweep_each(files(names), "--strict", "--seeds", 3, "--", "--fixed")
    assert {name: it["verdicts"] for name, it in reports.items()} == {
        name: {"ok": 3} for name in names
    }
