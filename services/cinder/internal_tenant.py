"""internal_tenant.py URL USER PROJECT DOMAIN COMMAND...: look up Cinder's internal tenant, and run the command.

The internal tenant is the user and the project that own cached images. Cinder needs their IDs in its config, and the
IDs exist only after Keystone has created the account.
"""

import json
import os
import ssl
import sys
import urllib.request

if __name__ == "__main__":
    url, user, project, domain, *command = sys.argv[1:]
    # Each `$` in the variable is doubled for oslo.config.
    password = os.environ["OS_SERVICE_USER__PASSWORD"].replace("$$", "$")
    identity = {
        "methods": ["password"],
        "password": {"user": {"name": user, "domain": {"name": domain}, "password": password}},
    }
    login = {"auth": {"identity": identity, "scope": {"project": {"name": project, "domain": {"name": domain}}}}}
    request = urllib.request.Request(
        f"{url}/auth/tokens", json.dumps(login).encode(), {"Content-Type": "application/json"}
    )
    tls = ssl.create_default_context(cafile=os.environ.get("OS_CACERT"))
    with urllib.request.urlopen(request, timeout=30, context=tls) as response:
        token = json.load(response)["token"]
    os.environ["OS_DEFAULT__CINDER_INTERNAL_TENANT_USER_ID"] = token["user"]["id"]
    os.environ["OS_DEFAULT__CINDER_INTERNAL_TENANT_PROJECT_ID"] = token["project"]["id"]
    os.execvp(command[0], command)
