#!/bin/bash
# Runs Kubernetes under tini (PID 1), in fresh network, mount, PID, cgroup, UTS and IPC namespaces.
# Only node.py starts it: node.sh STATE NETNS NODE_IP kubelet|processes
set -euo pipefail

state=$1 netns=$2 ip=$3 runtime=$4 pki=$1/pki
if [ $PPID != 1 ] || [ "$(ip netns identify)" != "$netns" ]; then
  echo "node.sh: not in the test bed's namespaces" >&2
  exit 1
fi

hostname node1
mount --make-rprivate /
mount -t tmpfs tmpfs /run
mount --bind "$state/lib" /var/lib
mount --bind "$state/varlog" /var/log
mount -t tmpfs -o mode=755 tmpfs /sys/fs/cgroup
while read -r name options _; do
  mkdir "/sys/fs/cgroup/$name"
  mount -t cgroup -o "$options" cgroup "/sys/fs/cgroup/$name"
done < "$state/cgroups"

# The kubelet insists on these machine-wide settings. It is shown plain files, and the real values stay as they are.
for pair in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
  kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
  file=/run/sysctl-$(basename "${pair%=*}")
  echo "${pair#*=}" > "$file"
  mount --bind -o ro "$file" "/proc/sys/${pair%=*}"
done

# Processes of the node resolve names as a pod does. A pull of a missing image ends at this server.
printf 'nameserver %s\nsearch cluster.local\noptions ndots:5\n' "$ip" > /run/resolv.conf
mount --bind /run/resolv.conf /etc/resolv.conf
mount --make-rshared /

start() {
  "${@:2}" > "$state/log/$1.log" 2>&1 &
}

# Starts the program anew whenever it ends. Its ID is in pids/.
again() {
  while true; do
    "$@" &
    echo $! > "$state/pids/$1"
    wait $! || sleep 1
  done
}

await() {
  local deadline=$((SECONDS + 120))
  until kubectl "$@" > /dev/null 2>&1; do
    [ $SECONDS -lt $deadline ] || { echo "node.sh: timed out: kubectl $*" >&2; exit 1; }
    sleep 0.5
  done
}

# A kubelet would give a privileged pod the machine's devices. The pod runner does not.
privileged=true
[ "$runtime" != kubelet ] || privileged=false

start etcd etcd --data-dir "$state/etcd" --logger zap --unsafe-no-fsync --listen-peer-urls http://127.0.0.1:2380 \
  --listen-client-urls http://127.0.0.1:2379 --advertise-client-urls http://127.0.0.1:2379
start apiserver again kube-apiserver --etcd-servers http://127.0.0.1:2379 --advertise-address "$ip" \
  --service-cluster-ip-range 10.96.0.0/16 --tls-cert-file "$pki/api.crt" --tls-private-key-file "$pki/api.key" \
  --token-auth-file "$pki/tokens.csv" --client-ca-file "$pki/ca.crt" --authorization-mode Node,RBAC \
  --service-account-issuer https://kubernetes.default.svc \
  --service-account-key-file "$pki/sa.key" --service-account-signing-key-file "$pki/sa.key" \
  --kubelet-client-certificate "$pki/client.crt" --kubelet-client-key "$pki/client.key" \
  --kubelet-preferred-address-types InternalIP --allow-privileged="$privileged"
await get --raw /readyz
start controller-manager kube-controller-manager --kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0 \
  --service-account-private-key-file "$pki/sa.key" --root-ca-file "$pki/ca.crt" --flex-volume-plugin-dir /var/lib/flex
start scheduler kube-scheduler --kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0
if [ "$runtime" = kubelet ]; then
  start containerd containerd --config "$state/containerd.toml"
  start kubelet kubelet --config "$state/kubelet.json" --kubeconfig "$state/kubelet.conf" --node-ip "$ip"
else
  start pods python -m testbed.pods
fi
start coredns coredns -conf "$state/Corefile"
await get node node1
start proxy kube-proxy --config "$state/proxy.json"
wait
