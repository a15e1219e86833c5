//! Draws the court's pieces: where they are, which bricks are gone, and which fields this shot has used.

use std::f64::consts::TAU;

use bevy::prelude::*;

use super::art::{Cut, Painted, paint};
use super::surfaces::PieceStyle;
use super::{Light, Scene, ViewSystems};
use crate::game::{Collision, Court, Piece, Rules};
use crate::ui::Theme;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, (cut_pieces, paint_pieces).chain().in_set(ViewSystems));
}

/// The opacity of a piece that the ball now passes by.
const SPENT: f32 = 0.22;

/// The turns that a portal or a well is drawn to make in a second.
const WHIRL: f64 = 0.16;

/// A piece, or one brick of a row.
#[derive(Component, Clone, Copy)]
pub(super) struct Drawn {
    slot: usize,
    piece: Piece,
    style: PieceStyle,
    number: u8,
    along: f32,
}

/// A sprite is used again where it can be, so that moving one piece in the editor cuts none anew.
fn cut_pieces(
    rules: Res<Rules>,
    theme: Res<Theme>,
    mut sprites: Query<(Entity, &mut Drawn, &Cut)>,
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
        let cut = Cut { size: piece.part_size(), radius: piece.rounding().max(3.0), surface: style.surface };
        for (number, along) in piece.parts(0) {
            let drawn = Drawn { slot, piece, style, number, along };
            match spare.iter().position(|(.., old)| **old == cut) {
                Some(index) => *spare.swap_remove(index).1 = drawn,
                None => _ = commands.spawn((drawn, cut)),
            }
        }
    }
    for (entity, ..) in spare {
        commands.entity(entity).despawn();
    }
}

fn paint_pieces(
    theme: Res<Theme>,
    light: Res<Light>,
    scene: Res<Scene>,
    mut sprites: Query<(&Drawn, Painted)>,
) {
    let (now, colors) = (&scene.now, light.colors);
    let whirl = if light.still { 0.0 } else { ((now.clock * WHIRL).fract() * TAU) as f32 };
    for (&Drawn { slot, piece, style, number, along }, painted) in &mut sprites {
        let mut placing = piece.placing(now.clock, 1.0);
        placing.at += Vec2::from_angle(placing.angle) * along;
        let color = match piece.shape.info().collision {
            Collision::Deflects => colors.piece.mix(&theme.hot, 0.5 * light.heat),
            Collision::Breaks | Collision::Field | Collision::Teleports => colors.accent,
        };
        let is_used = style.fades && now.marks.has_entered(slot);
        let opacity = match () {
            () if light.hidden || now.marks.broken[slot] >> number & 1 == 1 => 0.0,
            () if is_used || now.released => SPENT,
            () => 1.0,
        };
        placing.angle -= if style.whirls { whirl } else { 0.0 };
        // With one depth each, pieces that overlap keep their order.
        let pose = placing.transform().with_translation(placing.at.extend(style.depth + 0.01 * slot as f32));
        paint(painted, color.with_alpha(opacity), pose);
    }
}
