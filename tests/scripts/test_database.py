from contextlib import nullcontext
from types import SimpleNamespace

import pymysql
import pytest

import database


@pytest.fixture
def schema(monkeypatch):
    connection = SimpleNamespace(cursor=nullcontext)
    monkeypatch.setattr(database.Database, "connect", lambda _: nullcontext(connection))
    monkeypatch.setattr(database.time, "sleep", lambda _: None)
    return database.Database("mysql://unused", "unused")


def failing(*codes):
    """Work that fails with each of these errors in turn, and then succeeds."""
    remaining = list(codes)

    def work(_):
        if remaining:
            raise pymysql.OperationalError(remaining.pop(0), "refused")
        return "done"

    return work


def test_work_that_loses_a_galera_conflict_is_done_again(schema):
    assert schema.attempt(failing(1213, 1213)) == "done"


@pytest.mark.parametrize("codes", [[2013], [1213] * database.TRIES])
def test_another_error_or_an_endless_conflict_is_raised(schema, codes):
    with pytest.raises(pymysql.OperationalError):
        schema.attempt(failing(*codes))
