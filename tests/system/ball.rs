//! Ball physics, tested for bugs that are common in other games: tunnelling, sticking and losing speed.

use bevy::prelude::*;
use pong::{Player, Side, Snapshot};
use rand::prelude::*;

use crate::harness::{Game, SIDES, at_rate};

#[test]
fn a_fast_ball_never_passes_a_moving_paddle_and_a_return_never_scores() {
    let mut random = SmallRng::seed_from_u64(1);
    for rate in [10, 17, 30, 60, 64, 120, 144, 240, 500, 1000] {
        let mut game = Game::served(at_rate(rate));
        let (served, rules) = (Snapshot::take(game.world()), game.rules());
        for shot in 0..1000 {
            served.restore(game.world_mut());
            let side = SIDES[shot % 2];
            let mirror = Vec2::new(game.paddle(side).x.signum(), 1.0);
            let velocity = Vec2::from_angle(random.random_range(-1.0..1.0)) * 2.0 * rules.top_speed();
            let (seconds, push) = (random.random_range(0.001..0.06), random.random_range(-1.0..1.0));
            let paddle_y = random.random_range(-100.0..100.0);
            let travel = push * rules.paddle_step() * f32::from(rate) * seconds;
            let aim = random.random_range(-0.49..0.49) * rules.paddle_size(side).y;
            let impact = Vec2::new(game.paddle_contact_x(), paddle_y + travel + aim);

            game.place_paddle(side, paddle_y);
            game.shoot((impact - velocity * seconds) * mirror, velocity * mirror);
            for _ in 0..=(seconds * f32::from(rate)) as u32 + 1 {
                game.tick([push; 2]);
            }
            assert_eq!((game.state().rally(), game.state().score()), (1, [0, 0]), "shot {shot} at {rate} Hz");
            assert!(game.velocity().x * mirror.x < 0.0);
        }
    }
}

#[test]
fn a_ball_on_a_corner_separates_and_counts_one_hit() {
    let mut game = Game::served(at_rate(240));
    let (served, rules) = (Snapshot::take(game.world()), game.rules());
    let corner = game.paddle(Side::Right) + rules.paddle_size(Side::Right) * Vec2::new(-0.5, 0.5);
    for degrees in (5..90).step_by(5) {
        for push in [-0.2, 0.0, 1.0] {
            served.restore(game.world_mut());
            let heading = Vec2::from_angle(-(degrees as f32).to_radians());
            game.shoot(corner - heading * (rules.ball_radius() + 1.0), heading * 700.0);
            (0..120).for_each(|_| game.tick([0.0, push]));
            assert_eq!(game.state().rally(), 1, "{degrees} degrees, push {push}");
            assert!(game.ball().x < game.paddle_contact_x() - 100.0);
        }
    }
}

#[test]
fn a_ball_pinched_against_a_wall_stays_in_the_court_and_comes_free() {
    for (rate, up) in [10, 120, 1000].into_iter().flat_map(|rate| [(rate, -1.0), (rate, 1.0)]) {
        let mut game = Game::served(at_rate(rate));
        let rules = game.rules();
        let under_ball =
            game.max_ball_y() - rules.ball_radius() - rules.paddle_size(Side::Right).y / 2.0 - 3.0;
        game.place_paddle(Side::Right, up * under_ball);
        let from = Vec2::new(game.paddle(Side::Right).x - 5.0, up * (game.max_ball_y() - 1.0));
        game.shoot(from, Vec2::new(300.0, 0.0));
        for _ in 0..rate {
            game.tick([0.0, up]);
            assert!(game.ball().y.abs() <= game.max_ball_y());
        }
        assert_eq!((game.state().rally(), game.state().score()), (1, [0, 0]), "{rate} Hz");
        assert!(game.ball().x < game.paddle_contact_x() - 100.0);
    }
}

#[test]
fn wall_bounces_keep_the_speed_and_the_angle_and_waste_no_part_of_a_tick() {
    let mut game = Game::served(at_rate(20));
    let velocity = Vec2::new(0.37, 3791.3);
    game.shoot(Vec2::new(-500.0, 0.0), velocity);
    let mut bounces = 0;
    while bounces < 10_000 {
        let (from, rising) = (game.ball(), game.velocity().y > 0.0);
        game.tick([0.0; 2]);
        if rising != (game.velocity().y > 0.0) {
            bounces += 1;
            let climb = 2.0 * game.max_ball_y() - from.y.abs() - game.ball().y.abs();
            let travelled = Vec2::new(game.ball().x - from.x, climb).length();
            assert!((travelled / (velocity.length() / 20.0) - 1.0).abs() < 0.001, "bounce {bounces}");
        }
    }
    assert!((game.velocity().length() / velocity.length() - 1.0).abs() < 0.001);
    assert!(game.velocity().angle_to(velocity).abs() < 0.1_f32.to_radians());
}

#[test]
fn every_rally_keeps_a_minimum_horizontal_speed() {
    let mut game = Game::served(|_| {});
    let reach = game.rules().paddle_size(Side::Right).y / 2.0;
    let steepest = game.returned(reach, Vec2::new(100.0, 720.0), 1.0);
    assert!(-steepest.x > steepest.length() / 2.0, "{steepest}");

    let mut game = Game::new(5, [Player::Expert, Player::Hard], at_rate(30));
    for _ in 0..5000 {
        game.frame_with_ticks(1);
        assert!(game.velocity() == Vec2::ZERO || game.velocity().x.abs() > 350.0, "{}", game.velocity());
    }
}
