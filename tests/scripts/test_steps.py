"""How a descriptor's commands are run."""

import argparse
from datetime import UTC, datetime

import pytest

import steps


def run(*options):
    parser = argparse.ArgumentParser()
    steps.add_options(parser, "run")
    steps.Runner(60).run(parser.parse_args(options).run, "TaskFailed")


def test_an_age_becomes_a_date_and_other_braces_stay():
    now = datetime(2026, 3, 1, tzinfo=UTC)
    assert steps.expand_dates("--before={days-ago:1:%d-%m-%Y}", now) == "--before=28-02-2026"
    assert steps.expand_dates("{scheme}://{hostname}", now) == "{scheme}://{hostname}"


def test_a_status_is_accepted_only_for_the_step_before_it():
    with pytest.raises(steps.StepFailedError, match="`sh -c 'true; exit 3'` exited with status 3"):
        run("--run=sh -c 'exit 3'", "--accept=0,3", "--run=sh -c 'true; exit 3'")


def test_a_step_repeats_while_it_has_more_to_do(tmp_path):
    log = tmp_path / "log"
    run(f"--run=sh -c 'echo >> {log}; test $(wc -l < {log}) = 3'", "--repeat=1")
    assert log.read_text() == "\n" * 3
