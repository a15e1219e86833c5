//! Stands in for `compositor.rs` on systems with no Wayland.

use std::time::Instant;

use bevy::window::RawHandleWrapper;

use crate::pacer::Answer;

pub(crate) enum Compositor {}

impl Compositor {
    pub(crate) fn of(_: &RawHandleWrapper) -> Option<Self> {
        None
    }

    pub(crate) fn ask(&mut self, _: u64, _: bool) {
        match *self {}
    }

    pub(crate) fn answers(&mut self, _: Instant) -> Vec<Answer> {
        match *self {}
    }

    pub(crate) fn is_out_of_sight(&mut self) -> bool {
        match *self {}
    }

    pub(crate) fn would_block(&mut self) -> bool {
        match *self {}
    }
}
