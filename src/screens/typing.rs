//! The join screen, where an address and a code are typed, pasted or picked from a keypad.

use bevy::prelude::*;

use super::form::{ADDRESS, CODE, Form, paste_into};
use super::{Screen, Screens, show, wait_for_peer};
use crate::game::Player;
use crate::online::{Online, Udp, resolve, with_port};
use crate::settings::Settings;
use crate::ui::{Device, Layout, Menu, Notice, capitalised};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Form>()
        .add_screen(Screen::Join, join)
        .add_screen(Screen::Keypad, keypad)
        .add_systems(Startup, |settings: Res<Settings>, mut form: ResMut<Form>| {
            form.set(ADDRESS, &settings.last_address)
        });
}

/// The label and the help of each field.
const FIELDS: [(&str, &str); 2] = [
    ("Address", "A number or a name, with :port unless that is 7664. Ctrl+V pastes."),
    ("Code", "The six letters and digits on the host's screen."),
];

const KEYS: &str = "1234567890.abcdefghij:klmnopqrst-uvwxyz[]_";

fn join(
    mut menu: ResMut<Menu>,
    mut form: ResMut<Form>,
    mut settings: ResMut<Settings>,
    mut commands: Commands,
) {
    menu.open(Layout::Column, "join");
    let (focused, mut connect) = (menu.page.focus, false);
    for (field, (label, help)) in FIELDS.into_iter().enumerate() {
        if field == focused {
            form.move_caret(field, &menu.press);
            form.edit(field, &menu.press);
        }
        if menu.field(label, &form.shown(field, field == focused), help) {
            if menu.device() != Device::Keyboard {
                form.editing = field;
                menu.remember_focus();
                commands.queue(show(Screen::Keypad));
            } else if field == ADDRESS {
                menu.page.focus = CODE;
            } else {
                connect = true;
            }
        }
    }
    connect |= menu.button("Connect", "");
    if menu.button("Paste", "An address, a code, or a whole invitation.") || menu.press.is_command('v') {
        commands.queue(paste_into(focused));
    }
    if menu.back("Back") {
        commands.queue(show(Screen::Online));
    }

    if connect {
        let address = form.text(ADDRESS).to_owned();
        match with_port(&address).and_then(|_| Ok(form.text(CODE).parse()?)) {
            Ok(code) => {
                settings.last_address.clone_from(&address);
                let online = Online::join(Udp::default(), move || resolve(&address), code, Player::Human);
                commands.queue(|world: &mut World| wait_for_peer(world, online, None));
            }
            Err(problem) => _ = commands.write_message(Notice::about("join", capitalised(&problem))),
        }
    }
}

fn keypad(mut menu: ResMut<Menu>, mut form: ResMut<Form>, mut commands: Commands) {
    let field = form.editing;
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
            form.add(field, key);
        }
    }
    if menu.button("Del", "Remove the last character.") {
        form.erase(field);
    }
    if menu.back("Done") {
        commands.queue(show(Screen::Join));
    }
}
