//! Asks a Wayland compositor when it showed each frame, and whether it still shows the window.
//!
//! It needs `unsafe` to join the connection that winit has opened.

#![allow(unsafe_code, reason = "no crate offers presentation feedback for another's surface")]

use std::time::{Duration, Instant};

use bevy::window::RawHandleWrapper;
use raw_window_handle::{RawDisplayHandle, RawWindowHandle};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::time::{ClockId, DynamicClockId, clock_gettime_dynamic};
use wayland_backend::client::{Backend, ObjectId};
use wayland_client::globals::{GlobalListContents, registry_queue_init};
use wayland_client::protocol::wl_callback::WlCallback;
use wayland_client::protocol::wl_registry::WlRegistry;
use wayland_client::protocol::wl_surface::WlSurface;
use wayland_client::{Connection, Dispatch, EventQueue, Proxy, QueueHandle};
use wayland_protocols::wp::presentation_time::client::wp_presentation::{self, WpPresentation};
use wayland_protocols::wp::presentation_time::client::wp_presentation_feedback::{
    self, WpPresentationFeedback,
};

use crate::pacer::Answer;

/// A compositor that has not asked for the next frame by then is not showing the window.
const PATIENCE: Duration = Duration::from_millis(200);

/// The prompt requests that show a window to be back. Some compositors send a hidden one a few.
const BACK_IN_SIGHT: u8 = 8;

pub(crate) struct Compositor {
    queue: EventQueue<Said>,
    said: Said,
    surface: WlSurface,
    presentation: Option<WpPresentation>,
    /// Keeps the surface and the connection alive, so it is dropped last.
    _window: RawHandleWrapper,
}

#[derive(Default)]
struct Said {
    clock: Option<ClockId>,
    /// Each frame's number, the clock's time when it was shown, and the refresh period.
    shown: Vec<(u64, Duration, Duration)>,
    /// Since when the compositor's request for the next frame has been awaited.
    awaited: Option<Instant>,
    /// The prompt requests that are still needed before the window counts as seen.
    doubt: u8,
}

impl Compositor {
    /// Returns `None` for a window that is not Wayland's.
    pub(crate) fn of(window: &RawHandleWrapper) -> Option<Self> {
        let (RawDisplayHandle::Wayland(display), RawWindowHandle::Wayland(surface)) =
            (window.get_display_handle(), window.get_window_handle())
        else {
            return None;
        };
        // SAFETY: these are a `wl_display` and one of its `wl_surface`s. Both live for as long as any
        // clone of `window`, and one of those outlives all that is made from them here.
        let (backend, surface) = unsafe {
            (
                Backend::from_foreign_display(display.display.as_ptr().cast()),
                ObjectId::from_ptr(WlSurface::interface(), surface.surface.as_ptr().cast()).ok()?,
            )
        };
        let connection = Connection::from_backend(backend);
        let (globals, queue) = registry_queue_init(&connection).ok()?;
        Some(Self {
            surface: WlSurface::from_id(&connection, surface).ok()?,
            // Version 2 may give a rate for a display whose rate varies. Version 1 gives none.
            presentation: globals.bind(&queue.handle(), 1..=1, ()).ok(),
            queue,
            said: Said::default(),
            _window: window.clone(),
        })
    }

    /// Asks about the frame that is about to be presented, and if `watching`, for a request for the next.
    pub(crate) fn ask(&mut self, frame: u64, watching: bool) {
        if let Some(presentation) = &self.presentation {
            presentation.feedback(&self.surface, &self.queue.handle(), frame);
        }
        if watching && self.said.awaited.is_none() {
            self.surface.frame(&self.queue.handle(), ());
            self.said.awaited = Some(Instant::now());
        }
    }

    /// The frames that have been shown since the last call, in seconds since `origin`.
    pub(crate) fn answers(&mut self, origin: Instant) -> Vec<Answer> {
        self.listen(Duration::ZERO);
        let shown = std::mem::take(&mut self.said.shown);
        let read = |clock| Duration::try_from(clock_gettime_dynamic(DynamicClockId::Known(clock)).ok()?).ok();
        let Some(theirs) = self.said.clock.and_then(read) else { return Vec::new() };
        let ahead = theirs.as_secs_f64() - origin.elapsed().as_secs_f64();
        let answer = |(number, at, period): (u64, Duration, Duration)| Answer {
            number,
            shown: at.as_secs_f64() - ahead,
            period: period.as_secs_f64(),
        };
        shown.into_iter().map(answer).collect()
    }

    /// Whether the compositor has yet to ask for the next frame. A driver can wait in present for that
    /// request, for ever, even where the compositor has `fifo-v1`.
    pub(crate) fn would_block(&mut self) -> bool {
        self.listen(Duration::ZERO);
        self.said.awaited.is_some()
    }

    /// Waits for a while for the compositor's request for the next frame, unless the window is already
    /// out of sight. Returns whether it is out of sight now.
    pub(crate) fn is_out_of_sight(&mut self) -> bool {
        while let Some(since) = self.said.awaited.filter(|_| self.said.doubt == 0) {
            let left = PATIENCE.saturating_sub(since.elapsed());
            // Once more at the end, in case it was this thread that was held up.
            if (self.listen(left).is_none() || left.is_zero()) && self.said.awaited.is_some() {
                self.said.doubt = BACK_IN_SIGHT;
            }
        }
        self.said.doubt > 0
    }

    /// Takes in what has come, or comes within `patience`. Returns `None` if the connection is lost.
    fn listen(&mut self, patience: Duration) -> Option<()> {
        if self.queue.dispatch_pending(&mut self.said).ok()? == 0
            && let Some(reader) = self.queue.prepare_read()
        {
            let socket = &mut [PollFd::from_borrowed_fd(reader.connection_fd(), PollFlags::IN)];
            // Reading waits for every other thread that means to, and they wake only for data.
            if poll(socket, patience.try_into().ok().as_ref()).is_ok_and(|ready| ready > 0) {
                _ = reader.read();
            }
        }
        self.queue.dispatch_pending(&mut self.said).ok().map(drop)
    }
}

impl Dispatch<WpPresentation, ()> for Said {
    fn event(
        said: &mut Self,
        _: &WpPresentation,
        event: wp_presentation::Event,
        _: &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        if let wp_presentation::Event::ClockId { clk_id } = event {
            let known = [ClockId::Monotonic, ClockId::MonotonicRaw, ClockId::Boottime, ClockId::Realtime];
            said.clock = known.into_iter().find(|&clock| clock as u32 == clk_id);
        }
    }
}

impl Dispatch<WpPresentationFeedback, u64> for Said {
    fn event(
        said: &mut Self,
        _: &WpPresentationFeedback,
        event: wp_presentation_feedback::Event,
        &frame: &u64,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        if let wp_presentation_feedback::Event::Presented { tv_sec_hi, tv_sec_lo, tv_nsec, refresh, .. } =
            event
        {
            let seconds = Duration::from_secs(u64::from(tv_sec_hi) << 32 | u64::from(tv_sec_lo));
            let shown = seconds.saturating_add(Duration::from_nanos(tv_nsec.into()));
            said.shown.push((frame, shown, Duration::from_nanos(refresh.into())));
        }
    }
}

impl Dispatch<WlCallback, ()> for Said {
    fn event(
        said: &mut Self,
        _: &WlCallback,
        _: <WlCallback as Proxy>::Event,
        _: &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        let is_prompt = said.awaited.take().is_some_and(|since| since.elapsed() < PATIENCE);
        if said.doubt > 0 {
            said.doubt = if is_prompt { said.doubt - 1 } else { BACK_IN_SIGHT };
        }
    }
}

impl Dispatch<WlRegistry, GlobalListContents> for Said {
    fn event(
        _: &mut Self,
        _: &WlRegistry,
        _: <WlRegistry as Proxy>::Event,
        _: &GlobalListContents,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
    }
}
