"""check.py REGION APIS: log in as an ordinary user, and list something from each API of a JSON list.

Every API is asked, so that the log names all that fail. An API that names no request is asked for its root.
"""

import json
import sys
import time
from typing import Any

from keystoneauth1 import exceptions

import openstack_api
import steps


def check(region: str, api: dict[str, Any]) -> None:
    client = openstack_api.client(api["url"], api["request"].get("headers"))
    # Users find a service in the catalog, whichever of its URLs this check then calls.
    login: Any = client.session.auth
    catalog = login.get_access(client.session).service_catalog
    catalog.url_for(service_type=api["type"], interface="public", region_name=region)
    url = api["url"] + api["request"].get("path", "")
    client.get(url.replace("%(project_id)s", client.get_project_id()))


def main(region: str, apis: str) -> int:
    failures = []
    for api in json.loads(apis):
        began = time.monotonic()
        try:
            check(region, api)
            print(f"{api['name']} answered after {time.monotonic() - began:.1f} s.")
        except exceptions.ClientException as error:
            failures.append(f"{api['name']}: {error}")
    if failures:
        steps.report("CheckFailed", "; ".join(failures))
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
