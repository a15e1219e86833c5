//! Awards each rival's three medals: for a win, for a win with a long rally, and for a win with a feat
//! specific to that rival. Every array of three in this file is in that order.

use super::ladder::{Ladder, Record};
use super::records::{MEDAL_KEYS, Records};
use super::tally::{ShotCounts, Tally};
use crate::content::{Feat, Rival};
use crate::game::{Match, Player, Side};

/// The on-screen requirement for each medal of the rival on `rung`.
pub(crate) fn requirements(rung: usize) -> [String; 3] {
    let rival = Rival::on_rung(rung);
    let feat = match rival.feat {
        Feat::Shutout => "Win without losing a point".into(),
        Feat::Curves(count) => format!("Win, and curve {count} shots"),
        Feat::Winners(count) => format!("Win, and score with {count} smashes"),
        Feat::NoSwing => "Win without trying to smash".into(),
        Feat::Blocks(count) => format!("Win, and return {count} smashes"),
        Feat::Comeback(points) => format!("Win from {points} points behind"),
        Feat::Within(seconds) => format!("Win within {seconds} seconds"),
        Feat::NeverBehind => "Win without ever being behind".into(),
    };
    ["Win the match".into(), format!("Win, with a rally of {} hits", rival.rally), feat]
}

/// Which medals the player holds on `rung`: the medals stored in `records`, plus any that the ladder's
/// results imply. The ladder implies the rally medal only if the player has no losses, since the best rally
/// then came in a win.
pub(crate) fn held(rung: usize, ladder: &Ladder, records: &Records) -> [bool; 3] {
    let Record { wins, losses, best_rally } = ladder.record(rung);
    let implied = [wins > 0, wins > 0 && losses == 0 && best_rally >= Rival::on_rung(rung).rally, false];
    [0, 1, 2].map(|medal| {
        implied[medal] || records.0.get(Player::RIVALS[rung].name(), MEDAL_KEYS[medal]) > Some(0)
    })
}

/// The total number of medals that the player holds.
pub(crate) fn count(ladder: &Ladder, records: &Records) -> usize {
    (0..Player::RIVALS.len()).flat_map(|rung| held(rung, ladder, records)).filter(|&held| held).count()
}

/// Which medals the player on `side` earned in the finished match `game`.
fn earned(rival: &Rival, game: &Match, side: Side, shots: ShotCounts) -> [bool; 3] {
    let feat = match rival.feat {
        Feat::Shutout => game.score[side.opposite()] == 0,
        Feat::Curves(count) => shots.curves >= count,
        Feat::Winners(count) => shots.winners >= count,
        Feat::NoSwing => shots.swings == 0,
        Feat::Blocks(count) => shots.blocks >= count,
        Feat::Comeback(points) => shots.max_deficit >= points,
        Feat::Within(seconds) => game.seconds <= seconds.into(),
        Feat::NeverBehind => shots.max_deficit == 0,
    };
    [true, game.longest_rally >= rival.rally, feat].map(|done| done && game.winner() == Some(side))
}

/// Saves the result and medals of a ladder match that the player on `side` has finished. Returns which medals
/// are new.
pub(crate) fn record_match(
    rung: usize,
    (game, side, tally): (&Match, Side, &Tally),
    ladder: &mut Ladder,
    records: &mut Records,
) -> [bool; 3] {
    let (before, now) =
        (held(rung, ladder, records), earned(Rival::on_rung(rung), game, side, tally.shots[side]));
    // Store the earlier medals too, because after a loss the ladder no longer implies the rally medal.
    let to_store = (0..3).filter(|&medal| before[medal] || now[medal]);
    records
        .0
        .change(to_store.map(|medal| (Player::RIVALS[rung].name(), MEDAL_KEYS[medal].into(), 1)).collect());
    ladder
        .add(rung, Record { wins: now[0].into(), losses: (!now[0]).into(), best_rally: game.longest_rally });
    [0, 1, 2].map(|medal| now[medal] && !before[medal])
}
