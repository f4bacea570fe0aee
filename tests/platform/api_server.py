"""etcd and kube-apiserver on the loopback interface, with the third-party CRDs and no controllers."""

import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import requests

from planes import Plane, load
from programs import free_ports, listens, run, server, wait_for
from testbed.crds import third_party_files

RESTRICTED = {
    "apiVersion": "apiserver.config.k8s.io/v1",
    "kind": "AdmissionConfiguration",
    "plugins": [
        {
            "name": "PodSecurity",
            "configuration": {
                "apiVersion": "pod-security.admission.config.k8s.io/v1",
                "kind": "PodSecurityConfiguration",
                "defaults": {"warn": "restricted"},
            },
        }
    ],
}


class ApiServer:
    def __init__(self, folder: Path, port: int):
        self.folder, self.url, self.token = folder, f"https://127.0.0.1:{port}", secrets.token_hex()
        self.certificate = str(folder / "apiserver.crt")
        self.session = requests.Session()
        self.session.trust_env = False
        self.session.headers["Authorization"] = f"Bearer {self.token}"
        self.resources = cache(lambda group: self.request("GET", group).json()["resources"])

    def request(self, method: str, path: str, **options) -> requests.Response:
        return self.session.request(method, self.url + path, verify=self.certificate, timeout=120, **options)

    def kubectl(self, *arguments: str, stdin: str = ""):
        connection = [f"--server={self.url}", f"--token={self.token}", f"--certificate-authority={self.certificate}"]
        return run("kubectl", *connection, *arguments, stdin=stdin, env={"HOME": str(self.folder)})

    def apply(self, manifest: str, dry_run: bool = True) -> requests.Response:
        """Strict server-side apply. The server itself reads the YAML."""
        (item,) = load(manifest)
        group = f"/apis/{item['apiVersion']}" if "/" in item["apiVersion"] else "/api/v1"
        resource = next(
            entry for entry in self.resources(group) if entry["kind"] == item["kind"] and "/" not in entry["name"]
        )
        assert resource["namespaced"] == ("namespace" in item["metadata"]), item["metadata"]
        scope = f"/namespaces/{item['metadata']['namespace']}" if resource["namespaced"] else ""
        return self.request(
            "PATCH",
            f"{group}{scope}/{resource['name']}/{item['metadata']['name']}",
            params={"fieldManager": "test", "fieldValidation": "Strict", "dryRun": "All" if dry_run else None},
            headers={"Content-Type": "application/apply-patch+yaml"},
            data=manifest.encode(),
        )

    def create_namespace(self, name: str) -> None:
        namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}
        self.apply(json.dumps(namespace), dry_run=False).raise_for_status()

    def prepare(self, plane: Plane) -> None:
        """Create what a plane's other objects need: their namespaces, and the runner's CRD."""
        for namespace in {item["metadata"].get("namespace") for item in plane.objects()} - {None}:
            self.create_namespace(namespace)
        if files := list(plane.out.glob("infra/customresourcedefinition-*.yaml")):
            self.install_crds(files)

    def install_crds(self, files: list[Path]) -> None:
        self.kubectl("apply", "--server-side", *(f"--filename={file}" for file in files))

        def served(crd: dict) -> bool:
            versions = [version["name"] for version in crd["spec"]["versions"] if version["served"]]
            listings = [self.request("GET", f"/apis/{crd['spec']['group']}/{version}") for version in versions]
            return all(f'"{crd["spec"]["names"]["plural"]}"' in listing.text for listing in listings)

        crds = self.request("GET", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions").json()["items"]
        wait_for(lambda: all(map(served, crds)), "the CRDs")


@contextmanager
def start(folder: Path) -> Iterator[ApiServer]:
    port, client_port, peer_port = free_ports(3)
    api = ApiServer(folder, port)
    etcd, peer = f"http://127.0.0.1:{client_port}", f"http://127.0.0.1:{peer_port}"
    (folder / "tokens.csv").write_text(f"{api.token},admin,admin,system:masters\n")
    (folder / "admission.json").write_text(json.dumps(RESTRICTED))
    run("openssl", "genrsa", "-out", folder / "accounts.key", "2048")
    etcd_options = [
        f"--listen-client-urls={etcd}",
        f"--advertise-client-urls={etcd}",
        f"--listen-peer-urls={peer}",
        f"--initial-advertise-peer-urls={peer}",
        f"--initial-cluster=default={peer}",
    ]
    options = [
        f"--etcd-servers={etcd}",
        f"--secure-port={port}",
        f"--cert-dir={folder}",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        # It would refuse to publish a loopback address as the endpoint of the Service `kubernetes`.
        "--endpoint-reconciler-type=none",
        "--service-cluster-ip-range=10.96.0.0/16",
        "--token-auth-file=tokens.csv",
        "--authorization-mode=RBAC",
        "--admission-control-config-file=admission.json",
        "--allow-privileged=true",
        f"--service-account-issuer={api.url}",
        "--service-account-key-file=accounts.key",
        "--service-account-signing-key-file=accounts.key",
    ]
    with (
        server(folder, "etcd", *etcd_options, ready=lambda: listens(client_port)),
        server(folder, "kube-apiserver", *options, ready=lambda: api.request("GET", "/readyz").ok),
    ):
        api.install_crds(third_party_files())
        yield api
