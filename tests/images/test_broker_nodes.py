"""Two real RabbitMQ nodes, with the settings and the certificate that forgec renders for them."""

import subprocess
from pathlib import Path

from pod_files import example, render
from testbed import pki
from testbed.layout import tool

# In namespaces of its own, so that the nodes have their real names and paths.
SCRIPT = """
ip link set lo up
mount -t overlay -o lowerdir=/etc,upperdir=etc,workdir=work overlay /etc
export HOME=$PWD RABBITMQ_USE_LONGNAME=true RABBITMQ_CONF_ENV_FILE=$PWD/env.conf RABBITMQ_LOGS=-
export RABBITMQ_CONFIG_FILE=$PWD/rabbitmq.conf
echo "cluster_formation.classic_config.nodes.1 = node1@$1" > rabbitmq.conf
echo "cluster_formation.classic_config.nodes.2 = node2@$2" >> rabbitmq.conf
for number in 1 2; do
  RABBITMQ_NODENAME=node$number@${!number} RABBITMQ_NODE_PORT=567$number RABBITMQ_MNESIA_BASE=$PWD/data \
    RABBITMQ_LOG_BASE=$PWD RABBITMQ_ENABLED_PLUGINS_FILE=$PWD/none rabbitmq-server >&2 &
done
for _ in $(seq 20); do
  sleep 2
  if rabbitmqctl -q -n "node1@$1" await_online_nodes 2 >&2 && rabbitmqctl -q -n "node2@$2" await_startup >&2; then
    break
  fi
done
rabbitmqctl -q -n "node1@$1" eval 'length(rabbit_nodes:list_running()).'
rabbitmqctl -q -n "node1@$1" eval "net_kernel:node_info('node2@$2', address)."
"""


def test_the_nodes_join_each_other_through_tls(tmp_path):
    documents = example("cinder", "2026.1")
    documents[0]["spec"]["infrastructure"]["messaging"] = {"replicas": 3}
    objects = {(item["kind"], item["metadata"]["name"]): item["spec"] for item in render(documents) if "spec" in item}
    broker = objects["RabbitmqCluster", "openstack-rabbitmq"]
    hosts = objects["Certificate", broker["tls"]["secretName"]]["dnsNames"]
    (container,) = broker["override"]["statefulSet"]["spec"]["template"]["spec"]["containers"]
    ca_folder = container["volumeMounts"][0]["mountPath"].lstrip("/")

    for folder in ("etc/rabbitmq-tls", ca_folder, "work"):
        (tmp_path / folder).mkdir(parents=True)
    ca, _ = pki.create_ca(tmp_path / ca_folder / "ca")
    pki.issue(tmp_path / "etc/rabbitmq-tls/tls", "/", [f"DNS:{host}" for host in hosts], ["serverAuth"], ca=ca)
    (tmp_path / "etc/hosts").write_text(f"127.0.0.1 localhost {' '.join(hosts)}\n")
    (tmp_path / "env.conf").write_text(broker["rabbitmq"]["envConfig"])

    isolated = ["unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
    environment = {"PATH": f"{Path(tool('rabbitmq-server')).parent}:/usr/sbin:/usr/bin", "LANG": "C.UTF-8"}
    command = [*isolated, "bash", "-ec", SCRIPT, "nodes", *hosts[1:3]]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=180)
    assert done.returncode == 0, done.stderr[-3000:]
    running, *connection = done.stdout.split()
    assert (running, ",tls," in "".join(connection)) == ("2", True)
