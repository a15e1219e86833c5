//! Ends a tick: counts a goal, or counts down to the serve.

use bevy::prelude::*;

use super::report::{Happened, TickEvents};
use super::returns::served_velocity;
use super::{Ball, Match, Phase, Rules, TickSystems};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(FixedUpdate, keep_score.in_set(TickSystems::Score));
}

fn keep_score(
    rules: Res<Rules>,
    (mut game, mut events): (ResMut<Match>, ResMut<TickEvents>),
    mut ball: Single<&mut Ball>,
) {
    // The countdown is for people to get ready, so the game speed leaves it alone.
    let seconds = f64::from(rules.tick_rate.get()).recip();
    if let Phase::Countdown { seconds_left, toward } = game.phase {
        let seconds_left = seconds_left - seconds as f32;
        game.phase = Phase::Countdown { seconds_left, toward };
        if seconds_left <= 0.0 {
            game.phase = Phase::Rally;
            ball.velocity = served_velocity(&rules, &mut game, toward);
            events.push(&game, Happened::Serve, Vec2::ZERO, ball.velocity);
        }
    } else if let Some(Happened::Point(scorer)) = events.0.last().map(|event| event.happened) {
        game.score[scorer] += 1;
        game.rally = 0;
        game.phase = if game.wins_with(0, scorer, &rules) {
            events.push(&game, Happened::Win(scorer), Vec2::ZERO, Vec2::ZERO);
            Phase::Over { winner: scorer }
        } else {
            Phase::Countdown { seconds_left: rules.tuning.countdown, toward: scorer.opposite() }
        };
    }
    game.tick += 1;
    game.seconds += seconds;
}
