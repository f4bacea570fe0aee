#!/bin/sh
# The NFS driver runs some commands through `sudo cinder-rootwrap CONFIG`, but none of them needs root when the export
# is already mounted. Pods cannot become root, so this replacement for `sudo` runs them as the pod's own user.
set -eu

sudo=/var/lib/openstack/bin/sudo
cat > $sudo << 'SCRIPT'
#!/bin/sh
[ "$1" != cinder-rootwrap ] || shift 2
exec "$@"
SCRIPT
chmod 755 $sudo
