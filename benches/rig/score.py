"""Computes input lag, missed refreshes and motion error from a run's trace and the display's log."""

import csv
import math
import statistics
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path

WARM_UP_MS = 4000
# A key press with no movement within this time is ignored: the paddle was already at the wall.
MAX_LAG_MS = 200


@dataclass
class Frame:
    shown: float
    row: dict[str, str]


@dataclass
class RunResult:
    """The measurements of one run. Times are in milliseconds."""

    fps: float
    # Motion error per frame: the game time that the ball advanced by, minus the time between the frames on
    # screen. Frames within three frames of a missed refresh are left out.
    calm_errors: list[float]
    missed_in_1000: float
    # From each key press to the refresh that shows the paddle moving, in refreshes.
    lags: list[float]
    # The program's CPU time per frame, including start-up.
    cpu: float

    @property
    def calm(self) -> float:
        """The root mean square of `calm_errors`."""
        return math.sqrt(statistics.fmean(e * e for e in self.calm_errors)) if self.calm_errors else math.nan

    @property
    def lag(self) -> float:
        return statistics.fmean(self.lags)


def read_frames(folder: Path) -> list[Frame]:
    """Pairs each presented frame with the last trace row written before it was presented."""
    lines = (folder / "trace.csv").read_text().splitlines(keepends=True)
    ends = list(accumulate(map(len, lines)))[1:]
    rows = dict(zip(ends, csv.DictReader(lines), strict=True))
    log = (line.split() for line in (folder / "display.log").read_text().splitlines())
    return [Frame(float(shown), rows[int(size)]) for _, shown, size in log if int(size) in rows]


def score(frames: list[Frame], presses: list[float], period: float, fixed_refresh: bool, cpu: float) -> RunResult:
    cpu /= len(frames)
    frames = [f for f in frames if f.shown > frames[0].shown + WARM_UP_MS]
    gaps = [b.shown - a.shown for a, b in pairwise(frames)]
    misses = [max(round(gap / period) - 1, 0) if fixed_refresh else 0 for gap in gaps]
    calm = []
    for i in range(3, len(gaps) - 3):
        speeds = {f.row["ball_vx"] for f in frames[i - 3 : i + 2]}
        if len(speeds) == 1 and (speed := float(speeds.pop())) and not any(misses[i - 3 : i + 4]):
            moved = float(frames[i + 1].row["ball_x"]) - float(frames[i].row["ball_x"])
            calm.append(1000 * moved / speed - gaps[i])
    moves = [b.shown for a, b in pairwise(frames) if a.row["left_y"] != b.row["left_y"]]
    lags = [min((m for m in moves if m > at), default=math.inf) - at for at in presses if at > frames[0].shown]
    return RunResult(
        1000 / statistics.fmean(gaps),
        calm,
        1000 * sum(misses) / (len(gaps) + sum(misses)),
        [lag / period for lag in lags if lag < MAX_LAG_MS],
        cpu,
    )
