//! The list of all settings, from which both the settings file and the options screens are built.

use super::{Settings, Value};
use crate::input::{Binding, Bindings, Control};
use crate::platform::{IS_BROWSER, can_go_fullscreen};

/// A table of the settings file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Table {
    Match,
    Video,
    Audio,
    Timing,
    Access,
    Controls,
    Keys,
    Gamepad,
    Online,
    Remembered,
}

/// Identifies the settings that the menus or the file treat specially.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Ordinary,
    Opponent,
    Court,
    Points,
    ArcadePoints,
    Side,
    ReducedMotion,
    Rumble,
    PauseKey,
    Fullscreen,
    /// A best score. Saving never lowers it, because another running game may have raised it.
    Record,
    /// Controls the display in a way that a browser does not allow.
    DesktopOnly,
    SmashButton,
}

/// Describes one setting: its place in the file, its menu text, and how to reach it in [`Settings`].
pub(crate) struct Field {
    pub(crate) table: Table,
    pub(crate) role: Role,
    /// The setting's name in the TOML file.
    pub(crate) key: &'static str,
    /// The setting's name in menus. It is empty if the options screens do not list the setting.
    pub(crate) label: &'static str,
    pub(crate) help: &'static str,
    /// The values that a menu offers for a numeric setting. The file accepts any value in range.
    pub(crate) menu_values: &'static [u16],
    /// The suffix that menus show after the value, such as "%".
    pub(crate) unit: &'static str,
    pub(crate) get: fn(&Settings) -> &dyn Value,
    pub(crate) get_mut: fn(&mut Settings) -> &mut dyn Value,
}

/// Builds a [`Field`] from: table and key, `[path in Settings]`, label, help, and optionally the menu values
/// and unit.
macro_rules! field {
    ($table:ident $key:literal, [$($place:tt)+], $label:literal, $help:literal) => {
        field!($table $key, [$($place)+], $label, $help, &[], "")
    };
    ($table:ident $key:literal, [$($place:tt)+], $label:literal, $help:literal, $menu_values:expr, $unit:literal) => {
        Field {
            table: Table::$table,
            role: Role::Ordinary,
            key: $key,
            label: $label,
            help: $help,
            menu_values: $menu_values,
            unit: $unit,
            get: |settings| &settings.$($place)+,
            get_mut: |settings| &mut settings.$($place)+,
        }
    };
}

const POINT_VALUES: &[u16] = &[1, 3, 5, 7, 11, 15, 21];
const VOLUME_VALUES: &[u16] = &[0, 10, 20, 30, 40, 50, 60, 70, 80, 90, 100];
const PADDLE_VALUES: &[u16] = &[50, 75, 100, 125, 150, 175, 200];

#[rustfmt::skip]
pub(crate) static FIELDS: &[Field] = &[
    field!(Match "opponent", [opponent], "Opponent", "Play against the computer at one of four levels, or against a rival from the ladder.").with(Role::Opponent),
    field!(Match "rules", [style], "Rules", "Arcade is fast, with special shots. Modern has none. Classic plays like the 1972 game."),
    field!(Match "court", [court], "Court", "Choose the court to play on.").with(Role::Court),
    field!(Match "points", [points], "Points to win", "The points that you need to win the match.", POINT_VALUES, "").with(Role::Points),
    field!(Match "arcade_points", [arcade_points], "Points to win", "The points that you need to win the match.", POINT_VALUES, "").with(Role::ArcadePoints),
    field!(Match "side", [side], "Your side", "Play on the left or on the right.").with(Role::Side),

    field!(Video "theme", [theme], "Theme", "The colours of the court and the menus."),
    field!(Video "fullscreen", [fullscreen], "Fullscreen", "Fill the whole screen.").with(Role::Fullscreen),
    field!(Video "maximised", [maximised], "", ""),
    field!(Video "width", [width], "", ""),
    field!(Video "height", [height], "", ""),

    field!(Audio "volume", [volume], "Master volume", "The volume of all sound.", VOLUME_VALUES, "%"),
    field!(Audio "music", [music], "Music volume", "The volume of the music.", VOLUME_VALUES, "%"),
    field!(Audio "mute", [mute], "Mute", "Turn off all sound."),

    field!(Timing "present_mode", [present_mode], "Present mode", "Vsync is the smoothest. Adaptive and Immediate can tear the picture. Mailbox does not, but some drivers lack it.").with(Role::DesktopOnly),
    field!(Timing "low_lag", [low_lag], "Low lag", "Makes your paddle respond sooner, by starting each frame as late as possible.").with(Role::DesktopOnly),
    field!(Timing "frame_cap", [frame_cap], "Frame rate limit", "The maximum frames per second. With vsync on, you can leave this off.", &[0, 30, 60, 75, 90, 120, 144, 165, 240, 360, 500, 1000], "").with(Role::DesktopOnly),
    field!(Timing "steady_clock", [steady_clock], "Steady clock", "Removes small stutters, by timing movement to your display."),
    field!(Timing "tick_rate", [tick_rate], "Tick rate", "How many times per second the physics is updated. This does not change the game speed.", &[10, 30, 60, 120, 240, 500, 1000], ""),
    field!(Timing "frame_queue", [frame_queue], "Frame queue", "How many frames can wait to be shown. Low lag uses at least 2. Restart the game to apply this.", &[1, 2, 3], "").with(Role::DesktopOnly),

    field!(Access "game_speed", [game_speed], "Game speed", "Slow down or speed up the ball and both paddles.", &[50, 60, 70, 80, 90, 100, 110, 120, 130, 140, 150], "%"),
    field!(Access "left_paddle", [paddle_size[0]], "Left paddle size", "A longer paddle makes the ball easier to hit.", PADDLE_VALUES, "%"),
    field!(Access "right_paddle", [paddle_size[1]], "Right paddle size", "A longer paddle makes the ball easier to hit.", PADDLE_VALUES, "%"),
    field!(Access "reduced_motion", [reduced_motion], "Reduced motion", "Turn off screen shake, sparks and other effects, and the match behind the menus.").with(Role::ReducedMotion),

    field!(Controls "mouse", [devices.mouse], "Mouse control", "Move your paddle with the mouse. Press a key to go back to the keyboard."),
    field!(Controls "mouse_smash", [bindings.mouse_smash], "Mouse smash", "The mouse button that smashes."),
    field!(Controls "rumble", [devices.rumble], "Vibration", "The gamepad vibrates when you hit the ball or lose a point.").with(Role::Rumble),

    field!(Keys "left_up", [bindings.up[0]], "Left paddle up", ""),
    field!(Keys "left_down", [bindings.down[0]], "Left paddle down", ""),
    field!(Keys "left_smash", [bindings.smash[0]], "Left smash", ""),
    field!(Keys "right_up", [bindings.up[1]], "Right paddle up", ""),
    field!(Keys "right_down", [bindings.down[1]], "Right paddle down", ""),
    field!(Keys "right_smash", [bindings.smash[1]], "Right smash", ""),
    field!(Keys "pause", [bindings.shortcuts[0]], "Pause", "").with(Role::PauseKey),
    field!(Keys "vsync", [bindings.shortcuts[1]], "Vsync on or off", "").with(Role::DesktopOnly),
    field!(Keys "statistics", [bindings.shortcuts[2]], "Frame statistics", ""),
    field!(Keys "fullscreen", [bindings.shortcuts[3]], "Fullscreen", "").with(Role::Fullscreen),
    field!(Keys "mute", [bindings.shortcuts[4]], "Mute", ""),

    field!(Gamepad "up", [bindings.pad_up], "Paddle up", ""),
    field!(Gamepad "down", [bindings.pad_down], "Paddle down", ""),
    field!(Gamepad "smash", [bindings.pad_smash], "Smash", "").with(Role::SmashButton),
    field!(Gamepad "pause", [bindings.pad_pause], "Pause", ""),

    field!(Online "name", [name], "", ""),
    field!(Online "relay", [relay], "", ""),

    field!(Remembered "best_rally", [best_rally], "", "").with(Role::Record),
    field!(Remembered "last_address", [last_address], "", ""),
    field!(Remembered "key_labels", [key_labels], "", ""),
];

impl Table {
    pub(crate) fn fields(self) -> impl Iterator<Item = &'static Field> {
        FIELDS.iter().filter(move |field| field.table == self)
    }
}

impl Field {
    const fn with(self, role: Role) -> Self {
        Self { role, ..self }
    }

    /// Whether this setting has any effect where the game is running.
    pub(crate) fn is_supported(&self) -> bool {
        match self.role {
            Role::Fullscreen => can_go_fullscreen(),
            Role::DesktopOnly | Role::Rumble => !IS_BROWSER,
            _ => true,
        }
    }

    /// This setting's value as the file has it, without quotes.
    pub(crate) fn value_text(&self, settings: &Settings) -> String {
        (self.get)(settings).to_text()
    }

    /// The action that this setting binds a key to, or `None` if it is not in the `[keys]` table.
    pub(crate) fn binding(&self, settings: &Settings) -> Option<Binding> {
        let has_same_key =
            |binding: &Binding| self.value_text(settings) == settings.bindings.key(*binding).name();
        Bindings::all().find(has_same_key).filter(|_| self.table == Table::Keys)
    }

    pub(super) fn differs(&self, a: &Settings, b: &Settings) -> bool {
        self.value_text(a) != self.value_text(b)
    }

    /// Copies this one setting from `from` to `to`.
    pub(crate) fn copy(&self, from: &Settings, to: &mut Settings) {
        (self.get_mut)(to).read(&self.value_text(from));
    }

    /// Names what else is bound to the same keyboard key or button as this setting: another setting, by its
    /// name in the file, or "the menu" for Esc.
    pub(crate) fn conflict_name(&self, settings: &Settings) -> Option<&'static str> {
        // Esc always opens the menu, so only the pause action may have it.
        if self.table == Table::Keys && self.role != Role::PauseKey && self.value_text(settings) == "Esc" {
            return Some("the menu");
        }
        self.conflicting_field(settings).map(|other| other.key)
    }

    /// Another setting that is bound to the same key or button as this setting.
    pub(crate) fn conflicting_field(&self, settings: &Settings) -> Option<&'static Field> {
        let mut others = self.table.fields().filter(|other| other.key != self.key);
        let binds = matches!(self.table, Table::Keys | Table::Gamepad);
        others.find(|other| binds && other.value_text(settings) == self.value_text(settings))
    }
}
