//! One stream from a mixer to a device, in whatever format the device takes.

use std::error::Error;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::thread;
use std::time::{Duration, Instant};

use cpal::traits::{DeviceTrait, StreamTrait};
use cpal::{
    BufferSize, Data, Device, FromSample, I24, SampleFormat, SizedSample, StreamConfig, StreamError,
    SupportedBufferSize, U24,
};

use crate::Mixer;
use crate::inbox::Inbox;

/// After an error, cpal's ALSA thread tries again at once and for ever. This pause keeps it off the CPU.
const ERROR_PAUSE: Duration = Duration::from_millis(10);

/// If it was in a write, that thread does not even stop when its stream is dropped. After this many
/// errors it is parked for good.
const MOST_ERRORS: u32 = 500;

/// No real device takes this much more sound than there has been time to play.
const MOST_AHEAD: Duration = Duration::from_secs(3);

/// Slows a device that takes samples as fast as they come, as ALSA's `null` does, to about real time.
#[derive(Default)]
pub(crate) struct Brake {
    ahead: Duration,
    last: Option<Instant>,
}

impl Brake {
    /// Takes a buffer that was filled `now`, and returns how long to wait.
    pub(crate) fn note(&mut self, buffer: Duration, now: Instant) -> Duration {
        let passed = now - self.last.replace(now).unwrap_or(now);
        // The tenth more is for a device whose clock runs fast.
        self.ahead = (self.ahead + buffer).saturating_sub(passed + passed / 10);
        self.ahead.saturating_sub(MOST_AHEAD)
    }
}

#[derive(Default)]
struct Health {
    buffers: AtomicU32,
    underruns: AtomicU32,
    failed: AtomicBool,
}

pub(crate) struct Stream {
    playing: Option<cpal::Stream>,
    health: Arc<Health>,
}

impl Stream {
    /// Starts a stream with buffers of about this length, or else of the device's choosing.
    pub(crate) fn open(
        device: &Device,
        inbox: &Arc<Inbox>,
        buffer: Duration,
        on_failure: impl Fn() + Clone + Send + 'static,
    ) -> Result<Self, Box<dyn Error>> {
        let supported = device.default_output_config()?;
        let format = supported.sample_format();
        let fill = filler(format).ok_or_else(|| format!("its samples are {format}"))?;
        let mut frames = (buffer.as_secs_f32() * supported.sample_rate() as f32) as u32;
        if let SupportedBufferSize::Range { min, max } = *supported.buffer_size() {
            frames = frames.min(max).max(min);
        }
        let build = |buffer_size| {
            let config = StreamConfig { buffer_size, ..supported.config() };
            let health = Arc::new(Health::default());
            let mut mixer = Mixer::new(Arc::clone(inbox), config.sample_rate);
            let (beat, channels, mut started) = (Arc::clone(&health), usize::from(config.channels), false);
            let mut brake = Brake::default();
            let on_data = move |data: &mut Data, _: &_| {
                if !std::mem::replace(&mut started, true) {
                    mixer.skip_backlog();
                }
                fill(data, channels, &mut mixer);
                let length =
                    Duration::from_secs((data.len() / channels.max(1)) as u64) / config.sample_rate.max(1);
                thread::sleep(brake.note(length, Instant::now()));
                beat.buffers.fetch_add(1, Relaxed);
            };
            let on_error = on_error(Arc::clone(&health), on_failure.clone());
            let playing = device.build_output_stream_raw(&config, format, on_data, on_error, None);
            playing.map(|playing| (playing, health))
        };
        let (playing, health) = build(BufferSize::Fixed(frames)).or_else(|_| build(BufferSize::Default))?;
        let started = playing.play();
        let stream = Self { playing: Some(playing), health };
        started?;
        Ok(stream)
    }

    pub(crate) fn failed(&self) -> bool {
        self.health.failed.load(Relaxed)
    }

    /// The buffers filled, and the times that the device ran dry, since the last call.
    pub(crate) fn take_counts(&self) -> (u32, u32) {
        (self.health.buffers.swap(0, Relaxed), self.health.underruns.swap(0, Relaxed))
    }
}

impl Drop for Stream {
    /// cpal joins its thread, which may never end, so the join is left to a thread that can be spared.
    fn drop(&mut self) {
        let playing = self.playing.take();
        let (done, closed) = std::sync::mpsc::channel();
        let _ = thread::Builder::new().name("sound closer".into()).spawn(move || {
            hush_alsa();
            drop(playing);
            let _ = done.send(());
        });
        // A card that takes one stream at a time must be free before it is opened again.
        let _ = closed.recv_timeout(10 * ERROR_PAUSE);
    }
}

fn on_error(health: Arc<Health>, on_failure: impl Fn()) -> impl FnMut(StreamError) {
    let mut errors = 0;
    move |error| {
        // The recovery that follows, on this thread, may fail aloud.
        hush_alsa();
        if error == StreamError::BufferUnderrun && errors == 0 {
            health.underruns.fetch_add(1, Relaxed);
            return;
        }
        errors += 1;
        match errors {
            1 => {
                health.failed.store(true, Relaxed);
                on_failure();
            }
            ..MOST_ERRORS => thread::sleep(ERROR_PAUSE),
            _ => thread::park(),
        }
    }
}

/// Sends what ALSA would print from this thread to a buffer, which each call replaces.
pub(crate) fn hush_alsa() {
    #[cfg(target_os = "linux")]
    let _ = alsa::Output::local_error_handler();
}

fn filler(format: SampleFormat) -> Option<fn(&mut Data, usize, &mut Mixer)> {
    fn typed<T: SizedSample + FromSample<f32>>(data: &mut Data, channels: usize, mixer: &mut Mixer) {
        fill::<T>(data.as_slice_mut().unwrap_or_default(), channels, mixer);
    }
    Some(match format {
        SampleFormat::F32 => typed::<f32>,
        SampleFormat::F64 => typed::<f64>,
        SampleFormat::I8 => typed::<i8>,
        SampleFormat::I16 => typed::<i16>,
        SampleFormat::I24 => typed::<I24>,
        SampleFormat::I32 => typed::<i32>,
        SampleFormat::I64 => typed::<i64>,
        SampleFormat::U8 => typed::<u8>,
        SampleFormat::U16 => typed::<u16>,
        SampleFormat::U24 => typed::<U24>,
        SampleFormat::U32 => typed::<u32>,
        SampleFormat::U64 => typed::<u64>,
        _ => return None,
    })
}

/// One channel gets both sides. Of more than two, the first two are the front pair.
pub(crate) fn fill<T: SizedSample + FromSample<f32>>(samples: &mut [T], channels: usize, mixer: &mut Mixer) {
    for frame in samples.chunks_mut(channels.max(1)) {
        let [left, right] = mixer.next_frame();
        match frame {
            [first, second, rest @ ..] => {
                (*first, *second) = (T::from_sample(left), T::from_sample(right));
                rest.fill(T::EQUILIBRIUM);
            }
            mono => mono.fill(T::from_sample(f32::midpoint(left, right))),
        }
    }
}
