#!/bin/bash
# root_check.sh HOST PORT PATH: wait until MariaDB takes the root password in MYSQL_PWD, which is from PATH in OpenBao.
until said=$(mariadb --ssl --skip-ssl-verify-server-cert --connect-timeout=5 -h "$1" -P "$2" -u root -e 'DO 1' 2>&1); do
  if [[ $said == *'ERROR 1045'* ]]; then
    echo "RootPasswordLost: the database holds data, and OpenBao's $3 is not its password." \
      "Restore the OpenBao that belongs to this database." | tee /dev/termination-log
    exit 1
  fi
  echo "Waiting for the database: $said"
  sleep 3
done
