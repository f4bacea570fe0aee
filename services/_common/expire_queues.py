"""expire_queues.py POLICY PATTERN: make the broker delete matching queues that have had no consumer for a long time.

oslo.messaging names some queues after the pod or the process that reads them. They are quorum queues, which RabbitMQ
never deletes by itself, so each replaced pod would leave some behind.
"""

import base64
import json
import os
import sys
import time
import urllib.request
from urllib.parse import quote, unquote, urlsplit

MANAGEMENT_PORT = 15672
# oslo.messaging keeps its own reply queues for the same time.
UNUSED_SECONDS = 1800


def set_policy(transport_url: str, name: str, pattern: str) -> None:
    """Set an operator policy, which applies on top of the user's policies. An ordinary policy would override them."""
    broker = urlsplit(transport_url)
    login = f"{unquote(broker.username or '')}:{unquote(broker.password or '')}"
    vhost = quote(unquote(broker.path.removeprefix("/")) or "/", safe="")
    policy = {"pattern": pattern, "apply-to": "queues", "definition": {"expires": UNUSED_SECONDS * 1000}}
    request = urllib.request.Request(
        f"http://{broker.hostname}:{MANAGEMENT_PORT}/api/operator-policies/{vhost}/{name}",
        json.dumps(policy).encode(),
        {"Content-Type": "application/json", "Authorization": f"Basic {base64.b64encode(login.encode()).decode()}"},
        method="PUT",
    )
    urllib.request.urlopen(request, timeout=30).close()


if __name__ == "__main__":
    while True:
        try:
            set_policy(os.environ["TRANSPORT_URL"], *sys.argv[1:])
            break
        except OSError as error:
            print(f"Waiting for the broker: {error}")
            time.sleep(10)
