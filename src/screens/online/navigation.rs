//! Switches screens when the room's state changes: back to the room after a match, or to an error page on a
//! failure.

use bevy::prelude::*;

use crate::game::{MatchMode, Player, Scoreboard};
use crate::online::{Failure, RoomClient};
use crate::screens::menus::backdrop::Preview;
use crate::screens::play::summary::MatchSummary;
use crate::screens::{AddScreen, Screen, quit_to, show, start_backdrop};
use crate::storage::print_stderr;
use crate::ui::{Layout, Menu, MenuSystems};

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::ConnectionFailed, failure_page)
        .add_systems(Update, follow_room.run_if(resource_exists::<RoomClient>).after(MenuSystems));
}

/// What the error page shows.
#[derive(Resource)]
struct FailurePage {
    heading: &'static str,
    message: String,
    /// The score and the players of the match that was interrupted, if any.
    score: Option<([u32; 2], [String; 2])>,
    /// The screen to try again from.
    retry: Screen,
}

fn follow_room(world: &mut World) {
    let (online, screen) = (world.resource::<RoomClient>(), **world.resource::<State<Screen>>());
    // Do not interrupt a player who is looking at a result or watching its replay.
    if online.result().is_some() && !screen.is_room_page() {
        return;
    } else if let Some(failure) = online.failure().cloned() {
        return show_failure(world, &failure);
    }
    let preview = online.room().map(|room| (room.rules(), Player::Hard));
    let has_a_match = online.played_match().is_some() || online.is_spectating();
    if !has_a_match && *world.resource::<MatchMode>() != MatchMode::Backdrop {
        start_backdrop(world, preview);
        if !screen.is_room_page() {
            show(Screen::Room)(world);
        }
    }
    world.resource_mut::<Preview>().0 = preview;
}

/// Leaves the room and opens the error page.
fn show_failure(world: &mut World, failure: &Failure) {
    let score = Some((world.resource::<Scoreboard>().score, world.resource::<MatchSummary>().names.clone()));
    let mut online = world.resource_mut::<RoomClient>();
    let (heading, retry) = match failure {
        _ if online.room_host().is_some() => ("cannot host", Screen::Online),
        _ if online.room().is_none() => ("cannot join", Screen::Join),
        Failure::Left => ("you win!", Screen::Online),
        Failure::HostSilent => ("connection lost", Screen::Join),
        _ => ("disconnected", Screen::Online),
    };
    let score = score.filter(|_| online.played_match().is_some() || online.is_spectating());
    print_stderr(failure);
    let forfeit = if *failure == Failure::Left { " You win by forfeit." } else { "" };
    let message = format!("{failure}{forfeit}");
    world.insert_resource(FailurePage { heading, message, score, retry });
    quit_to(Screen::ConnectionFailed)(world);
}

fn failure_page(mut menu: ResMut<Menu>, failure: Res<FailurePage>, mut commands: Commands) {
    menu.open(Layout::Column, failure.heading);
    if let Some((score, names)) = &failure.score {
        menu.score(*score, names);
    }
    menu.line(&failure.message);
    if menu.back("Back") {
        commands.queue(show(failure.retry));
    }
}
