#!/bin/bash
# Run one program of an OVN chassis, after the setup that it needs. The first argument selects the program.
set -euo pipefail

ovs=/run/openvswitch
schema=/usr/share/openvswitch/vswitch.ovsschema
keys=/etc/ovn/tls
umask 002

vsctl() {
  ovs-vsctl --db=unix:$ovs/db.sock --retry --no-wait "$@"
}

prepare() {
  [ "$1" = netdev ] || modprobe --all openvswitch geneve
  if [ ! -e $ovs/conf.db ]; then
    ovsdb-tool create $ovs/conf.db $schema
  elif [ "$(ovsdb-tool needs-conversion $ovs/conf.db $schema)" = yes ]; then
    ovsdb-tool convert $ovs/conf.db $schema
  fi
  # This must include the database's lock file. Otherwise the database server cannot start.
  chown -R 42424:42424 $ovs /run/ovn
  chmod 0775 $ovs /run/ovn
}

# ovs-vsctl refuses an empty value.
set_or_remove() {
  if [ -n "$2" ]; then vsctl set Open_vSwitch . "external_ids:$1=\"$2\""; else vsctl remove Open_vSwitch . external_ids "$1"; fi
}

describe_node() {
  local mapping mappings id
  IFS=, read -ra mappings <<< "${BRIDGE_MAPPINGS?}"
  for mapping in "${mappings[@]}"; do
    vsctl br-exists "${mapping#*:}" || vsctl add-br "${mapping#*:}" -- set Bridge "${mapping#*:}" "datapath_type=${DATAPATH:?}"
  done
  set_or_remove ovn-bridge-datapath-type "${DATAPATH:?}"
  # Ports bind only if this host name is the one under which Nova knows the node.
  set_or_remove hostname "${NODE_NAME:?}"
  set_or_remove ovn-encap-ip "${NODE_IP:?}"
  set_or_remove ovn-encap-type "${ENCAP_TYPE:?}"
  set_or_remove ovn-remote "${REMOTE:?}"
  set_or_remove ovn-remote-probe-interval "${PROBE_INTERVAL:?}"
  set_or_remove ovn-bridge-mappings "$BRIDGE_MAPPINGS"
  set_or_remove ovn-cms-options "${CMS_OPTIONS?}"
  # The ID is derived from the node's name, because a new ID would leave a dead chassis behind. It is set last, because
  # other pods wait for it.
  id=$(printf %s "$NODE_NAME" | md5sum)
  id=${id:0:8}-${id:8:4}-${id:12:4}-${id:16:4}-${id:20:12}
  # The node's networks must come up even while the database is down.
  delete_old_chassis "$id" || echo "Could not look for an older chassis of this node." >&2
  set_or_remove system-id "$id"
}

# Another deployment tool may have registered this node under another ID. That chassis would keep the node's address.
delete_old_chassis() {
  local sbctl=(ovn-sbctl "--db=$REMOTE" --no-leader-only --timeout=10 -p "$keys/tls.key" -c "$keys/tls.crt" -C "$keys/ca.crt")
  local chassis old
  old=$("${sbctl[@]}" --bare --columns=chassis_name find Encap "ip=\"$NODE_IP\"" "chassis_name!=\"$1\"") || return
  for chassis in $old; do "${sbctl[@]}" --if-exists chassis-del "$chassis" || return; done
}

case $1 in
  prepare) prepare "$2" ;;
  database)
    exec ovsdb-server $ovs/conf.db --remote=punix:$ovs/db.sock --remote=db:Open_vSwitch,Open_vSwitch,manager_options \
      --unixctl=$ovs/ovsdb-server.ctl
    ;;
  switch)
    vsctl init
    vsctl set Open_vSwitch . "other_config:n-revalidator-threads=$2"
    # Without this, the userspace datapath forwards packets whose sender has left the checksum to the hardware.
    [ "$3" != netdev ] || vsctl set Open_vSwitch . other_config:userspace-tso-enable=true
    exec ovs-vswitchd unix:$ovs/db.sock --unixctl=$ovs/ovs-vswitchd.ctl
    ;;
  controller)
    vsctl init
    describe_node
    exec ovn-controller unix:$ovs/db.sock -p $keys/tls.key -c $keys/tls.crt -C $keys/ca.crt \
      --unixctl=/run/ovn/ovn-controller.ctl
    ;;
  connected) [ "$(ovn-appctl -t /run/ovn/ovn-controller.ctl connection-status)" = connected ] ;;
esac
