"""plain_text.py: name the protocols that cross the pods' network unencrypted, until the input ends."""

import select
import socket
import sys

MARKS = {"HTTP": b"X-Auth-Token", "SQL": b"SELECT ", "AMQP": b"oslo.message", "Memcached": b"END\r\n"}
ALL_PROTOCOLS = 3

seen = set()
with socket.socket(socket.AF_PACKET, socket.SOCK_RAW, socket.htons(ALL_PROTOCOLS)) as network:
    print("listening", flush=True)
    while sys.stdin not in select.select([network, sys.stdin], [], [])[0]:
        packet, (interface, *_) = network.recvfrom(1 << 16)
        if interface != "lo":
            seen |= {protocol for protocol, mark in MARKS.items() if mark in packet}
print(*sorted(seen))
