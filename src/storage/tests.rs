//! Tests of the saver and the folder lock, with real files.

use std::fs;
use std::sync::mpsc;

use super::saver::AnySaver;
use super::*;

#[test]
fn a_failed_write_is_retried_unprompted_with_its_changes_in_order() {
    let (attempt, attempts) = mpsc::channel();
    let mut failures = 1..=2;
    let saver = Saver::new(move |changes: &mut Vec<u8>| {
        attempt.send(changes.clone()).unwrap();
        failures.next().map_or(Ok(()), |_| Err("full".into()))
    });
    saver.save(vec![1]);
    assert_eq!(attempts.recv().unwrap(), [1]);
    saver.save(vec![2]);
    assert_eq!(attempts.iter().take(2).last().unwrap(), [1, 2]);
    assert_eq!(saver.finish(), Ok(()));
}

#[test]
fn a_failure_is_reported_once_and_again_only_after_a_success() {
    let saver = Saver::new(|changes: &mut Vec<bool>| match changes.last() {
        Some(true) => Ok(()),
        _ => Err("full".into()),
    });
    let reported = [false, false, true, false].map(|succeeds| {
        saver.save(vec![succeeds]);
        saver.flush();
        saver.take_error().is_some()
    });
    assert_eq!(reported, [true, false, false, true]);
}

#[test]
fn leftovers_are_removed_unless_a_running_game_is_writing() {
    let folder = tempfile::tempdir().unwrap();
    let count = || folder.path().read_dir().unwrap().count();
    let writer = LockedFolder::containing(&folder.path().join("file")).unwrap();
    fs::write(folder.path().join(".pong.tmp"), "half").unwrap();
    remove_leftovers(folder.path());
    assert_eq!(count(), 2);
    drop(writer);
    assert_eq!(count(), 0);

    for name in [".pong.lock", ".pong.tmp"] {
        fs::write(folder.path().join(name), "").unwrap();
    }
    remove_leftovers(folder.path());
    assert_eq!(count(), 0);
}
