//! What a room is. The host tells everyone the whole [`Room`], and each tells the host their whole
//! [`Wishes`], so a new connection needs nothing but the latest of each.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{Failure, Name, Route, Seat};
use crate::game::{Rules, Side, Snapshot, v3};

pub(crate) const MOST_MEMBERS: usize = 8;

/// ggrs holds 128 ticks of input, which bounds the rate at which it can ride out a delay.
pub(crate) const TICK_RATES: RangeInclusive<u16> = 30..=240;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Room {
    /// In the order in which they will play.
    pub(crate) members: Vec<Member>,
    /// Of the next match.
    pub(super) rules: v3::Rules,
    /// The match that is going on, or else the latest.
    pub(crate) bout: Option<Bout>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Member {
    pub(crate) seat: Seat,
    pub(crate) name: Name,
    pub(crate) wins: u16,
    pub(crate) ready: bool,
    pub(crate) watches: bool,
    pub(crate) route: Route,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Bout {
    /// Counted from 1.
    pub(crate) number: u32,
    pub(super) rules: v3::Rules,
    pub(super) seed: u64,
    pub(crate) players: [Seat; 2],
    /// They outlast the players' seats.
    pub(crate) names: [Name; 2],
    pub(crate) end: Option<End>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum End {
    Won(Finish),
    GaveUp(Side),
    Left(Side),
    Silent(Side),
    Desync,
    /// A player went before its first tick, so it never was.
    Void,
}

/// The last state of a match, in brief.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Finish {
    pub(super) checksum: u64,
    pub(super) ticks: u64,
    pub(super) score: [u32; 2],
}

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Wishes {
    pub(super) name: Name,
    /// They take no turn.
    pub(crate) watches: bool,
    pub(crate) ready: bool,
    /// The latest bout whose end they have seen. Until that is the room's, they are not ready for another.
    pub(super) done: u32,
    /// How a player says that a bout has ended.
    pub(super) claim: Option<(u32, End)>,
}

fn are_playable(rules: v3::Rules) -> bool {
    let rules = Rules::from(rules);
    rules.is_playable()
        && !rules.unguarded
        && rules.wall.is_none()
        && TICK_RATES.contains(&rules.tick_rate.get())
}

impl Room {
    pub(crate) fn rules(&self) -> Rules {
        self.rules.into()
    }

    pub(crate) fn member(&self, seat: Seat) -> Option<&Member> {
        self.members.iter().find(|member| member.seat == seat)
    }

    pub(crate) fn bout_going_on(&self) -> Option<&Bout> {
        self.bout.as_ref().filter(|bout| bout.end.is_none())
    }

    pub(crate) fn way_between_players(&self) -> Option<&'static str> {
        let players = self.bout_going_on()?.players;
        let is_relayed = |&seat| self.member(seat).is_some_and(|member| member.route == Route::Relayed);
        Some(match (players.iter().any(is_relayed), players.contains(&Seat::HOST)) {
            (true, _) => "relayed",
            (false, true) => "direct",
            (false, false) => "through the host",
        })
    }

    /// Those who want a turn, and can be heard.
    fn queue(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|member| !member.watches && member.route != Route::Silent)
    }

    /// The two who play as soon as both are ready.
    pub(crate) fn up_next(&self) -> Option<[&Member; 2]> {
        let mut queue = self.queue().filter(|_| self.bout_going_on().is_none());
        Some([queue.next()?, queue.next()?])
    }

    /// Whether an honest host could have sent it.
    pub(super) fn is_sound(&self) -> bool {
        let is_sound = |bout: &Bout| are_playable(bout.rules) && bout.players[0] != bout.players[1];
        self.members.len() <= MOST_MEMBERS
            && are_playable(self.rules)
            && self.bout.as_ref().is_none_or(is_sound)
    }
}

impl Bout {
    pub(crate) fn side_of(&self, seat: Seat) -> Option<Side> {
        Side::ALL.into_iter().find(|&side| self.players[side] == seat)
    }

    pub(super) fn opening(&self) -> Snapshot {
        Snapshot::opening(self.rules.into(), self.seed)
    }

    /// The player whose ticks the spectators get.
    pub(super) fn reporter(&self) -> Seat {
        self.players[self.side_of(Seat::HOST).unwrap_or(Side::Left)]
    }

    /// How it ended, for anyone in the room.
    pub(crate) fn summary(&self) -> Option<String> {
        let names = &self.names;
        Some(match self.end? {
            End::Won(finish) => {
                let (winner, loser) = (finish.winner(), finish.winner().opposite());
                format!(
                    "{} beat {}, {} - {}.",
                    names[winner], names[loser], finish.score[winner], finish.score[loser]
                )
            }
            End::GaveUp(side) => format!("{} gave up, so {} wins.", names[side], names[side.opposite()]),
            End::Left(side) => format!("{} has left, so the match was stopped.", names[side]),
            End::Silent(side) => {
                format!("The connection to {} was lost, so the match was stopped.", names[side])
            }
            End::Desync => Failure::Desync.to_string(),
            End::Void => return None,
        })
    }
}

impl Finish {
    pub(super) fn of(last: &Snapshot) -> Self {
        Self { checksum: last.checksum(), ticks: last.game.tick, score: last.game.score }
    }

    pub(super) fn winner(self) -> Side {
        Side::ALL[usize::from(self.score[1] > self.score[0])]
    }
}
