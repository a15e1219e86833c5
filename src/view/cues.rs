//! Holds each event back until the drawn ball has reached it. A frame is drawn between the last two
//! ticks, so an event is known up to a tick before it is seen.

use bevy::prelude::*;

use crate::game::{GameEvent, Glimpse, Happened, Match, Restored, Scoreboard, Tick};
use crate::pacing::PacingSystems;

pub(super) fn plugin(app: &mut App) {
    let game = **app.world().resource::<Scoreboard>();
    app.insert_resource(Seen { game, coming: Vec::new() })
        .add_message::<Cue>()
        .add_systems(RunFixedMainLoop, give_cues.in_set(CueSystems).after(PacingSystems::Blend))
        .add_observer(|to: On<Restored>, mut seen: ResMut<Seen>, mut glimpses: ResMut<Messages<Glimpse>>| {
            *seen = Seen { game: to.0.game, coming: Vec::new() };
            glimpses.clear();
        });
}

#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct CueSystems;

/// An event that this frame shows.
#[derive(Message, Debug, Clone, Copy, Deref)]
pub(crate) struct Cue {
    #[deref]
    pub(super) event: GameEvent,
    /// It is being shown again, in slow motion.
    pub(crate) again: bool,
}

/// The match as far as it has been drawn.
#[derive(Resource, Deref)]
pub(super) struct Seen {
    #[deref]
    game: Match,
    coming: Vec<GameEvent>,
}

impl Seen {
    pub(super) fn is_current(&self) -> bool {
        self.coming.is_empty()
    }

    /// Whether a point has been scored, but the drawn ball is still on its way to the line.
    pub(super) fn awaits_a_point(&self) -> bool {
        self.coming.iter().any(|event| matches!(event.happened, Happened::Point(_)))
    }
}

fn give_cues(
    game: Res<Match>,
    tick: Res<Tick>,
    fixed: Res<Time<Fixed>>,
    certain: Res<Scoreboard>,
    mut glimpses: MessageReader<Glimpse>,
    mut seen: ResMut<Seen>,
    mut cues: MessageWriter<Cue>,
) {
    seen.coming.extend(glimpses.read().map(|glimpse| glimpse.0));
    let is_drawn = |event: &mut GameEvent| {
        !tick.runs() || event.tick + 1 < game.tick || event.fraction <= fixed.overstep_fraction()
    };
    cues.write_batch(seen.coming.extract_if(.., is_drawn).map(|event| Cue { event, again: false }));
    if seen.is_current() {
        seen.game = **certain;
    }
}
