//! Medals, daily runs and the drills' best scores, and their file.

use std::collections::BTreeSet;
use std::path::Path;

use bevy::prelude::*;
use jiff::civil::Date;

use super::counts::Counts;
use super::daily::Run;
use crate::content::Lesson;
use crate::game::Player;

pub(super) const MEDALS: [&str; 3] = ["win", "rally", "feat"];

/// The tables of each day's best run at the standard settings, and with an adjusted speed or paddle.
const DAILY: &str = "daily";
const DAILY_ADJUSTED: &str = "daily_adjusted";

#[derive(Resource, Default)]
pub(crate) struct Records(pub(super) Counts);

impl Records {
    /// Returns a message too for each thing in the file that could not be used.
    pub(crate) fn load(path: &Path) -> (Self, Vec<String>) {
        let mut schema = Vec::from(Player::RIVALS.map(|rival| (rival.name(), &MEDALS[..])));
        schema.extend([(DAILY, &[][..]), (DAILY_ADJUSTED, &[]), ("drills", &["aim", "curve", "smash"])]);
        let (counts, problems) = Counts::load(path, &schema);
        (Self(counts), problems)
    }

    /// The best score, once the drill has been played.
    pub(crate) fn drill(&self, lesson: Lesson) -> Option<u32> {
        self.0.get("drills", &lesson.to_string())
    }

    pub(crate) fn add_drill(&mut self, lesson: Lesson, score: u32) {
        self.0.change(vec![("drills", lesson.to_string(), score)]);
    }

    /// The day's best run, if one was played. Of two equal runs, the one at the standard settings counts.
    pub(crate) fn daily(&self, date: Date) -> Option<Run> {
        let standard = self.0.get(DAILY, &date.to_string());
        let adjusted = self.0.get(DAILY_ADJUSTED, &date.to_string());
        Some(Run { date, won: standard.max(adjusted)?, is_adjusted: adjusted > standard })
    }

    pub(crate) fn add_daily(&mut self, run: Run) {
        let table = if run.is_adjusted { DAILY_ADJUSTED } else { DAILY };
        self.0.change(vec![(table, run.date.to_string(), run.won)]);
    }

    fn daily_runs(&self) -> impl Iterator<Item = (&String, &u32)> {
        self.0.all(DAILY).chain(self.0.all(DAILY_ADJUSTED))
    }

    pub(crate) fn best_daily(&self) -> u32 {
        self.daily_runs().map(|(_, &won)| won).max().unwrap_or(0)
    }

    /// The days in a row that have been played, up to `today` or the day before, and the most that there have been.
    /// Both are worked out from every day on record, so a day with a wrong clock breaks nothing.
    pub(crate) fn streaks(&self, today: Date) -> (usize, usize) {
        let days = BTreeSet::from_iter(self.daily_runs().filter_map(|(day, _)| day.parse::<Date>().ok()));
        let days = Vec::from_iter(days);
        let follows = |day: &Date, next: &Date| day.tomorrow().is_ok_and(|tomorrow| tomorrow == *next);
        let latest = days[..days.partition_point(|&day| day <= today)].chunk_by(follows).next_back();
        let live =
            latest.filter(|days| days.last().is_some_and(|last| *last == today || follows(last, &today)));
        (live.map_or(0, <[_]>::len), days.chunk_by(follows).map(<[_]>::len).max().unwrap_or(0))
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;
    use crate::session::ladder::Ladder;
    use crate::session::medals;

    const STORED: &str = include_str!("../../tests/fixtures/records-v1.toml");

    #[test]
    fn a_version_1_file_opens_whole_and_a_wrong_clock_loses_nothing() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, STORED).unwrap();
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
        assert!(std::fs::read_to_string(&file).unwrap().starts_with(STORED));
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
    fn what_is_no_date_or_drill_is_named_and_the_rest_applies() {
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
