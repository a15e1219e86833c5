"""Runs a program in a real window on the modelled display, and presses its keys."""

import ctypes
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from score import Seen, read_frames, score

# The variables of display.c, without their prefix.
Display = dict[str, float | str]

KEY_W, KEY_S = 25, 39


def build_layer(folder: Path) -> None:
    source, library = Path(__file__).resolve().with_name("display.c"), folder / "display.so"
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-o", library, source, "-lm"], check=True)
    layer = {
        "name": "VK_LAYER_display",
        "type": "GLOBAL",
        "library_path": str(library),
        "api_version": "1.3.0",
        "implementation_version": "1",
        "description": "A blocking display",
    }
    (folder / "display.json").write_text(json.dumps({"file_format_version": "1.1.0", "layer": layer}))


@contextmanager
def x_server(hz: float) -> Iterator[str]:
    """An X server whose monitor reports `hz` rounded, as real ones do."""
    command = "Xvfb -displayfd 1 -screen 0 800x600x24 -nolisten tcp -noreset".split()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            name = ":" + server.stdout.readline().strip()
            for words in (
                f"--newmode rig {round(hz)} 800 810 820 1000 600 610 620 1000",
                "--addmode screen rig",
                "--output screen --mode rig",
            ):
                subprocess.run(["xrandr", "--display", name, *words.split()], check=True)
            yield name
        finally:
            server.terminate()


def press_keys(display: str, until: float) -> list[float]:
    """Taps W and S in turn at random moments, and returns when each went down."""
    x11, test = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXtst.so.6")
    x11.XOpenDisplay.restype = ctypes.c_void_p
    server = ctypes.c_void_p(x11.XOpenDisplay(display.encode()))
    presses: list[float] = []
    while time.monotonic() < until:
        key = (KEY_W, KEY_S)[len(presses) % 2]
        presses.append(1000 * time.monotonic())
        for down, rest in ((1, 0.06), (0, random.uniform(0.15, 0.2))):
            test.XTestFakeKeyEvent(server, key, down, 0)
            x11.XFlush(server)
            time.sleep(rest)
    x11.XCloseDisplay(server)
    return presses


def play(program: Path, variables: dict[str, str], display: Display, seconds: float, settings: list[str]) -> Seen:
    hz = float(display["HZ"])
    with tempfile.TemporaryDirectory() as name, x_server(hz) as server:
        folder = Path(name)
        build_layer(folder)
        (folder / "settings.toml").write_text("\n".join(["video.width=640", "video.height=360", *settings]))
        model = {"GPU_MS": 0.5, "LOG": folder / "display.log", "WATCH": folder / "trace.csv", **display}
        env = {k: v for k, v in os.environ.items() if not k.startswith(("WAYLAND", "XDG_"))} | variables
        env |= {f"DISPLAY_{k}": str(v) for k, v in model.items()}
        env |= {"DISPLAY": server, "HOME": name, "XDG_RUNTIME_DIR": name}
        env |= {"VK_LAYER_PATH": name, "VK_INSTANCE_LAYERS": "VK_LAYER_display"}
        flags = f"play --config settings.toml --trace trace.csv --seed 1 --points 99 --quit-after {seconds + 6}"
        start, said = time.monotonic(), folder / "errors"
        with (
            said.open("w") as errors,
            subprocess.Popen([program, *flags.split()], cwd=name, env=env, stderr=errors) as game,
        ):
            find = "timeout 20 xdotool search --sync --onlyvisible --name [Pp]ong windowfocus"
            subprocess.run(find.split(), env=env, check=False)
            presses = press_keys(server, start + seconds + 5)
        if game.returncode:
            sys.exit(f"{program.name} exited with {game.returncode}:\n{said.read_text()}")
        return score(read_frames(folder), presses, 1000 / hz, "VARIABLE" not in display)
