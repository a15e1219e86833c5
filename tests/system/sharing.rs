//! Tests of court share codes, through the command line.

use pong::Court;

use crate::program::{Finished, Home};

const FIXTURE: &str = include_str!("../fixtures/court-line-v1.txt");

fn share(home: &Home, court: &str) -> Finished {
    Finished::from(home.command("share").arg(court).output().unwrap())
}

#[test]
fn each_built_in_court_has_a_short_share_code_that_plays_identically() {
    let home = Home::new();
    assert!(Court::built_in().count() >= 12);
    for court in Court::built_in() {
        let code = share(&home, court.name()).out;
        assert!(code.lines().count() == 1 && code.len() <= 400, "{code}");
        assert_eq!(share(&home, &code).out, code);
        let [named, shared] = [court.name(), &code]
            .map(|court| home.run(&format!("simulate --seed 1 --ticks 600 --court {court}")).result());
        assert_eq!(named, shared);
    }
}

#[test]
fn a_version_1_share_code_survives_reformatting_by_chat_programs() {
    let (home, code) = (Home::new(), FIXTURE.trim());
    home.write("everything.toml", include_str!("../fixtures/court-v2.toml"));
    assert_eq!(share(&home, "everything.toml").out, FIXTURE);
    let wrapped =
        |between: &str| Vec::from_iter(code.as_bytes().chunks(7).map(String::from_utf8_lossy)).join(between);
    for text in [
        wrapped("\r\n"),
        wrapped("\n> "),
        wrapped("\u{200b}"),
        code.to_uppercase(),
        format!("try `{code}` - fun!"),
        code.replace('-', "\u{2013}"),
        format!("{} oops, cut off. Again: {code}", &code[..50]),
    ] {
        assert_eq!(share(&home, &text).out, FIXTURE, "{text}");
    }
}

#[test]
fn a_link_from_the_browser_version_works_as_a_share_code() {
    let home = Home::new();
    for page in ["http://localhost:8000/", "https://example.org/pongcourt1-front-end/index.html"] {
        assert_eq!(share(&home, &format!("{page}#{}", FIXTURE.trim())).out, FIXTURE, "{page}");
    }
}

#[test]
fn a_truncated_or_damaged_share_code_is_refused_with_the_cause() {
    let (home, code) = (Home::new(), FIXTURE.trim());
    let other = if &code[40..41] == "a" { "b" } else { "a" };
    for (text, message) in [
        (code[..60].into(), "incomplete: its last part"),
        (code[20..].into(), "incomplete: its start"),
        (format!("{} have fun", &code[20..]), "incomplete: its start"),
        ([&code[..40], &code[48..]].concat(), "damaged"),
        ([&code[..40], other, &code[41..]].concat(), "damaged"),
        (code.replace("court1", "court2"), "newer"),
        (code.repeat(400), "64 KB"),
    ] {
        share(&home, &text).assert_refused(2, message);
    }
}

#[test]
fn a_users_file_keeps_its_name_when_a_later_built_in_court_has_it_too() {
    let home = Home::new();
    std::fs::create_dir_all(home.path("pong/courts")).unwrap();
    home.write("pong/courts/breakout.toml", crate::harness::piece("circle", "[0, 300]", "40", ""));
    assert_eq!(share(&home, "breakout").out, share(&home, "pong/courts/breakout.toml").out);
    let listed = home.run("list courts");
    assert_eq!((listed.out.matches("breakout").count(), listed.err.as_str()), (1, ""));
}
