//! Carries sounds and the music's settings to the audio thread, with no wait on either side.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use crate::{Music, Sound};

/// More sounds than anyone could tell apart within one buffer.
const CAPACITY: usize = 32;

pub(crate) struct Inbox {
    sender: SyncSender<Sound>,
    /// Behind a lock so that each new stream's mixer can take over. Only mixers try it, and none waits.
    receiver: Mutex<Receiver<Sound>>,
    gain: AtomicU32,
    heat: AtomicU32,
    match_point: AtomicBool,
}

impl Inbox {
    pub(crate) fn new() -> Self {
        let (sender, receiver) = sync_channel(CAPACITY);
        Self {
            sender,
            receiver: Mutex::new(receiver),
            gain: AtomicU32::new(0),
            heat: AtomicU32::new(0),
            match_point: AtomicBool::new(false),
        }
    }

    pub(crate) fn post(&self, sound: Sound) {
        let sound = Sound { pan: within(sound.pan, -1.0), gain: within(sound.gain, 0.0), ..sound };
        // A full inbox means that no device is reading it.
        let _ = self.sender.try_send(sound);
    }

    pub(crate) fn take_sounds(&self, each: impl FnMut(Sound)) {
        if let Ok(receiver) = self.receiver.try_lock() {
            receiver.try_iter().take(CAPACITY).for_each(each);
        }
    }

    pub(crate) fn set_music(&self, music: Music) {
        self.gain.store(within(music.gain, 0.0).to_bits(), Relaxed);
        self.heat.store(within(music.heat, 0.0).to_bits(), Relaxed);
        self.match_point.store(music.match_point, Relaxed);
    }

    pub(crate) fn music(&self) -> Music {
        Music {
            gain: f32::from_bits(self.gain.load(Relaxed)),
            heat: f32::from_bits(self.heat.load(Relaxed)),
            match_point: self.match_point.load(Relaxed),
        }
    }
}

/// Clamps to `least..=1`. One NaN would stay in the echo for good.
fn within(value: f32, least: f32) -> f32 {
    if value.is_nan() { 0.0 } else { value.clamp(least, 1.0) }
}
