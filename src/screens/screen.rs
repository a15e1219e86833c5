//! The list of screens, and the commands that lead from one to another.

use bevy::prelude::*;

use crate::game::{Player, Random};
use crate::online::random;
use crate::session::local::start_match;
use crate::settings::Table;
use crate::ui::MenuSystems;

#[derive(States, Debug, Default, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Screen {
    #[default]
    Title,
    Ladder,
    Ending,
    Daily,
    Practice,
    DrillOver,
    QuickMatch,
    TwoPlayers,
    Options,
    Table(Table),
    Playing,
    Paused,
    Result,
    RunOver,
    Replays,
    Replay,
    Delete,
    Watching,
    Clipping,
    Lab,
    Online,
    Join,
    Keypad,
    Waiting,
    Room,
    RoomRules,
    Remove,
    Failed,
    Workshop,
    Editor,
    Naming,
    Unsaved,
    DeleteCourt,
}

impl Screen {
    /// Whether it is one of an online room's own pages, and not one of its matches'.
    pub(super) fn is_in_a_room(self) -> bool {
        matches!(self, Self::Waiting | Self::Room | Self::RoomRules | Self::Remove)
    }
}

pub(super) trait Screens {
    /// Makes `page` the system that lists the rows of `screen`.
    fn add_screen<M>(&mut self, screen: Screen, page: impl IntoSystem<(), (), M>) -> &mut Self;
}

impl Screens for App {
    fn add_screen<M>(&mut self, screen: Screen, page: impl IntoSystem<(), (), M>) -> &mut Self {
        self.add_systems(Update, IntoSystem::into_system(page).run_if(in_state(screen)).in_set(MenuSystems))
    }
}

/// A command that shows `screen` from the next frame on.
pub(super) fn show(screen: Screen) -> impl FnOnce(&mut World) {
    move |world| world.resource_mut::<NextState<Screen>>().set(screen)
}

/// The seeds of the matches that the menus start. Tests insert their own.
#[derive(Resource)]
pub(super) struct Seeds(pub(super) Random);

impl Seeds {
    pub(super) fn next(world: &mut World) -> u64 {
        world.get_resource_or_insert_with(|| Self(Random::new(random()))).0.next_u64()
    }
}

/// A command that starts a match between `players`, by the settings.
pub(super) fn play(players: [Player; 2]) -> impl FnOnce(&mut World) {
    move |world| {
        let seed = Seeds::next(world);
        start_match(world, seed, players);
    }
}

pub(super) fn minutes_and_seconds(seconds: f64) -> String {
    format!("{}:{:02}", seconds as u64 / 60, seconds as u64 % 60)
}
