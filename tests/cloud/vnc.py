"""vnc.py HOST PORT [PATH CA]: print the kinds of security that a VNC server offers. With a path, use a WebSocket.

Nova's proxy answers only once it has logged in to the guest's own server.
"""

import socket
import ssl
import sys

import websocket

VERSION = b"RFB 003.008\n"
NAMES = {1: "None", 19: "VeNCrypt"}

host, port, *through_proxy = sys.argv[1:]
if through_proxy:
    path, ca = through_proxy
    options = {"sslopt": {"context": ssl.create_default_context(cafile=ca)}, "origin": f"https://{host}"}
    proxy = websocket.create_connection(f"wss://{host}:{port}/{path}", 10, subprotocols=["binary"], **options)
    send, receive = proxy.send_binary, proxy.recv
else:
    server = socket.create_connection((host, int(port)), 10)
    send, receive = server.sendall, lambda: server.recv(100)

assert receive() == VERSION
send(VERSION)
answer = receive()
while len(answer) <= answer[0]:
    answer += receive()
print(*(NAMES[kind] for kind in answer[1:]))
