//! Each rival's three medals: for a win, for a win with a long rally, and for a feat of its own.

use super::ladder::{Ladder, Record};
use super::records::{MEDALS, Records};
use super::tally::{Shots, Tally};
use crate::content::{Feat, Rival};
use crate::game::{Match, Player, Side};

/// What each asks for.
pub(crate) fn terms(rung: usize) -> [String; 3] {
    let rival = Rival::on(rung);
    let feat = match rival.feat {
        Feat::Shutout => "Win without losing a point".into(),
        Feat::Curves(count) => format!("Win with {count} curves"),
        Feat::Winners(count) => format!("Win with {count} points from smashes"),
        Feat::NoSwing => "Win without a swing".into(),
        Feat::Blocks(count) => format!("Win, and return {count} smashes"),
        Feat::Comeback(points) => format!("Win from {points} points behind"),
        Feat::Within(seconds) => format!("Win within {seconds} seconds"),
        Feat::NeverBehind => "Win, and never be behind".into(),
    };
    ["Win".into(), format!("Win with a rally of {}", rival.rally), feat]
}

/// Those on record, and those that the ladder proves: with no loss, its best rally was in a win.
pub(crate) fn held(rung: usize, ladder: &Ladder, records: &Records) -> [bool; 3] {
    let Record { wins, losses, best_rally } = ladder.record(rung);
    let proved = [wins > 0, wins > 0 && losses == 0 && best_rally >= Rival::on(rung).rally, false];
    [0, 1, 2]
        .map(|medal| proved[medal] || records.0.get(Player::RIVALS[rung].name(), MEDALS[medal]) > Some(0))
}

pub(crate) fn count(ladder: &Ladder, records: &Records) -> usize {
    (0..Player::RIVALS.len()).flat_map(|rung| held(rung, ladder, records)).filter(|&held| held).count()
}

fn earned(rival: &Rival, game: &Match, side: Side, own: Shots) -> [bool; 3] {
    let feat = match rival.feat {
        Feat::Shutout => game.score[side.opposite()] == 0,
        Feat::Curves(count) => own.curves >= count,
        Feat::Winners(count) => own.winners >= count,
        Feat::NoSwing => own.swings == 0,
        Feat::Blocks(count) => own.blocks >= count,
        Feat::Comeback(points) => own.deficit >= points,
        Feat::Within(seconds) => game.seconds <= seconds.into(),
        Feat::NeverBehind => own.deficit == 0,
    };
    [true, game.longest_rally >= rival.rally, feat].map(|done| done && game.winner() == Some(side))
}

/// Adds a match that the person on `side` has finished. Returns which medals are new.
pub(crate) fn finish(
    rung: usize,
    (game, side, tally): (&Match, Side, &Tally),
    ladder: &mut Ladder,
    records: &mut Records,
) -> [bool; 3] {
    let (before, now) = (held(rung, ladder, records), earned(Rival::on(rung), game, side, tally.shots[side]));
    // Those from before are written too, since a loss takes the ladder's proof away.
    let kept = (0..3).filter(|&medal| before[medal] || now[medal]);
    records.0.change(kept.map(|medal| (Player::RIVALS[rung].name(), MEDALS[medal].into(), 1)).collect());
    ladder
        .add(rung, Record { wins: now[0].into(), losses: (!now[0]).into(), best_rally: game.longest_rally });
    [0, 1, 2].map(|medal| now[medal] && !before[medal])
}
