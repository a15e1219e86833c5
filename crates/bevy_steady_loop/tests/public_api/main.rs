//! Tests of the loop alone, through its public items.

mod clock;
mod displays;
mod log;
mod platformer;
mod plugin;
