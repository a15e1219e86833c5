//! The shared state of a room.
//!
//! The host sends everyone the whole [`Room`], and each guest sends the host their whole [`MemberState`], so
//! a new connection needs only the latest of each.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{Failure, Name, PeerId, Route};
use crate::game::{Rules, Side, Snapshot, v3};

pub(crate) const MAX_MEMBERS: usize = 8;

/// The tick rates allowed online. ggrs, the rollback library, holds only 128 ticks of input. At a higher tick
/// rate, those ticks would span too little time to cover the network delay.
pub(crate) const TICK_RATES: RangeInclusive<u16> = 30..=240;

/// The state of a room, as the host decides it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Room {
    /// The members, in the order in which they will play.
    pub(crate) members: Vec<Member>,
    /// The rules of the next match.
    pub(super) rules: v3::Rules,
    /// The match in progress, or else the last one played.
    pub(crate) latest_match: Option<RoomMatch>,
}

/// A person in the room, as everyone sees them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Member {
    pub(crate) peer_id: PeerId,
    pub(crate) name: Name,
    pub(crate) wins: u16,
    pub(crate) ready: bool,
    /// The member only watches, and takes no turn.
    pub(crate) watches: bool,
    /// How the member is connected to the host.
    pub(crate) route: Route,
}

/// One match between two members of the room.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct RoomMatch {
    /// Counts the room's matches, from 1.
    pub(crate) number: u32,
    pub(super) rules: v3::Rules,
    pub(super) seed: u64,
    /// The left and the right player.
    pub(crate) players: [PeerId; 2],
    /// The players' names, copied so that they can be shown after a player has left.
    pub(crate) names: [Name; 2],
    /// `None` while the match is in progress.
    pub(crate) end: Option<MatchEnd>,
}

/// How a match ended. A [`Side`] is that of the player who gave up, left or timed out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(strum::EnumDiscriminants))]
#[cfg_attr(test, strum_discriminants(name(MatchEndKind), derive(strum::VariantArray)))]
pub(crate) enum MatchEnd {
    Won(FinalState),
    GaveUp(Side),
    Left(Side),
    TimedOut(Side),
    /// The machines' simulations disagreed.
    Desync,
    /// Cancelled: a player left or went silent before the first tick.
    Cancelled,
}

/// A summary of the last state of a match. Both players report one, and the host confirms the result only if
/// the two are equal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FinalState {
    pub(super) checksum: u64,
    pub(super) ticks: u64,
    pub(super) score: [u32; 2],
}

/// What a member tells the host about themselves.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct MemberState {
    pub(super) name: Name,
    /// The member only watches, and takes no turn.
    pub(crate) watches: bool,
    pub(crate) ready: bool,
    /// The number of the latest match whose end the member has seen. The member does not count as ready for
    /// the next match until this equals the number of the room's latest match.
    pub(super) last_ended_match: u32,
    /// A match's number, and how this player says that it ended.
    pub(super) reported_end: Option<(u32, MatchEnd)>,
}

/// Whether an online match can use these rules.
fn are_playable(rules: v3::Rules) -> bool {
    let rules = Rules::from(rules);
    rules.is_playable()
        && !rules.anti_stall_disabled
        && rules.wall.is_none()
        && TICK_RATES.contains(&rules.tick_rate.get())
}

impl Room {
    pub(crate) fn rules(&self) -> Rules {
        self.rules.into()
    }

    pub(crate) fn member(&self, peer_id: PeerId) -> Option<&Member> {
        self.members.iter().find(|member| member.peer_id == peer_id)
    }

    pub(crate) fn match_in_progress(&self) -> Option<&RoomMatch> {
        self.latest_match.as_ref().filter(|room_match| room_match.end.is_none())
    }

    /// On-screen text for how the two players of the match in progress are connected.
    pub(crate) fn route_between_players(&self) -> Option<&'static str> {
        let players = self.match_in_progress()?.players;
        Some(match (self.is_match_relayed(), players.contains(&PeerId::HOST)) {
            (true, _) => "relayed",
            (false, true) => "direct",
            (false, false) => "through the host",
        })
    }

    pub(super) fn is_match_relayed(&self) -> bool {
        let is_relayed = |&peer_id| self.member(peer_id).is_some_and(|member| member.route == Route::Relayed);
        self.match_in_progress().is_some_and(|room_match| room_match.players.iter().any(is_relayed))
    }

    /// The members who want a turn and are connected, in playing order.
    fn queue(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|member| !member.watches && member.route != Route::Silent)
    }

    /// The two members who play as soon as both are ready. `None` during a match.
    pub(crate) fn up_next(&self) -> Option<[&Member; 2]> {
        let mut queue = self.queue().filter(|_| self.match_in_progress().is_none());
        Some([queue.next()?, queue.next()?])
    }

    /// Whether an honest host could have sent this room.
    pub(super) fn is_valid(&self) -> bool {
        let is_valid = |room_match: &RoomMatch| {
            are_playable(room_match.rules) && room_match.players[0] != room_match.players[1]
        };
        self.members.len() <= MAX_MEMBERS
            && are_playable(self.rules)
            && self.latest_match.as_ref().is_none_or(is_valid)
    }
}

impl RoomMatch {
    pub(crate) fn side_of(&self, peer_id: PeerId) -> Option<Side> {
        Side::ALL.into_iter().find(|&side| self.players[side] == peer_id)
    }

    /// The state of the game before the match's first tick.
    pub(super) fn opening(&self) -> Snapshot {
        Snapshot::opening(self.rules.into(), self.seed)
    }

    /// The player whose confirmed commands the spectators receive: the host if playing, or else the left
    /// player.
    pub(super) fn reporter(&self) -> PeerId {
        self.players[self.side_of(PeerId::HOST).unwrap_or(Side::Left)]
    }

    /// A sentence on how the match ended. `None` if it is in progress or was cancelled.
    pub(crate) fn summary(&self) -> Option<String> {
        let names = &self.names;
        Some(match self.end? {
            MatchEnd::Won(finish) => {
                let (winner, loser) = (finish.winner(), finish.winner().opposite());
                format!(
                    "{} beat {}, {} - {}.",
                    names[winner], names[loser], finish.score[winner], finish.score[loser]
                )
            }
            MatchEnd::GaveUp(side) => format!("{} gave up, so {} wins.", names[side], names[side.opposite()]),
            MatchEnd::Left(side) => format!("{} has left, so the match was stopped.", names[side]),
            MatchEnd::TimedOut(side) => {
                format!("The connection to {} was lost, so the match was stopped.", names[side])
            }
            MatchEnd::Desync => Failure::Desync.to_string(),
            MatchEnd::Cancelled => return None,
        })
    }
}

impl FinalState {
    pub(super) fn of(last: &Snapshot) -> Self {
        Self { checksum: last.checksum(), ticks: last.game.tick, score: last.game.score }
    }

    pub(super) fn winner(self) -> Side {
        Side::ALL[usize::from(self.score[1] > self.score[0])]
    }
}
