//! Draws a page's rows. The focused one is dark on light, so it needs no colour vision.

use bevy::prelude::*;

use super::menu::{GRID_COLUMNS, Layout, Page, Row};
use super::presses::Target;
use super::{BlockText, SMALL, Theme, text};

/// The height that a page's rows share, and the most that one takes.
const ROWS_HEIGHT: f32 = 480.0;
const TALLEST: f32 = 50.0;

/// Dark letters on a light plate come out thin, so each is drawn twice.
fn lettered(words: &str, size: f32, color: Color) -> impl Bundle + use<> {
    let shadow =
        TextShadow { offset: Vec2::X, color: if color.luminance() < 0.1 { color } else { Color::NONE } };
    (text(words.to_owned(), size, color), shadow, TextLayout::no_wrap())
}

/// How many rows, from the first, are in a bar along the bottom.
fn side_by_side(page: &Page) -> usize {
    match page.layout {
        Layout::Bar => page.rows.len(),
        Layout::Desk { tools } => tools,
        _ => 0,
    }
}

/// The colours of a row's plate, its label and its value.
fn colors(index: usize, page: &Page, theme: &Theme) -> [Color; 3] {
    let has_plate = page.layout == Layout::Grid || index < side_by_side(page);
    let plate = if has_plate { theme.floor } else { Color::NONE };
    match (index == page.focus, page.rows[index].closed) {
        (true, false) => [theme.sides[0], theme.background, theme.background],
        (true, true) => [theme.dim, theme.background, theme.background],
        (false, false) => [plate, theme.ink, theme.sides[0]],
        (false, true) => [plate, theme.faded(theme.dim, 0.6), theme.faded(theme.dim, 0.6)],
    }
}

fn spawn_row(
    list: &mut ChildSpawnerCommands,
    page: &Page,
    theme: &Theme,
    index: usize,
    node: Node,
    size: f32,
) {
    let (row, [plate, label, value]) = (&page.rows[index], colors(index, page, theme));
    let node = Node {
        align_items: AlignItems::Center,
        border_radius: BorderRadius::all(px(10.0 * theme.corner)),
        ..node
    };
    list.spawn((Target { row: index, step: 1 }, node, BackgroundColor(plate))).with_children(|parts| {
        parts.spawn(lettered(&row.label, size, label));
        if !row.value.is_empty() {
            // The editor's column is narrow, and its values are short.
            let letters = if matches!(page.layout, Layout::Desk { .. }) { 4.6 } else { 6.8 };
            stepper(parts, index, row, (size, letters * size), value);
        }
        if !row.icon.is_empty() {
            parts.spawn((BlockText::new(&row.icon, 4.0), ImageNode::default().with_color(value)));
        }
    });
}

pub(super) fn rows(parent: &mut ChildSpawnerCommands, page: &Page, theme: &Theme, width: f32) {
    let is_grid = page.layout == Layout::Grid;
    let tallest = match page.layout {
        Layout::Title => 46.0,
        Layout::Side if !page.table.is_empty() => 35.0,
        Layout::Column if page.tiles.len() > 2 => 39.0,
        Layout::Column if !page.tiles.is_empty() => 42.0,
        _ => TALLEST,
    };
    let (listed, is_desk) = (side_by_side(page)..page.rows.len(), matches!(page.layout, Layout::Desk { .. }));
    let height =
        if is_grid || is_desk { 42.0 } else { (ROWS_HEIGHT / listed.len() as f32).floor().min(tallest) };
    let has_values = page.rows.iter().any(|row| !row.value.is_empty());
    let size = match page.layout {
        Layout::Title => 30.0,
        _ if height < 36.0 || is_desk => 22.0,
        _ => 25.0,
    };
    let centred = is_grid || page.layout == Layout::Column && !has_values;
    let gap = px(if is_grid { 4 } else { 0 });
    let list =
        Node { width: px(width), flex_wrap: FlexWrap::Wrap, row_gap: gap, column_gap: gap, ..default() };
    parent.spawn(list).with_children(|list| {
        for index in listed {
            let node = Node {
                width: px(if is_grid { width / GRID_COLUMNS as f32 - 4.0 } else { width }),
                height: px(height),
                justify_content: if centred { JustifyContent::Center } else { JustifyContent::SpaceBetween },
                padding: UiRect::horizontal(px(if centred {
                    0
                } else if is_desk {
                    12
                } else {
                    20
                })),
                ..default()
            };
            spawn_row(list, page, theme, index, node, size);
        }
    });
}

pub(super) fn bar_rows(list: &mut ChildSpawnerCommands, page: &Page, theme: &Theme) {
    for index in 0..side_by_side(page) {
        let node = Node {
            flex_basis: px(0),
            flex_grow: 1.0,
            height: px(62),
            flex_direction: FlexDirection::Column,
            justify_content: JustifyContent::Center,
            ..default()
        };
        spawn_row(list, page, theme, index, node, SMALL);
    }
}

/// A row's value, between arrows if it steps.
fn stepper(
    parts: &mut ChildSpawnerCommands,
    index: usize,
    row: &Row,
    (size, width): (f32, f32),
    color: Color,
) {
    let words = |words: &str| lettered(words, size, color);
    let arrow = |step, sign| {
        (
            Target { row: index, step },
            Node { padding: UiRect::horizontal(px(8)), ..default() },
            children![words(sign)],
        )
    };
    if row.steps {
        let middle = Node { min_width: px(width), justify_content: JustifyContent::Center, ..default() };
        parts.spawn((
            Node::default(),
            children![arrow(-1, "<"), (middle, children![words(&row.value)]), arrow(1, ">")],
        ));
    } else {
        parts.spawn(words(&row.value));
    }
}
