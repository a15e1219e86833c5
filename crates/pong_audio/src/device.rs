//! Keeps a stream playing on the default output device, and reopens it when the device fails or changes.

use std::error::Error;
use std::io;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread;
use std::time::{Duration, Instant};

use cpal::Host;
use cpal::traits::{DeviceTrait, HostTrait};

use crate::inbox::Inbox;
use crate::stream::{Stream, silence_alsa_errors};

/// How often to look for a device while there is none.
const RETRY_INTERVAL: Duration = Duration::from_secs(1);

/// How often the stream is checked. A stream that requested no samples in a whole interval has stalled.
const CHECK_INTERVAL: Duration = Duration::from_secs(2);

/// A stream that played and lasted this long counts as having worked, so it is reopened at once if it fails.
const MIN_WORKING_TIME: Duration = Duration::from_millis(500);

/// The shortest buffer to request. Two buffers are queued, so this leaves room for a sound server's own delay
/// within a total latency of 20 ms.
const MIN_BUFFER: Duration = Duration::from_millis(5);
/// The longest buffer to request. The length doubles up to this while the sound crackles.
const MAX_BUFFER: Duration = Duration::from_millis(40);

/// With more underruns than this between two checks, the buffer is lengthened despite the extra latency.
const MAX_UNDERRUNS: u32 = 10;

/// A failure this soon after opening also lengthens the buffer, because cpal can report an underrun as a
/// failure when it uses the sound card directly.
const EARLY_FAILURE_TIME: Duration = Duration::from_secs(10);

/// A message that wakes the supervisor thread.
enum Signal {
    /// The stream has reported an error.
    StreamFailed,
    Quit,
}

/// A handle to the thread that owns the stream. Dropping the handle stops the thread but does not join it,
/// because a call to a frozen sound server can take many seconds.
pub(crate) struct DeviceSupervisor(Sender<Signal>);

impl DeviceSupervisor {
    pub(crate) fn spawn(inbox: Arc<Inbox>, print_warning: fn(&str)) -> io::Result<Self> {
        let (sender, signals) = channel();
        let supervisor = Self(sender.clone());
        thread::Builder::new().name("sound".into()).spawn(move || {
            SupervisorThread { inbox, sender, signals, host: None, buffer: MIN_BUFFER }.run(print_warning);
        })?;
        Ok(supervisor)
    }
}

impl Drop for DeviceSupervisor {
    fn drop(&mut self) {
        let _ = self.0.send(Signal::Quit);
    }
}

/// The state of the thread that opens, monitors and replaces the stream.
struct SupervisorThread {
    inbox: Arc<Inbox>,
    sender: Sender<Signal>,
    signals: Receiver<Signal>,
    /// cpal's handle to the audio backend. ALSA rereads its configuration only while no `Host` exists. So
    /// this stays `None` until a stream has opened, which lets us find a sound server that starts late.
    /// After that the host is kept, which stops the game from taking over the sound card while the server
    /// restarts.
    host: Option<Host>,
    /// The buffer length to request for the next stream.
    buffer: Duration,
}

impl SupervisorThread {
    /// Opens and watches one stream after another. Returns, always with `None`, only when told to quit.
    fn run(&mut self, print_warning: fn(&str)) -> Option<()> {
        let mut has_warned = false;
        loop {
            silence_alsa_errors();
            let problem = match self.open() {
                Ok(stream) => match self.watch(&stream)? {
                    // Reopen at once with no warning, because the failure may have been momentary.
                    true => {
                        has_warned = false;
                        continue;
                    }
                    false => "the device does not play".into(),
                },
                Err(error) => {
                    // The next device may keep up better than the last.
                    self.buffer = MIN_BUFFER;
                    error
                }
            };
            if !std::mem::replace(&mut has_warned, true) {
                print_warning(&format!("No sound until a device is available: {problem}"));
            }
            let retry_at = Instant::now() + RETRY_INTERVAL;
            while Instant::now() < retry_at {
                self.wait_until(retry_at)?;
            }
        }
    }

    fn open(&mut self) -> Result<Stream, Box<dyn Error>> {
        // Not `default_host`, which panics if ALSA's configuration is broken.
        let new_host = || cpal::available_hosts().into_iter().find_map(|id| cpal::host_from_id(id).ok());
        let new_host = if self.host.is_none() { new_host() } else { None };
        let host = self.host.as_ref().or(new_host.as_ref()).ok_or("the sound system does not start")?;
        let device = host.default_output_device().ok_or("none was found")?;
        let sender = self.sender.clone();
        let stream = Stream::open(&device, &self.inbox, self.buffer, move || {
            let _ = sender.send(Signal::StreamFailed);
        })?;
        self.host = self.host.take().or(new_host);
        Ok(stream)
    }

    /// Blocks until the stream should be replaced, and returns whether it had been working. Returns `None` if
    /// told to quit.
    fn watch(&mut self, stream: &Stream) -> Option<bool> {
        let (opened, device) = (Instant::now(), self.default_device());
        let mut played = false;
        loop {
            let check_at = Instant::now() + CHECK_INTERVAL;
            while Instant::now() < check_at && !stream.failed() {
                self.wait_until(check_at)?;
            }
            let (buffers, underruns) = stream.take_counts();
            // The first few buffers only fill the queue, which proves nothing.
            played |= buffers > 4;
            let failed_early = stream.failed() && opened.elapsed() < EARLY_FAILURE_TIME;
            let needs_longer_buffer = (underruns > MAX_UNDERRUNS || failed_early) && self.buffer < MAX_BUFFER;
            if needs_longer_buffer {
                self.buffer *= 2;
            }
            if stream.failed() || buffers == 0 || needs_longer_buffer || self.default_device() != device {
                return Some(played && opened.elapsed() >= MIN_WORKING_TIME);
            }
        }
    }

    fn default_device(&self) -> Option<cpal::DeviceId> {
        self.host.as_ref()?.default_output_device()?.id().ok()
    }

    /// Waits until `deadline` or the next signal. Returns `None` if told to quit.
    fn wait_until(&self, deadline: Instant) -> Option<()> {
        match self.signals.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(Signal::StreamFailed) | Err(RecvTimeoutError::Timeout) => Some(()),
            Ok(Signal::Quit) | Err(RecvTimeoutError::Disconnected) => None,
        }
    }
}
