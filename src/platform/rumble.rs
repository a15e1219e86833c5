//! Rumbles a player's gamepad in live play: lightly on a hit, more on a lost point, and most on a smash.

use std::time::Duration;

use bevy::input::gamepad::{GamepadRumbleIntensity, GamepadRumbleRequest};
use bevy::prelude::*;

use crate::game::{Happened, Player, Players};
use crate::input::{Devices, Pads};
use crate::view::Cue;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, rumble);
}

fn rumble(
    mut cues: MessageReader<Cue>,
    devices: Res<Devices>,
    pads: Res<Pads>,
    players: Res<Players>,
    mut requests: MessageWriter<GamepadRumbleRequest>,
) {
    for event in cues.read().filter(|cue| devices.rumble && !cue.slow_motion) {
        let (side, milliseconds, strength) = match event.happened {
            Happened::Hit(side) => (side, 60, 0.25),
            Happened::Smash(side) => (side, 110, 0.9),
            Happened::Point(scorer) => (scorer.opposite(), 200, 0.5),
            _ => continue,
        };
        let pad = if players.lone_human().is_some() { pads.0[0].or(pads.0[1]) } else { pads.0[side] };
        requests.write_batch(pad.filter(|_| players[side] == Player::Human).map(|gamepad| {
            GamepadRumbleRequest::Add {
                gamepad,
                duration: Duration::from_millis(milliseconds),
                // Bevy maps both of its motors to the strong motor, so only the strength can vary.
                intensity: GamepadRumbleIntensity::strong_motor(strength),
            }
        }));
    }
}
