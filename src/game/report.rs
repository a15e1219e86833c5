//! What the game tells the view. A tick only notes its events; they are announced after it, so a
//! tick that is run again, for a seek or a rollback, makes no sound.

use bevy::prelude::*;

use super::{Match, Side, tick_is_open};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<TickEvents>()
        .add_message::<GameEvent>()
        .add_systems(FixedPostUpdate, announce.run_if(tick_is_open));
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Happened {
    Serve,
    Wall,
    Hit(Side),
    /// This side scored.
    Point(Side),
    Win(Side),
}

#[derive(Message, Debug, Clone, Copy)]
pub(crate) struct GameEvent {
    pub(crate) happened: Happened,
    pub(crate) tick: u64,
    pub(crate) rally: u32,
    /// The ball's position, and its velocity just after.
    pub(crate) at: Vec2,
    pub(crate) velocity: Vec2,
}

/// The events of the latest tick.
#[derive(Resource, Default)]
pub(crate) struct TickEvents(pub(crate) Vec<GameEvent>);

impl TickEvents {
    pub(super) fn push(&mut self, game: &Match, happened: Happened, at: Vec2, velocity: Vec2) {
        self.0.push(GameEvent { happened, tick: game.tick, rally: game.rally, at, velocity });
    }
}

/// The match as far as it is certain. Online, [`Match`] runs ahead of it on a guess.
#[derive(Resource, Deref)]
pub(crate) struct Scoreboard(pub(crate) Match);

fn announce(
    (game, events): (Res<Match>, Res<TickEvents>),
    mut scoreboard: ResMut<Scoreboard>,
    mut messages: MessageWriter<GameEvent>,
) {
    scoreboard.0 = *game;
    messages.write_batch(events.0.iter().copied());
}
