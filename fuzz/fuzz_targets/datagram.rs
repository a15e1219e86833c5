#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| pong_fuzz::online::fuzz(bytes));
