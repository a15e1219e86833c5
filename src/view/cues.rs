//! Delays each game event until the drawn ball has reached it.
//!
//! A frame is interpolated between the last two ticks, so an event is known up to a tick before it is
//! visible.

use bevy::prelude::*;

use crate::game::{GameEvent, Happened, Match, PredictedEvent, Restored, Scoreboard, Tick};
use crate::pacing::PacingSystems;

pub(super) fn plugin(app: &mut App) {
    let game = **app.world().resource::<Scoreboard>();
    app.insert_resource(DrawnMatch { game, pending: Vec::new() })
        .add_message::<Cue>()
        .add_systems(RunFixedMainLoop, send_cues.in_set(CueSystems).after(PacingSystems::Blend))
        .add_observer(
            |to: On<Restored>,
             mut drawn_match: ResMut<DrawnMatch>,
             mut predicted_events: ResMut<Messages<PredictedEvent>>| {
                *drawn_match = DrawnMatch { game: to.0.game, pending: Vec::new() };
                predicted_events.clear();
            },
        );
}

#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct CueSystems;

/// A game event that becomes visible in this frame. Effects, sounds and rumble react to these messages.
#[derive(Message, Debug, Clone, Copy, Deref)]
pub(crate) struct Cue {
    #[deref]
    pub(super) event: GameEvent,
    /// The event is being repeated by the slow-motion replay of the winning point.
    pub(crate) slow_motion: bool,
}

/// The confirmed state of the match, held back until its events have been drawn.
#[derive(Resource, Deref)]
pub(super) struct DrawnMatch {
    #[deref]
    game: Match,
    /// Events that the drawn ball has not reached yet.
    pending: Vec<GameEvent>,
}

impl DrawnMatch {
    /// Whether every known event has been drawn.
    pub(super) fn is_up_to_date(&self) -> bool {
        self.pending.is_empty()
    }

    /// Whether a point has been scored, but the drawn ball is still on its way to the line.
    pub(super) fn has_pending_point(&self) -> bool {
        self.pending.iter().any(|event| matches!(event.happened, Happened::Point(_)))
    }
}

fn send_cues(
    game: Res<Match>,
    tick: Res<Tick>,
    fixed: Res<Time<Fixed>>,
    confirmed: Res<Scoreboard>,
    mut predicted_events: MessageReader<PredictedEvent>,
    mut drawn_match: ResMut<DrawnMatch>,
    mut cues: MessageWriter<Cue>,
) {
    drawn_match.pending.extend(predicted_events.read().map(|predicted| predicted.0));
    let is_drawn = |event: &mut GameEvent| {
        !tick.runs() || event.tick + 1 < game.tick || event.fraction <= fixed.overstep_fraction()
    };
    cues.write_batch(
        drawn_match.pending.extract_if(.., is_drawn).map(|event| Cue { event, slow_motion: false }),
    );
    if drawn_match.is_up_to_date() {
        drawn_match.game = **confirmed;
    }
}
