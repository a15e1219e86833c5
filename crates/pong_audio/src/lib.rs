//! Pong's sound effects and music, synthesised and mixed into one stream on the default output device.
//!
//! This crate does not depend on Bevy. A [`Speaker`] queues requests, and the [`Mixer`] reads them on the
//! audio thread, so neither blocks the other.

mod cues;
#[cfg(not(target_arch = "wasm32"))]
mod device;
mod effects;
mod inbox;
mod mixer;
mod music;
mod score;
#[cfg(not(target_arch = "wasm32"))]
mod stream;
#[cfg(test)]
mod tests;
mod voice;

use std::sync::Arc;

pub use cues::{Effect, Music, Sound};
use inbox::Inbox;
pub use mixer::Mixer;

/// The handle through which the game plays effects and controls the music.
pub struct Speaker {
    inbox: Arc<Inbox>,
    /// Keeps the output device open, if there is one.
    _supervisor: Option<Box<dyn Send + Sync>>,
}

impl Speaker {
    /// Plays on the default output device, from a background thread that reconnects when the device changes.
    /// `print_warning` is called with one line each time sound becomes unavailable.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn open(print_warning: fn(&str)) -> Self {
        let inbox = Arc::new(Inbox::new());
        let supervisor = device::DeviceSupervisor::spawn(Arc::clone(&inbox), print_warning);
        let supervisor = supervisor.inspect_err(|error| print_warning(&format!("No sound: {error}"))).ok();
        Self { inbox, _supervisor: supervisor.map(|supervisor| Box::new(supervisor) as _) }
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
