//! Asks a Wayland compositor when it showed each frame, and whether it still shows the window.
//!
//! This module needs `unsafe` to share the Wayland connection that winit has opened.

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

use crate::frames::pacer::PresentFeedback;

/// If a frame callback takes longer than this, the compositor is assumed to be hiding the window.
const FRAME_CALLBACK_TIMEOUT: Duration = Duration::from_millis(200);

/// The number of consecutive prompt frame callbacks after which a hidden window counts as visible again. Some
/// compositors send a few callbacks to hidden windows.
const CALLBACKS_UNTIL_VISIBLE: u8 = 8;

/// Receives presentation feedback and frame callbacks for one Wayland window.
pub(crate) struct Compositor {
    queue: EventQueue<EventState>,
    state: EventState,
    surface: WlSurface,
    presentation: Option<WpPresentation>,
    /// Keeps the surface and the connection alive. Must be the last field, so that it is dropped last.
    _window: RawHandleWrapper,
}

/// The state that Wayland events update.
#[derive(Default)]
struct EventState {
    /// The clock that the compositor's timestamps use.
    clock: Option<ClockId>,
    /// For each presented frame: its number, the time on `clock` when it was shown, and the refresh period.
    shown: Vec<(u64, Duration, Duration)>,
    /// When the pending frame callback was requested, if one is pending.
    callback_requested_at: Option<Instant>,
    /// The prompt frame callbacks still needed before the window counts as visible. 0 while the window is
    /// visible.
    callbacks_until_visible: u8,
}

impl Compositor {
    /// Returns `None` if the window is not a Wayland window, or if sharing its connection fails.
    pub(crate) fn for_window(window: &RawHandleWrapper) -> Option<Self> {
        let (RawDisplayHandle::Wayland(display), RawWindowHandle::Wayland(surface)) =
            (window.get_display_handle(), window.get_window_handle())
        else {
            return None;
        };
        // SAFETY: these are a `wl_display` and one of its `wl_surface`s. Both live for as long as any
        // clone of `window`, and the clone in `_window` outlives every object that is made from them here.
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
            // Bind only version 1, which reports no refresh period on a variable-refresh display. Version 2
            // may report one.
            presentation: globals.bind(&queue.handle(), 1..=1, ()).ok(),
            queue,
            state: EventState::default(),
            _window: window.clone(),
        })
    }

    /// Requests presentation feedback for the frame that is about to be presented, and optionally a frame
    /// callback.
    pub(crate) fn request_feedback(&mut self, frame: u64, wants_frame_callback: bool) {
        if let Some(presentation) = &self.presentation {
            presentation.feedback(&self.surface, &self.queue.handle(), frame);
        }
        if wants_frame_callback && self.state.callback_requested_at.is_none() {
            self.surface.frame(&self.queue.handle(), ());
            self.state.callback_requested_at = Some(Instant::now());
        }
    }

    /// Feedback for the frames shown since the last call, with times in seconds since `origin`.
    pub(crate) fn take_feedback(&mut self, origin: Instant) -> Vec<PresentFeedback> {
        self.dispatch_events(Duration::ZERO);
        let shown = std::mem::take(&mut self.state.shown);
        let read = |clock| Duration::try_from(clock_gettime_dynamic(DynamicClockId::Known(clock)).ok()?).ok();
        let Some(compositor_now) = self.state.clock.and_then(read) else { return Vec::new() };
        let clock_offset = compositor_now.as_secs_f64() - origin.elapsed().as_secs_f64();
        let answer = |(number, at, period): (u64, Duration, Duration)| PresentFeedback {
            number,
            shown: at.as_secs_f64() - clock_offset,
            period: period.as_secs_f64(),
        };
        shown.into_iter().map(answer).collect()
    }

    /// Whether a frame callback is still pending. A driver can block in present until the callback arrives,
    /// possibly forever, even if the compositor supports `fifo-v1`.
    pub(crate) fn would_block(&mut self) -> bool {
        self.dispatch_events(Duration::ZERO);
        self.state.callback_requested_at.is_some()
    }

    /// Waits for the pending frame callback, up to the timeout, and returns whether the window is hidden.
    /// Does not wait if the window is already known to be hidden.
    pub(crate) fn wait_and_check_hidden(&mut self) -> bool {
        while let Some(since) =
            self.state.callback_requested_at.filter(|_| self.state.callbacks_until_visible == 0)
        {
            let left = FRAME_CALLBACK_TIMEOUT.saturating_sub(since.elapsed());
            // Read events once more after the timeout, in case the delay was in this thread.
            if (self.dispatch_events(left).is_none() || left.is_zero())
                && self.state.callback_requested_at.is_some()
            {
                self.state.callbacks_until_visible = CALLBACKS_UNTIL_VISIBLE;
            }
        }
        self.state.callbacks_until_visible > 0
    }

    /// Handles pending events, waiting up to `timeout` if there are none. Returns `None` if the connection is
    /// lost.
    fn dispatch_events(&mut self, timeout: Duration) -> Option<()> {
        if self.queue.dispatch_pending(&mut self.state).ok()? == 0
            && let Some(reader) = self.queue.prepare_read()
        {
            let socket = &mut [PollFd::from_borrowed_fd(reader.connection_fd(), PollFlags::IN)];
            // `read` blocks until every other thread that prepared a read has read too, and those threads
            // wake only when data arrives. So poll first.
            if poll(socket, timeout.try_into().ok().as_ref()).is_ok_and(|ready| ready > 0) {
                _ = reader.read();
            }
        }
        self.queue.dispatch_pending(&mut self.state).ok().map(drop)
    }
}

impl Dispatch<WpPresentation, ()> for EventState {
    fn event(
        state: &mut Self,
        _: &WpPresentation,
        event: wp_presentation::Event,
        _: &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        if let wp_presentation::Event::ClockId { clk_id } = event {
            let known = [ClockId::Monotonic, ClockId::MonotonicRaw, ClockId::Boottime, ClockId::Realtime];
            state.clock = known.into_iter().find(|&clock| clock as u32 == clk_id);
        }
    }
}

impl Dispatch<WpPresentationFeedback, u64> for EventState {
    fn event(
        state: &mut Self,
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
            state.shown.push((frame, shown, Duration::from_nanos(refresh.into())));
        }
    }
}

impl Dispatch<WlCallback, ()> for EventState {
    fn event(
        state: &mut Self,
        _: &WlCallback,
        _: <WlCallback as Proxy>::Event,
        _: &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        let is_prompt =
            state.callback_requested_at.take().is_some_and(|since| since.elapsed() < FRAME_CALLBACK_TIMEOUT);
        if state.callbacks_until_visible > 0 {
            state.callbacks_until_visible =
                if is_prompt { state.callbacks_until_visible - 1 } else { CALLBACKS_UNTIL_VISIBLE };
        }
    }
}

impl Dispatch<WlRegistry, GlobalListContents> for EventState {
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
