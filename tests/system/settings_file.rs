//! Tests of reading the settings file, through `pong config`.

use crate::program::{Finished, Home};

/// Runs `pong config` on a settings file that contains `bytes`.
fn config(bytes: impl AsRef<[u8]>) -> Finished {
    let home = Home::new();
    home.write("s.toml", bytes);
    home.run("config --config s.toml")
}

#[test]
fn a_version_1_file_loads_without_losing_a_setting() {
    let fixture = include_str!("../fixtures/settings-v1.toml");
    let printed = config(fixture);
    assert_eq!(printed.err, "");
    for line in fixture.lines() {
        assert!(printed.out.lines().any(|printed| printed == line), "{line} is lost");
    }
    assert!(printed.out.starts_with("# s.toml\n"));
    assert_eq!(config(&printed.out).out, printed.out, "what it prints is a valid file");
}

#[test]
fn encoding_case_and_quoting_do_not_change_the_values() {
    let clean = "# caf\u{e9}\nversion = 1\n[timing]\ntick_rate = 60\npresent_mode = \"mailbox\"\n";
    let expected = config(clean).out;
    assert!(expected.contains("tick_rate = 60\n") && expected.contains("\"mailbox\""));
    let marked = format!("\u{feff}{clean}");
    for bytes in [
        marked.clone().into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        clean.replace("\"mailbox\"", "Mailbox # bare").into(),
        clean.replace('\n', "\r\n").into(),
        clean.replace("mailbox", " MailBox ").into(),
        clean.replace("60", "\"60\"").into(),
        clean.replace("60", "60.0").into(),
        clean.replace("version = 1\n", "").into(),
    ] {
        let printed = config(&bytes);
        assert_eq!((&printed.out, printed.err.as_str()), (&expected, ""), "{}", bytes.escape_ascii());
    }
}

#[test]
fn true_is_read_in_any_case() {
    let printed = config("[audio]\nmute = True\n[video]\nfullscreen = TRUE\n[controls]\nmouse=False");
    assert_eq!(printed.err, "");
    assert!(
        ["mute = true", "fullscreen = true", "mouse = false"].iter().all(|line| printed.out.contains(line))
    );
}

#[test]
fn any_number_of_values_may_lack_their_quotes() {
    let many: String = (0..5000).map(|key| format!("key{key} = some_word\n")).collect();
    let printed = config(format!(
        "audio = {{ mute = Yes, volume = 80% }}\n[remembered]\nlast_address = v1.2 # a = b\nkey_labels = '''a = b'''\n[mods]\n{many}"
    ));
    for line in ["mute = true", "volume = 80", "last_address = \"v1.2\"", "key_labels = \"a = b\""] {
        assert!(printed.out.contains(line), "{line}: {}", printed.err);
    }
}

#[test]
fn the_error_for_a_look_alike_character_names_it() {
    config("[audio]\nmute =\u{a0}true")
        .assert_refused(1, "line 2 is not valid TOML: it has a no-break space");
    config("[video]\ntheme = \u{201c}classic\u{201d}").assert_refused(1, "curly quote");
}

#[test]
fn a_stray_byte_is_named_by_its_line_and_the_values_apply() {
    let printed = config(b"# Zo\xc3\xab\n# caf\xe9\n[timing]\ntick_rate = 60\n");
    assert!(
        printed.err.contains("line 2: a byte here is not UTF-8") && printed.out.contains("tick_rate = 60\n")
    );
}

#[test]
fn a_wrong_value_or_key_is_reported_and_the_rest_applies() {
    let printed = config("[timing]\ntick_rate = 5\nvsnyc = true\nframe_cap = 90\n[keys]\nleft_up = \"Up\"\n");
    for message in [
        "s.toml, line 2: tick_rate must be a whole number from 10 to 1000",
        "line 3: [timing] has no key \"vsnyc\"; it has present_mode",
        "line 6: left_up cannot be Up, because right_up uses it",
    ] {
        assert!(printed.err.contains(message), "{}", printed.err);
    }
    assert!(config("[keys]\npause = 'P'\nleft_up = 'Esc'").err.contains("line 3: left_up cannot be Esc"));
    assert_eq!(printed.code, Some(0));
    assert!(
        ["tick_rate = 120", "frame_cap = 90", "left_up = \"W\""]
            .iter()
            .all(|line| printed.out.contains(line))
    );
}

#[test]
fn a_binding_from_before_the_smash_action_existed_is_kept() {
    let printed = config("[gamepad]\nup = \"A\"\ndown = \"B\"");
    assert!(
        printed.err.is_empty() && printed.out.contains("up = \"A\"\ndown = \"B\"\nsmash = \"X\""),
        "{}",
        printed.out
    );
}

#[test]
fn a_file_that_cannot_be_used_is_refused() {
    config("[timing]\ntick_rate = = 1").assert_refused(1, "line 2");
    for version in ["2", "1.5", "'2.0.1'"] {
        config(format!("version = {version}")).assert_refused(1, "newer");
    }
    config("#".repeat(1_000_001)).assert_refused(1, "1 MB");
}

#[test]
fn a_flag_overrides_the_file() {
    let home = Home::new();
    home.write("s.toml", "[timing]\ntick_rate = 30\n[match]\npoints = 1");
    let run = |flags: &str| home.run(&format!("simulate --seed 1 --ticks 50 {flags}")).result();
    assert_eq!(run("--config s.toml"), run("--tick-rate 30 --points 1"));
    assert_eq!(run("--config s.toml --tick-rate 50"), run("--tick-rate 50 --points 1"));
}
