//! Draws the menu's page, anew whenever it differs from the one on screen.

use bevy::prelude::*;

use super::menu::{GRID_COLUMNS, Layout, Menu, Page, Row};
use super::presses::{Device, Target};
use super::{BlockText, DrawSystems, SMALL, Theme, canvas, text};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(PostUpdate, draw_page.in_set(DrawSystems));
}

const ROW_TEXT: f32 = 24.0;

/// The page on screen.
#[derive(Component)]
pub(super) struct Drawn(Page);

pub(super) fn draw_page(
    menu: Res<Menu>,
    theme: Res<Theme>,
    drawn: Option<Single<(Entity, &Drawn)>>,
    mut commands: Commands,
) {
    let page = &menu.page;
    if let Some((entity, drawn)) = drawn.as_deref() {
        if drawn.0 == *page && !theme.is_changed() {
            return;
        }
        commands.entity(*entity).despawn();
    }
    let justify_content =
        if page.layout == Layout::Bar { JustifyContent::End } else { JustifyContent::Center };
    let root = Node { justify_content, ..canvas() };
    commands.spawn((Drawn(page.clone()), root, GlobalZIndex(1))).with_children(|root| match page.layout {
        Layout::Hidden => {}
        Layout::Bar => bar(root, page, &theme),
        Layout::Title | Layout::Column | Layout::Grid => sheet(root, page, &theme),
    });
}

fn centred(words: &str, color: Color, node: Node) -> impl Bundle {
    (text(words, SMALL, color), TextLayout::new(Justify::Center, LineBreak::WordOrCharacter), node)
}

fn keys_line(page: &Page) -> String {
    let steps = page.rows.iter().any(|row| row.steps);
    let (along, across) = match page.layout {
        Layout::Bar => ("Left/Right", "Up/Down"),
        Layout::Grid => ("Arrows", ""),
        _ => ("Up/Down", "Left/Right"),
    };
    let (confirm, back) = match page.device {
        Device::Keyboard => ("Enter", "Esc"),
        Device::Gamepad => ("A", "B"),
        Device::Mouse => ("Click", "Right click"),
    };
    let parts = [
        (page.rows.len() > 1).then(|| format!("[{along}] move")),
        steps.then(|| format!("[{across}] change")),
        Some(format!("[{confirm}] select")),
        (page.layout != Layout::Title).then(|| format!("[{back}] back")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("   ")
}

fn help(page: &Page) -> &str {
    page.rows.get(page.focus).map_or("", |row| &row.help)
}

/// The fill, label and value colours of a row. The focus is inverted, so it needs no colour vision.
fn colors(focused: bool, theme: &Theme) -> (Color, Color, Color) {
    match focused {
        true => (theme.ink, theme.background, theme.background),
        false => (theme.panel, theme.ink, theme.sides[0]),
    }
}

fn sheet(root: &mut ChildSpawnerCommands, page: &Page, theme: &Theme) {
    let below = |gap: f32| Node { margin: UiRect::bottom(px(gap)), max_width: px(900), ..default() };
    let heading = page.accent.map_or(theme.ink, |side| theme.sides[side]);
    let block = if page.layout == Layout::Title { 24.0 } else { 8.0 };
    root.spawn((
        BlockText::new(&page.heading, block),
        ImageNode::default().with_color(heading),
        below(12.0 + block),
    ));
    if !page.figure.is_empty() {
        root.spawn((
            BlockText::new(&page.figure, 14.0),
            ImageNode::default().with_color(theme.ink),
            below(24.0),
        ));
    }
    if !page.lines.is_empty() {
        root.spawn(centred(&page.lines.join("\n"), theme.dim, below(20.0)));
    }

    let (width, cell) = match page.layout {
        Layout::Title => (340.0, 340.0),
        Layout::Grid => (GRID_COLUMNS as f32 * 80.0, 76.0),
        _ if page.rows.iter().all(|row| row.value.is_empty()) => (420.0, 420.0),
        _ => (760.0, 760.0),
    };
    let list =
        Node { width: px(width), flex_wrap: FlexWrap::Wrap, row_gap: px(4), column_gap: px(3), ..default() };
    let height = if page.rows.len() > 9 && page.layout != Layout::Grid { 36.0 } else { 42.0 };
    root.spawn(list).with_children(|list| {
        for (index, row) in page.rows.iter().enumerate() {
            let node =
                Node { width: px(cell), height: px(height), align_items: AlignItems::Center, ..default() };
            sheet_row(
                list,
                (index, row),
                node,
                colors(index == page.focus, theme),
                width > 500.0 && page.layout == Layout::Column,
            );
        }
    });

    let help_box = Node { width: px(900), height: px(50), margin: UiRect::vertical(px(14)), ..default() };
    root.spawn(centred(help(page), theme.ink, help_box));
    let footer = Node { position_type: PositionType::Absolute, bottom: px(16), ..default() };
    root.spawn(centred(&keys_line(page), theme.dim, footer));
}

fn sheet_row(
    list: &mut ChildSpawnerCommands,
    (index, row): (usize, &Row),
    node: Node,
    (fill, label, value): (Color, Color, Color),
    wide: bool,
) {
    let node = match wide {
        true => Node {
            justify_content: JustifyContent::SpaceBetween,
            padding: UiRect::horizontal(px(22)),
            ..node
        },
        false => Node { justify_content: JustifyContent::Center, ..node },
    };
    list.spawn((Target { row: index, step: 1 }, node, BackgroundColor(fill))).with_children(|parts| {
        parts.spawn((text(&row.label, ROW_TEXT, label), TextLayout::no_wrap()));
        if wide {
            parts
                .spawn(Node::default())
                .with_children(|parts| stepper(parts, (index, row), ROW_TEXT, value, 230.0));
        }
    });
}

/// A row's value, between arrows if it steps.
fn stepper(
    parts: &mut ChildSpawnerCommands,
    (index, row): (usize, &Row),
    size: f32,
    color: Color,
    width: f32,
) {
    let arrow = |parts: &mut ChildSpawnerCommands, words: &str, step: i32| {
        if row.steps {
            parts.spawn((Target { row: index, step }, text(words, size, color), TextLayout::no_wrap()));
        }
    };
    arrow(parts, "< ", -1);
    let node = Node {
        min_width: px(if row.steps { width } else { 0.0 }),
        justify_content: JustifyContent::Center,
        ..default()
    };
    parts.spawn((node, children![(text(&row.value, size, color), TextLayout::no_wrap())]));
    arrow(parts, " >", 1);
}

fn bar(root: &mut ChildSpawnerCommands, page: &Page, theme: &Theme) {
    let gap = || Node { margin: UiRect::bottom(px(6)), ..default() };
    root.spawn(centred(help(page), theme.ink, gap()));
    root.spawn(Node { width: px(1220), column_gap: px(4), ..gap() }).with_children(|list| {
        for (index, row) in page.rows.iter().enumerate() {
            let (fill, label, value) = colors(index == page.focus, theme);
            let node = Node {
                flex_grow: 1.0,
                height: px(58),
                flex_direction: FlexDirection::Column,
                align_items: AlignItems::Center,
                justify_content: JustifyContent::Center,
                ..default()
            };
            list.spawn((Target { row: index, step: 1 }, node, BackgroundColor(fill))).with_children(
                |parts| {
                    parts.spawn((text(&row.label, SMALL, label), TextLayout::no_wrap()));
                    parts
                        .spawn(Node::default())
                        .with_children(|parts| stepper(parts, (index, row), SMALL, value, 148.0));
                },
            );
        }
    });
    root.spawn(centred(&keys_line(page), theme.dim, gap()));
}
