//! Draws the court's net, walls and goal lines, and dims it behind menus. The walls glow as a rally grows.

use std::f32::consts::{FRAC_PI_2, PI};

use bevy::prelude::*;

use super::art::{RoundedBox, SharedImages, SpriteParts, paint, sprite_transform, unit_sprite};
use super::effects::EffectTimers;
use super::surfaces::Surface;
use super::{Appearance, ViewSystems};
use crate::game::{COURT, Rules, Side, WORLD};
use crate::ui::Theme;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_court).add_systems(Update, paint_court.in_set(ViewSystems));
}

const LINE_WIDTH: f32 = 6.0;
const WALL_WIDTH: f32 = 15.0;
const NET_DASHES: u8 = 19;

#[derive(Component, Clone, Copy)]
enum CourtPart {
    /// One dash of the net, centred on this y coordinate.
    Net(f32),
    /// The top wall for 1, or the bottom wall for -1.
    Wall(f32),
    /// The glow along the top (1) or bottom (-1) wall during a long rally.
    WallGlow(f32),
    /// Covers anything that sticks out past the top (1) or bottom (-1) wall.
    WallMask(f32),
    GoalLine(Side),
    /// The glow at this side's goal, after a point is conceded there or while the opponent has match point.
    GoalGlow(Side),
    /// Dims the whole court behind a menu.
    MenuDimmer,
}

fn spawn_court(art: Res<SharedImages>, mut commands: Commands) {
    let (plain, dash_spacing) = (Handle::default(), COURT.y / f32::from(NET_DASHES));
    let net = (0..NET_DASHES).map(|dash| (f32::from(dash) + 0.5) * dash_spacing - COURT.y / 2.0);
    let mut parts = vec![(CourtPart::MenuDimmer, &plain)];
    parts.extend(net.map(|y| (CourtPart::Net(y), &plain)));
    for side in Side::ALL {
        let up = side.sign();
        parts.extend([(CourtPart::WallGlow(up), &art.gradient), (CourtPart::WallMask(up), &plain)]);
        commands.spawn((CourtPart::Wall(up), RoundedBox::default()));
        parts.extend([(CourtPart::GoalLine(side), &plain), (CourtPart::GoalGlow(side), &art.gradient)]);
    }
    for (part, image) in parts {
        commands.spawn((part, unit_sprite(image), Visibility::Hidden));
    }
}

fn paint_court(
    theme: Res<Theme>,
    appearance: Res<Appearance>,
    rules: Res<Rules>,
    timers: Res<EffectTimers>,
    mut parts: Query<(&CourtPart, SpriteParts, Option<&mut RoundedBox>)>,
) {
    let (heat, half) = (appearance.heat, COURT / 2.0);
    let (floor, line) = (appearance.floor, appearance.colors.wall.mix(&theme.hot, heat));
    let (surface, width) = match Surface::solid(rules.layout.look.finish, &theme) {
        Surface::Outline => (Surface::Flat, LINE_WIDTH),
        finished => (finished, WALL_WIDTH),
    };
    let wall = RoundedBox {
        size: Vec2::new(COURT.x + 2.0 * LINE_WIDTH, width),
        radius: 3.0 * theme.corner,
        surface,
    };
    for (&part, sprite_parts, rounded_box) in &mut parts {
        if let Some(mut rounded_box) = rounded_box {
            rounded_box.set_if_neq(wall);
        }
        let turned = |angle: f32, pose: Transform| pose.with_rotation(Quat::from_rotation_z(angle));
        let (color, pose) = match part {
            CourtPart::Net(y) => {
                (floor.mix(&line, 0.45), sprite_transform(Vec2::Y * y, -7.0, Vec2::new(LINE_WIDTH, 24.0)))
            }
            CourtPart::Wall(up) => {
                (line, sprite_transform(Vec2::Y * up * (half.y + wall.size.y / 2.0), -3.0, Vec2::ONE))
            }
            CourtPart::WallGlow(up) => {
                let pose = sprite_transform(Vec2::Y * up * (half.y - 110.0), -8.0, Vec2::new(220.0, COURT.x));
                (theme.hot.with_alpha(0.3 * heat * heat * theme.glow), turned(-up * FRAC_PI_2, pose))
            }
            CourtPart::WallMask(up) => (
                theme.background,
                sprite_transform(Vec2::Y * up * (half.y + 400.0), -3.5, Vec2::new(COURT.x, 800.0)),
            ),
            CourtPart::GoalLine(side) => {
                let width = LINE_WIDTH * if appearance.match_point[side.opposite()] { 3.0 } else { 1.0 };
                let color = if appearance.match_point[side.opposite()] {
                    theme.hot
                } else {
                    floor.mix(&appearance.sides[side], 0.6)
                };
                (
                    color,
                    sprite_transform(
                        Vec2::X * side.sign() * (half.x + width / 2.0),
                        -3.1,
                        Vec2::new(width, COURT.y),
                    ),
                )
            }
            CourtPart::GoalGlow(side) => {
                let at_risk = if appearance.match_point[side.opposite()] { 0.1 } else { 0.0 };
                let (score_pop, scorer) =
                    (timers.goal_glow(side.opposite()), appearance.sides[side.opposite()]);
                let color = if score_pop > at_risk {
                    scorer.with_alpha(0.5 * score_pop)
                } else {
                    theme.hot.with_alpha(at_risk * theme.glow)
                };
                let pose = sprite_transform(
                    Vec2::X * side.sign() * (half.x - 320.0),
                    -7.9,
                    Vec2::new(640.0, COURT.y),
                );
                (color, turned([0.0, PI][side], pose))
            }
            CourtPart::MenuDimmer => (
                theme.background.with_alpha(appearance.menu_dimming),
                sprite_transform(Vec2::ZERO, 5.0, WORLD * 8.0),
            ),
        };
        paint(sprite_parts, if appearance.hidden { Color::NONE } else { color }, pose);
    }
}
