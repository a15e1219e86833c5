"""Tools for the trials inside `homes`: runs a relay and programs, and disrupts the network."""

import fcntl
import heapq
import json
import os
import random
import re
import select
import struct
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

RELAY = "https://10.9.0.1"

RELAY_CONFIG = """
enable_quic_addr_discovery = true
enable_metrics = false
http_bind_addr = "10.9.0.1:80"
[tls]
cert_mode = "Manual"
manual_cert_path = "relay.pem"
manual_key_path = "relay.key"
"""


class Miss(Exception):
    """A trial failed, because the game did not behave as required."""


def require(holds: object, words: str) -> None:
    if not holds:
        raise Miss(words)


def sh(line: str) -> str:
    return subprocess.run(line, shell=True, check=True, capture_output=True, text=True).stdout


def counted(router: str, counter: str) -> int:
    """Returns the number of packets in one of a router's nftables counters."""
    listed = json.loads(sh(f"ip netns exec {router} nft -j list counter ip router {counter}"))
    return int(listed["nftables"][-1]["counter"]["packets"])


class Program:
    """A process on a machine, or on "the internet" if `machine` is None. It cannot outlive `homes`."""

    def __init__(self, machine: str | None, arguments: list[str], folder: Path) -> None:
        inside = ["ip", "netns", "exec", machine] if machine else []
        home = {name: str(folder) for name in ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME")}
        self.began = time.monotonic()
        self.process = subprocess.Popen(
            inside + arguments,
            cwd=folder,
            env=os.environ | home | {"SSL_CERT_FILE": str(folder / "authority.pem")},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.lines: list[tuple[float, str]] = []
        self.reader = threading.Thread(target=self.read, daemon=True)
        self.reader.start()

    def read(self) -> None:
        for line in self.process.stdout or []:
            self.lines.append((time.monotonic() - self.began, line.rstrip()))

    def said(self) -> str:
        return "\n".join(line for _, line in self.lines)

    def find(self, pattern: str, within: float) -> tuple[float, re.Match[str]] | None:
        """Waits up to `within` seconds for a line of output. Returns its time since launch, and the match."""
        end = time.monotonic() + within
        while True:
            is_last = time.monotonic() > end or not self.reader.is_alive()
            for at, line in self.lines:
                if found := re.search(pattern, line):
                    return at, found
            if is_last:
                return None
            time.sleep(0.01)

    def expect(self, pattern: str, within: float = 180) -> tuple[float, re.Match[str]]:
        if found := self.find(pattern, within):
            return found
        raise Miss(f"no {pattern!r} in:\n{self.said()}")

    def result(self) -> str:
        return self.expect(r'^\{"seed".*')[1][0]

    def stalls(self) -> tuple[int, int]:
        """Returns the number of stalled ticks, and the total number of ticks."""
        found = self.expect(r"(\d+) of (\d+) ticks stalled")[1]
        return int(found[1]), int(found[2])

    def cpu_seconds(self) -> tuple[float, float]:
        """Returns the CPU time of the main thread, and of all threads together."""
        tasks = Path(f"/proc/{self.process.pid}/task").iterdir()
        spent = {task.name: int((task / "schedstat").read_text().split()[0]) / 1e9 for task in tasks}
        return spent[str(self.process.pid)], sum(spent.values())

    def end(self) -> None:
        self.process.terminate()
        self.process.wait()


class Street:
    """Runs programs in the two home networks, and a relay between them with a temporary certificate."""

    def __init__(self, programs: dict[str, str]) -> None:
        self.programs = programs
        self.kept = tempfile.TemporaryDirectory()
        self.folder = Path(self.kept.name)
        new = f"cd {self.folder}; openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256"
        sh(f"{new} -subj /CN=authority -keyout authority.key -out authority.pem")
        sh(
            f"{new} -subj /CN=relay -keyout relay.key -out relay.pem -CA authority.pem -CAkey authority.key"
            " -addext subjectAltName=IP:10.9.0.1 -addext basicConstraints=CA:FALSE"
        )
        (self.folder / "relay.toml").write_text(RELAY_CONFIG)
        relay = self.run(None, "relay --config-path relay.toml")
        while ":443" not in sh("ss -Hltn"):
            require(relay.process.poll() is None, f"the relay stopped:\n{relay.said()}")
            time.sleep(0.05)

    def run(self, machine: str | None, line: str) -> Program:
        name, *arguments = line.split()
        return Program(machine, [self.programs[name], *arguments], self.folder)

    def map_ports(self, protocol: str) -> Program:
        """Makes the second home's router offer port mapping."""
        script = str(Path(__file__).with_name("router.py"))
        router = Program("rb", [sys.executable, "-B", script, protocol, "192.168.2.1", "10.9.0.12"], self.folder)
        router.expect("ready")
        return router

    def host(self, flags: str, machine: str = "a") -> tuple[Program, str]:
        """Hosts an internet room. Returns the host, and the command that joins its room."""
        host = self.run(machine, f"pong host --internet --relay {RELAY} --headless {flags}")
        return host, host.expect("^pong join .*")[1][0] + " --headless"

    def host_at(self, machine: str | None, flags: str) -> Program:
        """Hosts a room that guests join by address, with a fixed code."""
        host = self.run(machine, f"pong host --code ACDEFH --headless {flags}")
        host.expect("hosting")
        return host


def move_machine(machine: str, old: str, new: str) -> None:
    gateway = new.rsplit(".", 1)[0] + ".1"
    sh(f"ip -n {machine} address del {old}/24 dev eth0; ip -n {machine} address add {new}/24 dev eth0")
    sh(f"ip -n {machine} route replace default via {gateway}")


def move_router(router: str, old: str, new: str) -> None:
    """Changes a router's public address, which also drops its NAT mappings."""
    sh(f"ip -n {router} address del {old}/24 dev wan; ip -n {router} address add {new}/24 dev wan")


def move_ports(router: str) -> None:
    """Drops a router's NAT mappings, and makes new mappings use different ports."""
    nft = f"ip netns exec {router} nft"
    sh(f"{nft} insert rule ip router leaving oifname wan meta l4proto '{{tcp, udp}}' masquerade to :61000-61999")
    # Taking the link down makes Linux drop the existing NAT mappings.
    sh(f"ip -n {router} link set wan down; ip -n {router} link set wan up")


def cut_line(seconds: float) -> None:
    """Disconnects the second home from "the internet" for a while."""
    sh("ip link set to-rb nomaster")
    time.sleep(seconds)
    sh("ip link set to-rb master internet")


def tap(name: str, bridge: str) -> int:
    """Creates a TAP device on a bridge, and returns its file descriptor."""
    set_interface, tap_with_no_header = 0x400454CA, 0x1002
    device = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(device, set_interface, struct.pack("16sH", name.encode(), tap_with_no_header))
    sh(f"ip link set {name} master {bridge} up")
    return device


def spoil_line(round_trip: float, jitter: float, loss: float) -> None:
    """Delays, reorders and drops the second home's packets in both directions. Times are in seconds.

    A thread forwards the packets between two TAP devices, because not every kernel has netem.
    """
    # Use CUBIC whatever this machine's default is, so that TCP slows after a loss as on most systems.
    sh("ip route change 10.9.0.0/24 dev internet congctl cubic")
    sh("ip -n b route change default via 192.168.2.1 congctl cubic")
    sh("ip link add spur type bridge; ip link set spur up; ip link set to-rb master spur")
    near, far = tap("near", "spur"), tap("far", "internet")

    def carry() -> None:
        chance = random.Random(6)
        flying: list[tuple[float, int, bytes]] = []
        while True:
            wait = max(0.0, flying[0][0] - time.monotonic()) if flying else None
            for device in select.select([near, far], [], [], wait)[0]:
                frame = os.read(device, 65536)
                is_arp = frame[12:14] == b"\x08\x06"
                if is_arp or chance.random() >= loss:
                    delay = (round_trip + chance.uniform(-jitter, jitter)) / 2
                    heapq.heappush(flying, (time.monotonic() + delay, near + far - device, frame))
            while flying and flying[0][0] <= time.monotonic():
                os.write(*heapq.heappop(flying)[1:])

    threading.Thread(target=carry, daemon=True).start()
