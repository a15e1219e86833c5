//! Medals, lessons seen, each day's most wins and the drills' best scores, stored in `records.toml`.

use std::collections::BTreeSet;
use std::path::Path;

use bevy::prelude::*;
use jiff::civil::Date;

use super::counts::Counts;
use super::daily::Run;
use crate::content::Lesson;
use crate::game::Player;

/// The keys of the three medals in each rival's TOML table.
pub(super) const MEDAL_KEYS: [&str; 3] = ["win", "rally", "feat"];

/// The names of the tables that hold each day's best run: at the standard settings, and with an adjusted game
/// speed or paddle size.
const DAILY_TABLE: &str = "daily";
const DAILY_ADJUSTED_TABLE: &str = "daily_adjusted";

const DRILLS_TABLE: &str = "drills";
const LESSONS_TABLE: &str = "lessons";
const LESSON_KEYS: &[&str] = &["aim", "curve", "smash"];

#[derive(Resource, Default)]
pub(crate) struct Records(pub(super) Counts);

impl Records {
    /// Reads the file at `path`. Also returns a message for each entry that could not be used.
    pub(crate) fn load(path: &Path) -> (Self, Vec<String>) {
        let mut schema = Vec::from(Player::RIVALS.map(|rival| (rival.name(), &MEDAL_KEYS[..])));
        schema.extend([
            (DAILY_TABLE, &[][..]),
            (DAILY_ADJUSTED_TABLE, &[]),
            (DRILLS_TABLE, LESSON_KEYS),
            (LESSONS_TABLE, LESSON_KEYS),
        ]);
        let (counts, problems) = Counts::load(path, &schema);
        (Self(counts), problems)
    }

    /// The best score in a drill, or `None` if the drill has never been played.
    pub(crate) fn drill(&self, lesson: Lesson) -> Option<u32> {
        self.0.get(DRILLS_TABLE, &lesson.to_string())
    }

    pub(crate) fn add_drill(&mut self, lesson: Lesson, score: u32) {
        self.0.change(vec![(DRILLS_TABLE, lesson.to_string(), score)]);
    }

    /// Whether the player has been shown `lesson`, or has finished its drill.
    pub(crate) fn has_seen(&self, lesson: Lesson) -> bool {
        self.0.get(LESSONS_TABLE, &lesson.to_string()) > Some(0) || self.drill(lesson).is_some()
    }

    pub(crate) fn mark_seen(&mut self, lesson: Lesson) {
        if !self.has_seen(lesson) {
            self.0.change(vec![(LESSONS_TABLE, lesson.to_string(), 1)]);
        }
    }

    /// The best run on `date`, if any was played. A run at the standard settings wins a tie with an adjusted
    /// run.
    pub(crate) fn daily(&self, date: Date) -> Option<Run> {
        let standard = self.0.get(DAILY_TABLE, &date.to_string());
        let adjusted = self.0.get(DAILY_ADJUSTED_TABLE, &date.to_string());
        Some(Run { date, won: standard.max(adjusted)?, is_adjusted: adjusted > standard })
    }

    pub(crate) fn add_daily(&mut self, run: Run) {
        let table = if run.is_adjusted { DAILY_ADJUSTED_TABLE } else { DAILY_TABLE };
        self.0.change(vec![(table, run.date.to_string(), run.won)]);
    }

    fn daily_runs(&self) -> impl Iterator<Item = (&String, &u32)> {
        self.0.all(DAILY_TABLE).chain(self.0.all(DAILY_ADJUSTED_TABLE))
    }

    /// The most matches won in any daily run.
    pub(crate) fn best_daily(&self) -> u32 {
        self.daily_runs().map(|(_, &won)| won).max().unwrap_or(0)
    }

    /// The current and the longest streak of consecutive days played. The current streak must end on `today`
    /// or the day before. Both are computed from all stored dates, so a run stored under a wrong date does
    /// not reset them.
    pub(crate) fn streaks(&self, today: Date) -> (usize, usize) {
        let days = BTreeSet::from_iter(self.daily_runs().filter_map(|(day, _)| day.parse::<Date>().ok()));
        let days = Vec::from_iter(days);
        let are_consecutive =
            |day: &Date, next: &Date| day.tomorrow().is_ok_and(|tomorrow| tomorrow == *next);
        let latest = days[..days.partition_point(|&day| day <= today)].chunk_by(are_consecutive).next_back();
        let current = latest
            .filter(|days| days.last().is_some_and(|last| *last == today || are_consecutive(last, &today)));
        (current.map_or(0, <[_]>::len), days.chunk_by(are_consecutive).map(<[_]>::len).max().unwrap_or(0))
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;
    use crate::session::ladder::Ladder;
    use crate::session::medals;

    const V1_FIXTURE: &str = include_str!("../../tests/fixtures/records-v1.toml");

    #[test]
    fn a_version_1_file_says_which_lessons_have_been_shown() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, include_str!("../../tests/fixtures/records-v1-lessons.toml")).unwrap();
        let (records, problems) = Records::load(file.path());
        let seen = [Lesson::Aim, Lesson::Curve, Lesson::Smash].map(|lesson| records.has_seen(lesson));
        assert_eq!((problems.len(), seen), (0, [true, true, false]));
    }

    #[test]
    fn a_version_1_file_loads_fully_and_a_wrong_clock_loses_nothing() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, V1_FIXTURE).unwrap();
        let (mut records, problems) = Records::load(file.path());
        assert_eq!((problems.len(), medals::held(0, &Ladder::default(), &records)), (0, [true, false, true]));
        assert_eq!((records.drill(Lesson::Curve), records.drill(Lesson::Smash)), (Some(14), None));
        assert_eq!([1, 2, 3].map(|day| records.streaks(date(2027, 1, day))), [(3, 3), (3, 3), (0, 3)]);

        for (day, won) in
            [(date(1970, 1, 1), 1), (date(2099, 5, 5), 0), (date(2026, 12, 31), 2), (date(2027, 1, 2), 0)]
        {
            records.add_daily(Run::new(day, won));
        }
        drop(records);
        let records = Records::load(file.path()).0;
        assert_eq!((records.streaks(date(2027, 1, 2)), records.best_daily()), ((4, 4), 5));
        assert!(std::fs::read_to_string(&file).unwrap().starts_with(V1_FIXTURE));
    }

    #[test]
    fn the_days_best_run_keeps_its_adjusted_mark_until_a_standard_run_equals_it() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, include_str!("../../tests/fixtures/records-v1-adjusted.toml")).unwrap();
        let (mut records, problems) = Records::load(file.path());
        let day = date(2027, 1, 2);
        assert_eq!(problems, [""; 0]);
        assert_eq!(records.daily(day), Some(Run { date: day, won: 4, is_adjusted: true }));
        assert_eq!((records.streaks(date(2027, 1, 3)), records.best_daily()), ((3, 3), 4));

        records.add_daily(Run::new(day, 4));
        drop(records);
        assert_eq!(Records::load(file.path()).0.daily(day), Some(Run::new(day, 4)));
    }

    #[test]
    fn an_invalid_date_or_drill_is_reported_and_the_rest_is_loaded() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "[Daily]\n2027-02-30 = 9\n2027-02-28 = 2\n[drills]\nlob = 1\n").unwrap();
        let (records, problems) = Records::load(file.path());
        assert!(
            problems[0].contains("line 2: \"2027-02-30\" is not a date")
                && problems[1].contains("no key \"lob\"")
        );
        assert_eq!(records.best_daily(), 2);
    }
}
