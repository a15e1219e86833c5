//! The daily run: a series of short matches that is generated from the date alone.

use std::sync::LazyLock;

use bevy::prelude::*;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::content::Lesson;
use crate::game::{Court, Meter, PaddleSize, Player, Points, Random, Returns, Rules, Side, Style};
use crate::settings::Settings;

/// The number of matches up to and including the first against the top rival. Later matches are against the
/// same rival with a longer paddle.
pub(crate) const MATCHES_TO_TOP_RIVAL: u32 = 6;

/// The points that win each match.
pub(crate) const POINTS_TO_WIN: u32 = 3;

/// How many of the built-in courts a run chooses from. Changing this would change the run of every date.
const COURT_COUNT: usize = 14;

/// A rule modifier for one match, which applies to both sides.
#[derive(Clone, Copy)]
pub(crate) struct Twist {
    pub(crate) name: &'static str,
    /// The shot that the name mentions.
    pub(crate) mentions: Option<Lesson>,
    apply: fn(&mut Rules),
}

#[rustfmt::skip]
const TWISTS: [Twist; 7] = [
    Twist { name: "short paddles", mentions: None, apply: |rules| rules.tuning.paddle_length *= 0.75 },
    Twist { name: "fast serves", mentions: None, apply: |rules| rules.tuning.serve_speed *= 1.25 },
    Twist { name: "stronger curves", mentions: Some(Lesson::Curve), apply: |rules| rules.shots.iter_mut().for_each(|shots| shots.curve *= 1.7) },
    Twist { name: "unlimited smashes", mentions: Some(Lesson::Smash), apply: |rules| rules.meter = None },
    Twist { name: "one smash each", mentions: Some(Lesson::Smash), apply: |rules| rules.meter = Some(Meter { cells: 4, price: 4, returned: 0, blocked: 0 }) },
    Twist { name: "long paddles and a fast ball", mentions: None, apply: |rules| {
        rules.tuning.paddle_length *= 1.4;
        rules.tuning.serve_speed *= 1.4;
    } },
    Twist { name: "a ball that speeds up quickly", mentions: None, apply: |rules| {
        if let Returns::Aimed { speed_up, .. } = &mut rules.tuning.returns {
            *speed_up = 1.15;
        }
    } },
];

/// The system's time zone. Loaded once at start-up, because finding it reads files.
pub(super) static TIME_ZONE: LazyLock<TimeZone> = LazyLock::new(TimeZone::system);

/// The local date and time at this many seconds after the Unix epoch.
pub(crate) fn local_time(unix_seconds: i64) -> jiff::Zoned {
    jiff::Timestamp::from_second(unix_seconds).unwrap_or_default().to_zoned(TIME_ZONE.clone())
}

/// Overrides the current date. Only tests insert this resource.
#[derive(Resource, Clone, Copy)]
pub(crate) struct Today(pub(crate) Date);

impl Today {
    /// The date in `fixed` if there is one, or else the local date from the system clock.
    pub(crate) fn or_system_date(fixed: Option<&Self>) -> Date {
        fixed.map_or_else(|| TIME_ZONE.to_datetime(jiff::Timestamp::now()).date(), |today| today.0)
    }
}

/// How far a daily run has got.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Run {
    /// The date on which the run began. It does not change at midnight.
    pub(crate) date: Date,
    /// Matches won so far.
    pub(crate) won: u32,
    /// Some of the run was played with an adjusted game speed or paddle size.
    pub(crate) is_adjusted: bool,
}

/// The setup of one match in a daily run.
pub(crate) struct DailyMatch {
    pub(crate) rival: Player,
    pub(crate) court: Court,
    pub(crate) twist: Twist,
    pub(crate) seed: u64,
    /// The length of the rival's paddle, as a percentage of the size in the settings.
    pub(crate) rival_paddle_percent: u16,
}

/// The numbers below `count`, in a random order.
fn shuffled(count: usize, random: &mut Random) -> Vec<usize> {
    let mut all = Vec::from_iter((0..count).map(|number| (random.next_u64(), number)));
    all.sort_unstable();
    all.into_iter().map(|(_, number)| number).collect()
}

impl Run {
    /// A run with no adjustments.
    pub(crate) fn new(date: Date, won: u32) -> Self {
        Self { date, won, is_adjusted: false }
    }

    /// The match that follows `self.won` wins.
    pub(crate) fn next_match(self) -> DailyMatch {
        let Self { date, won, .. } = self;
        let mut random = Random::new((i64::from(date.year()) * 1000 + i64::from(date.day_of_year())) as u64);
        let (top, index) = (Player::RIVALS.len() - 1, won as usize);
        let mut rungs = shuffled(top, &mut random)[..MATCHES_TO_TOP_RIVAL as usize - 1].to_vec();
        rungs.sort_unstable();
        DailyMatch {
            rival: Player::RIVALS[*rungs.get(index).unwrap_or(&top)],
            court: Court::built_in()
                .nth(shuffled(COURT_COUNT, &mut random)[index % COURT_COUNT])
                .unwrap_or_default(),
            twist: TWISTS[shuffled(TWISTS.len(), &mut random)[index % TWISTS.len()]],
            seed: random.next_u64().wrapping_add(won.into()),
            rival_paddle_percent: 100 + 20 * won.saturating_sub(MATCHES_TO_TOP_RIVAL - 1).min(5) as u16,
        }
    }
}

impl DailyMatch {
    /// The rules of this match, with the rival playing on `side`.
    pub(crate) fn rules(&self, side: Side, settings: &Settings) -> Rules {
        let points = Points::clamped(POINTS_TO_WIN as u16);
        let mut rules = settings.adjusted(Rules { points, layout: self.court, ..Rules::of(Style::Arcade) });
        rules.tuning.win_by = 1;
        rules.paddle_size[side] =
            PaddleSize::clamped(rules.paddle_size[side].get() * self.rival_paddle_percent / 100);
        (self.twist.apply)(&mut rules);
        rules
    }
}

#[cfg(test)]
mod tests {
    use jiff::ToSpan;
    use jiff::civil::date;

    use super::*;

    #[test]
    fn a_date_gives_the_same_run_everywhere() {
        let daily_match = Run::new(date(2027, 1, 31), 2).next_match();
        assert_eq!(
            (daily_match.rival.name(), daily_match.court.name(), daily_match.twist.name, daily_match.seed),
            ("juno", "breakout", "long paddles and a fast ball", 17_029_905_182_286_523_112)
        );
    }

    #[test]
    fn each_date_has_a_unique_run_with_ever_stronger_rivals_and_playable_rules() {
        let (settings, mut runs) = (Settings::default(), std::collections::HashSet::new());
        for date in date(2027, 1, 1).series(1.day()).take(365).chain([Date::MIN, Date::MAX]) {
            let matches =
                Vec::from_iter((0..MATCHES_TO_TOP_RIVAL + 5).map(|won| Run::new(date, won).next_match()));
            let strength = |daily_match: &DailyMatch| {
                (
                    Player::RIVALS.iter().position(|&rival| rival == daily_match.rival),
                    daily_match.rival_paddle_percent,
                )
            };
            assert!(matches.windows(2).all(|pair| strength(&pair[0]) < strength(&pair[1])), "{date}");
            assert!(
                matches.iter().all(|daily_match| daily_match.rules(Side::Right, &settings).is_playable()),
                "{date}"
            );
            assert!(
                runs.insert(Vec::from_iter(matches.iter().map(|daily_match| daily_match.court.name))),
                "{date}"
            );
        }
    }
}
