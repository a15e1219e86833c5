//! A stub that replaces `compositor.rs`, the Wayland client, on every operating system except Linux.

use std::time::Instant;

use bevy::window::RawHandleWrapper;

use crate::frames::pacer::PresentFeedback;

/// Has no variants, so no value of this type can exist.
pub(crate) enum Compositor {}

impl Compositor {
    pub(crate) fn for_window(_: &RawHandleWrapper) -> Option<Self> {
        None
    }

    pub(crate) fn request_feedback(&mut self, _: u64, _: bool) {
        match *self {}
    }

    pub(crate) fn take_feedback(&mut self, _: Instant) -> Vec<PresentFeedback> {
        match *self {}
    }

    pub(crate) fn wait_and_check_hidden(&mut self) -> bool {
        match *self {}
    }

    pub(crate) fn would_block(&mut self) -> bool {
        match *self {}
    }
}
