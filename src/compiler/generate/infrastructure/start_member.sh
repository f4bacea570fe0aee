#!/bin/bash
# start_member.sh PORT 'MEMBER...' [OPTION...]: start a member of a Galera cluster, once the running ones accept its certificate.
# After a change of CA, the kubelet takes up to two minutes to update their files, and they read those only when they are told to.
# A member that tried to join earlier would crash, and would then have to copy all the data.
port=$1
members=$2
shift 2
trap exit TERM

ask() {
  MYSQL_PWD=$MARIADB_ROOT_PASSWORD timeout 10 mariadb -P "$port" -u root --connect-timeout=2 \
    --ssl-ca=/etc/pki/ca.crt --ssl-verify-server-cert "$@" &> /dev/null
}

for member in $members; do
  for _ in {1..60}; do
    if ! ask -h "$member" -e 'FLUSH LOCAL SSL'; then break; fi
    if ask -h "$member" --ssl-cert=/etc/pki/client.crt --ssl-key=/etc/pki/client.key -e 'DO 1'; then break; fi
    echo "Waiting until $member accepts this member's certificate."
    sleep 3
  done
done
exec docker-entrypoint.sh mariadbd "$@"
