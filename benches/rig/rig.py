"""Measures our plugin, bevy_framepace and stock Bevy in one small app, and the whole game, and prints a table.

The programs, Bevy, wgpu, the keys and the scheduler are real. The display and the GPU's time are the
model in display.c, except on `mutter-*` and `weston`: those are real compositors, and the times are the
ones that they report. Run it on a quiet machine, through `scripts/rig`.
"""

import argparse
import os
import statistics
import sys
from pathlib import Path

from plot import draw
from score import RunResult
from stage import Display, measure

DISPLAYS: dict[str, Display] = {
    "60-deadline": {"HZ": 60, "IMAGES": 3, "DEADLINE_MS": 7},
    "60-moving-deadline": {"HZ": 60, "IMAGES": 3, "DEADLINE_MS": 4, "LOAD_MS": 5, "LOAD_S": 9},
    "mutter-60": {"HZ": 60, "DESKTOP": "mutter"},
    "mutter-72": {"HZ": 72, "DESKTOP": "mutter"},
    "mutter-120": {"HZ": 120, "DESKTOP": "mutter"},
    "weston": {"HZ": 40, "DESKTOP": "weston"},
    "60": {"HZ": 59.94},
    "60-four-images": {"HZ": 60, "IMAGES": 4},
    "60-changing-depth": {"HZ": 60, "IMAGES": 3, "DEEPER_S": 12},
    "60-blocks-in-present": {"HZ": 60, "BLOCKS": "present"},
    "60-late-wakes": {"HZ": 60, "WAKE_MS": 0.7},
    "60-slow-gpu": {"HZ": 60, "GPU_MS": 12, "SPREAD_MS": 3},
    "60-spikes": {"HZ": 60, "SPIKES": 0.01},
    "60-resizes": {"HZ": 60, "IMAGES": 3, "DEADLINE_MS": 7, "RESIZES": 20, "DESKTOP": "openbox"},
    "60-wandering": {"HZ": 60, "IMAGES": 3, "DEADLINE_MS": 4, "WANDER_MS": 0.7},
    "60-busy": {"HZ": 60, "IMAGES": 3, "BUSY": 1},
    "100-busy": {"HZ": 100, "IMAGES": 3, "BUSY": 1},
    "100-deadline": {"HZ": 100, "IMAGES": 4, "DEADLINE_MS": 4},
    "144": {"HZ": 143.86, "IMAGES": 3},
    "144-deadline": {"HZ": 143.86, "IMAGES": 3, "DEADLINE_MS": 9},
    "variable-144": {"HZ": 144, "VARIABLE": 1, "GPU_MS": 6, "SPREAD_MS": 3},
}

# For each loop: its executable, relative to the build folder, and its environment variables.
LOOPS = {
    "ours": ("examples/peer", {"PEER": "pacing"}),
    "bevy_framepace": ("examples/peer", {"PEER": "framepace"}),
    "stock": ("examples/peer", {"PEER": "stock"}),
    "game": ("pong", {}),
    "extrapolated": ("examples/peer", {"PEER": "extrapolated"}),
}
DEFAULT_LOOPS = ["ours", "bevy_framepace", "stock", "game"]

# For each column: its heading, its RunResult attribute, and its number of decimals.
COLUMNS = [
    ("key to screen, refreshes", "lag", 2),
    ("position lag, ms", "position_lag", 1),
    ("missed in 1,000", "missed_in_1000", 1),
    ("error, ms", "error", 2),
    ("calm error, ms", "calm", 3),
    ("frames a second", "fps", 1),
    ("CPU a frame, ms", "cpu", 1),
]

# A run is repeated, whatever its result, if CPU steal time reached this fraction of a core.
MAX_STEAL = 0.1
MAX_ATTEMPTS = 2


def stolen_seconds() -> float:
    """CPU steal time since boot: how long this virtual machine has waited while its host ran other work."""
    return int(Path("/proc/stat").read_text().split()[8]) / os.sysconf("SC_CLK_TCK")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/rig", description=__doc__)
    add = parser.add_argument
    add("built", type=Path, help=argparse.SUPPRESS)
    add("--only", nargs="+", choices=DISPLAYS, default=list(DISPLAYS), metavar="DISPLAY", help=", ".join(DISPLAYS))
    add("--loops", nargs="+", choices=LOOPS, default=DEFAULT_LOOPS, metavar="LOOP", help=", ".join(LOOPS))
    add("--runs", type=int, default=5, help="of each loop on each display, in turns; the table has their medians")
    add("--seconds", type=float, default=30, help="for each run")
    add("--pipelined", action="store_true", help="give the small app PipelinedRenderingPlugin")
    add("--set", action="append", default=[], metavar="TABLE.KEY=VALUE", help="a setting of the game")
    add("--plot", type=Path, metavar="FILE", help="draw each loop's median run on the first display, as SVG")
    args = parser.parse_args()

    def run(loop: str, display: str) -> RunResult:
        program, variables = LOOPS[loop]
        variables = variables | ({"PIPELINED": "1"} if args.pipelined else {})
        for _ in range(MAX_ATTEMPTS):
            before = stolen_seconds()
            result = measure(args.built.resolve() / program, variables, DISPLAYS[display], args.seconds, args.set)
            if (stolen := (stolen_seconds() - before) / args.seconds) < MAX_STEAL:
                break
            print(f"{loop} on {display}: the host took {stolen:.0%} of a core", file=sys.stderr)
        return result

    print(f"Each cell is {' / '.join(args.loops)}.\n")
    print(f"| display | {' | '.join(heading for heading, _, _ in COLUMNS)} |")
    print("| --- " * (len(COLUMNS) + 1) + "|", flush=True)
    for name in args.only:
        rounds = [{loop: run(loop, name) for loop in args.loops} for _ in range(args.runs)]
        results = {loop: sorted((each[loop] for each in rounds), key=lambda it: it.lag) for loop in args.loops}
        cells = (
            " / ".join(
                f"{statistics.median(getattr(it, figure) for it in runs):.{decimals}f}" for runs in results.values()
            )
            for _, figure, decimals in COLUMNS
        )
        print(f"| `{name}` | {' | '.join(cells)} |", flush=True)
        if args.plot and name == args.only[0]:
            args.plot.write_text(draw(name, {loop: runs[len(runs) // 2] for loop, runs in results.items()}))


if __name__ == "__main__":
    main()
