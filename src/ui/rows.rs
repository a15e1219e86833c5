//! Draws a page's rows. The focused row is dark on light, so it stands out without colour vision.

use std::ops::Range;

use bevy::prelude::*;

use super::page::{GRID_COLUMNS, Layout, Page, Row};
use super::presses::{ClickTarget, Device};
use super::{BlockText, SMALL_FONT, Theme, text};

/// The total height that a list's rows share, in canvas units. Grids and the editor have fixed row heights.
const ROWS_HEIGHT: f32 = 473.0;
const MAX_ROW_HEIGHT: f32 = 50.0;

/// Text for a row. Dark text on a light background looks thin, so a shadow of the same colour thickens it.
fn row_text(content: &str, size: f32, color: Color) -> impl Bundle + use<> {
    let shadow =
        TextShadow { offset: Vec2::X, color: if color.luminance() < 0.1 { color } else { Color::NONE } };
    (text(content.to_owned(), size, color), shadow, TextLayout::no_wrap())
}

/// The rows that are laid out in a bar along the bottom.
fn bar_indices(page: &Page) -> Range<usize> {
    match page.layout {
        Layout::Bar | Layout::Lesson => 0..page.rows.len(),
        Layout::Editor { tools } => 0..tools,
        Layout::Gallery { pictures } => pictures..page.rows.len(),
        Layout::Hidden | Layout::Title | Layout::Side | Layout::Column | Layout::Grid => 0..0,
    }
}

/// The colours of a row's background, label and value.
fn colors(index: usize, page: &Page, theme: &Theme) -> [Color; 3] {
    let has_background =
        matches!(page.layout, Layout::Grid | Layout::Gallery { .. }) || bar_indices(page).contains(&index);
    let fill = if has_background { theme.floor } else { Color::NONE };
    match (index == page.focus && !page.is_inactive, page.rows[index].is_disabled) {
        (true, false) => [theme.sides[0], theme.background, theme.background],
        (true, true) => [theme.dim, theme.background, theme.background],
        (false, false) => [fill, theme.ink, theme.sides[0]],
        (false, true) => [fill, theme.faded(theme.dim, 0.6), theme.faded(theme.dim, 0.6)],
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
    let (row, [fill, label, value]) = (&page.rows[index], colors(index, page, theme));
    let node = Node {
        align_items: AlignItems::Center,
        border_radius: BorderRadius::all(px(10.0 * theme.corner)),
        ..node
    };
    list.spawn((ClickTarget { row: index, step: 1 }, node, BackgroundColor(fill))).with_children(|parts| {
        let is_thumbnail = matches!(page.layout, Layout::Gallery { .. });
        if let Some(drawing) = row.drawing.clone().filter(|_| is_thumbnail) {
            parts.spawn((drawing, Node { overflow: Overflow::clip(), ..default() }));
        }
        // A label may begin with its key, as in "[C] Save clip", which means nothing on a touch screen.
        let without_key =
            row.label.split_once("] ").filter(|_| page.device == Device::Touch && row.label.starts_with('['));
        parts.spawn(row_text(without_key.map_or(&row.label, |(_, rest)| rest), size, label));
        if let Some(drawing) = row.drawing.clone().filter(|_| !is_thumbnail) {
            parts.spawn(drawing);
        }
        if !row.value.is_empty() {
            // The editor's column is narrow, and its values are short.
            let width_in_ems = if matches!(page.layout, Layout::Editor { .. }) { 4.4 } else { 6.8 };
            spawn_value(parts, index, row, (size, width_in_ems * size), value);
        }
        if !row.icon.is_empty() {
            parts.spawn((BlockText::new(&row.icon, 4.0), ImageNode::default().with_color(value)));
        }
    });
}

/// Spawns the rows that are not in the bottom bar, as a list or a grid.
pub(super) fn rows(parent: &mut ChildSpawnerCommands, page: &Page, theme: &Theme, width: f32) {
    let is_grid = page.layout == Layout::Grid;
    let max_height = match page.layout {
        Layout::Title => 46.0,
        Layout::Side if !page.table.is_empty() => 35.0,
        Layout::Column if page.tiles.len() > 2 => 39.0,
        Layout::Column if !page.tiles.is_empty() || !page.big_text.is_empty() => 42.0,
        _ => MAX_ROW_HEIGHT,
    };
    let listed = bar_indices(page).end..page.rows.len();
    let is_editor = matches!(page.layout, Layout::Editor { .. });
    let height = if is_editor {
        40.0
    } else if is_grid {
        42.0
    } else {
        (ROWS_HEIGHT / listed.len() as f32).floor().min(max_height)
    };
    let has_values = page.rows.iter().any(|row| !row.value.is_empty());
    let size = match page.layout {
        Layout::Title => 30.0,
        Layout::Editor { .. } => SMALL_FONT,
        _ if height < 36.0 => 22.0,
        _ => 25.0,
    };
    let padding = if is_editor { 12 } else { 20 };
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
                padding: UiRect::horizontal(px(if centred { 0 } else { padding })),
                ..default()
            };
            let is_long_key = is_grid && page.rows[index].label.len() > 1;
            spawn_row(list, page, theme, index, node, if is_long_key { SMALL_FONT } else { size });
        }
    });
}

/// Spawns the thumbnails of a gallery, which wrap in `list`.
pub(super) fn thumbnails(list: &mut ChildSpawnerCommands, page: &Page, theme: &Theme) {
    for index in 0..bar_indices(page).start {
        let node = Node {
            padding: UiRect::px(6.0, 6.0, 6.0, 2.0),
            row_gap: px(2),
            flex_direction: FlexDirection::Column,
            ..default()
        };
        spawn_row(list, page, theme, index, node, SMALL_FONT);
    }
}

/// Spawns the rows that are in the bottom bar.
pub(super) fn bar_rows(list: &mut ChildSpawnerCommands, page: &Page, theme: &Theme) {
    for index in bar_indices(page) {
        let node = Node {
            flex_basis: px(0),
            flex_grow: 1.0,
            height: px(62),
            flex_direction: FlexDirection::Column,
            justify_content: JustifyContent::Center,
            ..default()
        };
        let is_roomy = matches!(page.layout, Layout::Lesson | Layout::Gallery { .. });
        spawn_row(list, page, theme, index, node, if is_roomy { 25.0 } else { SMALL_FONT });
    }
}

/// Spawns a row's value, in font size `size`. A stepper's value goes between `<` and `>` buttons, in a box
/// that is at least `width` wide.
fn spawn_value(
    parts: &mut ChildSpawnerCommands,
    index: usize,
    row: &Row,
    (size, width): (f32, f32),
    color: Color,
) {
    let label = |content: &str| row_text(content, size, color);
    let arrow = |step, sign| {
        (
            ClickTarget { row: index, step },
            Node { padding: UiRect::horizontal(px(8)), ..default() },
            children![label(sign)],
        )
    };
    if row.is_stepper {
        let middle = Node { min_width: px(width), justify_content: JustifyContent::Center, ..default() };
        parts.spawn((
            Node::default(),
            children![arrow(-1, "<"), (middle, children![label(&row.value)]), arrow(1, ">")],
        ));
    } else {
        parts.spawn(label(&row.value));
    }
}
