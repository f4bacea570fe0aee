"""A real API server takes every object."""

import json
import re

import pytest
import yaml

import api_server
from planes import S3_AND_NFS, SPECS, completed, load, manifests_in, render
from programs import run


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with api_server.start(tmp_path_factory.mktemp("kubernetes")) as api:
        yield api


def complaint(api, manifest):
    """The server's refusal or its warnings, if it has any."""
    response = api.apply(manifest)
    return response.headers.get("Warning") if response.ok else response.text


def is_pod_security_warning(text):
    return bool(text) and re.fullmatch(r'299 - "would violate PodSecurity (?:[^"\\]|\\.)*"', text) is not None


def first(api, plane, kind):
    item = plane.objects(kind)[0]
    api.create_namespace(item["metadata"]["namespace"])
    assert complaint(api, json.dumps(item)) is None
    return item


def test_every_object_is_accepted_without_a_warning(api, plane):
    api.prepare(plane)
    files = [file for folder in plane.folders() for file in manifests_in(folder)]
    complaints = {str(file.relative_to(plane.out)): complaint(api, file.read_text()) for file in files}
    # What runs on each node needs the node's network and devices.
    on_nodes = {file for file, text in complaints.items() if "/daemonset-" in file and is_pod_security_warning(text)}
    assert not (others := [f"{file}: {text}" for file, text in complaints.items() if text and file not in on_nodes]), (
        others
    )


@pytest.mark.parametrize("kind", ["Deployment", "Job", "CronJob"])
def test_a_pod_that_is_not_restricted_would_be_noticed(api, rendered, kind):
    item = first(api, rendered("production"), kind)
    pod = item["spec"].get("jobTemplate", item)["spec"]["template"]["spec"]
    del pod["containers"][0]["securityContext"]
    assert "would violate PodSecurity" in complaint(api, json.dumps(item))


@pytest.mark.parametrize("kind", ["Deployment", "MariaDB"])
def test_an_unknown_field_would_be_noticed(api, rendered, kind):
    item = first(api, rendered("production"), kind)
    item["spec"]["misspelt"] = 1
    assert "misspelt" in complaint(api, json.dumps(item))


def test_the_longest_plane_name_is_the_longest_that_the_server_takes(api, rendered):
    plane = rendered("longest")
    item = first(api, plane, "CronJob")
    item["metadata"]["name"] = max((cron_job["metadata"]["name"] for cron_job in plane.objects("CronJob")), key=len)
    assert complaint(api, json.dumps(item)) is None
    item["metadata"]["name"] += "n"
    assert "no more than 52 characters" in complaint(api, json.dumps(item))


@pytest.mark.parametrize("through_kustomize", [False, True])
def test_awkward_text_comes_back_through_kubectl_as_it_was_written(api, rendered, through_kustomize):
    spec, settings = load((SPECS / "awkward.yaml").read_text())
    (patch,) = load(settings["spec"]["patches"][0]["patch"])
    api.create_namespace(spec["metadata"]["namespace"])

    def applied(stage, kind, name):
        folder = rendered("awkward").out / "keystone" / stage
        stream = "---\n".join(file.read_text() for file in manifests_in(folder))
        if through_kustomize:
            stream = run("kustomize", "build", folder).stdout
        result = api.kubectl("apply", "--server-side", "--dry-run=server", "-ojson", "--filename=-", stdin=stream)
        items = json.loads(result.stdout)["items"]
        return next(item for item in items if (item["kind"], item["metadata"]["name"]) == (kind, name))

    written = spec["spec"]["services"]["keystone"]["gateway"]["annotations"]
    annotations = applied("serve", "HTTPRoute", "on-keystone")["metadata"]["annotations"]
    assert {key: annotations.get(key) for key in written} == written
    assert applied("base", "ConfigMap", "on-keystone-release")["data"] == patch["data"]


def broker(root, settings, placement):
    (plane,) = load((S3_AND_NFS / "controlplane.yaml").read_text())
    plane["spec"]["sizing"] = {"messaging": placement}
    environment = {"apiVersion": "forgec.dev/v1alpha1", "kind": "Environment", "metadata": {"name": "broker"}}
    root.mkdir()
    file = root / "broker.yaml"
    file.write_text(yaml.safe_dump_all([plane, environment | {"spec": settings}]))
    file.write_text(completed(file))
    return render(root, "broker", [file]).objects("RabbitmqCluster")[0]


def write_as_the_operator_does(api, item):
    """The operator writes the whole object from its Go types, which print these blocks even if they are empty."""
    metadata = item["metadata"]
    path = f"/apis/{item['apiVersion']}/namespaces/{metadata['namespace']}/rabbitmqclusters/{metadata['name']}"
    stored = api.request("GET", path).json()
    for block in ("tls", "rabbitmq", "override"):
        stored["spec"][block] = {key: value for key, value in stored["spec"].get(block, {}).items() if value}
    template = stored["spec"]["override"].get("statefulSet", {}).get("spec", {}).get("template", {})
    for container in template.get("spec", {}).get("containers", []):
        container["resources"] = {}
    api.request("PUT", path, params={"fieldManager": "operator"}, json=stored).raise_for_status()


def test_a_broker_can_lose_its_tls_and_its_placement_after_the_operator_has_written_it(api, tmp_path):
    plain = broker(tmp_path / "plain", {"tls": {"mode": "Disabled"}}, {})
    placed = broker(tmp_path / "placed", {"tls": {"mode": "Disabled"}}, {"nodeSelector": {"role": "broker"}})
    encrypted = broker(tmp_path / "encrypted", {}, {})
    api.create_namespace(plain["metadata"]["namespace"])
    for item in (plain, placed, plain, encrypted, plain):
        response = api.apply(json.dumps(item), dry_run=False)
        assert response.ok, response.text
        write_as_the_operator_does(api, item)
    assert "openstack-rabbitmq-tls" not in json.dumps(response.json()["spec"])
