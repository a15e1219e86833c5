//! The [`Screen`] state, and the helpers that all screens share.

use bevy::prelude::*;

use crate::game::{Court, MatchMode, Player, Random, Rules, Snapshot, Start};
use crate::platform::random;
use crate::settings::{Settings, Table};
use crate::ui::MenuSystems;

/// The screen that the player is looking at.
#[derive(States, Debug, Default, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Screen {
    #[default]
    Title,
    /// The list of rivals to challenge.
    Ladder,
    /// The celebration after beating the last rival on the ladder.
    Ending,
    /// The overview of today's daily run.
    Daily,
    /// The choice between wall practice and the drills.
    Practice,
    /// The score at the end of a drill.
    DrillResult,
    /// The setup of a match against the computer.
    QuickMatch,
    /// The setup of a match between two people at this machine.
    TwoPlayers,
    Options,
    /// The grid of courts to choose from.
    ChooseCourt,
    /// The animations of each shot.
    HowToPlay,
    /// The animation of one shot, before a match.
    Lesson,
    /// Asks before something is deleted or abandoned.
    Confirm,
    /// One page of the options, identified by the settings table that most of its rows come from.
    OptionsPage(Table),
    Playing,
    /// The pause menu. An online match keeps running behind it.
    Paused,
    /// The result of a finished match.
    Result,
    /// The score at the end of wall practice.
    WallResult,
    /// The list of recorded matches.
    Replays,
    /// The details and actions of the selected replay.
    ReplayDetails,
    /// Plays a replay, with playback controls.
    ReplayViewer,
    /// The progress and outcome of saving a point as a GIF.
    SavingClip,
    /// The interactive demonstration of game loop timing.
    Lab,
    /// The choice between hosting and joining a room.
    Online,
    /// The form for joining a room.
    Join,
    /// The on-screen keyboard for entering online details.
    Keypad,
    /// A host sees the invitation here, and a guest waits for the connection.
    Waiting,
    /// An online room's main page.
    Room,
    /// The host's settings for the room's matches.
    RoomRules,
    /// The host's list of guests to remove from the room.
    RemoveGuest,
    /// Explains why the connection failed or ended.
    ConnectionFailed,
    /// The workshop's list of courts.
    Workshop,
    /// The court editor.
    Editor,
    /// Asks for the name of a court.
    NameCourt,
    /// Asks whether to save or discard an edited court.
    UnsavedCourt,
    /// Offers to play a court from a share code.
    SharedCourt,
}

impl Screen {
    /// In an online room, whether this is one of the room's menu pages. The screens of its matches are not.
    pub(super) fn is_room_page(self) -> bool {
        matches!(self, Self::Waiting | Self::Room | Self::RoomRules | Self::ChooseCourt | Self::RemoveGuest)
    }
}

/// Extends [`App`] with the registration of screens.
pub(super) trait AddScreen {
    /// Runs the system `page`, which builds the menu and handles its input, while `screen` is shown.
    fn add_screen<M>(&mut self, screen: Screen, page: impl IntoSystem<(), (), M>) -> &mut Self;
}

impl AddScreen for App {
    fn add_screen<M>(&mut self, screen: Screen, page: impl IntoSystem<(), (), M>) -> &mut Self {
        self.add_systems(Update, IntoSystem::into_system(page).run_if(in_state(screen)).in_set(MenuSystems))
    }
}

/// A command that shows `screen` from the next frame on.
pub(super) fn show(screen: Screen) -> impl FnOnce(&mut World) {
    move |world| world.resource_mut::<NextState<Screen>>().set(screen)
}

/// Generates the seeds of matches that the menus start. Tests insert one with a fixed seed.
#[derive(Resource)]
pub(super) struct SeedSource(pub(super) Random);

impl SeedSource {
    pub(super) fn next(world: &mut World) -> u64 {
        world.get_resource_or_insert_with(|| Self(Random::new(random()))).0.next_u64()
    }
}

/// A command that starts a local match between `players` on `court`, with the other rules from the settings.
pub(super) fn start_local_match(players: [Player; 2], court: Court) -> impl FnOnce(&mut World) {
    move |world| {
        let rules = Rules { layout: court, ..world.resource::<Settings>().rules() };
        Start::new(Snapshot::opening(rules, SeedSource::next(world)), MatchMode::Casual, players)
            .apply(world);
    }
}

/// Formats a duration as `m:ss`.
pub(super) fn minutes_and_seconds(seconds: f64) -> String {
    format!("{}:{:02}", seconds as u64 / 60, seconds as u64 % 60)
}
