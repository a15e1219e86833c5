//! Flashes, sparks, shakes and pops. Each is a function of its age, so the frame rate cannot
//! change how it looks.

use bevy::prelude::*;

use super::cues::Cue;
use super::{Light, ViewSystems};
use crate::game::{Court, Driver, Happened, Random, Restored, Side};
use crate::settings::Settings;
use crate::ui::Theme;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Moments>()
        .add_systems(Update, (age_effects, react).chain().before(ViewSystems))
        .add_systems(Update, draw_sparks.in_set(ViewSystems))
        .add_observer(clear_effects);
}

const STRUCK_SECONDS: f32 = 0.18;
const SCORED_SECONDS: f32 = 0.35;
const SPARK_SECONDS: f32 = 0.4;

/// The largest shake, in court units.
const SHAKE: f32 = 7.0;

/// The seconds left of each side's effects.
#[derive(Resource, Default)]
pub(super) struct Moments {
    struck: [f32; 2],
    scored: [f32; 2],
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

    pub(super) fn shake(&self) -> Vec2 {
        let left = self.scored[0].max(self.scored[1]);
        Vec2::new(ops::sin(left * 70.0), 0.5 * ops::sin(left * 53.0))
            * SHAKE
            * (left / SCORED_SECONDS).powi(2)
    }
}

#[derive(Component)]
pub(super) struct Spark {
    from: Vec2,
    /// All the way that it will fly.
    flight: Vec2,
    color: Color,
    age: f32,
}

fn clear_effects(_: On<Restored>, sparks: Query<Entity, With<Spark>>, mut commands: Commands) {
    commands.insert_resource(Moments::default());
    for spark in &sparks {
        commands.entity(spark).try_despawn();
    }
}

fn age_effects(
    time: Res<Time>,
    mut moments: ResMut<Moments>,
    mut sparks: Query<(Entity, &mut Spark)>,
    mut commands: Commands,
) {
    let Moments { struck, scored } = &mut *moments;
    for left in struck.iter_mut().chain(scored) {
        *left = (*left - time.delta_secs()).max(0.0);
    }
    for (entity, mut spark) in &mut sparks {
        spark.age += time.delta_secs();
        if spark.age >= SPARK_SECONDS {
            commands.entity(entity).try_despawn();
        }
    }
}

fn react(
    mut events: MessageReader<Cue>,
    settings: Res<Settings>,
    theme: Res<Theme>,
    driver: Res<Driver>,
    mut moments: ResMut<Moments>,
    mut commands: Commands,
) {
    for event in events.read().filter(|_| !settings.reduced_motion) {
        let (count, reach, color, direction) = match event.happened {
            Happened::Wall => (4, 45.0, theme.dim, Vec2::Y * event.velocity.y.signum()),
            Happened::Bounce(_) => (6, 60.0, theme.dim, event.velocity.normalize_or_zero()),
            Happened::Hit(side) => {
                moments.struck[side] = STRUCK_SECONDS;
                (10, 120.0, theme.sides[side], Vec2::X * -side.sign())
            }
            Happened::Point(side) => {
                // A match behind a menu does not shake it.
                moments.scored[side] = if *driver == Driver::Backdrop { 0.0 } else { SCORED_SECONDS };
                (26, 260.0, theme.sides[side], Vec2::X * side.sign())
            }
            Happened::Serve | Happened::Sensed(_) | Happened::Win(_) => continue,
        };
        let mut random = Random::new(event.tick);
        for _ in 0..count {
            let heading = Vec2::from_angle(random.signed() * 1.3).rotate(direction);
            let flight = heading * reach * (0.3 + 0.7 * random.unit());
            commands.spawn((Spark { from: event.at, flight, color, age: 0.0 }, Sprite::default()));
        }
    }
}

fn draw_sparks(
    theme: Res<Theme>,
    light: Res<Light>,
    court: Res<Court>,
    shapes: Query<&Sprite, Without<Spark>>,
    mut sparks: Query<(&Spark, &mut Sprite, &mut Transform)>,
) {
    let Ok(ball) = shapes.get(court.ball) else { return };
    for (spark, mut sprite, mut transform) in &mut sparks {
        let left = 1.0 - spark.age / SPARK_SECONDS;
        transform.translation = (spark.from + spark.flight * (1.0 - left.powi(3))).extend(-1.5);
        sprite.image = ball.image.clone();
        sprite.custom_size = Some(Vec2::splat(4.0 + 8.0 * left));
        sprite.color = theme.faded(spark.color, left * light.court);
    }
}
