"""Lets Beam's file sink be retried when its output is a bare name in the working directory.

A retry looks for the files that the first attempt renamed, but Beam's patterns match nothing unless
they name a directory. No distributed runner takes such a path, so failing would be a false alarm.
"""

from __future__ import annotations

import copy
import os
from typing import Any

from apache_beam.io.filebasedsink import FileBasedSink
from apache_beam.io.filesystem import BeamIOError
from apache_beam.options.value_provider import StaticValueProvider


def allow_retries_with_bare_names() -> None:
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
