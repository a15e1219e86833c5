//! What a menu shows in one frame, and how the arrow keys move around it.

use bevy::prelude::*;

use super::Drawing;
use super::presses::Device;

pub(super) const GRID_COLUMNS: usize = 11;
pub(crate) const GALLERY_COLUMNS: usize = 5;

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layout {
    /// No menu is shown.
    #[default]
    Hidden,
    /// Like `Side`, with the logo as the heading.
    Title,
    /// Rows down the left, beside a small court.
    Side,
    /// Rows on a card, in front of the court.
    Column,
    /// Rows side by side along the bottom, leaving the rest of the window visible.
    Bar,
    /// Small buttons in a grid on a card, for the on-screen keyboard.
    Grid,
    /// The court editor: the first `tools` rows form a toolbar along the bottom, and the rest go down the
    /// left of a large court.
    Editor { tools: usize },
    /// The first `pictures` rows are thumbnails in a grid, and the rest are buttons along the bottom.
    Gallery { pictures: usize },
    /// An animation above a paragraph, with the rows along the bottom.
    Lesson,
}

/// Everything that a menu shows in one frame.
#[derive(Debug, Default, Clone, PartialEq)]
pub(crate) struct Page {
    pub(crate) layout: Layout,
    pub(crate) heading: String,
    /// The highlight colour of the heading, the big text and the card's border. `None` uses the theme's
    /// colours.
    pub(crate) accent: Option<Color>,
    /// Pixel art written as text (see `BlockText`), each with its colour.
    pub(crate) portraits: Vec<(String, Color)>,
    /// Lines that start with an icon: (icon, text, colour).
    pub(crate) badges: Vec<(Drawing, String, Color)>,
    /// A chart under the help text of a `Side` page.
    pub(crate) chart: Option<Drawing>,
    /// Values shown side by side: (label, value).
    pub(crate) tiles: Vec<(String, String)>,
    /// A three-column table under the rows of a `Side` page, with a colour for each line. The first line is
    /// the header.
    pub(crate) table: Vec<([String; 3], Color)>,
    /// Prominent text, such as a score or a name.
    pub(crate) big_text: String,
    /// If `big_text` is a score, the names to its left and right.
    pub(crate) score_names: [String; 2],
    /// Lines of plain text.
    pub(crate) lines: Vec<String>,
    pub(crate) rows: Vec<Row>,
    /// The index of the focused row.
    pub(crate) focus: usize,
    /// The device that was used last, whose controls the footer shows.
    pub(crate) device: Device,
    /// The page has a text field, so letter keys type instead of moving the focus.
    pub(super) takes_text: bool,
    /// The player is doing something outside the menu, so no focus and no menu controls are drawn.
    pub(crate) is_inactive: bool,
    /// The keys that this page has claimed with `Menu::hot_key`.
    pub(super) shortcuts: Vec<KeyCode>,
}

#[derive(Debug, Default, Clone, PartialEq)]
pub(crate) struct Row {
    pub(crate) label: String,
    pub(crate) value: String,
    /// Shown while the row has the focus.
    pub(crate) help: String,
    /// Pixel art written as text (see `BlockText`), or empty for none.
    pub(super) icon: String,
    /// A picture beside the label, or above it in a gallery.
    pub(super) drawing: Option<Drawing>,
    /// The row's value is changed with arrows.
    pub(super) is_stepper: bool,
    /// The row is dimmed and cannot be activated.
    pub(super) is_disabled: bool,
    /// The row deletes or abandons something, so only the player may move the focus to it.
    pub(super) is_destructive: bool,
}

impl Row {
    pub(super) fn new(label: &str, value: &str, help: &str) -> Self {
        Self { label: label.into(), value: value.into(), help: help.into(), ..default() }
    }
}

impl Page {
    /// The row that `direction` moves the focus to, and the step that it applies to the focused row's value.
    /// Positive y is down.
    pub(super) fn navigate(&self, direction: IVec2) -> (usize, i32) {
        let (at, count) = (self.focus as i32, self.rows.len().max(1) as i32);
        let (next, step) = match self.layout {
            // From the toolbar, Up goes to the last row of the list and Down to its first. Moving past either
            // end of the list goes to the first tool.
            Layout::Editor { tools } => {
                let tools = tools as i32;
                let next = match direction.y {
                    0 if at < tools => (at + direction.x).rem_euclid(tools),
                    1 if at < tools => tools,
                    _ if at < tools => count - 1,
                    y => Some(at + y).filter(|next| (tools..count).contains(next)).unwrap_or(0),
                };
                (next, direction.x)
            }
            // Moving past the top or the bottom of the pictures goes to the first button.
            Layout::Gallery { pictures } => {
                let pictures = pictures as i32;
                let next = match direction.y {
                    0 => at + direction.x,
                    1 if at >= pictures => 0,
                    _ if at >= pictures => pictures - 1,
                    y => Some(at + y * GALLERY_COLUMNS as i32)
                        .filter(|next| (0..pictures).contains(next))
                        .unwrap_or(pictures),
                };
                (next, 0)
            }
            Layout::Bar | Layout::Lesson => (at + direction.x, -direction.y),
            Layout::Grid => (at + direction.x + direction.y * GRID_COLUMNS as i32, 0),
            Layout::Hidden | Layout::Title | Layout::Side | Layout::Column => (at + direction.y, direction.x),
        };
        (next.rem_euclid(count) as usize, step)
    }

    /// Moves the focus to the row with this `label`, after rows were added or removed. If there is none, the
    /// focus stays as near as it can, but never on a destructive row.
    pub(super) fn keep_focus_on(&mut self, label: &str) {
        if self.rows.get(self.focus).is_none_or(|row| row.label != label) {
            let is_safe = |row: &Row| !row.is_destructive;
            let nearest = || self.rows[..self.rows.len().min(self.focus + 1)].iter().rposition(is_safe);
            self.focus = self.rows.iter().position(|row| row.label == label).or_else(nearest).unwrap_or(0);
        }
    }
}
