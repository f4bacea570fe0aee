#!/bin/bash
# ceph.sh FSID: a Ceph cluster of one monitor, one manager and one OSD, which keeps its data in memory.
set -euo pipefail

cat > /etc/ceph/ceph.conf << CONFIG
[global]
fsid = $1
mon_host = ${POD_IP:?}
log_to_file = false
log_to_stderr = false
mon_cluster_log_to_file = false
mon_data_avail_crit = 1
osd_objectstore = memstore
memstore_device_bytes = $((200 << 30))
osd_pool_default_size = 1
osd_pool_default_pg_num = 8
osd_pool_default_pg_autoscale_mode = off
osd_crush_chooseleaf_type = 0
auth_allow_insecure_global_id_reclaim = false
mgr_initial_modules = status
CONFIG
mkdir -p /run/ceph /var/lib/ceph/{mon/ceph-a,mgr/ceph-a,osd/ceph-0}
keyring=/etc/ceph/ceph.client.admin.keyring
ceph-authtool --create-keyring $keyring --gen-key -n client.admin --cap mon 'allow *' --cap osd 'allow *' --cap mgr 'allow *'
ceph-authtool $keyring --gen-key -n mon. --cap mon 'allow *'
monmaptool --create --addv a "[v2:$POD_IP:3300,v1:$POD_IP:6789]" --fsid "$1" /tmp/monmap
ceph-mon --mkfs -i a --monmap /tmp/monmap --keyring $keyring
ceph-mon -i a

ceph auth get-or-create mgr.a mon 'allow profile mgr' osd 'allow *' > /var/lib/ceph/mgr/ceph-a/keyring
ceph-mgr -i a
ceph osd new "$1"
ceph auth get-or-create osd.0 mon 'allow profile osd' mgr 'allow profile osd' osd 'allow *' > /var/lib/ceph/osd/ceph-0/keyring
ceph-osd -i 0 --mkfs --osd-uuid "$1"
ceph-osd -i 0
touch /run/ready
exec sleep infinity
