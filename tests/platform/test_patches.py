"""A patch does what kustomize does with it, and is refused where the API server refuses that result."""

import json

import pytest

import api_server
from planes import load
from programs import forgec, run
from random_specs import small_example, stream


def pod(fields):
    return f"spec: {{template: {{spec: {{{fields}}}}}}}"


def container(fields):
    return pod(f"containers: [{{name: keystone, {fields}}}]")


VALID = [
    ("Deployment", container("ports: [{containerPort: 9090, name: metrics}]")),
    ("Deployment", container("env: [{name: ADDED, value: x}], livenessProbe: null")),
    ("Deployment", container("livenessProbe: {httpGet: null, tcpSocket: null, exec: {command: [ls]}}")),
    ("Deployment", pod("hostAliases: [{ip: 192.0.2.1, hostnames: [a]}], nodeSelector: {dnsPolicy: any}")),
    ("Deployment", pod("tolerations: [{key: a, operator: Exists}]")),
    ("Deployment", "spec: {strategy: {type: Recreate, rollingUpdate: null}}"),
    ("Service", "spec: {type: NodePort, sessionAffinity: ClientIP}"),
    ("Service", "spec: {ports: [{port: 5000, protocol: TCP, name: api}, {port: 80, protocol: TCP, name: web}]}"),
    ("CronJob", "spec: {concurrencyPolicy: Replace}"),
]
INVALID = [
    ("Deployment", container("ports: [{containerPort: 70000}]")),
    ("Deployment", container("ports: [{containerPort: 9090, name: a-name-that-is-too-long}]")),
    ("Deployment", container("ports: [{containerPort: 9090, protocol: tcp}]")),
    ("Deployment", container("livenessProbe: {exec: {command: [ls]}}")),
    ("Deployment", container("env: [{name: OS_DATABASE__CONNECTION, value: x}]")),
    ("Deployment", container("imagePullPolicy: always")),
    ("Deployment", pod("restartPolicy: Never")),
    ("Deployment", pod("dnsPolicy: Cluster")),
    ("Deployment", pod("tolerations: [{key: a, effect: Never}]")),
    ("Deployment", pod("volumes: [{name: added, emptyDir: {}, secret: {secretName: a}}]")),
    ("Deployment", "spec: {strategy: {type: Recreate}}"),
    ("Deployment", "spec: {strategy: {type: Rolling}}"),
    ("Deployment", "spec: {strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 0}}}"),
    ("Service", "spec: {ports: [{port: 80, protocol: TCP}]}"),
    ("Service", "spec: {ports: [{port: 5000, protocol: TCP, nodePort: 30000}]}"),
    ("Service", "spec: {ports: null}"),
    ("Service", "spec: {type: Loadbalancer}"),
    ("Job", pod("restartPolicy: Always")),
    ("CronJob", "spec: {concurrencyPolicy: Never}"),
]


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with api_server.start(tmp_path_factory.mktemp("kubernetes")) as api:
        yield api


def render(patches):
    settings = {"apiVersion": "forgec.dev/v1alpha1", "kind": "Environment", "spec": {"patches": patches}}
    return run(forgec(), "render", "--file=-", stdin=stream([small_example()[0], settings]), status=None)


def first(result, kind):
    objects = (item for item in load(result.stdout) if "k-orc" not in item["apiVersion"])
    return next(item for item in objects if item["kind"] == kind and "memcached" not in item["metadata"]["name"])


def kustomized(folder, kind, patch):
    (folder / "object.yaml").write_text(json.dumps(first(render([]), kind)))
    body = json.dumps({"kind": kind, "metadata": {"name": "any"}} | load(patch)[0])
    patches = [{"target": {"kind": kind}, "patch": body}]
    (folder / "kustomization.yaml").write_text(json.dumps({"resources": ["object.yaml"], "patches": patches}))
    return load(run("kustomize", "build", folder).stdout)[0]


def ours(kind, patch):
    name = first(render([]), kind)["metadata"]["name"]
    return render([{"target": {"kind": kind, "name": ".*" if kind == "Job" else name}, "patch": patch}])


def answer(api, item):
    api.create_namespace(item["metadata"]["namespace"])
    return api.apply(json.dumps(item))


@pytest.mark.parametrize(("kind", "patch"), VALID)
def test_a_valid_patch_gives_what_kustomize_gives(api, tmp_path, kind, patch):
    result = ours(kind, patch)
    assert result.returncode == 0, result.stderr
    assert first(result, kind) == kustomized(tmp_path, kind, patch)
    assert (response := answer(api, first(result, kind))).ok, response.text


@pytest.mark.parametrize(("kind", "patch"), INVALID)
def test_a_patch_whose_result_the_server_refuses_is_refused(api, tmp_path, kind, patch):
    assert answer(api, kustomized(tmp_path, kind, patch)).status_code == 422
    assert f"error[patch]: the patch leaves {kind}" in ours(kind, patch).stderr
