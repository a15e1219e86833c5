//! The Join page, where a guest enters an invitation or an address, or picks a game on the LAN.

use bevy::prelude::*;

use super::form::{Field, Form, list_field, paste_into};
use super::lobby::{ListenAt, local_member, wait_for_others};
use crate::online::{
    Code, Invitation, JoinTarget, LanBrowser, Name, QuicTransport, RoomClient, join_target, split_host_port,
};
use crate::screens::{AddScreen, Screen, show};
use crate::settings::Settings;
use crate::ui::{Layout, Menu, Notice, capitalised};

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::Join, join)
        .add_systems(OnEnter(Screen::Join), search_the_lan.run_if(not(resource_exists::<ListenAt>)))
        .add_systems(OnExit(Screen::Join), |mut commands: Commands| commands.remove_resource::<LanSearch>());
}

/// The index of the code field's row on the page.
const CODE_ROW: usize = 1;

/// How many LAN games fit on the page.
const MAX_GAMES: usize = 5;

/// The search for games on the LAN, which runs while the Join page is open.
#[derive(Resource)]
struct LanSearch(LanBrowser);

/// Starts the search for LAN games. Tests turn it off by inserting [`ListenAt`].
fn search_the_lan(mut commands: Commands) {
    commands.insert_resource(LanSearch(LanBrowser::start()));
}

/// Builds the Join page and handles its input.
fn join(
    mut menu: ResMut<Menu>,
    mut form: ResMut<Form>,
    mut settings: ResMut<Settings>,
    games: Option<Res<LanSearch>>,
    mut commands: Commands,
) {
    menu.open(Layout::Column, "join a room");
    let [submitted_address, submitted_code] = [Field::Address, Field::Code]
        .map(|field| list_field(field, &mut menu, &mut form, &mut settings, &mut commands));
    let is_invitation = Invitation::appears_in(form.text(Field::Address));
    let is_complete = form.is_complete() && (is_invitation || !form.text(Field::Address).is_empty());
    let connects =
        menu.button("Join room", "") || submitted_code || submitted_address && (is_invitation || is_complete);
    if is_invitation && form.text(Field::Code).is_empty() {
        menu.page.rows[CODE_ROW].value = "Not needed".into();
    }
    if is_complete {
        menu.line("Ready to join. Select Join room.");
    }
    if menu.button("Paste invitation", "Copy your friend's whole message, then select this or press Ctrl+V.")
        || menu.press.is_command('v')
    {
        commands.queue(paste_into(if menu.page.focus == CODE_ROW { Field::Code } else { Field::Address }));
    }
    if submitted_address && !connects {
        menu.page.focus = CODE_ROW;
    }
    if let Some(relay) = form.pasted_relay() {
        menu.line(format!("This invitation uses the relay server {:.100}", relay.to_string()));
    }

    let games = Vec::from_iter(games.iter().flat_map(|games| games.0.games()).take(MAX_GAMES));
    if games.is_empty() {
        menu.disabled(
            "Rooms on your local network",
            "None found",
            "When a friend hosts a room on your network, it appears here.",
        );
    }
    for (address, name) in games {
        // With no names taken, `unique_among` only replaces an empty or reserved name.
        let label = format!("{}'s room", Name::new(&name).unique_among(&[]));
        if menu.entry(&label, &address.to_string(), "Select this room, then type its room code.") {
            form.set(Field::Address, &address.to_string());
            form.set(Field::Code, "");
            menu.page.focus = CODE_ROW;
        }
    }
    if menu.back("Back") {
        commands.queue(show(Screen::Online));
    }

    match connects.then(|| connection_target(&form, &mut settings)) {
        Some(Ok((host, code))) => {
            let online = RoomClient::join(QuicTransport::join(host, code), local_member(&settings));
            commands.queue(|world: &mut World| wait_for_others(world, online, default()));
        }
        Some(Err(problem)) => _ = commands.write_message(Notice::about("join", capitalised(&problem))),
        None => {}
    }
}

/// Parses the form into the host to connect to and the room's code. An address is saved in the settings. An
/// invitation is not, because it expires with its room.
fn connection_target(form: &Form, settings: &mut Settings) -> Result<(JoinTarget, Code), String> {
    let (address, code) = (form.text(Field::Address), form.text(Field::Code));
    match Invitation::find(address) {
        Some(Ok(Invitation { rendezvous, code })) => Ok((
            JoinTarget::Internet(rendezvous, form.pasted_relay().unwrap_or(&settings.relay).clone()),
            code,
        )),
        Some(Err(problem)) if code.is_empty() => Err(problem.into()),
        _ => {
            let code = split_host_port(address).and_then(|_| Ok(code.parse()?))?;
            address.clone_into(&mut settings.last_address);
            Ok((join_target(address.into()), code))
        }
    }
}
