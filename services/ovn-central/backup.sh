#!/bin/bash
# backup.sh DAYS NORTHBOUND SOUTHBOUND: remove copies older than DAYS from /backup, and copy both databases to it.
set -euo pipefail

keys=/etc/ovn/tls
stamp=$(date -u +%Y%m%dT%H%M%SZ)

copy() {
  ovsdb-client --timeout=600 -p $keys/tls.key -c $keys/tls.crt -C $keys/ca.crt backup "$2" "$1" > /backup/partial
  # The file gets the name of a backup only if it can be read back as this database.
  [ "$(ovsdb-tool db-name /backup/partial)" = "$1" ]
  mv /backup/partial "/backup/$1-$stamp.db"
}

# Pruning runs before copying, because otherwise a full volume would stay full. The newest copy is always kept.
prune() {
  find /backup -maxdepth 1 -name "$1-*.db" | sort | head -n -1 | while read -r file; do
    find "$file" -mmin "+$(($2 * 24 * 60))" -delete
  done
}

trap 'rm -f /backup/partial' EXIT
prune OVN_Northbound "$1"
prune OVN_Southbound "$1"
copy OVN_Northbound "$2"
copy OVN_Southbound "$3"
