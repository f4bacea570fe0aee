#!/bin/sh
set -eu

# The NFS driver runs some commands through `sudo cinder-rootwrap CONFIG`, but none of them needs root when the export
# is already mounted. Pods cannot become root, so this replacement for `sudo` runs them as the pod's own user.
sudo=/var/lib/openstack/bin/sudo
cat > $sudo << 'SCRIPT'
#!/bin/sh
[ "$1" != cinder-rootwrap ] || shift 2
exec "$@"
SCRIPT
chmod 755 $sudo

# Debian's packages put the Python bindings of Ceph outside the virtual environment. Only these modules are linked
# into it, so that none of Debian's other Python packages can take the place of a missing one.
packages=$(python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
suffix=$(python -c 'import sysconfig; print(sysconfig.get_config_var("EXT_SUFFIX"))')
for module in "rados$suffix" "rbd$suffix"; do
  ln -s "/usr/lib/python3/dist-packages/$module" "$packages"
done
