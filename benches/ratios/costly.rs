//! Valid courts built to be as expensive to simulate as possible. Each has twelve overlapping pieces, the
//! maximum. The bars and brick rows are as long as allowed, and two in three spin at about the speed limit.

use std::path::Path;

use pong::Court;

/// The TOML for one long, spinning piece.
fn spinning_piece(shape: &str, index: i32) -> String {
    let (x, y, spin) = (3 * index + 4, 7 * index - 40, [56, -56, 1][index as usize % 3]);
    format!(
        "[[piece]]\nshape = '{shape}'\nat = [{x}, {y}]\nsize = [1000, 20]\nangle = {}\nspin = {spin}\n",
        14 * index
    )
}

/// Writes three court files to `folder` and loads them: bars, bricks, and bricks with a gravity well.
pub fn courts(folder: &Path) -> [Court; 3] {
    // A gravity well splits the ball's path into short segments, each of which needs its own shape casts.
    let well = "[[piece]]\nshape = 'well'\nat = [150, 0]\nsize = 700\n";
    [("bars", "bar", 12, ""), ("bricks", "bricks", 12, ""), ("well+bricks", "bricks", 11, well)].map(
        |(name, shape, count, more)| {
            let path = folder.join(format!("{name}.toml"));
            let pieces = String::from_iter((0..count).map(|index| spinning_piece(shape, index)));
            std::fs::write(&path, format!("twins = 'turned'\n{pieces}{more}")).expect("a writable folder");
            Court::from_file(path).expect("it is legal")
        },
    )
}
