//! Tests of saving when the disk is slow or failing, and when two copies of the game run at once.
//!
//! In test names, a "game" is one running copy of the program, and "leftovers" are the lock file and the
//! temporary file that remain if it is killed during a write.

use std::fs;
use std::path::Path;

use super::workshop::files;
use super::*;
use crate::content::Catalogue;
use crate::game::Court;
use crate::screens::play::modes::start_ladder_match;
use crate::session::ladder::Ladder;
use crate::settings::SettingsFile;
use crate::storage::LockedFolder;

/// Takes the write lock on `folder`, so that every save in that folder blocks until the lock is dropped.
fn block_writes(folder: &Path) -> LockedFolder {
    fs::create_dir_all(folder).unwrap();
    LockedFolder::containing(&folder.join("file")).unwrap()
}

impl Rig {
    /// Blocks all background disk jobs until the returned sender is dropped.
    fn block_jobs(&mut self) -> std::sync::mpsc::Sender<()> {
        let (release, released) = std::sync::mpsc::channel();
        self.waits_for_disk = false;
        self.world_mut().resource_mut::<Disk>().run(move || _ = released.recv(), |_, ()| {});
        release
    }

    fn catch_up_with_disk(&mut self) {
        self.waits_for_disk = true;
        (0..4).for_each(|_| self.frame(0.01));
    }

    /// Creates a court with one piece in the workshop (the court editor), and goes back to the court list.
    /// Returns the court, which is still an unsaved draft.
    fn draw_court(&mut self, piece: &str) -> Court {
        self.pick(&["New court", piece]);
        self.confirm();
        self.pick(&["Back"]);
        self.draft().court()
    }
}

#[test]
fn a_win_that_cannot_be_saved_at_first_is_saved_later_or_at_exit() {
    for exits_at_once in [false, true] {
        let home = tempfile::tempdir().unwrap();
        let folder = home.path().join("pong");
        let path = folder.join("ladder.toml");
        let mut rig = Rig::new();
        rig.insert_resource(Ladder::load(&path).0);
        fs::write(&folder, "a file is in the folder's way").unwrap();
        start_ladder_match(0)(rig.world_mut());
        rig.frame(0.01);
        rig.win_for(Side::Left);
        rig.run_until(|rig| rig.shows("Progress is not saved"));

        fs::remove_file(&folder).unwrap();
        if exits_at_once {
            rig.waits_for_disk = false;
            rig.world_mut().write_message(AppExit::Success);
        }
        rig.frame(0.01);
        assert_eq!(Ladder::load(&path).0.record(0).wins, 1);
    }
}

#[test]
fn progress_and_settings_are_saved_once_their_broken_files_are_repaired() {
    let folder = tempfile::tempdir().unwrap();
    let ladder = folder.path().join("ladder.toml");
    let settings = folder.path().join("settings.toml");
    [&ladder, &settings].into_iter().for_each(|path| fs::write(path, "[broken").unwrap());
    let mut rig = Rig::new();
    let current = rig.settings().clone();
    rig.insert_resource(Ladder::load(&ladder).0)
        .insert_resource(SettingsFile::new(settings.clone(), current));
    rig.settings().mute = true;
    start_ladder_match(0)(rig.world_mut());
    rig.frame(0.01);
    rig.finish_match(Side::Left);

    [&ladder, &settings].into_iter().for_each(|path| fs::write(path, "version = 1").unwrap());
    rig.frame(0.01);
    assert_eq!(Ladder::load(&ladder).0.record(0).wins, 1);
    assert!(crate::settings::load(&settings).unwrap().settings.mute);
}

#[test]
fn matches_go_on_while_settings_progress_and_replays_wait_for_the_disk() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    let mut rig = Rig::new();
    let current = rig.settings().clone();
    rig.insert_resource(Ladder::load(&path("ladder.toml")).0)
        .insert_resource(SettingsFile::new(path("settings.toml"), current));
    rig.world_mut().resource_mut::<Recordings>().library = Some(Library(folder.path().into()));
    let blocked = [block_writes(folder.path()), block_writes(&path("recent"))];
    rig.waits_for_disk = false;

    rig.settings().mute = true;
    for _ in 0..2 {
        start_ladder_match(0)(rig.world_mut());
        rig.frame(0.01);
        rig.finish_match(Side::Left);
    }
    assert_eq!(files(folder.path()), [".pong.lock", "recent"]);

    drop(blocked);
    rig.catch_up_with_disk();
    assert_eq!(Ladder::load(&path("ladder.toml")).0.record(0).wins, 2);
    assert!(crate::settings::load(&path("settings.toml")).unwrap().settings.mute);
    assert_eq!(files(&path("recent")).len(), 2);
}

#[test]
fn replays_are_listed_kept_and_deleted_in_the_background_and_leftovers_are_not_listed() {
    let folder = tempfile::tempdir().unwrap();
    let recent = folder.path().join("recent");
    let kept = folder.path().join("kept");
    fs::create_dir(&recent).unwrap();
    fs::write(recent.join("match"), include_bytes!("../../../tests/fixtures/replay-v3.pongreplay")).unwrap();
    fs::write(recent.join(".pong.tmp"), "PONG").unwrap();
    fs::write(recent.join("empty"), "").unwrap();
    let mut rig = Rig::new();
    rig.world_mut().resource_mut::<Recordings>().library = Some(Library(folder.path().into()));

    let blocked = rig.block_jobs();
    rig.choose("Replays");
    assert!(rig.shows("Loading"));
    drop(blocked);
    rig.catch_up_with_disk();
    assert_eq!(rig.page().rows.len(), 2, "the match, and Back");
    assert_eq!(files(&recent), ["empty", "match"]);

    rig.confirm();
    let blocked = rig.block_jobs();
    rig.choose("Keep");
    assert!(!kept.exists());
    drop(blocked);
    rig.catch_up_with_disk();

    let blocked = rig.block_jobs();
    rig.pick(&["Delete", "Delete"]);
    assert_eq!(files(&kept), ["match"]);
    drop(blocked);
    rig.catch_up_with_disk();
    assert!(files(&kept).is_empty());
}

#[test]
fn a_court_that_waits_for_the_disk_has_no_file_yet_and_can_still_be_edited() {
    let folder = tempfile::tempdir().unwrap();
    let mut rig = Rig::new().in_workshop(folder.path());
    let saved = rig.draw_court("Box");
    rig.pick(&["Continue editing"]);
    let blocked = block_writes(folder.path());
    rig.waits_for_disk = false;

    rig.pick(&["Save", "Done", "Save", "Done"]);
    rig.pick(&["Undo"]);
    let edited = rig.draft().court();
    assert!(files(folder.path()).iter().all(|name| name.starts_with('.')));

    drop(blocked);
    rig.catch_up_with_disk();
    assert_eq!(Court::from_file(folder.path().join("my court.toml")).unwrap(), saved);
    assert!(!folder.path().join("my court 2.toml").exists());
    assert!(edited != saved && rig.draft().court() == edited && rig.draft().is_unsaved());
}

#[test]
fn the_courts_folder_is_scanned_in_the_background_and_cleared_of_leftovers() {
    let folder = tempfile::tempdir().unwrap();
    let mut rig = Rig::new().in_workshop(folder.path());
    let is_listed = |rig: &Rig, name| rig.world().resource::<Catalogue>().find(name).is_some();
    for (name, text) in
        [("new.toml", "version = 1"), ("empty.toml", ""), (".pong.tmp", "v"), (".pong.lock", "")]
    {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let blocked = rig.block_jobs();
    rig.back();
    assert!(!is_listed(&rig, "new"));
    drop(blocked);
    rig.catch_up_with_disk();
    assert!(is_listed(&rig, "new") && !is_listed(&rig, "empty"));
    assert_eq!(files(folder.path()), ["empty.toml", "new.toml"]);
}

#[test]
fn games_that_add_a_court_of_the_same_name_at_once_each_get_a_file() {
    let folder = tempfile::tempdir().unwrap();
    std::thread::scope(|scope| {
        for court in Court::built_in() {
            let mut catalogue = Catalogue::scan(Some(folder.path().into()));
            scope.spawn(move || catalogue.add(court.named("mine")).unwrap());
        }
    });
    assert_eq!(files(folder.path()).len(), Court::built_in().count());
}

#[test]
fn the_drafts_of_two_running_games_are_both_recovered() {
    let folder = tempfile::tempdir().unwrap();
    let mut first = Rig::new().in_workshop(folder.path());
    let with_box = first.draw_court("Box");
    let mut second = Rig::new().in_workshop(folder.path());
    assert!(!second.shows("Continue editing"), "the first game is still using its draft");
    let with_well = second.draw_court("Gravity well");
    first.quit();
    second.quit();

    let mut rig = Rig::new().in_workshop(folder.path());
    let newer = rig.draft().court();
    rig.pick(&["Next draft"]);
    let older = rig.draft().court();
    assert!([[with_box, with_well], [with_well, with_box]].contains(&[newer, older]));

    // Discarding one draft brings up the other.
    rig.pick(&["New court", "Discard", "Back"]);
    rig.catch_up_with_disk();
    assert_eq!(rig.draft().court(), newer);
    rig.pick(&["New court", "Save"]);
    rig.quit();
    assert_eq!(files(folder.path()), ["my court.toml"]);
}

#[test]
fn an_idle_game_does_not_overwrite_a_newer_draft() {
    let folder = tempfile::tempdir().unwrap();
    let mut rig = Rig::new().in_workshop(folder.path());
    rig.draw_court("Box");
    rig.quit();

    let mut active = Rig::new().in_workshop(folder.path());
    let idle = Rig::new().in_workshop(folder.path());
    active.pick(&["Continue editing", "Gravity well"]);
    active.confirm();
    let newer = active.draft().court();
    active.quit();
    idle.quit();

    let mut rig = Rig::new().in_workshop(folder.path());
    assert_eq!((rig.draft().court(), rig.draft().count()), (newer, 2));
    assert!(!rig.shows("Next draft"));
}

#[test]
fn a_version_1_draft_opens_whole_and_is_saved_into_its_own_file() {
    let folder = tempfile::tempdir().unwrap();
    let court = folder.path().join("mine.toml");
    fs::write(&court, super::workshop::PEG).unwrap();
    fs::write(folder.path().join(".draft.toml"), include_str!("../../../tests/fixtures/draft-v1.toml"))
        .unwrap();
    let mut rig = Rig::new().in_workshop(folder.path());
    rig.pick(&["Continue editing", "Save"]);
    rig.quit();
    assert_eq!(
        fs::read_to_string(court).unwrap().replace("version = 2\n", ""),
        super::workshop::PEG.replace("40", "60")
    );
    assert_eq!(files(folder.path()), ["mine.toml"]);
}
