#!/bin/bash
# venv.sh ROOT UV SCRIPT PIP_ARGUMENT...: make ROOT/var/lib/openstack, and run SCRIPT unless it is empty.
# Run it in a mount namespace of its own.
# A venv records its path, so it is built at the final one, by the same Debian Python that the base layer has.
set -euo pipefail

root=$1 uv=$2 finish=$3 venv=/var/lib/openstack
shift 3
umask 022
mkdir -p "$root/var/lib"
mount --bind "$root/var/lib" /var/lib

# uWSGI would link whichever of these libraries the build machine has, and the base layer has none.
export UWSGI_PROFILE_OVERRIDE='xml=false;json=false;pcre=false;ssl=false;routing=false'
"$uv" venv -q --python /usr/bin/python3 $venv
"$uv" pip install -q --python $venv/bin/python --link-mode copy --compile-bytecode "$@"
[ -z "$finish" ] || PATH=$venv/bin:$PATH sh "$finish"
