//! Sums the effects and the music into stereo frames that never clip.

use std::sync::Arc;

use crate::effects;
use crate::inbox::Inbox;
use crate::music::Sequencer;
use crate::voice::{BLOCK_FRAMES, Block, SILENCE, Voices};

const MAX_VOICES: usize = 48;

/// Samples up to this amplitude pass unchanged. Louder samples are compressed towards `CEILING`.
const KNEE: f32 = 0.7;
/// The maximum output amplitude. It is below 1 because a later resampler can overshoot.
const CEILING: f32 = 0.97;

/// Produces the output samples. The mixer runs on the audio thread, so after creation it never blocks or
/// allocates.
pub struct Mixer {
    inbox: Arc<Inbox>,
    effects: Voices,
    music: Sequencer,
    block: Block,
    next_frame_index: usize,
}

impl Mixer {
    pub(crate) fn new(inbox: Arc<Inbox>, sample_rate: u32) -> Self {
        let sample_rate = sample_rate.max(1) as f32;
        Self {
            inbox,
            effects: Voices::new(MAX_VOICES, sample_rate),
            music: Sequencer::new(sample_rate),
            block: SILENCE,
            next_frame_index: BLOCK_FRAMES,
        }
    }

    /// Returns the next left and right samples.
    pub fn next_frame(&mut self) -> [f32; 2] {
        if self.next_frame_index == BLOCK_FRAMES {
            self.mix_block();
        }
        let [left, right] = self.block[self.next_frame_index];
        self.next_frame_index += 1;
        [soft_clip(left), soft_clip(right)]
    }

    /// Discards the sounds that were queued while there was no device.
    pub fn skip_backlog(&mut self) {
        self.inbox.take_sounds(|_| {});
    }

    fn mix_block(&mut self) {
        self.inbox.take_sounds(|sound| effects::start(sound, &mut self.effects));
        (self.block, self.next_frame_index) = (SILENCE, 0);
        self.effects.add_to(&mut self.block);
        self.music.add_to(&mut self.block, self.inbox.music());
    }
}

fn soft_clip(sample: f32) -> f32 {
    let (over, room) = (sample.abs() - KNEE, CEILING - KNEE);
    if over <= 0.0 { sample } else { (KNEE + room * over / (over + room)).copysign(sample) }
}
