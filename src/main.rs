//! The `pong` program's entry point. All of the code is in the library.

fn main() -> std::process::ExitCode {
    pong::run()
}
