"""Ways into the plane's pods. Without a kubelet there is no `kubectl exec`."""

import sys
import time

from live.plane import NAMESPACE
from testbed import is_true
from testbed.layout import LOGS
from testbed.objects import make
from testbed.pods.network import namespace_of

CONNECT = "import socket, sys; socket.create_connection((sys.argv[1], int(sys.argv[2])), 3)"


def run_like(plane, deployment, command, **variables):
    """Run a command with the image, config and secrets of a Deployment's pods, and return what it printed."""
    pod = plane.cluster.get("Deployment", deployment, NAMESPACE)["spec"]["template"]["spec"]
    kept = ("name", "image", "env", "volumeMounts", "securityContext")
    container = {key: value for key, value in pod["containers"][0].items() if key in kept}
    container["env"] = container.get("env", []) + [{"name": name, "value": text} for name, text in variables.items()]
    pod |= {"containers": [container | {"command": command}], "restartPolicy": "Never"}
    name = f"once-{time.time_ns() % 10**9}"
    template = {"metadata": {"labels": {"forgec.dev/service": "test"}}, "spec": pod}
    job = make("batch/v1", "Job", name, NAMESPACE, spec={"template": template, "backoffLimit": 0})
    plane.cluster.apply(job)
    succeeded, _ = plane.finish(name)
    plane.cluster.api.delete(job, {"propagationPolicy": "Background"})
    output = "".join(log.read_text() for log in LOGS.glob(f"pods/{NAMESPACE}_{name}-*_{container['name']}.log"))
    assert succeeded, output
    return output


def start_stranger(cluster, image):
    """A pod in a namespace that has nothing to do with the plane."""
    container = {"name": "stranger", "image": image, "command": ["sleep", "3600"]}
    spec = {"containers": [container], "securityContext": {"runAsUser": 1000}, "terminationGracePeriodSeconds": 0}
    cluster.apply(make("v1", "Pod", "stranger", "default", spec=spec))
    cluster.wait_for(lambda: is_true(cluster.get("Pod", "stranger", "default")), 60, "the stranger")
    return cluster.get("Pod", "stranger", "default")


def reaches(cluster, pod, service, port):
    address = cluster.get("Service", service, NAMESPACE)["spec"]["clusterIP"]
    return cluster.run_beside(pod, [sys.executable, "-c", CONNECT, address, str(port)]).returncode == 0


def processes(cluster, pod):
    """The IDs of the pod's processes, as the node numbers them."""
    return cluster.run(["ip", "netns", "pids", namespace_of(pod["status"]["podIP"]).name]).stdout.split()


def signal(cluster, pod, name):
    cluster.run(["kill", f"-{name}", *processes(cluster, pod)])


def peak_megabytes(cluster, pods):
    """The most memory that any one process of these pods has ever had."""
    files = [f"/proc/{process}/status" for pod in pods for process in processes(cluster, pod)]
    lines = cluster.run(["grep", "--no-filename", "VmHWM", *files]).stdout.splitlines()
    return max(int(line.split()[1]) for line in lines) // 1024


def galera_member(cluster, *, primary):
    index = cluster.get("MariaDB", "openstack-db", NAMESPACE)["status"]["currentPrimaryPodIndex"]
    return cluster.get("Pod", f"openstack-db-{index if primary else (index + 1) % 3}", NAMESPACE)


def register_chassis(plane):
    """Stands in for ovn-controller on the pool's node, so that ports can be bound. No packet ever flows."""
    southbound = ",".join(f"ssl:ovn-sb-{member}.{NAMESPACE}.svc.cluster.local:6642" for member in range(3))
    client = f"ovn-sbctl --db={southbound} -p /etc/ovn/tls/tls.key -c /etc/ovn/tls/tls.crt -C /etc/ovn/tls/ca.crt"
    # Neutron takes a chassis for alive while its count is not behind the database's.
    create = (
        "--id=@encap create Encap type=geneve ip=192.0.2.1 chassis_name=node1"
        " -- --id=@chassis create Chassis name=node1 hostname=node1 encaps=@encap"
        " -- create Chassis_Private name=node1 chassis=@chassis nb_cfg=1000000000"
    )
    run_like(plane, "ovn-northd", f"{client} {create}".split())


def northbound(plane, arguments):
    client = "ovn-nbctl -p /etc/ovn/tls/tls.key -c /etc/ovn/tls/tls.crt -C /etc/ovn/tls/ca.crt --no-leader-only"
    return run_like(
        plane, "ovn-northd", f"{client} --db=ssl:ovn-nb-0.{NAMESPACE}.svc.cluster.local:6641 {arguments}".split()
    )
