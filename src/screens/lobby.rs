//! Hosting and joining, and following an online game from screen to screen.

use std::net::SocketAddr;

use bevy::prelude::*;

use super::form::ADDRESS;
use super::form::paste_into;
use super::handing::copy;
use super::options::{Choices, list_fields};
use super::{Screen, Screens, Seeds, leave_for, show};
use crate::game::{MatchBegan, Player, Purpose, Rules, Scoreboard};
use crate::online::{Code, Failure, Online, Udp, random};
use crate::settings::{Settings, Table, Value};
use crate::storage::complain;
use crate::ui::{Layout, Menu, MenuSystems, Notice, readable};

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::Online, online)
        .add_screen(Screen::Waiting, waiting)
        .add_screen(Screen::Failed, failed)
        .add_systems(Update, report_failure.after(MenuSystems))
        .add_observer(tell_terms);
}

/// What a guest needs to know.
#[derive(Resource)]
pub(crate) struct Invitation {
    pub(crate) addresses: Vec<SocketAddr>,
    pub(crate) code: Code,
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

/// Shows the wait for the other end: a host's with its invitation, or a guest's.
pub(crate) fn wait_for_peer(world: &mut World, online: Online, invitation: Option<Invitation>) {
    world.insert_resource(online);
    world.remove_resource::<Invitation>();
    if let Some(invitation) = invitation {
        world.insert_resource(invitation);
    }
    show(Screen::Waiting)(world);
}

fn fail(world: &mut World, trouble: Trouble) {
    complain(&trouble.words);
    world.insert_resource(trouble);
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
        Err(words) => {
            fail(world, Trouble { heading: "cannot host", words, score: None, retry: Screen::Online })
        }
    }
}

fn online(mut menu: ResMut<Menu>, mut settings: Choices, mut commands: Commands) {
    menu.open(Layout::Column, "online");
    if menu.link("Host", "Open a game with the rules below, and get a code to give to your friend.") {
        commands.queue(host);
    }
    if menu.link("Join", "Enter the address and the code that your friend gives you.") {
        commands.queue(show(Screen::Join));
    }
    if menu.press.is_command('v') {
        commands.queue(paste_into(ADDRESS));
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
    invitation: Option<ResMut<Invitation>>,
    mut commands: Commands,
) {
    let Some(mut invitation) = invitation else {
        menu.open(Layout::Column, "joining");
        menu.line("Calling the host...");
        if menu.back("Cancel") {
            commands.queue(leave_for(Screen::Join));
        }
        return;
    };
    menu.open(Layout::Column, "hosting");
    menu.tile("Code", invitation.code);
    menu.line("Waiting for a guest. Give them the code and the address.");
    if online.is_some_and(|online| online.met_another_version()) {
        menu.line("Your guest runs another version of Pong. Both of you need the same one.");
    }
    let address = invitation.addresses[0];
    let reach = if address.ip().is_loopback() {
        "This address works on this machine only."
    } else {
        "Choose another address if your friend is on another network, such as a VPN."
    };
    if menu.button("Copy invitation", "Copies the address and the code, for your friend to paste.") {
        commands.queue(copy(format!("{address} {}", invitation.code), "Copied".into()));
    }
    match menu.choice("Address", &address.to_string(), reach) {
        Some(1) => invitation.addresses.rotate_left(1),
        Some(_) => invitation.addresses.rotate_right(1),
        None => {}
    }
    if menu.back("Cancel") {
        commands.queue(leave_for(Screen::Online));
    }
}

fn failed(mut menu: ResMut<Menu>, trouble: Res<Trouble>, mut commands: Commands) {
    menu.open(Layout::Column, trouble.heading);
    menu.page.figure = trouble.score.map(|[left, right]| format!("{left} - {right}")).unwrap_or_default();
    menu.line(&trouble.words);
    if menu.back("Back") {
        commands.queue(show(trouble.retry));
    }
}

fn report_failure(world: &mut World) {
    let Some(online) = world.get_resource::<Online>() else { return };
    let game = online.game();
    // A peer that leaves after the match takes only the rematch away.
    if let Some(failure) = online.failure().filter(|_| game.is_none_or(|game| game.result().is_none())) {
        let (heading, retry) = match failure {
            _ if game.is_none() => ("not connected", Screen::Join),
            Failure::Left => ("friend left", Screen::Online),
            Failure::Silent => ("connection lost", Screen::Online),
            _ => ("match stopped", Screen::Online),
        };
        let score = game.map(|_| world.resource::<Scoreboard>().score);
        fail(world, Trouble { heading, words: failure.to_string(), score, retry });
    }
}

/// The guest has not seen them.
fn tell_terms(start: On<MatchBegan>, mut commands: Commands) {
    if start.purpose == Purpose::Online {
        commands.write_message(Notice::about("terms", terms(&start.opening.rules)));
    }
}

fn terms(rules: &Rules) -> String {
    let points = rules.winning_score(0);
    let mut words =
        format!("{} rules, first to {points}, {} court", rules.style.label(), readable(rules.layout.name()));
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
