//! The fixed-size canvas that the UI is laid out on, and helpers for text.

use std::collections::HashSet;

use bevy::prelude::*;
use bevy::text::{FontAtlasSet, TextLayoutInfo};
use bevy::window::PrimaryWindow;

/// The UI is laid out on a canvas of this size, which is scaled to fit the window.
pub(crate) const CANVAS: Vec2 = Vec2::new(1280.0, 720.0);

/// The smallest font size, in canvas units. It is 10 pixels in the smallest window.
pub(crate) const SMALL_FONT: f32 = 20.0;

/// Physical pixels per canvas unit.
#[derive(Resource, PartialEq)]
pub(crate) struct PixelScale(pub(crate) f32);

/// While this resource exists, [`PixelScale`] ignores the window's size. Exporting a clip sets its own scale.
#[derive(Resource)]
pub(crate) struct PixelScaleLock;

/// The systems in `PostUpdate` that turn this frame's state into UI nodes.
#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct DrawSystems;

/// Scales the UI so that the whole canvas fits in the window.
pub(super) fn fit_canvas(
    window: Single<&Window, With<PrimaryWindow>>,
    mut pixels: ResMut<PixelScale>,
    mut scale: ResMut<UiScale>,
) {
    let fit = (window.physical_size().as_vec2() / CANVAS).min_element();
    // A minimised window has a size of zero.
    if fit > 0.0 {
        pixels.set_if_neq(PixelScale(fit));
        scale.reborrow().map_unchanged(|scale| &mut scale.0).set_if_neq(fit / window.scale_factor());
    }
}

/// Converts `position` from logical pixels of the window to canvas units.
pub(crate) fn on_canvas(window: &Window, position: Vec2) -> Vec2 {
    (position - window.size() / 2.0) / (window.size() / CANVAS).min_element() + CANVAS / 2.0
}

/// Bevy makes a font atlas for every font size in pixels and never frees them, so each new window size would
/// leak memory.
pub(super) fn drop_unused_font_atlases(mut atlases: If<ResMut<FontAtlasSet>>, texts: Query<&TextLayoutInfo>) {
    let glyphs = texts.iter().flat_map(|text| &text.glyphs);
    let in_use: HashSet<_> = glyphs.map(|glyph| glyph.atlas_info.texture).collect();
    atlases.retain(|_, pages| pages.iter().any(|page| in_use.contains(&page.texture.id())));
}

/// A root node that covers the canvas, in the middle of the window, and stacks its children.
pub(crate) fn canvas() -> Node {
    Node {
        position_type: PositionType::Absolute,
        width: px(CANVAS.x),
        height: px(CANVAS.y),
        left: percent(50),
        top: percent(50),
        margin: UiRect::px(-CANVAS.x / 2.0, 0.0, -CANVAS.y / 2.0, 0.0),
        flex_direction: FlexDirection::Column,
        align_items: AlignItems::Center,
        ..default()
    }
}

pub(crate) fn text(content: impl Into<String>, size: f32, color: Color) -> impl Bundle {
    (Text::new(content), TextFont { font_size: FontSize::Px(size), ..default() }, TextColor(color))
}

/// Sets the text only if it differs, because any change makes Bevy lay it out again.
pub(crate) fn set_text(text: &mut Mut<Text>, content: &str) {
    if text.0 != content {
        content.clone_into(&mut text.0);
    }
}

pub(crate) fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Prepares a name for display: hyphens and underscores become spaces, and characters that the font lacks are
/// transliterated.
pub(crate) fn readable(name: &str) -> String {
    let spell = |letter: char| match letter {
        '-' | '_' => " ".into(),
        ..='\u{17f}' => letter.to_string(),
        _ => deunicode::deunicode_char(letter).unwrap_or("?").into(),
    };
    name.chars().map(spell).collect()
}

/// The item `step` places after `current` in `all`, wrapping around at either end. Counts from the first item
/// if `current` is not in `all`.
pub(crate) fn cycled<T: PartialEq + Clone>(all: &[T], current: &T, step: i32) -> T {
    let index = all.iter().position(|item| item == current).unwrap_or(0);
    all[(index as i32 + step).rem_euclid(all.len() as i32) as usize].clone()
}
