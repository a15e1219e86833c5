//! Who is playing and how they have done. It outlasts watching a match again, and counts rematches.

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
    app.add_systems(Update, (mark_adjusted_run, count).chain().before(MenuSystems)).add_observer(line_up);
}

#[derive(Resource)]
pub(crate) struct Lineup {
    pub(crate) players: Players,
    pub(crate) names: [String; 2],
    pub(crate) mode: MatchMode,
    /// The best rally in practice, from before this match.
    pub(crate) best_before: u32,
    /// The matches that each side has won since these two met.
    pub(crate) wins: [u32; 2],
    pub(super) tally: Tally,
    /// Which of the rival's medals this match has earned for the first time.
    pub(super) new_medals: [bool; 3],
}

/// All that a person has done, in this run of the game and before.
#[derive(SystemParam)]
pub(crate) struct Progress<'w> {
    pub(crate) ladder: Res<'w, Ladder>,
    pub(crate) records: Res<'w, Records>,
    today: Option<Res<'w, Today>>,
}

impl Progress<'_> {
    pub(crate) fn today(&self) -> jiff::civil::Date {
        Today::or_by_the_clock(self.today.as_deref())
    }
}

fn line_up(
    start: On<MatchBegan>,
    last: Option<Res<Lineup>>,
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
    commands.insert_resource(Lineup { players, names, mode, best_before, wins, tally, new_medals });
}

/// Looks in every frame of play, because the pause menu can adjust the settings and put them back.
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

#[expect(clippy::too_many_arguments, reason = "each kind of match keeps its own record")]
fn count(
    mut events: MessageReader<GameEvent>,
    mode: Res<MatchMode>,
    score: Res<Scoreboard>,
    mut lineup: ResMut<Lineup>,
    mut ladder: ResMut<Ladder>,
    mut records: ResMut<Records>,
    mut run: Option<ResMut<Run>>,
    mut settings: ResMut<Settings>,
) {
    for event in events.read().filter(|_| *mode != MatchMode::Replay) {
        lineup.tally.note(event);
        let rally = Bounded::clamped(event.rally.try_into().unwrap_or(u16::MAX));
        if lineup.mode == MatchMode::Practice && rally > settings.best_rally {
            settings.best_rally = rally;
        }
        let Happened::Win(winner) = event.happened else { continue };
        lineup.wins[winner] += 1;
        let Some(side) = lineup.players.lone_human() else { continue };
        match lineup.mode {
            MatchMode::Ladder(rung) => {
                lineup.new_medals =
                    medals::finish(rung, (&score, side, &lineup.tally), &mut ladder, &mut records);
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
