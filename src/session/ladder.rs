//! Progress up the ladder, and its file. Another thread saves it, so the disk never costs a frame.

use std::io;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use bevy::prelude::*;
use bevy::window::ExitSystems;
use toml_edit::{DocumentMut, Item};

use crate::storage::{FileError, TomlFile, number};
use crate::game::Player;
use crate::ui::Notice;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Ladder>().add_systems(Last, report_saves.after(ExitSystems));
}

const MOST_BYTES: u64 = 1_000_000;
const KEYS: [&str; 3] = ["wins", "losses", "best_rally"];

/// How a person has fared against one rival.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Record {
    pub(crate) wins: u32,
    pub(crate) losses: u32,
    pub(crate) best_rally: u32,
}

impl Record {
    /// Reads a rival's table. A value that is not a count is left at 0, and its key is returned.
    fn read(table: Option<&Item>) -> (Self, Vec<&'static str>) {
        let mut wrong = Vec::new();
        let [wins, losses, best_rally] = KEYS.map(|key| {
            let Some(item) = table.and_then(|table| table.get(key)) else { return 0 };
            let count =
                item.as_value().and_then(number).filter(|count| *count >= 0.0 && count.fract() == 0.0);
            wrong.extend(count.is_none().then_some(key));
            count.unwrap_or(0.0) as u32
        });
        (Self { wins, losses, best_rally }, wrong)
    }

    fn plus(self, more: Self) -> Self {
        Self {
            wins: self.wins.saturating_add(more.wins),
            losses: self.losses.saturating_add(more.losses),
            best_rally: self.best_rally.max(more.best_rally),
        }
    }
}

#[derive(Resource, Default)]
pub(crate) struct Ladder {
    /// In the order of [`Player::RIVALS`].
    records: [Record; Player::RIVALS.len()],
    /// Where it is saved. With none, it lasts for this run.
    path: Option<PathBuf>,
    saves: Vec<JoinHandle<Result<(), String>>>,
}

impl Ladder {
    pub(crate) fn default_path() -> Option<PathBuf> {
        Some(dirs::data_dir()?.join("pong").join("ladder.toml"))
    }

    /// Returns a message too for each thing in the file that could not be used.
    pub(crate) fn load(path: &Path) -> (Self, Vec<String>) {
        let file = match TomlFile::read(path, MOST_BYTES) {
            Ok(file) => file,
            Err(error) => {
                let then = "The ladder starts afresh for this run, and the file is left as it is.";
                return (Self::default(), vec![format!("cannot use {}: {error}. {then}", path.display())]);
            }
        };
        let mut flaws = file.flaws();
        let records = Player::RIVALS.map(|rival| {
            let table = file.document.get(rival.name());
            let (record, wrong) = Record::read(table);
            let span = |key| table.and_then(|table| table.get(key)?.span());
            flaws.extend(
                wrong.into_iter().map(|key| (span(key), format!("{key} must be a whole number from 0"))),
            );
            record
        });
        let problems = flaws
            .into_iter()
            .map(|(span, flaw)| format!("{}, line {}: {flaw}", path.display(), file.line(span)));
        (Self { records, path: Some(path.into()), saves: Vec::new() }, problems.collect())
    }

    pub(crate) fn record(&self, rung: usize) -> Record {
        self.records[rung]
    }

    /// The highest rung that can be played: the one above the highest that has been won.
    pub(crate) fn reached(&self) -> usize {
        let won = self.records.iter().rposition(|record| record.wins > 0);
        won.map_or(0, |rung| rung + 1).min(self.records.len() - 1)
    }

    /// Adds a match, here and to whatever the file holds by now.
    pub(crate) fn add(&mut self, rung: usize, more: Record) {
        self.records[rung] = self.records[rung].plus(more);
        let Some(path) = self.path.clone() else { return };
        self.saves.push(std::thread::spawn(move || {
            let saved = TomlFile::edit(&path, MOST_BYTES, |document| {
                add_to(document, Player::RIVALS[rung].name(), more)
            });
            saved
                .map_err(|error: FileError| format!("The ladder is not saved to {}: {error}", path.display()))
        }));
    }
}

fn add_to(document: &mut DocumentMut, name: &str, more: Record) -> io::Result<()> {
    let Record { wins, losses, best_rally } = Record::read(document.get(name)).0.plus(more);
    let counts = KEYS.into_iter().zip([wins, losses, best_rally]);
    counts
        .into_iter()
        .try_for_each(|(key, count)| TomlFile::set(document, name, key, i64::from(count).into()))
}

fn report_saves(
    exits: MessageReader<AppExit>,
    mut ladder: ResMut<Ladder>,
    mut notices: MessageWriter<Notice>,
) {
    let ended =
        ladder.bypass_change_detection().saves.extract_if(.., |save| !exits.is_empty() || save.is_finished());
    notices.write_batch(ended.filter_map(|save| save.join().ok()?.err()).map(Notice::problem));
}

#[cfg(test)]
mod tests {
    use super::*;

    const WIN: Record = Record { wins: 1, losses: 0, best_rally: 9 };

    /// Starts the game on `path`, wins a rung and quits. Returns every message.
    fn win(path: &Path, rung: usize) -> usize {
        let (mut app, (ladder, problems)) = (App::new(), Ladder::load(path));
        app.add_message::<Notice>().insert_resource(ladder).add_plugins(plugin);
        app.world_mut().resource_mut::<Ladder>().add(rung, WIN);
        app.world_mut().write_message(AppExit::Success);
        app.update();
        problems.len() + app.world().resource::<Messages<Notice>>().len()
    }

    #[test]
    fn a_version_1_file_opens_whole_and_a_win_is_added_to_it() {
        let (folder, stored) =
            (tempfile::tempdir().unwrap(), include_str!("../../tests/fixtures/ladder-v1.toml"));
        let path = folder.path().join("ladder.toml");
        std::fs::write(&path, stored).unwrap();
        let ladder = Ladder::load(&path).0;
        assert_eq!((ladder.reached(), ladder.record(1)), (2, Record { wins: 1, losses: 4, best_rally: 12 }));

        assert_eq!(win(&path, 2), 0);
        assert_eq!(
            std::fs::read_to_string(&path).unwrap(),
            stored.replace("wins = 0", "wins = 1").replace("= 7", "= 9")
        );
        assert_eq!(Ladder::load(&path).0.reached(), 3);
    }

    #[test]
    fn a_damaged_or_newer_file_gets_a_notice_and_is_left_alone() {
        for text in ["[pip\nwins = 1", "version = 2\n[pip]\nwins = 1"] {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, text).unwrap();
            assert_eq!((win(file.path(), 0), std::fs::read_to_string(&file).unwrap()), (1, text.into()));
        }
    }

    #[test]
    fn a_wrong_value_is_named_and_the_rest_applies() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "[pip]\nwins = 2\nlosses = -1\n").unwrap();
        let (ladder, problems) = Ladder::load(file.path());
        assert!(
            ladder.reached() == 1 && problems[0].ends_with("line 3: losses must be a whole number from 0")
        );
    }

    #[test]
    fn games_that_save_at_once_lose_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/ladder.toml");
        std::thread::scope(|scope| (0..8).for_each(|_| _ = scope.spawn(|| win(&path, 0))));
        assert_eq!(Ladder::load(&path).0.record(0).wins, 8);
    }
}
