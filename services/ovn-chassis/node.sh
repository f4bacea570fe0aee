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
  modprobe --all openvswitch geneve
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
  for mapping in "${mappings[@]}"; do vsctl --may-exist add-br "${mapping#*:}"; done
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
  set_or_remove system-id "${id:0:8}-${id:8:4}-${id:12:4}-${id:16:4}-${id:20:12}"
}

case $1 in
  prepare) prepare ;;
  database)
    exec ovsdb-server $ovs/conf.db --remote=punix:$ovs/db.sock --remote=db:Open_vSwitch,Open_vSwitch,manager_options \
      --unixctl=$ovs/ovsdb-server.ctl
    ;;
  switch)
    vsctl init
    vsctl set Open_vSwitch . "other_config:n-revalidator-threads=$2"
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
