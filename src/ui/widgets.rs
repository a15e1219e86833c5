//! Draws the menu's page, respawning its UI nodes whenever the page or the theme changes.

use bevy::prelude::*;

use super::menu::Menu;
use super::page::{Layout, Page};
use super::presses::Device;
use super::rows::{bar_rows, rows, thumbnails};
use super::taps::PAUSE_BUTTON;
use super::{BlockText, CANVAS, DrawSystems, SMALL_FONT, Theme, canvas, text};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(PostUpdate, draw_page.in_set(DrawSystems).before(super::lettering::draw_lettering));
}

/// The part of the canvas where the court is shown beside a `Title` or `Side` page.
pub(crate) const PREVIEW_AREA: Rect = Rect { min: Vec2::new(560.0, 96.0), max: Vec2::new(1216.0, 465.0) };

/// The part of the canvas where the court is shown in the court editor.
pub(crate) const EDITOR_AREA: Rect = Rect { min: Vec2::new(354.0, 66.0), max: Vec2::new(1250.0, 570.0) };

/// The part of the canvas where a lesson's animation is shown.
pub(crate) const STAGE_AREA: Rect = Rect { min: Vec2::new(200.0, 104.0), max: Vec2::new(1080.0, 464.0) };

/// On the menu's root node: the page that it was spawned from.
#[derive(Component)]
pub(super) struct DrawnPage(Page);

pub(super) fn draw_page(
    menu: Res<Menu>,
    theme: Res<Theme>,
    drawn: Option<Single<(Entity, &DrawnPage)>>,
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
    commands.spawn((DrawnPage(page.clone()), root, GlobalZIndex(1))).with_children(|root| {
        match page.layout {
            Layout::Hidden if page.device == Device::Touch => pause_button(root, &theme),
            Layout::Hidden => {}
            Layout::Bar => bar_page(root, page, &theme),
            Layout::Editor { .. } => editor_page(root, page, &theme),
            Layout::Gallery { .. } => gallery_page(root, page, &theme),
            Layout::Lesson => lesson_page(root, page, &theme),
            Layout::Title | Layout::Side => side_page(root, page, &theme),
            Layout::Column | Layout::Grid => card_page(root, page, &theme),
        }
    });
}

fn pause_button(root: &mut ChildSpawnerCommands, theme: &Theme) {
    let Rect { min, .. } = PAUSE_BUTTON;
    let centred =
        Node { height: px(PAUSE_BUTTON.height()), justify_content: JustifyContent::Center, ..hstack(0.0) };
    let node = placed(min.x, min.y, PAUSE_BUTTON.width(), centred);
    let icon = lettering(&["##.##"; 5].join("\n"), 8.0, theme.dim, default());
    root.spawn((node, children![icon]));
}

fn paragraph(content: &str, color: Color, justify: Justify, node: Node) -> impl Bundle + use<> {
    (text(content.to_owned(), SMALL_FONT, color), TextLayout::new(justify, LineBreak::WordOrCharacter), node)
}

/// Text or a picture drawn as [`BlockText`]. `block` is the side length of one block, in canvas units.
fn lettering(content: &str, block: f32, color: Color, margin: UiRect) -> impl Bundle {
    (BlockText::new(content, block), ImageNode::default().with_color(color), Node { margin, ..default() })
}

fn vstack(gap: f32, align_items: AlignItems) -> Node {
    Node { flex_direction: FlexDirection::Column, row_gap: px(gap), align_items, ..default() }
}

/// Positions `node` absolutely, in canvas units.
fn placed(left: f32, top: f32, width: f32, node: Node) -> Node {
    Node { position_type: PositionType::Absolute, left: px(left), top: px(top), width: px(width), ..node }
}

/// The footer's list of controls, for the device that was used last.
fn controls_hint(page: &Page) -> String {
    let has_stepper = page.rows.iter().any(|row| row.is_stepper);
    let (along, across) = match page.layout {
        Layout::Bar | Layout::Lesson => ("Left/Right", "Up/Down"),
        Layout::Grid | Layout::Gallery { .. } => ("Arrows", ""),
        Layout::Editor { .. } => ("Arrows", "Left/Right"),
        _ => ("Up/Down", "Left/Right"),
    };
    let (confirm, back) = match page.device {
        _ if page.is_inactive => return String::new(),
        Device::Keyboard => ("Enter", "Esc"),
        Device::Gamepad => ("A", "B"),
        Device::Mouse => ("Click", "Right click"),
        Device::Touch => return String::new(),
    };
    let has_arrows = page.device != Device::Mouse;
    let parts = [
        (has_arrows && page.rows.len() > 1).then(|| format!("[{along}] move")),
        (has_arrows && has_stepper).then(|| format!("[{across}] change")),
        Some(format!("[{confirm}] select")),
        (page.layout != Layout::Title).then(|| format!("[{back}] back")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("       ")
}

fn footer(page: &Page, theme: &Theme) -> impl Bundle {
    let node = Node { position_type: PositionType::Absolute, bottom: px(12), ..default() };
    paragraph(&controls_hint(page), theme.dim, Justify::Center, node)
}

/// The focused row's help text.
fn help(page: &Page) -> &str {
    page.rows.get(page.focus).map_or("", |row| &row.help)
}

/// The page's tiles (labelled values) as one line of text, for layouts with no room for boxes.
fn tiles_line(page: &Page) -> String {
    Vec::from_iter(page.tiles.iter().map(|(label, value)| format!("{label} {value}"))).join("        ")
}

fn hstack(gap: f32) -> Node {
    Node { column_gap: px(gap), align_items: AlignItems::Center, ..default() }
}

fn portraits(parent: &mut ChildSpawnerCommands, page: &Page, block: f32) {
    for (picture, color) in &page.portraits {
        parent.spawn(lettering(picture, block, *color, default()));
    }
}

fn badges(parent: &mut ChildSpawnerCommands, page: &Page) {
    if page.badges.is_empty() {
        return;
    }
    parent.spawn(vstack(2.0, AlignItems::Start)).with_children(|list| {
        for (picture, content, color) in &page.badges {
            let label = (text(content.clone(), SMALL_FONT, *color), TextLayout::no_wrap());
            list.spawn((hstack(12.0), children![picture.clone(), label]));
        }
    });
}

fn table(parent: &mut ChildSpawnerCommands, page: &Page, theme: &Theme, width: f32) {
    if page.table.is_empty() {
        return;
    }
    let node = Node {
        width: px(width),
        margin: UiRect::top(px(12)),
        padding: UiRect::axes(px(20), px(8)),
        border_radius: BorderRadius::all(px(10.0 * theme.corner)),
        ..vstack(2.0, AlignItems::Stretch)
    };
    parent.spawn((node, BackgroundColor(theme.panel))).with_children(|list| {
        for ([first, middle, last], color) in &page.table {
            let cell = |content: &String, color, node| {
                (text(content.clone(), SMALL_FONT, color), TextLayout::no_wrap(), node)
            };
            let cells = children![
                cell(first, *color, Node { width: percent(55), ..default() }),
                cell(middle, theme.dim, Node { flex_grow: 1.0, ..default() }),
                cell(last, *color, default()),
            ];
            list.spawn((Node::default(), cells));
        }
    });
}

/// Draws the rows down the left. The court shows on the right, with no text over it.
fn side_page(root: &mut ChildSpawnerCommands, page: &Page, theme: &Theme) {
    root.spawn(placed(64.0, PREVIEW_AREA.min.y, 448.0, vstack(0.0, AlignItems::Start))).with_children(
        |column| {
            let gap = UiRect::px(20.0, 0.0, 0.0, 30.0);
            if page.layout == Layout::Title {
                column
                    .spawn(Node {
                        margin: gap,
                        column_gap: px(22),
                        align_items: AlignItems::Center,
                        ..default()
                    })
                    .with_children(|logo| {
                        let paddle = |side: usize, offset: f32| {
                            let border_radius = BorderRadius::all(px(6.0 * theme.corner));
                            let node = Node { width: px(12), height: px(56), border_radius, ..default() };
                            (Node { top: px(offset), ..node }, BackgroundColor(theme.sides[side]))
                        };
                        logo.spawn(paddle(0, 17.0));
                        logo.spawn(lettering(&page.heading, 17.0, theme.ink, default()));
                        logo.spawn(paddle(1, -17.0));
                    });
            } else {
                let block = if page.heading.len() > 11 { 6.0 } else { 7.0 };
                column.spawn(lettering(&page.heading, block, theme.ink, gap));
            }
            rows(column, page, theme, 448.0);
            table(column, page, theme, 448.0);
        },
    );

    let aside = Node { column_gap: px(24), align_items: AlignItems::Start, ..default() };
    root.spawn(placed(PREVIEW_AREA.min.x, PREVIEW_AREA.max.y + 24.0, PREVIEW_AREA.width(), aside))
        .with_children(|aside| {
            let accent = page.accent.unwrap_or(theme.ink);
            portraits(aside, page, 14.0);
            aside
                .spawn(Node { flex_basis: px(0), flex_grow: 1.0, ..vstack(6.0, AlignItems::Start) })
                .with_children(|column| {
                    if !page.big_text.is_empty() {
                        column.spawn(lettering(&page.big_text, 6.0, accent, UiRect::bottom(px(6))));
                    }
                    column.spawn((
                        text(
                            help(page),
                            if page.badges.is_empty() && page.chart.is_none() { 24.0 } else { SMALL_FONT },
                            theme.ink,
                        ),
                        TextLayout::linebreak(LineBreak::WordOrCharacter),
                    ));
                    badges(column, page);
                    if let Some(chart) = &page.chart {
                        column.spawn(chart.clone());
                    }
                    column.spawn(paragraph(&page.lines.join("\n"), theme.dim, Justify::Left, default()));
                });
        });
    let above = placed(PREVIEW_AREA.min.x, PREVIEW_AREA.min.y - 44.0, PREVIEW_AREA.width(), default());
    root.spawn(paragraph(&tiles_line(page), theme.dim, Justify::Center, above));
    root.spawn(footer(page, theme));
}

/// Draws the court editor. The big text and the tiles go above the court. Below the court goes the page's
/// first line of text, or the focused row's help if the page has no lines.
fn editor_page(root: &mut ChildSpawnerCommands, page: &Page, theme: &Theme) {
    root.spawn(placed(18.0, 44.0, 320.0, vstack(0.0, AlignItems::Start))).with_children(|column| {
        column.spawn(lettering(&page.heading, 4.0, theme.ink, UiRect::px(12.0, 0.0, 0.0, 14.0)));
        rows(column, page, theme, 320.0);
    });
    let apart = Node { justify_content: JustifyContent::SpaceBetween, ..default() };
    root.spawn((
        placed(EDITOR_AREA.min.x, 31.0, EDITOR_AREA.width(), apart),
        children![text(&page.big_text, SMALL_FONT, theme.ink), text(tiles_line(page), SMALL_FONT, theme.dim)],
    ));
    let content = page.lines.first().map_or(help(page), String::as_str);
    let under = placed(30.0, EDITOR_AREA.max.y + 16.0, 1220.0, default());
    root.spawn(paragraph(content, page.accent.unwrap_or(theme.ink), Justify::Center, under));
    root.spawn(placed(30.0, EDITOR_AREA.max.y + 48.0, 1220.0, Node { column_gap: px(6), ..default() }))
        .with_children(|list| bar_rows(list, page, theme));
    root.spawn(footer(page, theme));
}

/// Draws the heading at the top of a page that fills the canvas, and its rows along the bottom.
fn full_page_frame(root: &mut ChildSpawnerCommands, page: &Page, theme: &Theme) {
    let centred = || Node { justify_content: JustifyContent::Center, column_gap: px(8), ..default() };
    let heading = lettering(&page.heading, 7.0, theme.ink, default());
    root.spawn((placed(0.0, 50.0, CANVAS.x, centred()), children![heading]));
    root.spawn(placed(STAGE_AREA.min.x, 610.0, STAGE_AREA.width(), centred()))
        .with_children(|list| bar_rows(list, page, theme));
    root.spawn(footer(page, theme));
}

fn gallery_page(root: &mut ChildSpawnerCommands, page: &Page, theme: &Theme) {
    full_page_frame(root, page, theme);
    let wrapping = Node { flex_wrap: FlexWrap::Wrap, row_gap: px(8), column_gap: px(8), ..default() };
    root.spawn(placed(32.0, 104.0, 1240.0, wrapping)).with_children(|list| thumbnails(list, page, theme));
}

/// Draws a lesson's text. The screen draws the animation, in [`STAGE_AREA`].
fn lesson_page(root: &mut ChildSpawnerCommands, page: &Page, theme: &Theme) {
    full_page_frame(root, page, theme);
    root.spawn((
        placed(90.0, STAGE_AREA.max.y + 22.0, 1100.0, default()),
        text(page.lines.join("\n"), 28.0, theme.ink),
        TextLayout::justify(Justify::Center),
    ));
}

/// Draws an opaque card in the middle, in front of the court.
fn card_page(root: &mut ChildSpawnerCommands, page: &Page, theme: &Theme) {
    let accent = page.accent.unwrap_or(theme.ink);
    let is_wide = page.layout == Layout::Grid || page.rows.iter().any(|row| !row.value.is_empty());
    let width = if is_wide || !page.lines.is_empty() { 840.0 } else { 560.0 };
    let node = Node {
        padding: UiRect::px(32.0, 32.0, 24.0, 10.0),
        margin: UiRect::bottom(px(8)),
        border: px(2).all(),
        border_radius: BorderRadius::all(px(18.0 * theme.corner)),
        ..vstack(if page.tiles.len() > 2 { 10.0 } else { 16.0 }, AlignItems::Center)
    };
    let frame = BorderColor::all(page.accent.unwrap_or(theme.line));
    root.spawn((node, BackgroundColor(theme.panel), frame)).with_children(|card| {
        let has_several_portraits = page.portraits.len() > 1;
        card.spawn(hstack(24.0)).with_children(|head| {
            if !has_several_portraits {
                portraits(head, page, 6.0);
            }
            head.spawn(lettering(&page.heading, 7.0, accent, default()));
        });
        if has_several_portraits {
            card.spawn(Node { margin: UiRect::vertical(px(16)), ..hstack(14.0) })
                .with_children(|row| portraits(row, page, 10.0));
        }
        if !page.big_text.is_empty() {
            card.spawn(hstack(48.0)).with_children(|middle| {
                let [left, right] = page.score_names.clone().map(|name| text(name, 25.0, theme.ink));
                let score = lettering(&page.big_text, 11.0, theme.ink, UiRect::vertical(px(8)));
                middle.spawn((hstack(16.0), children![left, score, right]));
                badges(middle, page);
            });
        }
        if !page.tiles.is_empty() {
            card.spawn(Node { width: px(width), column_gap: px(8), ..default() })
                .with_children(|row| tiles(row, page, theme));
        }
        if !page.lines.is_empty() {
            let node = Node { width: px(width), ..default() };
            card.spawn(paragraph(&page.lines.join("\n"), theme.ink, Justify::Center, node));
        }
        rows(card, page, theme, if is_wide { width } else { 440.0 });
        let help_height = if page.tiles.len() > 2 { 26 } else { 48 };
        let node = Node { width: px(width), height: px(help_height), top: px(-4), ..default() };
        card.spawn(paragraph(help(page), theme.dim, Justify::Center, node));
    });
    root.spawn(footer(page, theme));
}

/// Draws each of the page's tiles: a box with a large value above its label.
fn tiles(row: &mut ChildSpawnerCommands, page: &Page, theme: &Theme) {
    let is_one_short_value = matches!(&page.tiles[..], [(_, only)] if only.len() < 8);
    let size = if is_one_short_value && page.layout != Layout::Grid { 72.0 } else { 36.0 };
    let border_radius = BorderRadius::all(px(10.0 * theme.corner));
    for (label, value) in &page.tiles {
        let node = Node {
            flex_basis: px(0),
            flex_grow: 1.0,
            padding: px(8).all(),
            border_radius,
            ..vstack(0.0, AlignItems::Center)
        };
        let label = paragraph(label, theme.dim, Justify::Center, default());
        let contents = children![text(value.clone(), size, theme.ink), label];
        row.spawn((node, BackgroundColor(theme.background), contents));
    }
}

/// Draws the rows side by side along the bottom.
fn bar_page(root: &mut ChildSpawnerCommands, page: &Page, theme: &Theme) {
    let gap = || Node { margin: UiRect::bottom(px(8)), ..default() };
    root.spawn(paragraph(help(page), theme.ink, Justify::Center, gap()));
    root.spawn(Node { width: px(1220), column_gap: px(6), ..gap() })
        .with_children(|list| bar_rows(list, page, theme));
    root.spawn(paragraph(&controls_hint(page), theme.dim, Justify::Center, gap()));
}
