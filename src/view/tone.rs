//! Synthesises a short run of notes, sample by sample, on the audio thread.

use std::f32::consts::{FRAC_PI_4, TAU};
use std::time::Duration;

use bevy::audio::{ChannelCount, Decodable, SampleRate, Source};
use bevy::prelude::*;

pub(super) const SAMPLE_RATE: u32 = 48_000;

/// Each note fades in and out over this many seconds, so it never clicks.
const FADE_SECONDS: f32 = 0.004;

/// Loud enough, with room for three sounds at once.
const PEAK: f32 = 0.3;

#[derive(Asset, TypePath, Debug, Clone, PartialEq)]
pub(crate) struct Tone {
    /// The pitch of each note in turn, in hertz.
    pub(super) notes: Vec<f32>,
    pub(super) note_seconds: f32,
    /// A steady square wave, in place of a soft pluck.
    pub(super) square: bool,
    /// From -1, all left, to 1, all right.
    pub(super) pan: f32,
    pub(super) gain: f32,
}

impl Tone {
    pub(super) fn seconds(&self) -> f32 {
        self.notes.len() as f32 * self.note_seconds
    }

    fn sample(&self, frame: u32) -> Option<f32> {
        let note_frames = (self.note_seconds * SAMPLE_RATE as f32) as u32;
        let pitch = self.notes.get((frame / note_frames) as usize)?;
        let seconds = |frames: u32| frames as f32 / SAMPLE_RATE as f32;
        let (age, left) = (seconds(frame % note_frames), seconds(note_frames - 1 - frame % note_frames));
        let harmonic = |number: f32| ops::sin(TAU * pitch * number * age);
        let wave = if self.square {
            // A sum of harmonics, since a hard edge would alias.
            (0..8_u8).map(|index| f32::from(2 * index + 1)).map(|odd| harmonic(odd) / odd).sum::<f32>() * 0.6
        } else {
            (0.8 * harmonic(1.0) + 0.2 * harmonic(2.0)) * ops::exp(-3.0 * age / self.note_seconds)
        };
        Some(wave * (age.min(left) / FADE_SECONDS).min(1.0) * self.gain * PEAK)
    }
}

/// A tone's samples, left and right in turn.
pub(crate) struct Samples {
    tone: Tone,
    index: u32,
}

impl Iterator for Samples {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        let (right, left) = ops::sin_cos((self.tone.pan + 1.0) * FRAC_PI_4);
        let sample = self.tone.sample(self.index / 2)? * [left, right][self.index as usize % 2];
        self.index += 1;
        Some(sample)
    }
}

impl Source for Samples {
    fn current_span_len(&self) -> Option<usize> {
        None
    }

    fn channels(&self) -> ChannelCount {
        const { ChannelCount::new(2).unwrap() }
    }

    fn sample_rate(&self) -> SampleRate {
        const { SampleRate::new(SAMPLE_RATE).unwrap() }
    }

    fn total_duration(&self) -> Option<Duration> {
        Some(Duration::from_secs_f32(self.tone.seconds()))
    }
}

impl Decodable for Tone {
    type Decoder = Samples;

    fn decoder(&self) -> Samples {
        Samples { tone: self.clone(), index: 0 }
    }
}
