//! Starts a match of any mode, and defines who controls each paddle.

use bevy::prelude::*;

use super::mods::ModState;
use crate::game::{Driver, MatchMode, PaddleCommands, Paused, Side, Snapshot, Tick};

pub(super) fn plugin(app: &mut App) {
    app.insert_resource(MatchMode::Hidden)
        .insert_resource(Driver::Nobody)
        .insert_resource(Players([Player::External; 2]));
}

/// The name of the only human player at this machine, on screen and in a replay.
pub(crate) const OWN_NAME: &str = "you";

/// Who controls a paddle.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Player {
    /// A person, through [`ControlsPlugin`](crate::ControlsPlugin).
    Human,
    /// A computer player that a beginner can beat.
    Easy,
    /// A computer player of average skill.
    Normal,
    /// A computer player that aims its shots.
    Hard,
    /// A computer player that seldom misses.
    Expert,
    /// Your own system, which writes [`PaddleCommands`].
    #[strum(serialize = "program")]
    External,
    /// The ladder's first rival, who never returns to the centre after a hit.
    Pip,
    /// The second rival, who expects every ball to fly straight.
    Moth,
    /// The third rival, who flinches at a smash.
    Tuck,
    /// The fourth rival, who waits near the top of the court.
    Juno,
    /// The fifth rival, who smashes often, and reacts slowly to the return of a smash.
    Brick,
    /// The sixth rival, who curves every shot downward.
    Vex,
    /// The seventh rival, who follows the opponent's paddle after each hit.
    Echo,
    /// The last rival, who tires in a long rally.
    Zenith,
}

impl Player {
    /// The computer's difficulty levels, easiest first.
    pub(crate) const LEVELS: [Self; 4] = [Self::Easy, Self::Normal, Self::Hard, Self::Expert];

    /// The ladder's rivals, weakest first.
    pub(crate) const RIVALS: [Self; 8] =
        [Self::Pip, Self::Moth, Self::Tuck, Self::Juno, Self::Brick, Self::Vex, Self::Echo, Self::Zenith];

    pub(crate) fn name(self) -> &'static str {
        self.into()
    }
}

/// Who controls the left and the right paddle on this machine.
#[derive(Resource, Debug, Clone, Copy, PartialEq, Eq, Deref)]
pub(crate) struct Players(pub(crate) [Player; 2]);

impl Players {
    pub(crate) fn humans(self) -> impl Iterator<Item = Side> {
        Side::ALL.into_iter().filter(move |&side| self.0[side] == Player::Human)
    }

    /// The human player's side, if exactly one player is human.
    pub(crate) fn lone_human(self) -> Option<Side> {
        self.humans().next().filter(|_| self.humans().count() == 1)
    }
}

/// A request to start a match, replacing the current match.
#[derive(Debug)]
pub(crate) struct Start {
    /// The game before its first tick.
    pub(crate) opening: Snapshot,
    pub(crate) mode: MatchMode,
    pub(crate) players: [Player; 2],
    /// What to call each side, on screen and in a replay.
    pub(crate) names: [String; 2],
}

/// Triggered after a match has been set up, so that other modules can clean up after the previous match and
/// prepare for this one.
#[derive(Event, Deref)]
pub(crate) struct MatchBegan(Start);

impl Start {
    /// Creates a request with default names. Practice and drills label the two scores instead of the players.
    pub(crate) fn new(opening: Snapshot, mode: MatchMode, players: [Player; 2]) -> Self {
        let names = Side::ALL.map(|side| match (mode, players[side]) {
            (MatchMode::Practice, Player::Human) => "rally",
            (MatchMode::Practice | MatchMode::Drill, Player::External) => "best",
            (MatchMode::Drill, _) => "score",
            _ if players == [Player::Human; 2] => ["player 1", "player 2"][side],
            (_, Player::Human) => OWN_NAME,
            (_, player) => player.name(),
        });
        Self { opening, mode, players, names: names.map(Into::into) }
    }

    /// A match in which no human or computer player on this machine controls a paddle.
    pub(crate) fn unattended(opening: Snapshot, mode: MatchMode) -> Self {
        Self::new(opening, mode, [Player::External; 2])
    }

    /// Starts the match, and triggers [`MatchBegan`].
    pub(crate) fn apply(self, world: &mut World) {
        world.insert_resource(self.mode);
        world.insert_resource(self.mode.info().driver);
        world.insert_resource(Players(self.players));
        world.insert_resource(PaddleCommands::default());
        world.insert_resource(Tick::default());
        world.insert_resource(Paused(false));
        world.resource_mut::<Time<Virtual>>().set_relative_speed(1.0);
        ModState::opening(world).restore(world);
        self.opening.restore(world);
        world.trigger(MatchBegan(self));
        world.flush();
    }
}
