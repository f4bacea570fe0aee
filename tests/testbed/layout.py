"""Where the test bed keeps its files, and the addresses inside its network namespace."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
PROJECT = PACKAGE.parent.parent

CACHE = Path(os.environ.get("FORGEC_TESTBED") or Path.home() / ".cache/forgec-testbed").resolve()
VENV = CACHE / "venv"
PYTHON = VENV / "bin/python"
PATH = f"{VENV}/bin:{CACHE}/bin:/usr/sbin:/usr/bin:/sbin:/bin:{CACHE}/conda/bin"

# Everything below STATE belongs to one cluster and goes with it.
STATE = CACHE / "state"
LOGS = STATE / "log"
PKI = STATE / "pki"
VOLUMES = STATE / "volumes"
KUBECONFIG = STATE / "admin.conf"
OPERATORS = STATE / "operators"

NETNS = "testbed"
NODE_NAME = "node1"
NODE_IP = "10.99.0.1"
POD_CIDR = "10.244.0.0/24"
API_PORT = 6443
GATEWAY_DOMAIN = "cloud.test"
SHARED_NAMESPACE = "shared-services"


def tool(name: str) -> str:
    """The path of a program. What install.sh put into the cache wins over the machine's own."""
    for folder in (CACHE / "bin", CACHE / "conda/bin", CACHE / "rabbitmq/bin", *map(Path, PATH.split(":"))):
        if os.access(folder / name, os.X_OK):
            return str(folder / name)
    raise FileNotFoundError(f"{name} is missing: run {PACKAGE / 'install.sh'}")
