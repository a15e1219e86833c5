//! Touch controls in a match and in the editor. Taps on menus need a layout, so the browser tests cover them.

use bevy::input::touch::TouchPhase::{self, Ended, Moved, Started};

use super::*;
use crate::game::{Snapshot, Style};
use crate::screens::play::summary::MatchSummary;
use crate::workshop::Draft;

impl Rig {
    fn touch(&mut self, id: u64, phase: TouchPhase, x: f32, y: f32) {
        let position = Vec2::new(x, y);
        self.send(TouchInput { phase, position, window: Entity::PLACEHOLDER, force: None, id });
        self.frame(0.04);
    }

    fn paddles_after_a_moment(&mut self) -> [f32; 2] {
        (0..15).for_each(|_| self.frame(0.04));
        Snapshot::take(self.world_mut()).paddle_y
    }

    fn swings(&self) -> [u32; 2] {
        self.world().resource::<MatchSummary>().tally.shots.map(|shots| shots.swings)
    }
}

fn in_rally(players: [Player; 2]) -> Rig {
    let mut rig = Rig::new();
    rig.settings().style = Style::Arcade;
    let mut rig = rig.playing(players);
    rig.run_until(|rig| rig.game().phase == crate::game::Phase::Rally);
    rig
}

#[test]
fn each_player_steers_by_dragging_on_their_half_and_a_drag_never_smashes() {
    let mut rig = in_rally([Player::Human; 2]);
    rig.touch(1, Started, 100.0, 360.0);
    rig.touch(2, Started, 1100.0, 360.0);
    rig.touch(1, Moved, 700.0, 260.0);
    rig.touch(2, Moved, 1100.0, 460.0);
    rig.touch(1, Ended, 700.0, 260.0);
    let [left, right] = rig.paddles_after_a_moment();
    assert!(left > 100.0 && (left + right).abs() < 5.0, "{left}, {right}");
    assert_eq!(rig.swings(), [0, 0]);
}

#[test]
fn a_tap_smashes_without_steering_and_a_second_finger_smashes_as_it_lands() {
    let mut rig = in_rally([Player::Human, Player::Normal]);
    rig.touch(1, Started, 1000.0, 600.0);
    rig.touch(1, Moved, 1002.0, 603.0);
    rig.touch(1, Ended, 1002.0, 603.0);
    assert_eq!((rig.paddles_after_a_moment()[0], rig.swings()[0]), (0.0, 1));

    let mut rig = in_rally([Player::Human, Player::Normal]);
    rig.touch(1, Started, 100.0, 360.0);
    rig.touch(2, Started, 1000.0, 600.0);
    rig.frame(0.04);
    assert_eq!(rig.swings()[0], 1);
}

#[test]
fn the_pause_button_pauses_and_does_not_smash() {
    let mut rig = in_rally([Player::Human, Player::Normal]);
    rig.touch(1, Started, 1240.0, 150.0);
    rig.touch(1, Ended, 1240.0, 150.0);
    rig.run_until(|rig| rig.screen() == Screen::Paused);
    assert_eq!((rig.swings()[0], rig.game().points_played()), (0, 0));
}

#[test]
fn a_finger_places_a_piece_and_drags_it() {
    let mut rig = Rig::new();
    ["Workshop", "New court", "Circle"].into_iter().for_each(|label| rig.choose(label));
    let position = |rig: &Rig| rig.world().resource::<Draft>().piece().unwrap().at;
    rig.touch(1, Started, 690.0, 206.0);
    rig.touch(1, Ended, 690.0, 206.0);
    assert_eq!(position(&rig), [-200, 200]);
    rig.touch(2, Started, 690.0, 206.0);
    rig.touch(2, Moved, 690.0, 430.0);
    rig.touch(2, Ended, 690.0, 430.0);
    assert_eq!(position(&rig), [-200, -200]);
}

#[test]
fn a_cursor_that_follows_a_finger_does_not_steer_the_other_paddle() {
    let mut rig = in_rally([Player::Human; 2]);
    for (phase, y) in [(Started, 360.0), (Moved, 300.0), (Moved, 200.0)] {
        let (position, delta) = (Vec2::new(100.0, y), Some(Vec2::new(0.0, -60.0)));
        rig.send(bevy::window::CursorMoved { window: Entity::PLACEHOLDER, position, delta });
        rig.touch(1, phase, position.x, position.y);
    }
    let [left, right] = rig.paddles_after_a_moment();
    assert!(left > 100.0 && right == 0.0, "{left}, {right}");
}
