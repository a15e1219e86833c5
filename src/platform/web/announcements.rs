//! Copies the current menu, the score and the notices into the page's live regions, because a screen reader
//! cannot read a canvas.

use bevy::prelude::*;

use super::host;
use crate::game::Match;
use crate::ui::{Layout, Menu, Notice, Page};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Last, announce);
}

/// The page's heading and text, and then the focused row.
fn describe(page: &Page) -> String {
    let tiles = page.tiles.iter().flat_map(|(label, value)| [label, value]);
    let row = page.rows.get(page.focus).into_iter().flat_map(|row| [&row.label, &row.value, &row.help]);
    let parts = [&page.heading, &page.big_text].into_iter().chain(tiles).chain(&page.lines).chain(row);
    Vec::from_iter(parts.filter(|part| !part.is_empty()).map(String::as_str)).join("\n")
}

fn announce(menu: Res<Menu>, game: Res<Match>, mut notices: MessageReader<Notice>, mut shown: Local<String>) {
    let text = match menu.page.layout {
        Layout::Hidden => format!("Score: {} - {}", game.score[0], game.score[1]),
        _ => describe(&menu.page),
    };
    if text != *shown {
        host::announce("screen", &text);
        *shown = text;
    }
    for notice in notices.read() {
        host::announce("notice", &notice.message);
    }
}
