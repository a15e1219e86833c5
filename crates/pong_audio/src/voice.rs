//! Turns layers, each one oscillator with an envelope, into samples.

use std::array;
use std::f32::consts::{FRAC_PI_4, TAU};
use std::sync::LazyLock;

/// Frames made at a time: 0.7 ms at 48 kHz.
pub(crate) const BLOCK_FRAMES: usize = 32;

/// Left and right, frame by frame.
pub(crate) type Block = [[f32; 2]; BLOCK_FRAMES];

pub(crate) const SILENCE: Block = [[0.0; 2]; BLOCK_FRAMES];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wave {
    Sine,
    Mellow,
    Bell,
    Saw,
    Square,
    /// A band of noise around the pitch.
    Noise,
}

const TABLE_LENGTH: usize = 1024;

/// One cycle of each pitched wave, as a sum of harmonics, since a hard edge would alias.
/// The last sample repeats the first, for interpolation.
static TABLES: LazyLock<[[f32; TABLE_LENGTH + 1]; 5]> = LazyLock::new(|| {
    [Wave::Sine, Wave::Mellow, Wave::Bell, Wave::Saw, Wave::Square].map(|wave| {
        array::from_fn(|index| {
            let angle = TAU * index as f32 / TABLE_LENGTH as f32;
            (1..16).map(|number| harmonic(wave, number) * (angle * f32::from(number)).sin()).sum()
        })
    })
});

fn harmonic(wave: Wave, number: u8) -> f32 {
    let n = f32::from(number);
    match (wave, number) {
        (Wave::Sine, 1) => 1.0,
        (Wave::Mellow, 1..=5) => 0.85 / (n * n),
        (Wave::Bell, 1 | 2 | 4 | 7) => 0.75 / (n * n.sqrt()),
        (Wave::Saw, 1..=10) => 0.6 / n,
        (Wave::Square, _) if number % 2 == 1 => 1.0 / n,
        _ => 0.0,
    }
}

/// The pitch of a MIDI note: 69 is the A of 440 Hz, and a step is a semitone.
pub(crate) fn hertz(note: u8) -> f32 {
    440.0 * ((f32::from(note) - 69.0) / 12.0).exp2()
}

/// One part of a sound. Times are in seconds.
#[derive(Clone, Copy)]
pub(crate) struct Layer {
    wave: Wave,
    hertz: f32,
    /// The last pitch over the first.
    bend: f32,
    level: f32,
    delay: f32,
    seconds: f32,
    attack: f32,
    release: f32,
    /// How many times the level falls by a factor of e over the layer's length.
    decay: f32,
}

impl Layer {
    /// Something struck: it starts at once and dies away.
    pub(crate) const fn new(wave: Wave, hertz: f32, seconds: f32, level: f32) -> Self {
        let release = seconds / 4.0;
        Self { wave, hertz, bend: 1.0, level, delay: 0.0, seconds, attack: 0.001, release, decay: 4.0 }
    }

    pub(crate) const fn after(self, delay: f32) -> Self {
        Self { delay, ..self }
    }

    pub(crate) const fn sliding_to(self, hertz: f32) -> Self {
        Self { bend: hertz / self.hertz, ..self }
    }

    /// Keeps its level between a fade in and a fade out.
    pub(crate) const fn held(self, attack: f32, release: f32) -> Self {
        Self { attack, release, decay: 0.0, ..self }
    }

    pub(crate) const fn decaying(self, decay: f32) -> Self {
        Self { decay, ..self }
    }

    pub(crate) const fn transposed(self, ratio: f32) -> Self {
        Self { hertz: self.hertz * ratio, ..self }
    }
}

/// A layer as it sounds. Times are in frames, and rates are per frame.
struct Voice {
    wave: Wave,
    wait: usize,
    age: usize,
    length: usize,
    /// In cycles.
    phase: f32,
    step: f32,
    bend: f32,
    level: f32,
    decay: f32,
    attack_slope: f32,
    release_slope: f32,
    sides: [f32; 2],
    noise: Noise,
}

impl Voice {
    fn add_to(&mut self, block: &mut Block) {
        let waited = self.wait.min(BLOCK_FRAMES);
        self.wait -= waited;
        let table = TABLES.get(self.wave as usize);
        for frame in block[waited..].iter_mut().take(self.length - self.age) {
            let wave = match table {
                Some(table) => {
                    let place = self.phase * TABLE_LENGTH as f32;
                    let index = place as u32 as usize % TABLE_LENGTH;
                    self.phase += self.step;
                    if self.phase >= 1.0 {
                        self.phase = self.phase.fract();
                    }
                    table[index] + (table[index + 1] - table[index]) * (place - index as f32)
                }
                None => self.noise.next(self.step),
            };
            self.age += 1;
            let fade_in = self.age as f32 * self.attack_slope;
            let fade_out = (self.length - self.age) as f32 * self.release_slope;
            let sample = wave * self.level * fade_in.min(fade_out).min(1.0);
            frame[0] += sample * self.sides[0];
            frame[1] += sample * self.sides[1];
            self.level *= self.decay;
            self.step *= self.bend;
        }
    }
}

/// White noise through a state-variable band-pass filter.
struct Noise {
    seed: u32,
    low: f32,
    band: f32,
}

impl Noise {
    fn next(&mut self, cycles_per_frame: f32) -> f32 {
        self.seed = self.seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let white = self.seed.cast_signed() as f32 / i32::MAX as f32;
        // The filter is unstable above 1.23.
        let tuning = (TAU * cycles_per_frame).min(1.0);
        self.low += tuning * self.band;
        self.band += tuning * (white - self.low - self.band);
        self.band
    }
}

/// The layers now sounding, in a list that never grows, so that the audio thread never allocates.
pub(crate) struct Voices {
    sounding: Vec<Voice>,
    sample_rate: f32,
    seed: u32,
}

impl Voices {
    pub(crate) fn new(most: usize, sample_rate: f32) -> Self {
        LazyLock::force(&TABLES);
        Self { sounding: Vec::with_capacity(most), sample_rate, seed: 0 }
    }

    pub(crate) fn start(&mut self, layer: Layer, gain: f32, pan: f32) {
        if gain <= 0.0 {
            return;
        }
        let frames = |seconds: f32| (seconds * self.sample_rate).max(1.0);
        let length = frames(layer.seconds);
        // Equal power, so that a sound is as loud wherever it is.
        let (right, left) = ((pan + 1.0) * FRAC_PI_4).sin_cos();
        self.seed = self.seed.wrapping_add(0x9E37_79B9);
        let voice = Voice {
            wave: layer.wave,
            wait: (layer.delay * self.sample_rate) as usize,
            age: 0,
            length: length as usize,
            phase: 0.0,
            step: layer.hertz / self.sample_rate,
            bend: layer.bend.powf(length.recip()),
            level: layer.level * gain,
            decay: (-layer.decay / length).exp(),
            attack_slope: frames(layer.attack).recip(),
            release_slope: frames(layer.release).recip(),
            sides: [left, right],
            noise: Noise { seed: self.seed, low: 0.0, band: 0.0 },
        };
        if self.sounding.len() < self.sounding.capacity() {
            self.sounding.push(voice);
        } else if let Some(quietest) = self.sounding.iter_mut().min_by(|a, b| a.level.total_cmp(&b.level)) {
            *quietest = voice;
        }
    }

    pub(crate) fn add_to(&mut self, block: &mut Block) {
        self.sounding.retain_mut(|voice| {
            voice.add_to(block);
            voice.age < voice.length
        });
    }

    pub(crate) fn clear(&mut self) {
        self.sounding.clear();
    }
}
