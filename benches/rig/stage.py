"""Runs a program in a real window on one of the displays, and presses its keys."""

import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from desktops import DESKTOPS, KEY_S, KEY_W, Desktop, running
from score import RunResult, Tap, read_frames, score

# The DISPLAY_* variables of display.c, without the prefix. DESKTOP, BUSY and RESIZES are read by this file.
Display = dict[str, float | str]

# What is done to a window in turn: a new size, or None for a switch to or from fullscreen.
WINDOW_CHANGES = [(700, 400), None, None, (640, 360)]

# A background load that alternates between spinning and sleeping, for 5 to 50 ms each.
BACKGROUND_LOAD = """
import random, time
while True:
    until = time.monotonic() + random.uniform(0.005, 0.05)
    while time.monotonic() < until: pass
    time.sleep(random.uniform(0.005, 0.05))
"""


def build_layer(folder: Path) -> None:
    """Compiles display.c into `folder` as a Vulkan layer, and writes its manifest."""
    source, library = Path(__file__).resolve().with_name("display.c"), folder / "display.so"
    protocol = "/usr/share/wayland-protocols/stable/presentation-time/presentation-time.xml"
    for kind, name in ("client-header", "presentation-time.h"), ("private-code", "protocol.c"):
        subprocess.run(["wayland-scanner", kind, protocol, folder / name], check=True)
    flags = "-O2 -Wall -Wextra -Werror -shared -fPIC -lm -lwayland-client".split()
    subprocess.run(["cc", "-o", library, source, folder / "protocol.c", "-I", folder, *flags], check=True)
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
def stage(display: Display) -> Iterator[tuple[Path, Desktop, dict[str, str]]]:
    """A scratch folder, a desktop, and the environment that puts a program on `display`."""
    with (
        tempfile.TemporaryDirectory() as name,
        DESKTOPS[str(display.get("DESKTOP", "x11"))](float(display["HZ"]), Path(name)) as desktop,
        running([sys.executable, "-c", BACKGROUND_LOAD]) if "BUSY" in display else nullcontext(),
    ):
        folder = Path(name)
        build_layer(folder)
        model = {"GPU_MS": 0.5, "LOG": folder / "display.log", "WATCH": folder / "trace.csv", **display}
        env = {k: v for k, v in os.environ.items() if not k.startswith(("DISPLAY", "WAYLAND", "XDG_"))}
        env |= {f"DISPLAY_{k}": str(v) for k, v in model.items()}
        env |= {**desktop.env, "HOME": name, "XDG_RUNTIME_DIR": name}
        yield folder, desktop, env | {"VK_LAYER_PATH": name, "VK_INSTANCE_LAYERS": "VK_LAYER_display"}


def press_keys(desktop: Desktop, until: float, resizes: int) -> list[Tap]:
    """Taps W and S in turn at random moments, and resizes the window or switches fullscreen up to `resizes` times."""
    taps: list[Tap] = []
    while time.monotonic() < until:
        key, times = (KEY_W, KEY_S)[len(taps) % 2], []
        for down, rest in ((True, random.uniform(0.05, 0.07)), (False, random.uniform(0.15, 0.2))):
            times.append(1000 * time.monotonic())
            desktop.key(key, down)
            time.sleep(rest)
        taps.append(Tap(*times))
        # About once a second, after the warm-up.
        if desktop.resize and desktop.toggle_fullscreen and resizes and len(taps) >= 20 and len(taps) % 4 == 0:
            if size := WINDOW_CHANGES[-resizes % len(WINDOW_CHANGES)]:
                desktop.resize(*size)
            else:
                desktop.toggle_fullscreen()
            resizes -= 1
    return taps


def cpu_ms() -> float:
    """The total CPU time of the child processes that have exited."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1000 * (usage.ru_utime + usage.ru_stime)


def measure(
    program: Path, variables: dict[str, str], display: Display, seconds: float, settings: list[str]
) -> RunResult:
    """Runs `program` on `display` while pressing keys, and scores the run."""
    with stage(display) as (folder, desktop, env):
        (folder / "settings.toml").write_text("\n".join(["video.width=640", "video.height=360", *settings]))
        flags = f"play --config settings.toml --trace trace.csv --seed 1 --points 99 --quit-after {seconds + 5}"
        start, error_log = time.monotonic(), folder / "errors"
        with (
            error_log.open("w") as errors,
            subprocess.Popen([program, *flags.split()], cwd=folder, env=env | variables, stderr=errors) as game,
        ):
            desktop.focus()
            before = cpu_ms()
            taps = press_keys(desktop, start + seconds + 4.5, int(display.get("RESIZES", 0)))
        if game.returncode:
            sys.exit(f"{program.name} exited with {game.returncode}:\n{error_log.read_text()}")
        period = 1000 / float(display["HZ"])
        return score(read_frames(folder), taps, period, "VARIABLE" not in display, cpu_ms() - before)
