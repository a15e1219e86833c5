"""Draws each loop's lag and smoothness on one display, as SVG."""

from score import RunResult

INK, DIM, LINE = "#f3f5f9", "#98a1b5", "#343b4d"
COLORS = ["#35d0ff", "#c9a7ff", "#ff7b54", "#8be28b"]
FONT = 'font-family="sans-serif" font-size="14"'
TOP, ROW = 66, 70
# Each panel's left edge, and its scale in pixels per refresh or per millisecond.
LAG_X, PER_REFRESH = 150, 76
ERROR_X, PER_MS = 510, 20
FRAMES = 180


def text(x: float, y: float, color: str, label: str, anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y}" fill="{color}" text-anchor="{anchor}">{label}</text>'


def draw(display: str, loops: dict[str, RunResult]) -> str:
    bottom = TOP + ROW * len(loops)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 900 {bottom + 34}" {FONT}>',
        f'<rect width="900" height="{bottom + 34}" fill="#0a0c11"/>',
        text(16, 24, DIM, f"On the display “{display}”"),
        text(LAG_X, 52, INK, "Key to screen: a dot for each press"),
        text(ERROR_X, 52, INK, f"Error in motion: {FRAMES} frames"),
        text(ERROR_X, bottom + 20, DIM, "The lines are 1 ms either side of perfect."),
    ]
    for refreshes in range(5):
        x = LAG_X + refreshes * PER_REFRESH
        parts.append(f'<path d="M{x} {TOP}V{bottom}" stroke="{LINE}"/>')
        parts.append(text(x, bottom + 20, DIM, f"{refreshes}" if refreshes else "0 refreshes", "middle"))
    for row, ((name, result), color) in enumerate(zip(loops.items(), COLORS, strict=False)):
        y = TOP + ROW * row + ROW // 2
        parts.append(text(16, y + 5, color, name))
        for press, lag in enumerate(result.lags):
            across, spread = LAG_X + min(lag, 4.4) * PER_REFRESH, 36 * (press / len(result.lags) - 0.5)
            parts.append(f'<circle cx="{across:.0f}" cy="{y + spread:.0f}" r="2" fill="{color}"/>')
        parts.append(f'<path d="M{ERROR_X} {y - PER_MS}h{2 * FRAMES}m0 {2 * PER_MS}H{ERROR_X}" stroke="{LINE}"/>')
        errors = (max(-1.6, min(1.6, error)) for error in result.calm_errors[:FRAMES])
        points = " ".join(f"{ERROR_X + 2 * frame},{y - PER_MS * error:.1f}" for frame, error in enumerate(errors))
        parts.append(f'<polyline points="{points}" fill="none" stroke="{color}" stroke-width="1.5"/>')
    return "\n".join([*parts, "</svg>\n"])
