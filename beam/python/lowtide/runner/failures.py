"""An exception in the user's code, as the engine reports it: the same text in every replay."""

import os
import re
import traceback
from dataclasses import dataclass

import apache_beam
from apache_beam.testing.util import BeamAssertException

from lowtide._text import printable
from lowtide.determinism import callers

_STEP_SUFFIX = re.compile(r" \[while running '(.*)'\]\Z", re.DOTALL)
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_READABLE_LENGTH = 80
_RUNNER_FOLDERS = (
    os.path.dirname(__file__),
    os.path.dirname(callers.__file__),
    os.path.join(os.path.dirname(apache_beam.__file__), "runners"),
    os.path.join("apache_beam", "runners"),  # As the frames of compiled modules name it.
)


@dataclass
class Failure:
    transform: str
    message: str
    assertion: bool
    error: BaseException
    #: The innermost frame of the user's own. The line is 0 if there is none.
    file: str
    line: int
    #: The error as it left the SDK, which has added the step's name to it.
    raised: BaseException


def readable(value: object) -> str:
    """A short text without addresses, which would differ from run to run."""
    try:
        return printable(_ADDRESS.sub("", repr(value)))[:_READABLE_LENGTH]
    except Exception:
        return f"<{type(value).__name__}>"


def original(error: BaseException) -> BaseException:
    """Beam replaces what a DoFn raises by a copy that names the step."""
    if getattr(error, "_tagged_with_step", False) and error.__context__ is not None:
        cause = error.__context__
        # Where it cannot make a copy, the error from trying to is in between.
        tb = cause.__traceback__
        if tb is not None and tb.tb_frame.f_code.co_name.endswith("_reraise_augmented"):
            return cause.__context__ or cause
        return cause
    return error


def describe(error: BaseException, stage_label: str, matchers: frozenset[str]) -> Failure:
    """`matchers` are the labels of the steps in which any error is a failed assertion."""
    step = _STEP_SUFFIX.search(str(error.args[0])) if error.args else None
    transform = step.group(1) if step else stage_label
    cause = original(error)
    report = traceback.TracebackException.from_exception(cause)
    own_frames = [each for each in report.stack if not each.filename.startswith(_RUNNER_FOLDERS)]
    report.stack = traceback.StackSummary.from_list(own_frames or report.stack)
    assertion = transform in matchers or isinstance(cause, AssertionError | BeamAssertException)
    file, line = callers.line_of_error(cause)
    # The frames of one of Beam's own matchers say nothing.
    lines = report.format_exception_only() if assertion and not line else report.format()
    text = _ADDRESS.sub("", "".join(lines).rstrip())
    return Failure(transform, printable(text), assertion, cause, file, line, error)
