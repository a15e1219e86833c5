//! Tests of How to play, the ladder's lessons, and the feedback on a mistimed smash.

use super::*;
use crate::content::Lesson;
use crate::screens::play::modes::{challenge, start_drill};
use crate::session::drills::Drill;
use crate::session::records::Records;
use crate::view::HudState;

impl Rig {
    pub(super) fn learn_everything(&mut self) {
        for lesson in [Lesson::Aim, Lesson::Curve, Lesson::Smash] {
            self.world_mut().resource_mut::<Records>().mark_seen(lesson);
        }
    }

    /// Whether the screen has any form of the word "smash" or "curve".
    fn mentions_a_special_shot(&mut self) -> bool {
        ["mash", "urve"].into_iter().any(|word| self.shows(word)) || self.block_text_bounds("smash").is_some()
    }
}

#[test]
fn how_to_play_names_the_players_own_controls_and_leaves_a_paused_match_as_it_was() {
    for (mut rig, control) in [(Rig::new(), "[X]"), (Rig::with_pad(), "[RB]")] {
        rig.settings().bindings.smash[0].0 = KeyCode::KeyX;
        rig.settings().bindings.pad_smash.0 = GamepadButton::RightTrigger;
        rig = rig.playing([Player::Human, Player::Easy]);
        rig.run_until(|rig| rig.game().tick > 70);
        rig.pause();
        let before = crate::Snapshot::take(rig.world());
        ["How to play", "Smash"].into_iter().for_each(|label| rig.choose(label));
        assert!(rig.shows(&format!("To smash, press {control}")));
        rig.run_until(|rig| rig.shows("Too early"));
        rig.back();
        assert_eq!((rig.screen(), crate::Snapshot::take(rig.world())), (Screen::Paused, before));
    }
}

#[test]
fn no_special_shot_is_mentioned_before_it_is_taught() {
    let mut rig = Rig::new();
    for page in ["Daily run", "Quick match", "Ladder"] {
        rig.choose(page);
        for _ in 0..rig.page().rows.len() {
            assert!(!rig.mentions_a_special_shot(), "{:?}", rig.page());
            rig.key(KeyCode::ArrowDown);
        }
        rig.back();
    }
    ["Ladder", "1   Pip", "Start match"].into_iter().for_each(|label| rig.choose(label));
    rig.frame(0.01);
    assert!(rig.shows("to move") && !rig.mentions_a_special_shot());
    rig.finish_match(Side::Right);
    assert!(!rig.mentions_a_special_shot(), "{:?}", rig.page());

    rig.learn_everything();
    rig.choose("Try again");
    rig.frame(0.01);
    assert!(rig.shows("[Space] to smash") && rig.block_text_bounds("smash").is_some());
}

#[test]
fn the_smash_lesson_is_shown_first_and_one_smash_from_any_device_completes_it() {
    let presses: [fn(&mut Rig); 3] = [
        |rig| rig.key(KeyCode::Space),
        |rig| rig.press(KeyCode::Space, GamepadButton::South),
        |rig| rig.click(MouseButton::Left),
    ];
    for press in presses {
        let mut rig = Rig::with_pad();
        challenge(2)(rig.world_mut());
        rig.frame(0.01);
        assert_eq!(rig.page().heading, "how to smash");
        rig.choose("Start match");
        rig.frame(0.05);
        assert!(rig.shows("ring shrinks") && rig.world().resource::<HudState>().smash_hint_side.is_some());
        rig.shoot(Vec2::new(-640.0, 0.0), Vec2::X * -700.0);
        press(&mut rig);
        (0..3).for_each(|_| rig.frame(0.05));
        assert!(rig.shows("Lesson complete"));
    }
}

#[test]
fn a_mistimed_smash_is_called_early_or_late_in_a_drill() {
    // The first swing ends before the ball arrives, the second is a fumble, and the third follows the hit.
    for (x, frames_before_swing, verdict) in
        [(-100.0, 0, "Too early"), (-450.0, 0, "Too early"), (-640.0, 8, "Too late")]
    {
        let mut rig = Rig::new();
        start_drill(Lesson::Smash, false)(rig.world_mut());
        rig.frame(0.01);
        rig.shoot(Vec2::new(x, 0.0), Vec2::X * -700.0);
        (0..frames_before_swing).for_each(|_| rig.frame(0.05));
        rig.key(KeyCode::Space);
        rig.run_until(|rig| rig.world().resource::<Drill>().played == 1);
        rig.frame(0.01);
        assert!(rig.shows(verdict) && rig.block_text_bounds(&verdict.to_lowercase()).is_some(), "from {x}");
    }
}

#[test]
fn a_ball_that_touches_the_target_scores_and_the_target_stays_for_the_verdict() {
    for (beyond_edge, score) in [(8.0, 1), (16.0, 0)] {
        let mut rig = Rig::new();
        start_drill(Lesson::Aim, false)(rig.world_mut());
        rig.frame(0.01);
        rig.return_ball(false);
        let drill = rig.world().resource::<Drill>();
        let (target, half) = (drill.target, drill.target_sizes()[0] / 2.0);
        rig.shoot(Vec2::new(690.0, target - target.signum() * (half + beyond_edge)), Vec2::X * 700.0);
        (0..2).for_each(|_| rig.frame(0.05));
        let shown = |rig: &Rig| rig.world().resource::<HudState>().drill.as_ref().unwrap().target;
        assert_eq!((rig.world().resource::<Drill>().score, shown(&rig)), (score, target));
        (0..14).for_each(|_| rig.frame(0.05));
        assert_ne!(shown(&rig), target);
    }
}

#[test]
fn a_drill_returns_to_the_menu_that_started_it() {
    let mut rig = Rig::new();
    ["How to play", "Try it"].into_iter().for_each(|label| rig.choose(label));
    rig.pause();
    rig.choose("Leave match");
    assert_eq!(rig.screen(), Screen::HowToPlay);

    ["Back", "Practice", "Wall"].into_iter().for_each(|label| rig.choose(label));
    rig.pause();
    rig.choose("Leave match");
    assert_eq!(rig.screen(), Screen::Practice);
}
