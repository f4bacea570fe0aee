"""The generated script and policies, against a real Vault server in OpenBao's place."""

import json
import re
import secrets
from collections import defaultdict

import pytest
import requests

from planes import SPECS, load, render
from programs import free_ports, run, server
from testbed.layout import tool


class Vault:
    def __init__(self, port, folder):
        self.folder = folder
        self.url, self.root = f"http://127.0.0.1:{port}", secrets.token_hex()
        self.session = requests.Session()
        self.session.trust_env = False

    def request(self, method, path, body=None, token=None):
        headers = {"X-Vault-Token": token or self.root}
        return self.session.request(method, f"{self.url}/v1/{path}", json=body, headers=headers, timeout=60)

    def data(self, method, path, body=None):
        response = self.request(method, path, body)
        assert response.ok, response.text
        return response.json()["data"] if response.content else None

    def script(self, plane, *arguments, status=0, token=None):
        # Vault only stores the API server's address. Nothing logs in through it here.
        env = {"BAO": tool("vault"), "VAULT_ADDR": self.url, "KUBERNETES_HOST": self.url}
        env |= {"VAULT_TOKEN": token or self.root, "KUBERNETES_CA_FILE": str(self.folder / "ca.crt")}
        env["KUBERNETES_TOKEN_FILE"] = str(self.folder / "reviewer.jwt")
        scripts = sorted(plane.out.glob("openbao/**/apply.sh"))
        return "".join(run(script, *arguments, env=env, status=status).stdout for script in scripts)

    def token_of(self, login):
        """A token with the policies that this ServiceAccount would get by logging in."""
        mount, role, namespace, account = login
        role = self.data("GET", f"auth/{mount}/role/{role}")
        assert role["bound_service_account_namespaces"] == [namespace]
        assert role["bound_service_account_names"] == [account]
        created = self.request("POST", "auth/token/create", {"policies": role["token_policies"]})
        return created.json()["auth"]["client_token"]


@pytest.fixture
def vault(tmp_path):
    (port,) = free_ports(1)
    vault = Vault(port, tmp_path)
    key = ["-newkey", "ed25519", "-nodes", "-keyout", tmp_path / "ca.key"]
    run("openssl", "req", "-x509", *key, "-subj", "/CN=kubernetes", "-out", tmp_path / "ca.crt")
    (tmp_path / "reviewer.jwt").write_text("e30.e30.e30")
    options = [
        "-dev",
        "-dev-no-store-token",
        f"-dev-listen-address=127.0.0.1:{port}",
        f"-dev-root-token-id={vault.root}",
    ]
    with server(tmp_path, "vault", "server", *options, ready=lambda: vault.request("GET", "sys/mounts/secret").ok):
        yield vault


def uses(plane):
    """By login: whether it writes each mount and path. This is read from what connects, not from the policies."""
    found, stores = defaultdict(dict), {}
    for store in plane.objects("SecretStore"):
        if provider := store["spec"]["provider"].get("vault"):
            auth, namespace = provider["auth"]["kubernetes"], store["metadata"]["namespace"]
            login = (auth["mountPath"], auth["role"], namespace, auth["serviceAccountRef"]["name"])
            stores[namespace, store["metadata"]["name"]] = login, provider["path"]
            # It logs in to become ready, even if nothing reads through it.
            found[login] = {}
    # A store of the user's is told to log in as the rendered one would.
    for item in plane.objects("PushSecret"):
        namespace, store = item["metadata"]["namespace"], item["spec"]["secretStoreRefs"][0]
        if store["kind"] == "ClusterSecretStore":
            (policy,) = plane.out.glob(f"openbao/policies/*.{namespace}.eso-tenant-auth.hcl")
            stores[namespace, store["name"]] = (
                ("kubernetes/management", policy.stem, namespace, "eso-tenant-auth"),
                "kv-v2",
            )
    for item in plane.objects("ExternalSecret"):
        if store := stores.get((item["metadata"]["namespace"], item["spec"].get("secretStoreRef", {}).get("name"))):
            entries = [entry for entry in item["spec"]["data"] if "sourceRef" not in entry]
            found[store[0]] |= {(store[1], entry["remoteRef"]["key"]): False for entry in entries}
    for item in plane.objects("PushSecret"):
        login, mount = stores[item["metadata"]["namespace"], item["spec"]["secretStoreRefs"][0]["name"]]
        found[login] |= {(mount, entry["match"]["remoteRef"]["remoteKey"]): True for entry in item["spec"]["data"]}
    accounts = {item["metadata"]["name"]: item["metadata"] for item in plane.objects("ServiceAccount")}
    handed_over = [
        service["spec"]["schema"] for service in plane.objects("ManagedService") if "schema" in service["spec"]
    ]
    for item in plane.objects("Job") + plane.objects("CronJob") + [schema["beforeRollout"] for schema in handed_over]:
        pod = item["spec"].get("jobTemplate", item)["spec"]["template"]["spec"]
        env = {variable["name"]: variable.get("value") for variable in pod["containers"][0].get("env", [])}
        if "BAO_ROLE" in env:
            account = accounts[pod["serviceAccountName"]]
            login = (env["BAO_AUTH_MOUNT"], env["BAO_ROLE"], account["namespace"], account["name"])
            paths = account["annotations"]["forgec.dev/openbao-paths"].replace("*", "any").split()
            found[login] |= {(env["BAO_KV_MOUNT"], path): True for path in paths}
    return found


def leases(plane):
    """By login: the path that it leases database logins from. Barbican's own OpenBao is not the shared one."""
    found = {}
    for item in (secret for secret in plane.objects("VaultDynamicSecret") if "/creds/" in secret["spec"]["path"]):
        auth = item["spec"]["provider"]["auth"]["kubernetes"]
        login = (auth["mountPath"], auth["role"], item["metadata"]["namespace"], auth["serviceAccountRef"]["name"])
        found[login] = item["spec"]["path"]
    return found


def test_the_script_passes_shellcheck(plane):
    assert run("shellcheck", *plane.out.glob("openbao/**/apply.sh")).stdout == ""


def test_each_login_gets_the_paths_that_it_uses_and_nothing_more(vault, plane):
    vault.script(plane)
    logins = uses(plane)
    policies = {file.stem for file in plane.out.glob("openbao/**/policies/*.hcl")}
    # A policy's name differs from its role's at most in its first part.
    assert {login[1].partition(".")[2] for login in [*logins, *leases(plane)]} == {
        name.partition(".")[2] for name in policies
    }
    assert logins or not plane.objects("Deployment")
    home = plane.objects("Kustomization")[-1]["metadata"]["labels"]["forgec.dev/plane"]
    everything = {path for paths in logins.values() for path in paths}
    for login, paths in logins.items():
        token, namespace = vault.token_of(login), login[2]

        def allowed(method, path, token=token):
            response = vault.request(method, path, {"data": {"key": "value"}, "versions": [1]}, token)
            assert response.status_code in (200, 204, 403, 404), response.text
            return response.status_code != 403

        for (mount, path), writes in paths.items():
            assert allowed("POST", f"{mount}/data/{path}") == writes, path
            assert allowed("GET", f"{mount}/data/{path}"), path
            for method, part in [("DELETE", "data"), ("DELETE", "metadata"), ("POST", "delete"), ("POST", "destroy")]:
                assert not allowed(method, f"{mount}/{part}/{path}"), path
            # K-ORC, in the plane's namespace, reads the passwords of the others.
            owners = [login[2] for login in logins] if namespace == home and not writes else [namespace]
            if owner := next((candidate for candidate in owners if f"/{candidate}/" in path), None):
                neighbour = "/another/".join(path.rsplit(f"/{owner}/", 1))
            else:
                # The user has chosen this path, or it belongs to another region.
                assert not writes, path
                neighbour = f"{path}-another"
            assert not allowed("GET", f"{mount}/data/{neighbour}") and not allowed("POST", f"{mount}/data/{neighbour}")
        for mount, path in everything - paths.keys():
            assert not allowed("GET", f"{mount}/data/{path}"), path


def test_each_service_may_lease_only_its_own_login_and_the_engine_converges(vault, rendered):
    plane = rendered("runner")
    assert vault.script(plane, "--check", status=1) == vault.script(plane)
    assert vault.script(plane, "--check") == "OpenBao is up to date.\n"
    paths = leases(plane)
    assert len(paths) == 2
    for login, own in paths.items():
        token = vault.token_of(login)
        for path in paths.values():
            granted = vault.data("POST", "sys/capabilities", {"token": token, "paths": [path]})[path]
            assert granted == (["read"] if path == own else ["deny"])


def test_going_back_to_static_logins_removes_the_engines_roles(vault, rendered, tmp_path):
    plane = rendered("runner")
    vault.script(plane)
    (tmp_path / "static.yaml").write_text((SPECS / "runner.yaml").read_text().replace("Dynamic", "Static"))

    said = vault.script(render(tmp_path, "static", [tmp_path / "static.yaml"])).splitlines()
    roles = sorted(path.rpartition("/")[2] for path in leases(plane).values())
    assert [line for line in said if line.startswith("delete login")] == [f"delete login {role}" for role in roles]


def test_check_reports_drift_changes_nothing_and_is_clean_after_an_apply(vault, rendered):
    plane = rendered("dev")
    planned = vault.script(plane, "--check", status=1)
    assert vault.script(plane) == planned
    assert vault.script(plane, "--check") == vault.script(plane) == "OpenBao is up to date.\n"

    (mount, first, *_), (_, second, *_), *_ = uses(plane)
    vault.data("PUT", f"sys/policies/acl/{first}", {"policy": 'path "*" { capabilities = ["read"] }'})
    vault.data("POST", f"auth/{mount}/role/{second}", {"bound_service_account_names": ["*"]})
    drift = vault.script(plane, "--check", status=1)
    assert sorted(drift.splitlines()) == [f"write policy {first}", f"write role {second}"]
    assert vault.script(plane) == drift
    vault.script(plane, "--check")


def test_a_stale_role_goes_and_another_planes_stays(vault, rendered, tmp_path):
    plane = rendered("awkward")
    mount, role, *_ = next(iter(uses(plane)))
    stale = f"{role.rsplit('.', 1)[0]}.retired"
    spec, _ = load((SPECS / "awkward.yaml").read_text())
    name = spec["metadata"]["name"]
    (tmp_path / "longer.yaml").write_text(
        (SPECS / "awkward.yaml")
        .read_text()
        .replace(f'name: "{name}"', f"name: {name}e")
        .replace(f"{name}-keystone", f"{name}e-keystone")
    )
    neighbour = render(tmp_path, "longer", [tmp_path / "longer.yaml"])
    vault.script(neighbour)
    vault.data("PUT", f"sys/policies/acl/{stale}", {"policy": "# empty"})
    binding = {"bound_service_account_names": ["a"], "bound_service_account_namespaces": ["b"]}
    vault.data("POST", f"auth/{mount}/role/{stale}", binding)

    deleted = [line for line in vault.script(plane).splitlines() if line.startswith("delete")]
    assert deleted == [f"delete role {stale}", f"delete policy {stale}"]
    expected = sorted(login[1] for each in (plane, neighbour) for login in uses(each))
    assert vault.data("LIST", f"auth/{mount}/role")["keys"] == expected
    assert [name for name in vault.data("LIST", "sys/policies/acl")["keys"] if name.startswith("forgec.")] == expected


def test_regions_on_one_server_keep_their_own_policies(vault, tmp_path):
    def region(name):
        plane = {"openStackRelease": "2026.1", "region": name, "services": {"keystone": {}}}
        bao = {"kvMount": f"kv-{name}", "authMount": f"kubernetes/{name}"}
        documents = [
            {"apiVersion": "c5c3.io/v1alpha1", "kind": "ControlPlane", "metadata": {"name": "cloud"}, "spec": plane},
            {"apiVersion": "forgec.dev/v1alpha1", "kind": "Environment", "spec": {"openBao": bao}},
        ]
        (tmp_path / name).mkdir()
        (tmp_path / f"{name}.yaml").write_text("\n---\n".join(map(json.dumps, documents)))
        return render(tmp_path / name, name, [tmp_path / f"{name}.yaml"])

    regions = {name: region(name) for name in ("eu", "us")}
    for plane in regions.values():
        vault.script(plane)

    for name, plane in regions.items():
        vault.script(plane, "--check")
        for mount, role, *_ in uses(plane):
            (policy,) = vault.data("GET", f"auth/{mount}/role/{role}")["token_policies"]
            rules = vault.data("GET", f"sys/policies/acl/{policy}")["policy"]
            assert set(re.findall(r'path "([^/]+)/', rules)) == {f"kv-{name}"}


def test_a_bad_token_or_a_mount_of_the_wrong_version_is_an_error_and_not_drift(vault, rendered):
    plane = rendered("dev")
    assert vault.script(plane, "--check", status=2, token="expired") == ""
    mount, _ = next(path for paths in uses(plane).values() for path in paths)
    vault.data("POST", f"sys/mounts/{mount}", {"type": "kv", "options": {"version": "1"}})
    assert vault.script(plane, status=2) == ""
