"""Makes Beam's file sinks fit for runs that are retried and replayed."""

from __future__ import annotations

import copy
import os
import zlib
from typing import Any

from apache_beam.io import fileio
from apache_beam.io.filebasedsink import FileBasedSink
from apache_beam.io.filesystem import BeamIOError
from apache_beam.options.value_provider import StaticValueProvider


def name_drafts_without_addresses() -> None:
    """WriteToFiles names a draft by the hash of its destination and window. Those of None and of
    the global window are addresses."""

    def hash_by_text(value: object) -> int:
        is_pair = isinstance(value, tuple) and len(value) == 2
        return zlib.crc32(repr(value).encode()) if is_pair else hash(value)

    vars(fileio)["hash"] = hash_by_text


def allow_retries_with_bare_names() -> None:
    """A retry looks for the files that the first attempt renamed, but Beam's patterns match nothing
    unless they name a directory. No distributed runner takes a bare name in the working directory,
    so failing would be a false alarm."""
    check_state = FileBasedSink._check_state_for_finalize_write

    def check_state_in_working_directory(sink: Any, *arguments: Any, **options: Any) -> Any:
        try:
            return check_state(sink, *arguments, **options)
        except BeamIOError:
            prefix = sink.file_path_prefix.get()
            if os.path.dirname(prefix):
                raise
        anchored = copy.copy(sink)
        anchored.file_path_prefix = StaticValueProvider(str, os.path.join(os.curdir, prefix))
        return check_state(anchored, *arguments, **options)

    FileBasedSink._check_state_for_finalize_write = check_state_in_working_directory
