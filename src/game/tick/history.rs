//! Keeps recent ticks, and sends their events to the recorder, the view and mods.
//!
//! A tick is confirmed once both players' commands for it are known. Offline that is immediate. Online, a
//! tick may run on a prediction of the peer's command, and is confirmed or rolled back later.

use std::collections::VecDeque;

use bevy::prelude::*;

use crate::game::sim::events::TickEvents;
use crate::game::{
    GameEvent, GameState, Happened, Match, PaddleCommand, Restored, Snapshot, Tick, TickSystems,
};

pub(super) fn plugin(app: &mut App) {
    let opening = Snapshot::take(app.world());
    app.init_resource::<TickEvents>()
        .insert_resource(TickHistory::new(opening))
        .insert_resource(Scoreboard(opening.game))
        .add_message::<GameEvent>()
        .add_message::<PredictedEvent>()
        .add_systems(FixedPostUpdate, announce.in_set(TickSystems::Announce))
        .add_observer(
            |to: On<Restored>, mut history: ResMut<TickHistory>, mut scoreboard: ResMut<Scoreboard>| {
                (*history, scoreboard.0) = (TickHistory::new(to.0), to.0.game);
            },
        );
}

/// An event for the view, sent without waiting for confirmation so that sounds and effects are not late.
/// Points and wins are sent only once confirmed, so that a rollback never undoes a point that was shown.
#[derive(Message, Debug, Clone, Copy)]
pub(crate) struct PredictedEvent(pub(crate) GameEvent);

/// The match as of the last confirmed tick. Online, [`Match`] runs ahead of this on predicted commands.
#[derive(Resource, Deref)]
pub(crate) struct Scoreboard(Match);

/// The commands and the results of one tick.
pub(crate) struct TickRecord {
    pub(crate) commands: [PaddleCommand; 2],
    /// The game at the end of the tick.
    pub(crate) after: Snapshot,
    events: Vec<GameEvent>,
    /// Whether the tick's events have been sent as [`PredictedEvent`]s.
    shown: bool,
}

/// The last confirmed state, and the predicted ticks that have run since.
#[derive(Resource)]
pub(crate) struct TickHistory {
    /// The game after the last confirmed tick. No rollback goes back further.
    pub(crate) confirmed: Snapshot,
    /// The ticks that were confirmed in this iteration of the fixed loop.
    pub(crate) newly_confirmed: Vec<TickRecord>,
    /// The number of ticks for which both commands are known. `None` means every tick.
    pub(crate) known_ticks: Option<u64>,
    /// The ticks that have run but are not confirmed yet, oldest first.
    predicted: VecDeque<TickRecord>,
    /// Events that were shown and then rolled back. Most happen again in the rerun, and must not be shown
    /// twice.
    rolled_back: Vec<GameEvent>,
}

/// Whether `event` is a point or a win. These are never shown before they are confirmed.
fn is_a_point(event: &GameEvent) -> bool {
    matches!(event.happened, Happened::Point(_) | Happened::Win(_))
}

impl TickHistory {
    fn new(confirmed: Snapshot) -> Self {
        Self {
            confirmed,
            newly_confirmed: Vec::new(),
            known_ticks: None,
            predicted: default(),
            rolled_back: Vec::new(),
        }
    }

    pub(crate) fn record(&mut self, commands: [PaddleCommand; 2], after: Snapshot, events: &TickEvents) {
        self.predicted.push_back(TickRecord { commands, after, events: events.0.clone(), shown: false });
    }

    /// Discards the predicted ticks that come after the first `ticks` ticks of the match.
    pub(crate) fn discard_after(&mut self, ticks: u64) {
        while let Some(record) = self.predicted.pop_back_if(|record| record.after.game.tick > ticks) {
            self.rolled_back.extend(record.events.iter().filter(|event| record.shown && !is_a_point(event)));
        }
    }

    /// Where the ball crossed a goal line, if it did so in a tick that is not confirmed yet.
    pub(crate) fn predicted_goal(&self) -> Option<Vec2> {
        self.predicted
            .iter()
            .flat_map(|record| &record.events)
            .find(|event| is_a_point(event))
            .map(|goal| goal.at)
    }

    /// Sends the events of new predicted ticks, except points and events that were shown before a rollback.
    fn send_predicted_events(&mut self, predicted_events: &mut MessageWriter<PredictedEvent>) {
        // A rerun event counts as the same event if it is within a quarter of a second of the original.
        let max_shift = u64::from(self.confirmed.rules.tick_rate.get()) / 4;
        self.rolled_back.retain(|old| old.tick + max_shift >= self.confirmed.game.tick);
        for record in self.predicted.iter_mut().filter(|record| !record.shown) {
            record.shown = true;
            for event in record.events.iter().filter(|event| !is_a_point(event)) {
                let same = |old: &GameEvent| {
                    old.happened == event.happened && old.tick.abs_diff(event.tick) <= max_shift
                };
                match self.rolled_back.iter().position(same) {
                    Some(index) => _ = self.rolled_back.swap_remove(index),
                    None => _ = predicted_events.write(PredictedEvent(*event)),
                }
            }
        }
    }
}

/// Records the tick that just ran, and sends the events of every tick that is now confirmed.
fn announce(
    tick: Res<Tick>,
    state: GameState,
    events: Res<TickEvents>,
    mut history: ResMut<TickHistory>,
    mut scoreboard: ResMut<Scoreboard>,
    mut announcements: MessageWriter<GameEvent>,
    mut predicted_events: MessageWriter<PredictedEvent>,
) {
    if let Some(commands) = tick.ran_on() {
        history.record(commands, state.snapshot(), &events);
    }
    history.send_predicted_events(&mut predicted_events);

    let known = history.known_ticks.unwrap_or(u64::MAX);
    history.newly_confirmed.clear();
    while let Some(record) = history.predicted.pop_front_if(|record| record.after.game.tick <= known) {
        for &event in &record.events {
            announcements.write(event);
            predicted_events.write_batch(is_a_point(&event).then_some(PredictedEvent(event)));
        }
        (history.confirmed, scoreboard.0) = (record.after, record.after.game);
        history.newly_confirmed.push(record);
    }
}
