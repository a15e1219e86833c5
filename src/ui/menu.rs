//! Immediate-mode menus. Each frame, a screen adds its rows to [`Menu`], and each call returns whether
//! the player has just activated that row.

use std::collections::HashMap;

use bevy::prelude::*;

use super::Drawing;
use super::page::{Layout, Page, Row};
use super::presses::{Device, Intent, Press, Presses, letter_of};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Menu>()
        .add_message::<MenuSound>()
        .add_systems(Update, (take_press.before(MenuSystems), finish_page.after(MenuSystems)));
}

/// The systems in `Update` that build the current page by adding its rows.
#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct MenuSystems;

#[derive(Message, Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum MenuSound {
    Move,
    Confirm,
    Back,
}

#[derive(Resource, Default)]
pub(crate) struct Menu {
    /// The page that is being built. After [`MenuSystems`], it is the page to draw.
    pub(crate) page: Page,
    /// This frame's press.
    pub(crate) press: Press,
    /// While set, a press is only stored in [`Menu::press`] and does not operate the menu. The flag is
    /// cleared each frame, so set it again to keep listening.
    pub(crate) listening: bool,
    /// While set, presses stay in the queue. The flag is cleared each frame, so set it again to keep
    /// deferring.
    pub(crate) defers_presses: bool,
    /// The index of the row that was activated in this frame, and the step (1 or -1) for its value.
    pub(super) activated: Option<(usize, i32)>,
    /// Whether Esc, the gamepad's B button or the right mouse button was pressed in this frame.
    is_backing_out: bool,
    /// The heading of the page that [`Page::focus`] belongs to.
    focused_heading: String,
    /// The focus to restore when the player returns to a page, by heading.
    saved_focus: HashMap<String, usize>,
    /// Nothing has been pressed on this page yet, so any key repeat is left over from the previous page.
    untouched: bool,
    /// The index and the label of the row that had the focus before this frame's page was built.
    focused_row: Option<(usize, String)>,
    /// The sound to play for this frame.
    sound: Option<MenuSound>,
}

impl Menu {
    /// Starts this frame's page. The heading identifies the page, so a new heading moves the focus to the row
    /// saved by [`Self::remember_focus`], or else to the first row.
    pub(crate) fn open(&mut self, layout: Layout, heading: &str) {
        self.open_at(layout, heading, 0);
    }

    /// Like [`Self::open`], but with no saved focus, the focus starts on the row at index `first`.
    pub(crate) fn open_at(&mut self, layout: Layout, heading: &str, first: usize) {
        (self.page.layout, self.page.heading) = (layout, heading.to_owned());
        if self.focused_heading != heading {
            heading.clone_into(&mut self.focused_heading);
            self.page.focus = self.saved_focus.remove(heading).unwrap_or(first);
            (self.activated, self.untouched) = (None, true);
        }
    }

    pub(crate) fn line(&mut self, text: impl Into<String>) {
        self.page.lines.push(text.into());
    }

    pub(crate) fn tile(&mut self, label: &str, value: impl ToString) {
        self.page.tiles.push((label.into(), value.to_string()));
    }

    /// Adds a row that can be focused, but not activated.
    pub(crate) fn disabled(&mut self, label: &str, value: &str, help: &str) {
        self.page.rows.push(Row { is_disabled: true, ..Row::new(label, value, help) });
    }

    /// Adds `row`, and returns the step if it was activated in this frame.
    fn add_row(&mut self, row: Row) -> Option<i32> {
        let step = self.activated.filter(|&(row, _)| row == self.page.rows.len()).map(|(_, step)| step);
        if step.is_some() {
            self.sound = Some(if row.is_stepper { MenuSound::Move } else { MenuSound::Confirm });
        }
        self.page.rows.push(row);
        step
    }

    /// Adds a button, and returns whether it was activated in this frame.
    pub(crate) fn button(&mut self, label: &str, help: &str) -> bool {
        self.entry(label, "", help)
    }

    /// Adds a button that is disabled unless `is_enabled`.
    pub(crate) fn button_if(&mut self, is_enabled: bool, label: &str, help: &str) -> bool {
        if !is_enabled {
            self.disabled(label, "", help);
        }
        is_enabled && self.button(label, help)
    }

    /// Adds a button with a pixel art icon beside its label.
    pub(crate) fn icon_button(&mut self, label: &str, icon: &str, help: &str) -> bool {
        self.add_row(Row { icon: icon.into(), ..Row::new(label, "", help) }).is_some()
    }

    /// Adds a button with a picture.
    pub(crate) fn picture_button(&mut self, label: &str, drawing: Drawing, help: &str) -> bool {
        self.add_row(Row { drawing: Some(drawing), ..Row::new(label, "", help) }).is_some()
    }

    /// Adds a button that deletes or abandons something.
    pub(crate) fn destructive(&mut self, label: &str, help: &str) -> bool {
        self.add_row(Row { is_destructive: true, ..Row::new(label, "", help) }).is_some()
    }

    /// Shows a score in large digits, between the names of the left and the right player.
    pub(crate) fn score(&mut self, [left, right]: [u32; 2], names: &[String; 2]) {
        self.page.big_text = format!("{left} - {right}");
        self.page.score_names = names.each_ref().map(|name| super::capitalised(name));
    }

    /// Adds a button that opens another page. The focus returns to this row when the player comes back.
    pub(crate) fn link(&mut self, label: &str, help: &str) -> bool {
        let is_activated = self.button(label, help);
        if is_activated {
            self.remember_focus();
        }
        is_activated
    }

    /// Saves the focus, to be restored the next time that this page opens.
    pub(crate) fn remember_focus(&mut self) {
        self.saved_focus.insert(self.focused_heading.clone(), self.page.focus);
    }

    /// Adds a button that shows a value.
    pub(crate) fn entry(&mut self, label: &str, value: &str, help: &str) -> bool {
        self.add_row(Row::new(label, value, help)).is_some()
    }

    /// Adds a value that is changed with arrows. Returns the step, 1 or -1, if the player changed it.
    pub(crate) fn choice(&mut self, label: &str, value: &str, help: &str) -> Option<i32> {
        self.add_row(Row { is_stepper: true, ..Row::new(label, value, help) })
    }

    /// Whether the next row to be added has the focus.
    pub(crate) fn next_has_focus(&self) -> bool {
        self.page.focus == self.page.rows.len()
    }

    /// Claims `key` for this page, and returns whether it was pressed. Letters and punctuation are matched by
    /// their label in the player's keyboard layout, not by position.
    pub(crate) fn hot_key(&mut self, key: KeyCode) -> bool {
        self.page.shortcuts.push(key);
        let symbol = match key {
            KeyCode::Comma => Some(','),
            KeyCode::Period => Some('.'),
            KeyCode::Minus => Some('-'),
            KeyCode::Equal => Some('='),
            _ => letter_of(key),
        };
        symbol.zip(self.press.label).map_or(self.press.key == Some(key), |(symbol, label)| symbol == label)
    }

    /// Lets `key` activate the next row to be added, with `step`, wherever the focus is.
    pub(crate) fn shortcut(&mut self, key: KeyCode, step: i32) -> &mut Self {
        if self.hot_key(key) {
            self.activated = Some((self.page.rows.len(), step));
            self.page.focus = self.page.rows.len();
        }
        self
    }

    /// Whether Esc, the gamepad's B button or the right mouse button was pressed.
    pub(crate) fn backed_out(&mut self) -> bool {
        if self.is_backing_out {
            self.sound = Some(MenuSound::Back);
        }
        self.is_backing_out
    }

    /// Adds a button that Esc, the gamepad's B button and the right mouse button also activate.
    pub(crate) fn back(&mut self, label: &str) -> bool {
        self.button(label, "") | self.backed_out()
    }

    /// Whether this frame's press is a menu action other than hovering over a row.
    pub(crate) fn pressed(&self) -> bool {
        self.press.intent.is_some_and(|intent| !matches!(intent, Intent::Hover(_)))
    }

    /// Whether this frame's press is any key, button or menu action. Repeats and hovering do not count.
    pub(crate) fn any_press(&self) -> bool {
        !self.press.repeat && (self.press.key.is_some() || self.press.button.is_some() || self.pressed())
    }

    /// Whether the current page uses `key`, so that global shortcuts should ignore it.
    pub(crate) fn uses_key(&self, key: KeyCode) -> bool {
        let typed = self.page.takes_text && !(KeyCode::F1..=KeyCode::F12).contains(&key);
        let steers = self.page.layout != Layout::Hidden && Intent::of_key(key).is_some();
        self.listening || typed || steers || self.page.shortcuts.contains(&key)
    }

    pub(crate) fn device(&self) -> Device {
        self.page.device
    }

    /// Moves the focus or activates a row. `page` is the previous frame's page, which the player saw.
    fn apply(&mut self, intent: Intent, page: &Page) {
        let focused = page.rows.get(page.focus);
        let mut focus = page.focus;
        match intent {
            Intent::Back => self.is_backing_out = true,
            Intent::Confirm => self.activated = Some((focus, 1)),
            Intent::ClickOutside => {}
            Intent::Hover(row) => focus = row,
            Intent::Click(target) => (focus, self.activated) = (target.row, Some((target.row, target.step))),
            Intent::Move(_) if self.press.typed.is_some() && page.takes_text => {}
            Intent::Move(direction) => {
                let step;
                (focus, step) = page.navigate(direction);
                self.activated = focused.filter(|row| row.is_stepper && step != 0).map(|_| (focus, step));
            }
        }
        if focus != page.focus {
            (self.page.focus, self.sound) = (focus, Some(MenuSound::Move));
        }
    }
}

/// Clears the page for this frame, and applies the next queued press.
fn take_press(mut menu: ResMut<Menu>, mut presses: ResMut<Presses>) {
    let fresh = Page { focus: menu.page.focus, device: menu.page.device, ..default() };
    let shown = std::mem::replace(&mut menu.page, fresh);
    let listening = std::mem::take(&mut menu.listening);
    let defers_presses = std::mem::take(&mut menu.defers_presses);
    (menu.activated, menu.is_backing_out, menu.press) = default();

    // After a Confirm or a Back, skip a frame, so that the page it opened is built before the next press.
    let waits = menu.sound.take().is_some_and(|sound| sound != MenuSound::Move) || defers_presses;
    let press = (!waits).then(|| presses.queue.pop_front()).flatten();
    if let Some(press) = press.filter(|press| !(press.repeat && menu.untouched)) {
        (menu.page.device, menu.untouched) = (press.device, false);
        let intent = press.intent.filter(|_| !listening);
        menu.press = press;
        if let Some(intent) = intent {
            menu.apply(intent, &shown);
        }
    }
    let focus = menu.page.focus;
    menu.focused_row = shown.rows.into_iter().nth(focus).map(|row| (focus, row.label));
}

/// Keeps the focus on the row that the player chose, and plays this frame's sound.
fn finish_page(mut menu: ResMut<Menu>, mut sounds: MessageWriter<MenuSound>) {
    if menu.page.layout == Layout::Hidden {
        menu.focused_heading.clear();
    }
    // A screen that has moved the focus itself, or has only just opened, knows best.
    if let Some((index, label)) = menu.focused_row.take()
        && index == menu.page.focus
        && !menu.untouched
    {
        menu.page.keep_focus_on(&label);
    }
    menu.page.focus = menu.page.focus.min(menu.page.rows.len().saturating_sub(1));
    sounds.write_batch(menu.sound);
}
