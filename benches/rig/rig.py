"""Runs the game, stock Bevy and bevy_framepace on displays whose vsync blocks, and prints a table.

The programs, Bevy, wgpu, the keys and the scheduler are real. The display and the GPU's time are the
model in display.c. Run it on a quiet machine, through `scripts/rig`.
"""

import argparse
from pathlib import Path

from plot import draw
from stage import Display, play

DISPLAYS: dict[str, Display] = {
    "60": {"HZ": 59.94},
    "60-three-images": {"HZ": 60, "IMAGES": 3},
    "60-four-images": {"HZ": 60, "IMAGES": 4},
    "60-blocks-in-present": {"HZ": 60, "BLOCKS": "present"},
    "60-late-wakes": {"HZ": 60, "WAKE_MS": 0.7},
    "60-slow-gpu": {"HZ": 60, "GPU_MS": 12, "SPREAD_MS": 3},
    "60-spikes": {"HZ": 60, "SPIKES": 0.01},
    "144": {"HZ": 143.86, "IMAGES": 3},
    "variable-144": {"HZ": 144, "VARIABLE": 1, "GPU_MS": 6, "SPREAD_MS": 3},
}

# Each loop's program, under the build folder, and its variables.
LOOPS = {
    "ours": ("pong", {}),
    "stock Bevy": ("examples/peer", {"PEER": "stock"}),
    "bevy_framepace": ("examples/peer", {"PEER": "framepace"}),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/rig", description=__doc__)
    parser.add_argument("built", type=Path, help=argparse.SUPPRESS)
    parser.add_argument(
        "--only", nargs="+", choices=DISPLAYS, default=list(DISPLAYS), metavar="DISPLAY", help=", ".join(DISPLAYS)
    )
    parser.add_argument("--seconds", type=float, default=30, help="for each loop on each display")
    parser.add_argument("--set", action="append", default=[], metavar="TABLE.KEY=VALUE", help="a setting of the game")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the first display's figures as SVG")
    args = parser.parse_args()

    print(f"Each cell is {' / '.join(LOOPS)}.\n")
    print("| display | key to screen, refreshes | missed in 1,000 | calm error, ms | frames a second |")
    print("| --- | --- | --- | --- | --- |", flush=True)
    for name in args.only:
        seen = {
            loop: play(args.built.resolve() / program, variables, DISPLAYS[name], args.seconds, args.set)
            for loop, (program, variables) in LOOPS.items()
        }
        figures = [(f"{s.lag:.2f}", f"{s.missed_in_1000:.1f}", f"{s.calm:.3f}", f"{s.fps:.1f}") for s in seen.values()]
        cells = (" / ".join(column) for column in zip(*figures, strict=True))
        print(f"| `{name}` | {' | '.join(cells)} |", flush=True)
        if args.plot and name == args.only[0]:
            args.plot.write_text(draw(name, seen))


if __name__ == "__main__":
    main()
