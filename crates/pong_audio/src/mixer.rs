//! Sums the effects and the music into stereo frames that never clip.

use std::sync::Arc;

use crate::effects;
use crate::inbox::Inbox;
use crate::music::Sequencer;
use crate::voice::{BLOCK_FRAMES, Block, SILENCE, Voices};

const MOST_VOICES: usize = 48;

/// Samples up to this size pass unchanged, and larger ones bend towards the ceiling.
const KNEE: f32 = 0.7;
/// Short of 1, because a resampler further on can overshoot.
const CEILING: f32 = 0.97;

/// Runs on the audio thread, so once made it neither waits nor allocates.
pub struct Mixer {
    inbox: Arc<Inbox>,
    effects: Voices,
    music: Sequencer,
    block: Block,
    frames_given: usize,
}

impl Mixer {
    pub(crate) fn new(inbox: Arc<Inbox>, sample_rate: u32) -> Self {
        let sample_rate = sample_rate.max(1) as f32;
        Self {
            inbox,
            effects: Voices::new(MOST_VOICES, sample_rate),
            music: Sequencer::new(sample_rate),
            block: SILENCE,
            frames_given: BLOCK_FRAMES,
        }
    }

    /// Left and right.
    pub fn next_frame(&mut self) -> [f32; 2] {
        if self.frames_given == BLOCK_FRAMES {
            self.mix_block();
        }
        let [left, right] = self.block[self.frames_given];
        self.frames_given += 1;
        [limit(left), limit(right)]
    }

    /// Forgets the sounds that were asked for while there was no device.
    pub(crate) fn skip_backlog(&mut self) {
        self.inbox.take_sounds(|_| {});
    }

    fn mix_block(&mut self) {
        self.inbox.take_sounds(|sound| effects::start(sound, &mut self.effects));
        (self.block, self.frames_given) = (SILENCE, 0);
        self.effects.add_to(&mut self.block);
        self.music.add_to(&mut self.block, self.inbox.music());
    }
}

fn limit(sample: f32) -> f32 {
    let (over, room) = (sample.abs() - KNEE, CEILING - KNEE);
    if over <= 0.0 { sample } else { (KNEE + room * over / (over + room)).copysign(sample) }
}
