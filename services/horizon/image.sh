#!/bin/sh
# Compress Django's assets while the image is built, because a pod's root file system is read-only.
set -eu

venv=/var/lib/openstack
settings=$(echo $venv/lib/python3*/site-packages/openstack_dashboard/local)/local_settings.py
cat > "$settings" << PYTHON
CACHES = {"default": {"BACKEND": "django.core.cache.backends.dummy.DummyCache"}}
COMPRESS_OFFLINE = True
DEBUG = False
SECRET_KEY = "only-used-to-build-assets"
STATIC_ROOT = "$venv/horizon-static"
PYTHON
$venv/bin/python -B -m django collectstatic --settings openstack_dashboard.settings --noinput -v 0
$venv/bin/python -B -m django compress --settings openstack_dashboard.settings --force
# `compress` silently skips a block that fails to render, and every page then returns status 500. So check that the
# output exists.
ls $venv/horizon-static/dashboard/js/angular_template_cache_preloads.* > /dev/null
ln -sf /etc/openstack-dashboard/local_settings.py "$settings"
