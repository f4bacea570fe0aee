"""The tutorial's own commands, from `forgec init` to the upgrade, with a real guest.

The test bed cannot pull charts, so the lab leaves out the operators, Traefik and OpenBao. Flux applies the rest of the
platform: the issuers, and the Gateway with a certificate from a CA that nothing else trusts.
"""

import json
import shutil

import pytest
import yaml

from live import docs
from live.plane import FORGEC, Plane
from testbed import gateway, hypervisors, images, operators
from testbed.layout import GATEWAY_DOMAIN, NODE_IP, STATE

from . import policies
from .premises import HYPERVISORS, WEB_PORT

HOME = STATE / "home"
LAB = HOME / "cloud/environments/dev"
NODE = "hv1"
PRESENT = [
    *("cert-manager", "external-secrets", "mariadb-operator", "rabbitmq-operator", "rabbitmq-topology-operator"),
    *("k-orc", "gateway-api", "traefik", "openbao"),
]


@pytest.fixture(scope="module")
def plane(cluster):
    """The story writes its spec as the tutorial says, and not through this object."""
    assert operators.find(operators.KORC), "FORGEC_OPERATORS must name a folder that holds K-ORC's program `orc`"
    return Plane(cluster, {})


@pytest.fixture(scope="module")
def shell(cluster):
    """Runs commands in what is one terminal to the reader: the folder and the exported variables last."""
    HOME.mkdir(exist_ok=True)
    (HOME / "state").touch()
    (HOME / ".gitconfig").write_text("[user]\nname = Reader\nemail = reader@example.com\n")
    (HOME / "key-id").write_text(cluster.s3.access_key)
    (HOME / "key").write_text(cluster.s3.secret_key)
    variables = {
        "HOME": str(HOME),
        "REPOSITORY": str(cluster.repo),
        "NODE": NODE,
        "DOMAIN": GATEWAY_DOMAIN,
        "S3": "http://s3.shared-services.svc:8333",
        "KEY_ID": str(HOME / "key-id"),
        "KEY": str(HOME / "key"),
        "BAO": "vault",
        **cluster.vault.env,
    }

    def run(commands):
        save = '(export -p; echo "cd $PWD") > ~/state'
        script = f"cd; PATH={FORGEC.parent}:$PATH; source ~/state\n{commands}\n{save}"
        return cluster.run(["bash", "-euc", script], variables, timeout=1200).stdout

    return run


def block(holding):
    return docs.block("tutorial.md", holding)


def edit(file, old, new):
    text = (LAB / file).read_text()
    assert old in text
    (LAB / file).write_text(text.replace(old, new))


def load_images(cluster, shell):
    for image in shell("forgec images").split():
        cluster.load_reference(image)


def prepare_cluster(cluster, site):
    """Give the cluster what the tutorial asks for. A rule of the node's stands in for the load balancer."""
    hypervisors.add(cluster.api, NODE, HYPERVISORS[NODE], {}, [])
    site.start_libvirtd(NODE)
    cluster.s3.create_bucket("images")
    cluster.add_cluster_issuer("openbao-ca-issuer")
    cluster.kubectl("-n", gateway.NAMESPACE, "delete", "gateway", gateway.NAME)
    for chain in ("OUTPUT", "PREROUTING"):
        rule = f"-t nat -A {chain} -d {NODE_IP} -p tcp --dport 443 -j DNAT --to {NODE_IP}:{gateway.PORT}"
        cluster.run(["iptables", *rule.split()])
    cluster.run(["git", "-C", cluster.repo, "config", "receive.denyCurrentBranch", "updateInstead"])


def adapt_lab(site):
    """The hypervisor has a taint, no KVM and no kernel datapath. The test bed's guest takes the place of CirrOS."""
    edit("environment.yaml", "leaveOut: []", f"leaveOut: {json.dumps(PRESENT)}")
    edit("environment.yaml", "    openBaoReplicas: 1\n", "")
    tolerations = f"  tolerations: {json.dumps([hypervisors.TOLERATION])}\n"
    chassis = "spec:\n  centralRef: {name: ovn}\n"
    edit("controlplane.yaml", chassis, chassis + tolerations + "  ovs: {datapath: userspace}\n")
    pool = "  novaRef: {name: controlplane-nova}\n"
    emulation = "  libvirt: {virtType: qemu, cpuMode: custom, cpuModels: [qemu64]}\n"
    edit("controlplane.yaml", pool, pool + tolerations + emulation)

    (STATE / "web").mkdir(exist_ok=True)
    address = site.serve_file(shutil.copy(images.guest_disk(), STATE / "web/guest.raw"))
    documents = yaml.safe_load_all((LAB / "controlplane.yaml").read_text())
    (image,) = [document["spec"]["resource"] for document in documents if document["kind"] == "Image"]
    edit("controlplane.yaml", image["content"]["download"]["url"], address)
    edit("controlplane.yaml", "diskFormat: qcow2", "diskFormat: raw")
    from_the_node = f"      importFiltering: {{allowedSchemes: [http], allowedPorts: [{WEB_PORT}]}}\n"
    edit("controlplane.yaml", "    glance:\n", "    glance:\n" + from_the_node)


def test_doctor_passes_the_prepared_cluster(cluster, site, shell):
    prepare_cluster(cluster, site)
    shell(block("forgec init"))
    adapt_lab(site)
    shell("forgec render; out/dev/openbao/apply.sh")
    assert "pending  Gateway openstack/openstack-gw" in shell(block("forgec doctor"))


def test_the_lab_installs(cluster, shell):
    load_images(cluster, shell)
    shell(block("Add a cloud"))
    assert " 2026.1 " in shell("forgec status dev --wait")
    checks = json.loads(shell("forgec doctor dev --format=json"))["checks"]
    assert [check for check in checks if check["verdict"] == "pending"] == []


def test_a_server_boots(cluster, shell):
    shell(block("gateway-ca.crt"))
    assert "ACTIVE" in shell(block("server create"))
    cluster.wait_for(lambda: "The guest is up." in shell("openstack console log show first"), 120, "the guest")


def test_the_new_option_takes_effect(shell):
    assert block("1 rollout and 1 change") in shell(block("expiration: 7200"))
    shell(block("Let tokens last"))
    expiry, now = shell("date +%s -d $(openstack token issue -f value -c expires); date +%s").split()
    assert 3600 < int(expiry) - int(now) <= 7200


def test_an_archive_of_deleted_rows_is_no_backup(shell):
    tasks = "controlplane-nova-db-archive controlplane-keystone-fernet-rotate ovn-backup"
    shell(f"""for task in {tasks}; do
        kubectl -n openstack create job --from=cronjob/$task $task-now
        kubectl -n openstack wait --for=condition=Complete --timeout=2m job/$task-now
    done""")
    services = json.loads(shell("forgec status dev --format=json"))["services"]
    assert [service["name"] for service in services if service["lastBackup"]] == ["ovn-central-ovn"]
    assert [service["name"] for service in services if service["lastRotation"]] == ["keystone"]


def test_the_upgrade_keeps_the_server_running(cluster, shell):
    for image in shell("forgec images").split():
        cluster.load_reference(image.replace("2026.1", "2026.2"))
    assert "ACTIVE" in shell(block("Upgrade to 2026.2"))
    services = json.loads(shell("forgec status dev --format=json"))["services"]
    assert {service["release"] for service in services} == {"2026.2", None}
    assert policies.dropped(cluster) == set()
