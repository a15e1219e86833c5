//! Splits a replay into points and rates each point, using only the stored data and no simulation.

use std::ops::Range;

use super::Replay;
use crate::game::{OWN_NAME, Side};

/// Multiplies a point's rating if the scores were at most one apart before it.
const CLOSE_SCORE_FACTOR: f32 = 1.2;
/// Multiplies a point's rating if it was won by the only human player at this machine.
const SOLO_WIN_FACTOR: f32 = 1.5;

/// One point of a recorded match.
#[derive(Debug, Clone)]
pub(crate) struct Point {
    /// The ticks from the start of the countdown to the goal.
    pub(crate) ticks: Range<u64>,
    pub(crate) seconds: f64,
    /// How exciting the point is, from its paddle hits and smash attempts. An unfinished point is rated 0.
    pub(crate) rating: f32,
}

impl Replay {
    /// All the points, in order. The last point may be unfinished.
    pub(crate) fn points(&self) -> Vec<Point> {
        let indices = Vec::from_iter(0..self.rallies.len());
        let played = |index: &usize| self.before(*index).game.points_played();
        let points = indices.chunk_by(|one, next| played(one) == played(next));
        points.map(|indices| self.point(indices[0]..indices[0] + indices.len())).collect()
    }

    fn point(&self, rallies: Range<usize>) -> Point {
        let (from, to) = (self.before(rallies.start).game, self.before(rallies.end));
        let (mut seconds, mut swings) = (0.0, 0);
        for (index, rally) in rallies.clone().zip(&self.rallies[rallies]) {
            let ticks = rally.end.game.tick - self.before(index).game.tick;
            seconds += ticks as f64 / f64::from(rally.end.rules.tick_rate.get());
            swings += rally.runs.iter().flatten().filter(|(_, command)| command.smashes()).count() as u32;
        }
        let hits = to.game.hits.saturating_sub(from.hits);
        let scorer = Side::ALL.into_iter().find(|&side| to.game.score[side] > from.score[side]);
        let weight = scorer.map_or(0.0, |side| {
            let close = if from.score[0].abs_diff(from.score[1]) <= 1 { CLOSE_SCORE_FACTOR } else { 1.0 };
            close * if self.header.names[side] == OWN_NAME { SOLO_WIN_FACTOR } else { 1.0 }
        });
        Point {
            ticks: from.tick..to.game.tick,
            seconds,
            rating: (1 + hits + swings.min(hits / 2)) as f32 * weight,
        }
    }
}

/// The index of the highest-rated point. The latest point wins a tie.
pub(crate) fn best(points: &[Point]) -> Option<usize> {
    (0..points.len()).max_by(|&a, &b| points[a].rating.total_cmp(&points[b].rating))
}
