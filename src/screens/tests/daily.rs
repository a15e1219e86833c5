//! Tests of the daily run: its score, what is stored, and the text that is copied.

use std::path::Path;

use jiff::civil::{Date, date};

use super::*;
use crate::session::attempts::Attempts;
use crate::session::daily::{Run, Today};
use crate::session::records::Records;
use crate::view::HudState;

const DAY: Date = date(2027, 3, 2);

/// Starts the game with its progress in `folder`, and opens the daily run's page.
fn launch(rig: Rig, folder: &Path) -> Rig {
    let mut rig = rig;
    rig.insert_resource(Today(DAY))
        .insert_resource(Records::load(&folder.join("records.toml")).0)
        .insert_resource(Attempts::load(&folder.join("daily.toml")).0);
    rig.learn_everything();
    rig.choose("Daily run");
    rig
}

#[test]
fn a_daily_run_goes_on_until_a_loss_keeps_its_date_and_adds_to_the_streak() {
    let folder = tempfile::tempdir().unwrap();
    let mut rig = launch(Rig::with_pad(), folder.path());
    rig.world_mut().resource_mut::<Records>().add_daily(Run::new(date(2027, 3, 1), 1));
    rig.choose("Start");
    rig.insert_resource(Today(date(2027, 3, 3)));
    for (won, winner) in [(0, Side::Left), (1, Side::Left), (2, Side::Right)] {
        let daily_match = Run::new(DAY, won).next_match();
        assert_eq!(
            (rig.right_player(), rig.world().resource::<Rules>().layout, rig.game().seed),
            (daily_match.rival, daily_match.court, daily_match.seed)
        );
        rig.frame(0.01);
        assert!(rig.world().resource::<HudState>().prompt.contains(daily_match.twist.name));
        if won > 0 {
            rig.score_for(winner.opposite());
        }
        rig.finish_match(winner);
        assert_eq!(rig.game().score[winner], 3);
        if won == 0 {
            ["Watch replay", "Back"].into_iter().for_each(|label| rig.choose(label));
        }
        (winner == Side::Left).then(|| rig.press(KeyCode::Enter, GamepadButton::South));
    }
    assert_eq!(rig.page().heading, "run over");
    assert_eq!(
        rig.copy_with("Copy result"),
        "Pong daily run 2027-03-02\n⭐✅❌ 3-0 3-1 1-3\nScore 258, first attempt\n2-day streak"
    );
    rig.choose("Back to menu");
    assert!(rig.screen() == Screen::Daily && rig.shows("Best score: 258") && rig.shows("Days in a row: 2"));
    let chart = rig.page().chart.clone().unwrap();
    let labels = Vec::from_iter(chart.labels.iter().rev().take(5).rev().map(|label| label.text.as_str()));
    assert_eq!(labels, ["1", "1", "2", "2", "3"], "the wins and the date of each of the last days");
}

#[test]
fn a_run_survives_leaving_and_quitting_between_matches_and_the_first_attempt_is_shown_apart() {
    let folder = tempfile::tempdir().unwrap();
    let mut rig = launch(Rig::new(), folder.path());
    rig.choose("Start");
    rig.finish_match(Side::Right);
    rig.choose("Try again");
    rig.finish_match(Side::Left);
    rig.back();
    rig.frame(0.0);
    assert_eq!((rig.screen(), rig.value_of("Continue")), (Screen::Daily, "Match 2"));
    rig.quit();

    let mut rig = launch(Rig::new(), folder.path());
    assert_eq!(
        [rig.value_of("Copy first attempt"), rig.value_of("Copy today's best")],
        ["Score 0", "Score 130"]
    );
    rig.choose("Continue");
    assert_eq!(rig.right_player(), Run::new(DAY, 1).next_match().rival);
}

#[test]
fn quitting_in_a_match_asks_first_and_ends_the_run_even_if_the_game_is_killed() {
    for is_killed in [false, true] {
        let folder = tempfile::tempdir().unwrap();
        let mut rig = launch(Rig::new(), folder.path());
        rig.choose("Start");
        rig.finish_match(Side::Left);
        rig.choose("Next match");
        rig.score_for(Side::Left);
        if !is_killed {
            rig.pause();
            assert!(!rig.shows("Restart"));
            ["Leave match", "Cancel", "Leave match"].into_iter().for_each(|label| rig.choose(label));
            assert!(rig.shows("ends your run"));
            rig.choose("Leave match");
            assert_eq!(rig.screen(), Screen::Daily);
        }
        // The first game is still running, so it has had no chance to save at exit.
        let mut next = launch(Rig::new(), folder.path());
        assert!(!next.shows("Continue"));
        assert_eq!(next.value_of("Copy first attempt"), "Score 131");
    }
}

#[test]
fn a_daily_result_names_an_assist_only_if_it_was_on_during_the_run() {
    for is_adjusted in [true, false] {
        let folder = tempfile::tempdir().unwrap();
        let speeds = if is_adjusted { [70, 100] } else { [100, 70] }.map(crate::GameSpeed::clamped);
        let mut rig = launch(Rig::new(), folder.path());
        rig.choose("Start");
        rig.settings().game_speed = speeds[0];
        (0..3).for_each(|_| rig.frame(0.05));
        rig.settings().game_speed = crate::GameSpeed::clamped(100);
        rig.finish_match(Side::Right);
        drop(rig);

        let mut rig = launch(Rig::new(), folder.path());
        rig.settings().game_speed = speeds[1];
        let copied = rig.copy_with("Copy today's best");
        assert!(copied.contains("Score 0, first attempt"));
        assert_eq!(copied.contains("Assists: game speed 70%"), is_adjusted);
    }
}
