//! Rivals, medals, the ending, the daily run, the drills and the best point.

use jiff::civil::date;

use super::*;
use crate::content::{Lesson, Mood, Rival};
use crate::game::{Phase, Players};
use crate::replay::Playback;
use crate::screens::play::modes::{challenge, drill};
use crate::session::daily::{Run, Today};
use crate::session::drills::Drill;
use crate::session::ladder::Ladder;
use crate::session::medals;
use crate::session::records::Records;
use crate::ui::BlockText;

impl Rig {
    fn against(rung: usize) -> Self {
        let mut rig = Self::new();
        challenge(rung)(rig.world_mut());
        rig.frame(0.01);
        rig
    }

    fn score_for(&mut self, side: Side) {
        let played = self.game().points_played();
        self.shoot(Vec2::new(-side.sign() * 760.0, 300.0), Vec2::X * -side.sign() * 900.0);
        self.run_until(|rig| rig.game().points_played() > played);
        (0..2).for_each(|_| self.frame(0.02));
    }

    /// The player, who stands in the middle, returns a ball.
    fn hit(&mut self, swings: bool) {
        self.shoot(Vec2::new(-640.0, 0.0), Vec2::X * -700.0);
        swings.then(|| self.key(KeyCode::Space));
        (0..3).for_each(|_| self.frame(0.05));
    }

    fn medals(&self, rung: usize) -> [bool; 3] {
        medals::held(rung, self.world().resource(), self.world().resource())
    }

    /// Where these words, or this picture, are drawn in blocks.
    fn drawn(&mut self, words: &str) -> Option<Rect> {
        let mut all =
            self.world_mut().query_filtered::<(&BlockText, &Transform, &Visibility), With<Sprite>>();
        let found = all
            .iter(self.world())
            .find(|(text, _, shown)| text.words == words && **shown != Visibility::Hidden);
        found.map(|(text, pose, _)| {
            Rect::from_center_size(pose.translation.xy(), text.size() * pose.scale.xy())
        })
    }
}

#[test]
fn a_rival_enters_reacts_and_is_beaten_and_keeps_off_the_court_in_play() {
    let court = Rect::from_center_size(Vec2::ZERO, crate::game::COURT);
    for (rung, rival) in (0..8).map(Rival::on).enumerate() {
        let (mut rig, says) = (Rig::against(rung), &rival.says);
        let is_on_court =
            |rig: &mut Rig, words: &str| rig.drawn(words).map(|at| !at.intersect(court).is_empty());
        (0..16).for_each(|_| rig.frame(0.05));
        assert_eq!(is_on_court(&mut rig, &rival.face(Mood::Calm)), Some(true));
        rig.run_until(|rig| rig.game().phase == Phase::Rally);
        assert!(rig.game().seconds < 1.9, "the serve is on time");
        assert_eq!(
            [&rival.face(Mood::Calm), &says.enters].map(|it| is_on_court(&mut rig, it)),
            [Some(false); 2]
        );

        for (scorer, mood, lines) in
            [(Side::Right, Mood::Glad, &says.scores), (Side::Left, Mood::Hurt, &says.concedes)]
        {
            rig.score_for(scorer);
            assert_eq!(is_on_court(&mut rig, &rival.face(mood)), Some(false));
            assert!(lines.iter().any(|line| is_on_court(&mut rig, line) == Some(false)));
        }
        rig.win_for(Side::Left);
        (0..10).for_each(|_| rig.frame(0.05));
        assert!(
            is_on_court(&mut rig, &rival.face(Mood::Beaten)) == Some(true)
                && rig.drawn(&says.beaten).is_some()
        );

        for line in says.scores.iter().chain(&says.concedes).chain([&says.enters, &says.wins, &says.beaten]) {
            assert!(BlockText::new(line, 4.5).size().x < 580.0, "{line} would reach the rally's count");
        }
    }
}

#[test]
fn each_feat_is_earned_by_doing_it_and_not_by_any_win() {
    fn blocks(rig: &mut Rig) {
        for _ in 0..3 {
            let smash = crate::game::GameEvent {
                happened: crate::Happened::Smash(Side::Right),
                tick: 0,
                fraction: 0.0,
                at: Vec2::ZERO,
                velocity: Vec2::ZERO,
                rally: 0,
                spin: 0.0,
            };
            rig.send(smash);
            rig.hit(false);
        }
    }
    fn curves(rig: &mut Rig) {
        for key in [KeyCode::KeyW, KeyCode::KeyS].repeat(4) {
            let height = crate::Snapshot::take(rig.world()).paddle_y[0];
            rig.shoot(Vec2::new(-680.0, height), Vec2::X * -700.0);
            rig.hold(key);
            (0..2).for_each(|_| rig.frame(0.04));
            rig.key(key);
        }
    }
    fn winners(rig: &mut Rig) {
        for _ in 0..2 {
            rig.hit(true);
            rig.score_for(Side::Left);
        }
    }
    let (nothing, concede): (fn(&mut Rig), fn(&mut Rig)) = (|_| {}, |rig| rig.score_for(Side::Right));
    let ways: [[fn(&mut Rig); 2]; 8] = [
        [nothing, concede],
        [curves, nothing],
        [winners, |rig| rig.hit(true)],
        [|rig| rig.hit(false), |rig| rig.hit(true)],
        [blocks, |rig| (0..3).for_each(|_| rig.hit(false))],
        [|rig| (0..2).for_each(|_| rig.score_for(Side::Right)), concede],
        [nothing, |rig| rig.world_mut().resource_mut::<Match>().seconds += 70.0],
        [|rig| Side::ALL.into_iter().for_each(|side| rig.score_for(side)), concede],
    ];
    for (rung, ways) in ways.into_iter().enumerate() {
        let held = ways.map(|play| {
            let mut rig = Rig::against(rung);
            play(&mut rig);
            rig.win_for(Side::Left);
            rig.medals(rung)
        });
        assert_eq!(held, [[true, false, true], [true, false, false]], "rung {rung}");
    }
}

#[test]
fn a_long_rally_earns_its_medal_only_in_a_win_and_the_result_shows_it() {
    let mut rig = Rig::against(0);
    for (winner, held) in [(Side::Right, false), (Side::Left, true)] {
        (0..8).for_each(|_| rig.hit(false));
        rig.finish(winner);
        assert_eq!((rig.medals(0)[1], rig.shows("rally of 8:  new!")), (held, held));
        rig.key(KeyCode::Enter);
    }
}

#[test]
fn a_released_ladder_earns_the_medals_that_it_proves_and_a_later_loss_keeps_them() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let stored = "version = 1\n[pip]\nwins = 1\nlosses = 0\nbest_rally = 9\n[moth]\nwins = 1\nlosses = 4\nbest_rally = 12\n";
    std::fs::write(&file, stored).unwrap();
    let mut rig = Rig::against(0);
    rig.insert_resource(Ladder::load(file.path()).0);
    rig.finish(Side::Right);
    assert_eq!(
        [0, 1, 2].map(|rung| rig.medals(rung)),
        [[true, true, false], [true, false, false], [false; 3]]
    );
}

#[test]
fn beating_the_last_rival_has_an_ending_and_losing_has_none() {
    let mut rig = Rig::against(7);
    rig.finish(Side::Right);
    rig.key(KeyCode::Enter);
    rig.win_for(Side::Left);
    rig.run_until(|rig| rig.screen() == Screen::Ending);
    (0..8).for_each(|rung| rig.run_until(|rig| rig.shows(&Rival::on(rung).says.bows)));
    rig.run_until(|rig| rig.shows("The ladder is yours"));
    rig.choose("Continue");
    assert_eq!(rig.page().heading, "you win!");
}

#[test]
fn a_daily_run_goes_on_until_a_loss_keeps_its_date_and_adds_to_the_streak() {
    let (mut rig, day) = (Rig::with_pad(), date(2027, 3, 2));
    rig.insert_resource(Today(day))
        .world_mut()
        .resource_mut::<Records>()
        .add_daily(Run::new(date(2027, 3, 1), 1));
    ["Daily run", "Start"].into_iter().for_each(|label| rig.choose(label));
    rig.insert_resource(Today(date(2027, 3, 3)));
    for (won, winner) in [(0, Side::Left), (1, Side::Left), (2, Side::Right)] {
        let bout = Run::new(day, won).bout();
        assert_eq!(
            (rig.rival(), rig.world().resource::<Rules>().layout, rig.game().seed),
            (bout.rival, bout.court, bout.seed)
        );
        rig.frame(0.01);
        assert!(rig.world().resource::<crate::view::Stage>().footer.contains(bout.twist.name));
        rig.finish(winner);
        assert_eq!(rig.game().score[winner], 3);
        if won == 0 {
            ["Watch again", "Back"].into_iter().for_each(|label| rig.choose(label));
        }
        (winner == Side::Left).then(|| rig.press(KeyCode::Enter, GamepadButton::South));
    }
    assert!(rig.page().heading == "run over" && rig.shows("2 won in this run"));
    rig.choose("Copy result");
    assert!(rig.shows("Pong daily 2027-03-02: 2 won (") && rig.shows("Day 2 in a row"));
    rig.choose("Quit");
    assert!(rig.screen() == Screen::Daily && rig.shows("Best 2") && rig.shows("Days in a row 2"));
}

#[test]
fn a_daily_result_stays_marked_after_the_adjustment_is_reset_and_is_not_marked_by_a_later_one() {
    for is_adjusted in [true, false] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("records.toml");
        let speeds = if is_adjusted { [70, 100] } else { [100, 70] }.map(crate::GameSpeed::clamped);
        let start = || {
            let mut rig = Rig::new();
            rig.insert_resource(Today(date(2027, 3, 2))).insert_resource(Records::load(&path).0);
            rig.choose("Daily run");
            rig
        };
        let mut rig = start();
        rig.choose("Start");
        rig.settings().game_speed = speeds[0];
        (0..3).for_each(|_| rig.frame(0.05));
        rig.settings().game_speed = crate::GameSpeed::clamped(100);
        rig.finish(Side::Right);
        drop(rig);

        let mut rig = start();
        rig.settings().game_speed = speeds[1];
        rig.choose("Copy result");
        assert!(rig.shows("Pong daily 2027-03-02: 0 won"));
        assert_eq!(rig.shows("With adjusted speed"), is_adjusted);
    }
}

#[test]
fn the_computer_shows_each_drill_once_and_hits_its_targets_and_then_a_best_is_kept() {
    for (lesson, label) in Lesson::ALL.into_iter().zip(["Aim drill", "Curve drill", "Smash drill"]) {
        let mut rig = Rig::new();
        ["Practice", label].into_iter().for_each(|label| rig.choose(label));
        let is_own_turn = |rig: &mut Rig| rig.world().resource::<Players>().lone_human().is_some();
        rig.run_until(|rig| rig.world().resource::<Drill>().is_over());
        assert!(!is_own_turn(&mut rig) && rig.world().resource::<Drill>().score >= 7, "{lesson:?}");
        rig.run_until(is_own_turn);
        assert_eq!(rig.world().resource::<Records>().drill(lesson), None);

        // A plain ball into the bullseye is the right shot for aim alone.
        rig.hit(false);
        let target = rig.world().resource::<Drill>().target;
        rig.shoot(Vec2::new(690.0, target), Vec2::X * 700.0);
        (0..2).for_each(|_| rig.frame(0.05));
        let score = if lesson == Lesson::Aim { 3 } else { 0 };
        assert_eq!(rig.world().resource::<Drill>().score, score);
        (0..9).for_each(|_| rig.score_for(Side::Right));
        rig.run_until(|rig| rig.screen() == Screen::DrillOver);
        assert_eq!(rig.world().resource::<Records>().drill(lesson), Some(score));
        ["Quit", label].into_iter().for_each(|label| rig.choose(label));
        assert!(is_own_turn(&mut rig));
    }
}

#[test]
fn a_press_skips_what_the_computer_shows() {
    let mut rig = Rig::new();
    drill(Lesson::Aim, true)(rig.world_mut());
    rig.frame(0.01);
    rig.key(KeyCode::KeyW);
    assert!(!rig.world().resource::<Drill>().is_shown);
}

#[test]
fn the_best_point_is_the_longest_rally_and_repeats_until_the_viewer_goes_on() {
    let mut rig =
        Rig::starting_with(Settings { points: Points::clamped(5), ..default() }).playing([Player::Normal; 2]);
    let mut rallies = Vec::new();
    rig.run_until(|rig| {
        let game = rig.game();
        rallies.resize(game.points_played() as usize + 1, 0);
        rallies[game.points_played() as usize] = rallies[game.points_played() as usize].max(game.rally);
        rig.screen() == Screen::Result
    });
    rig.frame(0.0);
    rig.choose("Best point");
    let (best, points) = (rig.game().points_played(), rig.world().resource::<Playback>().points.len());
    assert!(
        points == rallies.len() - 1 && rallies.iter().all(|&hits| 5 * hits <= 6 * rallies[best as usize] + 1),
        "{best} of {rallies:?}"
    );
    rig.run_until(|rig| rig.game().points_played() > best);
    rig.run_until(|rig| rig.game().points_played() == best);
    rig.key(KeyCode::PageDown);
    (0..40).for_each(|_| rig.frame(0.05));
    assert_eq!(rig.game().points_played(), best + 1);
}
