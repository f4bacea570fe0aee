"""publish_ca.py FILE NAME: copy a file into the key `ca.crt` of a ConfigMap."""

import json
import ssl
import sys
import urllib.request
from pathlib import Path

account = Path("/var/run/secrets/kubernetes.io/serviceaccount")
namespace, token = (account / "namespace").read_text(), (account / "token").read_text()
request = urllib.request.Request(
    f"https://kubernetes.default.svc/api/v1/namespaces/{namespace}/configmaps/{sys.argv[2]}",
    method="PATCH",
    data=json.dumps({"data": {"ca.crt": Path(sys.argv[1]).read_text()}}).encode(),
    headers={"Authorization": f"Bearer {token}", "Content-Type": "application/merge-patch+json"},
)
urllib.request.urlopen(request, timeout=30, context=ssl.create_default_context(cafile=account / "ca.crt"))
