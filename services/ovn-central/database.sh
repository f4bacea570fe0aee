#!/bin/bash
# Manage one member of an OVN Raft cluster: `run` starts it, and `ready` succeeds while it serves clients.
set -euo pipefail
: "${DB:?}" "${DOMAIN:?}" "${MEMBERS:?}" "${PORT:?}" "${ELECTION_TIMER:?}" "${INACTIVITY_PROBE:?}"

export OVN_DBDIR=/var/lib/ovn OVN_RUNDIR=/var/run/ovn OVN_LOGDIR=/var/log/ovn
keys=/etc/ovn/tls
tls=(-p "$keys/tls.key" -c "$keys/tls.crt" -C "$keys/ca.crt")
schema=OVN_Northbound
[ "$DB" = nb ] || schema=OVN_Southbound

serves() {
  ovsdb-client --timeout=5 "${tls[@]}" wait "ssl:$1:$PORT" "$schema" connected
}

# Succeed if the member answers and reports that it has no database.
is_blank() {
  [ "$(ovsdb-client --timeout=5 "${tls[@]}" list-dbs "ssl:$1:$PORT")" = _Server ]
}

# A member without a database calls this. It waits until another member serves the database, and prints the name of that
# member, so that the caller can join it. Member 0 instead prints nothing and creates a new cluster, but only after
# every other member has reported that it has no database. A member that does not answer may hold the data.
sponsor() {
  local number peer blank
  while true; do
    blank=1
    for ((number = 0; number < MEMBERS; number++)); do
      peer=${HOSTNAME%-*}-$number.$DOMAIN
      if [ "$peer" = "$HOSTNAME.$DOMAIN" ]; then
        continue
      elif is_blank "$peer" 2> /dev/null; then
        blank=$((blank + 1))
      elif serves "$peer" 2> /dev/null; then
        echo "$peer"
        return
      fi
    done
    [ "${HOSTNAME##*-}" != 0 ] || [ "$blank" != "$MEMBERS" ] || return 0
    echo "Waiting for a cluster to join. $blank of $MEMBERS members have no database." >&2
    sleep 2
  done
}

# The client port is configured by a row in the database itself.
open_port() {
  until "ovn-${DB}ctl" --timeout=10 --no-leader-only --inactivity-probe="$INACTIVITY_PROBE" \
    set-connection "pssl:$PORT:0.0.0.0" 2> /dev/null; do
    sleep 1
  done
}

run() {
  local peer='' join=()
  if [ ! -e "$OVN_DBDIR/ovn${DB}_db.db" ]; then
    ovsdb-server --no-dbs "--remote=pssl:$PORT:0.0.0.0" "--unixctl=$OVN_RUNDIR/blank.ctl" "${tls[@]}" &
    trap 'exit 1' TERM
    peer=$(sponsor)
    kill $!
    wait $! || true
  fi
  [ -z "$peer" ] || join=("--db-$DB-cluster-remote-addr=$peer" "--db-$DB-cluster-remote-proto=ssl")
  # The directory outlives a crashed container, and a new process may get the same PID as the old one.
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
