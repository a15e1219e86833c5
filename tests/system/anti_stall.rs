//! The anti-stall rules: on any court, the ball keeps moving, stays in bounds, and the match ends.

use bevy::prelude::*;
use pong::replay::{Replay, finish_recording, record, verify};
use pong::{Court, Happened, PieceKind, Player, Points, Snapshot, Style};
use rand::prelude::*;

use crate::harness::{Game, at_rate, court_from, piece, try_court};

/// Measurements from one match.
#[derive(Default, Debug)]
struct MatchStats {
    /// How many times the ball was declared trapped.
    traps: usize,
    /// The most speed that bounces added to a single shot, in units a second.
    max_speed_gain: f32,
    /// The most bounces within any tenth of a second.
    max_bounce_burst: usize,
    longest_rally: u32,
}

/// Plays and records a whole match. Asserts that the ball keeps moving and stays in the court, and that the
/// replay verifies.
fn play(
    court: Court,
    style: Style,
    rate: u16,
    seed: u64,
    (players, points): ([Player; 2], u16),
) -> MatchStats {
    let mut game = Game::new(seed, players, |settings| {
        at_rate(rate)(settings);
        (settings.style, settings.court) = (style, court);
        (settings.points, settings.arcade_points) = (Points::clamped(points), Points::clamped(points));
    })
    .with_event_log();
    let file = tempfile::NamedTempFile::new().unwrap();
    record(game.world_mut(), &file).unwrap();
    let context = format!("{style:?} at {rate} Hz, seed {seed}, on {court:?}");
    let has_well = game.rules().pieces(&game.state()).any(|piece| piece.kind == PieceKind::Well);
    let max_bend = if has_well { 58.0 } else { 0.0 };
    let (mut stats, mut shot_speed, mut bounces) = (MatchStats::default(), 0.0, Vec::new());
    while game.state().winner().is_none() {
        assert!(game.state().seconds() < 1800.0, "it never ends: {context}");
        let (mut at, mut slowest, mut flown) = (game.simulated_ball(), game.velocity().length(), 0.0);
        game.clear_event_log();
        game.frame_with_ticks(1);
        for event in game.events().iter().filter(|event| !matches!(event.happened, Happened::Swing(_))) {
            flown += if event.happened == Happened::PortalOut { 0.0 } else { at.distance(event.at) };
            (at, slowest) = (event.at, slowest.min(event.velocity.length()));
            match event.happened {
                Happened::Serve | Happened::Hit(_) | Happened::Boost => shot_speed = event.velocity.length(),
                Happened::Trapped => stats.traps += 1,
                Happened::Wall | Happened::Bounce(_) => {
                    stats.max_speed_gain = stats.max_speed_gain.max(event.velocity.length() - shot_speed);
                    bounces.push((event.tick as f32 + event.fraction) / f32::from(rate));
                }
                _ => {}
            }
            stats.longest_rally = stats.longest_rally.max(event.rally);
        }
        let flown = flown + at.distance(game.simulated_ball());
        // `flown` adds up straight lines, so it is shorter than a curved path. Allow for that: a well can
        // turn the ball by one degree for each unit travelled, up to 58 degrees either way.
        let arc = slowest / f32::from(rate);
        let min_distance = 0.9 * arc * (arc / 2.0).min(max_bend).to_radians().cos();
        assert!(game.velocity() == Vec2::ZERO || flown >= min_distance, "it stalled at {at}: {context}");
        assert!(
            game.simulated_ball().abs().cmple(Vec2::new(800.0, game.max_ball_y())).all(),
            "it left: {context}"
        );
    }
    let within = |from: usize| bounces[from..].iter().take_while(|&&at| at < bounces[from] + 0.1).count();
    stats.max_bounce_burst = (0..bounces.len()).map(within).max().unwrap_or(0);
    finish_recording(game.world_mut()).unwrap();
    let end = Snapshot::take(game.world());
    assert_eq!(verify(game.world_mut(), &Replay::open(&file).unwrap()), Ok(end), "{context}");
    stats
}

/// The players and the points to win for a short match.
const SHORT_MATCH: ([Player; 2], u16) = ([Player::Normal; 2], 3);

#[test]
fn a_serve_from_inside_two_pieces_flies_out() {
    let stats = play(court_from(&piece("circle", "[17, 0]", "50", "")), Style::Arcade, 120, 1, SHORT_MATCH);
    assert_eq!(stats.traps, 0);
}

#[test]
fn a_horizontal_ball_between_a_paddle_and_a_box_does_not_stay_there() {
    let court = court_from(&piece("box", "[400, 0]", "[40, 300]", ""));
    for players in [[Player::Normal; 2], [Player::External; 2]] {
        let stats = play(court, Style::Classic, 120, 5, (players, 11));
        assert!(stats.longest_rally < 60, "{stats:?}");
    }
}

#[test]
fn a_pinched_ball_slips_out_with_no_leap_in_speed_and_no_burst_of_bounces() {
    let sliding_box = |up: i32| {
        piece(
            "box",
            &format!("[0, {}]", 330 * up),
            "[1000, 40]",
            &format!("slide = [0, {}]\nperiod = 2", 120 * up),
        )
    };
    // One bounce off a box that slides at 377 units a second can add twice that speed to the ball.
    for seed in 1..6 {
        let court = court_from(&(sliding_box(1) + &sliding_box(-1)));
        let stats = play(court, Style::Arcade, 120, seed, ([Player::Normal; 2], 5));
        assert!(stats.max_speed_gain < 755.0 && stats.max_bounce_burst <= 9, "{stats:?}");
    }
}

#[test]
fn a_court_that_traps_every_shot_still_gives_points() {
    // Each return goes through a portal into a closed box.
    let walls = piece("box", "[0, 0]", "[1000, 20]", "") + &piece("box", "[490, 225]", "[20, 470]", "");
    let traps = format!(
        "twins = 'turned'\n{walls}{}{}",
        piece("box", "[490, -225]", "[20, 470]", ""),
        piece("portal", "[-400, 200]", "150", "")
    );
    assert!(play(court_from(&traps), Style::Modern, 30, 1, ([Player::Expert; 2], 1)).traps > 0);
}

fn random_piece(random: &mut SmallRng) -> String {
    let shape = *["circle", "bar", "box", "bricks", "booster", "portal", "well"].choose(random).unwrap();
    let mut between = |min: i32, max: i32, chance: f64| {
        if random.random_bool(chance) { random.random_range(min..=max) } else { 0 }
    };
    let at = format!("[{}, {}]", between(-600, 600, 0.8), between(-500, 500, 0.8));
    let (length, thickness) =
        (between(8, 300, 1.0) + between(0, 700, 0.3), between(8, 80, 1.0) + between(0, 600, 0.15));
    let size = if ["circle", "portal", "well"].contains(&shape) {
        length.to_string()
    } else {
        format!("[{length}, {thickness}]")
    };
    let (angle, spin) = (between(-180, 180, 0.4) + 90 * between(0, 1, 1.0), between(-300, 300, 0.3));
    let slide = [between(-300, 300, 0.2), between(-400, 400, 0.3)];
    piece(
        shape,
        &at,
        &size,
        &format!("angle = {angle}\nspin = {spin}\nslide = {slide:?}\nperiod = {}", between(1, 8, 1.0)),
    )
}

fn play_random_courts(seeds: std::ops::Range<u64>) {
    for seed in seeds {
        let random = &mut SmallRng::seed_from_u64(seed);
        let (heading, count) =
            (*["", "twins = 'turned'\n"].choose(random).unwrap(), random.random_range(1..=12));
        let pieces = std::iter::repeat_with(|| random_piece(random));
        let legal = pieces.filter(|piece| try_court(&format!("{heading}{piece}")).is_ok());
        let court = court_from(&format!("{heading}{}", String::from_iter(legal.take(count))));
        for style in [Style::Modern, Style::Classic, Style::Arcade] {
            let players = [Player::External, Player::Easy, Player::Normal, Player::Hard, Player::Expert];
            let (rate, player) =
                (*[10, 20, 30, 60].choose(random).unwrap(), *players.choose(random).unwrap());
            play(court, style, rate, seed, ([player; 2], 2));
        }
    }
}

#[test]
fn on_random_courts_by_all_rules_every_match_ends_and_verifies_and_the_ball_never_stalls_or_leaves() {
    play_random_courts(0..30);
}

// `scripts/test` skips the tests whose names contain `a_hundred_seeded_matches`.
#[test]
#[ignore = "slow"]
fn a_hundred_seeded_matches_and_more_end_on_random_courts() {
    play_random_courts(30..400);
}
