//! Sparks, rings, shakes and pops. Each is a function of its age, so the frame rate cannot change how
//! it looks. Each fades once and none repeats, so nothing flashes.

use bevy::prelude::*;

use super::art::{Art, Painted, paint, posed, unit};
use super::cues::Cue;
use super::{Light, Scene, Stage, ViewSystems};
use crate::game::{COURT, Happened, MatchMode, Random, Restored, Side, WORLD};
use crate::ui::Theme;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Moments>()
        .add_systems(
            Update,
            (age_effects, react, make_call, throw_confetti)
                .chain()
                .after(super::set_light)
                .before(ViewSystems),
        )
        .add_systems(Update, draw_sparks.in_set(ViewSystems))
        .add_observer(clear_effects);
}

const STRUCK_SECONDS: f32 = 0.18;
const SCORED_SECONDS: f32 = 0.35;
const WASH_SECONDS: f32 = 0.9;
const CALL_SECONDS: f32 = 0.8;

/// How far past a goal line an effect may reach in a menu's preview, in court units.
const PREVIEW_MARGIN: f32 = 60.0;

/// The largest shake, in court units.
const SHAKE: f32 = 8.0;

/// A swing this near to a ball that has just left the paddle, in court units, came too late.
const JUST_MISSED: f32 = 260.0;

/// The seconds left of each effect.
#[derive(Resource, Default)]
pub(super) struct Moments {
    struck: [f32; 2],
    scored: [f32; 2],
    washed: [f32; 2],
    called: [f32; 2],
    shaken: f32,
    calls: [&'static str; 2],
}

impl Moments {
    /// From 1 as the paddle hits the ball, down to 0.
    pub(super) fn struck(&self, side: Side) -> f32 {
        (self.struck[side] / STRUCK_SECONDS).powi(2)
    }

    /// From 1 as the side scores, down to 0.
    pub(super) fn scored(&self, side: Side) -> f32 {
        (self.scored[side] / SCORED_SECONDS).powi(2)
    }

    /// The same, but slower, and with reduced motion too.
    pub(super) fn washed(&self, side: Side) -> f32 {
        (self.washed[side] / WASH_SECONDS).powi(2)
    }

    /// A word on the side's latest swing, and its opacity.
    pub(super) fn call(&self, side: Side) -> (&'static str, f32) {
        (self.calls[side], (2.0 * self.called[side] / CALL_SECONDS).min(1.0))
    }

    pub(super) fn shake(&self) -> Vec2 {
        let left = self.shaken;
        Vec2::new(ops::sin(left * 70.0), 0.5 * ops::sin(left * 53.0))
            * SHAKE
            * (left / SCORED_SECONDS).powi(2)
    }
}

/// Flies, changes size and fades.
#[derive(Component, Clone, Copy)]
pub(super) struct Spark {
    from: Vec2,
    /// All the way that it will fly, and how far it will have fallen besides.
    flight: Vec2,
    fall: f32,
    sizes: [f32; 2],
    color: Color,
    seconds: f32,
    age: f32,
}

impl Spark {
    fn new(from: Vec2, color: Color) -> Self {
        Self { from, flight: Vec2::ZERO, fall: 0.0, sizes: [12.0, 4.0], color, seconds: 0.4, age: 0.0 }
    }
}

fn clear_effects(_: On<Restored>, sparks: Query<Entity, With<Spark>>, mut commands: Commands) {
    commands.insert_resource(Moments::default());
    for spark in &sparks {
        commands.entity(spark).try_despawn();
    }
}

fn age_effects(
    scene: Res<Scene>,
    mut moments: ResMut<Moments>,
    mut sparks: Query<(Entity, &mut Spark)>,
    mut commands: Commands,
) {
    let Moments { struck, scored, washed, called, shaken, .. } = &mut *moments;
    for left in [struck, scored, washed, called].into_iter().flatten().chain([shaken]) {
        *left = (*left - scene.delta).max(0.0);
    }
    for (entity, mut spark) in &mut sparks {
        spark.age += scene.delta;
        if spark.age >= spark.seconds {
            commands.entity(entity).try_despawn();
        }
    }
}

fn react(
    mut cues: MessageReader<Cue>,
    scene: Res<Scene>,
    theme: Res<Theme>,
    light: Res<Light>,
    art: Res<Art>,
    mut moments: ResMut<Moments>,
    mut commands: Commands,
) {
    for event in cues.read() {
        let is_just_gone = |side: Side| {
            Side::toward(scene.now.velocity.x) != side
                && scene.now.ball.is_some_and(|ball| ball.distance(event.at) < JUST_MISSED)
        };
        let mut call =
            |side: Side, words| (moments.calls[side], moments.called[side]) = (words, CALL_SECONDS);
        match event.happened {
            Happened::Smash(side) => call(side, "smash!"),
            Happened::Fumble(side) | Happened::Swing(side) if !scene.now.charged[side] => {
                call(side, "no charge")
            }
            Happened::Fumble(side) => call(side, "too early"),
            Happened::Swing(side) if is_just_gone(side) && scene.now.stroke == default() => {
                call(side, "too late")
            }
            Happened::Point(side) => moments.washed[side] = WASH_SECONDS,
            _ => {}
        }
        if light.still {
            continue;
        }

        let onward = event.velocity.normalize_or_zero();
        let (count, reach, ring, color, direction) = match event.happened {
            Happened::Wall => (4, 45.0, 0.0, theme.dim, Vec2::Y * onward.y.signum()),
            Happened::Bounce(_) => (6, 70.0, 110.0, theme.ink, onward),
            Happened::Break(_) => (16, 150.0, 0.0, light.colors.accent, onward),
            Happened::Boost => (12, 220.0, 0.0, light.colors.accent, -onward),
            Happened::PortalIn => (0, 0.0, 150.0, light.colors.accent, onward),
            Happened::PortalOut => (10, 130.0, 260.0, light.colors.accent, onward),
            Happened::Trapped => (0, 0.0, 160.0, theme.ink, onward),
            Happened::Hit(side) => {
                moments.struck[side] = STRUCK_SECONDS;
                (
                    8 + (10.0 * light.heat) as u32,
                    120.0 + 100.0 * light.heat,
                    0.0,
                    light.sides[side],
                    Vec2::X * -side.sign(),
                )
            }
            Happened::Smash(_) => {
                moments.shaken = 0.7 * SCORED_SECONDS;
                (16, 340.0, 380.0, theme.hot, onward)
            }
            Happened::Point(side) => {
                (moments.scored[side], moments.shaken) = (SCORED_SECONDS, SCORED_SECONDS);
                (30, 380.0, 560.0, light.sides[side], Vec2::X * side.sign())
            }
            Happened::Serve
            | Happened::Sensed(_)
            | Happened::Swing(_)
            | Happened::Fumble(_)
            | Happened::Win(_)
            | Happened::Well => continue,
        };
        let (spark, mut random) = (Spark::new(event.at, color), Random::new(event.tick));
        // Beside a menu, a ring must stay clear of its words.
        let room =
            if light.markings { f32::INFINITY } else { COURT.x + 2.0 * (PREVIEW_MARGIN - event.at.x.abs()) };
        let ring = room.min(ring);
        if ring > 0.0 {
            commands.spawn((Spark { sizes: [ring / 8.0, ring], ..spark }, unit(&art.ring)));
        }
        for _ in 0..count {
            let heading = Vec2::from_angle(random.signed() * 1.3).rotate(direction);
            let flight = heading * reach * (0.3 + 0.7 * random.unit());
            commands.spawn(match event.happened {
                Happened::Break(_) => {
                    (Spark { flight, sizes: [20.0, 8.0], seconds: 0.6, ..spark }, unit(&default()))
                }
                _ => (Spark { flight, ..spark }, unit(&art.disc)),
            });
        }
    }
}

fn make_call(mut stage: ResMut<Stage>, mut moments: ResMut<Moments>) {
    if let Some((side, words)) = stage.call.take() {
        (moments.calls[side], moments.called[side]) = (words, CALL_SECONDS);
    }
}

fn throw_confetti(
    theme: Res<Theme>,
    light: Res<Light>,
    mode: Res<MatchMode>,
    mut stage: ResMut<Stage>,
    mut commands: Commands,
) {
    if !std::mem::take(&mut stage.confetti) || light.still || *mode == MatchMode::Backdrop {
        return;
    }
    let mut random = Random::new(0);
    for index in 0..140 {
        let (side, color) =
            (Side::ALL[index % 2], [theme.hot, theme.ink, light.sides[0], light.sides[1]][index / 2 % 4]);
        let flight = Vec2::new(-side.sign() * 520.0 * random.unit(), 350.0 + 850.0 * random.unit());
        let spark = Spark::new(WORLD / 2.0 * Vec2::new(side.sign(), -1.0), color);
        let spark =
            Spark { flight, fall: 500.0, sizes: [16.0, 12.0], seconds: 2.5 + 1.5 * random.unit(), ..spark };
        commands.spawn((spark, unit(&default())));
    }
}

fn draw_sparks(mut sparks: Query<(&Spark, Painted)>) {
    for (spark, painted) in &mut sparks {
        let left = 1.0 - spark.age / spark.seconds;
        let (flown, fallen) = (1.0 - left.powi(3), (1.0 - left).powi(2));
        let at = spark.from + spark.flight * flown - Vec2::Y * spark.fall * fallen;
        // Confetti falls in front of the veil.
        let (z, size) =
            (if spark.fall > 0.0 { 6.0 } else { -0.4 }, spark.sizes[0].lerp(spark.sizes[1], flown));
        paint(painted, spark.color.with_alpha(left), posed(at, z, Vec2::splat(size)));
    }
}
