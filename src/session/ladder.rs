//! Progress up the ladder, and its file.

use std::io;
use std::path::{Path, PathBuf};

use bevy::prelude::*;
use bevy::window::ExitSystems;
use toml_edit::{DocumentMut, Item, Key, TableLike};

use crate::game::Player;
use crate::storage::{Flaw, Format, Saver, TomlFile, number, plain, quoted, set_aside_if_zeroed};
use crate::ui::Notice;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Ladder>().add_systems(Last, report_saves.after(ExitSystems));
}

const FORMAT: Format = Format { newest: 1, most_bytes: 1_000_000 };
const MOST_COUNT: u32 = 999_999_999;
const KEYS: [&str; 3] = ["wins", "losses", "best_rally"];

/// How a person has fared against one rival.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Record {
    pub(crate) wins: u32,
    pub(crate) losses: u32,
    pub(crate) best_rally: u32,
}

impl Record {
    /// Reads a rival's table, with its keys in any case, and notes what cannot be used.
    fn read(table: &dyn TableLike, flaws: &mut Vec<Flaw>) -> Self {
        table.iter().fold(Self::default(), |record, (key, item)| {
            let count =
                item.as_value().and_then(number).filter(|count| *count >= 0.0 && count.fract() == 0.0);
            let counts =
                KEYS.map(|known| (plain(known) == plain(key)).then_some(count.unwrap_or(0.0) as u32));
            let span = table.key(key).and_then(Key::span);
            if counts == [None; 3] {
                flaws.push((
                    span,
                    format!("there is no key {} here; there are {}", quoted(key), KEYS.join(", ")),
                ));
            } else if count.is_none_or(|count| count > MOST_COUNT.into()) {
                flaws.push((span, format!("{key} must be a whole number from 0 to {MOST_COUNT}")));
            }
            let [wins, losses, best_rally] = counts.map(Option::unwrap_or_default);
            record.plus(Self { wins, losses, best_rally })
        })
    }

    fn plus(self, more: Self) -> Self {
        Self {
            wins: self.wins.saturating_add(more.wins).min(MOST_COUNT),
            losses: self.losses.saturating_add(more.losses).min(MOST_COUNT),
            best_rally: self.best_rally.max(more.best_rally).min(MOST_COUNT),
        }
    }
}

#[derive(Resource, Default)]
pub(crate) struct Ladder {
    /// In the order of [`Player::RIVALS`].
    records: [Record; Player::RIVALS.len()],
    /// Where it is saved. With none, it lasts for this run.
    path: Option<PathBuf>,
    saver: Saver,
}

impl Ladder {
    /// Returns a message too for each thing in the file that could not be used.
    pub(crate) fn load(path: &Path) -> (Self, Vec<String>) {
        let zeroed = set_aside_if_zeroed(path);
        let file = match TomlFile::read(path, FORMAT) {
            Ok(file) => file,
            Err(error) => {
                let then = "The ladder starts afresh for this run, and the file is left as it is.";
                return (Self::default(), vec![format!("cannot use {}: {error}. {then}", path.display())]);
            }
        };
        let (mut ladder, mut flaws) = (Self { path: Some(path.into()), ..default() }, file.flaws());
        for (name, item) in file.document.iter().filter(|&(name, _)| name != "version") {
            let rung = Player::RIVALS.iter().position(|rival| rival.name() == plain(name));
            if let Some((rung, table)) = rung.zip(item.as_table_like()) {
                ladder.records[rung] = ladder.records[rung].plus(Record::read(table, &mut flaws));
            } else {
                let known = Player::RIVALS.map(Player::name).join("], [");
                let span = file.document.key(name).and_then(Key::span);
                flaws.push((span, format!("{} is not a rival's table; there are [{known}]", quoted(name))));
            }
        }
        (ladder, zeroed.into_iter().chain(file.describe(path, &flaws)).collect())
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
        self.saver.begin(move || {
            let saved =
                TomlFile::edit(&path, FORMAT, |document| add_to(document, Player::RIVALS[rung].name(), more));
            saved.map_err(|error| format!("The ladder is not saved to {}: {error}", path.display()))
        });
    }
}

/// `key`, as `table` spells it if it has it.
fn spelled(table: &dyn TableLike, key: &str) -> String {
    table.iter().map(|(own, _)| own).find(|own| plain(own) == plain(key)).unwrap_or(key).into()
}

fn add_to(document: &mut DocumentMut, name: &str, more: Record) -> io::Result<()> {
    let name = spelled(document.as_table(), name);
    for (key, more) in KEYS.into_iter().zip([more.wins, more.losses, more.best_rally]) {
        let table = document.get(&name).and_then(Item::as_table_like);
        let own = table.map_or(key.into(), |table| spelled(table, key));
        let old = table.and_then(|table| number(table.get(&own)?.as_value()?)).unwrap_or(0.0) as u32;
        let count = if key == "best_rally" { old.max(more) } else { old.saturating_add(more) };
        TomlFile::set(document, &name, &own, i64::from(count.min(MOST_COUNT)).into())?;
    }
    Ok(())
}

fn report_saves(
    exits: MessageReader<AppExit>,
    mut ladder: ResMut<Ladder>,
    mut notices: MessageWriter<Notice>,
) {
    let ended = ladder.bypass_change_detection().saver.ended(!exits.is_empty());
    notices.write_batch(ended.filter_map(Result::err).map(Notice::problem));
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
            ladder.reached() == 1 && problems[0].contains("line 3: losses must be a whole number from 0")
        );
    }

    #[test]
    fn names_are_read_in_any_case_and_unknown_ones_are_named() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let text =
            "version = 1\n[Moth]\nWins = 2\nlosses = 0\nbest_rally = 9\nwon = 1\n[moth]\nwins = 1\n[mott]\n";
        std::fs::write(&file, text).unwrap();
        let (ladder, problems) = Ladder::load(file.path());
        assert_eq!(ladder.record(1).wins, 3);
        assert!(
            problems[0].contains("line 6: there is no key \"won\"")
                && problems[1].contains("line 9: \"mott\"")
        );
        win(file.path(), 1);
        assert_eq!(std::fs::read_to_string(&file).unwrap(), text.replace("Wins = 2", "Wins = 3"));
    }

    #[test]
    fn a_count_past_the_limit_is_named_and_held_to_it() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "[pip]\nwins = 1e10\nlosses = 1e10\n").unwrap();
        assert_eq!(win(file.path(), 0), 2);
        assert_eq!(
            Ladder::load(file.path()).0.record(0),
            Record { wins: MOST_COUNT, losses: MOST_COUNT, ..WIN }
        );
    }

    #[test]
    fn a_file_of_zero_bytes_is_set_aside_with_one_notice_and_saving_goes_on() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("ladder.toml");
        std::fs::write(&path, [0; 300]).unwrap();
        assert_eq!([win(&path, 0), win(&path, 0)], [1, 0]);
        assert_eq!(Ladder::load(&path).0.record(0).wins, 2);
        assert!(path.with_added_extension("damaged").exists());
    }

    #[test]
    fn games_that_save_at_once_lose_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/ladder.toml");
        std::thread::scope(|scope| (0..8).for_each(|_| _ = scope.spawn(|| win(&path, 0))));
        assert_eq!(Ladder::load(&path).0.record(0).wins, 8);
    }
}
