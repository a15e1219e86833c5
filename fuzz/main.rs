//! The program that `scripts/fuzz` builds. The environment variable `FUZZER` chooses the fuzz target.
#![no_main]

use std::sync::LazyLock;

static FUZZER: LazyLock<fn(&[u8])> = LazyLock::new(|| match std::env::var("FUZZER").as_deref() {
    Ok("replay") => pong::fuzz::replay,
    Ok("datagram") => pong::fuzz::datagram,
    Ok("files") => pong::fuzz::files,
    _ => {
        eprintln!("FUZZER must be replay, datagram or files.");
        std::process::exit(2)
    }
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| FUZZER(bytes));
