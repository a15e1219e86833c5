//! The title, and the choices before a match.

use bevy::prelude::*;

use super::options::list_fields;
use super::playing::practise;
use super::{Screen, Screens, open_lab, play, show};
use crate::lab::Lab;
use crate::settings::{Settings, Table};
use crate::ui::{Layout, Menu};

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::Title, title).add_screen(Screen::Setup, setup);
}

fn title(mut menu: ResMut<Menu>, settings: Res<Settings>, mut commands: Commands) {
    menu.open(Layout::Title, "pong");
    if menu.link("Play", "Against the computer, or a friend at this machine.") {
        commands.queue(show(Screen::Setup));
    }
    let best = settings.best_rally.get();
    let record = if best > 0 { format!(" Your best rally is {best}.") } else { String::new() };
    if menu.link("Practice", &format!("Alone against a wall.{record}")) {
        commands.queue(practise);
    }
    if menu.link("Online", "Host or join a match with a friend on another machine.") {
        commands.queue(show(Screen::Online));
    }
    if menu.link("Replays", "Watch your latest matches again.") {
        commands.queue(super::replays::open_replays);
    }
    if menu.link("Options", "Picture, sound, controls and accessibility.") {
        commands.queue(show(Screen::Options));
    }
    if menu.link("Lab", "See why games stutter, and why this one does not.") {
        commands.queue(|world: &mut World| open_lab(world, Lab::default()));
    }
    if menu.button("Quit", "") {
        commands.write_message(AppExit::Success);
    }
    if menu.backed_out() {
        menu.page.focus = menu.page.rows.len() - 1;
    }
}

fn setup(mut menu: ResMut<Menu>, mut settings: ResMut<Settings>, mut commands: Commands) {
    menu.open(Layout::Column, "play");
    if menu.button("Start", "") {
        commands.queue(play(settings.players()));
    }
    list_fields(&mut menu, &mut settings, Table::Match.fields());
    if menu.back("Back") {
        commands.queue(show(Screen::Title));
    }
}
