//! Tests of the library through its public items, and of the program through its command line.
//! They are one binary because each would link Bevy again.

mod arcade;
mod ball;
mod boosters;
mod clips;
mod command_line;
mod computer;
mod courts;
#[cfg(target_os = "linux")]
mod desk;
#[cfg(target_os = "linux")]
mod desktops;
mod determinism;
mod extending;
mod frame_loop;
#[cfg(target_os = "linux")]
mod graphics;
mod guards;
mod harness;
mod input;
#[cfg(target_os = "linux")]
mod interruptions;
mod log;
mod mods;
mod network;
mod pieces;
mod program;
mod replays;
mod rivals;
mod rules;
mod settings_file;
mod sharing;
#[cfg(target_os = "linux")]
mod window;
