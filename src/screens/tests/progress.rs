//! Tests of rivals, medals, the ending, the drills and the best point.

use strum::VariantArray;

use super::*;
use crate::content::{Lesson, Mood, Rival};
use crate::game::{Phase, Players};
use crate::replay::Playback;
use crate::screens::play::modes::{start_drill, start_ladder_match};
use crate::session::drills::Drill;
use crate::session::ladder::Ladder;
use crate::session::medals;
use crate::session::records::Records;
use crate::ui::BlockText;

impl Rig {
    /// A rig in a ladder match against the rival on `rung`.
    fn on_ladder_rung(rung: usize) -> Self {
        let mut rig = Self::new();
        start_ladder_match(rung)(rig.world_mut());
        rig.frame(0.01);
        rig
    }

    pub(super) fn score_for(&mut self, side: Side) {
        let played = self.game().points_played();
        self.shoot(Vec2::new(-side.sign() * 760.0, 300.0), Vec2::X * -side.sign() * 900.0);
        self.run_until(|rig| rig.game().points_played() > played);
        (0..2).for_each(|_| self.frame(0.02));
    }

    /// Sends a ball at the left paddle, which must be centred, so that it is returned. `swings` makes it a
    /// smash.
    pub(super) fn return_ball(&mut self, swings: bool) {
        self.shoot(Vec2::new(-640.0, 0.0), Vec2::X * -700.0);
        swings.then(|| self.key(KeyCode::Space));
        (0..3).for_each(|_| self.frame(0.05));
    }

    /// Whether the player holds each medal on `rung`: for a win, for a long rally, and for the rival's feat.
    fn medals(&self, rung: usize) -> [bool; 3] {
        medals::held(rung, self.world().resource(), self.world().resource())
    }

    /// The bounds of the visible [`BlockText`] that shows `content`, which is text or pixel art.
    pub(super) fn block_text_bounds(&mut self, content: &str) -> Option<Rect> {
        let mut all =
            self.world_mut().query_filtered::<(&BlockText, &Transform, &Visibility), With<Sprite>>();
        let found = all
            .iter(self.world())
            .find(|(text, _, shown)| text.text == content && **shown != Visibility::Hidden);
        found.map(|(text, pose, _)| {
            Rect::from_center_size(pose.translation.xy(), text.size() * pose.scale.xy())
        })
    }
}

#[test]
fn a_rivals_face_and_lines_follow_the_match_and_stay_off_the_court_during_play() {
    let court = Rect::from_center_size(Vec2::ZERO, crate::game::COURT);
    for (rung, rival) in (0..8).map(Rival::on_rung).enumerate() {
        let (mut rig, says) = (Rig::on_ladder_rung(rung), &rival.says);
        let is_on_court = |rig: &mut Rig, content: &str| {
            rig.block_text_bounds(content).map(|at| !at.intersect(court).is_empty())
        };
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
                && rig.block_text_bounds(&says.beaten).is_some()
        );

        for line in says.scores.iter().chain(&says.concedes).chain([&says.enters, &says.wins, &says.beaten]) {
            assert!(BlockText::new(line, 4.5).size().x < 580.0, "{line} would reach the rally's count");
        }
    }
}

#[test]
fn each_feat_medal_needs_its_feat_as_well_as_a_win() {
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
            rig.return_ball(false);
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
            rig.return_ball(true);
            rig.score_for(Side::Left);
        }
    }
    let (nothing, concede): (fn(&mut Rig), fn(&mut Rig)) = (|_| {}, |rig| rig.score_for(Side::Right));
    // For each rung: play that achieves its feat, then play that does not.
    let scenarios: [[fn(&mut Rig); 2]; 8] = [
        [nothing, concede],
        [curves, nothing],
        [winners, |rig| rig.return_ball(true)],
        [|rig| rig.return_ball(false), |rig| rig.return_ball(true)],
        [blocks, |rig| (0..3).for_each(|_| rig.return_ball(false))],
        [|rig| (0..2).for_each(|_| rig.score_for(Side::Right)), concede],
        [nothing, |rig| rig.world_mut().resource_mut::<Match>().seconds += 70.0],
        [|rig| Side::ALL.into_iter().for_each(|side| rig.score_for(side)), concede],
    ];
    for (rung, scenarios) in scenarios.into_iter().enumerate() {
        let held = scenarios.map(|play| {
            let mut rig = Rig::on_ladder_rung(rung);
            play(&mut rig);
            rig.win_for(Side::Left);
            rig.medals(rung)
        });
        assert_eq!(held, [[true, false, true], [true, false, false]], "rung {rung}");
    }
}

#[test]
fn a_long_rally_earns_its_medal_only_in_a_win_and_the_result_shows_it() {
    let mut rig = Rig::on_ladder_rung(0);
    for (winner, held) in [(Side::Right, false), (Side::Left, true)] {
        (0..8).for_each(|_| rig.return_ball(false));
        rig.finish_match(winner);
        assert_eq!((rig.medals(0)[1], rig.shows("rally of 8 hits (new!)")), (held, held));
        rig.key(KeyCode::Enter);
    }
}

#[test]
fn a_version_1_ladder_file_earns_medals_from_its_records_and_a_later_loss_keeps_them() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let stored = "version = 1\n[pip]\nwins = 1\nlosses = 0\nbest_rally = 9\n[moth]\nwins = 1\nlosses = 4\nbest_rally = 12\n";
    std::fs::write(&file, stored).unwrap();
    let mut rig = Rig::on_ladder_rung(0);
    rig.insert_resource(Ladder::load(file.path()).0);
    rig.finish_match(Side::Right);
    assert_eq!(
        [0, 1, 2].map(|rung| rig.medals(rung)),
        [[true, true, false], [true, false, false], [false; 3]]
    );
}

#[test]
fn beating_the_last_rival_has_an_ending_and_losing_has_none() {
    let mut rig = Rig::on_ladder_rung(7);
    rig.finish_match(Side::Right);
    rig.key(KeyCode::Enter);
    rig.win_for(Side::Left);
    rig.run_until(|rig| rig.screen() == Screen::Ending);
    (0..8).for_each(|rung| rig.run_until(|rig| rig.shows(&Rival::on_rung(rung).says.bows)));
    rig.run_until(|rig| rig.shows("You have beaten every rival"));
    rig.choose("Continue");
    assert_eq!(rig.page().heading, "you win!");
}

#[test]
fn each_drill_is_demonstrated_successfully_once_and_only_the_players_score_is_recorded() {
    for (&lesson, label) in Lesson::VARIANTS.iter().zip(["Aim drill", "Curve drill", "Smash drill"]) {
        let mut rig = Rig::new();
        ["Practice", label, "Start match"].into_iter().for_each(|label| rig.choose(label));
        let is_own_turn = |rig: &mut Rig| rig.world().resource::<Players>().lone_human().is_some();
        rig.run_until(|rig| rig.world().resource::<Drill>().is_over());
        assert!(!is_own_turn(&mut rig) && rig.world().resource::<Drill>().score >= 7, "{lesson:?}");
        rig.run_until(is_own_turn);
        assert_eq!(rig.world().resource::<Records>().drill(lesson), None);

        // A plain shot into the bullseye scores only in the aim drill.
        rig.return_ball(false);
        let target = rig.world().resource::<Drill>().target;
        rig.shoot(Vec2::new(690.0, target), Vec2::X * 700.0);
        (0..2).for_each(|_| rig.frame(0.05));
        let score = if lesson == Lesson::Aim { 3 } else { 0 };
        assert_eq!(rig.world().resource::<Drill>().score, score);
        (0..9).for_each(|_| rig.score_for(Side::Right));
        rig.run_until(|rig| rig.screen() == Screen::DrillResult);
        assert_eq!(rig.world().resource::<Records>().drill(lesson), Some(score));
        ["Back to menu", label].into_iter().for_each(|label| rig.choose(label));
        assert!(is_own_turn(&mut rig));
    }
}

#[test]
fn a_press_skips_the_drill_demonstration() {
    let mut rig = Rig::new();
    start_drill(Lesson::Aim, true)(rig.world_mut());
    rig.frame(0.01);
    rig.key(KeyCode::KeyW);
    assert!(!rig.world().resource::<Drill>().is_demo);
}

#[test]
fn the_best_point_is_the_longest_rally_and_loops_until_the_player_seeks() {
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
    rig.choose("Watch best point");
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
