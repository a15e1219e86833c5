//! The options pages and key rebinding. Their rows are generated from the settings in [`FIELDS`].

use std::ops::DerefMut;

use bevy::prelude::*;

use super::court_gallery::add_court_row;
use crate::game::{Court, MatchMode, Style};
use crate::input::{Button, Control, Key, Labels};
use crate::pacing::{Bounded, Present};
use crate::platform::IS_BROWSER;
use crate::screens::{AddScreen, Screen, open_lab, show};
use crate::settings::{FIELDS, Field, Role, Settings, Table, Value};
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
const PAGES: [(Table, &str, &str); 6] = [
    (
        Table::Video,
        "Video",
        if IS_BROWSER { "Fullscreen and colours." } else { "Window size, fullscreen, vsync and colours." },
    ),
    (Table::Audio, "Audio", "Volume and music."),
    (Table::Keys, "Keyboard and mouse", "Change the keys, and turn mouse control on or off."),
    (
        Table::Gamepad,
        "Gamepad",
        if IS_BROWSER { "Change the buttons." } else { "Change the buttons, and turn vibration on or off." },
    ),
    (Table::Access, "Accessibility", "Game speed, paddle sizes and reduced motion."),
    ADVANCED_PAGE,
];

/// This page is opened from the Video page.
const ADVANCED_PAGE: (Table, &str, &str) = (
    Table::Timing,
    "Advanced",
    if IS_BROWSER {
        "Steady clock and tick rate."
    } else {
        "Present mode, frame rate limit, frame queue and tick rate."
    },
);

/// The settings on `page` whose values the player cycles through. Key and button bindings are left out.
fn cycled_fields(page: Table) -> impl Iterator<Item = &'static Field> {
    FIELDS.iter().filter(|field| field.is_supported()).filter(move |field| match field.table {
        Table::Controls => page == if field.role == Role::Rumble { Table::Gamepad } else { Table::Keys },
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
    for (table, label, help) in PAGES.into_iter().filter(|&page| page != ADVANCED_PAGE) {
        if menu.link(label, help) {
            commands.queue(show(Screen::OptionsPage(table)));
        }
    }
    if *mode == MatchMode::Backdrop
        && menu.link("Stutter lab", "See why games stutter, and how this game avoids it.")
    {
        commands.queue(|world: &mut World| open_lab(world, default()));
    }
    if menu.back("Back") {
        commands.queue(show(if *mode == MatchMode::Backdrop { Screen::Title } else { Screen::Paused }));
    }
}

/// Adds a menu row for `field`, unless it has no label. `settings` is borrowed mutably only when the player
/// changes the value, so change detection does not fire in every frame.
fn list_field(menu: &mut Menu, settings: &mut impl DerefMut<Target = Settings>, field: &Field) {
    let value = format!("{:.16}{}", (field.get)(settings).label(), field.unit);
    if !field.label.is_empty()
        && let Some(step) = menu.choice(field.label, &value, field.help)
    {
        (field.get_mut)(settings).step(step, field.menu_values);
    }
}

/// Adds a menu row for each of a match's `fields`, except the points setting that the chosen rules do not
/// use. The court is chosen on another screen, which passes it to `choose_court`.
pub(crate) fn list_match_fields(
    menu: &mut Menu,
    settings: &mut impl DerefMut<Target = Settings>,
    fields: impl Iterator<Item = &'static Field>,
    choose_court: fn(&mut World, Court),
    commands: &mut Commands,
) {
    for field in fields {
        match field.role {
            Role::Court => add_court_row(menu, settings.court, choose_court, commands),
            Role::Points | Role::ArcadePoints => {
                if (field.role == Role::ArcadePoints) == (settings.style == Style::Arcade) {
                    let must_lead = settings.rules().tuning.win_by > 1;
                    let help =
                        if must_lead { "You need this many points, and a lead of two." } else { field.help };
                    list_field(menu, settings, &Field { help, ..*field });
                }
            }
            _ => list_field(menu, settings, field),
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
    if menu.destructive("Restore defaults", "Reset the options on this page.") {
        let defaults = Settings::default();
        if table == Table::Video {
            settings.present_mode = defaults.present_mode;
        }
        table.fields().chain(cycled_fields(table)).for_each(|field| field.copy(&defaults, settings));
    }
    if menu.back("Back") {
        commands.queue(show(if table == ADVANCED_PAGE.0 {
            Screen::OptionsPage(Table::Video)
        } else {
            Screen::Options
        }));
    }
}

/// An options page with no bindings.
fn settings_page(
    mut menu: ResMut<Menu>,
    screen: Res<State<Screen>>,
    mode: Res<MatchMode>,
    mut settings: ResMut<Settings>,
    mut commands: Commands,
) {
    let table = open_page(&mut menu, **screen);
    if matches!((*mode, table), (MatchMode::Online, Table::Access | Table::Timing)) {
        menu.line("In an online match, the host chooses the game speed, paddle sizes and tick rate.");
    }
    if table == Table::Video && !IS_BROWSER {
        list_window_size(&mut menu, &mut settings);
        list_vsync(&mut menu, &mut settings);
    }
    cycled_fields(table).for_each(|field| list_field(&mut menu, &mut settings, field));
    let (advanced, label, help) = ADVANCED_PAGE;
    if table == Table::Video && menu.link(label, help) {
        commands.queue(show(Screen::OptionsPage(advanced)));
    }
    add_footer_rows(&mut menu, &mut settings, table, &mut commands);
}

fn list_window_size(menu: &mut Menu, settings: &mut ResMut<Settings>) {
    let size = (settings.width.get(), settings.height.get());
    let help = "You can also drag the edge of the window.";
    if let Some(step) = menu.choice("Window size", &format!("{} x {}", size.0, size.1), help) {
        let mut sizes = [&WINDOW_SIZES[..], &[size]].concat();
        sizes.sort_unstable();
        sizes.dedup();
        let (width, height) = cycled(&sizes, &size, step);
        settings.maximised = false;
        settings.width = Bounded::clamped(width);
        settings.height = Bounded::clamped(height);
    }
}

fn list_vsync(menu: &mut Menu, settings: &mut ResMut<Settings>) {
    let is_on = settings.present_mode.waits_for_refresh();
    let help = "On gives the smoothest picture. Off can reduce lag, but the picture may tear.";
    if menu.choice("Vsync", &is_on.label(), help).is_some() {
        settings.present_mode = if is_on { Present::Immediate } else { Present::Vsync };
    }
}

/// The keyboard or gamepad page. `listening` holds the settings key of the action that is being rebound, and
/// the time in seconds at which waiting for input ends.
fn bindings_page(
    mut menu: ResMut<Menu>,
    mut settings: ResMut<Settings>,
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

    for field in table.fields().filter(|field| field.is_supported()) {
        let is_waiting = waiting.is_some_and(|(key, _)| key == field.key);
        let cancelled = menu.press.key == Some(KeyCode::Escape) && field.role != Role::PauseKey;
        match pressed.as_deref().filter(|_| is_waiting && !cancelled) {
            Some(name) => _ = commands.write_message(bind(&mut settings, &labels, field, name)),
            None if is_waiting && !any_pressed => *listening = waiting,
            None => {}
        }
        let bound = binding_label(field, &settings, &labels);
        let (value, help) = match is_waiting {
            true => (
                format!("Press a {noun}"),
                format!("To keep {bound}, wait {REBIND_TIMEOUT_SECONDS} seconds."),
            ),
            false => (bound, format!("Select this, then press the new {noun}.")),
        };
        if menu.entry(field.label, &value, &help) {
            *listening = Some((field.key, time.elapsed_secs() + REBIND_TIMEOUT_SECONDS));
        }
    }
    menu.listening = listening.is_some();
    cycled_fields(table).for_each(|field| list_field(&mut menu, &mut settings, field));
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
        return notice(format!("{name} cannot be used. Choose another."));
    }
    let (name, was) = (binding_label(field, &changed, labels), binding_label(field, settings, labels));
    let mut message = format!("{}: {name}", field.label);
    if let Some(other) = field.conflicting_field(&changed) {
        (other.get_mut)(&mut changed).read(&old);
        if other.conflict_name(&changed).is_some() {
            return notice(format!("{name} is used for \"{}\". Change that first.", other.label));
        }
        message = format!("{name} was used for \"{}\", which is now {was}.", other.label);
    }
    changed.key_labels = labels.to_saved_text(&changed.bindings);
    *settings = changed;
    notice(message)
}
