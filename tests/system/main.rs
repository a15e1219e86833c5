//! System tests: they use the library through its public API, and the program through its command line. They
//! share one binary because each separate binary would link Bevy again.

mod anti_stall;
mod arcade;
mod ball;
mod boosters;
mod clips;
mod command_line;
mod computer;
mod courts;
#[cfg(target_os = "linux")]
mod desktops;
mod determinism;
mod extending;
mod frame_loop;
#[cfg(target_os = "linux")]
mod graphics;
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
#[cfg(target_os = "linux")]
mod x11_desktop;
