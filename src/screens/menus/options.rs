//! The options pages and key rebinding. Their rows are generated from the settings in [`FIELDS`].

use std::ops::DerefMut;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::content::Catalogue;
use crate::game::{MatchMode, Style};
use crate::input::{Button, Control, Key, Labels};
use crate::pacing::Bounded;
use crate::screens::{AddScreen, Screen, open_lab, show};
use crate::settings::{FIELDS, Field, Settings, Table};
use crate::ui::{Layout, Menu, Notice, cycled};

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::Options, options)
        .add_systems(Startup, |settings: Res<Settings>, mut labels: ResMut<Labels>| {
            labels.load_saved_text(&settings.key_labels)
        })
        .add_systems(Update, refresh_key_labels.run_if(resource_changed::<Labels>));
    for (table, ..) in PAGES {
        match table {
            Table::Keys | Table::Gamepad => app.add_screen(Screen::OptionsPage(table), bindings_page),
            _ => app.add_screen(Screen::OptionsPage(table), settings_page),
        };
    }
}

/// For each options page: the settings table that most of its rows come from, its title and its help text.
const PAGES: [(Table, &str, &str); 5] = [
    (Table::Video, "Picture and sound", "Theme, window size, volume and music."),
    (Table::Keys, "Keyboard and mouse", "Choose the key for each action, and whether the mouse steers."),
    (
        Table::Gamepad,
        "Gamepad",
        "Choose the button for each action, and rumble. The left stick always steers.",
    ),
    (Table::Access, "Accessibility", "Game speed, paddle sizes and reduced motion."),
    (Table::Timing, "Smoothness", "Vsync, lag and the frame limit."),
];

/// The settings on `page` whose values the player cycles through. Key and button bindings are left out.
fn cycled_fields(page: Table) -> impl Iterator<Item = &'static Field> {
    FIELDS.iter().filter(move |field| match field.table {
        Table::Audio => page == Table::Video,
        Table::Controls => page == if field.key == "rumble" { Table::Gamepad } else { Table::Keys },
        Table::Keys | Table::Gamepad => false,
        table => table == page,
    })
}

const WINDOW_SIZES: [(u16, u16); 7] =
    [(640, 360), (960, 540), (1280, 720), (1280, 800), (1600, 900), (1920, 1080), (2560, 1440)];

/// Rebinding stops waiting for input after this many seconds, so a player with no keyboard is not stuck.
const REBIND_TIMEOUT_SECONDS: f32 = 5.0;

fn options(mut menu: ResMut<Menu>, mode: Res<MatchMode>, mut commands: Commands) {
    menu.open(Layout::Column, "options");
    for (table, label, help) in PAGES {
        if menu.link(label, help) {
            commands.queue(show(Screen::OptionsPage(table)));
        }
    }
    if *mode == MatchMode::Backdrop && menu.link("Lab", "See why games stutter, and why this one does not.") {
        commands.queue(|world: &mut World| open_lab(world, default()));
    }
    if menu.back("Back") {
        commands.queue(show(if *mode == MatchMode::Backdrop { Screen::Title } else { Screen::Paused }));
    }
}

/// The settings, with the catalogue that supplies the values of the court setting.
#[derive(SystemParam, Deref, DerefMut)]
pub(super) struct EditableSettings<'w> {
    #[deref]
    settings: ResMut<'w, Settings>,
    courts: Res<'w, Catalogue>,
}

/// Calls [`list_fields_of`] on the settings resource.
pub(super) fn list_fields(
    menu: &mut Menu,
    EditableSettings { settings, courts }: &mut EditableSettings,
    fields: impl Iterator<Item = &'static Field>,
) {
    list_fields_of(menu, settings, courts, fields);
}

/// Adds a menu row for each of `fields`, except those with no label and the points setting that the chosen
/// rules do not use. `settings` is borrowed mutably only when the player changes a value, so change detection
/// does not fire in every frame.
pub(crate) fn list_fields_of(
    menu: &mut Menu,
    settings: &mut impl DerefMut<Target = Settings>,
    courts: &Catalogue,
    fields: impl Iterator<Item = &'static Field>,
) {
    let unused_points = if settings.style == Style::Arcade { "points" } else { "arcade_points" };
    for field in fields.filter(|field| !field.label.is_empty() && field.key != unused_points) {
        let value = format!("{:.16}{}", (field.get)(settings).label(), field.unit);
        match menu.choice(field.label, &value, field.help) {
            Some(step) if field.key == "court" => {
                let all = Vec::from_iter(courts.courts().map(|(_, court)| court));
                settings.court = cycled(&all, &settings.court, step);
            }
            Some(step) => (field.get_mut)(settings).step(step, field.menu_values),
            None => {}
        }
    }
}

/// Opens the menu for the options page `screen`, and returns its settings table.
fn open_page(menu: &mut Menu, screen: Screen) -> Table {
    let (table, heading, _) =
        PAGES.into_iter().find(|page| Screen::OptionsPage(page.0) == screen).unwrap_or(PAGES[0]);
    menu.open(Layout::Column, heading);
    table
}

/// Adds the rows that end every options page: Restore defaults and Back.
fn add_footer_rows(menu: &mut Menu, settings: &mut ResMut<Settings>, table: Table, commands: &mut Commands) {
    if menu.button("Restore defaults", "Only for the options on this page.") {
        let defaults = Settings::default();
        table.fields().chain(cycled_fields(table)).for_each(|field| field.copy(&defaults, settings));
    }
    if menu.back("Back") {
        commands.queue(show(Screen::Options));
    }
}

/// An options page with no bindings.
fn settings_page(
    mut menu: ResMut<Menu>,
    screen: Res<State<Screen>>,
    mode: Res<MatchMode>,
    mut settings: EditableSettings,
    mut commands: Commands,
) {
    let table = open_page(&mut menu, **screen);
    if matches!((*mode, table), (MatchMode::Online, Table::Access | Table::Timing)) {
        menu.line("Online, the host has fixed the game speed, paddle sizes and steps a second.");
    }
    if table == Table::Video {
        let size = (settings.width.get(), settings.height.get());
        let help = "Or drag the window's edge. Either way, it is remembered.";
        if let Some(step) = menu.choice("Window size", &format!("{} x {}", size.0, size.1), help) {
            let mut sizes = [&WINDOW_SIZES[..], &[size]].concat();
            sizes.sort_unstable();
            sizes.dedup();
            let (width, height) = cycled(&sizes, &size, step);
            settings.maximised = false;
            (settings.width, settings.height) = (Bounded::clamped(width), Bounded::clamped(height));
        }
    }
    list_fields(&mut menu, &mut settings, cycled_fields(table));
    add_footer_rows(&mut menu, &mut settings, table, &mut commands);
}

/// The keyboard or gamepad page. `listening` holds the settings key of the action that is being rebound, and
/// the time in seconds at which waiting for input ends.
fn bindings_page(
    mut menu: ResMut<Menu>,
    mut settings: EditableSettings,
    screen: Res<State<Screen>>,
    time: Res<Time<Real>>,
    labels: Res<Labels>,
    mut listening: Local<Option<(&'static str, f32)>>,
    mut commands: Commands,
) {
    let table = open_page(&mut menu, **screen);
    let (noun, pressed) = match table {
        Table::Keys => ("key", menu.press.key.filter(|_| !menu.press.repeat).map(|key| Key(key).name())),
        _ => ("button", menu.press.button.map(|button| Button(button).name())),
    };
    let any_pressed = menu.any_press();
    let waiting = listening.take().filter(|&(_, until)| time.elapsed_secs() < until);

    for field in table.fields() {
        let is_waiting = waiting.is_some_and(|(key, _)| key == field.key);
        let cancelled = menu.press.key == Some(KeyCode::Escape) && field.key != "pause";
        match pressed.as_deref().filter(|_| is_waiting && !cancelled) {
            Some(name) => _ = commands.write_message(bind(&mut settings, &labels, field, name)),
            None if is_waiting && !any_pressed => *listening = waiting,
            None => {}
        }
        let bound = binding_label(field, &settings, &labels);
        let (value, help) = match is_waiting {
            true => (
                format!("Press a {noun}"),
                format!("To keep {bound}, press nothing for {REBIND_TIMEOUT_SECONDS} seconds."),
            ),
            false => (bound, format!("Select, then press the new {noun}.")),
        };
        if menu.entry(field.label, &value, &help) {
            *listening = Some((field.key, time.elapsed_secs() + REBIND_TIMEOUT_SECONDS));
        }
    }
    menu.listening = listening.is_some();
    list_fields(&mut menu, &mut settings, cycled_fields(table));
    add_footer_rows(&mut menu, &mut settings, table, &mut commands);
}

/// Updates the key labels that [`bind`] stored in the settings, which go stale when the keyboard layout
/// changes.
fn refresh_key_labels(labels: Res<Labels>, settings: ResMut<Settings>) {
    if !settings.key_labels.is_empty() {
        let saved_text = labels.to_saved_text(&settings.bindings);
        settings.map_unchanged(|settings| &mut settings.key_labels).set_if_neq(saved_text);
    }
}

/// The on-screen label of the key or button that is bound to `field`.
fn binding_label(field: &Field, settings: &Settings, labels: &Labels) -> String {
    match field.binding(settings) {
        Some(binding) => labels.of(binding, &settings.bindings),
        None => (field.get)(settings).label(),
    }
}

/// Binds the key or button `name` to the action `field`, and returns a notice of the outcome. If another
/// action already uses `name`, the two swap bindings, so no action is left unbound. Nothing changes if
/// `name` is reserved, or if the swap would cause another conflict.
fn bind(settings: &mut Settings, labels: &Labels, field: &Field, name: &str) -> Notice {
    let notice = |message: String| Notice::about("binding", message);
    let (old, mut changed) = (field.value_text(settings), settings.clone());
    if !(field.get_mut)(&mut changed).read(name) {
        return notice(format!("{name} is kept for the menus or the system. Choose another."));
    }
    let (name, was) = (binding_label(field, &changed, labels), binding_label(field, settings, labels));
    let mut message = format!("{}: {name}", field.label);
    if let Some(other) = field.conflicting_field(&changed) {
        (other.get_mut)(&mut changed).read(&old);
        if other.conflict_name(&changed).is_some() {
            return notice(format!("{name} is in use for \"{}\". Give that another key first.", other.label));
        }
        message = format!("{name} was in use for \"{}\", which now has {was} instead.", other.label);
    }
    changed.key_labels = labels.to_saved_text(&changed.bindings);
    *settings = changed;
    notice(message)
}
