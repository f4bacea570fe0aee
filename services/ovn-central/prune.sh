#!/bin/bash
# prune.sh SOUTHBOUND DAYS: delete each chassis that has not followed the database for that many days.
# This is safe even if the node comes back, because ovn-controller then registers its chassis again.
set -euo pipefail

sbctl=(ovn-sbctl "--db=$1" --timeout=60 -p /etc/ovn/tls/tls.key -c /etc/ovn/tls/tls.crt -C /etc/ovn/tls/ca.crt)
version=$("${sbctl[@]}" get SB_Global . nb_cfg)
milliseconds=$((($(date +%s) - $2 * 86400) * 1000))
# A chassis that has only just registered has no timestamp yet.
stale=$("${sbctl[@]}" --bare --columns=name find Chassis_Private "nb_cfg<$version" "nb_cfg_timestamp<$milliseconds" "nb_cfg_timestamp>0")
for chassis in $stale; do
  "${sbctl[@]}" --if-exists chassis-del "$chassis" -- --if-exists destroy Chassis_Private "$chassis"
  echo "Deleted the chassis $chassis."
done
