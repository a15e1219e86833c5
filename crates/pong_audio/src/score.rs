//! The musical score: sixteen bars in A minor, and what each instrument plays on each sixteenth note.

use crate::voice::Wave::{Bell, Mellow, Noise, Saw, Sine};
use crate::voice::{Layer, Voices, hertz};

const STEPS_PER_BAR: usize = 16;

/// A chord as MIDI notes: the bass note, and the three notes that the pad plays.
type Chord = (u8, [u8; 3]);

const AM: Chord = (45, [57, 60, 64]);
const C: Chord = (48, [55, 60, 64]);
const DM: Chord = (38, [57, 62, 65]);
const E: Chord = (40, [56, 59, 64]);
const EM: Chord = (40, [55, 59, 64]);
const F: Chord = (41, [57, 60, 65]);
const G: Chord = (43, [55, 59, 62]);

/// In a melody, holds the previous note.
const TIE: u8 = 1;
const REST: u8 = 0;

/// Each bar's chord, and its melody in eighth notes.
const BARS: [(Chord, [u8; 8]); 16] = [
    (AM, [76, TIE, TIE, 74, 72, TIE, 69, TIE]),
    (F, [69, TIE, 72, TIE, 77, TIE, 76, TIE]),
    (C, [76, TIE, TIE, 74, 72, TIE, 67, TIE]),
    (G, [71, TIE, 72, 74, TIE, TIE, REST, REST]),
    (AM, [76, TIE, TIE, 74, 72, TIE, 69, TIE]),
    (F, [69, TIE, 72, TIE, 77, TIE, 81, TIE]),
    (G, [79, TIE, TIE, 77, 76, TIE, 74, TIE]),
    (EM, [76, TIE, TIE, TIE, TIE, TIE, REST, REST]),
    (F, [81, TIE, TIE, 79, 77, TIE, 72, TIE]),
    (G, [79, TIE, TIE, 77, 74, TIE, 71, TIE]),
    (AM, [72, TIE, 76, TIE, 81, TIE, 79, 76]),
    (C, [79, TIE, TIE, TIE, 76, TIE, REST, REST]),
    (DM, [77, TIE, TIE, 76, 74, TIE, 69, TIE]),
    (F, [72, TIE, 74, TIE, 77, TIE, 76, 72]),
    (G, [74, TIE, TIE, TIE, 71, TIE, 67, TIE]),
    (EM, [71, TIE, TIE, TIE, TIE, TIE, REST, REST]),
];

/// The chords at match point. They stay around the dominant (E) and never resolve to A minor.
const TENSE_CHORDS: [Chord; 4] = [E, F, E, DM];

/// Arpeggio patterns, as indices into the chord's notes. Indices from 3 are an octave higher. Each repeat of
/// the score uses the next pattern and switches the lead's timbre, so six repeats in a row all differ.
const ARPEGGIOS: [[usize; 8]; 3] =
    [[0, 1, 2, 3, 4, 3, 2, 1], [0, 2, 1, 3, 2, 4, 3, 2], [3, 2, 0, 4, 2, 0, 3, 1]];

/// One sixteenth note of the music, with the parameters to play it with.
pub(crate) struct Step {
    /// The step's index since the music started.
    pub(crate) number: usize,
    /// The step's duration.
    pub(crate) seconds: f32,
    /// The intensity, from 0 to 1.
    pub(crate) heat: f32,
    /// 0 in normal play, rising to 1 at match point.
    pub(crate) tension: f32,
}

impl Step {
    pub(crate) fn play(&self, voices: &mut Voices) {
        self.play_pad(voices);
        self.play_bass(voices);
        self.play_drums(voices);
        self.play_arpeggio(voices);
        self.play_lead(voices);
        self.play_alarm(voices);
    }

    fn step_in_bar(&self) -> usize {
        self.number % STEPS_PER_BAR
    }

    fn bar(&self) -> usize {
        self.number / STEPS_PER_BAR
    }

    /// How many times the whole score has been played.
    fn repeat_count(&self) -> usize {
        self.bar() / BARS.len()
    }

    fn chord(&self) -> Chord {
        match self.tension > 0.5 {
            true => TENSE_CHORDS[self.bar() % TENSE_CHORDS.len()],
            false => BARS[self.bar() % BARS.len()].0,
        }
    }

    /// The gain of an instrument that starts to fade in at the intensity `heat`.
    fn fade_in_gain(&self, heat: f32) -> f32 {
        ((self.heat - heat) / 0.3).clamp(0.0, 1.0)
    }

    fn play_pad(&self, voices: &mut Voices) {
        if self.step_in_bar() == 0 {
            for note in self.chord().1 {
                let layer = Layer::new(Mellow, hertz(note), 19.0 * self.seconds, 0.035).held(0.35, 0.6);
                // Two slightly detuned copies, panned apart, give a wide chorus effect.
                voices.start(layer.transposed(0.998), 1.0, -0.7);
                voices.start(layer.transposed(1.002), 1.0, 0.7);
            }
        }
    }

    fn play_bass(&self, voices: &mut Voices) {
        let (root, drive) = (self.chord().0, self.fade_in_gain(0.25).max(self.tension));
        let steps = match self.step_in_bar() {
            0 | 8 => 6.0,
            6 | 14 => 2.0,
            _ => 0.0,
        };
        if steps > 0.0 {
            let layer = Layer::new(Mellow, hertz(root), steps * self.seconds, 0.12);
            voices.start(layer.held(0.012, 0.08).decaying(1.2), 1.0, 0.0);
        }
        if self.step_in_bar() % 4 == 2 {
            voices.start(
                Layer::new(Saw, hertz(root + 12), 2.0 * self.seconds, 0.13).decaying(2.5),
                drive,
                0.0,
            );
        }
    }

    fn play_drums(&self, voices: &mut Voices) {
        let kick = Layer::new(Sine, 125.0, 0.17, 0.3).sliding_to(42.0);
        let fill = self.bar() % 8 == 7 && self.step_in_bar() > 12;
        match self.step_in_bar() {
            0 | 8 => voices.start(kick, self.fade_in_gain(0.05).max(self.tension), 0.0),
            4 | 12 => voices.start(kick, self.fade_in_gain(0.6), 0.0),
            // At match point, an extra kick turns the beat into a heartbeat.
            2 | 10 => voices.start(kick, 0.7 * self.tension, 0.0),
            _ => {}
        }
        if self.step_in_bar() % 8 == 4 || fill {
            let gain = self.fade_in_gain(0.35) * if fill { 0.6 } else { 1.0 };
            voices.start(Layer::new(Noise, 2200.0, 0.15, 0.22), gain, -0.1);
            voices.start(Layer::new(Sine, 196.0, 0.08, 0.08), gain, -0.1);
        }
        let hat = match self.step_in_bar() % 4 {
            2 => self.fade_in_gain(0.05),
            _ => 0.45 * self.fade_in_gain(0.65),
        };
        voices.start(Layer::new(Noise, 7500.0, 0.05, 0.07), hat, 0.35);
    }

    fn play_arpeggio(&self, voices: &mut Voices) {
        let chord_tone = ARPEGGIOS[self.repeat_count() % ARPEGGIOS.len()][self.step_in_bar() % 8];
        let note = self.chord().1[chord_tone % 3] + if chord_tone < 3 { 0 } else { 12 };
        let (gain, pan) = match self.step_in_bar() % 2 {
            0 => (self.fade_in_gain(0.15), -0.5),
            _ => (0.8 * self.fade_in_gain(0.4), 0.5),
        };
        voices.start(Layer::new(Saw, hertz(note), 2.0 * self.seconds, 0.08), gain, pan);
    }

    fn play_lead(&self, voices: &mut Voices) {
        let melody = &BARS[self.bar() % BARS.len()].1[self.step_in_bar() / 2..];
        if self.step_in_bar() % 2 == 1 || melody[0] <= TIE {
            return;
        }
        let eighths = 1 + melody[1..].iter().take_while(|&&note| note == TIE).count();
        let (pitch, seconds) = (hertz(melody[0]), 2.0 * eighths as f32 * self.seconds);
        let (full, calm) = (self.fade_in_gain(0.55), 1.0 - self.tension);
        let is_even_repeat = self.repeat_count().is_multiple_of(2);
        let layer = Layer::new(if is_even_repeat { Mellow } else { Bell }, pitch, seconds, 0.12);
        voices.start(layer.held(0.012, 0.07).decaying(0.8), full * calm, 0.0);
        // On every other repeat, play the melody's long notes quietly, so that menu music is not monotonous.
        if !is_even_repeat && eighths > 1 {
            voices.start(Layer::new(Bell, pitch, 1.0, 0.045), (1.0 - full) * calm, 0.2);
        }
    }

    /// At match point, alternates between two notes a semitone apart.
    fn play_alarm(&self, voices: &mut Voices) {
        let (note, pan) = if self.step_in_bar() % 4 < 2 { (76, -0.3) } else { (77, 0.3) };
        voices.start(Layer::new(Saw, hertz(note), self.seconds, 0.09).decaying(2.0), self.tension, pan);
    }
}
