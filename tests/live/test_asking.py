"""`forgec doctor` and `forgec status`, with each thing broken in turn."""

import json

import pytest

from testbed.objects import make

from .ledger import Ledger, ledger_plane
from .plane import FLUX, FORGEC, NAME, NAMESPACE, published

POOL = {"example.com/pool": "control"}


@pytest.fixture(scope="module", params=["flux", "runner"])
def driver(request):
    return request.param


@pytest.fixture(scope="module")
def plane(cluster, driver):
    plane = ledger_plane(cluster, driver)
    plane.spec["services"]["ledger"] |= published("ledger")
    plane.set("sizing.nodeSelector", POOL)
    plane.set("infrastructure.database.storageClassName", "fast")
    return plane


def ask(plane, *arguments, env=None):
    command = [FORGEC, "-C", plane.cluster.repo, *arguments, "test"]
    return plane.cluster.run(command, {"BAO": "vault", **(env or {})}, check=False, timeout=400)


def doctor(plane, verdicts=("failed",)):
    """The checks with these verdicts, as `message; fix` by subject."""
    done = ask(plane, "doctor", "--format=json", env=plane.cluster.vault.env)
    checks = json.loads(done.stdout)["checks"]
    assert done.returncode == any(check["verdict"] == "failed" for check in checks)
    return {check["subject"]: f"{check['message']}; {check['fix']}" for check in checks if check["verdict"] in verdicts}


def status(plane):
    done = ask(plane, "status", "--format=json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def cause_of(plane, folder, reason):
    def found():
        causes = [stage["cause"] for stage in status(plane)["stages"] if stage["folder"] == folder and stage["cause"]]
        return causes[0] if causes and reason in causes[0]["object"] + causes[0]["reason"] else None

    return plane.cluster.wait_for(found, 150, f"{reason} in {folder}", interval=2)


def stand_in(name, image, arguments=(), namespace=FLUX):
    """The test bed runs its controllers outside the cluster. This is their Deployment, without a pod."""
    pod = {"containers": [{"name": "manager", "image": image, "args": list(arguments)}]}
    template = {"metadata": {"labels": {"app": name}}, "spec": pod}
    spec = {"replicas": 0, "selector": {"matchLabels": {"app": name}}, "template": template}
    return make("apps/v1", "Deployment", name, namespace, spec=spec)


def test_before_the_first_merge_doctor_names_what_is_missing_and_its_fixes_work(cluster, plane):
    plane.write()
    plane.forgec("render")
    failed = doctor(plane)
    assert failed.keys() == {
        "ClusterIssuer openbao-ca-issuer",
        "StorageClass fast",
        "Secret openstack/s3",
        "nodes with example.com/pool=control",
        "OpenBao's roles",
    }
    assert "Flux has no stage of this plane" in ask(plane, "status").stdout

    cluster.apply(make("v1", "Namespace", NAMESPACE))
    for subject, placeholder, value in [
        ("Secret openstack/s3", "FILE", "/dev/null"),
        ("nodes with example.com/pool=control", "NODE", "--all"),
        ("OpenBao's roles", "out/", f"{cluster.repo}/out/"),
    ]:
        command = failed[subject].split("`")[1].replace(placeholder, value)
        cluster.run(["sh", "-c", command], {**cluster.vault.env, "BAO": "vault"})
    cluster.apply(make("storage.k8s.io/v1", "StorageClass", "fast", provisioner="example.com/any"))
    cluster.add_cluster_issuer("openbao-ca-issuer")
    assert doctor(plane) == {}


def test_doctor_finds_a_secret_without_its_key_and_prints_no_value(cluster, plane):
    plane.kubectl("delete", "secret", "s3")
    plane.give("s3", **{"access-key-id": "visible?", "secret_access_key": "visible?"})
    assert "it lacks secret-access-key" in doctor(plane)["Secret openstack/s3"]
    assert "visible?" not in ask(plane, "doctor").stdout
    plane.kubectl("delete", "secret", "s3")
    plane.give("s3", **plane.given["s3"])


def test_doctor_finds_a_gateway_that_takes_no_route(plane):
    subject = "Gateway openstack-gateway/openstack-gw"
    plane.set("services.ledger.gateway.hostname", "ledger.elsewhere.test")
    plane.set("services.ledger.publicEndpoint", None)
    plane.write()
    assert "no HTTPS listener for ledger.elsewhere.test" in doctor(plane)[subject]
    plane.set("services.ledger.gateway.parentRef.name", "misspelt")
    plane.write()
    assert "does not exist" in doctor(plane)["Gateway openstack-gateway/misspelt"]
    plane.spec["services"]["ledger"] |= published("ledger")
    plane.write()


def test_doctor_finds_a_listener_whose_selector_lacks_the_namespace(cluster, plane):
    def allow(namespaces):
        patch = [{"op": "replace", "path": "/spec/listeners/0/allowedRoutes/namespaces", "value": namespaces}]
        cluster.kubectl(
            "-n", "openstack-gateway", "patch", "gateway/openstack-gw", "--type=json", "-p", json.dumps(patch)
        )

    allow({"from": "Selector", "selector": {"matchLabels": {"routes": "allowed"}}})
    assert "no routes from the namespace openstack" in doctor(plane)["Gateway openstack-gateway/openstack-gw"]
    cluster.kubectl("label", "namespace", NAMESPACE, "routes=allowed")
    assert doctor(plane) == {}
    allow({"from": "All"})


def test_doctor_finds_old_programs_slow_flags_and_a_missing_kind(cluster, plane):
    deployments = [
        stand_in("kustomize-controller", "ghcr.io/fluxcd/kustomize-controller:v1.6.1", ["--concurrent=8"]),
        stand_in("mariadb-operator", "mirror.test/mariadb-operator/mariadb-operator:0.38.1"),
        stand_in("cert-manager", "quay.io/jetstack/cert-manager-controller:v1.21.1"),
    ]
    for_ingresses = stand_in("traefik", "traefik:v3.7.1", ["--providers.kubernetesingress"], namespace="traefik")
    cluster.apply(*deployments, make("v1", "Namespace", "traefik"), for_ingresses)
    crd = cluster.kubectl("get", "crd", "httproutes.gateway.networking.k8s.io", "-o", "json")
    cluster.kubectl("delete", "crd", "httproutes.gateway.networking.k8s.io")
    found = doctor(plane, ("failed", "warning"))
    cluster.kubectl("create", "-f", "-", stdin=json.dumps(without_identity(json.loads(crd))))

    assert "v1.6.1 is too old" in found["Flux"]
    assert "--requeue-dependency=5s" in found["Flux's flags"] and "--concurrent" not in found["Flux's flags"]
    assert "0.38.1 is too old" in found["mariadb-operator"]
    assert "no ready pod" in found["cert-manager"]
    assert "does not serve HTTPRoute" in found["gateway-api"]

    plane.control("platform", {"leaveOut": ["mariadb-operator"]})
    plane.write()
    failed = doctor(plane)
    assert "add `cert-manager` to" in failed["cert-manager"]
    assert "add `gateway` to" in failed["Gateway openstack-gateway/openstack-gw"]
    assert "add `gateway-api` to" in failed["gateway-api"]
    assert "as Deployment traefik/traefik" in failed["traefik"]
    assert "each of its 3 members needs a node" in failed["openbao"]
    plane.control("platform.leaveOut", ["cert-manager"])
    plane.write()
    assert "ClusterIssuers from kube-system" in doctor(plane)["cert-manager"]
    plane.control("platform", None)
    plane.write()
    cluster.kubectl("-n", FLUX, "delete", "deployments", "--all")


def without_identity(item):
    return item | {"metadata": {key: item["metadata"][key] for key in ("name", "annotations")}}


def test_status_blames_a_sealed_openbao_and_then_follows_the_install(cluster, plane):
    cluster.s3.create_bucket("backups")
    plane.commit("Install")
    cluster.vault.seal()
    cluster.apply(plane.entry_point())
    assert "doctor test" in cause_of(plane, "infra", "SecretStore")["nextStep"]
    assert "unsealed" in doctor(plane)["OpenBao's login for openstack"]
    late = ask(plane, "status", "--wait", "--timeout=1s")
    assert (late.returncode, "has not landed within the timeout" in late.stderr) == (1, True)

    cluster.vault.unseal()
    plane.kubectl("annotate", "secretstores,pushsecrets,externalsecrets", "--all", "force-sync=now")
    done = ask(plane, "status", "--wait", "--timeout=5m")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "ledger/serve has applied it" in done.stderr
    (service,) = status(plane)["services"]
    assert service.pop("lastBackup")
    wanted = {"name": "ledger", "commit": plane.revision, "release": "2026.1", "target": None, "phase": "Idle"}
    assert service == wanted | {"pods": {"ready": 1, "wanted": 1}, "lastRotation": None}


def test_status_shows_a_pod_that_cannot_be_placed(plane):
    plane.set("sizing.ledger.api.resources", {"requests": {"cpu": "500"}})
    plane.commit("Ask for too much")
    assert "Insufficient cpu" in cause_of(plane, "ledger/serve", "Unschedulable")["message"]
    plane.set("sizing.ledger", None)
    plane.commit("Ask for less")
    assert ask(plane, "status", "--wait", "--timeout=3m").returncode == 0


def test_status_shows_a_secret_that_a_pod_cannot_mount(plane):
    mount = {"path": "/etc/extra", "volume": {"secret": {"secretName": "absent"}}, "workloads": ["api"]}
    plane.set("services.ledger.extraMounts", [mount])
    plane.commit("Mount a Secret")
    assert '"absent" not found' in cause_of(plane, "ledger/serve", "FailedMount")["message"]
    plane.give("absent", key="value")
    assert ask(plane, "status", "--wait", "--timeout=3m").returncode == 0


def test_status_shows_the_log_of_a_failing_job(plane):
    Ledger.prepare(plane.cluster)
    ledger = Ledger(plane)
    ledger.order(expand="fail")
    ledger.go("2026.2")
    cause = cause_of(plane, "ledger/migrate", "ExpandFailed")
    assert cause["object"].startswith(f"Job {NAMESPACE}/{NAME}-ledger-db-sync-")
    assert "+ python3 -m ledger expand" in cause["log"] and "rerun" in cause["nextStep"]
    shown = ask(plane, "status").stdout
    assert "2026.1 → 2026.2  Expanding" in shown and "  | + python3 -m ledger expand\n" in shown


def test_a_wait_ends_at_once_when_the_guard_refuses_and_succeeds_after_a_later_commit(cluster, plane):
    ledger = Ledger(plane)
    ledger.go("2027.1")
    refused = ask(plane, "status", "--wait", "--timeout=5m")
    assert (refused.returncode, "cannot land: ledger/migrate has failed" in refused.stderr) == (1, True)
    assert "ledger/migrate has failed: UpgradeTargetChanged" in refused.stdout

    ledger.order()
    ledger.go("2026.2", rollback=True)
    cluster.commit("An unrelated change")
    done = ask(plane, "status", "--wait", "--timeout=5m", f"--commit={plane.revision}")
    assert done.returncode == 0, done.stdout + done.stderr
    assert plane.status("ledger") == ("Idle", "2026.2")
