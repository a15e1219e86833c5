//! One output stream from a mixer to a device, in whatever sample format the device uses.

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

/// After an error, cpal's ALSA thread retries at once and forever. This pause stops it from using a whole
/// core.
const ERROR_PAUSE: Duration = Duration::from_millis(10);

/// If cpal's ALSA thread fails during a write, it keeps retrying even after its stream is dropped. After this
/// many errors the thread is parked permanently.
const MAX_ERRORS: u32 = 500;

/// How far output may run ahead of real time. No real device buffers this much.
const MAX_AHEAD: Duration = Duration::from_secs(3);

/// Slows a device that takes samples as fast as they come, as ALSA's `null` does, to about real time.
#[derive(Default)]
pub(crate) struct RateLimiter {
    ahead: Duration,
    last: Option<Instant>,
}

impl RateLimiter {
    /// Records that a buffer of this duration was filled at `now`, and returns how long to sleep.
    pub(crate) fn record_buffer(&mut self, buffer: Duration, now: Instant) -> Duration {
        let passed = now - self.last.replace(now).unwrap_or(now);
        // The extra 10% allows for a device whose clock runs fast.
        self.ahead = (self.ahead + buffer).saturating_sub(passed + passed / 10);
        self.ahead.saturating_sub(MAX_AHEAD)
    }
}

/// Counters that the audio thread writes and the supervisor thread reads.
#[derive(Default)]
struct StreamHealth {
    buffers: AtomicU32,
    underruns: AtomicU32,
    failed: AtomicBool,
}

pub(crate) struct Stream {
    playing: Option<cpal::Stream>,
    health: Arc<StreamHealth>,
}

impl Stream {
    /// Starts a stream with buffers of about the duration `buffer`, or of the device's default size if that
    /// fails.
    pub(crate) fn open(
        device: &Device,
        inbox: &Arc<Inbox>,
        buffer: Duration,
        on_failure: impl Fn() + Clone + Send + 'static,
    ) -> Result<Self, Box<dyn Error>> {
        let supported = device.default_output_config()?;
        let format = supported.sample_format();
        let fill = fill_function(format).ok_or_else(|| format!("its samples are {format}"))?;
        let mut frames = (buffer.as_secs_f32() * supported.sample_rate() as f32) as u32;
        if let SupportedBufferSize::Range { min, max } = *supported.buffer_size() {
            frames = frames.min(max).max(min);
        }
        let build = |buffer_size| {
            let config = StreamConfig { buffer_size, ..supported.config() };
            let health = Arc::new(StreamHealth::default());
            let mut mixer = Mixer::new(Arc::clone(inbox), config.sample_rate);
            let (callback_health, channels, mut started) =
                (Arc::clone(&health), usize::from(config.channels), false);
            let mut limiter = RateLimiter::default();
            let on_data = move |data: &mut Data, _: &_| {
                if !std::mem::replace(&mut started, true) {
                    mixer.skip_backlog();
                }
                fill(data, channels, &mut mixer);
                let length =
                    Duration::from_secs((data.len() / channels.max(1)) as u64) / config.sample_rate.max(1);
                thread::sleep(limiter.record_buffer(length, Instant::now()));
                callback_health.buffers.fetch_add(1, Relaxed);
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

    /// Returns the numbers of buffers filled and of underruns since the last call.
    pub(crate) fn take_counts(&self) -> (u32, u32) {
        (self.health.buffers.swap(0, Relaxed), self.health.underruns.swap(0, Relaxed))
    }
}

impl Drop for Stream {
    /// Dropping a cpal stream joins its thread, which may never end, so the drop happens on a throwaway
    /// thread.
    fn drop(&mut self) {
        let playing = self.playing.take();
        let (done, closed) = std::sync::mpsc::channel();
        let _ = thread::Builder::new().name("sound closer".into()).spawn(move || {
            silence_alsa_errors();
            drop(playing);
            let _ = done.send(());
        });
        // Wait briefly, because a card that allows only one stream must be closed before it is reopened.
        let _ = closed.recv_timeout(10 * ERROR_PAUSE);
    }
}

/// Returns the stream's error callback, which counts underruns and calls `on_failure` at the first other
/// error.
fn on_error(health: Arc<StreamHealth>, on_failure: impl Fn()) -> impl FnMut(StreamError) {
    let mut errors = 0;
    move |error| {
        // cpal's recovery runs next on this thread, and ALSA would print its errors.
        silence_alsa_errors();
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
            ..MAX_ERRORS => thread::sleep(ERROR_PAUSE),
            _ => thread::park(),
        }
    }
}

/// Redirects ALSA's error messages on this thread from stderr to a buffer. Each call replaces the buffer.
pub(crate) fn silence_alsa_errors() {
    #[cfg(target_os = "linux")]
    let _ = alsa::Output::local_error_handler();
}

/// Returns the function that fills a buffer of this sample format, or `None` if the format is unsupported.
fn fill_function(format: SampleFormat) -> Option<fn(&mut Data, usize, &mut Mixer)> {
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

/// Fills interleaved `samples` from the mixer. Mono gets the average of left and right. With more than two
/// channels, the first two (front left and right) get the sound, and the rest are silent.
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
