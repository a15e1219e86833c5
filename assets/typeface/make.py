"""Makes pong.ttf from glyphs.txt. It needs `pip install fonttools skia-pathops`.

Each line of glyphs.txt is a character followed by its strokes, separated by `|`. A stroke is a list of x,y
points on a grid where capitals are 7 high. Each corner is rounded unless its point ends in `*`. A final `z`
closes the stroke, and a single point is a dot.
"""

import unicodedata
from pathlib import Path

import pathops
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

HERE = Path(__file__).parent
# Font units per grid step. The other lengths are in grid steps.
UNIT = 90
WEIGHT, ROUNDING, GAP, SPACE = 1.0, 1.7, 1.05, 3.2
# The horizontal stretch applied to grid coordinates.
X_STRETCH = 1.1

# The strokes of each combining accent, relative to the top centre of the letter.
MARKS_ABOVE = {
    "\u0300": "-0.6,2.4 0.5,1.5",
    "\u0301": "-0.5,1.5 0.6,2.4",
    "\u0302": "-1,1.5 0,2.4* 1,1.5",
    "\u0303": "-1.3,1.7 -0.5,2.3 0.5,1.6 1.3,2.2",
    "\u0304": "-1.1,1.8 1.1,1.8",
    "\u0306": "-1.1,2.4 -1.1,1.5 1.1,1.5 1.1,2.4",
    "\u0307": "0,1.9",
    "\u0308": "-0.9,1.9 | 0.9,1.9",
    "\u030a": "-0.7,1.2 -0.7,2.6 0.7,2.6 0.7,1.2 z",
    "\u030b": "-1.1,1.5 -0.4,2.4 | 0.6,1.5 1.3,2.4",
    "\u030c": "-1,2.4 0,1.5* 1,2.4",
}
# The strokes of the cedilla and the ogonek, relative to the bottom centre of the letter.
MARKS_BELOW = {"\u0327": "0.2,0 0.6,-1.7 -0.5,-1.7", "\u0328": "1.2,0 0.4,-1.7 1.5,-1.7"}


def outline(strokes: str, offset: complex) -> pathops.Path:
    """Converts strokes to a filled outline in font units. Points are complex numbers: x + yj."""

    def xy(point: complex) -> tuple[float, float]:
        point += offset
        point = (complex(point.real * X_STRETCH, point.imag) + complex(GAP + WEIGHT, WEIGHT) / 2) * UNIT
        return point.real, point.imag

    whole = pathops.Path()
    for stroke in strokes.split(" | "):
        tokens = stroke.removesuffix(" z").split()
        points = [complex(*map(float, token.rstrip("*").split(","))) for token in tokens]
        closed, path = stroke.endswith("z"), pathops.Path()
        path.moveTo(*xy((points[-1] + points[0]) / 2 if closed else points[0]))
        for index, point in enumerate(points):
            before, after = points[index - 1] - point, points[(index + 1) % len(points)] - point
            if tokens[index].endswith("*") or (not closed and index in (0, len(points) - 1)):
                path.lineTo(*xy(point + (0.01 if len(points) == 1 else 0)))
            else:
                reach = min(ROUNDING, abs(before) / 2, abs(after) / 2)
                path.lineTo(*xy(point + before / abs(before) * reach))
                path.quadTo(*xy(point), *xy(point + after / abs(after) * reach))
        if closed:
            path.close()
        path.stroke(
            WEIGHT * UNIT * (1.25 if len(points) == 1 else 1), pathops.LineCap.ROUND_CAP, pathops.LineJoin.ROUND_JOIN, 4
        )
        path.convertConicsToQuads()
        whole = pathops.op(whole, path, pathops.PathOp.UNION)
    return whole


def width(strokes: str) -> float:
    return max(float(token.split(",")[0]) for token in strokes.split() if "," in token)


def main() -> None:
    drawn = {line[0]: line[2:] for line in (HERE / "glyphs.txt").read_text("utf-8").splitlines()}
    shapes = {" ": (pathops.Path(), SPACE), "\0": (outline("0,0* 0,7* 3,7* 3,0* z", 0), 3 + WEIGHT + GAP)}
    for code in range(33, 0x180):
        letter, *marks = list(unicodedata.normalize("NFD", chr(code)))
        if strokes := drawn.get(letter):
            loses_dot = letter in "ij" and any(mark in MARKS_ABOVE for mark in marks)
            shape = outline(strokes.split(" | ")[0] if loses_dot else strokes, 0)
            top = 7 if letter.isupper() or letter in "dhlt" else 5
            for table, height in (MARKS_ABOVE, top), (MARKS_BELOW, 0):
                for mark in filter(None, map(table.get, marks)):
                    shape = pathops.op(shape, outline(mark, complex(width(strokes) / 2, height)), pathops.PathOp.UNION)
            shapes[chr(code)] = shape, width(strokes) * X_STRETCH + WEIGHT + GAP

    names = {letter: ".notdef" if letter == "\0" else f"uni{ord(letter):04X}" for letter in sorted(shapes)}
    glyphs, metrics = {}, {}
    for letter, (shape, advance) in shapes.items():
        pen = TTGlyphPen(None)
        shape.draw(pen)
        glyphs[names[letter]], metrics[names[letter]] = pen.glyph(), (round(advance * UNIT), round(shape.bounds[0]))
    font = FontBuilder(1000, isTTF=True)
    font.setupGlyphOrder(list(names.values()))
    font.setupCharacterMap({ord(letter): name for letter, name in names.items() if letter != "\0"})
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(metrics)
    font.setupHorizontalHeader(ascent=950, descent=-250)
    font.setupNameTable({"familyName": "Pong", "styleName": "Regular"})
    font.setupOS2(sTypoAscender=950, sTypoDescender=-250, usWinAscent=950, usWinDescent=250, fsType=0)
    font.setupPost()
    font.save(HERE / "pong.ttf")


if __name__ == "__main__":
    main()
