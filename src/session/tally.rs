//! Counts each side's shots during a match, for hints, medals and the result screen.

use super::swings::{Mistimed, SwingJudge};
use crate::game::{GameEvent, Happened, Side};

/// A return counts as aimed if its vertical speed is more than this fraction of its horizontal speed.
const MIN_AIMED_SLOPE: f32 = 0.35;

/// The shot statistics of the current match.
#[derive(Debug, Default, Clone, Copy)]
pub(crate) struct Tally {
    pub(crate) shots: [ShotCounts; 2],
    /// The side whose smash is in flight, if any.
    smashed_by: Option<Side>,
    swings: SwingJudge,
}

/// One side's statistics in a match.
#[derive(Debug, Default, Clone, Copy)]
pub(crate) struct ShotCounts {
    /// Returns that were steeper than [`MIN_AIMED_SLOPE`].
    pub(crate) aimed: u32,
    /// Returns with any spin.
    pub(crate) curves: u32,
    pub(crate) swings: u32,
    pub(crate) smashes: u32,
    /// Failed smashes: the hit came too late in a swing, or the meter had too little charge.
    pub(crate) fumbles: u32,
    /// How the latest swing was mistimed, unless it was a smash.
    pub(crate) mistimed: Option<Mistimed>,
    /// This side's smashes that won a point.
    pub(super) winners: u32,
    /// The opponent's smashes that this side returned.
    pub(super) blocks: u32,
    pub(super) points: u32,
    /// The largest number of points by which this side has trailed.
    pub(super) max_deficit: u32,
}

impl Tally {
    pub(crate) fn count_event(&mut self, event: &GameEvent) {
        if let Some((side, timing)) = self.swings.judge(event) {
            self.shots[side].mistimed = Some(timing);
        }
        match event.happened {
            Happened::Serve => self.smashed_by = None,
            Happened::Swing(side) => self.shots[side].swings += 1,
            Happened::Fumble(side) => self.shots[side].fumbles += 1,
            Happened::Smash(side) => {
                self.shots[side].smashes += 1;
                self.shots[side].mistimed = None;
                self.smashed_by = Some(side);
            }
            Happened::Hit(side) => {
                let hitter = &mut self.shots[side];
                hitter.aimed += u32::from(event.velocity.y.abs() > MIN_AIMED_SLOPE * event.velocity.x.abs());
                hitter.curves += u32::from(event.spin != 0.0);
                hitter.blocks += u32::from(self.smashed_by.take() == Some(side.opposite()));
            }
            Happened::Point(side) => {
                self.shots[side].winners += u32::from(self.smashed_by.take() == Some(side));
                self.shots[side].points += 1;
                let (points, other) = (self.shots[side].points, &mut self.shots[side.opposite()]);
                other.max_deficit = other.max_deficit.max(points.saturating_sub(other.points));
            }
            _ => {}
        }
    }
}
