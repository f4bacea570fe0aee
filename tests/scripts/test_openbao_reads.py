"""A standby node of OpenBao can be a moment behind. A list of answers stands in for it."""

import itertools

import pytest

import openbao

NEW = {"key": "new"}
OLD, CURRENT = ((200, {"data": {"data": data}}) for data in ({"key": "old"}, NEW))
MISSING, UNKNOWN_TOKEN = (404, {"errors": []}), (403, {"errors": ["permission denied"]})


@pytest.fixture
def answer(monkeypatch):
    def with_these(answers):
        remaining, clock = iter(answers), itertools.count()
        monkeypatch.setenv("BAO_KV_MOUNT", "kv")
        monkeypatch.setattr(openbao, "_login", lambda: "token")
        monkeypatch.setattr(openbao, "_call", lambda *_, token: next(remaining))
        monkeypatch.setattr(openbao.time, "monotonic", lambda: next(clock))
        monkeypatch.setattr(openbao.time, "sleep", lambda _: None)

    return with_these


def test_a_write_shows_once_the_standby_has_caught_up(answer):
    answer([UNKNOWN_TOKEN, MISSING, OLD, CURRENT])
    assert openbao.shows("path", NEW)


def test_a_write_that_never_arrives_does_not_show(answer):
    answer(itertools.repeat(OLD))
    assert not openbao.shows("path", NEW)


def test_a_lasting_refusal_is_not_taken_for_a_missing_entry(answer):
    answer(itertools.repeat(UNKNOWN_TOKEN))
    with pytest.raises(openbao.OpenBaoError, match="403"):
        openbao.read("path")
