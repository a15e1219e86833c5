//! Tests of `pong simulate` and `pong measure`, and of the errors for bad input.

use std::io::{BufRead, BufReader};

use serde_json::json;

use crate::program::Home;

#[test]
fn a_result_is_one_line_of_json_for_each_seed() {
    let home = Home::new();
    let flags = "simulate --left expert --right easy --points 2 --tick-rate 20";
    let results = home.run(&format!("{flags} --seed 18446744073709551615 --matches 2")).results();
    assert_eq!(results[0]["seed"], u64::MAX);
    assert_eq!(results[1], home.run(&format!("{flags} --seed 0")).result());
    assert_eq!((&results[1]["score"], &results[1]["winner"]), (&json!([2, 0]), &json!("left")));
    assert_eq!(results[1]["checksum"].as_str().unwrap().len(), 16);
}

#[test]
fn any_frames_file_gives_the_same_checksum_after_the_same_ticks() {
    let home = Home::new();
    let plain = home.run("simulate --seed 3 --ticks 1001").result();
    assert_eq!((&plain["ticks"], &plain["winner"]), (&json!(1001), &json!(null)));
    for lines in ["16.667\n", "0\n3.1\n", "99\n5000\n0.01\n", " 7 \r\n\r\n# a note\r\n1e1\r\n"] {
        home.write("frames", lines.repeat(3000));
        assert_eq!(home.run("simulate --seed 3 --ticks 1001 --frames frames").result(), plain, "{lines:?}");
    }
}

#[test]
fn a_frames_file_from_a_spreadsheet_reads_like_the_clean_one() {
    let (home, clean) = (Home::new(), "16.5\n8.25\n33\n".repeat(100));
    let trace = |bytes: Vec<u8>| {
        home.write("frames", bytes);
        home.run("simulate --seed 1 --frames frames --trace t").result();
        home.text("t")
    };
    let expected = trace(clean.clone().into());
    for bytes in [
        format!("Frame time (ms)\n{clean}").into(),
        clean.replace('\n', ",,\r\n").into(),
        clean.replace('.', ",").into(),
        clean.replace("16.5", "\"16,5\"").into(),
        format!("\u{feff}ms\n{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ] {
        assert!(trace(bytes) == expected);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_frames_file_is_not_held_in_memory() {
    let home = Home::new();
    home.write("frames", "0\n".repeat(8_000_000));
    // Holding all of these frame times in memory would take 128 MB, which is over the limit set here.
    let line =
        format!("ulimit -d 100000; exec '{}' simulate --ticks 0 --frames frames", env!("CARGO_BIN_EXE_pong"));
    let output = std::process::Command::new("sh").args(["-c", &line]).current_dir(home.path("")).output();
    assert_eq!(crate::program::Finished::from(output.unwrap()).result()["ticks"], 0);
}

#[test]
fn the_trace_has_a_row_for_each_frame_the_first_included() {
    let home = Home::new();
    home.write("frames", "25\n".repeat(120));
    home.run("simulate --seed 1 --tick-rate 100 --present-mode mailbox --frames frames --trace t").result();
    let trace = home.text("t");
    let rows: Vec<_> = trace.lines().collect();
    assert_eq!(rows[0], "frame,tick,ball_x,ball_y,ball_vx,ball_vy,left_y,right_y,present_mode");
    assert_eq!((rows.len(), rows[1]), (121, "0,2,0,0,0,0,0,0,mailbox"));
    let cell = |row: usize, column| rows[row].split(',').nth(column).unwrap().parse::<f32>().unwrap();
    assert!((cell(120, 2) - cell(119, 2) - cell(120, 4) * 0.025).abs() < 0.01 && cell(120, 4) != 0.0);
}

#[test]
fn the_error_for_a_bad_flag_says_what_is_allowed() {
    let home = Home::new();
    for (arguments, message) in [
        ("simulate --left wizard", "human, easy, normal, hard, expert"),
        ("simulate --points 100", "1 to 99"),
        ("play --tick-rate -5", "10 to 1000"),
        ("play --present-mode fast", "vsync, adaptive, mailbox, immediate"),
        ("simulate --seed 18446744073709551616", "0 to 18446744073709551615"),
        ("simulate --matches 0", "from 1"),
        ("play --quit-after nan", "number of seconds"),
        ("lab --stepping jerky", "per-frame, variable"),
        ("measure --seconds 0", "0.1 to 600"),
        ("host 127.0.0.1:0 --tick-rate 500", "30 to 240"),
        ("join 127.0.0.1:1 --code ABC10O", "never has 0, O, 1, I or L"),
        ("join 127.0.0.1:1", "needs --code"),
        ("join 22222-22222-22222-22223", "wrong letter"),
        ("host 127.0.0.1:0 --relay 127.0.0.1", "needs --internet"),
        ("join 127.0.0.1:1 --code ABCDEF --relay ftp://127.0.0.1", "a relay is"),
        ("join 127.0.0.1:99999 --code ABCDEF", "not an address"),
        ("simulate --frames same --trace same", "two flags"),
    ] {
        home.run(arguments).assert_refused(2, message);
    }
}

#[test]
fn the_error_for_a_bad_file_gives_the_cause() {
    let home = Home::new();
    for (frames, message) in [
        ("16\n\nsoon\n", "line 3"),
        ("-1", "line 1"),
        ("1\nNaN", "line 2"),
        ("", "empty"),
        ("1\n#N/A", "line 2"),
        ("1\n2\n#DIV/0!,", "line 3"),
        ("1\n16,7;", "line 2"),
        ("16 # a note\r8\r", "carriage return"),
    ] {
        home.write("frames", frames);
        home.run("simulate --frames frames").assert_refused(1, message);
    }
    for flag in ["frames", "trace", "record"] {
        home.run(&format!("simulate --{flag} no/folder")).assert_refused(1, "no/folder");
    }
}

#[test]
fn a_closed_pipe_ends_simulate_quietly() {
    let home = Home::new();
    let mut running = home.start("simulate --ticks 1 --matches 1000000000");
    BufReader::new(running.0.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    let finished = running.finish();
    assert_eq!((finished.code, finished.err.as_str()), (Some(0), ""));
}

#[test]
fn measure_reports_each_throttle() {
    let results = Home::new().run("measure --seconds 0.2 --json").results();
    let names: Vec<_> = results.iter().map(|result| result["throttle"].as_str().unwrap()).collect();
    assert_eq!(names, ["none", "sleep", "spin", "hybrid"]);
    // These bounds hold on a busy machine, where load can only lower frame rates and sleeping stays cheap.
    let [none, sleep, spin, hybrid] = [0, 1, 2, 3].map(|row| {
        let result = &results[row];
        move |key: &str| result[key].as_f64().unwrap()
    });
    assert!([sleep("fps"), spin("fps"), hybrid("fps")].iter().all(|&fps| fps < 71.0), "{results:?}");
    assert!(none("fps") > 71.0 && none("error_ms_p50") > 16.0, "{results:?}");
    assert!(sleep("cpu_percent") < spin("cpu_percent"), "{results:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn starting_with_no_display_says_so() {
    Home::new().run("play").assert_refused(1, "no display");
}

#[cfg(target_os = "linux")]
#[test]
fn an_output_that_is_an_input_or_another_output_is_refused_by_any_name() {
    let home = Home::new();
    std::fs::create_dir_all(home.path("pong/courts")).unwrap();
    let court = include_str!("../fixtures/court-v1.toml");
    let kept = ["pegs.toml", "pong/courts/mine.toml", "pong/settings.toml", "pong/ladder.toml", "match"];
    kept.iter().for_each(|name| home.write(name, court));
    std::fs::hard_link(home.path("pegs.toml"), home.path("hard")).unwrap();
    std::fs::hard_link(home.path("match"), home.path("match.gif")).unwrap();
    for (link, target) in [("soft", "pegs.toml"), ("dangling", "new"), ("here", ".")] {
        std::os::unix::fs::symlink(target, home.path(link)).unwrap();
    }
    for arguments in [
        "simulate --court pegs.toml --record pegs.toml",
        "simulate --court pegs.toml --trace ./pong/../pegs.toml",
        "simulate --court soft --record hard",
        "simulate --frames pegs.toml --trace hard",
        "simulate --config hard --record soft",
        "simulate --court mine --record pong/courts/mine.toml",
        "simulate --record new --trace here/new",
        "simulate --record new --trace pong/../new",
        "simulate --record dangling --trace new",
        "play --court pegs.toml --trace hard",
        "play --court pegs.toml --config soft",
        "play --record pong/settings.toml",
        "play --trace pong/ladder.toml",
        "replay match --clip match.gif",
        "replay match --config match",
        "host 127.0.0.1:0 --headless --court pegs.toml --record hard",
        "join 127.0.0.1:1 --code ABCDEF --headless --config pegs.toml --record hard",
    ] {
        home.start(arguments).finish().assert_refused(2, "a file of its own");
        assert!(kept.iter().all(|name| home.text(name) == court), "{arguments}");
        assert!(!home.path("new").exists(), "{arguments}");
    }
    home.run("simulate --ticks 1 --trace /dev/null --record /dev/null").result();
}
