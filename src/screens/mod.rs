//! The screens, and the ways from one to another.
//!
//! [`Screen`] is what the player is looking at. The [`Purpose`] says what goes on behind it.

mod advice;
mod backdrop;
mod calling;
mod courts;
mod form;
mod lab;
mod ladder;
mod lineup;
mod lobby;
mod options;
mod pausing;
mod playing;
mod replays;
mod result;
mod shortcuts;
mod title;
mod typing;
mod watching;

#[cfg(test)]
pub(crate) mod tests;

use bevy::prelude::*;

use backdrop::start_backdrop;
pub(crate) use lab::open_lab;
pub(crate) use lobby::{Invitation, wait_for_peer};

use crate::game::{MatchBegan, Player, Purpose, Random};
use crate::session::local::start_match;
use crate::online::{Online, random};
use crate::content::{Rival};
use crate::replay::{Recorder, Recordings};
use crate::settings::Table;
use crate::ui::{MenuSystems, Notice};
use crate::view::Stage;

pub(crate) fn plugin(app: &mut App) {
    app.init_state::<Screen>()
        .init_resource::<Recordings>()
        .add_plugins((
            backdrop::plugin,
            courts::plugin,
            lineup::plugin,
            title::plugin,
            ladder::plugin,
            options::plugin,
            pausing::plugin,
            playing::plugin,
            result::plugin,
            replays::plugin,
            watching::plugin,
            lab::plugin,
            (lobby::plugin, calling::plugin),
            typing::plugin,
            shortcuts::plugin,
        ))
        .add_systems(Update, report_recording)
        .add_systems(Last, close_down.run_if(on_message::<AppExit>).after(bevy::window::ExitSystems))
        .add_observer(show_match);
    start_backdrop(app.world_mut(), None);
}

#[derive(States, Debug, Default, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Screen {
    #[default]
    Title,
    Ladder,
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
    Lab,
    Online,
    Join,
    Keypad,
    Waiting,
    Failed,
}

trait Screens {
    /// Makes `page` the system that lists the rows of `screen`.
    fn add_screen<M>(&mut self, screen: Screen, page: impl IntoSystem<(), (), M>) -> &mut Self;
}

impl Screens for App {
    fn add_screen<M>(&mut self, screen: Screen, page: impl IntoSystem<(), (), M>) -> &mut Self {
        self.add_systems(Update, IntoSystem::into_system(page).run_if(in_state(screen)).in_set(MenuSystems))
    }
}

/// A command that shows `screen` from the next frame on.
fn show(screen: Screen) -> impl FnOnce(&mut World) {
    move |world| world.resource_mut::<NextState<Screen>>().set(screen)
}

/// A command that ends whatever is going on, and shows `screen` over the computers' match.
fn leave_for(screen: Screen) -> impl FnOnce(&mut World) {
    move |world| {
        world.remove_resource::<Online>();
        if *world.resource::<Purpose>() != Purpose::Backdrop {
            start_backdrop(world, None);
        }
        show(screen)(world);
    }
}

/// Whatever starts a match, it is shown from here.
fn show_match(start: On<MatchBegan>, mut stage: ResMut<Stage>, mut screen: ResMut<NextState<Screen>>) {
    let names = start.names.clone();
    *stage = Stage { rivals: names.each_ref().map(|name| Rival::named(name)), names, ..default() };
    match start.purpose {
        Purpose::Backdrop | Purpose::Unseen => {}
        Purpose::Watching => screen.set(Screen::Watching),
        _ => screen.set(Screen::Playing),
    }
}

/// The seeds of the matches that the menus start. Tests insert their own.
#[derive(Resource)]
struct Seeds(Random);

impl Seeds {
    fn next(world: &mut World) -> u64 {
        world.get_resource_or_insert_with(|| Self(Random::new(random()))).0.next_u64()
    }
}

/// A command that starts a match between `players`, by the settings.
fn play(players: [Player; 2]) -> impl FnOnce(&mut World) {
    move |world| {
        let seed = Seeds::next(world);
        start_match(world, seed, players);
    }
}

fn report_recording(mut recorder: If<ResMut<Recorder>>, mut notices: MessageWriter<Notice>) {
    notices.write_batch(recorder.take_problem().map(Notice::problem));
}

/// Some platforms end the process without dropping the app.
fn close_down(mut commands: Commands) {
    commands.remove_resource::<Online>();
    commands.remove_resource::<Recorder>();
}

fn minutes_and_seconds(seconds: f64) -> String {
    format!("{}:{:02}", seconds as u64 / 60, seconds as u64 % 60)
}
