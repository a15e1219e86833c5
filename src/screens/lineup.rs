//! Who is playing and how they have done. It outlasts watching a match again, and counts rematches.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::{Screen, Seeds, play};
use crate::content::{Lesson, Rival};
use crate::game::{
    GameEvent, Happened, MatchBegan, Paused, Player, Players, Purpose, Rules, Scoreboard, Snapshot, Start,
    Style,
};
use crate::pacing::Bounded;
use crate::session::daily::{Run, Today};
use crate::session::drills::Drill;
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
pub(super) struct Lineup {
    pub(super) players: Players,
    pub(super) names: [String; 2],
    pub(super) purpose: Purpose,
    /// The best rally in practice, from before this match.
    pub(super) best_before: u32,
    /// The matches that each side has won since these two met.
    pub(super) wins: [u32; 2],
    pub(super) tally: Tally,
    /// Which of the rival's medals this match has earned for the first time.
    pub(super) new_medals: [bool; 3],
}

/// All that a person has done, in this run of the game and before.
#[derive(SystemParam)]
pub(super) struct Progress<'w> {
    pub(super) ladder: Res<'w, Ladder>,
    pub(super) records: Res<'w, Records>,
    today: Option<Res<'w, Today>>,
}

impl Progress<'_> {
    pub(super) fn today(&self) -> jiff::civil::Date {
        Today::or_by_the_clock(self.today.as_deref())
    }
}

impl Lineup {
    /// A command that starts the same kind of match afresh.
    pub(super) fn again(&self) -> impl FnOnce(&mut World) + use<> {
        let (purpose, players) = (self.purpose, self.players);
        move |world| match purpose {
            Purpose::Ladder(rung) => challenge(rung)(world),
            Purpose::Daily => begin_run(world),
            Purpose::Practice => practise(world),
            Purpose::Drill => drill(world.resource::<Drill>().lesson, false)(world),
            _ => play(*players)(world),
        }
    }

    /// The screen that such a match is chosen from.
    pub(super) fn home(&self) -> Screen {
        match self.purpose {
            Purpose::Ladder(_) => Screen::Ladder,
            Purpose::Daily => Screen::Daily,
            Purpose::Practice | Purpose::Drill => Screen::Practice,
            _ => Screen::Title,
        }
    }
}

/// The rules that a rival is met by: arcade, at home.
pub(super) fn home_rules(rung: usize, settings: &Settings) -> Rules {
    settings.adjusted(Rules { layout: Rival::on(rung).home(), ..Rules::of(Style::Arcade) })
}

/// The first of `players` is on the person's own side.
fn start_alone(world: &mut World, opening: Snapshot, purpose: Purpose, mut players: [Player; 2]) {
    players.rotate_left(world.resource::<Settings>().side as usize);
    Start::new(opening, purpose, players).apply(world);
}

/// A command that starts a match on the ladder.
pub(super) fn challenge(rung: usize) -> impl FnOnce(&mut World) {
    move |world| {
        let opening = Snapshot::opening(home_rules(rung, world.resource()), Seeds::next(world));
        start_alone(world, opening, Purpose::Ladder(rung), [Player::Human, Player::RIVALS[rung]]);
    }
}

pub(super) fn begin_run(world: &mut World) {
    world.insert_resource(Run::new(Today::or_by_the_clock(world.get_resource()), 0));
    continue_run(world);
}

pub(super) fn continue_run(world: &mut World) {
    let (bout, settings) = (world.resource::<Run>().bout(), world.resource::<Settings>());
    let opening = Snapshot::opening(bout.rules(settings.side.opposite(), settings), bout.seed);
    start_alone(world, opening, Purpose::Daily, [Player::Human, bout.rival]);
}

pub(super) fn practise(world: &mut World) {
    let settings = world.resource::<Settings>();
    let rules = Rules { wall: Some(settings.side.opposite()), layout: default(), ..settings.rules() };
    let opening = Snapshot::opening(rules, Seeds::next(world));
    start_alone(world, opening, Purpose::Practice, [Player::Human, Player::External]);
}

/// A command that starts a drill, or lets the computer show it first.
pub(super) fn drill(lesson: Lesson, is_shown: bool) -> impl FnOnce(&mut World) {
    move |world| {
        let (seed, best) = (Seeds::next(world), world.resource::<Records>().drill(lesson).unwrap_or(0));
        world.insert_resource(Drill::new(lesson, is_shown, best, seed));
        let opening = Snapshot::opening(Drill::rules(lesson, world.resource()), seed);
        let player = if is_shown { Player::Expert } else { Player::Human };
        start_alone(world, opening, Purpose::Drill, [player, Player::External]);
    }
}

fn line_up(
    start: On<MatchBegan>,
    last: Option<Res<Lineup>>,
    settings: Res<Settings>,
    mut commands: Commands,
) {
    if start.purpose == Purpose::Watching {
        return;
    }
    let players = Players(start.players);
    let wins = last
        .filter(|last| {
            last.players == players && last.purpose.is_followed() && start.purpose != Purpose::Daily
        })
        .map_or([0; 2], |last| last.wins);
    let (names, purpose, best_before) =
        (start.names.clone(), start.purpose, settings.best_rally.get().into());
    let (tally, new_medals) = default();
    commands.insert_resource(Lineup { players, names, purpose, best_before, wins, tally, new_medals });
}

/// Looks in every frame of play, because the pause menu can adjust the settings and put them back.
fn mark_adjusted_run(
    purpose: Res<Purpose>,
    paused: Res<Paused>,
    settings: Res<Settings>,
    mut run: If<ResMut<Run>>,
) {
    if *purpose == Purpose::Daily && !paused.0 && settings.has_adjustments() {
        run.is_adjusted = true;
    }
}

#[expect(clippy::too_many_arguments, reason = "each kind of match keeps its own record")]
fn count(
    mut events: MessageReader<GameEvent>,
    purpose: Res<Purpose>,
    score: Res<Scoreboard>,
    mut lineup: ResMut<Lineup>,
    mut ladder: ResMut<Ladder>,
    mut records: ResMut<Records>,
    mut run: Option<ResMut<Run>>,
    mut settings: ResMut<Settings>,
) {
    for event in events.read().filter(|_| *purpose != Purpose::Watching) {
        lineup.tally.note(event);
        let rally = Bounded::clamped(event.rally.try_into().unwrap_or(u16::MAX));
        if lineup.purpose == Purpose::Practice && rally > settings.best_rally {
            settings.best_rally = rally;
        }
        let Happened::Win(winner) = event.happened else { continue };
        lineup.wins[winner] += 1;
        match (lineup.purpose, lineup.players.lone_human(), &mut run) {
            (Purpose::Ladder(rung), Some(side), _) => {
                lineup.new_medals =
                    medals::finish(rung, (&score, side, &lineup.tally), &mut ladder, &mut records);
            }
            (Purpose::Daily, Some(side), Some(run)) => {
                run.won += u32::from(side == winner);
                records.add_daily(**run);
            }
            _ => {}
        }
    }
}
