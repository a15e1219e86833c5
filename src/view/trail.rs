//! The ball's trail: fading copies of it, each where it was drawn a fixed time ago.

use std::collections::VecDeque;

use bevy::prelude::*;

use super::cues::Seen;
use super::shapes::{Cut, ShapeSystems};
use super::{Light, ViewSystems, visible};
use crate::game::{Ball, Restored, Side};
use crate::settings::Settings;
use crate::ui::Theme;

pub(super) fn plugin(app: &mut App) {
    for index in 1..=GHOSTS {
        app.world_mut().spawn((
            Ghost(f32::from(index) / f32::from(GHOSTS)),
            Sprite::default(),
            Visibility::Hidden,
        ));
    }
    app.init_resource::<History>()
        .add_systems(Update, (note_ball, draw_trail).chain().after(ShapeSystems).in_set(ViewSystems))
        .add_observer(|_: On<Restored>, mut history: ResMut<History>| history.0.clear());
}

const GHOSTS: u8 = 40;
const TRAIL_SECONDS: f64 = 0.1;

/// Its place in the trail, from 0 at the ball to 1 at the tip.
#[derive(Component)]
pub(super) struct Ghost(f32);

/// When and where the ball was drawn, oldest first.
#[derive(Resource, Default)]
struct History(VecDeque<(f64, Vec2)>);

impl History {
    fn at(&self, time: f64) -> Option<Vec2> {
        let later = self.0.partition_point(|&(then, _)| then < time);
        let (&(from_time, from), &(to_time, to)) = (self.0.get(later.checked_sub(1)?)?, self.0.get(later)?);
        Some(from.lerp(to, ((time - from_time) / (to_time - from_time)) as f32))
    }
}

fn note_ball(
    time: Res<Time>,
    seen: Res<Seen>,
    ball: Single<(&Ball, &Transform), With<Cut>>,
    mut history: ResMut<History>,
) {
    let now = time.elapsed_secs_f64();
    if ball.0.velocity == Vec2::ZERO && !seen.awaits_a_point() {
        history.0.clear();
    } else if history.0.back().is_none_or(|&(then, _)| then < now) {
        history.0.push_back((now, ball.1.translation.truncate()));
    }
    while history.0.get(1).is_some_and(|&(then, _)| then < now - TRAIL_SECONDS) {
        history.0.pop_front();
    }
}

fn draw_trail(
    time: Res<Time>,
    history: Res<History>,
    theme: Res<Theme>,
    light: Res<Light>,
    settings: Res<Settings>,
    ball: Single<(&Ball, &Sprite, &Cut)>,
    mut ghosts: Query<(&Ghost, &mut Sprite, &mut Transform, &mut Visibility), Without<Ball>>,
) {
    let (ball, shape, cut) = *ball;
    let hitter = theme.sides[Side::toward(-ball.velocity.x)];
    let wanted = light.ball > 0.0 && !settings.reduced_motion;
    for (&Ghost(place), mut sprite, mut transform, mut visibility) in &mut ghosts {
        let position =
            history.at(time.elapsed_secs_f64() - TRAIL_SECONDS * f64::from(place)).filter(|_| wanted);
        visibility.set_if_neq(visible(position.is_some()));
        if let Some(position) = position {
            transform.translation = position.extend(-place);
            if sprite.image != shape.image {
                sprite.image = shape.image.clone();
            }
            sprite.custom_size = Some(cut.0 * (0.95 - 0.6 * place));
            sprite.color = theme.faded(hitter, light.ball * 0.6 * (1.0 - place));
        }
    }
}
