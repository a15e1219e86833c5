//! The synthesiser: renders layers, each one oscillator with an envelope, into samples.

use std::array;
use std::f32::consts::{FRAC_PI_4, TAU};
use std::sync::LazyLock;

/// The number of audio frames rendered at a time: 0.7 ms at 48 kHz.
pub(crate) const BLOCK_FRAMES: usize = 32;

/// One block of audio frames, each a left and a right sample.
pub(crate) type Block = [[f32; 2]; BLOCK_FRAMES];

pub(crate) const SILENCE: Block = [[0.0; 2]; BLOCK_FRAMES];

/// An oscillator's waveform. The pitched variants are in the order of `TABLES`.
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

/// Wavetables: one cycle of each pitched waveform, built from harmonics because a hard edge would alias. The
/// last sample repeats the first, for interpolation.
static TABLES: LazyLock<[[f32; TABLE_LENGTH + 1]; 5]> = LazyLock::new(|| {
    [Wave::Sine, Wave::Mellow, Wave::Bell, Wave::Saw, Wave::Square].map(|wave| {
        array::from_fn(|index| {
            let angle = TAU * index as f32 / TABLE_LENGTH as f32;
            (1..16).map(|number| harmonic(wave, number) * (angle * f32::from(number)).sin()).sum()
        })
    })
});

/// The amplitude of a waveform's harmonic, where number 1 is the fundamental.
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

/// The frequency of a MIDI note. Note 69 is A at 440 Hz, and each step is a semitone.
pub(crate) fn hertz(note: u8) -> f32 {
    440.0 * ((f32::from(note) - 69.0) / 12.0).exp2()
}

/// One oscillator and its envelope. A sound is made of several layers. Times are in seconds.
#[derive(Clone, Copy)]
pub(crate) struct Layer {
    wave: Wave,
    hertz: f32,
    /// The ratio of the final frequency to the initial frequency.
    bend: f32,
    level: f32,
    delay: f32,
    seconds: f32,
    attack: f32,
    release: f32,
    /// The exponential decay: over the layer's length, the level is multiplied by `exp(-decay)`.
    decay: f32,
}

impl Layer {
    /// A percussive layer, which starts at once and then decays.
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

    /// Sustains the level between a fade-in and a fade-out, instead of decaying.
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

/// A layer that is playing. Times are in audio frames, and rates are per frame.
struct Voice {
    wave: Wave,
    frames_until_start: usize,
    age: usize,
    length: usize,
    /// The position in the waveform, in cycles.
    phase: f32,
    phase_step: f32,
    /// The factor by which `phase_step` is multiplied in each frame.
    bend: f32,
    level: f32,
    /// The factor by which `level` is multiplied in each frame.
    decay: f32,
    attack_slope: f32,
    release_slope: f32,
    channel_gains: [f32; 2],
    noise: Noise,
}

impl Voice {
    fn add_to(&mut self, block: &mut Block) {
        let waited = self.frames_until_start.min(BLOCK_FRAMES);
        self.frames_until_start -= waited;
        let table = TABLES.get(self.wave as usize);
        for frame in block[waited..].iter_mut().take(self.length - self.age) {
            let wave = match table {
                Some(table) => {
                    let position = self.phase * TABLE_LENGTH as f32;
                    let index = position as u32 as usize % TABLE_LENGTH;
                    self.phase += self.phase_step;
                    if self.phase >= 1.0 {
                        self.phase = self.phase.fract();
                    }
                    table[index] + (table[index + 1] - table[index]) * (position - index as f32)
                }
                None => self.noise.next(self.phase_step),
            };
            self.age += 1;
            let fade_in = self.age as f32 * self.attack_slope;
            let fade_out = (self.length - self.age) as f32 * self.release_slope;
            let sample = wave * self.level * fade_in.min(fade_out).min(1.0);
            frame[0] += sample * self.channel_gains[0];
            frame[1] += sample * self.channel_gains[1];
            self.level *= self.decay;
            self.phase_step *= self.bend;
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
        // The filter is unstable if `tuning` exceeds 1.23.
        let tuning = (TAU * cycles_per_frame).min(1.0);
        self.low += tuning * self.band;
        self.band += tuning * (white - self.low - self.band);
        self.band
    }
}

/// The voices that are playing. The capacity is fixed so that the audio thread never allocates: when the list
/// is full, a new voice replaces the quietest.
pub(crate) struct Voices {
    active: Vec<Voice>,
    sample_rate: f32,
    seed: u32,
}

impl Voices {
    pub(crate) fn new(capacity: usize, sample_rate: f32) -> Self {
        LazyLock::force(&TABLES);
        Self { active: Vec::with_capacity(capacity), sample_rate, seed: 0 }
    }

    pub(crate) fn start(&mut self, layer: Layer, gain: f32, pan: f32) {
        if gain <= 0.0 {
            return;
        }
        let frames = |seconds: f32| (seconds * self.sample_rate).max(1.0);
        let length = frames(layer.seconds);
        // Equal-power panning keeps the loudness the same at every position.
        let (right, left) = ((pan + 1.0) * FRAC_PI_4).sin_cos();
        self.seed = self.seed.wrapping_add(0x9E37_79B9);
        let voice = Voice {
            wave: layer.wave,
            frames_until_start: (layer.delay * self.sample_rate) as usize,
            age: 0,
            length: length as usize,
            phase: 0.0,
            phase_step: layer.hertz / self.sample_rate,
            bend: layer.bend.powf(length.recip()),
            level: layer.level * gain,
            decay: (-layer.decay / length).exp(),
            attack_slope: frames(layer.attack).recip(),
            release_slope: frames(layer.release).recip(),
            channel_gains: [left, right],
            noise: Noise { seed: self.seed, low: 0.0, band: 0.0 },
        };
        if self.active.len() < self.active.capacity() {
            self.active.push(voice);
        } else if let Some(quietest) = self.active.iter_mut().min_by(|a, b| a.level.total_cmp(&b.level)) {
            *quietest = voice;
        }
    }

    pub(crate) fn add_to(&mut self, block: &mut Block) {
        self.active.retain_mut(|voice| {
            voice.add_to(block);
            voice.age < voice.length
        });
    }

    pub(crate) fn clear(&mut self) {
        self.active.clear();
    }
}
