//! Who is playing and how they have done. It outlasts watching a match again, and counts rematches.

use bevy::prelude::*;

use super::{Seeds, play};
use crate::bounded::Bounded;
use crate::content::Rival;
use crate::game::{
    Court, GameEvent, Happened, MatchBegan, Player, Players, Purpose, Rules, Scoreboard, Side, Snapshot,
    Start, Style,
};
use crate::session::ladder::{Ladder, Record};
use crate::settings::Settings;
use crate::ui::MenuSystems;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, count.before(MenuSystems)).add_observer(line_up);
}

/// A return counts as aimed from this slope, and as curved from this spin.
const AIMED: f32 = 0.35;
const CURVED: f32 = 0.5;

#[derive(Resource)]
pub(super) struct Lineup {
    pub(super) players: Players,
    pub(super) names: [String; 2],
    pub(super) purpose: Purpose,
    /// The best rally in practice, from before this match.
    pub(super) best_before: u32,
    /// The matches that each side has won since these two met.
    pub(super) wins: [u32; 2],
    pub(super) shots: [Shots; 2],
}

/// What one side has done in this match.
#[derive(Debug, Default, Clone, Copy)]
pub(super) struct Shots {
    pub(super) aimed: u32,
    pub(super) curves: u32,
    pub(super) swings: u32,
    pub(super) smashes: u32,
    pub(super) fumbles: u32,
}

impl Lineup {
    /// A command that starts the same kind of match afresh.
    pub(super) fn again(&self) -> impl FnOnce(&mut World) + use<> {
        let (purpose, players) = (self.purpose, self.players);
        move |world| match purpose {
            Purpose::Ladder(rung) => challenge(rung)(world),
            Purpose::Practice => practise(world),
            _ => play(*players)(world),
        }
    }
}

/// The rules that a rival is met by: arcade, at home.
pub(super) fn home_rules(rival: Player, settings: &Settings) -> Rules {
    let home = Rival::of(rival).and_then(|rival| Court::built_in().find(|court| court.name() == rival.court));
    settings.adjusted(Rules { layout: home.unwrap_or_default(), ..Rules::of(Style::Arcade) })
}

fn start_alone(world: &mut World, rules: Rules, purpose: Purpose, other: Player) {
    let mut players = [other; 2];
    players[world.resource::<Settings>().side] = Player::Human;
    Start::new(Snapshot::opening(rules, Seeds::next(world)), purpose, players).apply(world);
}

/// A command that starts a match on the ladder.
pub(super) fn challenge(rung: usize) -> impl FnOnce(&mut World) {
    let rival = Player::RIVALS[rung];
    move |world| start_alone(world, home_rules(rival, world.resource()), Purpose::Ladder(rung), rival)
}

pub(super) fn practise(world: &mut World) {
    let settings = world.resource::<Settings>();
    let rules = Rules { wall: Some(settings.side.opposite()), layout: default(), ..settings.rules() };
    start_alone(world, rules, Purpose::Practice, Player::External);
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
        .filter(|last| last.players == players && last.purpose.is_followed())
        .map_or([0; 2], |last| last.wins);
    let (names, purpose, best_before) =
        (start.names.clone(), start.purpose, settings.best_rally.get().into());
    commands.insert_resource(Lineup { players, names, purpose, best_before, wins, shots: default() });
}

fn count(
    mut events: MessageReader<GameEvent>,
    purpose: Res<Purpose>,
    score: Res<Scoreboard>,
    mut lineup: ResMut<Lineup>,
    mut ladder: ResMut<Ladder>,
    mut settings: ResMut<Settings>,
) {
    for event in events.read().filter(|_| *purpose != Purpose::Watching) {
        match event.happened {
            Happened::Swing(side) => lineup.shots[side].swings += 1,
            Happened::Smash(side) => lineup.shots[side].smashes += 1,
            Happened::Fumble(side) => lineup.shots[side].fumbles += 1,
            Happened::Hit(side) => {
                lineup.shots[side].aimed +=
                    u32::from(event.velocity.y.abs() > AIMED * event.velocity.x.abs());
                lineup.shots[side].curves += u32::from(event.spin.abs() > CURVED);
                let rally = Bounded::clamped(event.rally.try_into().unwrap_or(u16::MAX));
                if lineup.purpose == Purpose::Practice && rally > settings.best_rally {
                    settings.best_rally = rally;
                }
            }
            Happened::Win(side) => note_win(side, score.longest_rally, &mut lineup, &mut ladder),
            _ => {}
        }
    }
}

fn note_win(winner: Side, best_rally: u32, lineup: &mut Lineup, ladder: &mut Ladder) {
    lineup.wins[winner] += 1;
    if let Purpose::Ladder(rung) = lineup.purpose {
        let won = lineup.players[winner] == Player::Human;
        ladder.add(rung, Record { wins: won.into(), losses: (!won).into(), best_rally });
    }
}
