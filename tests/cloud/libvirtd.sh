#!/bin/bash
# A libvirtd as the owner of a node would set it up: with a local socket only, and with the distribution's own user.
set -euo pipefail

id libvirt-qemu &> /dev/null || useradd --system --user-group libvirt-qemu
mkdir -p /etc/libvirt /var/log/libvirt
echo 'auth_unix_rw = "none"' > /etc/libvirt/libvirtd.conf
cat > /etc/libvirt/qemu.conf << CONFIG
security_driver = "none"
namespaces = []
cgroup_controllers = []
CONFIG
virtlogd --daemon
exec libvirtd
