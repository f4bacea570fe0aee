"""switch_nodes.py BROKER LABEL POD...: restart a broker's nodes together when the protocol between them changes.

LABEL names the protocol. Nodes with different ones cannot join each other, so the StatefulSet would wait for ever after
it has replaced the first.
"""

import json
import ssl
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any

ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")


def call(method: str, path: str, body: object = None, api: str = "api/v1") -> Any:
    """The result is None for an object that does not exist."""
    namespace, token = (ACCOUNT / "namespace").read_text(), (ACCOUNT / "token").read_text()
    content_type = "application/merge-patch+json" if method == "PATCH" else "application/json"
    request = urllib.request.Request(
        f"https://kubernetes.default.svc/{api}/namespaces/{namespace}/{path}",
        method=method,
        data=None if body is None else json.dumps(body).encode(),
        headers={"Authorization": f"Bearer {token}", "Content-Type": content_type},
    )
    context = ssl.create_default_context(cafile=ACCOUNT / "ca.crt")
    try:
        with urllib.request.urlopen(request, timeout=30, context=context) as response:
            return json.load(response)
    except urllib.error.HTTPError as error:
        if error.code == 404:
            return None
        raise


def old_nodes(broker: str, label: str, names: list[str]) -> list[str]:
    """Wait until a new node runs, which shows that the others can be replaced too."""
    while True:
        template = call("GET", f"rabbitmqclusters/{broker}", api="apis/rabbitmq.com/v1beta1")
        for key in ("spec", "override", "statefulSet", "spec", "template", "metadata", "labels"):
            template = template.get(key, {})
        pods = [pod for name in names if (pod := call("GET", f"pods/{name}"))]
        old = [pod for pod in pods if pod["metadata"]["labels"].get(label) != template.get(label)]
        if not old or any(pod["status"]["phase"] == "Running" for pod in pods if pod not in old):
            return [pod["metadata"]["name"] for pod in old]
        print("Waiting for the operator to replace the first node", flush=True)
        time.sleep(2)


if __name__ == "__main__":
    nodes = old_nodes(sys.argv[1], sys.argv[2], sys.argv[3:])
    # Without this label, a node would refuse to stop while its queues need it for their quorum.
    for node in nodes:
        call("PATCH", f"pods/{node}", {"metadata": {"labels": {"skipPreStopChecks": "true"}}})
    if nodes:
        time.sleep(5)  # The kubelet writes the label into a file of the pod.
    # A node that has missed the label holds its clients' calls until it is killed. Confirmed messages are on its disk.
    for node in nodes:
        call("DELETE", f"pods/{node}", {"gracePeriodSeconds": 10})
        print(f"Deleted {node}")
