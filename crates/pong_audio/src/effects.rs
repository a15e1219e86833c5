//! Defines each sound effect as layers: usually a short noise burst for the attack, and tones for the body.

use crate::voice::Wave::{Bell, Mellow, Noise, Saw, Sine, Square};
use crate::voice::{Layer, Voices, hertz};
use crate::{Effect, Sound};

/// The MIDI notes for successive hits in a rally. They form the A minor pentatonic scale, to match the key
/// of the music. The last note repeats in a longer rally.
const HIT_NOTES: [u8; 13] = [60, 62, 64, 67, 69, 72, 74, 76, 79, 81, 84, 86, 88];

/// Starts a voice for each layer of the sound's effect.
pub(crate) fn start(sound: Sound, voices: &mut Voices) {
    let mut play = |layers: &[Layer]| {
        for &layer in layers {
            voices.start(layer, sound.gain, sound.pan);
        }
    };
    match sound.effect {
        Effect::Hit { rally } => {
            let pitch = hertz(HIT_NOTES[(rally as usize).min(HIT_NOTES.len() - 1)]);
            play(&[
                Layer::new(Noise, 3200.0, 0.012, 0.4),
                Layer::new(Mellow, pitch, 0.2, 0.45),
                Layer::new(Sine, pitch, 0.04, 0.12).transposed(3.0),
                Layer::new(Sine, 130.0, 0.06, 0.16).sliding_to(80.0),
            ]);
        }
        Effect::Smash => play(&[
            Layer::new(Noise, 4500.0, 0.05, 0.7),
            Layer::new(Noise, 2600.0, 0.45, 0.55).sliding_to(350.0),
            Layer::new(Saw, 1760.0, 0.2, 0.3).sliding_to(165.0),
            Layer::new(Mellow, 150.0, 0.4, 0.6).sliding_to(40.0),
        ]),
        Effect::Swing => play(&[Layer::new(Noise, 500.0, 0.15, 0.3).sliding_to(2800.0).held(0.04, 0.1)]),
        Effect::Fumble => play(&[
            Layer::new(Noise, 350.0, 0.07, 0.9),
            Layer::new(Mellow, 140.0, 0.15, 0.5).sliding_to(85.0),
        ]),
        Effect::Wall => play(&[Layer::new(Noise, 1500.0, 0.012, 0.4), Layer::new(Mellow, 220.0, 0.09, 0.35)]),
        Effect::Bumper => play(&[
            Layer::new(Noise, 2400.0, 0.012, 0.35),
            Layer::new(Bell, 330.0, 0.17, 0.4).sliding_to(660.0),
        ]),
        Effect::Brick => play(&[
            Layer::new(Noise, 5200.0, 0.03, 0.5),
            Layer::new(Mellow, 175.0, 0.09, 0.3).sliding_to(110.0),
            Layer::new(Noise, 2100.0, 0.05, 0.4).after(0.045),
            Layer::new(Noise, 1300.0, 0.09, 0.35).after(0.1),
        ]),
        Effect::Boost => play(&[
            Layer::new(Noise, 900.0, 0.24, 0.3).sliding_to(6500.0),
            Layer::new(Saw, 220.0, 0.24, 0.24).sliding_to(1320.0),
        ]),
        Effect::Portal => play(&[
            Layer::new(Sine, 1320.0, 0.09, 0.3).sliding_to(220.0),
            Layer::new(Bell, 440.0, 0.24, 0.32).sliding_to(1760.0).after(0.07),
        ]),
        // Two nearly equal pitches produce a beating sound.
        Effect::Well => play(&[
            Layer::new(Mellow, 165.0, 0.5, 0.2).sliding_to(110.0).held(0.03, 0.3),
            Layer::new(Mellow, 175.0, 0.5, 0.2).sliding_to(117.0).held(0.03, 0.3),
        ]),
        Effect::Count => play(&[Layer::new(Noise, 3000.0, 0.008, 0.15), beep(69, 0.13)]),
        Effect::Serve => play(&[Layer::new(Noise, 3000.0, 0.008, 0.2), beep(81, 0.22).decaying(2.0)]),
        Effect::Goal => play(&[
            Layer::new(Sine, 130.0, 0.4, 0.45).sliding_to(45.0),
            Layer::new(Noise, 6000.0, 0.7, 0.25),
            chime(72, 0.3),
            chime(76, 0.3).after(0.07),
            chime(79, 0.5).after(0.14),
            chime(84, 0.8).after(0.21),
        ]),
        Effect::Conceded => play(&[
            Layer::new(Sine, 110.0, 0.5, 0.45).sliding_to(38.0),
            Layer::new(Noise, 1200.0, 0.5, 0.5).sliding_to(200.0),
            horn(64, 0.17),
            horn(57, 0.5).after(0.16).sliding_to(196.0),
        ]),
        Effect::MatchPoint => play(&[
            Layer::new(Mellow, 82.4, 1.2, 0.35),
            Layer::new(Noise, 600.0, 0.7, 0.2).sliding_to(5000.0).held(0.6, 0.1),
            horn(76, 0.13),
            horn(77, 0.13).after(0.15),
            horn(76, 0.13).after(0.3),
            horn(77, 0.13).after(0.45),
            horn(76, 0.7).after(0.6),
            horn(82, 0.7).after(0.6),
        ]),
        Effect::Win => play(&[
            horn(67, 0.13),
            horn(72, 0.13).after(0.13),
            horn(76, 0.13).after(0.26),
            horn(79, 0.25).after(0.39),
            horn(76, 0.13).after(0.65),
            horn(79, 1.1).after(0.78),
            horn(84, 1.1).after(0.78),
            chime(88, 1.3).after(0.78),
            Layer::new(Mellow, 130.8, 1.3, 0.3).after(0.78),
            Layer::new(Noise, 7000.0, 1.1, 0.18).after(0.78),
        ]),
        Effect::Lose => play(&[
            sigh(64, 0.32),
            sigh(62, 0.32).after(0.3),
            sigh(60, 0.32).after(0.6),
            sigh(57, 1.1).after(0.9).sliding_to(208.0),
            Layer::new(Mellow, 110.0, 1.2, 0.3).after(0.9).sliding_to(104.0),
        ]),
        Effect::Call => play(&[
            chime(81, 0.4),
            chime(88, 0.5).after(0.14),
            chime(81, 0.4).after(0.5),
            chime(88, 0.9).after(0.64),
        ]),
        Effect::MenuMove => play(&[blip(76)]),
        Effect::MenuConfirm => play(&[blip(76), blip(81).after(0.055)]),
        Effect::MenuBack => play(&[blip(76), blip(69).after(0.055)]),
        Effect::ClassicHit => play(&[square(492.0, 0.035)]),
        Effect::ClassicWall => play(&[square(246.0, 0.035)]),
        Effect::ClassicPoint => play(&[square(246.0, 0.25)]),
    }
}

fn beep(note: u8, seconds: f32) -> Layer {
    Layer::new(Mellow, hertz(note), seconds, 0.26).held(0.002, 0.06)
}

fn blip(note: u8) -> Layer {
    Layer::new(Bell, hertz(note), 0.08, 0.22)
}

fn chime(note: u8, seconds: f32) -> Layer {
    Layer::new(Bell, hertz(note), seconds, 0.32)
}

fn horn(note: u8, seconds: f32) -> Layer {
    Layer::new(Saw, hertz(note), seconds, 0.28).held(0.006, seconds / 3.0).decaying(1.0)
}

fn sigh(note: u8, seconds: f32) -> Layer {
    Layer::new(Mellow, hertz(note), seconds, 0.34).held(0.015, seconds / 3.0).decaying(1.0)
}

fn square(hertz: f32, seconds: f32) -> Layer {
    Layer::new(Square, hertz, seconds, 0.25).held(0.001, 0.003)
}
