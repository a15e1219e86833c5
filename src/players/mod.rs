//! Whatever decides a paddle's command: a person's devices, or the computer.

mod bindings;
mod computer;
mod devices;

use bevy::prelude::*;

pub(crate) use bindings::{Binding, Bindings, Button, Control, Key, Shortcut};
pub use devices::ControlsPlugin;
pub(crate) use devices::{DeviceSystems, Devices, Pads, Pointer};

use crate::game::{Overrides, Random, Side, Snapshot, begin, tick_is_open};

pub(crate) fn plugin(app: &mut App) {
    app.insert_resource(Players([Player::External; 2]))
        .configure_sets(FixedPreUpdate, PlayerSystems.run_if(tick_is_open).before(Overrides))
        .add_plugins(computer::plugin);
}

/// The systems in `FixedPreUpdate` that write the players' commands.
#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct PlayerSystems;

/// Who steers a paddle.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Player {
    /// A person, through [`ControlsPlugin`].
    Human,
    /// The computer that a beginner can beat.
    Easy,
    /// The computer that plays a fair game.
    Normal,
    /// The computer that aims.
    Hard,
    /// The computer that seldom misses.
    Expert,
    /// Your own system, which writes [`PaddleCommands`](crate::PaddleCommands).
    External,
}

impl Player {
    /// The players that can be asked for by name.
    pub(crate) const ALL: [Self; 5] = [Self::Human, Self::Easy, Self::Normal, Self::Hard, Self::Expert];

    /// What to call it on screen.
    pub(crate) fn title(self) -> &'static str {
        if self == Self::Human { "you" } else { self.name() }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Human => "human",
            Self::Easy => "easy",
            Self::Normal => "normal",
            Self::Hard => "hard",
            Self::Expert => "expert",
            Self::External => "program",
        }
    }
}

/// Who steers the left and the right paddle from this machine.
#[derive(Resource, Debug, Clone, Copy, Deref)]
pub(crate) struct Players(pub(crate) [Player; 2]);

impl Players {
    /// What to call each on screen and in a replay.
    pub(crate) fn names(self) -> [&'static str; 2] {
        match self.0 {
            [Player::Human, Player::Human] => ["player 1", "player 2"],
            players => players.map(Player::title),
        }
    }

    pub(crate) fn humans(self) -> impl Iterator<Item = Side> {
        Side::ALL.into_iter().filter(move |&side| self.0[side] == Player::Human)
    }
}

/// Begins a match from `opening`, and seats its players.
pub(crate) fn begin_match(world: &mut World, opening: &Snapshot, players: [Player; 2]) {
    begin(world, opening);
    // Each computer has a stream of its own, so retuning one never changes the game's.
    let mut seeds = Random::new(!opening.game.seed);
    world.insert_resource(computer::Minds::new([seeds.next_u64(), seeds.next_u64()]));
    world.insert_resource(Players(players));
}
