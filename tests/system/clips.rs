//! Saving a replay's point as a GIF. Rendering needs a graphics driver, which `scripts/test` installs.

use std::path::Path;

use crate::program::Home;

const RECORD: &str =
    "simulate --rules arcade --court volcano --left hard --right pip --points 1 --seed 3 --record match";

/// Decodes a GIF. Returns each frame's RGBA pixels as displayed, and the total duration in hundredths of a
/// second.
pub fn decode_gif(path: &Path) -> (Vec<Vec<[u8; 4]>>, u32) {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let decoder = options.read_info(std::fs::File::open(path).unwrap()).unwrap();
    let width = usize::from(decoder.width());
    let (mut shown, mut duration) = (vec![[0; 4]; width * usize::from(decoder.height())], 0);
    let frames = decoder.into_iter().map(|frame| {
        let frame = frame.unwrap();
        let [left, top, frame_width] = [frame.left, frame.top, frame.width].map(usize::from);
        for (index, &pixel) in
            frame.buffer.as_chunks::<4>().0.iter().enumerate().filter(|(_, pixel)| pixel[3] > 0)
        {
            shown[(top + index / frame_width) * width + left + index % frame_width] = pixel;
        }
        duration += u32::from(frame.delay);
        shown.clone()
    });
    (frames.collect(), duration)
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_clip_lasts_as_long_as_its_point_and_has_the_ball_where_the_match_did_in_each_frame() {
    let home = Home::new();
    home.write("frames", "20\n".repeat(2000));
    home.run(&format!("{RECORD} --frames frames --trace trace")).result();
    let trace = home.text("trace");
    let rows = trace
        .lines()
        .skip(1)
        .map(|row| Vec::from_iter(row.split(',').filter_map(|cell| cell.parse::<f32>().ok())));
    let rally = Vec::from_iter(
        rows.enumerate().skip_while(|(_, row)| row[4] == 0.0).take_while(|(_, row)| row[4] != 0.0),
    );

    let output = home.run("replay match --clip out.gif --point 1");
    assert_eq!((output.code, output.out.as_str()), (Some(0), ""), "{}", output.err);
    let (frames, duration) = decode_gif(&home.path("out.gif"));
    let goal = 2 * rally.last().unwrap().0 as u32;
    assert!(
        (goal + 55..goal + 70).contains(&duration)
            && home.path("out.gif").metadata().unwrap().len() < 8_000_000
    );
    for (frame, row) in rally {
        let [x, y] = [480.0 + row[2] / 2.0, 270.0 - row[3] / 2.0].map(|at| at as usize);
        assert!(
            frames[frame][y * 960 + x][..3].iter().all(|&channel| channel > 110),
            "no ball in frame {frame}"
        );
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_bad_path_or_point_is_reported_and_leaves_no_file() {
    let home = Home::new();
    home.run(RECORD).result();
    std::fs::create_dir(home.path("clips")).unwrap();
    for (flags, code, message) in [
        ("--clip clips/none/out.gif", 1, "cannot write clips/none/out.gif"),
        ("--clip clips", 1, "not an ordinary file"),
        ("--clip clips/out.gif --point 9", 1, "it has no point 9"),
        ("--clip match", 2, "a file of its own"),
    ] {
        home.run(&format!("replay match {flags}")).assert_refused(code, message);
    }
    assert_eq!(home.path("clips").read_dir().unwrap().count(), 0);
}
