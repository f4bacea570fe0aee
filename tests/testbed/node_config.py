"""The files that node.sh starts Kubernetes from."""

import json
import secrets

from . import pki
from .images import PAUSE_TAG
from .layout import API_PORT, GATEWAY_DOMAIN, KUBECONFIG, NODE_IP, PKI, POD_CIDR, STATE

CONTAINERD = f"""\
version = 2
disabled_plugins = ["io.containerd.internal.v1.opt", "io.containerd.snapshotter.v1.aufs"]
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "{PAUSE_TAG}"
  restrict_oom_score_adj = true
  disable_apparmor = true
[plugins."io.containerd.grpc.v1.cri".cni]
  bin_dir = "/usr/lib/cni"
  conf_dir = "{STATE}/cni"
"""

# No zone forwards, so no name outside the cluster resolves.
COREFILE = f"""\
.:53 {{
  bind {NODE_IP}
  errors
  kubernetes cluster.local in-addr.arpa {{
    kubeconfig {KUBECONFIG} testbed
  }}
}}
{GATEWAY_DOMAIN}:53 {{
  bind {NODE_IP}
  template IN A {{
    answer "{{{{ .Name }}}} 60 IN A {NODE_IP}"
  }}
  template IN AAAA {{
    rcode NOERROR
  }}
}}
"""

CNI = {
    "cniVersion": "1.0.0",
    "name": "pods",
    "plugins": [
        {
            "type": "bridge",
            "bridge": "cni0",
            "isDefaultGateway": True,
            "hairpinMode": True,
            "ipam": {"type": "host-local", "subnet": POD_CIDR},
        }
    ],
}

KUBELET = {
    "apiVersion": "kubelet.config.k8s.io/v1beta1",
    "kind": "KubeletConfiguration",
    "containerRuntimeEndpoint": "unix:///run/containerd/containerd.sock",
    "authentication": {"x509": {"clientCAFile": str(pki.CA)}},
    "cgroupDriver": "cgroupfs",
    "failCgroupV1": False,
    "failSwapOn": False,
    "protectKernelDefaults": True,
    "oomScoreAdj": 0,
    "clusterDNS": [NODE_IP],
    "clusterDomain": "cluster.local",
    "syncFrequency": "20s",  # how soon a pod sees a changed Secret; the default minute only slows the tests
    "resolvConf": "",
    "volumePluginDir": "/var/lib/flex",
    "imageGCHighThresholdPercent": 100,  # a collected image could not be pulled again
    "evictionHard": {"memory.available": "100Mi"},
}

PROXY = {
    "apiVersion": "kubeproxy.config.k8s.io/v1alpha1",
    "kind": "KubeProxyConfiguration",
    "clientConnection": {"kubeconfig": str(KUBECONFIG)},
    "mode": "iptables",
    "clusterCIDR": POD_CIDR,
    "oomScoreAdj": 0,
    # Zero leaves these alone: the table's size is machine-wide.
    "conntrack": {"maxPerCore": 0, "tcpEstablishedTimeout": "0s", "tcpCloseWaitTimeout": "0s"},
}


def write() -> None:
    pki.create_ca()
    pki.create_key(PKI / "sa.key")
    names = [f"IP:{NODE_IP}", "IP:10.96.0.1", "DNS:kubernetes.default.svc", "DNS:kubernetes.default.svc.cluster.local"]
    pki.issue(PKI / "api", "/CN=apiserver", names)
    pki.issue(PKI / "client", "/O=system:masters/CN=apiserver-kubelet")

    admin, kubelet = secrets.token_hex(16), secrets.token_hex(16)
    (PKI / "tokens.csv").write_text(
        f"{admin},admin,admin,system:masters\n{kubelet},system:node:node1,node1,system:nodes\n"
    )
    (STATE / "containerd.toml").write_text(CONTAINERD)
    (STATE / "Corefile").write_text(COREFILE)
    for name, document in {
        KUBECONFIG.name: _kubeconfig(admin),
        "kubelet.conf": _kubeconfig(kubelet),
        "cni/10-bridge.conflist": CNI,
        "kubelet.json": KUBELET,
        "proxy.json": PROXY,
    }.items():
        (STATE / name).write_text(json.dumps(document, indent=2))


def _kubeconfig(token: str) -> dict[str, object]:
    cluster = {"server": f"https://{NODE_IP}:{API_PORT}", "certificate-authority": str(pki.CA)}
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "testbed",
        "contexts": [{"name": "testbed", "context": {"cluster": "testbed", "user": "testbed"}}],
        "clusters": [{"name": "testbed", "cluster": cluster}],
        "users": [{"name": "testbed", "user": {"token": token}}],
    }
