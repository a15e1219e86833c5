//! The state of the court's pieces during a point, and the anti-stall rules that use it.
//!
//! The anti-stall rules stop a court from wedging the ball, accelerating it without limit, or keeping a rally
//! going forever.

use bevy::prelude::*;

use super::court::SLOTS;
use super::side::Side;

/// The court units of flight that reduce [`PieceState::rattle`] by one.
const RATTLE_DISTANCE: f32 = 40.0;
/// Replaces [`RATTLE_DISTANCE`] once a moving piece has sped the ball up. It is longer, because the piece may
/// be closing in on the ball.
const SHOVED_RATTLE_DISTANCE: f32 = 160.0;

/// Above this [`PieceState::rattle`], the ball counts as wedged between pieces.
const MAX_RATTLE: f32 = 1.5;

/// The limit on the total speed that repeated bounces off moving pieces add to a shot, in court units per
/// second. The first such bounce is not limited.
const MAX_ADDED_SPEED: f32 = 600.0;

/// A trapped ball is served again, and passes through the pieces until a paddle hits it. After this many
/// traps, it passes through them for the rest of the point.
const MAX_TRAPS: u8 = 2;

/// Returns get a random angle once a rally has more hits than this. Arcade rules use their own scatter
/// instead.
const HITS_BEFORE_SCATTER: u32 = 150;
/// Returns also get a random angle once a player has hit their own rebound more than this many times in a
/// row.
const REBOUNDS_BEFORE_SCATTER: u8 = 8;
/// The degrees by which the largest random angle grows with each hit beyond [`HITS_BEFORE_SCATTER`], or each
/// rebound beyond [`REBOUNDS_BEFORE_SCATTER`].
const SCATTER_PER_HIT: f32 = 3.0;

/// What has happened between the ball and the pieces in this point. It keeps its default value unless
/// [`Rules::has_anti_stall`](super::rules::Rules::has_anti_stall) is true.
#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub(crate) struct PieceState {
    /// For each of the court's slots, a bit mask of the broken bricks.
    pub(crate) broken: [u8; SLOTS],
    /// A bit for each slot whose booster, portal or well the ball has entered in this shot. A portal also
    /// sets its twin's bit. A booster sets the bits of all boosters, unless the rules have `stacked_boosts`.
    pub(crate) entered: u32,
    /// The speed that boosters have added to this shot.
    pub(crate) boost: f32,
    /// The speed that moving pieces have added to this shot.
    pub(crate) shove: f32,
    /// A measure of rapid bouncing. Each bounce off a piece adds one, and it decays as the ball flies.
    pub(crate) rattle: f32,
    /// The ball passes through the pieces that it touches, until it touches none.
    pub(crate) slipping: bool,
    /// The side that hit the ball last, and how many times in a row that side has hit its own rebound.
    /// Breaking a brick clears this.
    pub(crate) hitter: Option<(Side, u8)>,
    /// How many times the ball has been trapped and served again in this point.
    pub(crate) traps: u8,
}

impl PieceState {
    pub(crate) fn has_entered(&self, slot: usize) -> bool {
        self.entered >> slot & 1 == 1
    }

    pub(super) fn after_hit(self, side: Side) -> Self {
        let rebounds = self
            .hitter
            .filter(|&(last, _)| last == side)
            .map_or(0, |(_, rebounds)| rebounds.saturating_add(1));
        Self { broken: self.broken, traps: self.traps, hitter: Some((side, rebounds)), ..default() }
    }

    pub(super) fn after_trap(self) -> Self {
        Self { broken: self.broken, traps: self.traps.saturating_add(1), ..default() }
    }

    pub(super) fn break_brick(&mut self, slot: usize, brick: u8) {
        self.broken[slot] |= 1 << brick;
        // Breaking a brick is progress, so the rebound does not count as a stall.
        self.hitter = None;
    }

    /// Whether a moving piece has sped the ball up. The threshold ignores rounding errors from stationary
    /// pieces.
    fn is_shoved(&self) -> bool {
        self.shove >= 1.0
    }

    pub(super) fn decay_rattle(&mut self, distance: f32) {
        let each = if self.is_shoved() { SHOVED_RATTLE_DISTANCE } else { RATTLE_DISTANCE };
        self.rattle = (self.rattle - distance / each).max(0.0);
    }

    /// Counts a contact with a piece. Returns true if the ball is wedged, and so must pass through the piece
    /// instead of bouncing.
    pub(super) fn count_contact(&mut self) -> bool {
        let is_wedged = self.rattle > MAX_RATTLE;
        self.slipping |= is_wedged;
        self.rattle += f32::from(!is_wedged);
        is_wedged
    }

    /// Clamps the `bounced` velocity by [`MAX_ADDED_SPEED`], and records the speed gained. `speed` is the
    /// ball's speed before the bounce.
    pub(super) fn limit_added_speed(&mut self, speed: f32, bounced: Vec2) -> Vec2 {
        let max_speed = if self.is_shoved() { speed + MAX_ADDED_SPEED - self.shove } else { f32::INFINITY };
        let clamped = bounced.clamp_length_max(max_speed);
        self.shove = (self.shove + clamped.length() - speed).clamp(0.0, MAX_ADDED_SPEED);
        clamped
    }

    pub(super) fn has_reached_trap_limit(&self) -> bool {
        self.traps >= MAX_TRAPS
    }

    /// The largest random angle, in degrees, to add to the return that brings the rally to `rally` hits.
    pub(super) fn scatter(&self, rally: u32) -> f32 {
        let rebounds =
            self.hitter.map_or(0, |(_, rebounds)| rebounds.saturating_sub(REBOUNDS_BEFORE_SCATTER));
        rally.saturating_sub(HITS_BEFORE_SCATTER).max(rebounds.into()) as f32 * SCATTER_PER_HIT
    }

    pub(super) fn is_playable(&self) -> bool {
        (0.0..=super::rules::MAX_SPEED).contains(&self.boost)
            && (0.0..=MAX_ADDED_SPEED).contains(&self.shove)
            && (0.0..=MAX_RATTLE + 1.0).contains(&self.rattle)
    }
}
