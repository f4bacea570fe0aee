"""The objects that the MariaDB stand-in makes. Their names and labels are those that the operator uses."""

import hashlib

from .. import extras, sql
from ..api import Object
from ..objects import make
from .storage import RESERVED_CLASS

USER = 999
DEFAULT_SECURITY = {"runAsNonRoot": True, "runAsUser": USER, "runAsGroup": USER, "fsGroup": USER}
GALERA = """
[mariadb]
binlog_format=row
innodb_autoinc_lock_mode=2
wsrep_on=ON
wsrep_provider={library}
wsrep_cluster_address=gcomm://{peers}
wsrep_slave_threads={threads}
wsrep_sst_method=mariabackup
"""
TLS = """
[mariadb]
ssl_ca=/etc/pki/ca.crt
ssl_cert=/etc/pki/server.crt
ssl_key=/etc/pki/server.key
require_secure_transport={required}
"""
GALERA_TLS = """
wsrep_provider_options="socket.ssl=true;socket.ssl_ca=/etc/pki/ca.crt;\
socket.ssl_cert=/etc/pki/server.crt;socket.ssl_key=/etc/pki/server.key"
"""
TRANSFER_TLS = """
[sst]
encrypt=3
tca=/etc/pki/ca.crt
tcert=/etc/pki/client.crt
tkey=/etc/pki/client.key
"""
# A member founds the cluster only if no other answers. The operator's recovery from a total loss is left out.
START_MEMBER = """
founder=--wsrep-new-cluster
for peer in $PEERS; do timeout 2 bash -c ": < /dev/tcp/$peer/4567" 2> /dev/null && founder=; done
login=--wsrep-sst-auth=root:$MARIADB_ROOT_PASSWORD
exec "$@" $founder --wsrep-node-address="$POD_IP" "$login"
"""
IS_READY = """
mariadb -N -u root -p"$MARIADB_ROOT_PASSWORD" -e "SHOW STATUS LIKE 'wsrep_local_state_comment'" > /tmp/state &&
  ! grep -qvE 'Synced|Initialized' /tmp/state
"""


def labels(server: Object) -> dict[str, str]:
    return {"app.kubernetes.io/name": "mariadb", "app.kubernetes.io/instance": server["metadata"]["name"]}


def has_tls(server: Object) -> bool:
    return bool(server["spec"].get("tls", {"enabled": True}).get("enabled"))


def encrypts_transfers(server: Object) -> bool:
    return bool(server["spec"].get("tls", {}).get("galeraSSTEnabled"))


def updates_on_delete(server: Object) -> bool:
    return bool(server["spec"].get("updateStrategy", {}).get("type") == "OnDelete")


def certificate(server: Object) -> str:
    """The Secret with the server's certificate and its CA."""
    given = server["spec"].get("tls", {}).get("serverCertSecretRef")
    return str(given["name"] if given else f"{server['metadata']['name']}-server-cert")


def config(server: Object) -> Object:
    spec = server["spec"]
    text = spec.get("myCnf", "")
    if sql.is_galera(server):
        threads = spec["galera"].get("replicaThreads", 1)
        text += GALERA.format(library=extras.GALERA_LIBRARY, peers=",".join(_peers(server)), threads=threads)
    if has_tls(server):
        text += TLS.format(required=int(bool(spec.get("tls", {}).get("required"))))
        text += GALERA_TLS if sql.is_galera(server) else ""
    if encrypts_transfers(server):
        # The server reads the operator's file for Galera first, so `myCnf` wins.
        text = TRANSFER_TLS + text
    return _make(server, "v1", "ConfigMap", "-config", data={"my.cnf": text})


def services(server: Object, primary: int) -> list[Object]:
    members = {"selector": labels(server), "ports": [{"port": sql.PORT}]}
    found = [
        _make(server, "v1", "Service", "", spec=members),
        _make(
            server, "v1", "Service", "-internal", spec=members | {"clusterIP": "None", "publishNotReadyAddresses": True}
        ),
    ]
    if sql.is_galera(server):
        one = {"statefulset.kubernetes.io/pod-name": f"{server['metadata']['name']}-{primary}"}
        found.append(_make(server, "v1", "Service", "-primary", spec=members | {"selector": labels(server) | one}))
    return found


def stateful_set(server: Object) -> Object:
    name, spec = server["metadata"]["name"], server["spec"]
    password = {key: sql.root_selector(server)[key] for key in ("name", "key")}
    command = spec.get("command", ["docker-entrypoint.sh", "mariadbd"])
    container = {
        "name": "mariadb",
        "image": spec.get("image", extras.DEFAULT_MARIADB),
        "command": ["bash", "-c", START_MEMBER, "bash", *command] if sql.is_galera(server) else None,
        "env": [
            {"name": "MARIADB_ROOT_PASSWORD", "valueFrom": {"secretKeyRef": password}},
            {"name": "POD_IP", "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}},
            {"name": "PEERS", "value": " ".join(_peers(server))},
            # This is the name that the sender of a state transfer expects in the receiver's certificate.
            *(
                [{"name": "WSREP_SST_OPT_REMOTE_AUTH", "value": f"{name}-client:"}]
                if encrypts_transfers(server)
                else []
            ),
            *spec.get("env", []),
        ],
        "readinessProbe": {"exec": {"command": ["bash", "-c", IS_READY]}, "periodSeconds": 3, "timeoutSeconds": 5},
        "lifecycle": spec.get("lifecycle"),
        "securityContext": spec.get("securityContext"),
        "volumeMounts": [
            {"name": "storage", "mountPath": "/var/lib/mysql"},
            {"name": "config", "mountPath": "/etc/mysql/conf.d"},
            {"name": "pki", "mountPath": "/etc/pki"},
        ],
    }
    digest = hashlib.sha256(config(server)["data"]["my.cnf"].encode()).hexdigest()
    pod = {
        "metadata": {"labels": labels(server), "annotations": {"k8s.mariadb.com/config": digest}},
        "spec": {
            "containers": [container],
            "securityContext": spec.get("podSecurityContext", DEFAULT_SECURITY),
            "volumes": [
                {"name": "config", "configMap": {"name": f"{name}-config"}},
                {"name": "pki", "projected": {"sources": _certificates(server)}},
            ],
        },
    }
    claim = {
        "accessModes": ["ReadWriteOnce"],
        "storageClassName": RESERVED_CLASS,
        "resources": {"requests": {"storage": "1Gi"}},
    }
    members = {
        "serviceName": f"{name}-internal",
        "replicas": spec["replicas"],
        "selector": {"matchLabels": labels(server)},
        "updateStrategy": {"type": "OnDelete" if updates_on_delete(server) else "RollingUpdate"},
        "template": pod,
        "volumeClaimTemplates": [{"metadata": {"name": "storage"}, "spec": claim}],
    }
    return _make(server, "apps/v1", "StatefulSet", "", spec=members)


def _certificates(server: Object) -> list[Object]:
    """One certificate serves for the server and for its clients."""
    files = [{"key": f"tls.{end}", "path": f"{role}.{end}"} for role in ("server", "client") for end in ("crt", "key")]
    bundle = f"{server['metadata']['name']}-ca-bundle"
    sources: list[Object] = [{"name": bundle}, {"name": certificate(server), "items": files}]
    return [{"secret": source | {"optional": not has_tls(server)}} for source in sources]


def exporter(server: Object) -> Object:
    """It logs in as root. The operator would give it a login of its own."""
    settings = server["spec"]["metrics"]["exporter"]
    password = {key: sql.root_selector(server)[key] for key in ("name", "key")}
    container = {
        "name": "exporter",
        "image": settings["image"],
        "args": ["--mysqld.username=root"],
        "env": [{"name": "MYSQLD_EXPORTER_PASSWORD", "valueFrom": {"secretKeyRef": password}}],
        "ports": [{"name": "metrics", "containerPort": 9104}],
        "securityContext": settings.get("securityContext"),
    }
    own = {"app.kubernetes.io/name": "exporter", "app.kubernetes.io/instance": f"{server['metadata']['name']}-metrics"}
    pod = {"containers": [container], "securityContext": settings.get("podSecurityContext", DEFAULT_SECURITY)}
    spec = {"selector": {"matchLabels": own}, "template": {"metadata": {"labels": own}, "spec": pod}}
    return _make(server, "apps/v1", "Deployment", "-metrics", spec=spec)


def _peers(server: Object) -> list[str]:
    name, namespace = server["metadata"]["name"], server["metadata"]["namespace"]
    return [
        f"{name}-{each}.{name}-internal.{namespace}.svc.cluster.local" for each in range(server["spec"]["replicas"])
    ]


def _make(server: Object, api_version: str, kind: str, suffix: str, **fields: object) -> Object:
    return make(api_version, kind, server["metadata"]["name"] + suffix, server["metadata"]["namespace"], **fields)
