#!/bin/bash
# plain_logins.sh HOST PORT STATEMENT: run the statement that lets logins connect without TLS. MYSQL_PWD is root's password.
until mariadb --ssl --skip-ssl-verify-server-cert --connect-timeout=5 -h "$1" -P "$2" -u root -e "$3"; do
  sleep 3
done
