"""Traefik, with one Gateway that terminates TLS for every name under the test domain."""

from . import node, pki
from .api import Api, is_true
from .layout import GATEWAY_DOMAIN, NODE_IP, PKI, tool
from .objects import make, secret
from .process import wait_for

NAME = "openstack-gw"
NAMESPACE = "openstack-gateway"
PORT = 8443
VERSION = "gateway.networking.k8s.io/v1"


def start(api: Api) -> None:
    wildcard = f"*.{GATEWAY_DOMAIN}"
    certificate, key = pki.issue(PKI / "gateway", "/CN=gateway", [f"DNS:{wildcard}"])
    pair = {"tls.crt": certificate.read_bytes(), "tls.key": key.read_bytes()}
    listener = {
        "name": "https",
        "protocol": "HTTPS",
        "port": PORT,
        "hostname": wildcard,
        "tls": {"certificateRefs": [{"name": NAME}]},
        "allowedRoutes": {"namespaces": {"from": "All"}},
    }
    api.apply(make("v1", "Namespace", NAMESPACE))
    api.apply(secret(NAME, NAMESPACE, pair, "kubernetes.io/tls"))
    api.apply(make(VERSION, "GatewayClass", "traefik", spec={"controllerName": "traefik.io/gateway-controller"}))
    api.apply(make(VERSION, "Gateway", NAME, NAMESPACE, spec={"gatewayClassName": "traefik", "listeners": [listener]}))
    flags = [
        "--global.checkNewVersion=false",
        "--global.sendAnonymousUsage=false",
        "--providers.kubernetesGateway",
        "--accessLog",
        f"--entryPoints.https.address={NODE_IP}:{PORT}",
        "--entryPoints.https.transport.respondingTimeouts.readTimeout=0",
    ]
    node.start_daemon("traefik", [tool("traefik"), *flags])
    wait_for(lambda: is_true(api.get("Gateway", NAME, NAMESPACE), "Programmed"), 90, "the Gateway")
