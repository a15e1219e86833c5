"""Trials of online play with real processes, each in new network namespaces. `scripts/homes` runs them."""

import argparse
import os
import signal
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from street import (
    RELAY,
    Miss,
    Program,
    Street,
    counted,
    cut_line,
    move_machine,
    move_ports,
    move_router,
    require,
    sh,
    spoil_line,
)

TICKS_A_SECOND = 120

# The host's flags for a match that lasts about 20 seconds against `--as easy`, and 55 against a guest
# with no `--as`.
MATCH = "--seed 2 --points 2 --as expert"


def agree(*ends: Program) -> None:
    """Waits for the match to finish, and checks that all peers printed the same result."""
    require(len({end.result() for end in ends}) == 1, "the ends printed different results")


def meeting(street: Street, tries: int, ends_direct: bool) -> str:
    """Times joining by invitation. `ends_direct` is whether a direct connection is expected."""
    waits, direct = [], 0
    for _ in range(tries):
        host, line = street.host("--watch")
        guest = street.run("b", line)
        waits.append(guest.expect("in the room")[0])
        direct += guest.find("directly", 5) is not None
        guest.end()
        host.end()
    require(bool(direct) == ends_direct, f"{direct} of {tries} went direct")
    return (
        f"all {tries} in the room, in {statistics.median(waits):.2f} s and {max(waits):.2f} s at most;"
        f" {direct} went direct"
    )


def port_mapping(street: Street, protocol: str, host_machine: str, guest_machine: str) -> str:
    """Checks that port mapping gives a direct connection through a strict router, and releases the port."""
    router = street.map_ports(protocol)
    by_address = street.host_at("b", "--watch")
    require(router.find("mapped", 2) is None, "a room by address mapped a port")
    by_address.end()
    host, line = street.host("--watch", host_machine)
    guest = street.run(guest_machine, line)
    seconds = guest.expect("directly", 20)[0]
    port = router.expect(r"mapped (\d+)")[1][1]
    guest.end()
    host.end()
    router.expect(f"released {port}", 5)
    return f"direct in {seconds:.1f} s, and the port was released"


def round_trip(street: Street) -> str:
    """Compares the round-trip time of the game's connection with that of bare UDP."""
    sh("ip netns exec ra nft add rule ip router forwarded udp dport 9000 dnat to 192.168.1.2")
    invitation = street.run("a", f"echo host {RELAY} 0.0.0.0:9000").expect(".+")[1][0]
    guest = street.run("b", f"echo join {RELAY} 10.9.0.11:9000 {invitation}")
    guest.reader.join()
    require(guest.process.wait() == 0, guest.said())
    times = zip(*(map(int, line.split()) for _, line in guest.lines), strict=True)
    bare, ours = (statistics.quantiles(column, n=100) for column in times)
    median, tail = ((ours[place] - bare[place]) / 1000 for place in (49, 98))
    return f"{median:.2f} ms more than bare UDP's {bare[49] / 1000:.2f}, and {tail:.2f} ms at the 99th percentile"


def stalled(*players: Program) -> str:
    return " and ".join("{} of {}".format(*end.stalls()) for end in players) + " ticks stalled"


def bad_line(street: Street, loss: float = 0.1, max_stalled: float = 1.0) -> str:
    """Plays a match with delay, jitter and loss. `loss` and `max_stalled` are fractions of 1."""
    spoil_line(0.150, 0.030, loss)
    # Two strong players who see each other late can keep a rally going for minutes.
    host, line = street.host("--seed 2 --points 5 --as expert")
    guest = street.run("b", f"{line} --as easy")
    agree(host, guest)
    shares = [stalls / ticks for stalls, ticks in (host.stalls(), guest.stalls())]
    require(max(shares) < max_stalled, stalled(host, guest))
    return f"{stalled(host, guest)}, at a {guest.expect('ping [0-9]+ ms')[1][0]}"


def by_invitation(street: Street) -> tuple[Program, Program]:
    host, line = street.host(MATCH)
    return host, street.run("b", f"{line} --as easy")


def by_second_address(street: Street) -> tuple[Program, Program]:
    sh("ip address add 10.9.0.2/24 dev internet")
    return street.host_at(None, MATCH), street.run("b", "pong join 10.9.0.2 --code acdefh --as easy --headless")


def on_the_lan(street: Street) -> tuple[Program, Program]:
    # Give each machine a second address outside the LAN. A packet sent to that address would go to the
    # router, which counts it.
    sh("ip -n a address add 172.17.0.1/16 dev eth0; ip -n a2 address add 172.18.0.1/16 dev eth0")
    (street.folder / "ann.toml").write_text('version = 1\n[online]\nname = "Ann"')
    host = street.host_at("a", f"{MATCH} --config ann.toml")
    street.run("a2", "pong list games").expect(r"^192\.168\.1\.2:7664\s+Ann$")
    return host, street.run("a2", "pong join 192.168.1.2 --code acdefh --as easy --headless")


def survives(street: Street, meet: Callable[[Street], tuple[Program, Program]], upset: Callable[[], None]) -> str:
    """Starts a match with `meet`, disrupts the network with `upset`, and checks that the match finishes."""
    host, guest = meet(street)
    time.sleep(4)
    require(host.process.poll() is None, f"the match was over too soon:\n{host.said()}\n{guest.said()}")
    upset()
    agree(host, guest)
    require(counted("ra", "outgoing") == 0 or meet is not on_the_lan, "packets left the LAN")
    return f"{max(end.stalls()[0] for end in (host, guest)) / TICKS_A_SECOND:.2f} s of play lost"


def two_guests(street: Street) -> str:
    """The host watches two guests, one of whom is relayed. One spectator comes late, and one freezes."""
    host, line = street.host("--seed 2 --points 2 --watch")
    frozen = street.run("b", f"{line} --watch")
    frozen.expect("in the room")
    players = [street.run("a2", f"{line} --as expert"), street.run("b", f"{line} --as easy")]
    time.sleep(3)
    frozen.process.send_signal(signal.SIGSTOP)
    late = street.run("a2", f"{line} --watch")
    agree(host, late, *players)
    return stalled(*players)


def flood(street: Street) -> str:
    """Sends QUIC Initial packets, random bytes and wrong codes to a host throughout a match."""
    host = street.host_at("a", MATCH)
    sh("ip netns exec ra nft add rule ip router forwarded udp dport 7664 dnat to 192.168.1.2")
    guest = street.run("a2", "pong join 192.168.1.2 --code acdefh --as easy --headless")
    stranger, sent, guesses = socket.socket(type=socket.SOCK_DGRAM), 0, []
    while host.process.poll() is None:
        opening = b"\xc0\x00\x00\x00\x01\x08" + os.urandom(8) + b"\x00\x00\x44\x9e" + os.urandom(1182)
        for packet in [opening, os.urandom(1200)] * 50:
            sent += bool(stranger.sendto(packet, ("10.9.0.11", 7664)))
        if sent % 5000 == 0:
            guesses.append(street.run(None, "pong join 10.9.0.11 --code XXXXXX --headless"))
        time.sleep(0.01)
    agree(host, guest)
    guesses[0].expect("code is wrong")
    return f"{stalled(host, guest)}, under {sent / (time.monotonic() - guest.began):.0f} packets a second"


def spectators(street: Street) -> str:
    """Compares the host's CPU time over the same ten seconds of a match, with six spectators and with none."""

    def spent(count: int) -> tuple[float, float]:
        host, line = street.host(MATCH)
        others = [street.run("b", f"{line} --watch") for _ in range(count)]
        for other in others:
            other.expect("directly")
        others.append(street.run("b", line))
        time.sleep(3)
        before = host.cpu_seconds()
        time.sleep(10)
        after = host.cpu_seconds()
        for end in [*others, host]:
            end.end()
        return after[0] - before[0], after[1] - before[1]

    pairs = [(spent(6), spent(0)) for _ in range(5)]
    frames, whole = (statistics.median(six[part] / none[part] for six, none in pairs) for part in (0, 1))
    return f"{frames:.2f} of the CPU time on the frames' thread, and {whole:.2f} on all threads"


def no_relay(street: Street) -> str:
    """Times how long the game takes to report a relay that does not answer."""
    sh("ip netns exec ra nft add rule ip router forward ip daddr 10.9.0.9 drop")
    host = street.run("a", "pong host --internet --relay https://10.9.0.9 --headless")
    seconds = host.expect("does not answer.*local network")[0]
    require(host.process.wait() == 1, "it did not fail")
    return f"it said so in {seconds:.1f} s"


@dataclass
class Trial:
    run: Callable[[Street], str]
    # Whether the second home's router gives each flow a random port.
    strict: bool = False


def trials(tries: int) -> dict[str, Trial]:
    upsets: dict[str, Callable[[], None]] = {
        "guest-moves": partial(move_machine, "b", "192.168.2.2", "192.168.2.9"),
        "guests-router-moves": partial(move_router, "rb", "10.9.0.12", "10.9.0.22"),
        "guests-ports-move": partial(move_ports, "rb"),
        "host-moves": partial(move_machine, "a", "192.168.1.2", "192.168.1.9"),
        "hosts-router-moves": partial(move_router, "ra", "10.9.0.11", "10.9.0.21"),
        "ten-seconds-cut": partial(cut_line, 10),
    }

    def upset(meet: Callable[[Street], tuple[Program, Program]], name: str, strict: bool = False) -> Trial:
        return Trial(partial(survives, meet=meet, upset=upsets[name]), strict)

    return {
        "meeting": Trial(partial(meeting, tries=tries, ends_direct=True)),
        "strict-meeting": Trial(partial(meeting, tries=tries, ends_direct=False), strict=True),
        **{
            f"{protocol}-{end}": Trial(
                partial(port_mapping, protocol=protocol, host_machine=host, guest_machine=guest), strict=True
            )
            for protocol in ("nat-pmp", "upnp")
            for end, host, guest in (("host", "b", "a"), ("guest", "a", "b"))
        },
        "round-trip": Trial(round_trip),
        "bad-line": Trial(bad_line),
        "strict-wifi": Trial(partial(bad_line, loss=0.02, max_stalled=0.01), strict=True),
        "strict-bad-line": Trial(bad_line, strict=True),
        **{name: upset(by_invitation, name) for name in upsets},
        **{f"strict-{name}": upset(by_invitation, name, strict=True) for name in upsets},
        "address-guests-router-moves": upset(by_second_address, "guests-router-moves"),
        "address-guests-ports-move": upset(by_second_address, "guests-ports-move"),
        "address-ten-seconds-cut": upset(by_second_address, "ten-seconds-cut"),
        "lan-host-moves": upset(on_the_lan, "host-moves"),
        "two-guests": Trial(two_guests, strict=True),
        "flood": Trial(flood),
        "spectators": Trial(spectators),
        "no-relay": Trial(no_relay),
    }


# The trials that `--short` runs.
SHORT_FORM = [
    "meeting",
    "nat-pmp-host",
    "upnp-guest",
    "two-guests",
    "hosts-router-moves",
    "address-guests-router-moves",
    "address-ten-seconds-cut",
    "lan-host-moves",
    "no-relay",
]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="TRIAL", help=", ".join(trials(0)))
    parser.add_argument("--short", action="store_true", help="one trial of each kind, once")
    parser.add_argument("--inside", help=argparse.SUPPRESS)
    for program in ("pong", "relay", "echo"):
        parser.add_argument(f"--{program}", metavar="PROGRAM", required=True, type=os.path.abspath)
    flags = parser.parse_args()
    known = trials(2 if flags.short else 20)
    if flags.inside:
        try:
            words = known[flags.inside].run(Street(vars(flags)))
            require(counted("ra", "strays") + counted("rb", "strays") == 0, "packets went astray")
        except Miss as miss:
            print(f"{flags.inside}: FAILED: {miss}")
            return 1
        print(f"{flags.inside}: {words}")
        return 0
    if unknown := set(flags.names) - set(known):
        parser.error(f"there is no trial named {', '.join(unknown)}")
    failed = 0
    for name in flags.names or (SHORT_FORM if flags.short else known):
        homes = [str(Path(__file__).with_name("homes")), *["--strict"] * known[name].strict]
        failed |= subprocess.call([*homes, sys.executable, "-B", *sys.argv, "--inside", name])
    return failed


if __name__ == "__main__":
    sys.exit(main())
