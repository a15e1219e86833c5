//! Plays the tune in time, follows the game's settings smoothly, and adds an echo.

use crate::Music;
use crate::tune::Step;
use crate::voice::{BLOCK_FRAMES, Block, SILENCE, Voices};

/// A sixteenth at 108 beats a minute.
const STEP_SECONDS: f32 = 15.0 / 108.0;
const MATCH_POINT_SPEED_UP: f32 = 0.2;

// The seconds that each setting takes to cross its whole range. Heat falls slowly, so that a point does
// not cut the band off.
const GAIN_SECONDS: f32 = 0.1;
const HEATING_SECONDS: f32 = 1.0;
const COOLING_SECONDS: f32 = 3.0;
const TENSION_SECONDS: f32 = 0.8;

const ECHO_SECONDS: f32 = 3.0 * STEP_SECONDS;
const ECHO_GAIN: f32 = 0.22;

const MOST_VOICES: usize = 48;

pub(crate) struct Sequencer {
    voices: Voices,
    sample_rate: f32,
    gain: f32,
    heat: f32,
    tension: f32,
    next_step: usize,
    /// In steps.
    until_next_step: f32,
    echo: Vec<[f32; 2]>,
    echo_place: usize,
}

impl Sequencer {
    pub(crate) fn new(sample_rate: f32) -> Self {
        Self {
            voices: Voices::new(MOST_VOICES, sample_rate),
            sample_rate,
            gain: 0.0,
            heat: 0.0,
            tension: 0.0,
            next_step: 0,
            until_next_step: 0.0,
            echo: vec![[0.0; 2]; (ECHO_SECONDS * sample_rate) as usize + 1],
            echo_place: 0,
        }
    }

    pub(crate) fn add_to(&mut self, block: &mut Block, wanted: Music) {
        if self.gain == 0.0 && wanted.gain == 0.0 {
            return;
        }
        self.advance(wanted);
        let mut dry = SILENCE;
        self.voices.add_to(&mut dry);
        let gain_step = (GAIN_SECONDS * self.sample_rate).recip();
        for (frame, dry) in block.iter_mut().zip(dry) {
            let [left, right] = self.echoed(dry);
            self.gain = towards(self.gain, wanted.gain, gain_step);
            frame[0] += left * self.gain;
            frame[1] += right * self.gain;
        }
        if self.gain == 0.0 {
            self.rewind();
        }
    }

    /// Heat and tension set the level of each note as it starts, so no change in them can click.
    fn advance(&mut self, wanted: Music) {
        let elapsed = BLOCK_FRAMES as f32 / self.sample_rate;
        let heat_seconds = if wanted.heat > self.heat { HEATING_SECONDS } else { COOLING_SECONDS };
        self.heat = towards(self.heat, wanted.heat, elapsed / heat_seconds);
        self.tension = towards(self.tension, f32::from(wanted.match_point), elapsed / TENSION_SECONDS);
        let seconds = STEP_SECONDS / (1.0 + MATCH_POINT_SPEED_UP * self.tension);
        if self.until_next_step <= 0.0 {
            let step = Step { number: self.next_step, seconds, heat: self.heat, tension: self.tension };
            step.play(&mut self.voices);
            self.next_step += 1;
            self.until_next_step += 1.0;
        }
        self.until_next_step -= elapsed / seconds;
    }

    /// Each repeat comes from the other side.
    fn echoed(&mut self, [left, right]: [f32; 2]) -> [f32; 2] {
        let past = &mut self.echo[self.echo_place];
        let wet = [left + ECHO_GAIN * past[1], right + ECHO_GAIN * past[0]];
        *past = wet;
        self.echo_place = if self.echo_place + 1 == self.echo.len() { 0 } else { self.echo_place + 1 };
        wet
    }

    /// Music that is turned on again starts from the top, with nothing left ringing.
    fn rewind(&mut self) {
        self.voices.clear();
        self.echo.fill([0.0; 2]);
        (self.next_step, self.until_next_step, self.heat, self.tension) = (0, 0.0, 0.0, 0.0);
    }
}

fn towards(from: f32, to: f32, most: f32) -> f32 {
    to.clamp(from - most, from + most)
}
