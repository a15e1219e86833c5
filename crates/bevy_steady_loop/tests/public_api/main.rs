//! Tests of the loop alone, through its public items.

mod clock;
mod displays;
mod guest;
mod log;
mod platformer;
