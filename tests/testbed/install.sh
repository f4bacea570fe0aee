#!/bin/bash
# Installs what the test bed runs on, skipping what is present. Needs root, Debian 12, micromamba and Go.
# Usage: install.sh [debian] [conda] [rabbitmq] [venv] [controllers] [tempest] [browser] [guests] [monitoring]
# The default is the first five.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
cache=${FORGEC_TESTBED:-$HOME/.cache/forgec-testbed}

need() {
  command -v "$1" > /dev/null || { echo "install.sh: $1 is missing" >&2; exit 1; }
}

install_packages() {
  local package missing=()
  for package; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2> /dev/null)" = installed ] || missing+=("$package")
  done
  if [ ${#missing[@]} -gt 0 ]; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" > /dev/null
  fi
}

install_debian() {
  install_packages containerd runc containernetworking-plugins iproute2 iptables nftables conntrack tini mmdebstrap \
    gcc libc6-dev python3-dev git openssl mariadb-client shellcheck libldap-dev libsasl2-dev libltdl7 libwrap0
  [ -x "$cache/slapd/usr/sbin/slapd" ] || unpack_slapd
}

# Installing the package would start a server.
unpack_slapd() (
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  cd "$work"
  apt-get download -qq slapd || { apt-get update -qq && apt-get download -qq slapd; }
  mkdir -p "$cache"
  dpkg-deb --extract slapd_*.deb "$cache/slapd"
)

install_conda() {
  local pair missing=() verb=create
  for pair in kube-apiserver:kubernetes-server=1.34 kubelet:kubernetes-node=1.34 kubectl:kubernetes-client=1.34 \
    etcd:etcd coredns:coredns kustomize:kustomize flux:flux vault:vault weed:seaweedfs traefik:traefik uv:uv; do
    [ -x "$cache/conda/bin/${pair%%:*}" ] || missing+=("${pair#*:}")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  need micromamba
  [ ! -d "$cache/conda/conda-meta" ] || verb=install
  micromamba "$verb" -q -y -p "$cache/conda" -c conda-forge "${missing[@]}"
}

# In an environment of its own, which keeps Erlang's Perl and libraries apart from the other programs.
install_rabbitmq() {
  [ ! -x "$cache/rabbitmq/bin/rabbitmq-server" ] || return 0
  need micromamba
  micromamba create -q -y -p "$cache/rabbitmq" -c conda-forge rabbitmq-server=4.2
}

# install_venv NAME REQUIREMENTS
install_venv() {
  local uv=$cache/conda/bin/uv venv=$cache/$1 requirements=$here/$2
  cmp -s "$requirements" "$venv/requirements.txt" && return 0
  need "$uv"
  "$uv" venv -q --allow-existing --python /usr/bin/python3 "$venv"
  "$uv" pip install -q --compile-bytecode --python "$venv/bin/python" -r "$requirements"
  cp "$requirements" "$venv/requirements.txt"
}

export GOTOOLCHAIN=go1.27.3 CGO_ENABLED=0 GOBIN=$cache/bin

# go_tools NAME CRD_FOLDER REPLACEMENTS MODULE...
# `go install MODULE@VERSION` refuses a module with replace directives, so these become tools of a scratch module
# that repeats the directives.
go_tools() (
  local work=$cache/build/go-$1 crds=$2 replacements=$3 each
  shift 3
  [ ! -e "$work/done" ] || return 0
  need go
  rm -rf "$work"
  mkdir -p "$work" "$cache/crds"
  cd "$work"
  go mod init tools
  for each in $replacements; do go mod edit -replace "$each"; done
  go get -tool "$@"
  go install -trimpath -ldflags='-s -w' tool
  for each; do install -m 644 "$(go list -m -f '{{.Dir}}' "${each%@*}")/$crds"/*_*.yaml "$cache/crds"; done
  touch "$work/done"
)

install_controllers() {
  go_tools flux config/crd/bases \
    'github.com/opencontainers/go-digest=github.com/opencontainers/go-digest@v1.0.1-0.20220411205349-bde1400a84be
     sigs.k8s.io/kustomize/api=sigs.k8s.io/kustomize/api@v0.21.1
     sigs.k8s.io/kustomize/kyaml=sigs.k8s.io/kustomize/kyaml@v0.21.1' \
    github.com/fluxcd/source-controller@v1.10.3 github.com/fluxcd/kustomize-controller@v1.10.3
  go_tools eso config/crds/bases \
    'github.com/Masterminds/sprig/v3=github.com/external-secrets/sprig/v3@v3.3.0' \
    github.com/external-secrets/external-secrets@v0.16.2
}

install_monitoring() {
  local program name
  need go
  for program in github.com/prometheus/mysqld_exporter@v0.18.0 \
    github.com/prometheus/memcached_exporter/cmd/memcached_exporter@v0.18.0 k8s.io/kube-state-metrics/v2@v2.21.0; do
    name=${program%@*}
    [ -x "$cache/bin/$(basename "${name%/v2}")" ] || go install -trimpath -ldflags='-s -w' "$program"
  done
  [ -x "$cache/conda/bin/prometheus" ] || micromamba install -q -y -p "$cache/conda" -c conda-forge prometheus
}

[ $# -gt 0 ] || set -- debian conda rabbitmq venv controllers
mkdir -p "$cache"
for part; do
  case $part in
    debian) install_debian ;;
    conda) install_conda ;;
    rabbitmq) install_rabbitmq ;;
    venv) install_venv venv requirements.txt ;;
    tempest) install_venv tempest tempest-requirements.txt ;;
    browser) install_packages chromium chromium-driver ;;
    guests) install_packages bind9-dnsutils cpio iputils-ping mtools syslinux ;;
    monitoring) install_monitoring ;;
    controllers) install_controllers ;;
    *) echo "install.sh: unknown part: $part" >&2; exit 2 ;;
  esac
done
