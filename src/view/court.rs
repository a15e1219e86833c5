//! Draws the court: its net, walls and goal lines, and how they heat up as a rally grows.

use std::f32::consts::{FRAC_PI_2, PI};

use bevy::prelude::*;

use super::art::{Art, Cut, Painted, paint, posed, unit};
use super::effects::Moments;
use super::surfaces::Surface;
use super::{Light, ViewSystems};
use crate::game::{COURT, Rules, Side, WORLD};
use crate::ui::Theme;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_court).add_systems(Update, paint_court.in_set(ViewSystems));
}

const LINE_WIDTH: f32 = 6.0;
const WALL_WIDTH: f32 = 15.0;
const NET_DASHES: u8 = 19;

#[derive(Component, Clone, Copy)]
enum Part {
    Net(f32),
    /// With 1 for the top and -1 for the bottom.
    Wall(f32),
    Glow(f32),
    /// Hides what reaches past a wall.
    Surround(f32),
    GoalLine(Side),
    /// The light that spreads from a goal.
    Wash(Side),
    /// Dims it all behind a menu.
    Veil,
}

fn spawn_court(art: Res<Art>, mut commands: Commands) {
    let (plain, pitch) = (Handle::default(), COURT.y / f32::from(NET_DASHES));
    let net = (0..NET_DASHES).map(|dash| (f32::from(dash) + 0.5) * pitch - COURT.y / 2.0);
    let mut parts = vec![(Part::Veil, &plain)];
    parts.extend(net.map(|y| (Part::Net(y), &plain)));
    for side in Side::ALL {
        let up = side.sign();
        parts.extend([(Part::Glow(up), &art.wash), (Part::Surround(up), &plain)]);
        commands.spawn((Part::Wall(up), Cut::default()));
        parts.extend([(Part::GoalLine(side), &plain), (Part::Wash(side), &art.wash)]);
    }
    for (part, image) in parts {
        commands.spawn((part, unit(image), Visibility::Hidden));
    }
}

fn paint_court(
    theme: Res<Theme>,
    light: Res<Light>,
    rules: Res<Rules>,
    moments: Res<Moments>,
    mut parts: Query<(&Part, Painted, Option<&mut Cut>)>,
) {
    let (heat, half) = (light.heat, COURT / 2.0);
    let (floor, line) = (light.floor, light.colors.wall.mix(&theme.hot, heat));
    let (surface, width) = match Surface::solid(rules.layout.look.finish, &theme) {
        Surface::Outline => (Surface::Flat, LINE_WIDTH),
        finished => (finished, WALL_WIDTH),
    };
    let wall =
        Cut { size: Vec2::new(COURT.x + 2.0 * LINE_WIDTH, width), radius: 3.0 * theme.corner, surface };
    for (&part, painted, cut) in &mut parts {
        if let Some(mut cut) = cut {
            cut.set_if_neq(wall);
        }
        let turned = |angle: f32, pose: Transform| pose.with_rotation(Quat::from_rotation_z(angle));
        let (color, pose) = match part {
            Part::Net(y) => (floor.mix(&line, 0.45), posed(Vec2::Y * y, -7.0, Vec2::new(LINE_WIDTH, 24.0))),
            Part::Wall(up) => (line, posed(Vec2::Y * up * (half.y + wall.size.y / 2.0), -3.0, Vec2::ONE)),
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
            Part::Veil => (theme.background.with_alpha(light.veil), posed(Vec2::ZERO, 5.0, WORLD * 8.0)),
        };
        paint(painted, if light.hidden { Color::NONE } else { color }, pose);
    }
}
