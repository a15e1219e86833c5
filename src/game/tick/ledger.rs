//! The one place that announces a tick, to the recorder, the view and mods alike.
//!
//! Each tick is entered here. It is announced once it is certain: at once, unless it ran on a guess
//! at a peer's command.

use std::collections::VecDeque;

use bevy::prelude::*;

use crate::game::sim::events::TickEvents;
use crate::game::{
    GameEvent, GameState, Happened, Match, PaddleCommand, Restored, Snapshot, Tick, TickSystems,
};

pub(super) fn plugin(app: &mut App) {
    let opening = Snapshot::take(app.world());
    app.init_resource::<TickEvents>()
        .insert_resource(Ledger::new(opening))
        .insert_resource(Scoreboard(opening.game))
        .add_message::<GameEvent>()
        .add_message::<Glimpse>()
        .add_systems(FixedPostUpdate, announce.in_set(TickSystems::Announce))
        .add_observer(|to: On<Restored>, mut ledger: ResMut<Ledger>, mut scoreboard: ResMut<Scoreboard>| {
            (*ledger, scoreboard.0) = (Ledger::new(to.0), to.0.game);
        });
}

/// An event for the view, which cannot wait to be sure of a bounce or it would be heard late. A point
/// does wait, so that none is taken back.
#[derive(Message, Debug, Clone, Copy)]
pub(crate) struct Glimpse(pub(crate) GameEvent);

/// The match as far as it is certain. Online, [`Match`] runs ahead of it on a guess.
#[derive(Resource, Deref)]
pub(crate) struct Scoreboard(Match);

/// A tick that has run.
pub(crate) struct Played {
    pub(crate) commands: [PaddleCommand; 2],
    pub(crate) after: Snapshot,
    events: Vec<GameEvent>,
    glimpsed: bool,
}

#[derive(Resource)]
pub(crate) struct Ledger {
    /// The state that no rollback can change.
    pub(crate) certain: Snapshot,
    /// The ticks that became certain in this turn of the fixed loop.
    pub(crate) settled: Vec<Played>,
    /// How many ticks have both commands known, if not all.
    pub(crate) known_ticks: Option<u64>,
    guesses: VecDeque<Played>,
    /// Events that were glimpsed and then rolled back. Most happen again, and are not shown twice.
    undone: Vec<GameEvent>,
}

fn is_a_point(event: &GameEvent) -> bool {
    matches!(event.happened, Happened::Point(_) | Happened::Win(_))
}

impl Ledger {
    fn new(certain: Snapshot) -> Self {
        Self { certain, settled: Vec::new(), known_ticks: None, guesses: default(), undone: Vec::new() }
    }

    pub(crate) fn enter(&mut self, commands: [PaddleCommand; 2], after: Snapshot, events: &TickEvents) {
        self.guesses.push_back(Played { commands, after, events: events.0.clone(), glimpsed: false });
    }

    /// Strikes out the guesses that come after this many ticks.
    pub(crate) fn strike_after(&mut self, ticks: u64) {
        while let Some(guess) = self.guesses.pop_back_if(|guess| guess.after.game.tick > ticks) {
            self.undone.extend(guess.events.iter().filter(|event| guess.glimpsed && !is_a_point(event)));
        }
    }

    /// Where the ball crossed a goal line, if it did so on a guess.
    pub(crate) fn guessed_goal(&self) -> Option<Vec2> {
        self.guesses
            .iter()
            .flat_map(|guess| &guess.events)
            .find(|event| is_a_point(event))
            .map(|goal| goal.at)
    }

    fn glimpse(&mut self, glimpses: &mut MessageWriter<Glimpse>) {
        // A rollback moves an event by a quarter of a second at most.
        let near = u64::from(self.certain.rules.tick_rate.get()) / 4;
        self.undone.retain(|old| old.tick + near >= self.certain.game.tick);
        for guess in self.guesses.iter_mut().filter(|guess| !guess.glimpsed) {
            guess.glimpsed = true;
            for event in guess.events.iter().filter(|event| !is_a_point(event)) {
                let same =
                    |old: &GameEvent| old.happened == event.happened && old.tick.abs_diff(event.tick) <= near;
                match self.undone.iter().position(same) {
                    Some(index) => _ = self.undone.swap_remove(index),
                    None => _ = glimpses.write(Glimpse(*event)),
                }
            }
        }
    }
}

fn announce(
    tick: Res<Tick>,
    state: GameState,
    events: Res<TickEvents>,
    mut ledger: ResMut<Ledger>,
    mut scoreboard: ResMut<Scoreboard>,
    mut announcements: MessageWriter<GameEvent>,
    mut glimpses: MessageWriter<Glimpse>,
) {
    if let Some(commands) = tick.ran_on() {
        ledger.enter(commands, state.snapshot(), &events);
    }
    ledger.glimpse(&mut glimpses);

    let known = ledger.known_ticks.unwrap_or(u64::MAX);
    ledger.settled.clear();
    while let Some(played) = ledger.guesses.pop_front_if(|guess| guess.after.game.tick <= known) {
        for &event in &played.events {
            announcements.write(event);
            glimpses.write_batch(is_a_point(&event).then_some(Glimpse(event)));
        }
        (ledger.certain, scoreboard.0) = (played.after, played.after.game);
        ledger.settled.push(played);
    }
}
