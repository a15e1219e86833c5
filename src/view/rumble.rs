//! Shakes a player's gamepad when their paddle hits the ball, and when they lose a point.

use std::time::Duration;

use bevy::input::gamepad::{GamepadRumbleIntensity, GamepadRumbleRequest};
use bevy::prelude::*;

use super::cues::Cue;
use crate::game::{Happened, Player, Players};
use crate::players::{Devices, Pads};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, rumble);
}

fn rumble(
    mut events: MessageReader<Cue>,
    devices: Res<Devices>,
    pads: Res<Pads>,
    players: Res<Players>,
    mut requests: MessageWriter<GamepadRumbleRequest>,
) {
    for event in events.read().filter(|cue| devices.rumble && !cue.again) {
        let (side, milliseconds, intensity) = match event.happened {
            Happened::Hit(side) => (side, 60, GamepadRumbleIntensity::weak_motor(0.6)),
            Happened::Smash(side) => (side, 110, GamepadRumbleIntensity::MAX),
            Happened::Point(scorer) => (scorer.opposite(), 200, GamepadRumbleIntensity::strong_motor(0.5)),
            _ => continue,
        };
        let alone = players.lone_human().is_some();
        let pad = if alone { pads.0[0].or(pads.0[1]) } else { pads.0[side] };
        if let Some(gamepad) = pad.filter(|_| players[side] == Player::Human) {
            let duration = Duration::from_millis(milliseconds);
            requests.write(GamepadRumbleRequest::Add { duration, intensity, gamepad });
        }
    }
}
