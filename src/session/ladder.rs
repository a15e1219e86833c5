//! The player's results on the ladder of rivals, stored in `ladder.toml`.

use std::path::Path;

use bevy::prelude::*;

use super::counts::Counts;
use crate::game::Player;

const KEYS: [&str; 3] = ["wins", "losses", "best_rally"];

/// The player's results against one rival.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Record {
    pub(crate) wins: u32,
    pub(crate) losses: u32,
    pub(crate) best_rally: u32,
}

/// The results against every rival. A rung is an index into `Player::RIVALS`, weakest first.
#[derive(Resource, Default)]
pub(crate) struct Ladder(pub(super) Counts);

impl Ladder {
    /// Reads the file at `path`. Also returns a message for each entry that could not be used.
    pub(crate) fn load(path: &Path) -> (Self, Vec<String>) {
        let (counts, problems) =
            Counts::load(path, &Player::RIVALS.map(|rival| (rival.name(), &KEYS[..])).into());
        (Self(counts), problems)
    }

    pub(crate) fn record(&self, rung: usize) -> Record {
        let [wins, losses, best_rally] =
            KEYS.map(|key| self.0.get(Player::RIVALS[rung].name(), key).unwrap_or(0));
        Record { wins, losses, best_rally }
    }

    /// The highest unlocked rung: one above the strongest rival beaten so far, limited to the top rung.
    pub(crate) fn reached(&self) -> usize {
        let won = (0..Player::RIVALS.len()).rfind(|&rung| self.record(rung).wins > 0);
        won.map_or(0, |rung| rung + 1).min(Player::RIVALS.len() - 1)
    }

    /// Adds wins and losses to the totals for `rung`, keeps the longer best rally, and queues a save.
    pub(crate) fn add(&mut self, rung: usize, Record { wins, losses, best_rally }: Record) {
        let counts = KEYS.into_iter().zip([wins, losses, best_rally]);
        self.0.change(counts.map(|(key, count)| (Player::RIVALS[rung].name(), key.into(), count)).collect());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::session::counts::MAX_COUNT;
    use crate::session::plugin;
    use crate::ui::Notice;

    const WIN: Record = Record { wins: 1, losses: 0, best_rally: 9 };

    /// Loads the ladder from `path`, records a win on `rung` and exits. Returns the number of problems
    /// reported.
    fn record_win(path: &Path, rung: usize) -> usize {
        let (mut app, (ladder, problems)) = (App::new(), Ladder::load(path));
        app.add_message::<Notice>().insert_resource(ladder).add_plugins((plugin, crate::storage::plugin));
        app.world_mut().resource_mut::<Ladder>().add(rung, WIN);
        app.world_mut().write_message(AppExit::Success);
        app.update();
        problems.len() + app.world().resource::<Messages<Notice>>().len()
    }

    #[test]
    fn a_version_1_file_loads_fully_and_a_win_is_added_to_it() {
        let (folder, stored) =
            (tempfile::tempdir().unwrap(), include_str!("../../tests/fixtures/ladder-v1.toml"));
        let path = folder.path().join("ladder.toml");
        std::fs::write(&path, stored).unwrap();
        let ladder = Ladder::load(&path).0;
        assert_eq!((ladder.reached(), ladder.record(1)), (2, Record { wins: 1, losses: 4, best_rally: 12 }));

        assert_eq!(record_win(&path, 2), 0);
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
            assert_eq!(
                (record_win(file.path(), 0), std::fs::read_to_string(&file).unwrap()),
                (1, text.into())
            );
        }
    }

    #[test]
    fn an_invalid_value_is_reported_and_the_rest_is_loaded() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "[pip]\nwins = 2\nlosses = -1\n").unwrap();
        let (ladder, problems) = Ladder::load(file.path());
        assert!(
            ladder.reached() == 1 && problems[0].contains("line 3: losses must be a whole number from 0")
        );
    }

    #[test]
    fn names_are_case_insensitive_and_unknown_names_are_reported() {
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
        record_win(file.path(), 1);
        assert_eq!(std::fs::read_to_string(&file).unwrap(), text.replace("Wins = 2", "Wins = 3"));
    }

    #[test]
    fn a_count_over_the_limit_is_reported_and_clamped() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "[pip]\nwins = 1e10\nlosses = 1e10\n").unwrap();
        assert_eq!(record_win(file.path(), 0), 2);
        assert_eq!(
            Ladder::load(file.path()).0.record(0),
            Record { wins: MAX_COUNT, losses: MAX_COUNT, ..WIN }
        );
    }

    /// The file is not empty: it is full of NUL bytes, as after a power cut.
    #[test]
    fn a_file_of_zero_bytes_is_set_aside_with_one_notice_and_saving_goes_on() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("ladder.toml");
        std::fs::write(&path, [0; 300]).unwrap();
        assert_eq!([record_win(&path, 0), record_win(&path, 0)], [1, 0]);
        assert_eq!(Ladder::load(&path).0.record(0).wins, 2);
        assert!(path.with_added_extension("damaged").exists());
    }

    /// Each thread stands for a separate running copy of the game.
    #[test]
    fn games_that_save_at_once_lose_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/ladder.toml");
        std::thread::scope(|scope| (0..8).for_each(|_| _ = scope.spawn(|| record_win(&path, 0))));
        assert_eq!(Ladder::load(&path).0.record(0).wins, 8);
    }
}
