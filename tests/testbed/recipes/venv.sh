#!/bin/bash
# venv.sh ROOT UV PIP_ARGUMENT...: make ROOT/var/lib/openstack. Run it in a mount namespace of its own.
# A venv records its path, so it is built at the final one, by the same Debian Python that the base layer has.
set -euo pipefail

root=$1 uv=$2 venv=/var/lib/openstack
shift 2
umask 022
mkdir -p "$root/var/lib"
mount --bind "$root/var/lib" /var/lib

# uWSGI would link whichever of these libraries the build machine has, and the base layer has none.
export UWSGI_PROFILE_OVERRIDE='xml=false;json=false;pcre=false;ssl=false;routing=false'
"$uv" venv -q --python /usr/bin/python3 $venv
"$uv" pip install -q --python $venv/bin/python --link-mode copy --compile-bytecode "$@"

# Django's assets are compressed ahead of time, since the pod's root is read-only. Its settings come from a mount.
dashboard=$venv/lib/python3.11/site-packages/openstack_dashboard
if [ -d $dashboard ]; then
  settings=$dashboard/local/local_settings.py
  cat > $settings <<PYTHON
CACHES = {"default": {"BACKEND": "django.core.cache.backends.dummy.DummyCache"}}
COMPRESS_OFFLINE = True
DEBUG = False
SECRET_KEY = "only-used-to-build-assets"
STATIC_ROOT = "$venv/horizon-static"
PYTHON
  $venv/bin/python -B -m django collectstatic --settings openstack_dashboard.settings --noinput -v 0
  $venv/bin/python -B -m django compress --settings openstack_dashboard.settings --force
  # A block that fails to render is left out in silence, and every page then answers 500.
  ls $venv/horizon-static/dashboard/js/angular_template_cache_preloads.* > /dev/null
  ln -sf /etc/openstack-dashboard/local_settings.py $settings
  mkdir -p "$root/etc/openstack-dashboard"
fi
