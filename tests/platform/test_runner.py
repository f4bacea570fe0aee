"""The upgrade-runner against a real API server, with eight services and its rendered rights. No pod runs here."""

import json
import re
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
import requests
import yaml

import api_server
import planes
from programs import forgec, free_ports, wait_for
from testbed.layout import PROJECT

SERVICES = "/apis/forgec.dev/v1alpha1/namespaces/openstack/managedservices"
JOBS = "/apis/batch/v1/namespaces/openstack/jobs"
LEASE = "/apis/coordination.k8s.io/v1/namespaces/openstack/leases/upgrade-runner"
KINDS = re.compile("ServiceAccount|Role|RoleBinding|Lease|Secret|Deployment|DaemonSet|CronJob|ManagedService")


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    files = [file for file in (PROJECT / "environments/production").iterdir() if file.name != "environment.yaml"]
    runner = {"image": {"repository": "upgrade-runner", "tag": "test"}}
    settings = {"apiVersion": "forgec.dev/v1alpha1", "kind": "Environment", "spec": {"runner": runner}}
    (root / "runner.yaml").write_text(json.dumps(settings))
    plane = planes.render(root, "test", [*files, root / "runner.yaml"])
    with api_server.start(tmp_path_factory.mktemp("kubernetes")) as api:
        api.prepare(plane)
        for item in (item for item in plane.objects() if KINDS.fullmatch(item["kind"])):
            api.apply(json.dumps(item), dry_run=False).raise_for_status()
        yield api


@contextmanager
def runner(api, identity, closed_namespace=None):
    token = api.kubectl("--namespace=openstack", "create", "token", "upgrade-runner").stdout.strip()
    config = {
        "clusters": [{"name": "it", "cluster": {"server": api.url, "certificate-authority": api.certificate}}],
        "users": [{"name": "it", "user": {"token": token}}],
        "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}],
        "current-context": "it",
    }
    (api.folder / "kubeconfig").write_text(yaml.safe_dump(config))
    (port,), log = free_ports(1), api.folder / f"{identity}.log"
    command = [
        forgec().with_name("upgrade-runner"),
        "--namespace=openstack",
        *([f"--namespace={closed_namespace}"] if closed_namespace else []),
        f"--identity={identity}",
        f"--port={port}",
    ]
    session = requests.Session()
    session.trust_env = False
    with log.open("w") as output:
        process = subprocess.Popen(command, env={"KUBECONFIG": api.folder / "kubeconfig"}, stdout=output, stderr=output)
        try:
            path = "healthz" if closed_namespace else "readyz"
            wait_for(lambda: session.get(f"http://127.0.0.1:{port}/{path}", timeout=5).ok, "the runner")
            yield process, log
        finally:
            process.kill()
            process.wait()


def items(api, path):
    return api.request("GET", path).json()["items"]


def requests_but_watches(api):
    """What the API server has answered about the kinds that the runner uses. It renews leases of its own."""
    kinds = "managedservices|jobs|cronjobs|deployments|daemonsets|secrets|pods|events"
    lines = re.findall(
        rf'^apiserver_request_total\{{(.*resource="(?:{kinds})".*)\}} (\d+)$', api.request("GET", "/metrics").text, re.M
    )
    return sum(int(count) for labels, count in lines if 'verb="WATCH"' not in labels)


def test_a_resource_that_it_has_not_seen_is_behind_its_generation(api):
    assert {service["status"]["observedGeneration"] for service in items(api, SERVICES)} == {-1}


def test_it_starts_one_job_for_each_schema_then_only_watches_and_stops_cleanly(api, record_property):
    with runner(api, "first") as (process, log):
        wait_for(
            lambda: all(service["status"]["observedGeneration"] == 1 for service in items(api, SERVICES)),
            "every status",
        )
        schemas = [service["spec"]["schema"] for service in items(api, SERVICES) if "schema" in service["spec"]]
        wanted = sorted(schema["beforeRollout"]["metadata"]["name"] for schema in schemas)
        wait_for(lambda: sorted(job["metadata"]["name"] for job in items(api, JOBS)) == wanted, "the Jobs")
        assert len(wanted) >= 7

        def is_quiet():
            before = requests_but_watches(api), api.request("GET", LEASE).text
            time.sleep(20)
            return before[0] > 0 and before == (requests_but_watches(api), api.request("GET", LEASE).text)

        wait_for(is_quiet, "twenty seconds without a request")
        record_property("resident", re.search(r"VmHWM:\s*(.*)", Path(f"/proc/{process.pid}/status").read_text())[1])

        process.terminate()
        assert process.wait(30) == 0
    assert "holderIdentity" not in api.request("GET", LEASE).json()["spec"]
    assert {json.loads(line)["level"] for line in log.read_text().splitlines()} == {"INFO"}


def test_a_second_runner_does_nothing_while_the_first_may_be_at_work(api):
    def renew_as_another():
        lease = api.request("GET", LEASE).json()
        lease["spec"] |= {"holderIdentity": "other", "leaseTransitions": lease["spec"].get("leaseTransitions", 0) + 1}
        api.request("PUT", LEASE, json=lease).raise_for_status()

    renew_as_another()
    job = f"{JOBS}/{items(api, JOBS)[0]['metadata']['name']}"
    api.request("DELETE", job, params={"propagationPolicy": "Background"}).raise_for_status()
    with runner(api, "second"):
        for _ in range(10):
            renew_as_another()
            time.sleep(2)
            assert api.request("GET", job).status_code == 404
        wait_for(lambda: api.request("GET", job).ok, "the Job, once the other has been silent")
        assert api.request("GET", LEASE).json()["spec"]["holderIdentity"] == "second"


def test_it_forgets_a_deleted_service_and_stops_although_one_namespace_is_closed_to_it(api):
    session = requests.Session()
    session.trust_env = False
    with runner(api, "second", closed_namespace="kube-system") as (process, _):
        url = f"http://127.0.0.1:{process.args[-1].removeprefix('--port=')}/metrics"
        name = items(api, SERVICES)[0]["metadata"]["name"]
        gauge = f'forgec_service_failing{{namespace="openstack",service="{name}"}}'
        wait_for(lambda: gauge in session.get(url, timeout=5).text, "the service's gauge")
        assert session.get(url.replace("metrics", "readyz"), timeout=5).status_code == 503
        api.request("DELETE", f"{SERVICES}/{name}").raise_for_status()
        wait_for(lambda: gauge not in session.get(url, timeout=5).text, "the gauge to go")
        process.terminate()
        assert process.wait(30) == 0
