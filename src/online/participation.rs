//! This machine's participation in the room's matches: it plays, watches or waits, and learns how each ended.

use std::time::Duration;

use bevy::prelude::*;

use super::log::CommandLog;
use super::played_match::{ConnectionStats, Game};
use super::room::{Bout, FinalState, MatchEnd, MemberState};
use super::spectator::Spectator;
use super::{Failure, Seat};
use crate::game::{MatchMode, PaddleCommand, Player, Snapshot};

/// The report on a finished match that this machine played or watched.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct MatchReport {
    pub(crate) bout: Bout,
    /// The last state. `None` if the match was cut short.
    pub(crate) result: Option<Snapshot>,
    /// `None` for a spectator.
    pub(crate) figures: Option<ConnectionStats>,
}

impl MatchReport {
    /// `last` is the last state of the local simulation. If the host announced another result, that is a
    /// desync.
    fn new(bout: &Bout, last: Option<Snapshot>, figures: Option<ConnectionStats>) -> Self {
        let result = last.filter(|last| bout.end == Some(MatchEnd::Won(FinalState::of(last))));
        let differs = result.is_none() && matches!(bout.end, Some(MatchEnd::Won(_)));
        Self {
            bout: Bout { end: if differs { Some(MatchEnd::Desync) } else { bout.end }, ..bout.clone() },
            result,
            figures,
        }
    }

    /// A message that explains why the match has no result.
    pub(crate) fn excuse(&self) -> String {
        match (self.bout.end, self.figures) {
            (Some(MatchEnd::Left(_) | MatchEnd::GaveUp(_)), Some(_)) => Failure::Left.to_string(),
            (Some(MatchEnd::TimedOut(_)), Some(_)) | (None, _) => Failure::Silent.to_string(),
            _ => self.bout.summary().unwrap_or_default(),
        }
    }
}

/// This machine's state as a player or a spectator.
pub(super) struct Participation {
    /// Who controls this machine's paddle.
    pub(super) player: Player,
    pub(super) wishes: MemberState,
    pub(super) log: CommandLog,
    pub(super) game: Option<Game>,
    pub(super) spectator: Option<Spectator>,
    /// Kept until the next match starts on this machine.
    pub(super) ending: Option<MatchReport>,
}

impl Participation {
    pub(super) fn new(player: Player, wishes: MemberState) -> Self {
        Self { player, wishes, log: default(), game: None, spectator: None, ending: None }
    }

    /// Starts, updates or ends playing or watching the room's latest match. Call it each frame, before the
    /// ticks.
    pub(super) fn follow(&mut self, world: &mut World, bout: &Bout, seat: Seat, now: Duration) {
        if let Some(game) = self.game.take_if(|game| game.bout.number != bout.number || bout.end.is_some()) {
            world.resource_mut::<Time<Virtual>>().set_relative_speed(1.0);
            let own = if game.bout.number == bout.number { bout } else { &game.bout };
            if own.end != Some(MatchEnd::Cancelled) {
                self.wishes.ready = false;
                self.ending = Some(MatchReport::new(own, game.outcome(), Some(game.figures())));
            }
        }
        let mode = *world.resource::<MatchMode>();
        self.spectator.take_if(|_| mode != MatchMode::Spectating);

        match (bout.end, bout.side_of(seat)) {
            (None, Some(side)) => {
                let game = self.game.get_or_insert_with(|| Game::new(bout.clone(), side, now));
                game.sync_with_peer(world, self.player, now);
                self.wishes.reported_end = game.end_to_report();
                self.ending.take_if(|_| game.has_begun);
            }
            // Do not interrupt someone who is watching a replay.
            (None, None)
                if self.spectator.is_none() && mode != MatchMode::Replay && self.log.has_ticks(1) =>
            {
                (self.spectator, self.ending) = (Some(Spectator::begin(world, bout)), None);
            }
            _ => {}
        }
        self.watch(world, bout);
        if bout.end.is_some() && self.spectator.is_none() {
            self.wishes.last_ended_match = bout.number;
        }
    }

    /// Keeps the spectator up with the log, and writes the report once there is nothing more to show.
    fn watch(&mut self, world: &mut World, bout: &Bout) {
        let Some(spectator) = &mut self.spectator else { return };
        spectator.catch_up(world, &self.log);
        let has_more = match bout.end {
            Some(MatchEnd::Won(finish)) => {
                !self.log.has_ticks(finish.ticks) || spectator.ticks_behind(&self.log) > 0
            }
            end => end.is_none(),
        };
        if !has_more {
            (self.spectator, self.ending) =
                (None, Some(MatchReport::new(bout, Some(Snapshot::take(world)), None)));
        }
    }

    /// The commands for the next tick, or `None` if no tick should run.
    pub(super) fn advance(&mut self, world: &mut World, is_in_progress: bool) -> Option<[PaddleCommand; 2]> {
        match (&mut self.game, &mut self.spectator) {
            (Some(game), _) => game.advance(world),
            (_, spectator) => spectator.as_mut()?.advance(&self.log, is_in_progress),
        }
    }
}
