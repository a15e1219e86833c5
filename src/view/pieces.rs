//! Draws the court's pieces: where they are, which bricks are gone, and which boosters and portals the
//! current shot has used up.

use std::f64::consts::TAU;

use bevy::prelude::*;

use super::art::{RoundedBox, SpriteParts, paint};
use super::surfaces::PieceStyle;
use super::{Appearance, Scene, ViewSystems};
use crate::game::{Collision, Court, Piece, Rules};
use crate::ui::Theme;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, (sync_piece_sprites, paint_pieces).chain().in_set(ViewSystems));
}

/// The opacity of a piece that currently has no effect on the ball.
const INACTIVE_OPACITY: f32 = 0.22;

/// How fast the image of a portal or a well rotates, in turns per second.
const TURNS_PER_SECOND: f64 = 0.16;

/// The sprite of a piece, or of one brick in a row.
#[derive(Component, Clone, Copy)]
pub(super) struct PieceSprite {
    slot: usize,
    piece: Piece,
    style: PieceStyle,
    /// The brick's index in its row.
    index_in_row: u8,
    /// The brick's offset from the piece's centre, along the piece's own x axis.
    offset: f32,
}

/// Updates the sprites when the court or the theme changes. Sprites are reused where possible, so that moving
/// a piece in the editor rasterizes nothing.
fn sync_piece_sprites(
    rules: Res<Rules>,
    theme: Res<Theme>,
    mut sprites: Query<(Entity, &mut PieceSprite, &RoundedBox)>,
    mut shown: Local<Court>,
    mut commands: Commands,
) {
    let court = rules.layout;
    if std::mem::replace(&mut *shown, court) == court && !theme.is_changed() {
        return;
    }
    let mut spare = Vec::from_iter(&mut sprites);
    for (slot, piece) in court.slots() {
        let style = PieceStyle::of(piece.shape, slot, &court, &theme);
        let rounded_box =
            RoundedBox { size: piece.part_size(), radius: piece.rounding().max(3.0), surface: style.surface };
        for (index_in_row, offset) in piece.parts(0) {
            let piece_sprite = PieceSprite { slot, piece, style, index_in_row, offset };
            match spare.iter().position(|(.., old)| **old == rounded_box) {
                Some(index) => *spare.swap_remove(index).1 = piece_sprite,
                None => _ = commands.spawn((piece_sprite, rounded_box)),
            }
        }
    }
    for (entity, ..) in spare {
        commands.entity(entity).despawn();
    }
}

fn paint_pieces(
    theme: Res<Theme>,
    appearance: Res<Appearance>,
    scene: Res<Scene>,
    mut sprites: Query<(&PieceSprite, SpriteParts)>,
) {
    let (now, colors) = (&scene.now, appearance.colors);
    let rotation =
        if appearance.reduced_motion { 0.0 } else { ((now.clock * TURNS_PER_SECOND).fract() * TAU) as f32 };
    for (&PieceSprite { slot, piece, style, index_in_row, offset }, sprite_parts) in &mut sprites {
        let mut placing = piece.placement(now.clock, 1.0);
        placing.at += Vec2::from_angle(placing.angle) * offset;
        let color = match piece.shape.info().collision {
            Collision::Deflects => colors.piece.mix(&theme.hot, 0.5 * appearance.heat),
            Collision::Breaks | Collision::Field | Collision::Teleports => colors.accent,
        };
        let is_used = style.fades && now.piece_state.has_entered(slot);
        let opacity = match () {
            () if appearance.hidden || now.piece_state.broken[slot] >> index_in_row & 1 == 1 => 0.0,
            () if is_used || now.released => INACTIVE_OPACITY,
            () => 1.0,
        };
        placing.angle -= if style.rotates { rotation } else { 0.0 };
        // Each slot has its own depth, so that overlapping pieces keep their order.
        let pose = placing.transform().with_translation(placing.at.extend(style.depth + 0.01 * slot as f32));
        paint(sprite_parts, color.with_alpha(opacity), pose);
    }
}
