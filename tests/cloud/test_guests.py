"""`environments/production` with real guests: on Ceph, under QEMU's emulation, and with real packets.

The story needs the real K-ORC, because its stand-in knows only Keystone's kinds.
"""

import json
import sys
import time
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from live.cloud import url
from live.plane import NAME, Plane, published
from testbed import hypervisors, images, is_true, tempest

from . import policies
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
    show,
    wait_for_guest,
    wait_for_status,
)
from .premises import HYPERVISORS, POWERDNS_KEY

SERVICES = ["keystone", "placement", "glance", "neutron", "nova", "cinder", "designate"]
# A test machine has gone down while all of these upgraded at once.
WAVES = [["keystone", "placement"], ["glance", "cinder"], ["designate", "octavia"], ["neutron"], ["nova"]]
TRANSFER_ADDRESS = "10.97.0.53"


@pytest.fixture(scope="module")
def plane(cluster, site):
    plane = Plane(cluster, {})
    plane.given["powerdns"] = {"api-key": POWERDNS_KEY}
    if plane.spec["services"]:  # attached to a cluster that has the plane already
        return plane
    adapt_example(plane, site, SERVICES)
    site.start_server("powerdns", POWERDNS_KEY)
    plane.set("services.nova.consoleProxy", {"gateway": published("console")["gateway"]})
    plane.set("services.octavia", {"ovn": True, **published("octavia")})
    dns = site.address("powerdns")
    server = {"address": dns, "apiURL": f"http://{dns}:8081", "apiKeySecretRef": {"name": "powerdns"}}
    plane.set("services.designate.powerDNS", [server])
    plane.set("services.designate.transferAddress", TRANSFER_ADDRESS)
    # The test bed has no load balancer, so kube-proxy serves the address.
    patch = f"spec: {{externalIPs: [{TRANSFER_ADDRESS}]}}"
    plane.control("patches", [{"target": {"kind": "Service", "name": f"{NAME}-designate-transfer"}, "patch": patch}])
    document(plane, "NovaCompute")["aggregates"] = [{"name": "emulated", "metadata": {"speed": "low"}}]
    return plane


def test_the_plane_installs_by_its_readme_with_the_declared_resources(cluster, site, plane, cloud, figure):
    figure("install", install(plane, site))

    flavors = {flavor["Name"] for flavor in cloud.openstack("flavor", "list", "-f", "json")}
    assert flavors == {"small", "medium", "large", "tiny", "larger"}
    office = show(cloud, "network", "office")
    assert (office["provider:network_type"], office["provider:segmentation_id"], len(office["subnets"])) == (
        "vlan",
        100,
        1,
    )
    assert show(cloud, "volume", "type", "ceph")["properties"] == {"volume_backend_name": "ceph"}
    assert show(cloud, "project", "research")["enabled"]


def test_the_nodes_join_their_cell_zone_and_aggregate(cluster, cloud):
    mapped = "SELECT host FROM nova_api.host_mappings"
    cluster.wait_for(lambda: {host for (host,) in cluster.sql(mapped)} == set(HYPERVISORS), 90, "their discovery")
    for name in ("zone-hall-a", "emulated"):
        cluster.wait_for(lambda name=name: set(show(cloud, "aggregate", name)["hosts"]) == set(HYPERVISORS), 90, name)
    assert show(cloud, "aggregate", "zone-hall-a")["availability_zone"] == "hall-a"
    assert show(cloud, "aggregate", "emulated")["properties"]["speed"] == "low"


def test_a_guest_boots_from_a_clone_and_answers_on_its_floating_ip(site, cloud, figure):
    cloud.openstack("zone", "create", "--email=dns@guests.test", "guests.test.")
    properties = ["--disk-format=raw", "--property=os_shutdown_timeout=1"]
    image = cloud.openstack("image", "create", *properties, "--file", images.guest_disk(), "-f", "json", "guest")["id"]
    began = time.monotonic()
    options = ["--flavor=tiny", "--image=guest", "--network=private", "--security-group=open"]
    server = cloud.openstack(
        "server", "create", *options, "--availability-zone=hall-a", "--wait", "-f", "json", "guest"
    )
    (port,) = cloud.openstack("port", "list", "--server=guest", "-f", "json")
    cloud.openstack("floating", "ip", "create", f"--floating-ip-address={ADDRESS}", f"--port={port['ID']}", "public")
    wait_for_guest(site)
    figure("from the request to the guest's first answer", f"{time.monotonic() - began:.0f} s")

    parent = json.loads(site.ceph(f"rbd info --format=json vms/{server['id']}_disk"))["parent"]
    assert (parent["pool"], parent["image"]) == ("images", image)
    assert site.ask(ADDRESS, WRITE.format("on the disk", "vda")) == ""


def test_the_guest_gets_its_metadata(site, cloud):
    """The guest's request ends at the metadata agent's HAProxy, on the guest's own hypervisor."""
    # The wget of Debian's static BusyBox crashes.
    request = r"printf 'GET /openstack/latest/meta_data.json HTTP/1.0\r\n\r\n'; sleep 5"
    answer = site.ask(ADDRESS, f"({request}) | nc 169.254.169.254 80")
    assert json.loads(answer.splitlines()[-1])["uuid"] == show(cloud, "server", "guest")["id"]


def test_the_guests_console_log_is_shown(cloud):
    assert "The guest is up." in cloud.openstack("console", "log", "show", "guest")


def test_the_console_proxy_reaches_the_guest_only_with_tls(cluster, cloud):
    def handshake(*target):
        done = cluster.run([sys.executable, "-I", Path(__file__).with_name("vnc.py"), *target])
        return done.stdout.split()

    link = urlsplit(cloud.openstack("console", "url", "show", "-f", "json", "guest")["url"])
    assert handshake(link.hostname, "8443", parse_qs(link.query)["path"][0], cluster.ca_file) == ["None"]
    assert handshake(HYPERVISORS[host_of(cloud)], "5900") == ["VeNCrypt"]


def test_a_volume_is_written_snapshotted_backed_up_and_restored(cluster, site, cloud):
    def attach(volume):
        cloud.openstack("server", "add", "volume", "guest", volume)
        wait_for_status(cloud, "in-use", "volume", volume)
        return cluster.wait_for(lambda: site.ask(ADDRESS, "ls /sys/block | tail -n 1 | grep -v vda"), 30, "the device")

    def detach(volume):
        cloud.openstack("server", "remove", "volume", "guest", volume)
        wait_for_status(cloud, "available", "volume", volume)

    volume = cloud.openstack("volume", "create", "--size=1", "--image=guest", "--type=ceph", "-f", "json", "data")["id"]
    wait_for_status(cloud, "available", "volume", "data")
    assert json.loads(site.ceph(f"rbd info --format=json volumes/volume-{volume}"))["parent"]["pool"] == "images"
    assert site.ask(ADDRESS, WRITE.format("on the volume", attach("data"))) == ""
    detach("data")

    cloud.openstack("volume", "snapshot", "create", "--volume=data", "data")
    wait_for_status(cloud, "available", "volume", "snapshot", "data")
    cloud.openstack("volume", "create", "--snapshot=data", "copy")
    wait_for_status(cloud, "available", "volume", "copy")
    cloud.openstack("volume", "backup", "create", "--name=copy", "copy")
    wait_for_status(cloud, "available", "volume", "backup", "copy")
    cloud.openstack("volume", "backup", "restore", "copy", "restored")
    wait_for_status(cloud, "available", "volume", "restored")
    assert site.ask(ADDRESS, READ.format(attach("restored"))) == "on the volume"


def test_a_ports_name_resolves_through_designate(cluster, site):
    lookup = ["dig", "+short", f"@{site.address('powerdns')}", "guest.guests.test"]
    cluster.wait_for(lambda: cluster.run(lookup).stdout.strip() == ADDRESS, 60, "the name")


def test_an_ovn_load_balancer_reaches_the_guest(cluster, site, cloud):
    token, balancers = cloud.token(), url("octavia", "/v2/lbaas/loadbalancers")
    (port,) = cloud.openstack("port", "list", "--server=guest", "-f", "json")
    (fixed,) = port["Fixed IP Addresses"]
    member = {"address": fixed["ip_address"], "subnet_id": fixed["subnet_id"], "protocol_port": 7}
    pool = {"name": "guests", "protocol": "TCP", "lb_algorithm": "SOURCE_IP_PORT", "members": [member]}
    listener = {"name": "shell", "protocol": "TCP", "protocol_port": 80, "default_pool": pool}
    body = {"loadbalancer": {"vip_subnet_id": fixed["subnet_id"], "listeners": [listener]}}
    created = cloud.json("POST", balancers, token, body)["loadbalancer"]

    def is_active():
        return (
            cloud.json("GET", f"{balancers}/{created['id']}", token)["loadbalancer"]["provisioning_status"] == "ACTIVE"
        )

    cluster.wait_for(is_active, 60, "the load balancer")
    floating = cloud.openstack("floating", "ip", "create", f"--port={created['vip_port_id']}", "-f", "json", "public")
    wait_for_guest(site, floating["floating_ip_address"], port=80)


def test_the_guest_is_resized_onto_the_other_node(site, cloud):
    before = host_of(cloud)
    cloud.openstack("server", "resize", "--flavor=larger", "guest")
    wait_for_status(cloud, "VERIFY_RESIZE", "server", "guest")
    cloud.openstack("server", "resize", "confirm", "guest")
    wait_for_status(cloud, "ACTIVE", "server", "guest")
    wait_for_guest(site)

    assert host_of(cloud) != before
    assert site.ask(ADDRESS, "cat /sys/block/vda/size") == str((2 << 30) // 512)
    assert site.ask(ADDRESS, READ.format("vda")) == "on the disk"


def test_a_restart_of_libvirtd_stops_no_guest(cluster, site, plane):
    before, old = boot_id(site), {pod["metadata"]["uid"] for pod in node_pods(cluster, "libvirt", "libvirtd")}
    plane.kubectl("delete", "pods", "--selector=app.kubernetes.io/name=libvirt")

    def are_replaced():
        ready = {pod["metadata"]["uid"] for pod in node_pods(cluster, "libvirt", "libvirtd") if is_true(pod)}
        return len(ready - old) == len(HYPERVISORS)

    cluster.wait_for(are_replaced, 90, "the new pods")
    assert boot_id(site) == before


def test_draining_its_node_migrates_the_guest_live(cluster, site, plane, cloud, figure):
    def states():
        rows = cloud.openstack("compute", "service", "list", "--service=nova-compute", "-f", "json")
        return {row["Host"]: row["Status"] for row in rows}

    # Nova disables a node while it has no connection to libvirtd.
    cluster.wait_for(lambda: set(states().values()) == {"enabled"}, 120, "both nodes", interval=3)
    before, node = boot_id(site), host_of(cloud)
    document(plane, "NovaCompute")["drain"] = [node]
    with site.pinging(ADDRESS) as pings:
        plane.land("Drain a node", seconds=100)
    figure("pings lost in a live migration", pings)

    assert host_of(cloud) != node
    assert (boot_id(site), states()[node]) == (before, "disabled")
    assert site.ask(ADDRESS, READ.format("vdb")) == "on the volume"
    document(plane, "NovaCompute")["drain"] = []
    plane.land("Use the node again")
    assert states()[node] == "enabled"


def test_a_changed_ceph_key_reaches_libvirt_without_a_restart(cluster, site, plane):
    def stored_keys():
        return {file.read_text() for file in hypervisors.disk("hv1").glob("var/lib/libvirt/etc/secrets/*.base64")}

    def replace_key(key):
        cluster.vault.request("POST", path, {"data": keys | {user: key}})
        plane.kubectl("annotate", "externalsecrets", "--overwrite", "--selector", of_pool, f"force-sync={time.time()}")
        cluster.wait_for(lambda: key in stored_keys(), 60, "libvirt to have the key")

    path, user, of_pool = "kv-v2/data/ceph/main", "nova", "app.kubernetes.io/name=nova-compute"
    keys = cluster.vault.request("GET", path)["data"]["data"]
    pods = plane.serving()
    replace_key(site.ceph("ceph-authtool --gen-print-key").strip())
    replace_key(keys[user])
    assert plane.serving() == pods


def test_the_tasks_remove_stale_records_and_keep_the_others(cluster, plane, cloud):
    long_ago = "'2020-01-01'"
    columns = "(host, `binary`, topic, report_count, disabled, deleted, created_at, updated_at, uuid)"
    for schema, host, binary in [
        ("nova", "gone", "nova-conductor"),
        ("cinder", f"{NAME}-cinder@gone", "cinder-volume"),
    ]:
        values = f"'{host}', '{binary}', 'topic', 1, 0, 0, {long_ago}, {long_ago}, UUID()"
        cluster.sql(f"INSERT INTO {schema}.services {columns} VALUES ({values})")
        cluster.sql("UPDATE nova.services SET version = 70, forced_down = 0 WHERE version IS NULL")
        hosts = f"SELECT host, `binary` FROM {schema}.services WHERE deleted = 0"
        before = set(cluster.sql(hosts))
        plane.run_task(f"{schema}-prune")
        assert before - set(cluster.sql(hosts)) == {(host, binary)}

    (southbound,) = node_pods(cluster, "ovn-central", "sb")

    def sbctl(arguments):
        return cluster.exec(southbound, "ovsdb", "ovn-sbctl", *arguments.split())

    sbctl("chassis-add gone geneve 192.0.2.99 -- create Chassis_Private name=gone nb_cfg=-1 nb_cfg_timestamp=1")
    plane.kubectl("create", "job", "--from=cronjob/ovn-prune", "prune")
    assert plane.finish("prune")[0]
    assert sorted(sbctl("--bare --columns=hostname list Chassis").split()) == sorted(HYPERVISORS)
    assert "gone" not in sbctl("--bare --columns=name list Chassis") + sbctl(
        "--bare --columns=name list Chassis_Private"
    )


def test_a_chassis_of_another_tool_is_deleted_when_its_node_starts(cluster, plane):
    (southbound,) = node_pods(cluster, "ovn-central", "sb")
    cluster.exec(southbound, "ovsdb", "ovn-sbctl", "chassis-add", "older", "vxlan", HYPERVISORS["hv2"])
    plane.kubectl("delete", "pods", "--selector=app.kubernetes.io/component=ovn-controller")
    cluster.wait_for(lambda: "older" not in cluster.exec(southbound, "ovsdb", "ovn-sbctl", "show"), 60, "its deletion")


def test_a_resource_that_leaves_git_stays_in_the_cloud(plane, cloud):
    plane.documents = [document for document in plane.documents if document["metadata"]["name"] != "large"]
    plane.land("Remove a flavor")
    assert show(cloud, "flavor", "large")["vcpus"] == 4


def test_tempests_smoke_tests_pass(cluster, cloud, figure):
    cloud.openstack("image", "set", "--public", "guest")
    ids = {kind: show(cloud, kind, name)["id"] for kind, name in [("image", "guest"), ("flavor", "tiny")]}
    prepared = tempest.Prepared("eu-1", **ids, public_network=show(cloud, "network", "public")["id"], snapshots=True)
    smoke = [r"^tempest\.api\.(compute|network|volume)\..*\[.*\bsmoke\b"]

    results = tempest.run(cluster, cloud.password, smoke, prepared=prepared, timeout=900)
    figure("Tempest", results.summary())
    assert results.failed == {}
    assert {test.split(".")[2] for test in results.passed} == {"compute", "network", "volume"}


def test_the_network_policies_dropped_nothing(cluster):
    assert policies.dropped(cluster) == set()


def test_the_whole_plane_upgrades_while_the_guest_runs(site, plane, cloud, figure):
    before = boot_id(site)
    plane.set("openStackRelease", "2026.2")
    for service in [service for wave in WAVES for service in wave]:
        plane.pin(service, "2026.1")
    began = time.monotonic()
    with site.pinging(ADDRESS) as pings:
        for wave in WAVES:
            for service in wave:
                plane.pin(service, None)
            if "nova" in wave:
                document(plane, "NovaCompute")["image"]["tag"] = "2026.2"
            plane.land(f"Upgrade {' and '.join(wave)}", seconds=600)
    figure("upgrade", f"{time.monotonic() - began:.0f} s")
    figure("pings lost in the upgrade", pings)

    assert set(plane.statuses().values()) == {("Idle", "2026.2")}
    assert boot_id(site) == before
    assert [site.ask(ADDRESS, READ.format(device)) for device in ("vda", "vdb")] == ["on the disk", "on the volume"]
