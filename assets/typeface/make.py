"""Makes pong.ttf from glyphs.txt. It needs `pip install fonttools skia-pathops`.

A line of glyphs.txt is a character and its strokes, which `|` parts. A stroke is a list of points x,y, on
a grid where capitals are 7 high. Each corner is rounded unless its point ends in `*`, `z` closes the
stroke, and a lone point is a dot.
"""

import unicodedata
from pathlib import Path

import pathops
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

HERE = Path(__file__).parent
# Font units to a step of the grid. The rest are in steps.
UNIT = 90
WEIGHT, ROUNDING, GAP, SPACE = 1.0, 1.7, 1.05, 3.2
# Each x of the grid is stretched by this.
WIDE = 1.1

# What the marks on Latin letters are drawn as, about the letter's middle and above its top.
MARKS = {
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
# And about its middle, under its foot.
TAILS = {"\u0327": "0.2,0 0.6,-1.7 -0.5,-1.7", "\u0328": "1.2,0 0.4,-1.7 1.5,-1.7"}


def outline(strokes: str, offset: complex) -> pathops.Path:
    def xy(point: complex) -> tuple[float, float]:
        point += offset
        point = (complex(point.real * WIDE, point.imag) + complex(GAP + WEIGHT, WEIGHT) / 2) * UNIT
        return point.real, point.imag

    whole = pathops.Path()
    for stroke in strokes.split(" | "):
        words = stroke.removesuffix(" z").split()
        points = [complex(*map(float, word.rstrip("*").split(","))) for word in words]
        closed, path = stroke.endswith("z"), pathops.Path()
        path.moveTo(*xy((points[-1] + points[0]) / 2 if closed else points[0]))
        for index, point in enumerate(points):
            before, after = points[index - 1] - point, points[(index + 1) % len(points)] - point
            if words[index].endswith("*") or (not closed and index in (0, len(points) - 1)):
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
    return max(float(word.split(",")[0]) for word in strokes.split() if "," in word)


def main() -> None:
    drawn = {line[0]: line[2:] for line in (HERE / "glyphs.txt").read_text("utf-8").splitlines()}
    shapes = {" ": (pathops.Path(), SPACE), "\0": (outline("0,0* 0,7* 3,7* 3,0* z", 0), 3 + WEIGHT + GAP)}
    for code in range(33, 0x180):
        letter, *marks = list(unicodedata.normalize("NFD", chr(code)))
        if strokes := drawn.get(letter):
            loses_dot = letter in "ij" and any(mark in MARKS for mark in marks)
            shape = outline(strokes.split(" | ")[0] if loses_dot else strokes, 0)
            top = 7 if letter.isupper() or letter in "dhlt" else 5
            for table, height in (MARKS, top), (TAILS, 0):
                for mark in filter(None, map(table.get, marks)):
                    shape = pathops.op(shape, outline(mark, complex(width(strokes) / 2, height)), pathops.PathOp.UNION)
            shapes[chr(code)] = shape, width(strokes) * WIDE + WEIGHT + GAP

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
