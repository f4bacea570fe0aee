#!/bin/bash
# Installs what the platform tests run, into the test bed's cache. Needs Debian 12 and micromamba.
set -euo pipefail

cache=${FORGEC_TESTBED:-$HOME/.cache/forgec-testbed}
"$(dirname "$0")/../testbed/install.sh" conda venv

# These packages hold the federation proxy's programs, and start no server.
if [ ! -e /usr/lib/apache2/modules/mod_auth_mellon.so ] || [ ! -e /usr/lib/apache2/modules/mod_auth_openidc.so ]; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends apache2-bin \
    libapache2-mod-auth-mellon libapache2-mod-auth-openidc > /dev/null
fi

# conda-forge's prometheus has no promtool, and installing Debian's would start a server, so it is only unpacked.
if [ ! -x "$cache/bin/promtool" ]; then
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  (cd "$work" && { apt-get download -qq prometheus || { apt-get update -qq && apt-get download -qq prometheus; }; })
  dpkg-deb --extract "$work"/prometheus_*.deb "$work"
  install -D "$work/usr/bin/promtool" "$cache/bin/promtool"
fi

if [ ! -x "$cache/bin/helm" ]; then
  micromamba create -q -y -p "$cache/helm" -c conda-forge kubernetes-helm
  install -D "$cache/helm/bin/helm" "$cache/bin/helm"
fi

if [ ! -x "$cache/bin/actionlint" ]; then
  micromamba create -q -y -p "$cache/actionlint" -c conda-forge actionlint
  install -D "$cache/actionlint/bin/actionlint" "$cache/bin/actionlint"
fi
