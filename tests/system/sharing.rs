//! A court as one line of text, through the program.

use pong::Court;

use crate::program::{Finished, Home};

const FIXTURE: &str = include_str!("../fixtures/court-line-v1.txt");

fn share(home: &Home, court: &str) -> Finished {
    Finished::from(home.command("share").arg(court).output().unwrap())
}

#[test]
fn each_built_in_court_is_one_short_line_that_plays_as_the_court_does() {
    let home = Home::new();
    assert!(Court::built_in().count() >= 12);
    for court in Court::built_in() {
        let line = share(&home, court.name()).out;
        assert!(line.lines().count() == 1 && line.len() <= 400, "{line}");
        assert_eq!(share(&home, &line).out, line);
        let [named, shared] = [court.name(), &line]
            .map(|court| home.run(&format!("simulate --seed 1 --ticks 600 --court {court}")).result());
        assert_eq!(named, shared);
    }
}

#[test]
fn a_version_1_line_opens_whole_however_a_chat_program_passed_it_on() {
    let (home, line) = (Home::new(), FIXTURE.trim());
    home.write("everything.toml", include_str!("../fixtures/court-v2.toml"));
    assert_eq!(share(&home, "everything.toml").out, FIXTURE);
    let wrapped =
        |between: &str| Vec::from_iter(line.as_bytes().chunks(7).map(String::from_utf8_lossy)).join(between);
    for text in [
        wrapped("\r\n"),
        wrapped("\n> "),
        wrapped("\u{200b}"),
        line.to_uppercase(),
        format!("try `{line}` - fun!"),
        line.replace('-', "\u{2013}"),
        format!("{} oops, cut off. Again: {line}", &line[..50]),
    ] {
        assert_eq!(share(&home, &text).out, FIXTURE, "{text}");
    }
}

#[test]
fn a_cut_or_damaged_line_is_refused_by_name() {
    let (home, line) = (Home::new(), FIXTURE.trim());
    let other = if &line[40..41] == "a" { "b" } else { "a" };
    for (text, words) in [
        (line[..60].into(), "cut short: its last part"),
        (line[20..].into(), "cut short: its start"),
        (format!("{} have fun", &line[20..]), "cut short: its start"),
        ([&line[..40], &line[48..]].concat(), "damaged"),
        ([&line[..40], other, &line[41..]].concat(), "damaged"),
        (line.replace("court1", "court2"), "newer"),
        (line.repeat(400), "64 KB"),
    ] {
        share(&home, &text).assert_refused(2, words);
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
