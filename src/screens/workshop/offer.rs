//! The page that offers to play or save a court that someone has shared.

use bevy::prelude::*;

use super::SaveCourtPrompt;
use crate::game::{Court, Player, Rules};
use crate::screens::menus::backdrop::Preview;
use crate::screens::menus::court_gallery::court_title;
use crate::screens::{AddScreen, Screen, quit_to, show, start_local_match};
use crate::settings::Settings;
use crate::ui::{Layout, Menu};

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::SharedCourt, shared_court);
}

#[derive(Resource)]
struct SharedCourt(Court);

pub(crate) fn offer_court(world: &mut World, court: Court) {
    world.insert_resource(SharedCourt(court));
    quit_to(Screen::SharedCourt)(world);
}

fn shared_court(
    court: Res<SharedCourt>,
    settings: Res<Settings>,
    mut save_prompt: SaveCourtPrompt,
    mut menu: ResMut<Menu>,
    mut preview: ResMut<Preview>,
    mut commands: Commands,
) {
    let rules = Rules { layout: court.0, ..settings.rules() };
    menu.open(Layout::Side, "shared court");
    menu.tile("Court:", court_title(&court.0));
    for (label, help, players) in [
        ("Play", "Play the computer on this court.", settings.players()),
        ("Two players", "Play a friend on this court.", [Player::Human; 2]),
    ] {
        if menu.button(label, help) {
            commands.queue(start_local_match(players, court.0));
        }
    }
    save_prompt.offer(&mut menu, court.0);
    if menu.back("Main menu") {
        commands.queue(show(Screen::Title));
    }
    preview.0 = Some((rules, Player::Hard));
}
