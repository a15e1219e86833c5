//! Keeps a stream playing on the default device, through that device's comings and goings.

use std::error::Error;
use std::io;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread;
use std::time::{Duration, Instant};

use cpal::Host;
use cpal::traits::{DeviceTrait, HostTrait};

use crate::inbox::Inbox;
use crate::stream::{Stream, hush_alsa};

/// How often a missing device is looked for.
const RETRY: Duration = Duration::from_secs(1);

/// How often a stream is checked. One that asked for no samples in all that time has stalled.
const CHECK: Duration = Duration::from_secs(2);

/// A stream that lasted this long was working, so its loss is news.
const SETTLED: Duration = Duration::from_millis(500);

/// The shortest and longest buffers to ask for. Two are queued, so the shortest leaves room within 20 ms
/// for a sound server's own delay.
const SHORTEST_BUFFER: Duration = Duration::from_millis(5);
const LONGEST_BUFFER: Duration = Duration::from_millis(40);

/// More gaps than this between two checks are worse than a longer delay.
const MOST_UNDERRUNS: u32 = 10;

/// A failure this soon also earns a longer buffer, since cpal can report a bare card's gap as a failure.
const EARLY: Duration = Duration::from_secs(10);

enum Signal {
    /// The stream has reported an error.
    Look,
    Quit,
}

/// The thread that holds the stream. It ends when this is dropped, and is not joined, because a call
/// to a frozen sound server can take many seconds.
pub(crate) struct Keeper(Sender<Signal>);

impl Keeper {
    pub(crate) fn spawn(inbox: Arc<Inbox>, complain: fn(&str)) -> io::Result<Self> {
        let (sender, signals) = channel();
        let keeper = Self(sender.clone());
        thread::Builder::new().name("sound".into()).spawn(move || {
            Keeping { inbox, sender, signals, host: None, buffer: SHORTEST_BUFFER }.run(complain);
        })?;
        Ok(keeper)
    }
}

impl Drop for Keeper {
    fn drop(&mut self) {
        let _ = self.0.send(Signal::Quit);
    }
}

struct Keeping {
    inbox: Arc<Inbox>,
    sender: Sender<Signal>,
    signals: Receiver<Signal>,
    /// ALSA reads its configuration anew only while no host exists. So there is none until a stream has
    /// opened, which lets a late sound server be found, and the same one ever after, which stops the
    /// game from seizing the bare card while that server restarts.
    host: Option<Host>,
    buffer: Duration,
}

impl Keeping {
    /// Returns only when told to quit.
    fn run(&mut self, complain: fn(&str)) -> Option<()> {
        let mut complained = false;
        loop {
            hush_alsa();
            let fault = match self.open() {
                Ok(stream) => match self.watch(&stream)? {
                    // Reopened at once and without a word: it may have been no more than a hiccup.
                    true => {
                        complained = false;
                        continue;
                    }
                    false => "the device does not play".into(),
                },
                Err(error) => {
                    // The next device may keep up better than the last.
                    self.buffer = SHORTEST_BUFFER;
                    error
                }
            };
            if !std::mem::replace(&mut complained, true) {
                complain(&format!("No sound until a device is available: {fault}"));
            }
            let retry_at = Instant::now() + RETRY;
            while Instant::now() < retry_at {
                self.wait_until(retry_at)?;
            }
        }
    }

    fn open(&mut self) -> Result<Stream, Box<dyn Error>> {
        // Not `default_host`, which panics if ALSA's configuration is broken.
        let fresh = || cpal::available_hosts().into_iter().find_map(|id| cpal::host_from_id(id).ok());
        let fresh = if self.host.is_none() { fresh() } else { None };
        let host = self.host.as_ref().or(fresh.as_ref()).ok_or("the sound system does not start")?;
        let device = host.default_output_device().ok_or("none was found")?;
        let sender = self.sender.clone();
        let stream = Stream::open(&device, &self.inbox, self.buffer, move || {
            let _ = sender.send(Signal::Look);
        })?;
        self.host = self.host.take().or(fresh);
        Ok(stream)
    }

    /// Returns when the stream should be replaced, and tells whether it had been working.
    fn watch(&mut self, stream: &Stream) -> Option<bool> {
        let (opened, device) = (Instant::now(), self.default_device());
        let mut played = false;
        loop {
            let check_at = Instant::now() + CHECK;
            while Instant::now() < check_at && !stream.failed() {
                self.wait_until(check_at)?;
            }
            let (buffers, underruns) = stream.take_counts();
            // The first few buffers only fill the queue, which proves nothing.
            played |= buffers > 4;
            let failed_early = stream.failed() && opened.elapsed() < EARLY;
            let crackles = (underruns > MOST_UNDERRUNS || failed_early) && self.buffer < LONGEST_BUFFER;
            if crackles {
                self.buffer *= 2;
            }
            if stream.failed() || buffers == 0 || crackles || self.default_device() != device {
                return Some(played && opened.elapsed() >= SETTLED);
            }
        }
    }

    fn default_device(&self) -> Option<cpal::DeviceId> {
        self.host.as_ref()?.default_output_device()?.id().ok()
    }

    /// Returns early on any signal, and with `None` if it is time to quit.
    fn wait_until(&self, deadline: Instant) -> Option<()> {
        match self.signals.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(Signal::Look) | Err(RecvTimeoutError::Timeout) => Some(()),
            Ok(Signal::Quit) | Err(RecvTimeoutError::Disconnected) => None,
        }
    }
}
