"""What happens under a version of Beam that Lowtide was not tested with."""

import apache_beam
import pytest
from apache_beam.runners.worker import bundle_processor

from lowtide._native import InputError
from lowtide.runner import versions


@pytest.mark.parametrize(
    ("version", "warns"), [("2.68.0", True), ("2.69.0", False), ("2.100.0.dev0", True)]
)
def test_a_version_outside_the_tested_range_gets_a_warning(monkeypatch, capsys, version, warns):
    monkeypatch.setattr(apache_beam, "__version__", version)
    versions.check()
    assert (f"Beam {version} is outside" in capsys.readouterr().err) == warns


def test_a_private_name_that_has_gone_is_named(monkeypatch):
    monkeypatch.delattr(bundle_processor, "TimerInfo")
    with pytest.raises(InputError, match=r"has no .*bundle_processor\.TimerInfo.*pip install"):
        versions.check()
