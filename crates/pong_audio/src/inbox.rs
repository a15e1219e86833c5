//! Passes sounds and music parameters to the audio thread without blocking either thread.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use crate::{Music, Sound};

/// The maximum number of queued sounds, which is more than anyone could tell apart within one buffer.
const CAPACITY: usize = 32;

/// The queue of sounds to start, and the latest [`Music`] fields, with floats stored as their bits.
pub(crate) struct Inbox {
    sender: SyncSender<Sound>,
    /// In a mutex so that the mixer of each new stream can take over. Mixers only use `try_lock`, so they
    /// never block.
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
        let sound = Sound { pan: sanitize(sound.pan, -1.0), gain: sanitize(sound.gain, 0.0), ..sound };
        // Drop the sound if the queue is full, which usually means that no device is reading it.
        let _ = self.sender.try_send(sound);
    }

    pub(crate) fn take_sounds(&self, each: impl FnMut(Sound)) {
        if let Ok(receiver) = self.receiver.try_lock() {
            receiver.try_iter().take(CAPACITY).for_each(each);
        }
    }

    pub(crate) fn set_music(&self, music: Music) {
        self.gain.store(sanitize(music.gain, 0.0).to_bits(), Relaxed);
        self.heat.store(sanitize(music.heat, 0.0).to_bits(), Relaxed);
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

/// Clamps `value` to `min..=1`, and turns NaN into 0. A single NaN would stay in the echo buffer forever.
fn sanitize(value: f32, min: f32) -> f32 {
    if value.is_nan() { 0.0 } else { value.clamp(min, 1.0) }
}
