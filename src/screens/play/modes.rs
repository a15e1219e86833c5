//! How each kind of match starts, restarts and leads to other screens.

use bevy::prelude::*;

use crate::content::{Lesson, Rival};
use crate::game::{MatchMode, Player, Players, Rules, Snapshot, Start, Style};
use crate::screens::{Screen, SeedSource, start_local_match};
use crate::session::daily::{Run, Today};
use crate::session::drills::Drill;
use crate::session::records::Records;
use crate::settings::Settings;

/// The related screens and on-screen hints for one [`MatchMode`].
pub(super) struct ModeScreens {
    /// Where Quit leads.
    pub(crate) home: Screen,
    /// The screen that is shown in place of both the pause menu and the result, if any.
    pub(super) exit: Option<Screen>,
    /// The hint for the pause key, in which `KEY` stands for the key's name.
    pub(super) pause_hint: &'static str,
    /// Whether the controls are shown for the whole match, and not only at its start.
    pub(super) always_shows_controls: bool,
}

pub(super) fn screens_of(mode: MatchMode) -> ModeScreens {
    let usual = ModeScreens {
        home: Screen::Title,
        exit: None,
        pause_hint: "[KEY] pause",
        always_shows_controls: false,
    };
    match mode {
        MatchMode::Ladder(_) => ModeScreens { home: Screen::Ladder, ..usual },
        MatchMode::Daily => ModeScreens { home: Screen::Daily, ..usual },
        MatchMode::Practice | MatchMode::Drill => ModeScreens { home: Screen::Practice, ..usual },
        MatchMode::Online => ModeScreens { pause_hint: "[KEY] menu", ..usual },
        MatchMode::Spectating => ModeScreens {
            exit: Some(Screen::Room),
            pause_hint: "You are watching.      [KEY] room",
            always_shows_controls: true,
            ..usual
        },
        MatchMode::Playtest => ModeScreens {
            exit: Some(Screen::Editor),
            pause_hint: "[KEY] back to the editor",
            always_shows_controls: true,
            ..usual
        },
        MatchMode::Casual
        | MatchMode::Backdrop
        | MatchMode::Replay
        | MatchMode::Editing
        | MatchMode::Hidden => usual,
    }
}

/// A command that starts a new match of the same kind, for Restart and Rematch in offline play. A daily run
/// starts again from its first match.
pub(crate) fn restart(mode: MatchMode, players: Players) -> impl FnOnce(&mut World) {
    move |world| match mode {
        MatchMode::Ladder(rung) => start_ladder_match(rung)(world),
        MatchMode::Daily => start_daily_run(world),
        MatchMode::Practice => start_wall_practice(world),
        MatchMode::Drill => start_drill(world.resource::<Drill>().lesson, false)(world),
        MatchMode::Casual
        | MatchMode::Online
        | MatchMode::Spectating
        | MatchMode::Backdrop
        | MatchMode::Replay
        | MatchMode::Editing
        | MatchMode::Playtest
        | MatchMode::Hidden => start_local_match(*players)(world),
    }
}

/// The rules of a ladder match: arcade, on the rival's home court, with the accessibility adjustments.
pub(crate) fn ladder_rules(rung: usize, settings: &Settings) -> Rules {
    settings.adjusted(Rules { layout: Rival::on_rung(rung).home(), ..Rules::of(Style::Arcade) })
}

/// Starts a match with `players[0]` on the side that the player chose in the settings.
fn start_single_player(world: &mut World, opening: Snapshot, mode: MatchMode, mut players: [Player; 2]) {
    players.rotate_left(world.resource::<Settings>().side as usize);
    Start::new(opening, mode, players).apply(world);
}

/// A command that starts a match against the rival on `rung`, which counts from 0.
pub(crate) fn start_ladder_match(rung: usize) -> impl FnOnce(&mut World) {
    move |world| {
        let opening = Snapshot::opening(ladder_rules(rung, world.resource()), SeedSource::next(world));
        start_single_player(world, opening, MatchMode::Ladder(rung), [Player::Human, Player::RIVALS[rung]]);
    }
}

/// Starts today's daily run from its first match.
pub(crate) fn start_daily_run(world: &mut World) {
    world.insert_resource(Run::new(Today::or_system_date(world.get_resource()), 0));
    start_next_daily_match(world);
}

/// Starts the next match of the current daily run.
pub(crate) fn start_next_daily_match(world: &mut World) {
    let (next, settings) = (world.resource::<Run>().next_match(), world.resource::<Settings>());
    let opening = Snapshot::opening(next.rules(settings.side.opposite(), settings), next.seed);
    start_single_player(world, opening, MatchMode::Daily, [Player::Human, next.rival]);
}

pub(crate) fn start_wall_practice(world: &mut World) {
    let settings = world.resource::<Settings>();
    let rules = Rules { wall: Some(settings.side.opposite()), layout: default(), ..settings.rules() };
    let opening = Snapshot::opening(rules, SeedSource::next(world));
    start_single_player(world, opening, MatchMode::Practice, [Player::Human, Player::External]);
}

/// A command that starts a drill. If `is_demo` is set, the computer plays it as a demonstration.
pub(crate) fn start_drill(lesson: Lesson, is_demo: bool) -> impl FnOnce(&mut World) {
    move |world| {
        let (seed, best) = (SeedSource::next(world), world.resource::<Records>().drill(lesson).unwrap_or(0));
        world.insert_resource(Drill::new(lesson, is_demo, best, seed));
        let opening = Snapshot::opening(Drill::rules(lesson, world.resource()), seed);
        let player = if is_demo { Player::Expert } else { Player::Human };
        start_single_player(world, opening, MatchMode::Drill, [player, Player::External]);
    }
}
