"""tagged_arp.py INTERFACE VLAN ADDRESS: ask for an address in a frame with that tag, and print the tag of the answer.

The kernels of the test machines have no VLAN interfaces.
"""

import socket
import struct
import sys
import time

ALL_PROTOCOLS, SOL_PACKET, PACKET_AUXDATA = 3, 263, 8
ARP_REQUEST, ARP_REPLY = bytes.fromhex("0806 0001 0800 0604 0001"), bytes.fromhex("0806 0001 0800 0604 0002")

interface, vlan, address = sys.argv[1], int(sys.argv[2]), socket.inet_aton(sys.argv[3])
with socket.socket(socket.AF_PACKET, socket.SOCK_RAW, socket.htons(ALL_PROTOCOLS)) as link:
    link.bind((interface, ALL_PROTOCOLS))
    # The kernel takes the tag out of a frame, and passes it along separately.
    link.setsockopt(SOL_PACKET, PACKET_AUXDATA, 1)
    link.settimeout(1)
    own_mac, own_address = link.getsockname()[4], address[:3] + b"\xfe"
    header = b"\xff" * 6 + own_mac + struct.pack("!HH", 0x8100, vlan)
    link.send(header + ARP_REQUEST + own_mac + own_address + bytes(6) + address)
    deadline = time.monotonic() + 2
    while time.monotonic() < deadline:
        try:
            frame, ((_, _, details),), _, _ = link.recvmsg(2000, 64)
        except TimeoutError:
            continue
        if frame[12:22] == ARP_REPLY and frame[28:32] == address:
            print(struct.unpack("IIIHHHH", details)[5] & 0xFFF)
            break
