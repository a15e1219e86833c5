//! Hosting and joining, and following an online game from screen to screen.

use std::net::SocketAddr;

use bevy::clipboard::Clipboard;
use bevy::prelude::*;

use super::options::list_fields;
use super::{Screen, Screens, Seeds, leave_for, show};
use crate::files::complain;
use crate::game::{Driver, MatchBegan, Player, Rules};
use crate::online::{Code, Online, Udp, random};
use crate::settings::{Settings, Table, Value};
use crate::ui::{Layout, Menu, MenuSystems, Notice};

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::Online, online)
        .add_screen(Screen::Waiting, waiting)
        .add_screen(Screen::Failed, failed)
        .add_systems(Update, report_failure.after(MenuSystems))
        .add_observer(tell_terms);
}

/// A machine can have many addresses. The likeliest come first.
const MOST_ADDRESSES: usize = 4;

/// What a guest needs to know.
#[derive(Resource)]
pub(crate) struct Invitation {
    pub(crate) addresses: Vec<SocketAddr>,
    pub(crate) code: Code,
}

/// What went wrong, and the screen to try again from.
#[derive(Resource)]
struct Trouble(String, Screen);

/// Shows the wait for the other end: a host's with its invitation, or a guest's.
pub(crate) fn wait_for_peer(world: &mut World, online: Online, invitation: Option<Invitation>) {
    world.insert_resource(online);
    world.remove_resource::<Invitation>();
    if let Some(invitation) = invitation {
        world.insert_resource(invitation);
    }
    show(Screen::Waiting)(world);
}

fn fail(world: &mut World, words: String, retry: Screen) {
    complain(&words);
    world.insert_resource(Trouble(words, retry));
    leave_for(Screen::Failed)(world);
}

/// Where the menu's games listen, if not on every interface. Tests insert it.
#[derive(Resource)]
pub(super) struct ListenAt(pub(super) String);

fn host(world: &mut World) {
    let seed = Seeds::next(world);
    match Udp::listen(world.get_resource::<ListenAt>().map(|address| address.0.as_str())) {
        Ok((socket, addresses)) => {
            let (settings, code) = (world.resource::<Settings>(), Code::from_random(random()));
            let online = Online::host(socket, code, (settings.rules(), seed), (settings.side, Player::Human));
            wait_for_peer(world, online, Some(Invitation { addresses, code }));
        }
        Err(error) => fail(world, error, Screen::Online),
    }
}

fn online(mut menu: ResMut<Menu>, mut settings: ResMut<Settings>, mut commands: Commands) {
    menu.open(Layout::Column, "online");
    if menu.link("Host", "Open a game with the rules below, and get a code to give to your friend.") {
        commands.queue(host);
    }
    if menu.link("Join", "Enter the address and the code that your friend gives you.") {
        commands.queue(show(Screen::Join));
    }
    let terms = Table::Match.fields().chain(Table::Access.fields());
    list_fields(
        &mut menu,
        &mut settings,
        terms.filter(|field| !["opponent", "reduced_motion"].contains(&field.key)),
    );
    if menu.back("Back") {
        commands.queue(show(Screen::Title));
    }
}

fn waiting(
    mut menu: ResMut<Menu>,
    online: Option<Res<Online>>,
    invitation: Option<Res<Invitation>>,
    clipboard: Option<ResMut<Clipboard>>,
    mut commands: Commands,
) {
    let Some(invitation) = invitation else {
        menu.open(Layout::Column, "joining");
        menu.line("Calling the host...");
        if menu.back("Cancel") {
            commands.queue(leave_for(Screen::Join));
        }
        return;
    };
    menu.open(Layout::Column, "hosting");
    menu.tile("Code", invitation.code);
    menu.line("Waiting for a guest. Give them the code and one of these addresses:\n");
    for address in invitation.addresses.iter().take(MOST_ADDRESSES) {
        menu.line(format!(
            "{address}{}",
            if address.ip().is_loopback() { " (this machine only)" } else { "" }
        ));
    }
    if online.is_some_and(|online| online.met_another_version()) {
        menu.line("\nYour guest runs another version of Pong. Both of you need the same one.");
    }
    if menu.button("Copy invitation", "Copies the first address and the code, for your friend to paste.") {
        let text = format!("{} {}", invitation.addresses[0], invitation.code);
        let copied = clipboard.is_some_and(|mut clipboard| clipboard.set_text(text).is_ok());
        commands.write_message(Notice::about(
            "clipboard",
            if copied { "Copied" } else { "The clipboard is not available" },
        ));
    }
    if menu.back("Cancel") {
        commands.queue(leave_for(Screen::Online));
    }
}

fn failed(mut menu: ResMut<Menu>, trouble: Res<Trouble>, mut commands: Commands) {
    menu.open(Layout::Column, "not connected");
    menu.line(&trouble.0);
    if menu.back("Back") {
        commands.queue(show(trouble.1));
    }
}

fn report_failure(world: &mut World) {
    let Some(online) = world.get_resource::<Online>() else { return };
    let game = online.game();
    // A peer that leaves after the match takes only the rematch away.
    if let Some(failure) = online.failure().filter(|_| game.is_none_or(|game| game.result().is_none())) {
        let retry = if game.is_none() { Screen::Join } else { Screen::Online };
        fail(world, failure.to_string(), retry);
    }
}

/// The guest has not seen them, so they are told as the match begins.
fn tell_terms(start: On<MatchBegan>, mut notices: MessageWriter<Notice>) {
    if start.driver == Driver::Peer {
        notices.write(Notice::about("terms", terms(&start.opening.rules)));
    }
}

fn terms(rules: &Rules) -> String {
    let mut words =
        format!("{} rules, first to {}, {} court", rules.style.label(), rules.points, rules.layout.name());
    let [left, right] = rules.paddle_size;
    for (name, percent) in
        [("speed", rules.speed.get()), ("left paddle", left.get()), ("right paddle", right.get())]
    {
        if percent != 100 {
            words += &format!(", {name} {percent}%");
        }
    }
    words
}
