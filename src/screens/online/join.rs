//! The join screen, and the fields that are typed, pasted or picked from a keypad.

use bevy::prelude::*;

use super::form::{ADDRESS, CODE, Form, NAME, RELAY, paste_into};
use super::lobby::{ListenAt, entrant};
use crate::online::{Code, Host, Invitation, Name, Nearby, Net, Online, with_port};
use crate::screens::{Screen, Screens, show, wait_for_others};
use crate::settings::Settings;
use crate::ui::{Device, Layout, Menu, Notice, capitalised};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Form>()
        .add_screen(Screen::Join, join)
        .add_screen(Screen::Keypad, keypad)
        .add_systems(Startup, |settings: Res<Settings>, mut form: ResMut<Form>| {
            form.set(ADDRESS, &settings.last_address)
        })
        .add_systems(OnEnter(Screen::Online), |settings: Res<Settings>, mut form: ResMut<Form>| {
            form.recall(&settings)
        })
        .add_systems(OnEnter(Screen::Join), search_the_lan.run_if(not(resource_exists::<ListenAt>)))
        .add_systems(OnExit(Screen::Join), |mut commands: Commands| commands.remove_resource::<Games>());
}

/// The label of each field, its help, and what it means when it is empty.
const FIELDS: [(&str, &str, &str); 4] = [
    ("Invitation or address", "An address has :port, unless that is 7664. Ctrl+V pastes.", ""),
    ("Code", "The six letters and digits on the host's screen. An invitation needs none.", ""),
    ("Your name", "What the others in a room call you.", "Player"),
    ("Relay", "It brings two homes together. Leave it empty for the public ones, or type a URL.", "Public"),
];

const KEYS: &str = "1234567890.abcdefghij:klmnopqrst-uvwxyz[]_";

/// More would not fit the page.
const MOST_GAMES: usize = 5;

#[derive(Resource)]
struct Games(Nearby);

fn search_the_lan(mut commands: Commands) {
    commands.insert_resource(Games(Nearby::new()));
}

/// Lists a field's row. Returns whether Enter has ended it.
pub(super) fn list_field(
    field: usize,
    menu: &mut Menu,
    form: &mut Form,
    settings: &mut ResMut<Settings>,
    commands: &mut Commands,
) -> bool {
    let ((label, help, blank), has_focus) = (FIELDS[field], menu.next_has_focus());
    // Names and invitations may be typed with spaces.
    let is_space = menu.press.key == Some(KeyCode::Space);
    if has_focus {
        form.move_caret(field, &menu.press);
        if is_space {
            form.add(field, " ");
        }
        if is_space || form.edit(field, &menu.press) {
            form.keep(field, settings);
        }
    }
    let shown = form.shown(field, has_focus);
    let is_used = menu.field(label, if shown.is_empty() { blank } else { &shown }, help);
    if is_used && menu.device() != Device::Keyboard {
        form.editing = field;
        menu.remember_focus();
        commands.queue(show(Screen::Keypad));
    }
    is_used && menu.device() == Device::Keyboard && !is_space
}

fn join(
    mut menu: ResMut<Menu>,
    mut form: ResMut<Form>,
    mut settings: ResMut<Settings>,
    games: Option<Res<Games>>,
    mut commands: Commands,
) {
    menu.open(Layout::Column, "join");
    let [has_address, has_code] =
        [ADDRESS, CODE].map(|field| list_field(field, &mut menu, &mut form, &mut settings, &mut commands));
    let is_whole = Invitation::is_meant(form.text(ADDRESS));
    let connects = menu.button("Connect", "") || has_code || has_address && is_whole;
    if menu.button("Paste", "An invitation, an address or a code.") || menu.press.is_command('v') {
        commands.queue(paste_into(if menu.page.focus == CODE { CODE } else { ADDRESS }));
    }
    if has_address && !is_whole {
        menu.page.focus = CODE;
    }
    if let Some(relay) = form.pasted_relay() {
        menu.line(format!("This invitation goes through the relay at {:.100}", relay.to_string()));
    }

    let games = Vec::from_iter(games.iter().flat_map(|games| games.0.games()).take(MOST_GAMES));
    if games.is_empty() {
        menu.closed(
            "Games on this network",
            "None yet",
            "A game that is hosted on this network appears here.",
        );
    }
    for (address, name) in games {
        let label = format!("{}'s game", Name::new(&name).among(&[]));
        if menu.entry(
            &label,
            &address.to_string(),
            "It is on this network. Choose it, and then type its code.",
        ) {
            form.set(ADDRESS, &address.to_string());
            form.set(CODE, "");
            menu.page.focus = CODE;
        }
    }
    if menu.back("Back") {
        commands.queue(show(Screen::Online));
    }

    match connects.then(|| whom_to_call(&form, &mut settings)) {
        Some(Ok((host, code))) => {
            let online = Online::join(Net::join(host, code), entrant(&settings));
            commands.queue(|world: &mut World| wait_for_others(world, online, default()));
        }
        Some(Err(problem)) => _ = commands.write_message(Notice::about("join", capitalised(&problem))),
        None => {}
    }
}

/// An address is remembered. An invitation is not, since it lasts only as long as its room.
fn whom_to_call(form: &Form, settings: &mut Settings) -> Result<(Host, Code), String> {
    let (address, code) = (form.text(ADDRESS), form.text(CODE));
    match Invitation::find(address) {
        Some(Ok(Invitation { meeting, code })) => {
            Ok((Host::Internet(meeting, form.pasted_relay().unwrap_or(&settings.relay).clone()), code))
        }
        Some(Err(problem)) if code.is_empty() => Err(problem.into()),
        _ => {
            let code = with_port(address).and_then(|_| Ok(code.parse()?))?;
            address.clone_into(&mut settings.last_address);
            Ok((Host::at(address.into()), code))
        }
    }
}

fn keypad(
    mut menu: ResMut<Menu>,
    mut form: ResMut<Form>,
    mut settings: ResMut<Settings>,
    mut commands: Commands,
) {
    let (field, before) = (form.editing, form.text(form.editing).to_owned());
    menu.open(Layout::Grid, FIELDS[field].0);
    menu.page.takes_text = true;
    if menu.press.is_command('v') {
        commands.queue(paste_into(field));
    }
    if form.edit(field, &menu.press) || menu.press.is_command('v') {
        // Whoever types will end with Enter, which must press Done.
        menu.page.focus = KEYS.len() + 1;
    }
    menu.line(form.shown(field, true));
    for key in KEYS.split_inclusive(|_| true) {
        if menu.button(&key.to_uppercase(), "") {
            form.add(
                field,
                &if field == NAME && before.is_empty() { key.to_uppercase() } else { key.into() },
            );
        }
    }
    if menu.button("Del", "Remove the last character.") {
        form.erase(field);
    }
    if form.text(field) != before {
        form.keep(field, &mut settings);
    }
    if menu.back("Done") {
        commands.queue(show(if [NAME, RELAY].contains(&field) { Screen::Online } else { Screen::Join }));
    }
}
