#!/bin/bash
# archive.sh save|load NORTHBOUND: save the northbound database to the file FORGEC_ARCHIVE, or restore it from there.
set -euo pipefail
: "${FORGEC_ARCHIVE:?}"

keys=/etc/ovn/tls
options=(--timeout=600 -p "$keys/tls.key" -c "$keys/tls.crt" -C "$keys/ca.crt")

if [ "$1" = save ]; then
  ovsdb-client "${options[@]}" backup "$2" OVN_Northbound > "$FORGEC_ARCHIVE"
  [ "$(ovsdb-tool db-name "$FORGEC_ARCHIVE")" = OVN_Northbound ]
  exit
fi

nbctl=(ovn-nbctl "${options[@]}" "--db=$2")
done_before=$("${nbctl[@]}" --if-exists get NB_Global . external_ids:forgec-restores | tr -d '"')
if [[ $done_before == *"${FORGEC_RESTORE:?}"* ]]; then
  echo "This restore has run before."
  exit
fi
# An archive from an older OVN has an older schema, so convert it to the server's schema first.
ovsdb-client "${options[@]}" get-schema "$2" OVN_Northbound > /tmp/schema
ovsdb-tool convert "$FORGEC_ARCHIVE" /tmp/schema /tmp/converted
ovsdb-client "${options[@]}" restore "$2" OVN_Northbound < /tmp/converted
"${nbctl[@]}" set NB_Global . "external_ids:forgec-restores=\"$done_before $FORGEC_RESTORE\""
