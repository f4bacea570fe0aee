#!/bin/sh
set -eu

# Debian's packages put the Python bindings of Ceph outside the virtual environment. Only these modules are linked
# into it, so that none of Debian's other Python packages can take the place of a missing one.
packages=$(python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
suffix=$(python -c 'import sysconfig; print(sysconfig.get_config_var("EXT_SUFFIX"))')
for module in "rados$suffix" "rbd$suffix"; do
  ln -s "/usr/lib/python3/dist-packages/$module" "$packages"
done
