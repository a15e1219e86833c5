//! Draws the ball and the paddles, with their spin and swing indicators.

use bevy::prelude::*;

use super::art::{RoundedBox, SharedImages, SpriteParts, paint, sprite_transform, unit_sprite};
use super::effects::EffectTimers;
use super::{Appearance, HudState, Scene, ViewSystems};
use crate::game::{BALL_RADIUS, PADDLE_X, Rules, Side, Stroke};
use crate::ui::Theme;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_shapes).add_systems(Update, paint_shapes.in_set(ViewSystems));
}

/// How fast the specks go round a ball with full spin, in radians a second.
const SPECK_SPEED: f64 = 16.0;

#[derive(Component, Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Ball,
    Halo,
    /// One of the two specks that circle a spinning ball on opposite sides: 1 or -1.
    Speck(f32),
    /// A ring that shrinks onto the ball as the moment to smash approaches, for a player who is learning to
    /// smash.
    SmashTimer,
    Paddle(Side),
    /// A bar in front of a paddle, shown for as long as the paddle's swing would smash.
    Swing(Side),
}

fn spawn_shapes(art: Res<SharedImages>, mut commands: Commands) {
    commands.spawn((Shape::Ball, RoundedBox::default()));
    commands.spawn((Shape::Halo, unit_sprite(&art.halo)));
    commands.spawn((Shape::SmashTimer, unit_sprite(&art.ring)));
    for side in Side::ALL {
        commands.spawn((Shape::Speck(side.sign()), unit_sprite(&art.disc)));
        commands.spawn((Shape::Paddle(side), RoundedBox::default()));
        commands.spawn((Shape::Swing(side), RoundedBox::default()));
    }
}

fn paint_shapes(
    theme: Res<Theme>,
    appearance: Res<Appearance>,
    scene: Res<Scene>,
    timers: Res<EffectTimers>,
    rules: Res<Rules>,
    hud_state: Res<HudState>,
    mut shapes: Query<(&Shape, SpriteParts, Option<&mut RoundedBox>)>,
) {
    let now = &scene.now;
    let (ball, smashed) = (now.ball.unwrap_or_default(), now.stroke == Stroke::Smash);
    let only_if = |shown: bool, color: Color| if shown { color } else { Color::NONE };
    let of_ball = |shown: bool, color: Color| only_if(shown && now.ball.is_some(), color);
    for (&shape, sprite_parts, rounded_box) in &mut shapes {
        let (color, pose) = match shape {
            Shape::Ball => {
                let color = [theme.ink, theme.hot.mix(&theme.ink, 0.35), theme.dim][now.stroke as usize];
                (of_ball(true, color), sprite_transform(ball, 1.0, Vec2::ONE))
            }
            Shape::Halo => {
                let (color, size) = if smashed {
                    (theme.hot, 190.0)
                } else {
                    (theme.ink.with_alpha(0.2), 90.0 + 50.0 * appearance.heat)
                };
                (of_ball(smashed || theme.glow > 0.0, color), sprite_transform(ball, 0.5, Vec2::splat(size)))
            }
            Shape::Speck(end) => {
                let rotation = if appearance.reduced_motion {
                    0.0
                } else {
                    (now.time * SPECK_SPEED % std::f64::consts::TAU) as f32
                };
                let arm = Vec2::from_angle(rotation * (now.spin * now.velocity.x).signum())
                    * end
                    * 1.9
                    * BALL_RADIUS;
                (
                    of_ball(now.spin.abs() > 0.2, theme.ink),
                    sprite_transform(ball + arm, 1.0, Vec2::splat(8.0)),
                )
            }
            Shape::SmashTimer => {
                let side = Side::toward(now.velocity.x);
                let left = (side.sign() * (PADDLE_X - 2.0 * BALL_RADIUS) - ball.x) / now.velocity.x;
                let early = left - rules.shots.map_or(0.0, |shots| shots.window);
                let shown =
                    hud_state.smash_hint_side == Some(side) && now.charged[side] && left > 0.0 && early < 0.7;
                let color = if early < 0.0 { theme.hot } else { theme.ink.with_alpha(1.0 - early) };
                (
                    of_ball(shown, color),
                    sprite_transform(ball, 1.0, Vec2::splat(60.0 + 420.0 * early.max(0.0))),
                )
            }
            Shape::Paddle(side) if rules.wall == Some(side) => {
                (theme.line, sprite_transform(now.paddles[side], 0.0, Vec2::ONE))
            }
            Shape::Paddle(side) => {
                let (color, paddle_hit) = (appearance.sides[side], timers.paddle_hit(side));
                let (color, width) = match now.swings[side] {
                    Stroke::Fumble => (appearance.floor.mix(&color, 0.55), 0.6),
                    _ => (color.mix(&theme.ink, paddle_hit * 0.8), 1.0 - 0.3 * paddle_hit),
                };
                (color, sprite_transform(now.paddles[side], 0.0, Vec2::new(width, 1.0 + 0.08 * paddle_hit)))
            }
            Shape::Swing(side) => {
                let at = now.paddles[side] - Vec2::X * side.sign() * 26.0;
                (only_if(now.swings[side] == Stroke::Smash, theme.hot), sprite_transform(at, 0.0, Vec2::ONE))
            }
        };
        if let Some(mut rounded_box) = rounded_box {
            let size = match shape {
                Shape::Paddle(side) => rules.paddle_size(side),
                Shape::Swing(side) => rules.paddle_size(side) * Vec2::new(0.45, 0.8),
                _ => Vec2::splat(2.0 * BALL_RADIUS),
            };
            rounded_box.set_if_neq(RoundedBox {
                size,
                radius: theme.corner * size.min_element() / 2.0,
                ..default()
            });
        }
        paint(sprite_parts, only_if(!appearance.hidden, color), pose);
    }
}
