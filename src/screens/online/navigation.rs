//! Follows a room from screen to screen: back to its page after a match, and out of it on a failure.

use bevy::prelude::*;

use crate::game::{MatchMode, Player, Scoreboard};
use crate::online::{Failure, Online};
use crate::screens::menus::backdrop::Preview;
use crate::screens::{Screen, Screens, leave_for, show, start_backdrop};
use crate::storage::complain;
use crate::ui::{Layout, Menu, MenuSystems};

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::Failed, failed)
        .add_systems(Update, follow_room.run_if(resource_exists::<Online>).after(MenuSystems));
}

#[derive(Resource)]
struct Trouble {
    heading: &'static str,
    words: String,
    /// Where the match stood, if there was one.
    score: Option<[u32; 2]>,
    /// The screen to try again from.
    retry: Screen,
}

fn follow_room(world: &mut World) {
    let (online, screen) = (world.resource::<Online>(), **world.resource::<State<Screen>>());
    // Whoever is looking at a result, or at its replay, is left to it.
    if online.result().is_some() && !screen.is_in_a_room() {
        return;
    } else if let Some(failure) = online.failure().cloned() {
        return fail(world, &failure);
    }
    let preview = online.room().map(|room| (room.rules(), Player::Hard));
    let has_a_match = online.game().is_some() || online.is_spectating();
    if !has_a_match && *world.resource::<MatchMode>() != MatchMode::Backdrop {
        start_backdrop(world, preview);
        if !screen.is_in_a_room() {
            show(Screen::Room)(world);
        }
    }
    world.resource_mut::<Preview>().0 = preview;
}

fn fail(world: &mut World, failure: &Failure) {
    let score = Some(world.resource::<Scoreboard>().score);
    let mut online = world.resource_mut::<Online>();
    let (heading, retry) = match failure {
        _ if online.keeper().is_some() => ("cannot host", Screen::Online),
        _ if online.room().is_none() => ("not connected", Screen::Join),
        Failure::Left => ("friend left", Screen::Online),
        Failure::HostSilent => ("connection lost", Screen::Join),
        _ => ("out of the room", Screen::Online),
    };
    let score = score.filter(|_| online.game().is_some() || online.is_spectating());
    complain(failure);
    world.insert_resource(Trouble { heading, words: failure.to_string(), score, retry });
    leave_for(Screen::Failed)(world);
}

fn failed(mut menu: ResMut<Menu>, trouble: Res<Trouble>, mut commands: Commands) {
    menu.open(Layout::Column, trouble.heading);
    menu.page.figure = trouble.score.map(|[left, right]| format!("{left} - {right}")).unwrap_or_default();
    menu.line(&trouble.words);
    if menu.back("Back") {
        commands.queue(show(trouble.retry));
    }
}
