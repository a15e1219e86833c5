//! The game's screens and the navigation between them.
//!
//! [`Screen`] is what the player is looking at. [`MatchMode`] is the kind of match that runs behind it.

mod confirm;
mod lessons;
mod menus;
#[cfg(not(target_arch = "wasm32"))]
mod online;
mod play;
mod progress;
mod replays;
mod room_status;
mod screen;
mod workshop;

#[cfg(test)]
pub(crate) mod tests;

use bevy::prelude::*;

use menus::backdrop::{quit_to, start_backdrop};
pub(crate) use menus::lab::open_lab;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) use online::lobby::wait_for_others;
pub(crate) use workshop::offer_court;

use crate::game::{MatchBegan, MatchMode};
use crate::replay::{Recorder, Recordings};
use crate::ui::Notice;
use room_status::RoomRequest;
pub(crate) use screen::Screen;
use screen::{AddScreen, SeedSource, minutes_and_seconds, show, start_local_match};

pub(crate) fn plugin(app: &mut App) {
    app.init_state::<Screen>()
        .init_resource::<Recordings>()
        .add_plugins((
            confirm::plugin,
            lessons::plugin,
            menus::plugin,
            play::plugin,
            progress::plugin,
            replays::plugin,
            #[cfg(not(target_arch = "wasm32"))]
            online::plugin,
            workshop::plugin,
        ))
        .add_systems(Update, report_recording_problem)
        .add_systems(Last, shut_down.run_if(on_message::<AppExit>).after(bevy::window::ExitSystems))
        .add_observer(show_match);
    start_backdrop(app.world_mut(), None);
}

/// Switches to the screen that shows a new match, whichever code started the match. A match that runs behind
/// a menu or the editor does not change the screen.
fn show_match(start: On<MatchBegan>, shown: Res<State<Screen>>, mut screen: ResMut<NextState<Screen>>) {
    match start.mode {
        MatchMode::Replay => screen.set(Screen::ReplayViewer),
        // A spectator on one of the room's subpages stays there, and sees the match beside the menu.
        MatchMode::Spectating if shown.is_room_page() && **shown != Screen::Room => {}
        mode if mode.info().is_foreground => screen.set(Screen::Playing),
        _ => {}
    }
}

fn report_recording_problem(mut recorder: If<ResMut<Recorder>>, mut notices: MessageWriter<Notice>) {
    notices.write_batch(recorder.take_problem().map(Notice::problem));
}

/// Closes the connection and the recording on exit. Some platforms end the process without dropping the app.
fn shut_down(mut commands: Commands) {
    commands.trigger(RoomRequest::Leave);
    commands.remove_resource::<Recorder>();
}
