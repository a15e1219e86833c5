"""The headless desktops that the rig runs programs on, each with simulated key presses."""

import ctypes
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

# Linux evdev key codes.
KEY_W, KEY_S = 17, 31


@dataclass
class Desktop:
    env: dict[str, str]
    # Blocks until the program's window has keyboard focus.
    focus: Callable[[], object]
    # Presses (True) or releases (False) the key with the given code.
    key: Callable[[int, bool], object]
    # Sets the window's width and height. Only X11 lets another program do that.
    resize: Callable[[int, int], object] | None = None
    toggle_fullscreen: Callable[[], object] | None = None


@contextmanager
def running(command: list[str], env: dict[str, str] | None = None) -> Iterator[IO[str]]:
    """Runs `command` for the duration of the block, and yields its standard output."""
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            assert process.stdout
            yield process.stdout
        finally:
            process.terminate()


@contextmanager
def x_server(hz: float, _: Path) -> Iterator[Desktop]:
    """An X server whose monitor reports `hz` rounded, as real ones do."""
    with running("Xvfb -displayfd 1 -screen 0 800x600x24 -nolisten tcp -noreset".split()) as output:
        name = ":" + output.readline().strip()
        for arguments in (
            f"--newmode rig {round(hz)} 800 810 820 1000 600 610 620 1000",
            "--addmode screen rig",
            "--output screen --mode rig",
        ):
            subprocess.run(["xrandr", "--display", name, *arguments.split()], check=True)
        x11, test = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXtst.so.6")
        x11.XOpenDisplay.restype = ctypes.c_void_p
        server = ctypes.c_void_p(x11.XOpenDisplay(name.encode()))
        find = f"env DISPLAY={name} timeout 20 xdotool search --sync --onlyvisible --name [Pp]ong windowfocus"
        yield Desktop(
            {"DISPLAY": name},
            lambda: subprocess.run(find.split(), check=False),
            lambda key, down: (test.XTestFakeKeyEvent(server, key + 8, down, 0), x11.XFlush(server)),
        )
        x11.XCloseDisplay(server)


@contextmanager
def openbox(hz: float, folder: Path) -> Iterator[Desktop]:
    """An X server with a window manager, which can resize the window and make it fullscreen."""
    with x_server(hz, folder) as desktop:
        env = {"PATH": os.environ["PATH"], "HOME": str(folder), **desktop.env}

        def wmctrl(arguments: str) -> None:
            subprocess.run(["wmctrl", "-r", ":ACTIVE:", *arguments.split()], env=env, check=True)

        with running(["openbox"], env):
            time.sleep(1)
            desktop.resize = lambda width, height: wmctrl(f"-e 0,-1,-1,{width},{height}")
            desktop.toggle_fullscreen = lambda: wmctrl("-b toggle,fullscreen")
            yield desktop


@contextmanager
def mutter(hz: float, folder: Path) -> Iterator[Desktop]:
    """GNOME's compositor, on a private D-Bus. Keys go through its remote desktop service."""
    from jeepney import DBusAddress, message_bus, new_method_call
    from jeepney.io.blocking import open_dbus_connection

    with running(["dbus-daemon", "--session", "--print-address", f"--address=unix:path={folder}/bus"]) as output:
        bus = output.readline().strip()
        env = {"PATH": os.environ["PATH"], "HOME": str(folder), "XDG_RUNTIME_DIR": str(folder)}
        env |= {"GSETTINGS_BACKEND": "memory", "DBUS_SESSION_BUS_ADDRESS": bus, "DBUS_SYSTEM_BUS_ADDRESS": bus}
        command = f"mutter --headless --wayland --no-x11 --wayland-display rig --virtual-monitor 720x450@{hz}"
        with running(command.split(), env):
            service, call = "org.gnome.Mutter.RemoteDesktop", open_dbus_connection(bus).send_and_get_reply
            deadline = time.monotonic() + 20
            while not call(message_bus.NameHasOwner(service)).body[0]:
                if time.monotonic() > deadline:
                    raise SystemExit("Mutter did not start.")
                time.sleep(0.1)
            root = DBusAddress("/" + service.replace(".", "/"), service, service)
            (path,) = call(new_method_call(root, "CreateSession")).body
            session = DBusAddress(path, service, service + ".Session")
            call(new_method_call(session, "Start"))

            def key(code: int, down: bool) -> None:
                call(new_method_call(session, "NotifyKeyboardKeycode", "ub", (code, down)))

            # Mutter creates its virtual keyboard at the first key event.
            for down in True, False:
                key(KEY_W, down)
            yield Desktop({"WAYLAND_DISPLAY": "rig"}, lambda: time.sleep(1), key)


@contextmanager
def weston(_: float, folder: Path) -> Iterator[Desktop]:
    """The reference Wayland compositor. Headless, it refreshes at about 40 Hz and takes no keys."""
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "XDG_RUNTIME_DIR": str(folder)}
    with running("weston --backend=headless-backend.so --socket=rig --no-config --idle-time=0".split(), env):
        deadline = time.monotonic() + 20
        while not (folder / "rig").exists():
            if time.monotonic() > deadline:
                raise SystemExit("Weston did not start.")
            time.sleep(0.1)
        yield Desktop({"WAYLAND_DISPLAY": "rig"}, lambda: time.sleep(1), lambda key, down: None)


DESKTOPS = {"x11": x_server, "openbox": openbox, "mutter": mutter, "weston": weston}
