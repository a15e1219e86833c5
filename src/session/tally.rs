//! Counts what each side does in a match.

use crate::game::{GameEvent, Happened, Side};

/// A return counts as aimed from this slope, and as curved from this spin.
const AIMED: f32 = 0.35;
pub(super) const CURVED: f32 = 0.5;

#[derive(Debug, Default, Clone, Copy)]
pub(crate) struct Tally {
    pub(crate) shots: [Shots; 2],
    /// Whose smash is flying.
    smashed: Option<Side>,
}

/// What one side has done.
#[derive(Debug, Default, Clone, Copy)]
pub(crate) struct Shots {
    pub(crate) aimed: u32,
    pub(crate) curves: u32,
    pub(crate) swings: u32,
    pub(crate) smashes: u32,
    pub(crate) fumbles: u32,
    /// Its smashes that won a point, and the other side's that it returned.
    pub(super) winners: u32,
    pub(super) blocks: u32,
    pub(super) points: u32,
    /// The most points by which it has been behind.
    pub(super) deficit: u32,
}

impl Tally {
    pub(crate) fn note(&mut self, event: &GameEvent) {
        match event.happened {
            Happened::Serve => self.smashed = None,
            Happened::Swing(side) => self.shots[side].swings += 1,
            Happened::Fumble(side) => self.shots[side].fumbles += 1,
            Happened::Smash(side) => {
                self.shots[side].smashes += 1;
                self.smashed = Some(side);
            }
            Happened::Hit(side) => {
                let own = &mut self.shots[side];
                own.aimed += u32::from(event.velocity.y.abs() > AIMED * event.velocity.x.abs());
                own.curves += u32::from(event.spin.abs() > CURVED);
                own.blocks += u32::from(self.smashed.take() == Some(side.opposite()));
            }
            Happened::Point(side) => {
                self.shots[side].winners += u32::from(self.smashed.take() == Some(side));
                self.shots[side].points += 1;
                let (points, other) = (self.shots[side].points, &mut self.shots[side.opposite()]);
                other.deficit = other.deficit.max(points.saturating_sub(other.points));
            }
            _ => {}
        }
    }
}
