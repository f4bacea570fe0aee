#!/bin/bash
# backup.sh DAYS NORTHBOUND SOUTHBOUND: copy both databases to /backup, then remove copies older than DAYS.
set -euo pipefail

keys=/etc/ovn/tls
stamp=$(date -u +%Y%m%dT%H%M%SZ)

copy() {
  ovsdb-client --timeout=600 -p $keys/tls.key -c $keys/tls.crt -C $keys/ca.crt backup "$2" "$1" > /backup/partial
  # Only a file that reads back as this database gets a backup's name.
  [ "$(ovsdb-tool db-name /backup/partial)" = "$1" ]
  mv /backup/partial "/backup/$1-$stamp.db"
}

copy OVN_Northbound "$2"
copy OVN_Southbound "$3"
find /backup -maxdepth 1 -name 'OVN_*.db' -mmin "+$(($1 * 24 * 60))" -delete
