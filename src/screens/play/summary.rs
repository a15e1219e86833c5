//! Tracks the current match's players and statistics, and records its result in the saved progress.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::content::{Lesson, Rival};
use crate::game::{GameEvent, Happened, MatchBegan, MatchMode, Paused, Player, Players, Scoreboard};
use crate::pacing::Bounded;
use crate::session::attempts::{Attempt, Attempts};
use crate::session::daily::Today;
use crate::session::ladder::Ladder;
use crate::session::medals;
use crate::session::records::Records;
use crate::session::tally::Tally;
use crate::settings::Settings;
use crate::ui::MenuSystems;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, (record_attempt, record_events).chain().before(MenuSystems))
        .add_observer(reset_summary);
}

/// The players and statistics of the current match. Watching a replay leaves it unchanged, so the result
/// screen is the same afterwards.
#[derive(Resource)]
pub(crate) struct MatchSummary {
    pub(crate) players: Players,
    pub(crate) names: [String; 2],
    pub(crate) mode: MatchMode,
    /// The longest rally in wall practice before this match started.
    pub(crate) best_before: u32,
    /// The matches that each side has won in this series of rematches.
    pub(crate) wins: [u32; 2],
    /// The counts of each side's shots in this match.
    pub(crate) tally: Tally,
    /// Which of the rival's medals this match has earned for the first time.
    pub(super) new_medals: [bool; 3],
    /// In a daily run, the score of this match when the attempt was last stored.
    stored_score: Option<[u32; 2]>,
}

/// The player's ladder progress and records, from this and earlier launches of the game.
#[derive(SystemParam)]
pub(crate) struct SavedProgress<'w> {
    pub(crate) ladder: Res<'w, Ladder>,
    pub(crate) records: Res<'w, Records>,
    pub(crate) attempts: Res<'w, Attempts>,
    today: Option<Res<'w, Today>>,
}

impl SavedProgress<'_> {
    pub(crate) fn today(&self) -> jiff::civil::Date {
        Today::or_system_date(self.today.as_deref())
    }

    /// Whether the player has seen `lesson`, or has played the rival who teaches it or a later one.
    pub(crate) fn was_taught(&self, lesson: Lesson) -> bool {
        let mut rungs =
            (0..Player::RIVALS.len()).skip_while(|&rung| Rival::on_rung(rung).lesson != Some(lesson));
        self.records.has_seen(lesson) || rungs.any(|rung| self.ladder.record(rung) != default())
    }
}

/// Resets the [`MatchSummary`] when a match starts. A rematch between the same players keeps the win counts,
/// except in the daily run.
fn reset_summary(
    start: On<MatchBegan>,
    last: Option<Res<MatchSummary>>,
    settings: Res<Settings>,
    mut commands: Commands,
) {
    if start.mode == MatchMode::Replay {
        return;
    }
    let players = Players(start.players);
    let wins = last
        .filter(|last| {
            last.players == players && last.mode.info().is_foreground && start.mode != MatchMode::Daily
        })
        .map_or([0; 2], |last| last.wins);
    let (names, mode, best_before) = (start.names.clone(), start.mode, settings.best_rally.get().into());
    let (tally, new_medals, stored_score) = default();
    commands.insert_resource(MatchSummary {
        players,
        names,
        mode,
        best_before,
        wins,
        tally,
        new_medals,
        stored_score,
    });
}

/// Stores the daily attempt whenever its score or its assists change. The assists are checked in every frame
/// of play, because the player can change them in the pause menu and later change them back.
#[expect(clippy::too_many_arguments, reason = "an attempt depends on the match, the settings and two files")]
fn record_attempt(
    mode: Res<MatchMode>,
    paused: Res<Paused>,
    score: Res<Scoreboard>,
    settings: Res<Settings>,
    mut summary: ResMut<MatchSummary>,
    mut attempt: If<ResMut<Attempt>>,
    mut attempts: ResMut<Attempts>,
    mut records: ResMut<Records>,
) {
    let Some(side) = summary.players.lone_human().filter(|_| *mode == MatchMode::Daily) else { return };
    let has_new_assist = !paused.0 && score.winner().is_none() && attempt.note_assists(&settings);
    if summary.stored_score.replace(score.score) == Some(score.score) && !has_new_assist {
        return;
    }
    let stored = if score.winner().is_some() {
        attempt.matches.push([score.score[side], score.score[side.opposite()]]);
        attempt.clone()
    } else {
        attempt.forfeited(score.score[side])
    };
    records.add_daily(stored.run());
    attempts.save(stored);
}

/// Updates the match's statistics from game events, along with the ladder and practice records.
fn record_events(
    mut events: MessageReader<GameEvent>,
    mode: Res<MatchMode>,
    score: Res<Scoreboard>,
    mut summary: ResMut<MatchSummary>,
    mut ladder: ResMut<Ladder>,
    mut records: ResMut<Records>,
    mut settings: ResMut<Settings>,
) {
    for event in events.read().filter(|_| *mode != MatchMode::Replay) {
        summary.tally.count_event(event);
        let rally = Bounded::clamped(event.rally.try_into().unwrap_or(u16::MAX));
        if summary.mode == MatchMode::Practice && rally > settings.best_rally {
            settings.best_rally = rally;
        }
        let Happened::Win(winner) = event.happened else { continue };
        summary.wins[winner] += 1;
        if let (MatchMode::Ladder(rung), Some(side)) = (summary.mode, summary.players.lone_human()) {
            summary.new_medals =
                medals::record_match(rung, (&score, side, &summary.tally), &mut ladder, &mut records);
        }
    }
}
