//! Effects and music, synthesised and mixed into one stream on the default device.
//!
//! Nothing here knows of Bevy. A [`Speaker`] posts to an inbox, and the mixer reads that inbox on the
//! audio thread, so neither waits for the other.

mod cues;
mod device;
mod effects;
mod inbox;
mod mixer;
mod music;
mod stream;
#[cfg(test)]
mod tests;
mod tune;
mod voice;

use std::sync::Arc;

pub use cues::{Effect, Music, Sound};
use device::Keeper;
use inbox::Inbox;
pub use mixer::Mixer;

/// Where the game sends all that is to be heard.
pub struct Speaker {
    inbox: Arc<Inbox>,
    _keeper: Option<Keeper>,
}

impl Speaker {
    /// Plays on the default device, from a thread of its own, whenever there is such a device.
    /// `complain` is given one line for each spell without one.
    pub fn open(complain: fn(&str)) -> Self {
        let inbox = Arc::new(Inbox::new());
        let keeper = Keeper::spawn(Arc::clone(&inbox), complain);
        Self { inbox, _keeper: keeper.inspect_err(|error| complain(&format!("No sound: {error}"))).ok() }
    }

    /// A speaker with no device, and the mixer that gives its samples.
    pub fn offline(sample_rate: u32) -> (Self, Mixer) {
        let inbox = Arc::new(Inbox::new());
        let mixer = Mixer::new(Arc::clone(&inbox), sample_rate);
        (Self { inbox, _keeper: None }, mixer)
    }

    /// Starts a sound now. With no device it is dropped.
    pub fn play(&self, sound: Sound) {
        self.inbox.post(sound);
    }

    /// Says what the music should move towards. Cheap enough for every frame.
    pub fn set_music(&self, music: Music) {
        self.inbox.set_music(music);
    }
}
