//! This machine's participation in the room's matches: it plays, watches or waits, and learns how each ended.

use std::time::Duration;

use bevy::prelude::*;

use super::log::CommandLog;
use super::played_match::{ConnectionStats, PlayedMatch};
use super::room::{FinalState, MatchEnd, MemberState, RoomMatch};
use super::spectator::Spectator;
use super::{Failure, PeerId};
use crate::game::{MatchMode, PaddleCommand, Player, Snapshot};

/// The report on a finished match that this machine played or watched.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct MatchReport {
    pub(crate) room_match: RoomMatch,
    /// The last state. `None` if the match was cut short or ended in a desync.
    pub(crate) result: Option<Snapshot>,
    /// `None` for a spectator.
    pub(crate) stats: Option<ConnectionStats>,
}

impl MatchReport {
    /// `last` is the last state of the local simulation. If the host announced a different result, the match
    /// is reported as a desync.
    fn new(room_match: &RoomMatch, last: Option<Snapshot>, stats: Option<ConnectionStats>) -> Self {
        let result = last.filter(|last| room_match.end == Some(MatchEnd::Won(FinalState::of(last))));
        let differs = result.is_none() && matches!(room_match.end, Some(MatchEnd::Won(_)));
        Self {
            room_match: RoomMatch {
                end: if differs { Some(MatchEnd::Desync) } else { room_match.end },
                ..room_match.clone()
            },
            result,
            stats,
        }
    }

    /// A message that explains why the match has no result.
    pub(crate) fn no_result_reason(&self) -> String {
        match (self.room_match.end, self.stats) {
            (Some(MatchEnd::Left(_) | MatchEnd::GaveUp(_)), Some(_)) => Failure::Left.to_string(),
            (Some(MatchEnd::TimedOut(_)), Some(_)) | (None, _) => Failure::Silent.to_string(),
            _ => self.room_match.summary().unwrap_or_default(),
        }
    }
}

/// This machine's state as a player or a spectator.
pub(super) struct Participation {
    /// Who controls this machine's paddle.
    pub(super) player: Player,
    pub(super) member_state: MemberState,
    pub(super) log: CommandLog,
    pub(super) game: Option<PlayedMatch>,
    pub(super) spectator: Option<Spectator>,
    /// The report on the last match. It is kept until the next match starts on this machine.
    pub(super) report: Option<MatchReport>,
}

impl Participation {
    pub(super) fn new(player: Player, member_state: MemberState) -> Self {
        Self { player, member_state, log: default(), game: None, spectator: None, report: None }
    }

    /// Keeps this machine in step with the room's latest match: starts, updates or stops the local player or
    /// spectator. Call this each frame, before the ticks.
    pub(super) fn follow(
        &mut self,
        world: &mut World,
        room_match: &RoomMatch,
        peer_id: PeerId,
        now: Duration,
    ) {
        if let Some(game) =
            self.game.take_if(|game| game.room_match.number != room_match.number || room_match.end.is_some())
        {
            world.resource_mut::<Time<Virtual>>().set_relative_speed(1.0);
            let own = if game.room_match.number == room_match.number { room_match } else { &game.room_match };
            if own.end != Some(MatchEnd::Cancelled) {
                self.member_state.ready = false;
                self.report = Some(MatchReport::new(own, game.outcome(), Some(game.stats())));
            }
        }
        let mode = *world.resource::<MatchMode>();
        self.spectator.take_if(|_| mode != MatchMode::Spectating);

        match (room_match.end, room_match.side_of(peer_id)) {
            (None, Some(side)) => {
                let game = self.game.get_or_insert_with(|| PlayedMatch::new(room_match.clone(), side, now));
                game.sync_with_peer(world, self.player, now);
                self.member_state.reported_end = game.end_to_report();
                self.report.take_if(|_| game.has_begun);
            }
            // Do not interrupt someone who is watching a replay.
            (None, None)
                if self.spectator.is_none() && mode != MatchMode::Replay && self.log.has_ticks(1) =>
            {
                (self.spectator, self.report) = (Some(Spectator::begin(world, room_match)), None);
            }
            _ => {}
        }
        self.watch(world, room_match);
        if room_match.end.is_some() && self.spectator.is_none() {
            self.member_state.last_ended_match = room_match.number;
        }
    }

    /// Lets the spectator catch up with the command log, and writes the report once nothing is left to show.
    fn watch(&mut self, world: &mut World, room_match: &RoomMatch) {
        let Some(spectator) = &mut self.spectator else { return };
        spectator.catch_up(world, &self.log);
        let has_more = match room_match.end {
            Some(MatchEnd::Won(finish)) => {
                !self.log.has_ticks(finish.ticks) || spectator.ticks_behind(&self.log) > 0
            }
            end => end.is_none(),
        };
        if !has_more {
            (self.spectator, self.report) =
                (None, Some(MatchReport::new(room_match, Some(Snapshot::take(world)), None)));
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
