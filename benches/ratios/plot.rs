//! Draws the plot in `docs/frame-pacing.md`.

use crate::displays::Display;

/// What the game moves by in each of two seconds of frames, stock and steadied, as SVG.
pub fn svg(display: &Display) -> String {
    let y = |milliseconds: f64| 250.0 - (milliseconds - 13.0) * 28.0;
    let line = |times: &[f64], color: &str, width: f64| {
        let points = times[600..720]
            .iter()
            .zip(0..)
            .map(|(&time, frame)| format!("{},{:.1}", 70 + frame * 6, y(time)));
        let points = points.collect::<Vec<_>>().join(" ");
        format!(r#"<polyline points="{points}" fill="none" stroke="{color}" stroke-width="{width}"/>"#)
    };
    let text = |x: u32, y: f64, color: &str, words: &str| {
        format!(r#"<text x="{x}" y="{y}" fill="{color}">{words}</text>"#)
    };
    let mut parts = vec![
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 800 280" font-family="sans-serif" font-size="14">"#.into(),
        r##"<rect width="800" height="280" fill="#0a0c11"/>"##.into(),
        text(70, 24.0, "#f3f5f9", &format!("Time moved in each frame, on a modelled {} display", display.name)),
        text(560, 24.0, "#ff7b54", "stock (jagged)"),
        text(680, 24.0, "#35d0ff", "steadied (flat)"),
        text(390, 268.0, "#98a1b5", "120 frames"),
    ];
    for mark in [14.0, 16.0, 18.0, 20.0] {
        parts.push(format!(r##"<path d="M70 {}h714" stroke="#343b4d"/>"##, y(mark)));
        parts.push(text(16, y(mark) + 5.0, "#98a1b5", &format!("{mark} ms")));
    }
    parts.extend([line(&display.measured, "#ff7b54", 1.5), line(&display.steadied(), "#35d0ff", 3.0)]);
    parts.join("\n") + "\n</svg>\n"
}
