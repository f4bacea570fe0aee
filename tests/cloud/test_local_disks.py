"""A site that differs from the example wherever it can, with a real guest and every feature of the network.

Its nodes run their own libvirtd and hold the guests' disks. Cinder reaches Ceph through an `rbd` block.
"""

import re
import shutil

import pytest

from live.cloud import call, url
from live.plane import NAMESPACE, Plane
from testbed import hypervisors, images, is_true
from testbed.layout import STATE

from .guests import (
    ADDRESS,
    READ,
    WRITE,
    adapt_example,
    boot_id,
    document,
    host_of,
    install,
    node_pods,
    resource,
    show,
    wait_for_guest,
    wait_for_status,
)
from .premises import HYPERVISORS, WEB_PORT

SECRET_UUID = "0b7c1d52-3a4e-4f60-9c21-5d8e7f6a1b34"
ON_VLAN, ON_TRUNK, FORWARDING = "203.0.113.20", "203.0.113.21", "198.51.100.21"


@pytest.fixture(scope="module")
def plane(cluster, site):
    plane = Plane(cluster, {})
    if plane.spec["services"]:  # attached to a cluster that has the plane already
        return plane
    adapt_example(plane, site, ["keystone", "placement", "glance", "neutron", "nova", "cinder"])
    plane.documents = [document for document in plane.documents if document["kind"] != "Libvirt"]
    del document(plane, "NovaCompute")["libvirt"]["ceph"]
    for node in HYPERVISORS:
        site.start_libvirtd(node)
    plane.spec["services"]["neutron"] |= {"qos": True, "trunks": True, "portForwarding": True}

    site.ceph("ceph osd pool create plain && rbd pool init plain")
    key = site.ceph("ceph auth get-or-create-key client.plain mon 'profile rbd' osd 'profile rbd pool=plain'").strip()
    plane.given["plain"] = {"userKey": key}
    rbd = {"pool": "plain", "user": "plain", "keySecretRef": {"name": "plain"}, "secretUUID": SECRET_UUID}
    backend = {"name": "ceph", "type": "RBD", "rbd": rbd | {"monitors": [site.address("ceph")]}}
    plane.set("services.cinder.backends", [backend])
    plane.set("services.cinder.backupBackend", None)

    (STATE / "web").mkdir(exist_ok=True)
    download = {"url": site.serve_file(shutil.copy(images.guest_disk(), STATE / "web/guest.raw"))}
    plane.documents.append(resource("Image", "guest", content={"diskFormat": "raw", "download": download}))
    plane.set("services.glance.importFiltering", {"allowedSchemes": ["http"], "allowedPorts": [WEB_PORT]})
    return plane


def create_port(cloud, name, network, *options):
    options = [f"--network={network}", "--security-group=open", *options]
    return cloud.openstack("port", "create", *options, "-f", "json", name)


def compute_states(cloud):
    rows = cloud.openstack("compute", "service", "list", "--service=nova-compute", "-f", "json")
    return {row["Host"]: (row["Status"], row["State"]) for row in rows}


def test_the_plane_installs_with_its_declared_image(site, plane, cloud):
    install(plane, site)
    image = show(cloud, "image", "guest")
    assert (image["status"], image["size"]) == ("active", images.guest_disk().stat().st_size)


def test_a_guest_boots_from_a_disk_on_its_node(cluster, site, cloud):
    cluster.wait_for(lambda: len(show(cloud, "aggregate", "zone-hall-a")["hosts"]) == 2, 90, "the nodes")
    # A trunk carries no network with larger packets than its own.
    cloud.openstack("network", "set", "--mtu=1400", "office")
    parent = create_port(cloud, "parent", "private")
    create_port(cloud, "office", "office", f"--fixed-ip=ip-address={ON_VLAN}")
    create_port(cloud, "child", "office", f"--fixed-ip=ip-address={ON_TRUNK}", f"--mac-address={parent['mac_address']}")
    subport = "--subport=port=child,segmentation-type=vlan,segmentation-id=7"
    cloud.openstack("network", "trunk", "create", "--parent-port=parent", subport, "trunk")
    cloud.openstack("image", "set", "--property=os_shutdown_timeout=1", "guest")
    options = ["--flavor=tiny", "--image=guest", "--port=parent", "--port=office", "--wait", "-f", "json"]
    server = cloud.openstack("server", "create", *options, "guest")
    cloud.openstack("floating", "ip", "create", f"--floating-ip-address={ADDRESS}", "--port=parent", "public")
    wait_for_guest(site)

    assert (hypervisors.disk(host_of(cloud)) / "var/lib/nova/instances" / server["id"] / "disk").exists()
    assert site.ask(ADDRESS, WRITE.format("on the disk", "vda")) == ""


def test_the_guest_answers_on_its_vlan_and_on_no_other(cluster, site):
    assert site.ask(ADDRESS, f"ip link set eth1 up; ip address replace {ON_VLAN}/24 dev eth1") == ""
    cluster.wait_for(lambda: site.answers_on_vlan(ON_VLAN, 100), 20, "an answer")
    assert not site.answers_on_vlan(ON_VLAN, 101)


def test_a_trunk_carries_a_further_network(cluster, site):
    assert not site.answers_on_vlan(ON_TRUNK, 100)
    commands = "ip link set eth1 down; vconfig add eth0 7 > /dev/null; ip link set eth0.7 up"
    assert site.ask(ADDRESS, f"{commands}; ip address replace {ON_TRUNK}/24 dev eth0.7") == ""
    cluster.wait_for(lambda: site.answers_on_vlan(ON_TRUNK, 100), 20, "an answer")


def test_a_floating_ip_forwards_one_port(site, cloud):
    (fixed,) = show(cloud, "port", "parent")["fixed_ips"]
    cloud.openstack("floating", "ip", "unset", "--port", ADDRESS)
    cloud.openstack("floating", "ip", "create", f"--floating-ip-address={FORWARDING}", "public")
    inside = [f"--internal-ip-address={fixed['ip_address']}", "--port=parent", "--internal-protocol-port=7"]
    outside = ["--external-protocol-port=2007", "--protocol=tcp"]
    forwarding = ["floating", "ip", "port", "forwarding"]
    rule = cloud.openstack(*forwarding, "create", *inside, *outside, "-f", "json", FORWARDING)
    try:
        wait_for_guest(site, FORWARDING, port=2007)
        assert site.ask(FORWARDING, "echo up") is None
    finally:
        cloud.openstack(*forwarding, "delete", FORWARDING, rule["id"])
        cloud.openstack("floating", "ip", "set", "--port=parent", ADDRESS)
    wait_for_guest(site)


def test_a_qos_policy_limits_a_ports_bandwidth(cluster, site, cloud):
    def answered():
        """Of 100 pings, which together need a megabit for each second."""
        done = cluster.run(site.outside("ping", "-q", "-c100", "-i0.01", "-s1200", "-W1", ADDRESS), check=False)
        return int(re.search(r"(\d+) received", done.stdout)[1])

    assert answered() > 90
    cloud.openstack("network", "qos", "policy", "create", "slow")
    limit = ["--type=bandwidth-limit", "--max-kbps=100", "--max-burst-kbits=100", "--egress"]
    cloud.openstack("network", "qos", "rule", "create", *limit, "slow")
    cloud.openstack("port", "set", "--qos-policy=slow", "parent")
    cluster.wait_for(lambda: 0 < answered() < 50, 30, "the limit")
    cloud.openstack("port", "unset", "--qos-policy", "parent")


def test_a_volume_of_an_rbd_block_is_attached(cluster, site, cloud):
    # With an `rbd` block, the owner of the nodes gives libvirt the key.
    secret = f"<secret><uuid>{SECRET_UUID}</uuid><usage type='ceph'><name>plain</name></usage></secret>"
    key = site.ceph("ceph auth get-key client.plain").strip()
    script = f'virsh secret-define <(echo "{secret}"); virsh secret-set-value {SECRET_UUID} {key}'
    for node in HYPERVISORS:
        cluster.exec(site.server(f"libvirtd-{node}"), "libvirtd", "bash", "-ec", script)

    volume = cloud.openstack("volume", "create", "--size=1", "-f", "json", "data")["id"]
    wait_for_status(cloud, "available", "volume", "data")
    cloud.openstack("server", "add", "volume", "guest", "data")
    wait_for_status(cloud, "in-use", "volume", "data")
    cluster.wait_for(lambda: "vdb" in site.ask(ADDRESS, "ls /sys/block"), 30, "the device")
    assert site.ask(ADDRESS, WRITE.format("on the volume", "vdb")) == ""
    assert "on the volume" in site.ceph(f"rbd export plain/volume-{volume} - | grep -aom1 'on the volume'")


def test_the_calls_to_a_restarting_nova_compute_are_answered(cluster, site, plane, cloud, figure):
    def ready_pods():
        return {pod["metadata"]["uid"] for pod in node_pods(cluster, "nova-compute", "nova-compute") if is_true(pod)}

    before, old = boot_id(site), ready_pods()
    diagnostics = url("nova", f"/v2.1/servers/{show(cloud, 'server', 'guest')['id']}/diagnostics")
    with cloud.under_load({"nova": [{"request": call("GET", diagnostics, cloud.token())}]}, 0.5, at_least=20) as load:
        plane.kubectl("delete", "pods", "--selector=app.kubernetes.io/name=nova-compute")
        cluster.wait_for(lambda: len(ready_pods() - old) == len(HYPERVISORS), 60, "the new pods")
    figure("calls to a restarting nova-compute", load["requests"])
    assert load["failures"] == []
    assert boot_id(site) == before


def test_draining_its_node_copies_a_stopped_guest_through_ssh(cluster, site, plane, cloud):
    node = host_of(cloud)
    cloud.openstack("server", "stop", "guest")
    wait_for_status(cloud, "SHUTOFF", "server", "guest")
    document(plane, "NovaCompute")["drain"] = [node]
    plane.land("Drain a node", seconds=150)

    server = show(cloud, "server", "guest")
    assert (server["status"], server["OS-EXT-SRV-ATTR:host"] != node) == ("SHUTOFF", True)
    cloud.openstack("server", "start", "guest")
    wait_for_guest(site)
    assert [site.ask(ADDRESS, READ.format(device)) for device in ("vda", "vdb")] == ["on the disk", "on the volume"]


def test_the_record_of_a_drained_node_is_deleted_after_it_has_left(cluster, plane, cloud):
    (node,) = document(plane, "NovaCompute")["drain"]
    cluster.kubectl("label", "node", node, "cloud.example.com/role-")
    pods = f"--field-selector=spec.nodeName={node}"
    cluster.wait_for(lambda: "nova-compute" not in cluster.kubectl("get", "pods", "-n", NAMESPACE, pods), 60, "its pod")
    long_ago = "'2020-01-01'"
    cluster.sql(f"UPDATE nova.services SET updated_at = {long_ago}, last_seen_up = {long_ago} WHERE host = '{node}'")
    plane.run_task("nova-prune")
    assert compute_states(cloud) == {host_of(cloud): ("enabled", "up")}


def test_a_new_node_gets_no_server_before_it_is_in_its_zone(cluster, site, cloud):
    """Servers are requested all the while that the node starts. Each must end up in the zone, on whichever node."""
    (node,) = HYPERVISORS.keys() - {host_of(cloud)}
    (hypervisors.disk(node) / "var/lib/nova/compute_id").unlink()
    cluster.kubectl("label", "node", node, "cloud.example.com/role=hypervisor")

    def lands_on_the_node():
        options = ["--flavor=tiny", "--image=guest", "--no-network", "--wait", "-f", "json"]
        server = cloud.openstack("server", "create", *options, "probe")
        cloud.openstack("server", "delete", server["id"])
        assert server["OS-EXT-AZ:availability_zone"] == "hall-a"
        return server["OS-EXT-SRV-ATTR:host"] == node

    cluster.wait_for(lands_on_the_node, 180, "a server on the new node")
