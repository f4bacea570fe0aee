"""`forgec diff` against a real API server, its workflow against actionlint, and the live suite's judge of it."""

import copy
import json
import subprocess
import uuid

import pytest

import api_server
from live.plan import Plan
from planes import Plane
from programs import forgec, run

PLANE = {"apiVersion": "c5c3.io/v1alpha1", "kind": "ControlPlane", "metadata": {"name": "cloud"}}
LABEL = [
    {"op": "add", "path": f"/spec/{labels_path}/tier", "value": "a"}
    for labels_path in ("selector/matchLabels", "template/metadata/labels")
]


def put(path, value):
    return [{"op": "add", "path": path, "value": value}]


def land(root):
    run(forgec(), "-C", root, "render")
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Change"]):
        subprocess.run(["git", *identity, *command], cwd=root, check=True)


def diff(root):
    return run(forgec(), "-C", root, "diff", "--format=json").stdout


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with api_server.start(tmp_path_factory.mktemp("kubernetes")) as api:
        api.create_namespace("openstack")
        yield api


@pytest.fixture(scope="module")
def production(rendered, tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    subprocess.run(["cp", "-R", rendered("production").root / "environments", root], check=True)
    (root / "environments/production/environment.yaml").unlink()
    land(root)
    return Plane(root, "production"), Plane(root, "production").objects()


@pytest.mark.parametrize(
    ("kind", "name", "patch", "blocked"),
    [
        ("Deployment", "cloud-glance", LABEL, True),
        ("Deployment", "cloud-glance", LABEL[1:], False),
        ("DaemonSet", "hypervisors-ovn-controller", LABEL, True),
        ("StatefulSet", "ovn-nb", put("/spec/podManagementPolicy", "OrderedReady"), True),
        ("StatefulSet", "ovn-nb", put("/spec/volumeClaimTemplates/0/spec/resources/requests/storage", "9Ti"), True),
        ("StatefulSet", "ovn-nb", put("/spec/minReadySeconds", 5), False),
        ("PersistentVolumeClaim", "ovn-backup", put("/spec/accessModes", ["ReadWriteMany"]), True),
        ("RoleBinding", "cloud-glance-db-sync", put("/roleRef/name", "other"), True),
        ("Endpoint", "cloud-glance-public", put("/spec/resource/serviceRef", "other"), True),
        ("Endpoint", "cloud-glance-public", put("/spec/resource/url", "https://other.test"), False),
        ("RoleAssignment", "cloud-glance-service", put("/spec/resource/roleRef", "other"), True),
    ],
)
def test_a_change_is_blocked_exactly_when_the_server_refuses_it(api, production, kind, name, patch, blocked):
    plane, committed = production

    def find(objects):
        return json.dumps(next(item for item in objects if (item["kind"], item["metadata"]["name"]) == (kind, name)))

    api.apply(find(committed), dry_run=False).raise_for_status()
    patches = [{"target": {"kind": kind, "name": name}, "patch": json.dumps(patch)}]
    settings = {"apiVersion": "forgec.dev/v1alpha1", "kind": "Environment", "spec": {"patches": patches}}
    (plane.root / "environments/production/environment.yaml").write_text(json.dumps(settings))
    effects = json.loads(diff(plane.root))["environments"][0]["effects"]
    run(forgec(), "-C", plane.root, "render")

    assert api.apply(find(plane.objects())).status_code == (422 if blocked else 200)
    assert [effect["object"] for effect in effects if effect["kind"] == "blocked"] == [
        f"{kind}/openstack/{name}"
    ] * blocked


def test_the_workflow_of_a_new_project_passes_actionlint(tmp_path):
    run(forgec(), "init", tmp_path)
    workflow = tmp_path / ".github/workflows/forgec.yaml"
    run("actionlint", workflow)
    workflow.write_text(workflow.read_text().replace("steps.diff.", "steps.other."))
    assert "other" in run("actionlint", workflow, status=1).stdout


class Model:
    """As much of Flux and the Deployment controller as `Plan` looks at."""

    def __init__(self):
        self.objects, self.pods = {}, {}

    def apply(self, objects):
        old, self.objects = self.objects, {}
        for item in copy.deepcopy(objects):
            key, metadata = (item["apiVersion"], item["kind"], item["metadata"]["name"]), item["metadata"]
            before = old.get(key, {"metadata": {"uid": str(uuid.uuid4())}, "spec": {}})
            metadata |= {"uid": before["metadata"]["uid"], "managedFields": [{"manager": "kustomize-controller"}]}
            self.objects[key] = item
            if item["kind"] == "Deployment":
                self.scale(item, before["spec"].get("template") != item["spec"]["template"])
        annotation = "kustomize.toolkit.fluxcd.io/prune"
        orphans = {
            key: item for key, item in old.items() if item["metadata"]["annotations"].get(annotation) == "disabled"
        }
        self.objects = orphans | self.objects
        entries = [{"id": f"__{version.rpartition('/')[0]}_{kind}"} for version, kind, _ in self.objects]
        self.items("Kustomization")[0]["status"] = {"inventory": {"entries": entries}}

    def scale(self, deployment, rolls):
        name, spec = deployment["metadata"]["name"], deployment["spec"]
        revision, pods = self.pods.get(name, (0, []))
        metadata = {"namespace": "openstack", **spec["template"]["metadata"]}
        new = [{"metadata": {**metadata, "uid": str(uuid.uuid4())}} for _ in range(spec["replicas"])]
        self.pods[name] = revision + rolls, (new if rolls else pods + new)[: spec["replicas"]]
        deployment["metadata"]["annotations"]["deployment.kubernetes.io/revision"] = str(revision + rolls)

    def items(self, kind, namespace=None, labels=""):
        if kind == "Pod":
            return [
                pod for deployment in self.items("Deployment") for pod in self.pods[deployment["metadata"]["name"]][1]
            ]
        return [item for item in self.objects.values() if item["kind"] == kind.split(".")[0]]


def test_the_live_suites_judge_passes_the_diff_and_notices_each_effect_that_is_left_out(tmp_path):
    def write(release, replicas, services):
        sizing = {"keystone": {"api": {"replicas": replicas}}}
        spec = {"openStackRelease": release, "sizing": sizing, "services": services}
        metadata = {"name": "cloud", "annotations": {"c5c3.io/allow-placement-deletion": "true"}}
        (tmp_path / "environments/test").mkdir(parents=True, exist_ok=True)
        (tmp_path / "environments/test/plane.yaml").write_text(json.dumps(PLANE | {"metadata": metadata, "spec": spec}))

    cluster = Model()
    write("2026.1", 3, {"keystone": {}, "placement": {}})
    land(tmp_path)
    cluster.apply(Plane(tmp_path, "test").objects())
    write("2026.2", 2, {"keystone": {"extraConfig": {"token": {"expiration": "600"}}}})
    plan = Plan(cluster, diff(tmp_path))
    with pytest.raises(AssertionError, match="was predicted to restart, but did not"):
        plan.verify(0)

    land(tmp_path)
    cluster.apply(Plane(tmp_path, "test").objects())
    plan.verify(0)
    effects = plan.effects
    for kind, verb in {"rollout": "restart", "scale": "scale", "job": "run", "delete": "get deleted"}.items():
        plan.effects = [effect for effect in effects if effect["kind"] != kind]
        with pytest.raises(AssertionError, match=f"was not predicted to {verb}, but did"):
            plan.verify(0)
