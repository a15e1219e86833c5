//! Immediate-mode menus. Each frame a screen lists its rows on [`Menu`], and each call says whether
//! the player has just used that row. So a new option is one call.

use std::collections::HashMap;

use bevy::prelude::*;

use super::presses::{Device, Intent, Press, Presses, letter_of};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Menu>()
        .add_message::<MenuSound>()
        .add_systems(Update, (take_press.before(MenuSystems), finish_page.after(MenuSystems)));
}

/// The systems in `Update` that list a page's rows.
#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct MenuSystems;

#[derive(Message, Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum MenuSound {
    Move,
    Confirm,
    Back,
}

pub(super) const GRID_COLUMNS: usize = 11;

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layout {
    /// No menu is shown.
    #[default]
    Hidden,
    /// As `Side`, under the logo.
    Title,
    /// Rows down the left, beside a small court.
    Side,
    /// Rows on a card, in front of the court.
    Column,
    /// Rows side by side along the bottom, leaving the rest of the window in view.
    Bar,
    Grid,
    /// The first `tools` rows along the bottom, and the rest down the left, around a large court.
    Desk {
        tools: usize,
    },
}

#[derive(Debug, Default, Clone, PartialEq)]
pub(crate) struct Page {
    pub(crate) layout: Layout,
    pub(crate) heading: String,
    /// The colour of the heading, if it has one.
    pub(crate) accent: Option<Color>,
    /// Pictures in blocks, each with its colour.
    pub(crate) portraits: Vec<(String, Color)>,
    /// Lines that each begin with a picture in blocks.
    pub(crate) badges: Vec<(String, String, Color)>,
    /// Figures side by side, each with its label first.
    pub(crate) tiles: Vec<(String, String)>,
    /// Lines of three cells under the rows of a page at the side. The first is their heading.
    pub(crate) table: Vec<([String; 3], Color)>,
    /// Block lettering under the heading.
    pub(crate) figure: String,
    pub(crate) lines: Vec<String>,
    pub(crate) rows: Vec<Row>,
    pub(crate) focus: usize,
    pub(super) device: Device,
    /// Letters are typed into it, so they do not move the focus.
    pub(super) takes_text: bool,
    shortcuts: Vec<KeyCode>,
}

#[derive(Debug, Default, Clone, PartialEq)]
pub(crate) struct Row {
    pub(crate) label: String,
    pub(crate) value: String,
    pub(super) help: String,
    /// A picture in blocks.
    pub(super) icon: String,
    /// Its value steps back and forth.
    pub(super) steps: bool,
    /// It cannot be used yet.
    pub(super) closed: bool,
}

#[derive(Resource, Default)]
pub(crate) struct Menu {
    /// The page that is being listed; after [`MenuSystems`], the one to draw.
    pub(crate) page: Page,
    /// This frame's press.
    pub(crate) press: Press,
    /// While set, presses only reach [`Menu::press`]. It lasts one frame.
    pub(crate) listening: bool,
    /// While set, presses stay queued. It lasts one frame.
    pub(crate) defers_presses: bool,
    /// The row used in this frame, and the step.
    pub(super) activated: Option<(usize, i32)>,
    backed: bool,
    /// The heading of the page that [`Page::focus`] belongs to.
    focus_of: String,
    /// Where the focus was on the pages that lead to this one.
    remembered: HashMap<String, usize>,
    /// Nothing has been pressed on this page yet, so a repeat is left over from the one before.
    untouched: bool,
    sound: Option<MenuSound>,
}

impl Menu {
    pub(crate) fn open(&mut self, layout: Layout, heading: &str) {
        self.open_at(layout, heading, 0);
    }

    /// Opens a page whose focus begins on the row `first`.
    pub(crate) fn open_at(&mut self, layout: Layout, heading: &str, first: usize) {
        (self.page.layout, self.page.heading) = (layout, heading.to_owned());
        if self.focus_of != heading {
            heading.clone_into(&mut self.focus_of);
            self.page.focus = self.remembered.remove(heading).unwrap_or(first);
            (self.activated, self.untouched) = (None, true);
        }
    }

    pub(crate) fn line(&mut self, words: impl Into<String>) {
        self.page.lines.push(words.into());
    }

    pub(crate) fn tile(&mut self, label: &str, value: impl ToString) {
        self.page.tiles.push((label.into(), value.to_string()));
    }

    /// A row that can be looked at, but not used.
    pub(crate) fn closed(&mut self, label: &str, value: &str, help: &str) {
        self.page.rows.push(Row {
            label: label.into(),
            value: value.into(),
            help: help.into(),
            closed: true,
            ..default()
        });
    }

    fn row(&mut self, row: Row) -> Option<i32> {
        let step = self.activated.filter(|&(used, _)| used == self.page.rows.len()).map(|(_, step)| step);
        if step.is_some() {
            self.sound = Some(if row.steps { MenuSound::Move } else { MenuSound::Confirm });
        }
        self.page.rows.push(row);
        step
    }

    pub(crate) fn button(&mut self, label: &str, help: &str) -> bool {
        self.entry(label, "", help)
    }

    /// A button that is closed unless `is_open`.
    pub(crate) fn button_if(&mut self, is_open: bool, label: &str, help: &str) -> bool {
        if !is_open {
            self.closed(label, "", help);
        }
        is_open && self.button(label, help)
    }

    pub(crate) fn pictured(&mut self, label: &str, icon: &str, help: &str) -> bool {
        self.row(Row { label: label.into(), icon: icon.into(), help: help.into(), ..default() }).is_some()
    }

    /// A button to a page that leads back here, to this row.
    pub(crate) fn link(&mut self, label: &str, help: &str) -> bool {
        let used = self.button(label, help);
        if used {
            self.remember_focus();
        }
        used
    }

    pub(crate) fn remember_focus(&mut self) {
        self.remembered.insert(self.focus_of.clone(), self.page.focus);
    }

    /// A button that shows a value.
    pub(crate) fn entry(&mut self, label: &str, value: &str, help: &str) -> bool {
        self.row(Row { label: label.into(), value: value.into(), help: help.into(), ..default() }).is_some()
    }

    /// A value that steps. Returns the step, 1 or -1.
    pub(crate) fn choice(&mut self, label: &str, value: &str, help: &str) -> Option<i32> {
        self.row(Row {
            label: label.into(),
            value: value.into(),
            help: help.into(),
            steps: true,
            ..default()
        })
    }

    pub(crate) fn next_has_focus(&self) -> bool {
        self.page.focus == self.page.rows.len()
    }

    /// Keeps `key` for this page, and returns whether it was pressed. A letter or a sign goes by its label.
    pub(crate) fn hot_key(&mut self, key: KeyCode) -> bool {
        self.page.shortcuts.push(key);
        let sign = match key {
            KeyCode::Comma => Some(','),
            KeyCode::Period => Some('.'),
            KeyCode::Minus => Some('-'),
            KeyCode::Equal => Some('='),
            _ => letter_of(key),
        };
        sign.zip(self.press.label).map_or(self.press.key == Some(key), |(sign, label)| sign == label)
    }

    /// Lets `key` use the next row from anywhere on the page.
    pub(crate) fn shortcut(&mut self, key: KeyCode, step: i32) -> &mut Self {
        if self.hot_key(key) {
            self.activated = Some((self.page.rows.len(), step));
            self.page.focus = self.page.rows.len();
        }
        self
    }

    /// Whether Esc, B or the right mouse button was pressed.
    pub(crate) fn backed_out(&mut self) -> bool {
        if self.backed {
            self.sound = Some(MenuSound::Back);
        }
        self.backed
    }

    /// A button that backing out presses too.
    pub(crate) fn back(&mut self, label: &str) -> bool {
        self.button(label, "") | self.backed_out()
    }

    /// Whether this frame's press did anything but point.
    pub(crate) fn pressed(&self) -> bool {
        self.press.intent.is_some_and(|intent| !matches!(intent, Intent::Point(_)))
    }

    /// Whether any key or button went down in this frame.
    pub(crate) fn any_press(&self) -> bool {
        !self.press.repeat && (self.press.key.is_some() || self.press.button.is_some() || self.pressed())
    }

    /// Whether the page on screen has a use for `key`, so that nothing else should answer it.
    pub(crate) fn takes(&self, key: KeyCode) -> bool {
        let typed = self.page.takes_text && !(KeyCode::F1..=KeyCode::F12).contains(&key);
        let steers = self.page.layout != Layout::Hidden && Intent::of_key(key).is_some();
        self.listening || typed || steers || self.page.shortcuts.contains(&key)
    }

    pub(crate) fn device(&self) -> Device {
        self.page.device
    }

    fn follow(&mut self, intent: Intent, page: &Page) {
        let focused = page.rows.get(page.focus);
        let mut focus = page.focus;
        match intent {
            Intent::Back => self.backed = true,
            Intent::Confirm => self.activated = Some((focus, 1)),
            Intent::ClickBeside => {}
            Intent::Point(row) => focus = row,
            Intent::Click(target) => (focus, self.activated) = (target.row, Some((target.row, target.step))),
            Intent::Move(_) if self.press.typed.is_some() && page.takes_text => {}
            Intent::Move(direction) => {
                let count = page.rows.len().max(1) as i32;
                let (along, step) = match page.layout {
                    // Up and down lead out of the tools, to the last row and the first, and in at the first tool.
                    Layout::Desk { tools } => {
                        let (at, tools) = (focus as i32, tools as i32);
                        let next = match direction.y {
                            0 if at < tools => (at + direction.x).rem_euclid(tools),
                            1 if at < tools => tools,
                            _ if at < tools => count - 1,
                            y => Some(at + y).filter(|next| (tools..count).contains(next)).unwrap_or(0),
                        };
                        (next - at, direction.x)
                    }
                    Layout::Bar => (direction.x, -direction.y),
                    Layout::Grid => (direction.x + direction.y * GRID_COLUMNS as i32, 0),
                    _ => (direction.y, direction.x),
                };
                focus = (focus as i32 + along).rem_euclid(count) as usize;
                self.activated = focused.filter(|row| row.steps && step != 0).map(|_| (focus, step));
            }
        }
        if focus != page.focus {
            (self.page.focus, self.sound) = (focus, Some(MenuSound::Move));
        }
    }
}

fn take_press(mut menu: ResMut<Menu>, mut presses: ResMut<Presses>) {
    let fresh = Page { focus: menu.page.focus, device: menu.page.device, ..default() };
    let shown = std::mem::replace(&mut menu.page, fresh);
    let listening = std::mem::take(&mut menu.listening);
    let defers_presses = std::mem::take(&mut menu.defers_presses);
    (menu.activated, menu.backed, menu.press) = default();

    // A screen that a press opened is listed in the frame after it, and takes presses from then on.
    if menu.sound.take().is_some_and(|sound| sound != MenuSound::Move) || defers_presses {
        return;
    }
    let Some(press) = presses.queue.pop_front().filter(|press| !(press.repeat && menu.untouched)) else {
        return;
    };
    (menu.page.device, menu.untouched) = (press.device, false);
    let intent = press.intent.filter(|_| !listening);
    menu.press = press;
    if let Some(intent) = intent {
        menu.follow(intent, &shown);
    }
}

fn finish_page(mut menu: ResMut<Menu>, mut sounds: MessageWriter<MenuSound>) {
    if menu.page.layout == Layout::Hidden {
        menu.focus_of.clear();
    }
    menu.page.focus = menu.page.focus.min(menu.page.rows.len().saturating_sub(1));
    sounds.write_batch(menu.sound);
}
