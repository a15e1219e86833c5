"""Computes input lag, missed refreshes and motion error from a run's trace and the display's log."""

import csv
import math
import statistics
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path

WARM_UP_MS = 3000
# A key press with no movement within this time is ignored: the paddle was already at the wall.
MAX_LAG_MS = 200
# A paddle this far from the centre may have touched a wall.
NEAR_WALL_Y = 340


@dataclass
class Frame:
    shown: float
    row: dict[str, str]


@dataclass
class Tap:
    down: float
    up: float


def root_mean_square(values: list[float]) -> float:
    return math.sqrt(statistics.fmean(value * value for value in values)) if values else math.nan


def mean(values: list[float]) -> float:
    return statistics.fmean(values) if values else math.nan


@dataclass
class RunResult:
    """The measurements of one run. Times are in milliseconds."""

    fps: float
    # Motion error per frame: the game time that the ball advanced by, minus the time between the frames on
    # screen.
    errors: list[float]
    # The same, without the frames within three frames of a missed refresh.
    calm_errors: list[float]
    missed_in_1000: float
    # From each key press to the refresh that shows the paddle moving, in refreshes.
    lags: list[float]
    # How far the drawn paddle runs behind one that obeys the key at once. `lags` sees only its first pixel.
    position_lag: float
    # The program's CPU time per frame, including start-up.
    cpu: float

    @property
    def error(self) -> float:
        return root_mean_square(self.errors)

    @property
    def calm(self) -> float:
        return root_mean_square(self.calm_errors)

    @property
    def lag(self) -> float:
        return mean(self.lags)


def read_frames(folder: Path) -> list[Frame]:
    """Pairs each presented frame with the last trace row written before it was presented."""
    lines = (folder / "trace.csv").read_text().splitlines(keepends=True)
    ends = list(accumulate(map(len, lines)))[1:]
    rows = dict(zip(ends, csv.DictReader(lines), strict=True))
    log = (line.split() for line in (folder / "display.log").read_text().splitlines())
    return [Frame(float(shown), rows[int(size)]) for _, shown, size in log if int(size) in rows]


def position_lag(frames: list[Frame], taps: list[Tap]) -> float:
    """The mean time from the middle of a tap to the middle of the paddle's drawn motion.

    Motion is signed, so an overshoot and the move back from it cancel out.
    """
    steps = [(a.shown, b.shown, float(a.row["left_y"]), float(b.row["left_y"])) for a, b in pairwise(frames)]
    lags = []
    for tap, following in pairwise(taps):
        moves = [step for step in steps if tap.down < step[1] <= following.down]
        distance = sum(end - start for _, _, start, end in moves)
        if tap.down > frames[0].shown and distance and all(abs(y) < NEAR_WALL_Y for m in moves for y in m[2:]):
            middle = sum((end - start) * ((before + after) / 2 - tap.down) for before, after, start, end in moves)
            lags.append(middle / distance - (tap.up - tap.down) / 2)
    return mean(lags)


def score(frames: list[Frame], taps: list[Tap], period: float, fixed_refresh: bool, cpu: float) -> RunResult:
    cpu /= len(frames)
    frames = [f for f in frames if f.shown > frames[0].shown + WARM_UP_MS]
    gaps = [b.shown - a.shown for a, b in pairwise(frames)]
    misses = [max(round(gap / period) - 1, 0) if fixed_refresh else 0 for gap in gaps]
    errors, calm = [], []
    for i in range(3, len(gaps) - 3):
        speeds = {f.row["ball_vx"] for f in frames[i - 3 : i + 2]}
        if len(speeds) == 1 and (speed := float(speeds.pop())):
            moved = float(frames[i + 1].row["ball_x"]) - float(frames[i].row["ball_x"])
            errors.append(1000 * moved / speed - gaps[i])
            if not any(misses[i - 3 : i + 4]):
                calm.append(errors[-1])
    moves = [b.shown for a, b in pairwise(frames) if a.row["left_y"] != b.row["left_y"]]
    presses = [tap.down for tap in taps if tap.down > frames[0].shown]
    lags = [min((m for m in moves if m > at), default=math.inf) - at for at in presses]
    return RunResult(
        fps=1000 / statistics.fmean(gaps),
        errors=errors,
        calm_errors=calm,
        missed_in_1000=1000 * sum(misses) / (len(gaps) + sum(misses)),
        lags=[lag / period for lag in lags if lag < MAX_LAG_MS],
        position_lag=position_lag(frames, taps),
        cpu=cpu,
    )
