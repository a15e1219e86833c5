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
    let has_arrows = page.device != Device::Mouse;
    let parts = [
        (has_arrows && page.rows.len() > 1).then(|| format!("[{along}] move")),
        (has_arrows && steps).then(|| format!("[{across}] change")),
        Some(format!("[{confirm}] select")),
        (page.layout != Layout::Title).then(|| format!("[{back}] back")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("   ")
}

fn help(page: &Page) -> &str {
    page.rows.get(page.focus).map_or("", |row| &row.help)
}

/// What a row stands on. The focus has a frame, so it needs no colour vision.
fn plate(index: usize, page: &Page, node: Node, theme: &Theme) -> impl Bundle {
    let (fill, frame) = match index == page.focus {
        true => (theme.faded(theme.sides[0], 0.24), theme.ink),
        false => (theme.panel, theme.panel),
    };
    let node = Node { border: px(2).all(), align_items: AlignItems::Center, ..node };
    (Target { row: index, step: 1 }, node, BackgroundColor(fill), BorderColor::all(frame))
}

fn sheet(root: &mut ChildSpawnerCommands, page: &Page, theme: &Theme) {
    let below = |gap: f32| Node { margin: UiRect::bottom(px(gap)), width: px(900), ..default() };
    let heading = page.accent.map_or(theme.ink, |side| theme.sides[side]);
    let block = if page.layout == Layout::Title { 24.0 } else { 8.0 };
    root.spawn((
        BlockText::new(&page.heading, block),
        ImageNode::default().with_color(heading),
        below(18.0 + block / 2.0),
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
    let wide = page.layout == Layout::Column && width > 500.0;
    root.spawn(list).with_children(|list| {
        for (index, row) in page.rows.iter().enumerate() {
            let node = Node {
                width: px(cell),
                height: px(height),
                justify_content: if wide { JustifyContent::SpaceBetween } else { JustifyContent::Center },
                padding: UiRect::horizontal(px(if wide { 20 } else { 0 })),
                ..default()
            };
            list.spawn(plate(index, page, node, theme)).with_children(|parts| {
                parts.spawn((text(&row.label, ROW_TEXT, theme.ink), TextLayout::no_wrap()));
                if wide {
                    stepper(parts, (index, row), (ROW_TEXT, 230.0), theme);
                }
            });
        }
    });

    let help_box = Node { width: px(900), height: px(50), margin: UiRect::vertical(px(14)), ..default() };
    root.spawn(centred(help(page), theme.ink, help_box));
    let footer = Node { position_type: PositionType::Absolute, bottom: px(16), ..default() };
    root.spawn(centred(&keys_line(page), theme.dim, footer));
}

/// A row's value, between arrows if it steps.
fn stepper(
    parts: &mut ChildSpawnerCommands,
    (index, row): (usize, &Row),
    (size, width): (f32, f32),
    theme: &Theme,
) {
    let words = |words: &str| (text(words.to_owned(), size, theme.sides[0]), TextLayout::no_wrap());
    if row.steps {
        let middle = Node { min_width: px(width), justify_content: JustifyContent::Center, ..default() };
        parts.spawn((
            Node::default(),
            children![
                (Target { row: index, step: -1 }, words("< ")),
                (middle, children![words(&row.value)]),
                (Target { row: index, step: 1 }, words(" >")),
            ],
        ));
    } else {
        parts.spawn(words(&row.value));
    }
}

fn bar(root: &mut ChildSpawnerCommands, page: &Page, theme: &Theme) {
    let gap = || Node { margin: UiRect::bottom(px(8)), ..default() };
    root.spawn(centred(help(page), theme.ink, gap()));
    root.spawn(Node { width: px(1220), column_gap: px(4), ..gap() }).with_children(|list| {
        for (index, row) in page.rows.iter().enumerate() {
            let node = Node {
                flex_grow: 1.0,
                height: px(62),
                flex_direction: FlexDirection::Column,
                justify_content: JustifyContent::Center,
                ..default()
            };
            list.spawn(plate(index, page, node, theme)).with_children(|parts| {
                parts.spawn((text(&row.label, SMALL, theme.ink), TextLayout::no_wrap()));
                stepper(parts, (index, row), (SMALL, 148.0), theme);
            });
        }
    });
    root.spawn(centred(&keys_line(page), theme.dim, gap()));
}
