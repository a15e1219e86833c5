//! Tests that the same commands give bit-identical games, and that any commands give a legal game.

use bevy::ecs::schedule::{LogLevel, ScheduleBuildSettings, ScheduleLabel};
use bevy::prelude::*;
use pong::{
    Court, DesktopPlugins, Match, PaddleCommand, PaddleCommands, Player, Points, Snapshot, Style, run_tick,
};
use proptest::collection::vec;
use proptest::prelude::*;
use rand::prelude::*;
use serde_json::Value;

use crate::harness::{Game, SIDES, arcade, at_rate, court, scripted_commands, seeded_cases};

/// If this test fails, this build plays old replays differently, and would desync online with older builds.
#[test]
fn scripted_commands_give_the_golden_checksum() {
    let checksums = [Style::Modern, Style::Classic].map(|style| {
        let mut game = Game::new(1972, [Player::External; 2], |settings| {
            (settings.style, settings.points) = (style, Points::clamped(99));
        });
        (0..20_000).for_each(|tick| game.tick(scripted_commands(tick)));
        format!("{:016x}", game.checksum())
    });
    assert_eq!(checksums, ["5615b550740c545b", "7962d0b0bd6b7197"]);
}

/// These checksums come from the first release with courts. The test loads the rules as that release stored
/// them, with a free smash and a slower rally.
#[test]
fn scripted_arcade_commands_give_the_golden_checksum_under_the_first_arcade_rules() {
    let names = ["open", "cushions", "lanes", "bumpers", "keyhole", "windmills", "pinball", "shuttles"];
    let released: Value = serde_json::from_str(include_str!("../fixtures/snapshot-v2.json")).unwrap();
    let checksums = names.map(|name| {
        let mut game = Game::new(1972, [Player::External; 2], arcade(60, court(name)));
        // In the stored format, the `Extended` style is `Guarded` with the anti-stall rules off.
        let stored =
            serde_json::to_string(&Snapshot::take(game.world())).unwrap().replace("Guarded", "Extended");
        let mut stored: Value = serde_json::from_str(&stored).unwrap();
        for part in ["/rules/tuning", "/rules/style/Extended/shots"] {
            *stored.pointer_mut(part).unwrap() = released.pointer(part).unwrap().clone();
        }
        serde_json::from_value::<Snapshot>(stored).unwrap().restore(game.world_mut());
        for tick in 0..6000 {
            let commands = scripted_commands(tick).map(PaddleCommand::new);
            run_tick(
                game.world_mut(),
                if tick % 23 == 0 { commands.map(PaddleCommand::with_smash) } else { commands },
            );
        }
        format!("{:016x}", game.checksum())
    });
    assert_eq!(
        checksums,
        [
            "56159e3f372969ba",
            "4a8f8934f67b98f9",
            "de080ec4f9d55f56",
            "48f89bfc4bfaac62",
            "6953a88297aa6725",
            "bb72bfde695a444b",
            "adc941d4f24f7581",
            "8717f7f561e452ba"
        ]
    );
}

/// Computer players keep the rallies going, so the ball meets many pieces. A change to the rules, a court or
/// these players changes the checksums. Any other change must not.
#[test]
fn an_arcade_match_gives_the_golden_checksum_on_every_court() {
    let expected = [
        ("open", "782c6ad69b96b1ad"),
        ("cushions", "a8c0f9bf13dfb3ad"),
        ("lanes", "071aee09f67721ad"),
        ("bumpers", "c6e1533d4a447fd3"),
        ("keyhole", "34ea9d50e7f06bea"),
        ("windmills", "7775538ffdb28822"),
        ("pinball", "e6f485a883e22c4b"),
        ("shuttles", "fe39a1ab0618727c"),
        ("speedway", "14c64f84b49ebe53"),
        ("wormhole", "02e757cceed060a4"),
        ("breakout", "207dbfb292eb686b"),
        ("whirlpool", "3986fee419ca1872"),
        ("glacier", "c7f54717838fb548"),
        ("volcano", "b6a83d16d9b409b2"),
    ];
    let checksums = Court::built_in().map(|court| {
        let mut game = Game::new(1972, [Player::Expert, Player::Hard], arcade(50, court));
        while game.state().tick() < 2000 {
            game.frame_with_ticks(5);
        }
        (court.name().to_owned(), format!("{:016x}", game.checksum()))
    });
    assert_eq!(Vec::from_iter(checksums), expected.map(|(name, sum)| (name.to_owned(), sum.to_owned())));
}

#[derive(Resource, Default)]
struct Checksums(Vec<u64>);

fn checksums_of_ticks(mut frame_time: impl FnMut() -> f64) -> Vec<u64> {
    let mut game = Game::new(4, [Player::External, Player::Hard], |_| {});
    game.init_resource::<Checksums>()
        .add_systems(FixedPreUpdate, |state: Res<Match>, mut commands: ResMut<PaddleCommands>| {
            commands.set(SIDES[0], PaddleCommand::new(scripted_commands(state.tick())[0]));
        })
        .add_systems(FixedLast, |world: &mut World| {
            let checksum = Snapshot::take(world).checksum();
            world.resource_mut::<Checksums>().0.push(checksum);
        });
    while game.state().tick() < 1500 {
        game.frame(frame_time());
    }
    game.world().resource::<Checksums>().0[..1500].to_vec()
}

#[test]
fn the_same_commands_give_the_same_checksums_at_any_frame_rate() {
    let mut random = SmallRng::seed_from_u64(2);
    let uneven = checksums_of_ticks(|| random.random_range(0.0..0.15));
    for rate in [30.0, 60.0, 144.0, 1000.0] {
        assert!(checksums_of_ticks(|| 1.0 / rate) == uneven, "{rate} frames a second");
    }
}

#[test]
fn no_two_systems_of_a_tick_are_in_an_ambiguous_order() {
    let mut game = App::new();
    game.add_plugins((MinimalPlugins, DesktopPlugins));
    let strict = ScheduleBuildSettings { ambiguity_detection: LogLevel::Error, ..default() };
    for label in [
        FixedFirst.intern(),
        FixedPreUpdate.intern(),
        FixedUpdate.intern(),
        FixedPostUpdate.intern(),
        FixedLast.intern(),
    ] {
        game.world_mut().schedule_scope(label, |world, schedule| {
            let built = schedule.set_build_settings(strict.clone()).initialize(world);
            built.unwrap_or_else(|error| panic!("{label:?}: {}", error.to_string(schedule.graph(), world)));
        });
    }
}

fn any_rules() -> impl Strategy<Value = (Style, Court)> {
    let courts = proptest::sample::select(Vec::from_iter(Court::built_in()));
    let styles = proptest::sample::select(&[Style::Modern, Style::Classic, Style::Arcade][..]);
    (styles, prop_oneof![Just(Court::default()), courts])
}

proptest! {
    #![proptest_config(seeded_cases(48))]

    #[test]
    fn any_commands_at_any_rates_give_a_legal_game(
        seed: u64,
        rate in prop_oneof![10..=40_u16, 10..=1000_u16],
        (style, layout) in any_rules(),
        frames in vec((0.0..0.3, [-2.0..2.0_f32, -2.0..2.0_f32]), 100..300),
    ) {
        let mut game = Game::new(seed, [Player::External; 2], |settings| {
            at_rate(rate)(settings);
            (settings.points, settings.arcade_points) = (Points::clamped(3), Points::clamped(3));
            (settings.style, settings.court) = (style, layout);
        });
        let (rules, margin) = (game.rules(), if style == Style::Classic { 1 } else { 2 });
        for (seconds, axes) in frames {
            let before = game.state().score();
            for side in SIDES {
                game.world_mut().resource_mut::<PaddleCommands>().set(side, PaddleCommand::new(axes[side]));
            }
            game.frame(seconds);

            let limit = Vec2::new(rules.court().x / 2.0, game.max_ball_y()) + 0.01;
            prop_assert!(game.ball().abs().cmple(limit).all() && game.velocity().is_finite());
            let score = game.state().score();
            prop_assert!(score[0] + score[1] <= before[0] + before[1] + 1);
            for side in SIDES {
                let top = game.paddle(side).y.abs() + rules.paddle_size(side).y / 2.0;
                prop_assert!(top <= rules.court().y / 2.0 + 0.01);
                let won = score[side] >= 3 && score[side] >= score[side.opposite()] + margin;
                prop_assert!(score[side] >= before[side] && won == (game.state().winner() == Some(side)));
            }
        }
    }

    /// Restores from every tick in turn, which covers snapshots taken during a bounce or a serve.
    #[test]
    fn a_restored_snapshot_runs_on_identically(seed: u64, rate in 10..60_u16, ahead in 1..6_usize, (style, layout) in any_rules()) {
        let mut whole = Game::new(seed, [Player::External; 2], |settings| {
            arcade(rate, layout)(settings);
            settings.style = style;
        });
        let states: Vec<_> = (0..400).map(|tick| {
            let before = Snapshot::take(whole.world());
            whole.tick(scripted_commands(tick));
            before
        }).collect();

        let mut other = Game::new(!seed, [Player::Hard; 2], |settings| settings.style = Style::Classic);
        other.frame(0.03);
        for (from, states) in states.windows(ahead + 1).enumerate().rev() {
            states[0].restore(other.world_mut());
            (from..from + ahead).for_each(|tick| other.tick(scripted_commands(tick as u64)));
            prop_assert_eq!(other.checksum(), states[ahead].checksum(), "from tick {}", from);
        }
    }
}

#[test]
fn run_tick_starts_from_the_simulated_pose_and_not_the_interpolated_pose() {
    let [mut drawn, mut plain] = [(); 2].map(|()| Game::served(at_rate(100)));
    drawn.frame(0.015);
    plain.tick([0.0; 2]);
    assert_ne!(drawn.ball(), plain.ball());
    drawn.tick([1.0; 2]);
    plain.tick([1.0; 2]);
    assert_eq!(drawn.checksum(), plain.checksum());
}
