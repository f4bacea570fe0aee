"""Call an OpenStack API at its internal URL, as the user in the variables LOGIN and LOGIN_PASSWORD.

LOGIN is a JSON object with keystoneauth's options for a password login.
"""

import json
import os
from typing import Any

from keystoneauth1 import adapter, identity, session

Object = dict[str, Any]


def client(url: str, headers: dict[str, str] | None = None) -> adapter.Adapter:
    login = json.loads(os.environ["LOGIN"])
    options = ("auth_url", "username", "project_name", "user_domain_name", "project_domain_name")
    password = identity.v3.Password(password=os.environ["LOGIN_PASSWORD"], **{name: login[name] for name in options})
    own_session = session.Session(password, timeout=60, verify=os.environ.get("OS_CACERT", True))
    return adapter.Adapter(own_session, endpoint_override=url, additional_headers=headers)


def compute(url: str) -> adapter.Adapter:
    # From this version on, services have UUIDs, and an instance can be migrated without naming a host.
    return client(url, {"OpenStack-API-Version": "compute 2.56"})
