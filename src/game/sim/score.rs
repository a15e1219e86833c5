//! Ends a tick: counts a goal, frees a trapped ball, or counts down to the serve.

use bevy::prelude::*;

use super::events::{BallSample, Happened, TickEvents};
use super::returns::served_velocity;
use super::state::PlayState;
use crate::game::{Ball, CourtEntities, Match, Phase, Rules, Side, TickSystems};
use crate::pacing::Interpolated;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(FixedUpdate, keep_score.in_set(TickSystems::Score));
}

/// A ball that no paddle has touched for this many simulated seconds is served again, unless the rules are
/// [plain](Rules::is_plain). Even the slowest shot crosses an empty court in less time.
const TRAPPED_SECONDS: f32 = 6.0;

pub(crate) fn keep_score(
    rules: Res<Rules>,
    court: Res<CourtEntities>,
    mut balls: Query<(&mut Ball, &mut Transform, &mut Interpolated)>,
    mut game: ResMut<Match>,
    mut events: ResMut<TickEvents>,
) -> Result {
    let (mut ball, mut transform, mut path) = balls.get_mut(court.ball)?;
    // The countdown gives people time to get ready, so the game speed does not scale it.
    let seconds = f64::from(rules.tick_rate.get()).recip();
    if let Phase::Countdown { seconds_left, toward } = game.phase {
        let seconds_left = seconds_left - seconds as f32;
        game.phase = Phase::Countdown { seconds_left, toward };
        if seconds_left <= 0.0 {
            game.phase = Phase::Rally;
            // The serve may start inside a piece.
            game.play.piece_state.slipping = rules.has_anti_stall();
            ball.velocity = served_velocity(&rules, &mut game, toward);
            let at = transform.translation.truncate();
            events.push(&game, Happened::Serve, BallSample { fraction: 1.0, at, velocity: ball.velocity });
        }
    } else if let Some(goal) = ball.out.take() {
        // Add a second waypoint at the same instant, so the ball is drawn up to the goal line and then at the
        // centre.
        path.pass_through(goal.fraction, Vec3::ZERO);
        (transform.translation, ball.velocity) = default();

        let scorer = Side::toward(goal.velocity.x).opposite();
        events.push(&game, Happened::Point(scorer), goal);
        game.score[scorer] += 1;
        (game.rally, game.play) = (0, game.play.carried_over());
        game.phase = if game.wins_with(0, scorer, &rules) {
            events.push(&game, Happened::Win(scorer), goal);
            Phase::Over { winner: scorer }
        } else {
            Phase::Countdown { seconds_left: rules.tuning.countdown, toward: scorer.opposite() }
        };
    } else if game.play.untouched > TRAPPED_SECONDS {
        let sample =
            BallSample { fraction: 1.0, at: transform.translation.truncate(), velocity: ball.velocity };
        path.pass_through(1.0, transform.translation);
        (transform.translation, ball.velocity) = default();
        events.push(&game, Happened::Trapped, sample);
        let piece_state = if rules.has_anti_stall() { game.play.piece_state.after_trap() } else { default() };
        (game.rally, game.play) = (0, PlayState { released: true, piece_state, ..game.play.carried_over() });
        let toward = rules.wall.map_or(Side::toward(game.random.signed()), Side::opposite);
        game.phase = Phase::Countdown { seconds_left: rules.tuning.countdown, toward };
    }
    // Plain matches are stored in the version 1 format, which has none of these timers.
    if !rules.is_plain() {
        game.play.untouched += if game.phase == Phase::Rally { rules.step() } else { 0.0 };
        game.play.clock += f64::from(rules.step());
        game.play.swings = game.play.swings.map(|left| (left - rules.step()).max(0.0));
    }
    game.tick += 1;
    game.seconds += seconds;
    Ok(())
}
