#!/bin/bash
# One member of an OVN Raft cluster: `run` starts it, and `ready` succeeds while it serves clients.
set -euo pipefail
: "${DB:?}" "${DOMAIN:?}" "${MEMBERS:?}" "${PORT:?}" "${ELECTION_TIMER:?}" "${INACTIVITY_PROBE:?}"

export OVN_DBDIR=/var/lib/ovn OVN_RUNDIR=/var/run/ovn OVN_LOGDIR=/var/log/ovn
keys=/etc/ovn/tls
schema=OVN_Northbound
[ "$DB" = nb ] || schema=OVN_Southbound

serves() {
  ovsdb-client --timeout=5 -p $keys/tls.key -c $keys/tls.crt -C $keys/ca.crt wait "ssl:$1:$PORT" "$schema" connected
}

# The member to join, if there is one. Member 0 founds the cluster only if no other serves: after losing its volume
# it would otherwise start a second, empty one.
sponsor() {
  local number peer
  [ "${HOSTNAME##*-}" = 0 ] || { echo "${HOSTNAME%-*}-0.$DOMAIN"; return; }
  [ ! -e "$OVN_DBDIR/ovn${DB}_db.db" ] || return 0
  for ((number = 1; number < MEMBERS; number++)); do
    peer=${HOSTNAME%-*}-$number.$DOMAIN
    if serves "$peer" 2> /dev/null; then echo "$peer"; return; fi
  done
}

# The client port is a row of the database itself.
open_port() {
  until "ovn-${DB}ctl" --timeout=10 --no-leader-only --inactivity-probe="$INACTIVITY_PROBE" \
    set-connection "pssl:$PORT:0.0.0.0" 2> /dev/null; do
    sleep 1
  done
}

run() {
  local peer join=()
  peer=$(sponsor)
  [ -z "$peer" ] || join=("--db-$DB-cluster-remote-addr=$peer" "--db-$DB-cluster-remote-proto=ssl")
  # The directory outlives a crashed container, and a new process may well have the old one's number.
  rm -f "$OVN_RUNDIR"/*.pid
  open_port &
  exec /usr/share/ovn/scripts/ovn-ctl "${join[@]}" \
    "--db-$DB-cluster-local-addr=$HOSTNAME.$DOMAIN" "--db-$DB-cluster-local-proto=ssl" \
    "--db-$DB-election-timer=$ELECTION_TIMER" "--ovn-$DB-log=-vconsole:info -vfile:off" \
    "--ovn-$DB-db-ssl-key=$keys/tls.key" "--ovn-$DB-db-ssl-cert=$keys/tls.crt" "--ovn-$DB-db-ssl-ca-cert=$keys/ca.crt" \
    "run_${DB}_ovsdb"
}

case $1 in
  run) run ;;
  ready) serves 127.0.0.1 ;;
esac
