"""The shared secret store, which demands client certificates: the real OpenBao if it is given, and otherwise Vault."""

import ssl

from . import node, operators, pki
from .api import Api
from .layout import API_PORT, NODE_IP, PKI, SHARED_NAMESPACE, VOLUMES
from .objects import expose, make
from .vault_client import PORT, VaultClient, server_config

HOST = f"openbao.{SHARED_NAMESPACE}.svc"
FOLDER = VOLUMES / "vault"
CLIENT_CERTIFICATE, CLIENT_KEY = PKI / "vault-client.crt", PKI / "vault-client.key"


class Vault(VaultClient):
    def __init__(self) -> None:
        tls = ssl.create_default_context(cafile=pki.CA)
        tls.load_cert_chain(CLIENT_CERTIFICATE, CLIENT_KEY)
        super().__init__(FOLDER, HOST, NODE_IP, tls)

    @property
    def env(self) -> dict[str, str]:
        """With this, `Cluster.run` gives the `vault` CLI root's rights."""
        return {
            "VAULT_ADDR": f"https://{HOST}:{PORT}",
            "VAULT_CACERT": str(pki.CA),
            "VAULT_CLIENT_CERT": str(CLIENT_CERTIFICATE),
            "VAULT_CLIENT_KEY": str(CLIENT_KEY),
            "VAULT_TOKEN": self.root_token,
        }


def start(api: Api) -> None:
    FOLDER.mkdir()
    pki.issue(PKI / "vault-client", "/CN=vault-client")
    certificate, key = pki.issue(PKI / "vault", "/CN=openbao", [f"DNS:{HOST}", f"DNS:{HOST}.cluster.local"])
    (FOLDER / "config.json").write_text(server_config(FOLDER, NODE_IP, certificate, key, client_ca=pki.CA))
    node.start_daemon("vault", [operators.secret_server(), "server", "-config", FOLDER / "config.json"])

    expose(api, "openbao", SHARED_NAMESPACE, NODE_IP, [PORT])
    api.apply(make("v1", "ServiceAccount", "openbao", SHARED_NAMESPACE))
    role = {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "system:auth-delegator"}
    account = {"kind": "ServiceAccount", "name": "openbao", "namespace": SHARED_NAMESPACE}
    api.apply(make("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "openbao", roleRef=role, subjects=[account]))

    vault = Vault()
    vault.unseal()
    vault.request("POST", "sys/mounts/kv-v2", {"type": "kv", "options": {"version": "2"}})
    vault.request("POST", "sys/auth/kubernetes/management", {"type": "kubernetes"})
    config = {
        "kubernetes_host": f"https://{NODE_IP}:{API_PORT}",
        "kubernetes_ca_cert": pki.CA.read_text(),
        "token_reviewer_jwt": api.token("openbao", SHARED_NAMESPACE),
        "disable_local_ca_jwt": True,
    }
    vault.request("POST", "auth/kubernetes/management/config", config)
