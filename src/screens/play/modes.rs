//! How each kind of match starts, restarts and leads to other screens.

use bevy::prelude::*;

use crate::content::{Lesson, Rival};
use crate::game::{MatchMode, Player, Players, Rules, Snapshot, Start, Style};
use crate::screens::{Screen, Seeds, play};
use crate::session::daily::{Run, Today};
use crate::session::drills::Drill;
use crate::session::records::Records;
use crate::settings::Settings;

/// The screens and hints around the matches of one [`MatchMode`].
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

/// A command that starts a new match of the same kind, for Restart and Rematch.
pub(crate) fn restart(mode: MatchMode, players: Players) -> impl FnOnce(&mut World) {
    move |world| match mode {
        MatchMode::Ladder(rung) => challenge(rung)(world),
        MatchMode::Daily => begin_run(world),
        MatchMode::Practice => practise(world),
        MatchMode::Drill => drill(world.resource::<Drill>().lesson, false)(world),
        MatchMode::Casual
        | MatchMode::Online
        | MatchMode::Spectating
        | MatchMode::Backdrop
        | MatchMode::Replay
        | MatchMode::Editing
        | MatchMode::Playtest
        | MatchMode::Hidden => play(*players)(world),
    }
}

/// The rules that a rival is met by: arcade, at home.
pub(crate) fn home_rules(rung: usize, settings: &Settings) -> Rules {
    settings.adjusted(Rules { layout: Rival::on(rung).home(), ..Rules::of(Style::Arcade) })
}

/// The first of `players` is on the person's own side.
fn start_alone(world: &mut World, opening: Snapshot, mode: MatchMode, mut players: [Player; 2]) {
    players.rotate_left(world.resource::<Settings>().side as usize);
    Start::new(opening, mode, players).apply(world);
}

/// A command that starts a match on the ladder.
pub(crate) fn challenge(rung: usize) -> impl FnOnce(&mut World) {
    move |world| {
        let opening = Snapshot::opening(home_rules(rung, world.resource()), Seeds::next(world));
        start_alone(world, opening, MatchMode::Ladder(rung), [Player::Human, Player::RIVALS[rung]]);
    }
}

pub(crate) fn begin_run(world: &mut World) {
    world.insert_resource(Run::new(Today::or_by_the_clock(world.get_resource()), 0));
    continue_run(world);
}

pub(crate) fn continue_run(world: &mut World) {
    let (bout, settings) = (world.resource::<Run>().bout(), world.resource::<Settings>());
    let opening = Snapshot::opening(bout.rules(settings.side.opposite(), settings), bout.seed);
    start_alone(world, opening, MatchMode::Daily, [Player::Human, bout.rival]);
}

pub(crate) fn practise(world: &mut World) {
    let settings = world.resource::<Settings>();
    let rules = Rules { wall: Some(settings.side.opposite()), layout: default(), ..settings.rules() };
    let opening = Snapshot::opening(rules, Seeds::next(world));
    start_alone(world, opening, MatchMode::Practice, [Player::Human, Player::External]);
}

/// A command that starts a drill, or lets the computer show it first.
pub(crate) fn drill(lesson: Lesson, is_shown: bool) -> impl FnOnce(&mut World) {
    move |world| {
        let (seed, best) = (Seeds::next(world), world.resource::<Records>().drill(lesson).unwrap_or(0));
        world.insert_resource(Drill::new(lesson, is_shown, best, seed));
        let opening = Snapshot::opening(Drill::rules(lesson, world.resource()), seed);
        let player = if is_shown { Player::Expert } else { Player::Human };
        start_alone(world, opening, MatchMode::Drill, [player, Player::External]);
    }
}
