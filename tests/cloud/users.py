"""People who use the cloud: each has a project of their own."""

import json
import sys
import tempfile
import uuid
from functools import cached_property
from pathlib import Path

from live.cloud import call, token_request, url

BROWSER = [sys.executable, "-I", str(Path(__file__).with_name("browser.py"))]
PASSWORD = "correct horse"


def keystone(path):
    return url("keystone", f"/v3/{path}")


def browse(cluster, user, password, pages=None):
    orders = {"url": url("horizon", ""), "user": user, "password": password, "pages": pages}
    return json.loads(cluster.run(BROWSER, stdin=json.dumps(orders), timeout=1200).stdout)


class User:
    def __init__(self, cloud, role="member"):
        self.cloud, self.name = cloud, f"user-{uuid.uuid4().hex[:8]}"
        admin = cloud.token()
        self.project = cloud.json("POST", keystone("projects"), admin, {"project": {"name": self.name}})["project"][
            "id"
        ]
        user = {"name": self.name, "password": PASSWORD, "default_project_id": self.project}
        self.id = cloud.json("POST", keystone("users"), admin, {"user": user})["user"]["id"]
        (found,) = cloud.json("GET", keystone(f"roles?name={role}"), admin)["roles"]
        self.assignment = keystone(f"projects/{self.project}/users/{self.id}/roles/{found['id']}")
        cloud.json("PUT", self.assignment, admin)

    def token(self):
        answer = self.cloud.send(token_request({"id": self.id, "password": PASSWORD}))
        assert answer["status"] == 201, answer
        return answer["headers"]["X-Subject-Token"]

    def browse(self, pages=None):
        return browse(self.cloud.cluster, self.name, PASSWORD, pages)

    @cached_property
    def openrc(self):
        return self.browse(pages=[])["openrc"]

    def openstack(self, *arguments):
        """The real client, after sourcing the openrc file from Horizon and typing the password."""
        with tempfile.NamedTemporaryFile("w") as openrc:
            openrc.write(self.openrc)
            openrc.flush()
            shell = ["bash", "-c", '. "$0" > /dev/null; exec openstack "$@"', openrc.name]
            output = self.cloud.cluster.run([*shell, *arguments], stdin=f"{PASSWORD}\n", timeout=400).stdout
        return json.loads(output) if "json" in arguments else output


def statuses(cloud, token, targets, times=6):
    """What the APIs answer. Each is asked often enough to reach all of its pods."""
    return {cloud.send(call("GET", target, token))["status"] for target in targets for _ in range(times)}
