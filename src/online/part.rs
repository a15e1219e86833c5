//! This end's part in the room's matches: it plays, watches or waits, and learns how each one ended.

use std::time::Duration;

use bevy::prelude::*;

use super::game::{Figures, Game};
use super::log::Log;
use super::room::{Bout, End, Finish, Wishes};
use super::spectator::Spectator;
use super::{Failure, Seat};
use crate::game::{MatchMode, PaddleCommand, Player, Snapshot};

/// A match that this end played or watched, and that is over.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Ending {
    pub(crate) bout: Bout,
    /// The last state, unless the match was cut short.
    pub(crate) result: Option<Snapshot>,
    /// A spectator has none.
    pub(crate) figures: Option<Figures>,
}

impl Ending {
    /// `last` is where this end's own game got to.
    fn new(bout: &Bout, last: Option<Snapshot>, figures: Option<Figures>) -> Self {
        let result = last.filter(|last| bout.end == Some(End::Won(Finish::of(last))));
        let differs = result.is_none() && matches!(bout.end, Some(End::Won(_)));
        Self {
            bout: Bout { end: if differs { Some(End::Desync) } else { bout.end }, ..bout.clone() },
            result,
            figures,
        }
    }

    /// Why there is no result.
    pub(crate) fn excuse(&self) -> String {
        match (self.bout.end, self.figures) {
            (Some(End::Left(_) | End::GaveUp(_)), Some(_)) => Failure::Left.to_string(),
            (Some(End::Silent(_)), Some(_)) | (None, _) => Failure::Silent.to_string(),
            _ => self.bout.summary().unwrap_or_default(),
        }
    }
}

pub(super) struct Part {
    pub(super) player: Player,
    pub(super) wishes: Wishes,
    pub(super) log: Log,
    pub(super) game: Option<Game>,
    pub(super) spectator: Option<Spectator>,
    /// It lasts until the next match takes the court.
    pub(super) ending: Option<Ending>,
}

impl Part {
    pub(super) fn new(player: Player, wishes: Wishes) -> Self {
        Self { player, wishes, log: default(), game: None, spectator: None, ending: None }
    }

    /// Call it each frame, before the ticks, with the room's latest match.
    pub(super) fn follow(&mut self, world: &mut World, bout: &Bout, seat: Seat, now: Duration) {
        if let Some(game) = self.game.take_if(|game| game.bout.number != bout.number || bout.end.is_some()) {
            world.resource_mut::<Time<Virtual>>().set_relative_speed(1.0);
            let own = if game.bout.number == bout.number { bout } else { &game.bout };
            if own.end != Some(End::Void) {
                self.wishes.ready = false;
                self.ending = Some(Ending::new(own, game.outcome(), Some(game.figures())));
            }
        }
        let mode = *world.resource::<MatchMode>();
        self.spectator.take_if(|_| mode != MatchMode::Spectating);

        match (bout.end, bout.side_of(seat)) {
            (None, Some(side)) => {
                let game = self.game.get_or_insert_with(|| Game::new(bout.clone(), side, now));
                game.follow_peer(world, self.player, now);
                self.wishes.claim = game.claim();
                self.ending.take_if(|_| game.has_begun);
            }
            // Whoever is at a replay is left to it.
            (None, None) if self.spectator.is_none() && mode != MatchMode::Replay && self.log.holds(1) => {
                (self.spectator, self.ending) = (Some(Spectator::begin(world, bout)), None);
            }
            _ => {}
        }
        self.watch(world, bout);
        if bout.end.is_some() && self.spectator.is_none() {
            self.wishes.done = bout.number;
        }
    }

    fn watch(&mut self, world: &mut World, bout: &Bout) {
        let Some(spectator) = &mut self.spectator else { return };
        spectator.catch_up(world, &self.log);
        let has_more = match bout.end {
            Some(End::Won(finish)) => !self.log.holds(finish.ticks) || spectator.ticks_behind(&self.log) > 0,
            end => end.is_none(),
        };
        if !has_more {
            (self.spectator, self.ending) =
                (None, Some(Ending::new(bout, Some(Snapshot::take(world)), None)));
        }
    }

    /// The commands of this turn's tick, if one runs.
    pub(super) fn advance(&mut self, world: &mut World, is_going_on: bool) -> Option<[PaddleCommand; 2]> {
        match (&mut self.game, &mut self.spectator) {
            (Some(game), _) => game.advance(world),
            (_, spectator) => spectator.as_mut()?.advance(&self.log, is_going_on),
        }
    }
}
