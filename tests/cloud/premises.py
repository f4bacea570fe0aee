"""What a site has before it has a cloud: a Ceph cluster, a PowerDNS server, two hypervisors and their networks."""

import json
import os
import re
import signal
import sys
from contextlib import contextmanager
from pathlib import Path

from live.cloud import leaf_process
from testbed import hypervisors, is_true
from testbed.layout import NODE_IP
from testbed.objects import make

HERE = Path(__file__).parent
HYPERVISORS = {"hv1": "10.98.0.1", "hv2": "10.98.0.2"}
LABELS = {"cloud.example.com/role": "hypervisor"}
GATEWAY = {"cloud.example.com/uplink": "true"}
# The outside's address in each physical network, and the bridge that the example maps that network to.
NETWORKS = {"public": "198.51.100.1/24", "datacenter": "192.0.2.1/24"}
BRIDGES = {"public": "br-ex", "datacenter": "br-vlan"}
POWERDNS_KEY = "of the API"
WEB_PORT = 8099
ASK = """
import socket, sys
with socket.create_connection((sys.argv[1], int(sys.argv[2])), 5) as guest:
    guest.settimeout(60)
    guest.sendall(sys.argv[3].encode() + b"\\n")
    print(guest.makefile().read(), end="")
"""


class Site:
    def __init__(self, cluster):
        self.cluster = cluster

    def build(self, fsid):
        hypervisors.add_physical_networks(NETWORKS)
        for name, address in HYPERVISORS.items():
            labels = LABELS | (GATEWAY if name == "hv1" else {})
            hypervisors.add(self.cluster.api, name, address, labels, list(NETWORKS))
        self.start_server("ceph", fsid)

    def start_server(self, name, argument):
        self.cluster.load_reference(image := f"localhost/{name}:test")
        container = {
            "name": name,
            "image": image,
            "command": ["bash", "-c", (HERE / f"{name}.sh").read_text().replace("$", "$$"), name, argument],
            "env": [{"name": "POD_IP", "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}}],
            "startupProbe": {
                "exec": {"command": ["test", "-e", "/run/ready"]},
                "periodSeconds": 1,
                "failureThreshold": 120,
            },
            "securityContext": {"runAsUser": 0},
        }
        self.cluster.apply(make("v1", "Pod", name, "default", spec={"containers": [container]}))
        self.cluster.wait_for(lambda: is_true(self.server(name)), 120, name)

    def start_libvirtd(self, node):
        """Stands in for the libvirtd of the node's own system. It is no part of the plane."""
        self.cluster.load_reference(image := "localhost/libvirt:test")
        paths = dict(enumerate(["/run/libvirt", "/var/lib/nova", "/dev"]))
        container = {
            "name": "libvirtd",
            "image": image,
            "command": ["bash", "-c", (HERE / "libvirtd.sh").read_text().replace("$", "$$")],
            "securityContext": {"privileged": True, "runAsUser": 0},
            "volumeMounts": [{"name": f"host-{number}", "mountPath": path} for number, path in paths.items()],
        }
        volumes = [
            {"name": f"host-{number}", "hostPath": {"path": path, "type": "DirectoryOrCreate"}}
            for number, path in paths.items()
        ]
        spec = {"nodeName": node, "hostNetwork": True, "hostPID": True, "containers": [container], "volumes": volumes}
        self.cluster.apply(make("v1", "Pod", f"libvirtd-{node}", "default", spec=spec))

    def serve_file(self, file):
        """Start a web server for a file, and return the file's URL. Both K-ORC and the pods can reach it."""
        server = [sys.executable, "-m", "http.server", "--bind", NODE_IP, "--directory", file.parent, str(WEB_PORT)]
        self.cluster.spawn(server, timeout=3600)
        return f"http://{NODE_IP}:{WEB_PORT}/{file.name}"

    def server(self, name):
        return self.cluster.get("Pod", name, "default")

    def address(self, name):
        return self.server(name)["status"]["podIP"]

    def ceph(self, script):
        return self.cluster.exec(self.server("ceph"), "ceph", "bash", "-ec", script)

    def follow_the_readme(self, readme):
        """Run its commands for Ceph. The test bed's Ceph has no `bao`, so this stores the keys that they name."""
        create, store = re.findall(r"```sh\n(.*?)```", readme.split("### Ceph")[1], re.DOTALL)[:2]
        self.ceph(create)
        path = re.search(r"-mount=(\S+) (\S+)", store)
        keys = json.loads(self.ceph(f"bao() {{ cat; }}\n{store}"))
        self.cluster.vault.request("POST", f"{path[1]}/data/{path[2]}", {"data": keys})

    def attach_interfaces(self, switch):
        """Do on a hypervisor what its owner does: attach its interfaces to the bridges."""
        name = switch["spec"]["nodeName"]

        def run(*argv):
            return self.cluster.exec(switch, "ovs-vswitchd", *argv)

        for network, bridge in BRIDGES.items():
            run("ovs-vsctl", "--may-exist", "add-port", bridge, network)
        # The userspace datapath sends a tunnel's packets only through a bridge that has the node's address.
        run("ip", "address", "replace", f"{HYPERVISORS[name]}/24", "dev", "br-vlan", "noprefixroute")
        run("ip", "link", "set", "br-vlan", "up")
        add_route = ["ovs-appctl", "-t", "/run/openvswitch/ovs-vswitchd.ctl", "ovs/route/add"]
        for other in set(HYPERVISORS.values()) - {HYPERVISORS[name]}:
            self.cluster.wait_for(lambda other=other: run(*add_route, f"{other}/32", "br-vlan"), 10, "the route")

    def outside(self, *argv):
        return ["ip", "netns", "exec", hypervisors.OUTSIDE, *argv]

    def answers_on_vlan(self, address, vlan):
        """Whether a guest answers a frame with this tag in the network `datacenter`, and with the same tag."""
        script = HERE / "tagged_arp.py"
        done = self.cluster.run(self.outside(sys.executable, "-I", script, "datacenter", str(vlan), address))
        return done.stdout.strip() == str(vlan)

    @contextmanager
    def pinging(self, address):
        """Ping five times a second for as long as the block runs, and then fill in the counts."""
        counts = {}
        ping = self.cluster.spawn(self.outside("ping", "-q", "-i", "0.2", "-w", "1800", address), timeout=1900)
        try:
            yield counts
        finally:
            os.kill(leaf_process(ping.pid), signal.SIGINT)
            summary = ping.communicate(timeout=30)[0]
        sent, received = map(int, re.search(r"(\d+) packets transmitted, (\d+) received", summary).groups())
        counts.update(lost=sent - received, sent=sent)

    def ask(self, address, command, port=7):
        """Have a guest run a command, and return what it printed. Return None if the guest does not answer."""
        done = self.cluster.run(self.outside(sys.executable, "-c", ASK, address, str(port), command), check=False)
        return done.stdout.strip() if done.returncode == 0 else None
