//! Draws the court: its floor, lines and pieces, and how it heats up as a rally grows.

use std::f32::consts::{FRAC_PI_2, PI};

use bevy::prelude::*;

use super::art::{Art, Cut, Painted, paint, posed, unit};
use super::effects::Moments;
use super::{Light, Scene, ViewSystems};
use crate::game::{COURT, Court, Piece, Rules, Side, WORLD};
use crate::ui::Theme;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_court)
        .add_systems(Update, (spawn_pieces, paint_court).chain().in_set(ViewSystems));
}

const LINE_WIDTH: f32 = 6.0;
const NET_DASHES: u8 = 19;

#[derive(Component, Clone, Copy)]
enum Part {
    Floor,
    Net(f32),
    Circle,
    /// With 1 for the top and -1 for the bottom.
    Wall(f32),
    Glow(f32),
    /// Hides what reaches past a wall.
    Surround(f32),
    GoalLine(Side),
    /// The light that spreads from a goal.
    Wash(Side),
    Piece(Piece),
    /// Dims it all behind a menu.
    Veil,
}

fn spawn_court(art: Res<Art>, mut commands: Commands) {
    let (plain, pitch) = (Handle::default(), COURT.y / f32::from(NET_DASHES));
    let net = (0..NET_DASHES).map(|dash| (f32::from(dash) + 0.5) * pitch - COURT.y / 2.0);
    let mut parts = vec![(Part::Floor, &plain), (Part::Circle, &art.ring), (Part::Veil, &plain)];
    parts.extend(net.map(|y| (Part::Net(y), &plain)));
    for side in Side::ALL {
        let up = side.sign();
        parts.extend([(Part::Wall(up), &plain), (Part::Glow(up), &art.wash), (Part::Surround(up), &plain)]);
        parts.extend([(Part::GoalLine(side), &plain), (Part::Wash(side), &art.wash)]);
    }
    for (part, image) in parts {
        commands.spawn((part, unit(image), Visibility::Hidden));
    }
}

fn spawn_pieces(
    rules: Res<Rules>,
    parts: Query<(Entity, &Part), With<Cut>>,
    mut shown: Local<Court>,
    mut commands: Commands,
) {
    if std::mem::replace(&mut *shown, rules.layout) != rules.layout {
        parts.iter().for_each(|(entity, _)| commands.entity(entity).despawn());
        for piece in rules.layout.pieces() {
            commands.spawn((
                Part::Piece(piece),
                Cut { size: piece.size(), radius: piece.rounding().max(3.0), fill: 0.16 },
            ));
        }
    }
}

fn paint_court(
    theme: Res<Theme>,
    light: Res<Light>,
    scene: Res<Scene>,
    moments: Res<Moments>,
    mut parts: Query<(&Part, Painted)>,
) {
    let (heat, half) = (light.heat, COURT / 2.0);
    let (line, wall_width) = (theme.line.mix(&theme.hot, heat), LINE_WIDTH * (1.0 + heat));
    let floor = light.floor;
    for (&part, painted) in &mut parts {
        let turned = |angle: f32, pose: Transform| pose.with_rotation(Quat::from_rotation_z(angle));
        let (color, pose) = match part {
            Part::Floor => (floor, posed(Vec2::ZERO, -9.0, COURT)),
            Part::Net(y) => (floor.mix(&line, 0.55), posed(Vec2::Y * y, -7.0, Vec2::new(LINE_WIDTH, 24.0))),
            Part::Circle => {
                (floor.mix(&line, 0.3).with_alpha(theme.glow), posed(Vec2::ZERO, -7.5, Vec2::splat(230.0)))
            }
            Part::Wall(up) => {
                let size = Vec2::new(COURT.x + 2.0 * LINE_WIDTH, wall_width);
                (line, posed(Vec2::Y * up * (half.y + wall_width / 2.0), -3.0, size))
            }
            Part::Glow(up) => {
                let pose = posed(Vec2::Y * up * (half.y - 110.0), -8.0, Vec2::new(220.0, COURT.x));
                (theme.hot.with_alpha(0.3 * heat * heat * theme.glow), turned(-up * FRAC_PI_2, pose))
            }
            Part::Surround(up) => {
                (theme.background, posed(Vec2::Y * up * (half.y + 400.0), -3.5, Vec2::new(COURT.x, 800.0)))
            }
            Part::GoalLine(side) => {
                let width = LINE_WIDTH * if light.match_point[side.opposite()] { 3.0 } else { 1.0 };
                let color = if light.match_point[side.opposite()] {
                    theme.hot
                } else {
                    floor.mix(&light.sides[side], 0.6)
                };
                (
                    color,
                    posed(Vec2::X * side.sign() * (half.x + width / 2.0), -3.1, Vec2::new(width, COURT.y)),
                )
            }
            Part::Wash(side) => {
                let at_risk = if light.match_point[side.opposite()] { 0.1 } else { 0.0 };
                let (scored, scorer) = (moments.washed(side.opposite()), light.sides[side.opposite()]);
                let color = if scored > at_risk {
                    scorer.with_alpha(0.5 * scored)
                } else {
                    theme.hot.with_alpha(at_risk * theme.glow)
                };
                let pose = posed(Vec2::X * side.sign() * (half.x - 320.0), -7.9, Vec2::new(640.0, COURT.y));
                (color, turned([0.0, PI][side], pose))
            }
            Part::Piece(piece) => {
                let pose = piece.placing(scene.now.clock, 1.0).transform();
                (theme.dim.mix(&theme.hot, heat), pose.with_translation(pose.translation.with_z(-4.0)))
            }
            Part::Veil => (theme.background.with_alpha(light.veil), posed(Vec2::ZERO, 5.0, WORLD * 8.0)),
        };
        paint(painted, if light.hidden { Color::NONE } else { color }, pose);
    }
}
