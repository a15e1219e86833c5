//! The join screen, where an address and a code are typed, pasted or picked from a keypad.

use bevy::clipboard::Clipboard;
use bevy::prelude::*;

use super::{Screen, Screens, show, wait_for_peer};
use crate::game::Player;
use crate::online::{Code, Online, Udp, resolve, with_port};
use crate::settings::Settings;
use crate::ui::{Device, Layout, Menu, Notice, Press, capitalised};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Form>()
        .add_screen(Screen::Join, join)
        .add_screen(Screen::Keypad, keypad)
        .add_systems(Startup, |settings: Res<Settings>, mut form: ResMut<Form>| {
            form.texts[ADDRESS].clone_from(&settings.last_address)
        });
}

const ADDRESS: usize = 0;
const CODE: usize = 1;

/// The label, help and longest text of each field.
const FIELDS: [(&str, &str, usize); 2] = [
    ("Address", "A number or a name, with :port unless that is 7664. Ctrl+V pastes.", 260),
    ("Code", "The six letters and digits on the host's screen.", 6),
];

/// Only the end of a longer text fits its row.
const MOST_SHOWN: usize = 38;

const KEYS: &str = "1234567890.abcdefghij:klmnopqrst-uvwxyz[]_";

#[derive(Resource, Default)]
struct Form {
    texts: [String; 2],
    /// The field that the keypad edits.
    editing: usize,
}

impl Form {
    fn add(&mut self, field: usize, text: &str) {
        let room = FIELDS[field].2.saturating_sub(self.texts[field].len());
        let text = if field == CODE { text.replace('-', "").to_uppercase() } else { text.to_owned() };
        self.texts[field].extend(text.chars().filter(char::is_ascii_graphic).take(room));
    }

    /// Returns whether `press` was a key that edits.
    fn edit(&mut self, field: usize, press: &Press) -> bool {
        let erases = press.key == Some(KeyCode::Backspace);
        if erases {
            self.texts[field].pop();
        }
        self.add(field, press.typed.as_deref().unwrap_or_default());
        erases || press.typed.is_some()
    }

    /// Takes an address, a code, or an invitation with both.
    fn paste(&mut self, focused: usize, text: &str) {
        let words: Vec<_> = text.split_whitespace().take(8).collect();
        let fills = match words[..] {
            [.., address, code] if code.parse::<Code>().is_ok() => vec![(ADDRESS, address), (CODE, code)],
            [code] if focused != ADDRESS && code.parse::<Code>().is_ok() => vec![(CODE, code)],
            [first, ..] => vec![(if focused == CODE { CODE } else { ADDRESS }, first)],
            [] => Vec::new(),
        };
        for (field, word) in fills {
            self.texts[field].clear();
            self.add(field, word);
        }
    }

    fn shown(&self, field: usize) -> String {
        let text = &self.texts[field];
        text.chars().skip(text.chars().count().saturating_sub(MOST_SHOWN)).collect()
    }
}

fn paste_into(field: usize) -> impl FnOnce(&mut World) {
    move |world| {
        let clipboard = world.get_resource_mut::<Clipboard>();
        match clipboard.and_then(|mut clipboard| clipboard.fetch_text().poll_result()?.ok()) {
            Some(text) => world.resource_mut::<Form>().paste(field, &text),
            None => _ = world.write_message(Notice::about("clipboard", "There is no text to paste")),
        }
    }
}

fn join(
    mut menu: ResMut<Menu>,
    mut form: ResMut<Form>,
    mut settings: ResMut<Settings>,
    mut commands: Commands,
) {
    menu.open(Layout::Column, "join");
    let (focused, mut connect) = (menu.page.focus, false);
    for (field, (label, help, _)) in FIELDS.into_iter().enumerate() {
        if field == focused {
            form.edit(field, &menu.press);
        }
        if menu.field(label, &form.shown(field), help) {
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
    if menu.button("Paste", "An address, a code, or a whole invitation.") || menu.press.paste {
        commands.queue(paste_into(focused));
    }
    if menu.back("Back") {
        commands.queue(show(Screen::Online));
    }

    if connect {
        let address = form.texts[ADDRESS].clone();
        match with_port(&address).and_then(|_| Ok(form.texts[CODE].parse()?)) {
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
    if menu.press.paste {
        commands.queue(paste_into(field));
    }
    if form.edit(field, &menu.press) || menu.press.paste {
        // Whoever types will end with Enter, which must press Done.
        menu.page.focus = KEYS.len() + 1;
    }
    menu.line(format!("{}_", form.shown(field)));
    for key in KEYS.split_inclusive(|_| true) {
        if menu.button(&key.to_uppercase(), "") {
            form.add(field, key);
        }
    }
    if menu.button("Del", "Remove the last character.") {
        form.texts[field].pop();
    }
    if menu.back("Done") {
        commands.queue(show(Screen::Join));
    }
}
