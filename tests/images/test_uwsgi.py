"""The real uWSGI, with the arguments that forgec renders."""

import json
import os
import subprocess

import pytest

from pod_files import example, render
from testbed import images, pins

RECORDS = 10_000
# It stops uWSGI once it has written its records.
APPLICATION = f"""
import json, logging, os, signal, subprocess, sys, time

logging.basicConfig(format="%(message)s", level=logging.INFO)
for number in range({RECORDS}):
    logging.info(json.dumps({{"text": "x" * (900 if number % 50 else 20_000)}}))
logging.info(json.dumps({{"child": subprocess.check_output([sys.executable, "-c", "print('Python')"], text=True)}}))
time.sleep(1)
os.kill(os.getppid(), signal.SIGQUIT)
application = None
"""


@pytest.mark.parametrize(("service", "release"), [pair for pair in pins.releases() if pair[0] == "keystone"])
def test_a_burst_of_log_records_arrives_whole_and_a_library_can_start_python(service, release, tmp_path):
    (deployment,) = [item for item in render(example(service, release)) if item["kind"] == "Deployment"]
    command = deployment["spec"]["template"]["spec"]["containers"][0]["command"]
    replaced = ("--http=", "--module=", "--processes=")
    arguments = [word for word in command[command.index("uwsgi") + 1 :] if not word.startswith(replaced)]
    (tmp_path / "burst.py").write_text(APPLICATION)
    programs = images.service_python(service, release).parent

    own = [f"--socket={tmp_path}/socket", f"--wsgi-file={tmp_path}/burst.py"]
    environment = {"PATH": f"{programs}:{os.defpath}"}
    done = subprocess.run([programs / "uwsgi", *arguments, *own], env=environment, capture_output=True, timeout=60)
    records = [json.loads(line) for line in done.stdout.splitlines() if line.startswith(b"{")]
    assert (len(records), records[-1]) == (RECORDS + 1, {"child": "Python\n"})
