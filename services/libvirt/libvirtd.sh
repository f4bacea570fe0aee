#!/bin/bash
# libvirtd.sh issue|run: issue this node's certificate, or run libvirtd.
set -euo pipefail

# An instance that an earlier pod started reads these files when it migrates, so they are on the node.
pki=/run/libvirt/pki

# libvirt and QEMU check a peer's certificate against its address, which only the node knows. The files get the pod's
# group, which is also QEMU's.
issue() (
  umask 027
  mkdir -p $pki
  cd $pki
  cat /etc/libvirt-ca/tls.crt > ca-cert.pem
  openssl req -x509 -newkey rsa:3072 -noenc -days 3650 -subj "/CN=${NODE_IP:?}" \
    -CA /etc/libvirt-ca/tls.crt -CAkey /etc/libvirt-ca/tls.key -keyout server-key.pem -out server-cert.pem \
    -addext basicConstraints=critical,CA:FALSE -addext keyUsage=critical,digitalSignature,keyEncipherment \
    -addext extendedKeyUsage=serverAuth,clientAuth -addext "subjectAltName=IP:$NODE_IP" 2> /dev/null
  chmod 640 server-key.pem
  ln -sf server-key.pem client-key.pem
  ln -sf server-cert.pem client-cert.pem
)

configure() {
  local id
  # libvirt refuses to migrate between two hosts that have the same ID.
  id=$(printf %s "${NODE_NAME:?}" | md5sum)
  cat > /etc/libvirt/libvirtd.conf << CONFIG
host_uuid = "${id:0:8}-${id:8:4}-${id:12:4}-${id:16:4}-${id:20:12}"
listen_addr = "${NODE_IP:?}"
listen_tls = 1
# The console proxy has a certificate from the same CA, and must not control the node.
tls_allowed_dn_list = ["CN=*.*", "CN=*:*"]
auth_unix_ro = "none"
auth_unix_rw = "none"
unix_sock_ro_perms = "0700"
unix_sock_rw_perms = "0700"
log_outputs = "3:stderr"
CONFIG
  # Without virtlogd and mount namespaces, an instance needs nothing from the pod that started it.
  cat > /etc/libvirt/qemu.conf << CONFIG
user = "openstack"
group = "openstack"
stdio_handler = "file"
namespaces = []
security_driver = "none"
default_tls_x509_cert_dir = "$pki"
default_tls_x509_verify = 1
vnc_tls = ${VNC_TLS:?}
CONFIG
  # Debian's libvirtd looks up its default user before it reads this file.
  id libvirt-qemu &> /dev/null || useradd --system --user-group libvirt-qemu
  mkdir -p /etc/pki/CA /etc/pki/libvirt/private
  ln -sf $pki/ca-cert.pem /etc/pki/CA/cacert.pem
  for role in client server; do
    ln -sf $pki/$role-cert.pem /etc/pki/libvirt/${role}cert.pem
    ln -sf $pki/$role-key.pem /etc/pki/libvirt/private/${role}key.pem
  done
}

# The node decides which group owns /dev/kvm.
allow_kvm() {
  [ -e /dev/kvm ] || return 0
  groupadd --force --non-unique --gid "$(stat -c %g /dev/kvm)" node-kvm
  usermod --append --groups node-kvm openstack
}

# When a container stops, its runtime kills every process in its cgroups. The instances inherit libvirtd's.
leave_cgroups() {
  local processes
  for processes in /sys/fs/cgroup/cgroup.procs /sys/fs/cgroup/*/cgroup.procs; do
    # Only cgroup v1 has a root in each subdirectory.
    if [ -e "$processes" ]; then echo $BASHPID > "$processes"; fi
    [ ! -e /sys/fs/cgroup/cgroup.procs ] || break
  done
}

case $1 in
  issue) issue ;;
  run)
    configure
    allow_kvm
    # This shell stays in the container's cgroups, because systemd would remove them if they were empty.
    (leave_cgroups && exec setpriv --pdeathsig KILL libvirtd --listen) &
    trap 'kill $!; wait $!' TERM
    wait $!
    ;;
esac
