//! The sequencer: plays the score in time, fades towards the requested [`Music`] parameters, and adds an
//! echo.

use crate::Music;
use crate::score::Step;
use crate::voice::{BLOCK_FRAMES, Block, SILENCE, Voices};

/// The length of one step: a sixteenth note at 108 beats per minute.
const STEP_SECONDS: f32 = 15.0 / 108.0;
/// The fraction by which the tempo rises at match point.
const MATCH_POINT_SPEED_UP: f32 = 0.2;

// The seconds that each parameter takes to move across its whole range. Heat (the music's intensity) falls
// slowly, so that the instruments do not stop abruptly when a point ends.
const GAIN_SECONDS: f32 = 0.1;
const HEATING_SECONDS: f32 = 1.0;
const COOLING_SECONDS: f32 = 3.0;
const TENSION_SECONDS: f32 = 0.8;

const ECHO_SECONDS: f32 = 3.0 * STEP_SECONDS;
const ECHO_GAIN: f32 = 0.22;

const MAX_VOICES: usize = 48;

pub(crate) struct Sequencer {
    voices: Voices,
    sample_rate: f32,
    gain: f32,
    /// The music's intensity, from 0 to 1. It fades towards the requested value.
    heat: f32,
    /// Fades from 0 to 1 when match point begins, and back afterwards.
    tension: f32,
    next_step: usize,
    /// The time until the next step plays, in steps.
    until_next_step: f32,
    /// The echo's delay line, a ring buffer.
    echo: Vec<[f32; 2]>,
    echo_index: usize,
}

impl Sequencer {
    pub(crate) fn new(sample_rate: f32) -> Self {
        Self {
            voices: Voices::new(MAX_VOICES, sample_rate),
            sample_rate,
            gain: 0.0,
            heat: 0.0,
            tension: 0.0,
            next_step: 0,
            until_next_step: 0.0,
            echo: vec![[0.0; 2]; (ECHO_SECONDS * sample_rate) as usize + 1],
            echo_index: 0,
        }
    }

    pub(crate) fn add_to(&mut self, block: &mut Block, target: Music) {
        if self.gain == 0.0 && target.gain == 0.0 {
            return;
        }
        self.advance(target);
        let mut dry = SILENCE;
        self.voices.add_to(&mut dry);
        let gain_step = (GAIN_SECONDS * self.sample_rate).recip();
        for (frame, dry) in block.iter_mut().zip(dry) {
            let [left, right] = self.apply_echo(dry);
            self.gain = move_towards(self.gain, target.gain, gain_step);
            frame[0] += left * self.gain;
            frame[1] += right * self.gain;
        }
        if self.gain == 0.0 {
            self.rewind();
        }
    }

    /// Advances by one block, and plays the next step if it is due. Heat and tension set each note's level
    /// only when the note starts, so changing them cannot cause a click.
    fn advance(&mut self, target: Music) {
        let elapsed = BLOCK_FRAMES as f32 / self.sample_rate;
        let heat_seconds = if target.heat > self.heat { HEATING_SECONDS } else { COOLING_SECONDS };
        self.heat = move_towards(self.heat, target.heat, elapsed / heat_seconds);
        self.tension = move_towards(self.tension, f32::from(target.match_point), elapsed / TENSION_SECONDS);
        let seconds = STEP_SECONDS / (1.0 + MATCH_POINT_SPEED_UP * self.tension);
        if self.until_next_step <= 0.0 {
            let step = Step { number: self.next_step, seconds, heat: self.heat, tension: self.tension };
            step.play(&mut self.voices);
            self.next_step += 1;
            self.until_next_step += 1.0;
        }
        self.until_next_step -= elapsed / seconds;
    }

    /// Adds a ping-pong echo: each repeat comes from the opposite channel.
    fn apply_echo(&mut self, [left, right]: [f32; 2]) -> [f32; 2] {
        let past = &mut self.echo[self.echo_index];
        let wet = [left + ECHO_GAIN * past[1], right + ECHO_GAIN * past[0]];
        *past = wet;
        self.echo_index = if self.echo_index + 1 == self.echo.len() { 0 } else { self.echo_index + 1 };
        wet
    }

    /// Resets the sequencer, so that the music restarts from the beginning with no notes or echo left over.
    fn rewind(&mut self) {
        self.voices.clear();
        self.echo.fill([0.0; 2]);
        (self.next_step, self.until_next_step, self.heat, self.tension) = (0, 0.0, 0.0, 0.0);
    }
}

fn move_towards(from: f32, to: f32, max_change: f32) -> f32 {
    to.clamp(from - max_change, from + max_change)
}
