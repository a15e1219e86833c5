//! What the ball and a court's pieces have done to each other in this point, and the guards that read
//! it, so that no court can spoil a match.

use bevy::prelude::*;

use super::court::SLOTS;
use super::side::Side;

/// Each bounce off a piece adds one to the rattle, and this many court units of flight take one off. More
/// are needed once a piece has shoved the ball, since it may be closing on it.
const RATTLE_DISTANCE: f32 = 40.0;
const SHOVED_RATTLE_DISTANCE: f32 = 160.0;

/// Past this the ball is pinched or wedged.
const MOST_RATTLE: f32 = 1.5;

/// Once moving pieces have sped a shot up, more bounces make that no more than this, in court units a second.
const MOST_SHOVE: f32 = 600.0;

/// After this many traps, the ball passes through the pieces for the rest of the point.
const MOST_TRAPS: u8 = 2;

/// Returns begin to stray after this many in a rally, or this many of a player's own ball in a row, and then by
/// this many degrees more with each.
const CALM_HITS: u32 = 150;
const CALM_OWN_BALLS: u8 = 8;
const STRAY: f32 = 3.0;

/// It stays as it begins unless [`Rules::is_guarded`](super::rules::Rules::is_guarded).
#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub(crate) struct Marks {
    /// For each of the court's slots, a bit for each brick that is gone.
    pub(crate) broken: [u8; SLOTS],
    /// A bit for each slot whose field this shot has used up. Entering one booster uses up all of them.
    pub(crate) entered: u32,
    /// The speed that boosters have added to this shot, and that moving pieces have.
    pub(crate) boost: f32,
    pub(crate) shove: f32,
    pub(crate) rattle: f32,
    /// The ball passes through the pieces that it touches, until it touches none.
    pub(crate) slipping: bool,
    /// Who hit it last, and how often they have met their own ball since the other did.
    pub(crate) hitter: Option<(Side, u8)>,
    pub(crate) traps: u8,
}

impl Marks {
    pub(crate) fn has_entered(&self, slot: usize) -> bool {
        self.entered >> slot & 1 == 1
    }

    pub(super) fn after_hit(self, side: Side) -> Self {
        let own = self.hitter.filter(|&(last, _)| last == side).map_or(0, |(_, own)| own.saturating_add(1));
        Self { broken: self.broken, traps: self.traps, hitter: Some((side, own)), ..default() }
    }

    pub(super) fn after_trap(self) -> Self {
        Self { broken: self.broken, traps: self.traps.saturating_add(1), ..default() }
    }

    pub(super) fn break_brick(&mut self, slot: usize, brick: u8) {
        self.broken[slot] |= 1 << brick;
        // Breaking through a wall takes many shots, and each gets somewhere.
        self.hitter = None;
    }

    /// A bounce off a still piece can round the speed up.
    fn is_shoved(&self) -> bool {
        self.shove >= 1.0
    }

    pub(super) fn fly(&mut self, distance: f32) {
        let each = if self.is_shoved() { SHOVED_RATTLE_DISTANCE } else { RATTLE_DISTANCE };
        self.rattle = (self.rattle - distance / each).max(0.0);
    }

    /// Counts a meeting with a piece. Returns whether the ball is to slip through it, not bounce.
    pub(super) fn slips(&mut self) -> bool {
        let is_wedged = self.rattle > MOST_RATTLE;
        self.slipping |= is_wedged;
        self.rattle += f32::from(!is_wedged);
        is_wedged
    }

    /// `bounced`, held to what is left of the speed that pieces may add to a ball that came in at `speed`.
    pub(super) fn shoved(&mut self, speed: f32, bounced: Vec2) -> Vec2 {
        let most = if self.is_shoved() { speed + MOST_SHOVE - self.shove } else { f32::INFINITY };
        let held = bounced.clamp_length_max(most);
        self.shove = (self.shove + held.length() - speed).clamp(0.0, MOST_SHOVE);
        held
    }

    pub(super) fn has_given_up_on_pieces(&self) -> bool {
        self.traps >= MOST_TRAPS
    }

    /// The degrees by which the return that makes `rally` hits may stray.
    pub(super) fn wildness(&self, rally: u32) -> f32 {
        let own = self.hitter.map_or(0, |(_, own)| own.saturating_sub(CALM_OWN_BALLS));
        rally.saturating_sub(CALM_HITS).max(own.into()) as f32 * STRAY
    }

    pub(super) fn is_playable(&self) -> bool {
        (0.0..=super::rules::MAX_SPEED).contains(&self.boost)
            && (0.0..=MOST_SHOVE).contains(&self.shove)
            && (0.0..=MOST_RATTLE + 1.0).contains(&self.rattle)
    }
}
