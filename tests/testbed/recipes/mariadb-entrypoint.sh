#!/bin/bash
# Stands in for the entry point of MariaDB's own image. It knows MARIADB_ROOT_PASSWORD and MARIADB_AUTO_UPGRADE.
set -euo pipefail

data=/var/lib/mysql
[[ $# -gt 0 && $1 != -* ]] || set -- mariadbd "$@"
[ "$1" = mariadbd ] || exec "$@"

# with_local_server COMMAND...: run it against a server that has no network, no Galera and no passwords.
with_local_server() {
  mariadbd --skip-networking --skip-grant-tables --wsrep-on=OFF --socket=/tmp/setup.sock &
  until mariadb --socket=/tmp/setup.sock -e 'SELECT 1' > /dev/null 2>&1; do
    kill -0 $!
    sleep 0.5
  done
  "$@" --socket=/tmp/setup.sock
  kill $!
  wait $!
}

if [ ! -d $data/mysql ]; then
  mariadb-install-db --datadir=$data --skip-test-db --auth-root-authentication-method=normal --wsrep-on=OFF > /dev/null
  password=${MARIADB_ROOT_PASSWORD//\\/\\\\}
  password=${password//\'/\'\'}
  with_local_server mariadb << SQL
FLUSH PRIVILEGES;
DELETE FROM mysql.global_priv WHERE user = 'root' AND host != 'localhost';
ALTER USER root@localhost IDENTIFIED BY '$password';
GRANT ALL ON *.* TO root@'%' IDENTIFIED BY '$password' WITH GRANT OPTION;
SQL
elif [ -n "${MARIADB_AUTO_UPGRADE:-}" ]; then
  version=$(mariadbd --version | grep -oE '[0-9]+\.[0-9]+\.' | head -1)
  grep -qs "^$version" $data/*_upgrade_info || with_local_server mariadb-upgrade --upgrade-system-tables
fi
exec "$@"
