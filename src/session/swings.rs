//! Works out whether a swing that was no smash came too early or too late.

use crate::game::{GameEvent, Happened, Side};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mistimed {
    Early,
    Late,
}

impl Mistimed {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Early => "too early",
            Self::Late => "too late",
        }
    }
}

/// Follows a match's events.
#[derive(Debug, Default, Clone, Copy)]
pub(crate) struct SwingJudge {
    /// Whether each side has swung since the last hit.
    swung: [bool; 2],
    /// The side that has just returned the ball with no swing.
    returned_by: Option<Side>,
}

impl SwingJudge {
    /// Takes the next event, and returns the side whose swing it shows to be mistimed.
    ///
    /// A hit after a swing counts as early, so the `Smash` event that follows a good hit must replace that.
    pub(crate) fn judge(&mut self, event: &GameEvent) -> Option<(Side, Mistimed)> {
        match event.happened {
            Happened::Swing(side) if self.returned_by == Some(side) => return Some((side, Mistimed::Late)),
            Happened::Swing(side) => self.swung[side] = true,
            Happened::Hit(side) => {
                let has_swung = std::mem::take(&mut self.swung)[side];
                self.returned_by = (!has_swung).then_some(side);
                return has_swung.then_some((side, Mistimed::Early));
            }
            Happened::Serve | Happened::Point(_) => *self = Self::default(),
            _ => {}
        }
        None
    }
}
