"""Tests as a team has them. The end of each name says how pytest must report it."""

import logging
import os
import time
import unittest
from unittest import mock

import apache_beam as beam
import pytest
from apache_beam.io import fileio
from apache_beam.testing.test_pipeline import TestPipeline as Pipeline
from apache_beam.testing.util import BeamAssertException, assert_that, equal_to


def check(items, act, expected):
    with Pipeline() as p:
        assert_that(p | beam.Create(items) | "Act" >> beam.Map(act), equal_to(expected))


def rate():
    return 1


def price(text):
    return int(text) * rate()


class Cases(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.items = ["1"]

    def setUp(self):
        self.checked = False
        patcher = mock.patch(f"{__name__}.rate", return_value=3)
        patcher.start()
        self.addCleanup(patcher.stop)

    def tearDown(self):
        assert self.checked

    def test_with_set_up_and_a_mock_passed(self):
        check(self.items, price, [3])
        self.checked = True

    def test_tear_down_failed(self):
        check(self.items, int, [1])

    def test_expected_errors_passed(self):
        with self.assertRaisesRegex(ValueError, r"^invalid literal.* \[while running 'Act'\]$"):
            check(["x"], int, [])
        with self.assertRaisesRegex(BeamAssertException, "Failed assert"):
            check([1], abs, [2])
        check([1], abs, [1])
        self.checked = True


class Outcomes(unittest.TestCase):
    def test_subtests_passed(self):
        for number in (1, 2):
            with self.subTest(number=number):
                check([number], abs, [number])

    def test_subtests_failed(self):
        for number in (-1, 2):
            with self.subTest(number=number):
                check([number], abs, [number])

    def test_another_error_than_expected_failed(self):
        with self.assertRaises(KeyError):
            check(["x"], int, [])

    @unittest.expectedFailure
    def test_known_bug_xfailed(self):
        check([1], abs, [2])

    @unittest.expectedFailure
    def test_unexpected_success_failed(self):
        check([1], abs, [1])

    @unittest.skip("needs a cloud project")
    def test_decorator_skipped(self):
        self.fail()

    def test_after_a_pipeline_skipped(self):
        check([1], abs, [1])
        self.skipTest("the rest needs a cloud project")


class PipelineInSetUpClass(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.numbers = [-1, -2] | beam.Map(abs)

    def test_first_passed(self):
        self.assertCountEqual(self.numbers, [1, 2])

    def test_second_passed(self):
        self.assertEqual(sum(self.numbers), 3)


@pytest.mark.parametrize("text", ["a b::c", "é/[0]"])
def test_parameters_passed(text):
    check([text], len, [len(text)])


def test_fixtures_passed(tmp_path, caplog, capsys, monkeypatch, request):
    def act(_):
        print("printed")
        logging.getLogger("job").warning("logged")
        (tmp_path / "out").write_text("written")
        return os.environ["SHOP"]

    monkeypatch.setenv("SHOP", request.config.getoption("shop"))
    check([1], act, ["north"])
    assert "printed" in capsys.readouterr().out
    assert "logged" in caplog.messages
    assert (tmp_path / "out").read_text() == "written"


def test_in_its_own_folder_passed(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    check([1], lambda _: os.write(1, b"raw"), [3])
    assert "raw" in capfd.readouterr().out


def test_matching_files_passed(tmp_path):
    for name in ("new", "old"):
        (tmp_path / name).write_text(name)
    os.utime(tmp_path / "old", (5, 5))
    with Pipeline() as p:
        files = p | fileio.MatchFiles(f"{tmp_path}/*") | beam.Reshuffle()
        ages = files | beam.Map(lambda file: file.last_updated_in_seconds - time.time())
        assert_that(ages | beam.Map(lambda age: -1e6 < age < 1e6), equal_to([True, False]))


def read_settings(_):
    with open("settings.txt") as file:
        return file.read()


@mock.patch("os.makedirs")
def test_mocks_of_the_standard_library_passed(_, tmp_path):
    (tmp_path / "kept").write_text("kept")
    with mock.patch("builtins.open", mock.mock_open(read_data="mocked")):
        check([1], read_settings, ["mocked"])
    assert (tmp_path / "kept").read_text() == "kept"


def test_error_from_run_passed():
    p = beam.Pipeline()
    p | beam.Create([0]) | beam.Map(lambda number: 1 / number)
    with pytest.raises(ZeroDivisionError, match="division by zero"):
        p.run()


def test_swallowed_assertion_failed():
    try:
        check([1], abs, [2])
    except Exception:
        return


def test_without_a_pipeline_passed():
    assert rate() == 1


def test_without_a_pipeline_failed():
    assert rate() == 2


def test_before_a_pipeline_skipped():
    pytest.importorskip("no_such_module")


@pytest.mark.xfail(raises=ValueError, strict=True)
def test_mark_xfailed():
    check(["x"], int, [])


@pytest.mark.xfail(raises=KeyError)
def test_mark_for_another_error_failed():
    check(["x"], int, [])


@pytest.mark.xfail(reason="mended")
def test_mark_xpassed():
    check([1], abs, [1])


@pytest.mark.xfail(strict=True)
def test_strict_mark_failed():
    check([1], abs, [1])


@pytest.mark.xfail(strict=True)
def test_hang_xfailed():
    check([1], lambda _: time.sleep(1e13), [])


@pytest.mark.xfail
@pytest.mark.lowtide(feeds={"orders": "no_such_file.txt"})
def test_mark_with_bad_input_failed():
    check([1], abs, [1])


@pytest.mark.no_lowtide
def test_left_out_passed():
    with beam.Pipeline("FnApiRunner") as p:
        p | beam.Create([1])
    assert type(p.runner).__name__ == "FnApiRunner"
