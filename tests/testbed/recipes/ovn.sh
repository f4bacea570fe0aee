#!/bin/bash
# ovn.sh LAYER: Debian 13 with its OVN and Open vSwitch, and the user `openstack`. Run it in a mount namespace of its own.
set -euo pipefail

# shellcheck disable=SC2016  # mmdebstrap passes each hook the root folder as $1
mmdebstrap --variant=essential --quiet --format=tar \
  --dpkgopt='path-exclude=/usr/share/doc/*' \
  --dpkgopt='path-exclude=/usr/share/man/*' \
  --dpkgopt='path-exclude=/usr/share/locale/*' \
  --include=ovn-central,ovn-host,openvswitch-switch,iproute2,kmod,passwd,mawk \
  --customize-hook='chroot "$1" groupadd -g 42424 openstack' \
  --customize-hook='chroot "$1" useradd -u 42424 -g 42424 -M -d /var/lib/ovn -s /usr/sbin/nologin openstack' \
  trixie "$1"
