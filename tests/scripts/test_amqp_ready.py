"""The probe of pods that serve a queue, on connections of this process."""

import socket

import pytest

import amqp_ready


@pytest.fixture
def broker():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()


def probe(monkeypatch, broker, meanwhile=lambda: None):
    monkeypatch.setattr(amqp_ready.time, "sleep", lambda _: meanwhile())
    return amqp_ready.has_lasting_connection(f"rabbit://user:password@broker:{broker[1]}/")


def test_it_passes_only_while_a_connection_is_held(monkeypatch, broker):
    assert not probe(monkeypatch, broker)
    with socket.create_connection(broker):
        assert probe(monkeypatch, broker)


def test_a_worker_that_keeps_connecting_anew_does_not_pass(monkeypatch, broker):
    with socket.create_connection(broker) as first, socket.socket() as second:

        def fail_and_fork():
            second.connect(broker)
            first.close()

        assert not probe(monkeypatch, broker, fail_and_fork)
