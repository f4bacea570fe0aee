#!/bin/bash
# base.sh LAYER [PACKAGE...]: Debian with Python and the user `openstack`. Run it in a mount namespace of its own.
set -euo pipefail

# shellcheck disable=SC2016  # mmdebstrap passes each hook the root folder as $1
mmdebstrap --variant=essential --quiet --format=tar \
  --dpkgopt='path-exclude=/usr/share/doc/*' \
  --dpkgopt='path-exclude=/usr/share/man/*' \
  --dpkgopt='path-exclude=/usr/share/locale/*' \
  --include="python3 libpython3.11 libstdc++6 ca-certificates netbase tzdata passwd mawk ${*:2}" \
  --customize-hook='chroot "$1" groupadd -g 42424 openstack' \
  --customize-hook='chroot "$1" useradd -u 42424 -g 42424 -M -d /var/lib/openstack -s /usr/sbin/nologin openstack' \
  --customize-hook='chroot "$1" python3 -m compileall -q /usr/lib/python3.11' \
  bookworm "$1"
