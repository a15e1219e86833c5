//! Tests of the loop alone, through its public items. They run without the `game` feature too.

mod clock;
mod displays;
mod guest;
#[path = "../system/log.rs"]
mod log;
mod platformer;
