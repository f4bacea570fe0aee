"""Resolve the host names of OVN's databases to IP addresses, and then run the arguments as a command.

Neutron's OVSDB client does not resolve host names itself.
"""

import os
import socket
import sys


def resolved(remote: str) -> str:
    scheme, host, port = remote.split(":")
    try:
        address = str(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0][4][0])
    except socket.gaierror as error:
        sys.exit(f"cannot resolve OVN's database {host}: {error}")
    return f"{scheme}:[{address}]:{port}" if ":" in address else f"{scheme}:{address}:{port}"


if __name__ == "__main__":
    for variable in {"OS_OVN__OVN_NB_CONNECTION", "OS_OVN__OVN_SB_CONNECTION"} & os.environ.keys():
        os.environ[variable] = ",".join(map(resolved, os.environ[variable].split(",")))
    os.execvp(sys.argv[1], sys.argv[1:])
