//! Each attempt at a daily run: its score, the text that shares it, and its file, `daily.toml`.
//!
//! While a match is being played, the attempt is stored as if that match were lost. So quitting in a match,
//! even by killing the game, ends the run, and quitting between matches does not.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use bevy::prelude::*;
use jiff::civil::Date;
use toml_edit::{DocumentMut, InlineTable, Item, Key};

use super::daily::{POINTS_TO_WIN, Run};
use crate::settings::Settings;
use crate::storage::{Format, Saver, TomlFile, matching_key, number, quoted, set_aside_if_zeroed};

const FORMAT: Format = Format { newest_version: 1, max_bytes: 16_000_000 };

/// What each match won, point won and point lost is worth. A further win outweighs any difference in points.
pub(crate) const MATCH_VALUE: u32 = 100;
pub(crate) const POINT_WON_VALUE: u32 = 10;
pub(crate) const POINT_LOST_COST: u32 = 3;

/// The key in the file and the name in a shared result of each assist, in the order of [`Attempt::assists`].
const ASSISTS: [(&str, &str); 3] =
    [("speed", "game speed"), ("paddle", "my paddle"), ("rival_paddle", "rival's paddle")];
/// The value of an assist that is off, in percent.
const UNASSISTED: u16 = 100;

/// One attempt at a daily run. As a resource, it is the attempt that is being played.
#[derive(Resource, Debug, Clone, PartialEq)]
pub(crate) struct Attempt {
    /// The date on which the attempt began. It does not change at midnight.
    pub(crate) date: Date,
    /// When it began, in milliseconds since 1970. This identifies the attempt, and puts attempts in order.
    began: i64,
    /// The player's points and the rival's in each finished match.
    pub(crate) matches: Vec<[u32; 2]>,
    /// The game speed and the two paddles' sizes in percent, each at the furthest that it was from 100.
    assists: [u16; 3],
}

impl Attempt {
    pub(crate) fn wins(&self) -> u32 {
        self.matches.iter().filter(|[own, rival]| own > rival).count() as u32
    }

    pub(crate) fn is_over(&self) -> bool {
        self.matches.last().is_some_and(|[own, rival]| own < rival)
    }

    fn points(&self) -> UVec2 {
        self.matches.iter().map(|&points| UVec2::from(points)).sum()
    }

    pub(crate) fn score(&self) -> u32 {
        let UVec2 { x: won, y: lost } = self.points();
        (MATCH_VALUE * self.wins() + POINT_WON_VALUE * won).saturating_sub(POINT_LOST_COST * lost)
    }

    /// How far the attempt has got, which decides its next match.
    pub(crate) fn run(&self) -> Run {
        Run { date: self.date, won: self.wins(), is_adjusted: self.assists != [UNASSISTED; 3] }
    }

    /// The attempt as it would end if the player quit a match in which they have `points`.
    pub(crate) fn forfeited(&self, points: u32) -> Self {
        let mut forfeited = self.clone();
        forfeited.matches.push([points.min(POINTS_TO_WIN - 1), POINTS_TO_WIN]);
        forfeited
    }

    /// Notes the assists that are on in `settings`. Returns whether that changed anything.
    pub(crate) fn note_assists(&mut self, settings: &Settings) -> bool {
        let [own, rival] =
            [settings.side, settings.side.opposite()].map(|side| settings.paddle_size[side].get());
        let before = self.assists;
        for (noted, now) in self.assists.iter_mut().zip([settings.game_speed.get(), own, rival]) {
            if now.abs_diff(UNASSISTED) > noted.abs_diff(UNASSISTED) {
                *noted = now;
            }
        }
        self.assists != before
    }

    /// The assists that were on, as in "game speed 70%". Empty if there were none.
    pub(crate) fn describe_assists(&self) -> String {
        let used = ASSISTS.iter().zip(self.assists).filter(|&(_, percent)| percent != UNASSISTED);
        Vec::from_iter(used.map(|((_, name), percent)| format!("{name} {percent}%"))).join(", ")
    }

    /// The score of each match, as in "3-0 3-2 1-3".
    pub(crate) fn describe_matches(&self) -> String {
        Vec::from_iter(self.matches.iter().map(|[own, rival]| format!("{own}-{rival}"))).join(" ")
    }

    /// Whether this may replace `stored`. Two running games can continue the same attempt, and the one that
    /// gets further is kept.
    fn supersedes(&self, stored: &Self) -> bool {
        (self.wins(), self.points().x) >= (stored.wins(), stored.points().x)
    }

    fn read(date: Date, key: &str, item: &Item) -> Option<Self> {
        let table = item.as_table_like()?;
        let read_match = |text: &str| {
            let (own, rival) = text.split_once('-')?;
            let points = [own.parse().ok()?, rival.parse().ok()?];
            (points[0] != points[1] && points.iter().max() == Some(&POINTS_TO_WIN)).then_some(points)
        };
        let matches =
            table.get("matches")?.as_str()?.split_whitespace().map(read_match).collect::<Option<_>>()?;
        let assists = ASSISTS.map(|(key, _)| {
            table
                .get(key)
                .and_then(Item::as_value)
                .and_then(number)
                .map_or(UNASSISTED, |percent| percent as u16)
        });
        Some(Self { date, began: key.parse().ok()?, matches, assists })
    }

    fn write(&self, document: &mut DocumentMut) -> io::Result<()> {
        let (day, key) = (matching_key(document.as_table(), &self.date.to_string()), self.began.to_string());
        let stored = document.get(&day).and_then(|day| Self::read(self.date, &key, day.get(&key)?));
        if stored.is_some_and(|stored| !self.supersedes(&stored)) {
            return Ok(());
        }
        let mut entry = InlineTable::from_iter([("matches", self.describe_matches())]);
        let used = ASSISTS.iter().zip(self.assists).filter(|&(_, percent)| percent != UNASSISTED);
        entry.extend(used.map(|((key, _), percent)| (*key, i64::from(percent))));
        TomlFile::set(document, &day, &key, entry.into())
    }
}

/// Every attempt that the player has made.
#[derive(Resource, Default)]
pub(crate) struct Attempts {
    by_time: BTreeMap<(Date, i64), Attempt>,
    /// Writes changes to the file. If `None`, the attempts are kept only in memory.
    pub(super) saver: Option<Arc<Saver<Attempt>>>,
}

impl Attempts {
    /// Reads the file at `path`. Also returns a message for each entry that could not be used.
    pub(crate) fn load(path: &Path) -> (Self, Vec<String>) {
        let owned_path = path.to_owned();
        let saver = Saver::new(move |changed: &mut Vec<Attempt>| {
            TomlFile::edit(&owned_path, FORMAT, |file| {
                changed.iter().try_for_each(|attempt| attempt.write(file))
            })
            .map_err(|error| super::describe_save_error(&owned_path, &error))
        });
        let mut attempts = Self { saver: Some(saver.clone()), ..default() };
        let zeroed_notice = set_aside_if_zeroed(path);
        let file = match TomlFile::read(path, FORMAT) {
            Ok(file) => file,
            Err(error) => {
                saver.mark_reported();
                return (attempts, vec![super::describe_load_error(path, &error)]);
            }
        };
        let mut problems = file.general_problems();
        for (name, item) in file.document.iter().filter(|&(name, _)| name != "version") {
            let Some((date, day)) = name.parse::<Date>().ok().zip(item.as_table_like()) else {
                let span = file.document.key(name).and_then(Key::span);
                problems.push((
                    span,
                    format!("{} is not a table for a date, such as [2027-01-31]", quoted(name)),
                ));
                continue;
            };
            for (key, item) in day.iter() {
                match Attempt::read(date, key, item) {
                    Some(attempt) => _ = attempts.by_time.insert((date, attempt.began), attempt),
                    None => problems.push((
                        day.key(key).and_then(Key::span),
                        "an attempt must look like 1 = { matches = \"3-0 1-3\" }".into(),
                    )),
                }
            }
        }
        (attempts, zeroed_notice.into_iter().chain(file.describe(path, &problems)).collect())
    }

    /// A new attempt at the run of `date`. It is not stored until [`Self::save`] is called.
    pub(crate) fn begin(&self, date: Date) -> Attempt {
        // The clock may have been put back since the last attempt.
        let earliest = self.on(date).next_back().map_or(0, |last| last.began.saturating_add(1));
        let began = jiff::Timestamp::now().as_millisecond().max(earliest);
        Attempt { date, began, matches: Vec::new(), assists: [UNASSISTED; 3] }
    }

    pub(crate) fn save(&mut self, attempt: Attempt) {
        self.saver.iter().for_each(|saver| saver.save(vec![attempt.clone()]));
        self.by_time.insert((attempt.date, attempt.began), attempt);
    }

    /// The attempts on `date`, from first to last.
    pub(crate) fn on(&self, date: Date) -> impl DoubleEndedIterator<Item = &Attempt> {
        self.by_time.range((date, i64::MIN)..=(date, i64::MAX)).map(|(_, attempt)| attempt)
    }

    /// The attempt with the highest score on `date`. One with no assist wins a tie, and then the earliest.
    pub(crate) fn best_on(&self, date: Date) -> Option<&Attempt> {
        self.on(date).rev().max_by_key(|attempt| (attempt.score(), !attempt.run().is_adjusted))
    }

    pub(crate) fn best_score(&self) -> Option<u32> {
        self.by_time.values().map(Attempt::score).max()
    }

    /// The latest attempt that can be continued. It may be from the day before `today`.
    pub(crate) fn unfinished(&self, today: Date) -> Option<&Attempt> {
        let recent = today.yesterday().into_iter().chain([today]).flat_map(|date| self.on(date));
        recent.rev().find(|attempt| !attempt.is_over())
    }

    /// A few lines about `attempt` to paste into a chat. `streak` is the number of days played in a row.
    pub(crate) fn share_text(&self, attempt: &Attempt, streak: usize) -> String {
        let symbol = |&[own, rival]: &[u32; 2]| match rival {
            0 => '⭐',
            _ if own > rival => '✅',
            _ => '❌',
        };
        let which = match self.on(attempt.date).take_while(|other| other.began < attempt.began).count() {
            0 => "first attempt".into(),
            earlier => format!("attempt {}", earlier + 1),
        };
        let mut lines = vec![
            format!("Pong daily run {}", attempt.date),
            format!(
                "{} {}",
                String::from_iter(attempt.matches.iter().map(symbol)),
                attempt.describe_matches()
            ),
            format!(
                "Score {}, {which}{}",
                attempt.score(),
                if attempt.is_over() { "" } else { ", still playing" }
            ),
        ];
        lines.extend(attempt.run().is_adjusted.then(|| format!("Assists: {}", attempt.describe_assists())));
        lines.extend((streak > 1).then(|| format!("{streak}-day streak")));
        lines.join("\n")
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    const DAY: Date = date(2027, 3, 2);

    fn stored() -> tempfile::NamedTempFile {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, include_str!("../../tests/fixtures/daily-v1.toml")).unwrap();
        file
    }

    #[test]
    fn a_version_1_file_gives_the_first_the_best_and_the_unfinished_attempt() {
        let (attempts, problems) = Attempts::load(stored().path());
        assert_eq!(problems, [""; 0]);
        let first = attempts.on(DAY).next().unwrap();
        assert_eq!(
            attempts.share_text(first, 1),
            "Pong daily run 2027-03-02\n✅❌ 3-2 1-3\nScore 125, first attempt"
        );
        assert_eq!(
            attempts.share_text(attempts.best_on(DAY).unwrap(), 4),
            "Pong daily run 2027-03-02\n⭐✅❌ 3-0 3-1 2-3\nScore 268, attempt 2\nAssists: game speed 70%, my paddle 150%\n4-day streak"
        );
        let unfinished = [2, 3, 4].map(|day| attempts.unfinished(date(2027, 3, day)).map(Attempt::wins));
        assert_eq!(unfinished, [Some(1), Some(1), None]);
    }

    #[test]
    fn points_separate_equal_wins_and_never_outweigh_another_win() {
        let score = |won: [u32; 2], wins, last| {
            Attempt { matches: [vec![won; wins], vec![last]].concat(), ..Attempts::default().begin(DAY) }
                .score()
        };
        for wins in 0..15 {
            let scores = [0, 1, 2].map(|points| score([3, 2], wins, [points, 3]));
            assert!(scores[0] < scores[1] && scores[1] < scores[2], "{scores:?}");
            assert!(score([3, 1], wins + 1, [0, 3]) > score([3, 2], wins + 1, [0, 3]));
            assert!(score([3, 2], wins + 1, [0, 3]) > score([3, 0], wins, [2, 3]));
        }
    }

    #[test]
    fn two_games_keep_each_others_attempts_and_the_further_copy_of_one() {
        let file = stored();
        let [mut one, mut other] = [(); 2].map(|()| Attempts::load(file.path()).0);
        let mut continued = one.unfinished(DAY).unwrap().clone();
        let abandoned = continued.forfeited(0);
        continued.matches.push([3, 0]);
        one.save(continued);
        drop(one);
        other.save(abandoned);
        other.save(other.begin(DAY).forfeited(1));
        drop(other);
        let attempts = Attempts::load(file.path()).0;
        assert_eq!(Vec::from_iter(attempts.on(DAY).map(Attempt::wins)), [1, 2, 2, 0]);
    }

    #[test]
    fn a_damaged_entry_is_reported_with_its_line_and_the_rest_is_loaded() {
        let file = stored();
        std::fs::write(&file, "[2027-03-02]\n1 = { matches = '9-9' }\n2 = { matches = '0-3' }\n[soon]\n")
            .unwrap();
        let (attempts, problems) = Attempts::load(file.path());
        assert!(problems[0].contains("line 2: an attempt") && problems[1].contains("line 4: \"soon\""));
        assert_eq!(attempts.on(DAY).count(), 1);
    }
}
