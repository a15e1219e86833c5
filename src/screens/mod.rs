//! The screens, and the ways from one to another.
//!
//! [`Screen`] is what the player is looking at. [`Activity`] is what goes on behind it.

mod lab;
mod lobby;
mod options;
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
use bevy::state::app::StatesPlugin;
use bevy::winit::WinitSettings;

pub(crate) use lab::open_lab;
pub(crate) use lobby::{Invitation, wait_for_peer};
pub(crate) use playing::play;
pub(crate) use watching::watch;

use crate::game::{Paused, Scoreboard};
use crate::online::{Online, random};
use crate::pacing::Pacing;
use crate::players::{ControlsPlugin, Player};
use crate::replay::Recorder;
use crate::settings::{Settings, Table, start_match};
use crate::ui::{MenuSystems, Notice};
use crate::view::Stage;

/// Everything that the windowed game has over [`PongPlugin`](crate::PongPlugin).
pub(crate) fn plugin(app: &mut App) {
    if !app.is_plugin_added::<StatesPlugin>() {
        app.add_plugins(StatesPlugin);
    }
    app.add_plugins((
        ControlsPlugin,
        crate::settings::saving_plugin,
        crate::ui::plugin,
        crate::view::plugin,
        crate::lab::plugin,
        crate::online::plugin,
    ))
    // A match goes on at full rate without the focus. `idle_unless_playing` slows the rest.
    .insert_resource(WinitSettings::continuous())
    .init_state::<Screen>()
    .init_resource::<Activity>()
    .add_plugins((
        title::plugin,
        options::plugin,
        playing::plugin,
        result::plugin,
        replays::plugin,
        watching::plugin,
        lab::plugin,
        lobby::plugin,
        typing::plugin,
        shortcuts::plugin,
    ))
    .add_systems(Update, (run_attract.after(MenuSystems), idle_unless_playing, report_recording))
    .add_systems(Last, close_down.run_if(on_message::<AppExit>).after(bevy::window::ExitSystems));
    attract(app.world_mut());
}

#[derive(States, Debug, Default, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Screen {
    #[default]
    Title,
    Setup,
    Options,
    Table(Table),
    Playing,
    Paused,
    Result,
    Replays,
    Replay,
    Watching,
    Lab,
    Online,
    Join,
    Keypad,
    Waiting,
    Failed,
}

#[derive(Resource, Debug, Default, Clone, Copy, PartialEq, Eq)]
enum Activity {
    /// A silent match between computers, behind the menus.
    #[default]
    Attract,
    Local,
    /// With the round that is on screen.
    Online(u16),
    Replay,
    Lab,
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
        if *world.resource::<Activity>() != Activity::Attract {
            attract(world);
        }
        show(screen)(world);
    }
}

/// Notes a new activity, and clears away what the last one showed.
fn take_stage(world: &mut World, activity: Activity, names: [&str; 2]) {
    let (hidden, silent) = (activity == Activity::Lab, activity == Activity::Attract);
    world.insert_resource(Stage { hidden, silent, names: names.map(str::to_owned), ..default() });
    world.insert_resource(activity);
}

fn attract(world: &mut World) {
    start_match(world, random(), [Player::Hard; 2]);
    take_stage(world, Activity::Attract, [""; 2]);
}

/// The activity is read here and now: a menu or a peer may have begun a real match in this frame.
fn run_attract(world: &mut World) {
    let met_peer = world.get_resource::<Online>().is_some_and(|online| online.game().is_some());
    if *world.resource::<Activity>() == Activity::Attract && !met_peer {
        if world.resource::<Scoreboard>().winner().is_some() {
            attract(world);
        }
        world.resource_mut::<Paused>().0 = world.resource::<Settings>().reduced_motion;
    }
}

fn idle_unless_playing(
    screen: Res<State<Screen>>,
    paused: Res<Paused>,
    online: Option<Res<Online>>,
    mut pacing: ResMut<Pacing>,
) {
    pacing.idle = match **screen {
        _ if online.is_some_and(|online| online.failure().is_none()) => false,
        Screen::Playing | Screen::Lab => false,
        Screen::Watching => paused.0,
        _ => true,
    };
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
