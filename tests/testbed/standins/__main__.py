"""Runs every stand-in, each in a thread of its own, inside the node."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable

from .. import evidence
from ..api import Api
from ..net import INSIDE
from .base import StandIn
from .cert_manager import CertManagerStandIn
from .korc import KorcStandIn
from .mariadb import MariaDBStandIn
from .mariadb_backup import BackupStandIn
from .mariadb_sql import SqlStandIn
from .memcached import MemcachedStandIn
from .openbao import OpenBaoStandIn
from .rabbitmq import RabbitmqStandIn
from .storage import StorageStandIn

STAND_INS: list[Callable[[Api], StandIn]] = [
    CertManagerStandIn,
    MariaDBStandIn,
    SqlStandIn,
    BackupStandIn,
    MemcachedStandIn,
    KorcStandIn,
    OpenBaoStandIn,
    RabbitmqStandIn,
    StorageStandIn,
]


def repeat(step: Callable[[], None]) -> None:
    while True:
        try:
            step()
        except Exception:
            logging.exception("a pass failed")
        time.sleep(1)


if __name__ == "__main__":
    if INSIDE not in os.environ:
        sys.exit("the stand-ins run only inside the node")
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    for stand_in in STAND_INS:
        threading.Thread(target=repeat, args=[stand_in(Api()).poll], daemon=True).start()
    repeat(evidence.link_pod_logs)
