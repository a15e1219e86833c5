//! Tests of the ladder, the end of a match, the list of replays and the input for arcade shots.

use super::*;
use crate::game::{CourtEntities, Phase, Players, Style};
use crate::session::ladder::Ladder;
use crate::view::Scene;

impl Rig {
    /// Puts the ball in play at position `at` with `velocity`.
    pub(crate) fn shoot(&mut self, at: Vec2, velocity: Vec2) {
        let ball = self.world().resource::<CourtEntities>().ball;
        self.world_mut().resource_mut::<Match>().phase = Phase::Rally;
        self.world_mut().get_mut::<Transform>(ball).unwrap().translation = at.extend(0.0);
        self.world_mut().get_mut::<crate::Ball>(ball).unwrap().velocity = velocity;
    }

    /// Scores for `side` until it has won.
    pub(crate) fn win_for(&mut self, side: Side) {
        while self.game().winner().is_none() {
            let played = self.game().points_played();
            self.shoot(Vec2::new(-side.sign() * 760.0, 300.0), Vec2::X * -side.sign() * 100.0);
            self.run_until(|rig| rig.game().points_played() > played);
        }
    }

    /// Makes `winner` win the match, and waits for the result screen.
    pub(super) fn finish_match(&mut self, winner: Side) {
        self.win_for(winner);
        self.run_until(|rig| rig.screen() == Screen::Result);
        self.frame(0.0);
    }

    pub(super) fn right_player(&self) -> Player {
        self.world().resource::<Players>()[1]
    }
}

#[test]
fn a_loss_is_retried_in_one_press_and_a_win_unlocks_the_next_rung() {
    let mut rig = Rig::new();
    ["Ladder", "2   Moth"].into_iter().for_each(|label| rig.choose(label));
    assert!(rig.screen() == Screen::Ladder && rig.shows("Beat Pip first"));
    rig.press(KeyCode::ArrowUp, GamepadButton::DPadUp);
    assert!(rig.shows("A sprout") && !rig.shows("never moves back"), "the habit is for the player to find");
    rig.choose("1   Pip");
    assert_eq!(rig.page().heading, "how to aim");
    rig.choose("Start match");
    assert!(rig.world().resource::<Rules>().style == Style::Arcade && rig.shows("to aim it"));

    rig.finish_match(Side::Right);
    assert!(rig.page().heading == "pip wins" && rig.shows("never moves back") && rig.shows("I won?"));
    rig.key(KeyCode::Enter);
    assert_eq!((rig.screen(), rig.right_player()), (Screen::Playing, Player::Pip));
    rig.finish_match(Side::Left);
    assert!(rig.page().heading == "you win!" && rig.shows("Matches won: You 1, Pip 1"));
    rig.choose("Watch replay");
    assert!(
        rig.world().resource::<crate::view::HudState>().rivals[Side::Right].is_some(),
        "a replay shows the rival"
    );
    rig.choose("Back");
    rig.key(KeyCode::Enter);
    assert_eq!(rig.page().heading, "how to curve");
    rig.key(KeyCode::Enter);
    assert_eq!(
        (rig.right_player(), rig.world().resource::<Rules>().layout.name()),
        (Player::Moth, "cushions")
    );

    rig.pause();
    rig.choose("Leave match");
    let record = rig.world().resource::<Ladder>().record(0);
    assert_eq!((rig.screen(), rig.page().focus, record.wins, record.losses), (Screen::Ladder, 1, 1, 1));
}

#[test]
fn the_winning_point_is_replayed_in_slow_motion_and_a_press_skips_it() {
    let [watched, skipped] = [false, true].map(|skips| {
        let mut rig = Rig::new().playing([Player::Human, Player::Easy]);
        rig.win_for(Side::Left);
        rig.run_until(|rig| rig.world().resource::<Scene>().is_in_slow_motion());
        if skips {
            rig.key(KeyCode::KeyX);
        }
        (0..200).take_while(|_| (rig.frame(0.05), rig.screen()).1 == Screen::Playing).count()
    });
    assert!((60..90).contains(&watched) && skipped == 0, "{watched} frames, or {skipped}");
}

#[test]
fn two_players_and_a_quick_match_each_start_in_two_presses_on_the_chosen_court() {
    for (label, players) in
        [("Two players", [Player::Human; 2]), ("Quick match", [Player::Human, Player::Normal])]
    {
        let mut rig = Rig::new();
        [label, "Choose court", "Cushions"].into_iter().for_each(|label| rig.choose(label));
        assert_eq!(
            rig.world().resource::<Rules>().layout.name(),
            "cushions",
            "the backdrop previews the court"
        );
        rig.choose("Start");
        assert_eq!(
            (rig.world().resource::<Players>().0, rig.world().resource::<Rules>().layout.name()),
            (players, "cushions")
        );
    }
}

#[test]
fn a_match_to_one_point_takes_one_point() {
    for style in [Style::Arcade, Style::Modern, Style::Classic] {
        let (points, arcade_points) = (Points::clamped(1), Points::clamped(1));
        let mut rig = Rig::starting_with(Settings { style, points, arcade_points, ..default() })
            .playing([Player::Human; 2]);
        rig.finish_match(Side::Left);
        assert_eq!((rig.game().score, rig.page().score_names[0].as_str()), ([1, 0], "Player 1"));
    }
}

#[test]
fn a_replay_is_kept_unkept_and_deleted() {
    let (mut rig, folder) = (Rig::new(), tempfile::tempdir().unwrap());
    rig.world_mut().resource_mut::<Recordings>().library = Some(Library(folder.path().into()));
    rig = rig.playing([Player::Human, Player::Easy]);
    rig.finish_match(Side::Left);
    ["Back to menu", "Replays"].into_iter().for_each(|label| rig.choose(label));
    rig.key(KeyCode::Enter);
    let files =
        || ["recent", "kept"].map(|name| folder.path().join(name).read_dir().map_or(0, Iterator::count));
    for (label, left) in [
        ("Keep", [0, 1]),
        ("Stop keeping", [1, 0]),
        ("Delete", [1, 0]),
        ("Cancel", [1, 0]),
        ("Delete", [1, 0]),
        ("Delete", [0, 0]),
    ] {
        rig.choose(label);
        assert_eq!(files(), left, "{label}");
    }
    assert!(rig.screen() == Screen::Replays && rig.shows("No replays yet"));
}

fn arcade_rally() -> Rig {
    Rig::starting_with(Settings { style: Style::Arcade, ..default() }).playing([Player::Human, Player::Easy])
}

#[test]
fn a_steady_sweep_of_the_mouse_gives_the_same_curve_at_any_frame_rate() {
    // The mouse reports 125 times a second, and moves the paddle at about 60% of its top speed.
    let spins = [30.0, 60.0, 75.0, 144.0, 240.0].into_iter().flat_map(|rate| {
        [0.0, 4.0, 8.0, 12.0].map(|phase| {
            let mut rig = arcade_rally();
            let speed = 0.6 * rig.world().resource::<Rules>().tuning.paddle_speed;
            rig.shoot(Vec2::new(-420.0 + phase, 0.4 * speed), Vec2::X * -700.0);
            for frame in 1..(0.6 * rate) as u16 {
                let height = speed * (f32::from(frame) / rate * 125.0).floor() / 125.0;
                let position = Vec2::new(640.0, 360.0 - height / 1.5);
                rig.world_mut().write_message(CursorMoved {
                    window: Entity::PLACEHOLDER,
                    position,
                    delta: Some(Vec2::Y),
                });
                rig.frame(f64::from(rate).recip());
                if rig.game().rally > 0 {
                    break;
                }
            }
            rig.game().spin()
        })
    });
    let spins = Vec::from_iter(spins);
    assert!(spins.iter().all(|spin| (spin - 0.6).abs() < 0.12), "{spins:?}");
}

#[test]
fn alt_enter_and_a_click_of_a_disabled_mouse_do_not_swing() {
    let presses: [fn(&mut Rig); 3] = [
        |rig| rig.key(KeyCode::Enter),
        |rig| {
            rig.hold(KeyCode::AltLeft);
            rig.key(KeyCode::Enter);
        },
        |rig| {
            rig.settings().devices.mouse = false;
            rig.click(MouseButton::Left);
        },
    ];
    let swung = presses.map(|press| {
        let mut rig = arcade_rally();
        rig.shoot(Vec2::ZERO, Vec2::X * -100.0);
        press(&mut rig);
        rig.game().play.swings[0] > 0.0
    });
    assert_eq!(swung, [true, false, false]);
}

#[test]
fn a_smash_pressed_while_ticks_are_stalled_applies_on_the_next_tick() {
    #[derive(Resource)]
    struct Stalled;
    let mut rig = arcade_rally();
    let wait = |world: &mut World| crate::game::Tick::drive(world, None);
    rig.insert_resource(Stalled).add_systems(
        FixedPreUpdate,
        wait.run_if(resource_exists::<Stalled>).in_set(crate::game::DriverSystems),
    );
    rig.shoot(Vec2::ZERO, Vec2::X * -100.0);
    rig.key(KeyCode::Space);
    assert_eq!(rig.game().play.swings[0], 0.0);
    rig.world_mut().remove_resource::<Stalled>();
    rig.frame(0.02);
    assert!(rig.game().play.swings[0] > 0.0);
}
