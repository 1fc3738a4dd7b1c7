"""Checks at start-up that the installed Beam is one that Lowtide can drive."""

import pkgutil
import re
import sys

import apache_beam

from lowtide._native import InputError

OLDEST, NEWEST = (2, 69), (2, 79)

#: What Lowtide uses of Beam that Beam does not promise to keep, by module.
_PRIVATE_NAMES = {
    "coders.coder_impl": "_ConcatSequence",
    "internal.pickler": "cloudpickle_pickler desired_pickle_lib",
    "io.filebasedsink": "FileBasedSink._check_state_for_finalize_write",
    "runners.common": "DoFnSignature NameContext ThreadsafeRestrictionTracker",
    "runners.direct.direct_metrics": "DirectMetrics",
    "runners.pipeline_utils": "group_by_key_input_visitor",
    "runners.sdf_utils": "ThreadsafeRestrictionTracker.try_split",
    "runners.worker.bundle_processor": (
        "BeamTransformFactory.create_operation BeamTransformFactory.get_windowed_coder"
        " ExecutionContext TimerInfo pickler"
    ),
    "runners.worker.opcounters": "random",
    "runners.worker.operation_specs": "WorkerFlatten",
    "runners.worker.operations": (
        "DoOperation.add_timer_info DoOperation.process_timer FlattenOperation"
        " SdfProcessSizedElements.try_split pickler"
    ),
    "runners.worker.statesampler": "StateSampler set_current_tracker",
    "transforms.core": "StatelessDoFnInfo get_function_args_defaults get_function_arguments",
    "transforms.userstate": "Timer get_dofn_specs",
}


def check() -> None:
    """Warns of an untested version. Raises InputError if it lacks what Lowtide needs."""
    version = apache_beam.__version__
    oldest, newest = "{}.{}".format(*OLDEST), "{}.{}".format(*NEWEST)
    for module, names in _PRIVATE_NAMES.items():
        for name in names.split():
            try:
                pkgutil.resolve_name(f"apache_beam.{module}:{name}")
            except (ImportError, AttributeError):
                raise InputError(
                    f"Beam {version} has no apache_beam.{module}.{name}, which Lowtide needs. It is"
                    f" tested with Beam {oldest} to {newest}:"
                    f" pip install 'apache-beam>={oldest},<={newest}'"
                ) from None
    if not OLDEST <= tuple(map(int, re.findall(r"\d+", version)[:2])) <= NEWEST:
        print(
            f"lowtide: warning: Beam {version} is outside the tested range, {oldest} to {newest}."
            " A failure may come from that and not from your program.",
            file=sys.stderr,
        )
