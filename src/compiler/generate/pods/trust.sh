#!/bin/sh
# trust.sh once|follow: keep a directory of the CAs that the pod trusts: those of the image, and those of the plane.
# OpenSSL finds a CA there by the hash of its name, so that no connection has to load them all.
set -eu
cd /etc/trust

update() {
  state=$(cat /etc/plane-ca/*.crt | cksum | tr ' ' -)
  [ "$(readlink certs)" != "$state" ] || return 0
  rm -rf "./$state"
  mkdir "$state"
  find /etc/ssl/certs -name '*.[0-9]' -exec cp -Lt "$state" {} +
  awk '/-BEGIN/ { file = "part-" ++count } file { print > file }' /etc/plane-ca/*.crt
  for part in part-*; do
    name=$state/$(openssl x509 -hash -noout -in "$part") number=0
    while [ -e "$name.$number" ]; do number=$((number + 1)); done
    mv "$part" "$name.$number"
  done
  ln -sfn "$state" next
  mv -T next certs
}

update
trap exit TERM
while [ "$1" = follow ]; do
  sleep 5 &
  wait $!
  update
done
