#!/bin/bash
# ssh.sh server, or ssh.sh client COMMAND...: set up the SSH through which Nova copies disks between nodes.
#
# All nodes have the same key. It is both their host key and the only key that they let in.
set -euo pipefail

port=8022
role=$1 folder=/tmp/ssh-$1
shift

# OpenSSH refuses a key that a group can read, and Kubernetes gives the files of a Secret to the pod's group.
install -d -m 700 "$folder"
install -m 600 /etc/nova-ssh/tls.key "$folder/key"
public_key=$(ssh-keygen -y -f "$folder/key")

case $role in
  server)
    install -d -m 755 /run/sshd
    echo "restrict $public_key" > "$folder/authorized_keys"
    exec /usr/sbin/sshd -D -e -f /dev/null -p $port -h "$folder/key" -o "ListenAddress=${NODE_IP:?}" \
      -o "AuthorizedKeysFile=$folder/authorized_keys" -o AuthenticationMethods=publickey -o AllowUsers=root \
      -o StrictModes=no -o PidFile=none -o "Subsystem=sftp internal-sftp"
    ;;
  client)
    echo "* $public_key" > "$folder/known_hosts"
    cat > /etc/ssh/ssh_config.d/nova.conf << CONFIG
Port $port
IdentityFile $folder/key
UserKnownHostsFile $folder/known_hosts
StrictHostKeyChecking yes
CONFIG
    exec "$@"
    ;;
esac
