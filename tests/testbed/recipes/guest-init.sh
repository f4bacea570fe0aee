#!/bin/busybox sh
# shellcheck shell=dash
# The guest's first process. It gets an address through DHCP, and then runs each line that is sent to TCP port 7.
# udhcpc calls this file too, with the lease in variables.
if [ $$ != 1 ]; then
  [ "$1" = bound ] || exit 0
  ip link set eth0 mtu "${mtu:-1500}"
  ip address add "${ip:?}/${mask:?}" dev eth0
  # The value is a list of destinations, each followed by its gateway.
  echo "${staticroutes:-0.0.0.0/0 ${router:-}}" | xargs -n 2 | while read -r destination gateway; do
    ip route add "$destination" via "$gateway"
  done
  exit 0
fi

/bin/busybox --install -s /bin
mount -t devtmpfs devtmpfs /dev
mount -t proc proc /proc
mount -t sysfs sysfs /sys
for module in virtio_ring virtio virtio_pci_modern_dev virtio_pci_legacy_dev virtio_pci virtio_blk failover net_failover virtio_net; do
  insmod "/modules/$module.ko"
done
# These are for the VLANs of a trunk.
for module in llc stp garp mrp 8021q; do
  [ ! -e "/modules/$module.ko" ] || insmod "/modules/$module.ko"
done
ip link set eth0 up
udhcpc -i eth0 -s /init -q -T 1 -t 300 -O mtu -O staticroutes
echo "The guest is up."
# shellcheck disable=SC2016  # the inner shell reads the line
exec nc -ll -p 7 -e sh -c 'read -r line; sh -c "$line" 2>&1'
