"""Turns the sweep of a test into the one outcome that pytest reports for it."""

from __future__ import annotations

import json
import warnings

import pytest

from lowtide.suite.arguments import folder_of
from lowtide.suite.client import Swept

#: Of the command: wrong, hang, inconclusive and diverged.
_FINDING_CODES = (1, 3, 4, 6)
_BAD_INPUT_CODE = 2
_BUG_CODE = 70


class NotSweptError(pytest.fail.Exception):  # type: ignore[name-defined]
    """The test has not had its runs, which no `xfail` excuses."""


def _is_expected_failure(item: pytest.Item) -> bool:
    """Whether it has `unittest.expectedFailure`."""
    holders = (getattr(item, "obj", None), getattr(item, "cls", None))
    return any(getattr(it, "__unittest_expecting_failure__", False) for it in holders)


def may_fail(item: pytest.Item) -> bool:
    return _is_expected_failure(item) or item.get_closest_marker("xfail") is not None


def _pass_on_warnings(item: pytest.Item) -> None:
    """pytest hides what a passing test prints, but lists its warnings."""
    path = item.config.invocation_params.dir / folder_of(item) / "report.json"
    report = json.loads(path.read_bytes())
    for stale in report["stale"]:
        message = f"{stale['transform']}: {stale['cause']} is accepted, but no longer occurs"
        warnings.warn_explicit(message, UserWarning, stale["file"], stale["line"])
    for warning in report["warnings"]:
        heading = f"{warning['transform']}: {warning['cause']}"
        lines = [heading, warning["detail"], warning["advice"], warning["reproduce"]]
        warnings.warn_explicit(
            "\n".join(filter(None, lines)),
            UserWarning,
            warning["file"] or str(item.path),
            warning["line"] or 0,
        )


def conclude(item: pytest.Item, swept: Swept) -> None:
    """Returns if the test has passed. A failure that a mark expects is left to pytest."""
    if swept.code == _BUG_CODE or (swept.code == _BAD_INPUT_CODE and not swept.endings):
        raise NotSweptError(swept.output, pytrace=False)
    reasons = {ending.kind: ending.reason for ending in swept.endings}
    ran_none = bool(swept.endings) and not any(ending.ran_pipeline for ending in swept.endings)
    no_verdict = ran_none and swept.code == _BAD_INPUT_CODE
    if (swept.code != 0 and not no_verdict) or (no_verdict and "failed" in reasons):
        expected = "xfailed" in reasons or _is_expected_failure(item)
        if expected and "failed" not in reasons and swept.code in _FINDING_CODES:
            raise pytest.xfail.Exception(reasons.get("xfailed", ""))
        pytest.fail(swept.output, pytrace=False)
    if not no_verdict:
        print(swept.output, end="")
        _pass_on_warnings(item)
    if reasons.keys() == {"skipped"}:
        raise pytest.skip.Exception(reasons["skipped"], _use_item_location=True)
    if "xfailed" in reasons:
        raise pytest.xfail.Exception(reasons["xfailed"])
    if _is_expected_failure(item):
        pytest.fail("Unexpected success", pytrace=False)
