#!/bin/bash
# powerdns.sh API_KEY: a PowerDNS server with the settings that the generated README asks for.
set -euo pipefail

sqlite3 /tmp/zones.db < /usr/share/pdns-backend-sqlite3/schema/schema.sqlite3.sql
mkdir -p /run/pdns
touch /run/ready
exec pdns_server --no-config --launch=gsqlite3 --gsqlite3-database=/tmp/zones.db --security-poll-suffix= \
  --local-address="${POD_IP:?}" --webserver-address="$POD_IP" --api-key="$1" \
  --secondary=yes --api=yes --webserver-allow-from=10.0.0.0/8 --trusted-notification-proxy=10.0.0.0/8
