//! Pong's sound effects and music, synthesised and mixed into one stream on the default output device.
//!
//! This crate does not depend on Bevy. A [`Speaker`] queues requests, and the [`Mixer`] reads them on the
//! audio thread, so neither blocks the other.

mod cues;
mod device;
mod effects;
mod inbox;
mod mixer;
mod music;
mod score;
mod stream;
#[cfg(test)]
mod tests;
mod voice;

use std::sync::Arc;

pub use cues::{Effect, Music, Sound};
use device::DeviceSupervisor;
use inbox::Inbox;
pub use mixer::Mixer;

/// The handle through which the game plays effects and controls the music.
pub struct Speaker {
    inbox: Arc<Inbox>,
    _supervisor: Option<DeviceSupervisor>,
}

impl Speaker {
    /// Plays on the default output device, from a background thread that reconnects when the device changes.
    /// `print_warning` is called with one line each time sound becomes unavailable.
    pub fn open(print_warning: fn(&str)) -> Self {
        let inbox = Arc::new(Inbox::new());
        let supervisor = DeviceSupervisor::spawn(Arc::clone(&inbox), print_warning);
        Self {
            inbox,
            _supervisor: supervisor.inspect_err(|error| print_warning(&format!("No sound: {error}"))).ok(),
        }
    }

    /// Returns a speaker with no device, and the mixer from which to read its samples.
    pub fn offline(sample_rate: u32) -> (Self, Mixer) {
        let inbox = Arc::new(Inbox::new());
        let mixer = Mixer::new(Arc::clone(&inbox), sample_rate);
        (Self { inbox, _supervisor: None }, mixer)
    }

    /// Starts a sound now. The sound is dropped if there is no device, or if 32 sounds are already queued.
    pub fn play(&self, sound: Sound) {
        self.inbox.post(sound);
    }

    /// Sets the parameters that the music fades towards. Cheap enough to call every frame.
    pub fn set_music(&self, music: Music) {
        self.inbox.set_music(music);
    }
}
