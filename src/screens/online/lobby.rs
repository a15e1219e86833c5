//! The Online page, which hosts a room, and the waiting page that follows hosting or joining.

use std::net::SocketAddr;

use bevy::prelude::*;

use super::form::{Field, Form, list_field, paste_into};
use crate::game::Player;
use crate::online::{
    Code, HostMode, JoinInfo, LocalMember, MatchConfig, Name, QuicTransport, Relay, RoomClient,
    listen_addresses,
};
use crate::platform::clipboard::copy;
use crate::screens::{AddScreen, Screen, SeedSource, quit_to, show};
use crate::settings::Settings;
use crate::ui::{Layout, Menu, Notice, capitalised};

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::Online, online)
        .add_screen(Screen::Waiting, waiting)
        .add_systems(OnEnter(Screen::Room), |mut state: If<ResMut<WaitingPage>>| state.has_entered = true);
}

/// The waiting page's state for the current room.
#[derive(Resource)]
struct WaitingPage {
    /// The relay that the host uses. A private relay's URL is copied to the clipboard with the invitation.
    relay: Relay,
    /// Whether the room's page has been opened. The waiting page then offers Back instead of Cancel.
    has_entered: bool,
}

/// Starts the `online` session and opens the waiting page. A host sees the invitation there, and a guest sees
/// that the game is connecting.
pub(crate) fn wait_for_others(world: &mut World, online: RoomClient, relay: Relay) {
    world.insert_resource(online);
    world.insert_resource(WaitingPage { relay, has_entered: false });
    show(Screen::Waiting)(world);
}

/// The address that LAN rooms hosted from the menu listen on, instead of every interface. Tests insert it,
/// which also turns off the search for LAN games.
#[derive(Resource)]
pub(crate) struct ListenAt(pub(crate) SocketAddr);

/// The local player as a room member: a human who plays, under the name from the settings.
pub(crate) fn local_member(settings: &Settings) -> LocalMember {
    LocalMember { name: Name::new(&settings.name), player: Player::Human, watches: false }
}

/// A command that opens a room with the rules from the settings.
fn host(host_mode: HostMode) -> impl FnOnce(&mut World) {
    move |world| {
        let (seed, code, settings) = (SeedSource::next(world), Code::random(), world.resource::<Settings>());
        let (config, relay) =
            (MatchConfig { rules: settings.rules(), seed, side: settings.side }, settings.relay.clone());
        wait_for_others(
            world,
            RoomClient::host(QuicTransport::host(host_mode, code), code, config, local_member(settings)),
            relay,
        );
    }
}

/// Where to host a LAN room: on the default port, or on any free port if that is taken.
fn lan_host_mode(at: Option<&ListenAt>, settings: &Settings) -> HostMode {
    let usual = at.map_or_else(|| listen_addresses(None).unwrap_or_default().concat(), |at| vec![at.0]);
    let any = usual.iter().map(|socket| SocketAddr::new(socket.ip(), 0)).collect();
    HostMode::Direct {
        choices: vec![usual, any],
        name: local_member(settings).name.unique_among(&[]).to_string(),
    }
}

fn online(
    mut menu: ResMut<Menu>,
    mut form: ResMut<Form>,
    mut settings: ResMut<Settings>,
    at: Option<Res<ListenAt>>,
    mut commands: Commands,
) {
    menu.open(Layout::Column, "online");
    if menu.link("Host over the internet", "Create a room, and send its invitation to your friends.") {
        match form.text(Field::Relay).parse() {
            Ok(relay) => commands.queue(host(HostMode::Internet { relay, addresses: Vec::new() })),
            Err(problem) => _ = commands.write_message(Notice::about("relay", capitalised(problem))),
        }
    }
    if menu.link("Host on local network", "Create a room for friends on the same network (LAN) or VPN.") {
        commands.queue(host(lan_host_mode(at.as_deref(), &settings)));
    }
    if menu.link("Join a room", "Paste a friend's invitation, or choose a room on your local network.") {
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
    mut online: If<ResMut<RoomClient>>,
    state: Res<WaitingPage>,
    mut commands: Commands,
) {
    let is_host = online.room_host().is_some();
    let saw_version_mismatch = online.room_host().is_some_and(|room_host| room_host.saw_version_mismatch);
    let Some(join_info) = online.room_host().and_then(|room_host| room_host.join_info()) else {
        menu.open(Layout::Column, if is_host { "creating room" } else { "joining" });
        menu.line(if is_host { "Please wait..." } else { "Connecting to the host..." });
        if menu.back("Cancel") {
            commands.queue(quit_to(if is_host { Screen::Online } else { Screen::Join }));
        }
        return;
    };
    menu.open(Layout::Column, "hosting");
    if let Some(text) = list_join_info(&mut menu, join_info, &state.relay) {
        commands.queue(copy(text, "Invitation copied. Paste it into a chat with your friends.".into()));
    }
    if saw_version_mismatch {
        menu.line("Someone tried to join with a different version of Pong. You both need the same version.");
    }
    let enters = match state.has_entered {
        true => menu.back("Back"),
        false => menu.button("Go to the room", "Choose the rules and the court while you wait."),
    };
    if enters {
        commands.queue(show(Screen::Room));
    } else if !state.has_entered && menu.back("Cancel") {
        commands.queue(quit_to(Screen::Online));
    }
}

/// Adds the invitation, or the address and the code, to the page. Returns the text to copy if the player
/// asked for it.
fn list_join_info(menu: &mut Menu, join_info: JoinInfo, relay: &Relay) -> Option<String> {
    let copies = menu
        .button("Copy invitation", "Send it to your friends. They paste it under Online > Join a room.")
        || menu.press.is_command('c');
    match join_info {
        JoinInfo::Invitation(invitation) => {
            menu.tile("Invitation", invitation);
            menu.line("Send it to up to seven friends. It works for as long as the room is open.");
            if !relay.is_public() {
                menu.line(format!("They also need your relay server, which is copied with it: {relay}"));
            }
            copies.then(|| if relay.is_public() { invitation.to_string() } else { invitation.command(relay) })
        }
        JoinInfo::Addresses(addresses, code) => {
            let address = addresses[0];
            menu.tile("Room code", code);
            menu.line(
                "Friends on your network will see this room under Join a room. Tell them the room code.",
            );
            let help = match address.ip().is_loopback() {
                true => "This address works only on this computer.",
                false => "Choose another address if your friend is on another network, such as a VPN.",
            };
            match menu.choice("Address", &address.to_string(), help) {
                Some(1) => addresses.rotate_left(1),
                Some(_) => addresses.rotate_right(1),
                None => {}
            }
            copies.then(|| format!("{address} {code}"))
        }
    }
}
