//! Opening a room, and the wait for the others.

use std::net::SocketAddr;

use bevy::prelude::*;

use super::form::{Field, Form, list_field, paste_into};
use crate::game::Player;
use crate::online::{Code, Directions, Entrant, Name, Net, Online, Relay, Terms, Venue, sockets};
use crate::platform::clipboard::copy;
use crate::screens::{Screen, Screens, Seeds, leave_for, show};
use crate::settings::Settings;
use crate::ui::{Layout, Menu, Notice, capitalised};

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::Online, online)
        .add_screen(Screen::Waiting, waiting)
        .add_systems(OnEnter(Screen::Room), |mut visit: If<ResMut<Visit>>| visit.has_entered = true);
}

#[derive(Resource)]
struct Visit {
    relay: Relay,
    /// The room's page has been seen, so the invitation leads back to it.
    has_entered: bool,
}

/// Shows the wait for the others: a host's with its invitation, or a guest's.
pub(crate) fn wait_for_others(world: &mut World, online: Online, relay: Relay) {
    world.insert_resource(online);
    world.insert_resource(Visit { relay, has_entered: false });
    show(Screen::Waiting)(world);
}

/// Where the menu's games listen, if not on every interface. Tests insert it, and then the LAN is not searched.
#[derive(Resource)]
pub(crate) struct ListenAt(pub(crate) SocketAddr);

pub(crate) fn entrant(settings: &Settings) -> Entrant {
    Entrant { name: Name::new(&settings.name), player: Player::Human, watches: false }
}

fn host(venue: Venue) -> impl FnOnce(&mut World) {
    move |world| {
        let (seed, code, settings) = (Seeds::next(world), Code::random(), world.resource::<Settings>());
        let (terms, relay) =
            (Terms { rules: settings.rules(), seed, side: settings.side }, settings.relay.clone());
        wait_for_others(world, Online::host(Net::host(venue, code), code, terms, entrant(settings)), relay);
    }
}

/// At the usual port, or at any if that is taken.
fn on_this_network(at: Option<&ListenAt>, settings: &Settings) -> Venue {
    let usual = at.map_or_else(|| sockets(None).unwrap_or_default().concat(), |at| vec![at.0]);
    let any = usual.iter().map(|socket| SocketAddr::new(socket.ip(), 0)).collect();
    Venue::At { choices: vec![usual, any], name: entrant(settings).name.among(&[]).to_string() }
}

fn online(
    mut menu: ResMut<Menu>,
    mut form: ResMut<Form>,
    mut settings: ResMut<Settings>,
    at: Option<Res<ListenAt>>,
    mut commands: Commands,
) {
    menu.open(Layout::Column, "online");
    if menu.link("Host over the internet", "Open a room, and get one invitation for friends anywhere.") {
        match form.text(Field::Relay).parse() {
            Ok(relay) => commands.queue(host(Venue::Internet { relay, addresses: Vec::new() })),
            Err(problem) => _ = commands.write_message(Notice::about("relay", capitalised(problem))),
        }
    }
    if menu.link(
        "Host on this network",
        "Open a room for this LAN, a VPN or a forwarded port. It needs no relay.",
    ) {
        commands.queue(host(on_this_network(at.as_deref(), &settings)));
    }
    if menu.link("Join", "Paste an invitation, or choose a game on this network.") {
        commands.queue(show(Screen::Join));
    }
    let mut pasted_into = Field::Address;
    for field in [Field::Name, Field::Relay] {
        if menu.next_has_focus() {
            pasted_into = field;
        }
        if list_field(field, &mut menu, &mut form, &mut settings, &mut commands) {
            menu.page.focus = 0;
        }
    }
    if menu.press.is_command('v') {
        commands.queue(paste_into(pasted_into));
        if pasted_into == Field::Address {
            commands.queue(show(Screen::Join));
        }
    }
    if menu.back("Back") {
        commands.queue(show(Screen::Title));
    }
}

fn waiting(
    mut menu: ResMut<Menu>,
    mut online: If<ResMut<Online>>,
    visit: Res<Visit>,
    mut commands: Commands,
) {
    let is_host = online.keeper().is_some();
    let met_another_version = online.keeper().is_some_and(|keeper| keeper.met_another_version);
    let Some(directions) = online.keeper().and_then(|keeper| keeper.directions()) else {
        menu.open(Layout::Column, if is_host { "opening" } else { "joining" });
        menu.line(if is_host { "Opening the room..." } else { "Calling the host..." });
        if menu.back("Cancel") {
            commands.queue(leave_for(if is_host { Screen::Online } else { Screen::Join }));
        }
        return;
    };
    menu.open(Layout::Column, "hosting");
    if let Some(text) = list_directions(&mut menu, directions, &visit.relay) {
        commands.queue(copy(text, "Copied".into()));
    }
    if met_another_version {
        menu.line("A guest runs another version of Pong. Both of you need the same one.");
    }
    let enters = match visit.has_entered {
        true => menu.back("Back"),
        false => menu.button("Go to the room", "Choose the rules and the court while you wait."),
    };
    if enters {
        commands.queue(show(Screen::Room));
    } else if !visit.has_entered && menu.back("Cancel") {
        commands.queue(leave_for(Screen::Online));
    }
}

/// Returns the text to copy, if that is asked for.
fn list_directions(menu: &mut Menu, directions: Directions, relay: &Relay) -> Option<String> {
    let copies = menu.button("Copy invitation", "For your friends to paste under Online > Join.")
        || menu.press.is_command('c');
    match directions {
        Directions::Invitation(invitation) => {
            menu.tile("Invitation", invitation);
            menu.line("Give it to up to seven friends. It works from anywhere while the room is open.");
            if !relay.is_public() {
                menu.line(format!("They need your relay too, which is copied with it: {relay}"));
            }
            copies.then(|| if relay.is_public() { invitation.to_string() } else { invitation.command(relay) })
        }
        Directions::Addresses(addresses, code) => {
            let address = addresses[0];
            menu.tile("Code", code);
            menu.line("Friends on this network see your game under Join. Give them the code.");
            let reach = match address.ip().is_loopback() {
                true => "This address works on this machine only.",
                false => "Choose another address if your friend is on another network, such as a VPN.",
            };
            match menu.choice("Address", &address.to_string(), reach) {
                Some(1) => addresses.rotate_left(1),
                Some(_) => addresses.rotate_right(1),
                None => {}
            }
            copies.then(|| format!("{address} {code}"))
        }
    }
}
