//! No court can spoil a match.

use bevy::prelude::*;
use pong::replay::{Replay, finish_recording, record, verify};
use pong::{Court, Happened, PieceKind, Player, Points, Snapshot, Style};
use rand::prelude::*;

use crate::harness::{Game, at_rate, court_from, piece, try_court};

#[derive(Default, Debug)]
struct Played {
    traps: usize,
    /// The most that pieces sped one shot up by, and the most bounces in a tenth of a second.
    shove: f32,
    burst: usize,
    longest_rally: u32,
}

/// Plays a recorded match to its end. The ball must keep flying and stay in, and the replay must verify.
fn play(court: Court, style: Style, rate: u16, seed: u64, (players, points): ([Player; 2], u16)) -> Played {
    let mut game = Game::new(seed, players, |settings| {
        at_rate(rate)(settings);
        (settings.style, settings.court) = (style, court);
        (settings.points, settings.arcade_points) = (Points::clamped(points), Points::clamped(points));
    })
    .listening();
    let file = tempfile::NamedTempFile::new().unwrap();
    record(game.world_mut(), &file).unwrap();
    let what = format!("{style:?} at {rate} Hz, seed {seed}, on {court:?}");
    let has_well = game.rules().pieces(&game.state()).any(|piece| piece.kind == PieceKind::Well);
    let most_bend = if has_well { 58.0 } else { 0.0 };
    let (mut played, mut struck_at, mut bounces) = (Played::default(), 0.0, Vec::new());
    while game.state().winner().is_none() {
        assert!(game.state().seconds() < 1800.0, "it never ends: {what}");
        let (mut at, mut slowest, mut flown) = (game.true_ball(), game.velocity().length(), 0.0);
        game.forget_events();
        game.frame_of(1);
        for event in game.told().iter().filter(|event| !matches!(event.happened, Happened::Swing(_))) {
            flown += if event.happened == Happened::PortalOut { 0.0 } else { at.distance(event.at) };
            (at, slowest) = (event.at, slowest.min(event.velocity.length()));
            match event.happened {
                Happened::Serve | Happened::Hit(_) | Happened::Boost => struck_at = event.velocity.length(),
                Happened::Trapped => played.traps += 1,
                Happened::Wall | Happened::Bounce(_) => {
                    played.shove = played.shove.max(event.velocity.length() - struck_at);
                    bounces.push((event.tick as f32 + event.fraction) / f32::from(rate));
                }
                _ => {}
            }
            played.longest_rally = played.longest_rally.max(event.rally);
        }
        let flown = flown + at.distance(game.true_ball());
        // That is in straight lines, and wells can bend a long tick by a degree a unit, up to 58 either way.
        let arc = slowest / f32::from(rate);
        let least = 0.9 * arc * (arc / 2.0).min(most_bend).to_radians().cos();
        assert!(game.velocity() == Vec2::ZERO || flown >= least, "it stalled at {at}: {what}");
        assert!(game.true_ball().abs().cmple(Vec2::new(800.0, game.ceiling())).all(), "it left: {what}");
    }
    let within = |from: usize| bounces[from..].iter().take_while(|&&at| at < bounces[from] + 0.1).count();
    played.burst = (0..bounces.len()).map(within).max().unwrap_or(0);
    finish_recording(game.world_mut()).unwrap();
    let end = Snapshot::take(game.world());
    assert_eq!(verify(game.world_mut(), &Replay::open(&file).unwrap()), Ok(end), "{what}");
    played
}

const SHORT: ([Player; 2], u16) = ([Player::Normal; 2], 3);

#[test]
fn a_serve_from_inside_two_pieces_flies_out() {
    let played = play(court_from(&piece("circle", "[17, 0]", "50", "")), Style::Arcade, 120, 1, SHORT);
    assert_eq!(played.traps, 0);
}

#[test]
fn a_level_ball_between_a_paddle_and_a_box_does_not_stay_there() {
    let court = court_from(&piece("box", "[400, 0]", "[40, 300]", ""));
    for players in [[Player::Normal; 2], [Player::External; 2]] {
        let played = play(court, Style::Classic, 120, 5, (players, 11));
        assert!(played.longest_rally < 60, "{played:?}");
    }
}

#[test]
fn a_pinched_ball_slips_out_with_no_leap_in_speed_and_no_burst_of_bounces() {
    let press = |up: i32| {
        piece(
            "box",
            &format!("[0, {}]", 330 * up),
            "[1000, 40]",
            &format!("slide = [0, {}]\nperiod = 2", 120 * up),
        )
    };
    // One bounce off a box that slides at 377 units a second can add twice that.
    for seed in 1..6 {
        let played =
            play(court_from(&(press(1) + &press(-1))), Style::Arcade, 120, seed, ([Player::Normal; 2], 5));
        assert!(played.shove < 755.0 && played.burst <= 9, "{played:?}");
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
    let mut between = |least: i32, most: i32, chance: f64| {
        if random.random_bool(chance) { random.random_range(least..=most) } else { 0 }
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

#[test]
#[ignore = "slow"]
fn a_hundred_seeded_matches_and_more_end_on_random_courts() {
    play_random_courts(30..400);
}
