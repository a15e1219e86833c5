//! Sparks, rings, confetti, camera shake and other short effects.
//!
//! Each effect is a function of its age, so it looks the same at any frame rate. Each fades once and never
//! repeats, so nothing flashes.

use bevy::prelude::*;

use super::art::{SharedImages, SpriteParts, paint, sprite_transform, unit_sprite};
use super::cues::Cue;
use super::{Appearance, HudState, Scene, ViewSystems};
use crate::game::{COURT, Happened, MatchMode, Random, Restored, Side, WORLD};
use crate::session::swings::SwingJudge;
use crate::ui::Theme;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<EffectTimers>()
        .add_systems(
            Update,
            (age_effects, start_effects, show_requested_callout, throw_confetti)
                .chain()
                .after(super::update_appearance)
                .before(ViewSystems),
        )
        .add_systems(Update, draw_particles.in_set(ViewSystems))
        .add_observer(clear_effects);
}

const PADDLE_HIT_SECONDS: f32 = 0.18;
const SCORE_POP_SECONDS: f32 = 0.35;
const GOAL_GLOW_SECONDS: f32 = 0.9;
/// How long a callout is shown. A callout is a short on-screen message for one player, such as "smash!".
const CALLOUT_SECONDS: f32 = 0.8;

/// How far past a goal line a ring may reach while a menu is shown in place of the HUD, in court units.
/// Sparks are not limited.
const PREVIEW_MARGIN: f32 = 60.0;

/// The largest shake, in court units.
const MAX_SHAKE: f32 = 8.0;

/// The seconds left of each timed effect. The arrays are indexed by side.
#[derive(Resource, Default)]
pub(super) struct EffectTimers {
    paddle_hit: [f32; 2],
    score_pop: [f32; 2],
    goal_glow: [f32; 2],
    callout: [f32; 2],
    shake: f32,
    /// The text of each side's latest callout.
    callout_text: [&'static str; 2],
    swings: SwingJudge,
}

impl EffectTimers {
    /// The strength of the paddle's squash: 1 as it hits the ball, fading to 0.
    pub(super) fn paddle_hit(&self, side: Side) -> f32 {
        (self.paddle_hit[side] / PADDLE_HIT_SECONDS).powi(2)
    }

    /// How much the score's digits are enlarged: 1 as `side` scores, fading to 0.
    pub(super) fn score_pop(&self, side: Side) -> f32 {
        (self.score_pop[side] / SCORE_POP_SECONDS).powi(2)
    }

    /// The strength of the glow in the goal that `side` scored in: 1 as `side` scores, fading slowly to 0.
    /// The glow is shown even when the reduced motion setting is on.
    pub(super) fn goal_glow(&self, side: Side) -> f32 {
        (self.goal_glow[side] / GOAL_GLOW_SECONDS).powi(2)
    }

    /// The side's latest callout, such as "too early", and its opacity.
    pub(super) fn callout(&self, side: Side) -> (&'static str, f32) {
        (self.callout_text[side], (2.0 * self.callout[side] / CALLOUT_SECONDS).min(1.0))
    }

    /// The camera's offset, in court units.
    pub(super) fn shake(&self) -> Vec2 {
        let left = self.shake;
        Vec2::new(ops::sin(left * 70.0), 0.5 * ops::sin(left * 53.0))
            * MAX_SHAKE
            * (left / SCORE_POP_SECONDS).powi(2)
    }
}

/// A particle that moves, changes size and fades: a spark, a ring or a piece of confetti.
#[derive(Component, Clone, Copy)]
pub(super) struct Particle {
    from: Vec2,
    /// The displacement over the particle's lifetime, not counting `fall`.
    displacement: Vec2,
    /// How far the particle falls over its lifetime.
    fall: f32,
    /// The size at the start and at the end.
    sizes: [f32; 2],
    color: Color,
    /// The lifetime.
    seconds: f32,
    age: f32,
}

impl Particle {
    fn new(from: Vec2, color: Color) -> Self {
        Self { from, displacement: Vec2::ZERO, fall: 0.0, sizes: [12.0, 4.0], color, seconds: 0.4, age: 0.0 }
    }
}

fn clear_effects(_: On<Restored>, particles: Query<Entity, With<Particle>>, mut commands: Commands) {
    commands.insert_resource(EffectTimers::default());
    for particle in &particles {
        commands.entity(particle).try_despawn();
    }
}

fn age_effects(
    scene: Res<Scene>,
    mut timers: ResMut<EffectTimers>,
    mut particles: Query<(Entity, &mut Particle)>,
    mut commands: Commands,
) {
    let EffectTimers { paddle_hit, score_pop, goal_glow, callout, shake, .. } = &mut *timers;
    for left in [paddle_hit, score_pop, goal_glow, callout].into_iter().flatten().chain([shake]) {
        *left = (*left - scene.delta).max(0.0);
    }
    for (entity, mut particle) in &mut particles {
        particle.age += scene.delta;
        if particle.age >= particle.seconds {
            commands.entity(entity).try_despawn();
        }
    }
}

fn start_effects(
    mut cues: MessageReader<Cue>,
    scene: Res<Scene>,
    theme: Res<Theme>,
    appearance: Res<Appearance>,
    art: Res<SharedImages>,
    mut timers: ResMut<EffectTimers>,
    mut commands: Commands,
) {
    for event in cues.read() {
        let mistimed = timers.swings.judge(event);
        let mut call = |side: Side, message| {
            (timers.callout_text[side], timers.callout[side]) = (message, CALLOUT_SECONDS)
        };
        match event.happened {
            Happened::Smash(side) => call(side, "smash!"),
            Happened::Fumble(side) | Happened::Swing(side) if !scene.now.charged[side] => {
                call(side, "no charge")
            }
            _ if let Some((side, timing)) = mistimed => call(side, timing.name()),
            Happened::Point(side) => timers.goal_glow[side] = GOAL_GLOW_SECONDS,
            _ => {}
        }
        if appearance.reduced_motion {
            continue;
        }

        let onward = event.velocity.normalize_or_zero();
        let (count, reach, ring, color, direction) = match event.happened {
            Happened::Wall => (4, 45.0, 0.0, theme.dim, Vec2::Y * onward.y.signum()),
            Happened::Bounce(_) => (6, 70.0, 110.0, theme.ink, onward),
            Happened::Break(_) => (16, 150.0, 0.0, appearance.colors.accent, onward),
            Happened::Boost => (12, 220.0, 0.0, appearance.colors.accent, -onward),
            Happened::PortalIn => (0, 0.0, 150.0, appearance.colors.accent, onward),
            Happened::PortalOut => (10, 130.0, 260.0, appearance.colors.accent, onward),
            Happened::Trapped => (0, 0.0, 160.0, theme.ink, onward),
            Happened::Hit(side) => {
                timers.paddle_hit[side] = PADDLE_HIT_SECONDS;
                (
                    8 + (10.0 * appearance.heat) as u32,
                    120.0 + 100.0 * appearance.heat,
                    0.0,
                    appearance.sides[side],
                    Vec2::X * -side.sign(),
                )
            }
            Happened::Smash(_) => {
                timers.shake = 0.7 * SCORE_POP_SECONDS;
                (16, 340.0, 380.0, theme.hot, onward)
            }
            Happened::Point(side) => {
                (timers.score_pop[side], timers.shake) = (SCORE_POP_SECONDS, SCORE_POP_SECONDS);
                (30, 380.0, 560.0, appearance.sides[side], Vec2::X * side.sign())
            }
            Happened::Serve
            | Happened::Sensed(_)
            | Happened::Swing(_)
            | Happened::Fumble(_)
            | Happened::Win(_)
            | Happened::Well => continue,
        };
        let (particle, mut random) = (Particle::new(event.at, color), Random::new(event.tick));
        // While a menu is shown in place of the HUD, a ring must stay clear of the menu's text.
        let max_ring = if appearance.show_hud {
            f32::INFINITY
        } else {
            COURT.x + 2.0 * (PREVIEW_MARGIN - event.at.x.abs())
        };
        let ring = max_ring.min(ring);
        if ring > 0.0 {
            commands.spawn((Particle { sizes: [ring / 8.0, ring], ..particle }, unit_sprite(&art.ring)));
        }
        for _ in 0..count {
            let heading = Vec2::from_angle(random.signed() * 1.3).rotate(direction);
            let displacement = heading * reach * (0.3 + 0.7 * random.unit());
            commands.spawn(match event.happened {
                Happened::Break(_) => (
                    Particle { displacement, sizes: [20.0, 8.0], seconds: 0.6, ..particle },
                    unit_sprite(&default()),
                ),
                _ => (Particle { displacement, ..particle }, unit_sprite(&art.disc)),
            });
        }
    }
}

fn show_requested_callout(mut hud_state: ResMut<HudState>, mut timers: ResMut<EffectTimers>) {
    if let Some((side, message)) = hud_state.callout.take() {
        (timers.callout_text[side], timers.callout[side]) = (message, CALLOUT_SECONDS);
    }
}

fn throw_confetti(
    theme: Res<Theme>,
    appearance: Res<Appearance>,
    mode: Res<MatchMode>,
    mut hud_state: ResMut<HudState>,
    mut commands: Commands,
) {
    if !std::mem::take(&mut hud_state.confetti) || appearance.reduced_motion || *mode == MatchMode::Backdrop {
        return;
    }
    let mut random = Random::new(0);
    for index in 0..140 {
        let (side, color) = (
            Side::ALL[index % 2],
            [theme.hot, theme.ink, appearance.sides[0], appearance.sides[1]][index / 2 % 4],
        );
        let displacement = Vec2::new(-side.sign() * 520.0 * random.unit(), 350.0 + 850.0 * random.unit());
        let particle = Particle::new(WORLD / 2.0 * Vec2::new(side.sign(), -1.0), color);
        let particle = Particle {
            displacement,
            fall: 500.0,
            sizes: [16.0, 12.0],
            seconds: 2.5 + 1.5 * random.unit(),
            ..particle
        };
        commands.spawn((particle, unit_sprite(&default())));
    }
}

fn draw_particles(mut particles: Query<(&Particle, SpriteParts)>) {
    for (particle, sprite_parts) in &mut particles {
        let left = 1.0 - particle.age / particle.seconds;
        let (flown, fallen) = (1.0 - left.powi(3), (1.0 - left).powi(2));
        let at = particle.from + particle.displacement * flown - Vec2::Y * particle.fall * fallen;
        // Confetti falls in front of the sprite that dims the court behind a menu.
        let (z, size) =
            (if particle.fall > 0.0 { 6.0 } else { -0.4 }, particle.sizes[0].lerp(particle.sizes[1], flown));
        paint(sprite_parts, particle.color.with_alpha(left), sprite_transform(at, z, Vec2::splat(size)));
    }
}
