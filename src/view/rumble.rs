//! Shakes a player's gamepad in live play: lightly at a hit, and heavily at a smash or a lost point.
//!
//! Bevy sends both of its motors to gilrs's heavy one, so this talks to gilrs itself.

use std::sync::mpsc::{self, Receiver, Sender};

use bevy::prelude::*;
use gilrs::ff::{BaseEffect, BaseEffectType, Effect, EffectBuilder, Repeat, Ticks};

use super::cues::Cue;
use crate::game::{Happened, Player, Players};
use crate::players::{Devices, Pads};

pub(super) fn plugin(app: &mut App) {
    let is_real = resource_exists::<bevy::winit::DisplayHandleWrapper>;
    app.add_message::<Shake>().add_systems(Update, (rumble, send_to_motors.run_if(is_real)).chain());
}

#[derive(Message, Debug, Clone, Copy, PartialEq)]
pub(super) struct Shake {
    pub(super) pad: Entity,
    pub(super) motor: BaseEffectType,
    milliseconds: u32,
}

/// A pad's vendor and product, and how many of the same were plugged in before it.
type Identity = ((Option<u16>, Option<u16>), usize);

fn rumble(
    mut cues: MessageReader<Cue>,
    devices: Res<Devices>,
    pads: Res<Pads>,
    players: Res<Players>,
    mut shakes: MessageWriter<Shake>,
) {
    for event in cues.read().filter(|cue| devices.rumble && !cue.again) {
        let (side, milliseconds, motor) = match event.happened {
            Happened::Hit(side) => (side, 60, BaseEffectType::Weak { magnitude: 40_000 }),
            Happened::Smash(side) => (side, 110, BaseEffectType::Strong { magnitude: 60_000 }),
            Happened::Point(scorer) => (scorer.opposite(), 200, BaseEffectType::Strong { magnitude: 32_000 }),
            _ => continue,
        };
        let pad = if players.lone_human().is_some() { pads.0[0].or(pads.0[1]) } else { pads.0[side] };
        shakes.write_batch(pad.filter(|_| players[side] == Player::Human).map(|pad| Shake {
            pad,
            motor,
            milliseconds,
        }));
    }
}

fn send_to_motors(
    mut shakes: MessageReader<Shake>,
    pads: Query<(Entity, &Gamepad)>,
    mut motors: Local<Option<Sender<(Identity, Shake)>>>,
) {
    let model = |pad: &Gamepad| (pad.vendor_id(), pad.product_id());
    for &shake in shakes.read() {
        let Ok((_, pad)) = pads.get(shake.pad) else { continue };
        let earlier = pads
            .iter()
            .filter(|(other, twin)| model(twin) == model(pad) && other.index_u32() < shake.pad.index_u32());
        let motors = motors.get_or_insert_with(|| {
            let (sender, orders) = mpsc::channel();
            std::thread::spawn(move || run_motors(&orders));
            sender
        });
        // The thread has ended if this system has no gamepad support.
        _ = motors.send(((model(pad), earlier.count()), shake));
    }
}

fn run_motors(orders: &Receiver<(Identity, Shake)>) {
    let Ok(mut gilrs) = gilrs::Gilrs::new() else { return };
    // An effect stops when it is dropped.
    let mut playing: Vec<(Entity, Effect)> = Vec::new();
    for ((model, earlier), shake) in orders {
        while gilrs.next_event().is_some() {}
        let pad =
            gilrs.gamepads().filter(|(_, pad)| (pad.vendor_id(), pad.product_id()) == model).nth(earlier);
        let Some(id) = pad.map(|(id, _)| id) else { continue };
        let effect = EffectBuilder::new()
            .add_effect(BaseEffect { kind: shake.motor, ..default() })
            .repeat(Repeat::For(Ticks::from_ms(shake.milliseconds)))
            .gamepads(&[id])
            .finish(&mut gilrs);
        playing.retain(|(pad, _)| *pad != shake.pad);
        playing.extend(effect.ok().filter(|effect| effect.play().is_ok()).map(|effect| (shake.pad, effect)));
    }
}
