#!/bin/bash
# mariadb.sh LAYER SUITE: a Debian release with its MariaDB and Galera, laid out as MariaDB's own image is.
# Run it in a mount namespace of its own.
set -euo pipefail

# shellcheck disable=SC2016  # mmdebstrap passes each hook the root folder as $1
mmdebstrap --variant=essential --quiet --format=tar \
  --dpkgopt='path-exclude=/usr/share/doc/*' \
  --dpkgopt='path-exclude=/usr/share/man/*' \
  --dpkgopt='path-exclude=/usr/share/locale/*' \
  --include=mariadb-server,mariadb-backup,galera-4,socat,openssl,iproute2,procps \
  --customize-hook='rm -rf "$1"/var/lib/mysql "$1"/etc/mysql/* && mkdir -p "$1"/var/lib/mysql "$1"/etc/mysql/conf.d' \
  --customize-hook='mkdir -p "$1"/etc/mysql/mariadb.conf.d' \
  --customize-hook='printf "[mariadbd]\nskip-name-resolve\ninnodb-use-native-aio=0\n" > "$1"/etc/mysql/my.cnf' \
  --customize-hook='printf "!includedir /etc/mysql/%s/\n" mariadb.conf.d conf.d >> "$1"/etc/mysql/my.cnf' \
  "$2" "$1"
