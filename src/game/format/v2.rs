//! The frozen layout of the game in version 2 of the replay format and the online protocol: version 1,
//! followed by the state of arcade rules and courts.

use serde::{Deserialize, Serialize};

use super::court::Court;
use super::v1::{self, impl_conversions};
use crate::game::sim::{rules, shots, state};

/// A paddle command. From -100 to 100 it is the same as in version 1. A magnitude of 101 to 126 also starts a
/// swing (a smash attempt), and gives the paddle's speed in steps of 4%.
pub(crate) type Command = i8;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Snapshot {
    /// The part that version 1 already stored.
    plain: v1::Snapshot,
    shots: Option<Shots>,
    court: Court,
    play: Play,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rules {
    /// The part that version 1 already stored.
    plain: v1::Rules,
    shots: Option<Shots>,
    court: Court,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Shots {
    curve: f32,
    window: f32,
    swing: f32,
    smash_speed: f32,
    fumble_speed: f32,
    recovering_speed: f32,
    calm_hits: u32,
    scatter: f32,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Play {
    clock: f64,
    spin: f32,
    stroke: Stroke,
    swings: [f32; 2],
    untouched: f32,
    released: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Stroke {
    Plain,
    Smash,
    Fumble,
}

impl_conversions!(Shots, shots::Shots, struct {
    curve, window, swing, smash_speed, fumble_speed, recovering_speed, calm_hits, scatter
});
impl_conversions!(Play, state::PlayState, struct { clock, spin, stroke, swings, untouched, released } with piece_state, spent);
impl_conversions!(Stroke, shots::Stroke, enum { Plain, Smash, Fumble });

impl From<rules::Rules> for Rules {
    fn from(rules: rules::Rules) -> Self {
        Self { plain: rules.into(), shots: rules.shots.map(Into::into), court: rules.layout.into() }
    }
}

impl From<Rules> for rules::Rules {
    fn from(Rules { plain, shots, court }: Rules) -> Self {
        let plain = Self::from(plain);
        let style = if shots.is_some() { rules::Style::Arcade } else { plain.style };
        Self { style, shots: shots.map(Into::into), layout: court.into(), anti_stall_disabled: true, ..plain }
    }
}

impl From<state::Snapshot> for Snapshot {
    fn from(snapshot: state::Snapshot) -> Self {
        let Rules { shots, court, .. } = snapshot.rules.into();
        Self { plain: snapshot.into(), shots, court, play: snapshot.game.play.into() }
    }
}

impl From<Snapshot> for state::Snapshot {
    fn from(Snapshot { plain, shots, court, play }: Snapshot) -> Self {
        let mut snapshot = Self::from(plain);
        snapshot.rules = Rules { plain: snapshot.rules.into(), shots, court }.into();
        snapshot.game.play = play.into();
        snapshot
    }
}
