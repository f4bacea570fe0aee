#!/bin/bash
# tls_check.sh CA PORT MEMBER...: wait until each member of a MariaDB has a certificate of the CA. MYSQL_PWD is root's password.
ca=$1
port=$2
shift 2
for member; do
  until said=$(mariadb --ssl-ca="$ca" --ssl-verify-server-cert --connect-timeout=5 -h "$member" -P "$port" -u root -e 'DO 1' 2>&1); do
    echo "Waiting for $member: $said"
    sleep 3
  done
done
