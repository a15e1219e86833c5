//! The text fields of the online screens: their contents, their menu rows and their on-screen keyboard.

use bevy::prelude::*;

use crate::online::{Code, Invitation, Name, Relay};
use crate::platform::clipboard;
use crate::screens::room_status::PastedText;
use crate::screens::{AddScreen, Screen, show};
use crate::settings::Settings;
use crate::ui::{Device, Menu, Notice, TextField, capitalised};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Form>()
        .add_screen(Screen::Keypad, keyboard_page)
        .add_observer(open_pasted_invitation)
        .add_systems(Startup, load_last_address)
        .add_systems(OnEnter(Screen::Online), load_name_and_relay);
}

/// Only this many words of pasted text are searched for an address and a code.
const MAX_PASTED_WORDS: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Field {
    Address,
    Code,
    Name,
    Relay,
}

impl Field {
    /// The field's label, the placeholder that it shows while empty, and its help text.
    fn texts(self) -> [&'static str; 3] {
        match self {
            Self::Address => {
                ["Invitation or address", "", "Paste an invitation, or type an address such as 192.168.1.20."]
            }
            Self::Code => [
                "Room code",
                "",
                "The six letters and digits on the host's screen. You need it only with an address.",
            ],
            Self::Name => ["Your name", "Player", "The name that other players see."],
            Self::Relay => [
                "Relay server",
                "Public",
                "Advanced: the server that connects players over the internet. Leave it empty to use the public ones.",
            ],
        }
    }

    /// Whether the field is a saved setting on the Online page, and not part of the Join page.
    fn is_setting(self) -> bool {
        matches!(self, Self::Name | Self::Relay)
    }
}

#[derive(Resource)]
pub(crate) struct Form {
    /// In the order of [`Field`]'s variants.
    editors: [TextField; 4],
    /// The last pasted invitation and its relay, if the pasted text also named a relay.
    pasted: Option<(Invitation, Relay)>,
    /// The field that the on-screen keyboard edits.
    editing: Field,
}

impl Default for Form {
    fn default() -> Self {
        let printable = |text: &str| text.chars().filter(char::is_ascii_graphic).collect();
        let code = |text: &str| text.to_uppercase().chars().filter(char::is_ascii_alphanumeric).collect();
        let name =
            |text: &str| deunicode::deunicode(text).replace(|c: char| c != ' ' && !c.is_alphanumeric(), "");
        let editors = [
            TextField::new(260, printable),
            TextField::new(6, code),
            TextField::new(Name::MAX_LENGTH, name),
            TextField::new(200, printable),
        ];
        Self { editors, pasted: None, editing: Field::Address }
    }
}

impl Form {
    pub(crate) fn text(&self, field: Field) -> &str {
        self.editors[field as usize].text()
    }

    pub(super) fn set(&mut self, field: Field, text: &str) {
        self.editors[field as usize].set(text);
    }

    /// Whether the form has an invitation, or an address and a room code.
    pub(super) fn is_complete(&self) -> bool {
        self.text(Field::Address).parse::<Invitation>().is_ok()
            || self.text(Field::Code).parse::<Code>().is_ok()
    }

    /// Copies a field that the player has changed into the settings, if it is a setting and is valid.
    fn store(&self, field: Field, settings: &mut Settings) {
        match field {
            Field::Name => self.text(field).trim().clone_into(&mut settings.name),
            Field::Relay if let Ok(relay) = self.text(field).parse() => settings.relay = relay,
            _ => {}
        }
    }

    /// The relay that was pasted with the invitation that is now in the address field.
    pub(crate) fn pasted_relay(&self) -> Option<&Relay> {
        let pasted = self
            .pasted
            .as_ref()
            .filter(|(invitation, _)| self.text(Field::Address).parse() == Ok(*invitation));
        pasted.map(|(_, relay)| relay)
    }

    /// Fills in the form from pasted text: an invitation among other words, or an address, a code, or both.
    /// An incomplete or mistyped invitation is kept for editing, and the error says what is wrong with it.
    /// If the `focused` field is the name or the relay, the text goes only into that field.
    pub(crate) fn paste(&mut self, focused: Field, text: &str) -> Result<(), &'static str> {
        let words = text.split_whitespace().take(MAX_PASTED_WORDS).filter(|&word| word != "--code");
        let words = Vec::from_iter(words.map(|word| word.trim_matches(|c| "\"'`“”*()<>,.!?".contains(c))));
        let found = Invitation::extract(text);
        let invitation = found.as_deref().map(str::parse::<Invitation>);
        // A message has other words that parse as a code, such as "thanks". So a code must follow a word that
        // looks like an address, unless the text is a command, or has nothing else.
        let is_plain = text.contains("--code") || words.len() == 2 && found.is_none();
        let address_and_code = words
            .windows(2)
            .rfind(|pair| pair[1].parse::<Code>().is_ok() && (is_plain || pair[0].contains(['.', ':'])));
        match words[..] {
            _ if focused.is_setting() => self.set(focused, &words.join(" ")),
            _ if let Some(Ok(invitation)) = invitation => {
                self.pasted = Relay::find(text).map(|relay| (invitation, relay));
                self.set(Field::Address, &invitation.to_string());
                self.set(Field::Code, "");
            }
            _ if let Some([address, code]) = address_and_code => {
                self.set(Field::Address, address);
                self.set(Field::Code, code);
            }
            [code] if focused != Field::Address && code.parse::<Code>().is_ok() => {
                self.set(Field::Code, code)
            }
            _ if let Some((fragment, Err(problem))) = found.as_deref().zip(invitation) => {
                self.set(Field::Address, fragment);
                self.set(Field::Code, "");
                return Err(problem);
            }
            [first, ..] => self.set(focused, first),
            [] => {}
        }
        Ok(())
    }
}

/// A command that pastes the clipboard into the form, as if `field` had the focus.
pub(super) fn paste_into(field: Field) -> impl FnOnce(&mut World) {
    clipboard::paste(move |world, text| fill_in(world, field, &text))
}

fn fill_in(world: &mut World, field: Field, text: &str) {
    world.resource_scope(|world, mut form: Mut<Form>| {
        if let Err(problem) = form.paste(field, text) {
            world.write_message(Notice::about("join", capitalised(problem)));
        }
        form.store(field, &mut world.resource_mut());
    });
}

/// Opens the Join page for an invitation, or an address with a room code, that was pasted on the title screen.
fn open_pasted_invitation(mut pasted: On<PastedText>, mut commands: Commands) {
    let mut trial = Form::default();
    let is_damaged = trial.paste(Field::Address, &pasted.text).is_err();
    let has_address = trial.text(Field::Address).contains(['.', ':']) && !trial.text(Field::Code).is_empty();
    pasted.is_invitation =
        is_damaged || has_address || trial.is_complete() && trial.text(Field::Code).is_empty();
    if pasted.is_invitation {
        let text = pasted.text.clone();
        commands.queue(move |world: &mut World| fill_in(world, Field::Address, &text));
        commands.queue(show(Screen::Join));
    }
}

fn load_last_address(settings: Res<Settings>, mut form: ResMut<Form>) {
    form.set(Field::Address, &settings.last_address);
}

fn load_name_and_relay(settings: Res<Settings>, mut form: ResMut<Form>) {
    let relay = &settings.relay;
    form.set(Field::Name, &Name::new(&settings.name).to_string());
    form.set(Field::Relay, &if relay.is_public() { String::new() } else { relay.to_string() });
}

/// Adds a field's row, and returns whether Enter was pressed on it. A gamepad or a mouse opens the on-screen
/// keyboard instead.
pub(super) fn list_field(
    field: Field,
    menu: &mut Menu,
    form: &mut Form,
    settings: &mut ResMut<Settings>,
    commands: &mut Commands,
) -> bool {
    let [label, placeholder, help] = field.texts();
    let before = form.text(field).to_owned();
    let is_activated = form.editors[field as usize].row(menu, label, placeholder, help);
    if form.text(field) != before {
        form.store(field, settings);
    }
    if is_activated && menu.device() != Device::Keyboard {
        form.editing = field;
        menu.remember_focus();
        commands.queue(show(Screen::Keypad));
    }
    is_activated && menu.device() == Device::Keyboard
}

fn keyboard_page(
    mut menu: ResMut<Menu>,
    mut form: ResMut<Form>,
    mut settings: ResMut<Settings>,
    mut commands: Commands,
) {
    let field = form.editing;
    let [label, ..] = field.texts();
    let editor = &mut form.editors[field as usize];
    let before = editor.text().to_owned();
    _ = editor.keyboard(&mut menu, label);
    // The on-screen keyboard has no Shift key, so it starts a name with a capital.
    if field == Field::Name && before.is_empty() && menu.press.confirms() {
        editor.set(&capitalised(editor.text()));
    }
    menu.line(editor.visible(true));
    if editor.text() != before {
        form.store(field, &mut settings);
    }
    if menu.press.is_command('v') {
        commands.queue(paste_into(field));
    }
    if menu.back("Done") {
        commands.queue(show(if field.is_setting() { Screen::Online } else { Screen::Join }));
    }
}
