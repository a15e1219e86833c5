"""A home router's port mapping service, for the trials. Run it in a router's namespace of `homes`.

    router.py nat-pmp|upnp LAN_ADDRESS WAN_ADDRESS

The service prints "ready", and then "mapped PORT" and "released PORT".
"""

import re
import socket
import struct
import sys
import threading
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

from street import sh

NAT_PMP_PORT = 5351
SSDP = ("239.255.255.250", 1900)

DEVICE = """<root><device><serviceList><service>
<serviceType>urn:schemas-upnp-org:service:WANIPConnection:1</serviceType>
<SCPDURL>/actions</SCPDURL><controlURL>/control</controlURL>
</service></serviceList></device></root>"""

ARGUMENTS = {
    "AddPortMapping": ["NewExternalPort", "NewProtocol", "NewInternalPort", "NewInternalClient"],
    "DeletePortMapping": ["NewExternalPort", "NewProtocol"],
}


def forward(outer_port: int, machine: str, inner_port: int) -> None:
    sh(f"nft add element ip router mapped '{{ {outer_port} : {machine} . {inner_port} }}'")
    print("mapped", outer_port, flush=True)


def release(outer_port: int) -> None:
    sh(f"nft delete element ip router mapped '{{ {outer_port} }}'")
    print("released", outer_port, flush=True)


def serve_nat_pmp(lan: str, wan: str) -> None:
    """Serves NAT-PMP (RFC 6886). External and internal ports differ, so a client must read the reply."""
    server = socket.socket(type=socket.SOCK_DGRAM)
    server.bind((lan, NAT_PMP_PORT))
    print("ready", flush=True)
    while True:
        request, sender = server.recvfrom(1500)
        if request == b"\x00\x00":
            server.sendto(struct.pack("!BBHI4s", 0, 128, 0, 0, socket.inet_aton(wan)), sender)
        elif request[:2] == b"\x00\x01":
            inner_port, _, lifetime = struct.unpack("!4xHHI", request)
            outer_port = inner_port // 2
            if lifetime:
                forward(outer_port, sender[0], inner_port)
            else:
                release(outer_port)
            server.sendto(struct.pack("!BBHIHHI", 0, 129, 0, 0, inner_port, outer_port, lifetime), sender)


def describe_action(name: str) -> str:
    arguments = "".join(f"<argument><name>{it}</name><direction>in</direction></argument>" for it in ARGUMENTS[name])
    return f"<action><name>{name}</name><argumentList>{arguments}</argumentList></action>"


def serve_upnp(lan: str, wan: str) -> None:
    class Gateway(BaseHTTPRequestHandler):
        def answer(self, xml: str) -> None:
            self.send_response(200)
            self.send_header("Content-Length", str(len(xml)))
            self.end_headers()
            self.wfile.write(xml.encode())

        def do_GET(self) -> None:
            actions = f"<scpd><actionList>{''.join(map(describe_action, ARGUMENTS))}</actionList></scpd>"
            self.answer(actions if self.path == "/actions" else DEVICE)

        def do_POST(self) -> None:
            action = self.headers["SOAPAction"].strip('"').split("#")[1]
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            fields = dict(re.findall(r"<New(\w+)>([^<]*)<", body))
            if action == "AddPortMapping":
                forward(int(fields["ExternalPort"]), self.client_address[0], int(fields["InternalPort"]))
            elif action == "DeletePortMapping":
                release(int(fields["ExternalPort"]))
            address = f"<NewExternalIPAddress>{wan}</NewExternalIPAddress>"
            self.answer(f"<Envelope><Body><{action}Response>{address}</{action}Response></Body></Envelope>")

    web = ThreadingTCPServer((lan, 0), Gateway)
    threading.Thread(target=web.serve_forever, daemon=True).start()
    search = socket.socket(type=socket.SOCK_DGRAM)
    search.bind(SSDP)
    search.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, socket.inet_aton(SSDP[0]) + socket.inet_aton(lan))
    print("ready", flush=True)
    while True:
        _, sender = search.recvfrom(1500)
        location = f"http://{lan}:{web.server_address[1]}/device"
        search.sendto(f"HTTP/1.1 200 OK\r\nLOCATION: {location}\r\n\r\n".encode(), sender)


if __name__ == "__main__":
    protocol, lan_address, wan_address = sys.argv[1:]
    sh("nft add map ip router mapped '{ type inet_service : ipv4_addr . inet_service; }'")
    sh("nft add rule ip router forwarded iifname wan dnat ip to udp dport map @mapped")
    {"nat-pmp": serve_nat_pmp, "upnp": serve_upnp}[protocol](lan_address, wan_address)
