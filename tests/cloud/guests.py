"""`environments/production` on the test bed's hypervisors, and ways to talk to its guest."""

import yaml

from live.plane import NAMESPACE, published
from testbed import hypervisors, operators
from testbed.layout import PROJECT

EXAMPLE = PROJECT / "environments/production"
ADDRESS = "198.51.100.20"
# The second half of the guest's disk is free.
WRITE = "echo {} | dd of=/dev/{} bs=1M seek=40 conv=fsync status=none"
READ = "echo 3 > /proc/sys/vm/drop_caches; dd if=/dev/{} bs=1M skip=40 count=1 status=none | head -n 1"


def resource(kind, name, **fields):
    metadata, spec = {"name": name}, {"resource": fields}
    return {"apiVersion": "openstack.k-orc.cloud/v1alpha1", "kind": kind, "metadata": metadata, "spec": spec}


RESOURCES = [
    resource("Flavor", "tiny", vcpus=1, ram=192, disk=1),
    resource("Flavor", "larger", vcpus=1, ram=256, disk=2),
    resource("Project", "research"),
    resource("Network", "private", dnsDomain="guests.test."),
    resource("Router", "uplink", externalGateways=[{"networkRef": "public"}]),
    resource("Subnet", "private", networkRef="private", ipVersion=4, cidr="10.1.0.0/24", routerRef="uplink"),
    resource("SecurityGroup", "open", rules=[{"direction": way, "ethertype": "IPv4"} for way in ("ingress", "egress")]),
]


def example_documents():
    files = ("ceph.yaml", "nodes.yaml", "resources.yaml")
    return [document for file in files for document in yaml.safe_load_all((EXAMPLE / file).read_text())]


def document(plane, kind):
    return next(document["spec"] for document in plane.documents if document["kind"] == kind)


def adapt_example(plane, site, services):
    """Build the site, and give the plane these services of the example, with the site's addresses."""
    assert operators.find(operators.KORC), "FORGEC_OPERATORS must name a folder that holds K-ORC's program `orc`"
    plane.documents = example_documents() + RESOURCES
    site.build(document(plane, "Ceph")["fsid"])

    example = yaml.safe_load((EXAMPLE / "controlplane.yaml").read_text())["spec"]
    plane.spec |= {"region": example["region"], "infrastructure": example["infrastructure"]}
    for name in services:
        plane.set(f"services.{name}", example["services"][name] | published(name))
    plane.set("services.nova.consoleProxy", {"enabled": False})

    document(plane, "Ceph")["monitors"] = [site.address("ceph")]
    one_member = {"replicas": 1}
    document(plane, "OVNCentral").update(
        northbound=one_member, southbound=one_member, northd={"deployment": one_member}
    )
    document(plane, "OVNChassis").update(tolerations=[hypervisors.TOLERATION], ovs={"datapath": "userspace"})
    document(plane, "Libvirt")["image"] = {"repository": "localhost/libvirt", "tag": "test"}
    pool = document(plane, "NovaCompute")
    pool["libvirt"] |= {"virtType": "qemu", "cpuMode": "custom", "cpuModels": ["qemu64"]}
    pool |= {"tolerations": [hypervisors.TOLERATION], "image": {"repository": "ghcr.io/c5c3/nova", "tag": "2026.1"}}


def install(plane, site):
    """Install the plane by its README, and return how long that took."""
    plane.install(pod_security="privileged")
    site.follow_the_readme((plane.cluster.repo / "out/test/README.md").read_text())
    plane.wait_ready(seconds=900)
    elapsed = plane.elapsed
    for switch in node_pods(plane.cluster, "ovn-chassis", "ovs"):
        site.attach_interfaces(switch)
    return elapsed


def show(cloud, *words):
    return cloud.openstack(*words[:-1], "show", "-f", "json", words[-1])


def wait_for_status(cloud, status, *words):
    def has_settled():
        found = show(cloud, *words)
        assert found["status"].lower() != "error", found
        return found["status"] == status

    cloud.cluster.wait_for(has_settled, 120, f"{' '.join(words)} to be {status}")


def host_of(cloud):
    return show(cloud, "server", "guest")["OS-EXT-SRV-ATTR:host"]


def wait_for_guest(site, address=ADDRESS, port=7):
    site.cluster.wait_for(lambda: site.ask(address, "echo up", port) == "up", 75, "the guest to answer", interval=1)


def node_pods(cluster, name, component):
    labels = f"app.kubernetes.io/name={name},app.kubernetes.io/component={component}"
    return cluster.items("Pod", NAMESPACE, labels)


def boot_id(site):
    answer = site.ask(ADDRESS, "cat /proc/sys/kernel/random/boot_id")
    assert answer
    return answer
