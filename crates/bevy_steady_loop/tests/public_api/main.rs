//! Tests of the loop alone, through its public items.

mod clock;
mod displays;
mod fields;
mod harness;
mod input;
mod ordinary_code;
mod platformer;
mod plugin;
mod rollback;
mod same_as_stock;
mod windows;
