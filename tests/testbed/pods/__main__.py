"""Keeps the nodes ready, and runs every pod that the scheduler gives them."""

import logging
import os
import sys
import threading
import time

from ..api import Api, Object
from ..layout import NODE_NAME
from ..net import INSIDE
from ..objects import make
from . import exec_server
from .host import node_address
from .mirror import Mirror
from .network import Network
from .pod import Pod
from .volumes import Sources

# The real cores are shared, so requests would only keep a Standard plane from being scheduled.
CAPACITY = {"cpu": "256", "memory": "1Ti", "ephemeral-storage": "1Ti", "pods": "240"}
HEARTBEAT_SECONDS = 10


def keep_nodes_ready(api: Api) -> None:
    first = make("v1", "Node", NODE_NAME)
    first["metadata"]["labels"] = {"kubernetes.io/hostname": NODE_NAME, "kubernetes.io/os": "linux"}
    api.apply(first)
    while True:
        try:
            for node in api.items("Node"):
                api.patch({"apiVersion": "v1", "kind": "Node", **node}, {"status": status_of(node)}, "status")
        except OSError:
            logging.exception("the heartbeat failed")
        time.sleep(HEARTBEAT_SECONDS)


def status_of(node: Object) -> Object:
    heartbeat = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    return {
        "capacity": CAPACITY,
        "allocatable": CAPACITY,
        "addresses": [{"type": "InternalIP", "address": node_address(node)}],
        "conditions": [{"type": "Ready", "status": "True", "lastHeartbeatTime": heartbeat}],
    }


def main() -> None:
    api = Api()
    sources, network = Sources(api), Network()
    pods: dict[str, Pod] = {}

    def on_change(obj: Object, is_gone: bool) -> None:
        uid = obj["metadata"]["uid"]
        if uid not in pods and obj["spec"].get("nodeName"):
            pods[uid] = Pod(api, obj, sources, network)
            threading.Thread(target=pods[uid].run, daemon=True).start()
        if uid in pods and is_gone:
            pods.pop(uid).delete(0)
        elif uid in pods and "deletionTimestamp" in obj["metadata"]:
            pods[uid].delete(obj["metadata"].get("deletionGracePeriodSeconds", 0))
        elif uid in pods:
            pods[uid].set_labels(obj["metadata"].get("labels", {}))

    Mirror("Pod", on_change)
    threading.Thread(target=exec_server.serve, daemon=True).start()
    keep_nodes_ready(api)


if __name__ == "__main__":
    if INSIDE not in os.environ:
        sys.exit("the pod runner runs only inside the node")
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    main()
