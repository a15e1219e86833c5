//! Makes glibc's allocator return large blocks to the system as soon as they are freed.
//!
//! By default, glibc raises its threshold for doing so whenever a large block is freed. Resizing the window
//! frees many font atlases and textures, and the heap would keep tens of megabytes of them.

#![allow(unsafe_code, reason = "it declares one system function")]

use std::ffi::c_int;

const M_TRIM_THRESHOLD: c_int = -1;
const M_MMAP_THRESHOLD: c_int = -3;

/// The size of the smallest font atlas.
const LARGE_BLOCK_BYTES: c_int = 1 << 20;

/// The free space that the heap may keep, so that it does not shrink and grow in every frame.
const SPARE_HEAP_BYTES: c_int = 8 << 20;

// SAFETY: this is the signature in `malloc.h`, and the function refuses values that are out of range.
unsafe extern "C" {
    safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
}

/// Sets glibc's thresholds. Call this before other threads start.
pub(crate) fn release_large_blocks() {
    mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK_BYTES);
    mallopt(M_TRIM_THRESHOLD, SPARE_HEAP_BYTES);
}
