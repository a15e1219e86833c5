//! Tracks the current match's players and statistics, and records its result in the saved progress.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::game::{GameEvent, Happened, MatchBegan, MatchMode, Paused, Players, Scoreboard};
use crate::pacing::Bounded;
use crate::session::daily::{Run, Today};
use crate::session::ladder::Ladder;
use crate::session::medals;
use crate::session::records::Records;
use crate::session::tally::Tally;
use crate::settings::Settings;
use crate::ui::MenuSystems;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, (mark_adjusted_run, record_events).chain().before(MenuSystems))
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
    pub(super) tally: Tally,
    /// Which of the rival's medals this match has earned for the first time.
    pub(super) new_medals: [bool; 3],
}

/// The player's ladder progress and records, from this and earlier launches of the game.
#[derive(SystemParam)]
pub(crate) struct SavedProgress<'w> {
    pub(crate) ladder: Res<'w, Ladder>,
    pub(crate) records: Res<'w, Records>,
    today: Option<Res<'w, Today>>,
}

impl SavedProgress<'_> {
    pub(crate) fn today(&self) -> jiff::civil::Date {
        Today::or_system_date(self.today.as_deref())
    }
}

/// Resets the [`MatchSummary`] when a match starts. A rematch between the same players keeps the win counts,
/// except in the daily challenge.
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
    let (tally, new_medals) = default();
    commands.insert_resource(MatchSummary { players, names, mode, best_before, wins, tally, new_medals });
}

/// Marks a daily run that is played with a non-standard game speed or paddle size. This checks every frame of
/// play, because the player can change the settings in the pause menu and later change them back.
fn mark_adjusted_run(
    mode: Res<MatchMode>,
    paused: Res<Paused>,
    settings: Res<Settings>,
    mut run: If<ResMut<Run>>,
) {
    if *mode == MatchMode::Daily && !paused.0 && settings.has_adjustments() {
        run.is_adjusted = true;
    }
}

/// Updates the match's statistics from game events, along with the ladder, daily and practice records.
#[expect(clippy::too_many_arguments, reason = "each kind of match keeps its own record")]
fn record_events(
    mut events: MessageReader<GameEvent>,
    mode: Res<MatchMode>,
    score: Res<Scoreboard>,
    mut summary: ResMut<MatchSummary>,
    mut ladder: ResMut<Ladder>,
    mut records: ResMut<Records>,
    mut run: Option<ResMut<Run>>,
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
        let Some(side) = summary.players.lone_human() else { continue };
        match summary.mode {
            MatchMode::Ladder(rung) => {
                summary.new_medals =
                    medals::record_match(rung, (&score, side, &summary.tally), &mut ladder, &mut records);
            }
            MatchMode::Daily => {
                if let Some(run) = &mut run {
                    run.won += u32::from(side == winner);
                    records.add_daily(**run);
                }
            }
            MatchMode::Casual
            | MatchMode::Practice
            | MatchMode::Drill
            | MatchMode::Online
            | MatchMode::Spectating
            | MatchMode::Backdrop
            | MatchMode::Replay
            | MatchMode::Editing
            | MatchMode::Playtest
            | MatchMode::Hidden => {}
        }
    }
}
