"""The plugin that waits for the database, as a pod has it, under the real oslo.db. A socket plays the server."""

import json
import subprocess

import pytest

from pod_files import example, mount, render, variables
from testbed import images, pins

# It prints how often each of two requests tried to connect. The server sends the given error in place of its
# greeting, or as its answer to a query.
TWO_REQUESTS = """
import contextlib, socket, struct, sys, threading
import wait_for_database
from oslo_config import cfg
from oslo_db import options
from oslo_db.sqlalchemy import engines
from oslo_db.exception import DBError
from sqlalchemy.exc import OperationalError

wait_for_database.PATIENCE_SECONDS, wait_for_database.PAUSE_SECONDS = 2, 0.01
server = socket.socket(socket.AF_UNIX)
server.bind("socket")
server.listen()
attempts = []

ERROR = struct.pack("<BH", 255, int(sys.argv[2])) + b"#08S01refused"
GREETING = b"\\x0a11.8.0-MariaDB\\0" + struct.pack("<I9sHBHHB10s13s", 1, b"", 0x8200, 45, 0, 0, 21, b"", b"")
OK = bytes(7)

def packet(number, content):
    return struct.pack("<I", number << 24 | len(content)) + content

def answer(client):
    client.sendall(packet(0, GREETING if sys.argv[3] == "query" else ERROR))
    while request := client.recv(4096):
        client.sendall(packet(request[3] + 1, ERROR if b"SELECT" in request else OK))

def serve():
    while True:
        client, _ = server.accept()
        attempts[-1] += 1
        threading.Thread(target=answer, args=[client], daemon=True).start()

threading.Thread(target=serve, daemon=True).start()
options.set_defaults(cfg.CONF)
cfg.CONF(["--config-dir", sys.argv[1]])
url = "mysql+pymysql://user@/schema?unix_socket=socket"
engine = engines.create_engine(url, connection_parameters=cfg.CONF.database.connection_parameters, max_retries=0)
for _ in range(2):
    attempts.append(0)
    with contextlib.suppress(DBError, OperationalError):
        engine.connect()
print(attempts)
"""
SHUTTING_DOWN, ACCESS_DENIED, LOCK_TIMEOUT = 1053, 1045, 1205


@pytest.fixture(params=[release for service, release in pins.releases() if service == "keystone"])
def attempts(request, tmp_path):
    objects = render(example("keystone", request.param))
    (pod,) = [item["spec"]["template"]["spec"] for item in objects if item["kind"] == "Deployment"]
    container = pod["containers"][0]
    mount(objects, pod, container, tmp_path)
    environment = {"PYTHONPATH": f"{tmp_path}{variables(container, lambda *_: '')['PYTHONPATH']}"}
    (config,) = tmp_path.glob("**/keystone.conf")

    def run(error, moment):
        python = images.service_python("keystone", request.param)
        command = [python, "-c", TWO_REQUESTS, config.parent, str(error), moment]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=60)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


@pytest.mark.parametrize(("error", "moment"), [(SHUTTING_DOWN, "greeting"), (LOCK_TIMEOUT, "query")])
def test_a_request_waits_for_a_server_that_is_away_but_not_after_a_long_outage(attempts, error, moment):
    first, second = attempts(error, moment)
    assert first > 1
    assert second == 1


def test_a_refused_login_fails_at_once(attempts):
    assert attempts(ACCESS_DENIED, "greeting") == [1, 1]
