//! Draws the ball and the paddles, and what a swing or a spin does to them.

use bevy::prelude::*;

use super::art::{Art, Cut, Painted, paint, posed, unit};
use super::effects::Moments;
use super::{Light, Scene, Stage, ViewSystems};
use crate::game::{BALL_RADIUS, PADDLE_X, Rules, Side, Stroke};
use crate::ui::Theme;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_shapes).add_systems(Update, paint_shapes.in_set(ViewSystems));
}

/// How fast the specks go round a ball with full spin, in radians a second.
const WHIRL: f64 = 16.0;

#[derive(Component, Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Ball,
    Halo,
    /// One of the two that circle a spinning ball.
    Speck(f32),
    /// Closes on the ball as the moment to smash comes.
    Timer,
    Paddle(Side),
    /// Stands before a paddle for as long as its swing would smash.
    Swing(Side),
}

fn spawn_shapes(art: Res<Art>, mut commands: Commands) {
    commands.spawn((Shape::Ball, Cut::default()));
    commands.spawn((Shape::Halo, unit(&art.halo)));
    commands.spawn((Shape::Timer, unit(&art.ring)));
    for side in Side::ALL {
        commands.spawn((Shape::Speck(side.sign()), unit(&art.disc)));
        commands.spawn((Shape::Paddle(side), Cut::default()));
        commands.spawn((Shape::Swing(side), Cut::default()));
    }
}

fn paint_shapes(
    theme: Res<Theme>,
    light: Res<Light>,
    scene: Res<Scene>,
    moments: Res<Moments>,
    rules: Res<Rules>,
    stage: Res<Stage>,
    mut shapes: Query<(&Shape, Painted, Option<&mut Cut>)>,
) {
    let now = &scene.now;
    let (ball, smashed) = (now.ball.unwrap_or_default(), now.stroke == Stroke::Smash);
    let only_if = |shown: bool, color: Color| if shown { color } else { Color::NONE };
    let of_ball = |shown: bool, color: Color| only_if(shown && now.ball.is_some(), color);
    for (&shape, painted, cut) in &mut shapes {
        let (color, pose) = match shape {
            Shape::Ball => {
                let color = [theme.ink, theme.hot.mix(&theme.ink, 0.35), theme.dim][now.stroke as usize];
                (of_ball(true, color), posed(ball, 1.0, Vec2::ONE))
            }
            Shape::Halo => {
                let (color, size) = if smashed {
                    (theme.hot, 190.0)
                } else {
                    (theme.ink.with_alpha(0.2), 90.0 + 50.0 * light.heat)
                };
                (of_ball(smashed || theme.glow > 0.0, color), posed(ball, 0.5, Vec2::splat(size)))
            }
            Shape::Speck(end) => {
                let whirl = if light.still { 0.0 } else { (now.time * WHIRL % std::f64::consts::TAU) as f32 };
                let arm =
                    Vec2::from_angle(whirl * (now.spin * now.velocity.x).signum()) * end * 1.9 * BALL_RADIUS;
                (of_ball(now.spin.abs() > 0.2, theme.ink), posed(ball + arm, 1.0, Vec2::splat(8.0)))
            }
            Shape::Timer => {
                let side = Side::toward(now.velocity.x);
                let left = (side.sign() * (PADDLE_X - 2.0 * BALL_RADIUS) - ball.x) / now.velocity.x;
                let early = left - rules.shots.map_or(0.0, |shots| shots.window);
                let shown = stage.coached == Some(side) && now.charged[side] && left > 0.0 && early < 0.7;
                let color = if early < 0.0 { theme.hot } else { theme.ink.with_alpha(1.0 - early) };
                (of_ball(shown, color), posed(ball, 1.0, Vec2::splat(60.0 + 420.0 * early.max(0.0))))
            }
            Shape::Paddle(side) if rules.wall == Some(side) => {
                (theme.line, posed(now.paddles[side], 0.0, Vec2::ONE))
            }
            Shape::Paddle(side) => {
                let (color, struck) = (light.sides[side], moments.struck(side));
                let (color, width) = match now.swings[side] {
                    Stroke::Fumble => (light.floor.mix(&color, 0.55), 0.6),
                    _ => (color.mix(&theme.ink, struck * 0.8), 1.0 - 0.3 * struck),
                };
                (color, posed(now.paddles[side], 0.0, Vec2::new(width, 1.0 + 0.08 * struck)))
            }
            Shape::Swing(side) => {
                let at = now.paddles[side] - Vec2::X * side.sign() * 26.0;
                (only_if(now.swings[side] == Stroke::Smash, theme.hot), posed(at, 0.0, Vec2::ONE))
            }
        };
        if let Some(mut cut) = cut {
            let size = match shape {
                Shape::Paddle(side) => rules.paddle_size(side),
                Shape::Swing(side) => rules.paddle_size(side) * Vec2::new(0.45, 0.8),
                _ => Vec2::splat(2.0 * BALL_RADIUS),
            };
            cut.set_if_neq(Cut { size, radius: theme.corner * size.min_element() / 2.0, ..default() });
        }
        paint(painted, only_if(!light.hidden, color), pose);
    }
}
