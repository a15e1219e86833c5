//! Stands in for `compositor.rs` on systems with no Wayland.

use std::time::Instant;

use bevy::window::RawHandleWrapper;

use super::pacer::Answer;

pub(super) enum Compositor {}

impl Compositor {
    pub(super) fn of(_: &RawHandleWrapper) -> Option<Self> {
        None
    }

    pub(super) fn ask(&mut self, _: u64, _: bool) {
        match *self {}
    }

    pub(super) fn answers(&mut self, _: Instant) -> Vec<Answer> {
        match *self {}
    }

    pub(super) fn is_out_of_sight(&mut self) -> bool {
        match *self {}
    }

    pub(super) fn would_block(&mut self) -> bool {
        match *self {}
    }
}
