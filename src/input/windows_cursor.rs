//! Hides the cursor on Windows without winit, which pins a hidden, confined cursor to the window's centre.

#![allow(unsafe_code, reason = "it declares one system function")]

use std::cell::Cell;

// SAFETY: this is the signature in `winuser.h`, and the function accepts any value.
#[link(name = "user32")]
unsafe extern "system" {
    safe fn ShowCursor(show: i32) -> i32;
}

/// Hides or shows the cursor over the calling thread's windows.
pub(super) fn set_hidden(hidden: bool) {
    thread_local! {
        static IS_HIDDEN: Cell<bool> = const { Cell::new(false) };
    }
    // Windows counts the calls, so each request to hide needs exactly one request to show.
    if IS_HIDDEN.replace(hidden) != hidden {
        ShowCursor(i32::from(!hidden));
    }
}
