//! How each kind of match starts, restarts and leads to other screens.

use bevy::prelude::*;

use crate::content::{Lesson, Rival};
use crate::game::{MatchMode, Player, Players, Rules, Snapshot, Start, Style};
use crate::screens::lessons::teach;
use crate::screens::{Screen, SeedSource, quit_to, start_local_match};
use crate::session::attempts::Attempt;
use crate::session::drills::Drill;
use crate::session::ladder::Ladder;
use crate::session::records::Records;
use crate::settings::Settings;

/// The related screens and on-screen hints for one [`MatchMode`].
pub(super) struct ModeScreens {
    /// The menu that the player returns to.
    home: Screen,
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
        pause_hint: "[KEY] pause and help",
        always_shows_controls: false,
    };
    match mode {
        MatchMode::Ladder(_) => ModeScreens { home: Screen::Ladder, ..usual },
        MatchMode::Daily => ModeScreens { home: Screen::Daily, ..usual },
        MatchMode::Practice | MatchMode::Drill => ModeScreens { home: Screen::Practice, ..usual },
        MatchMode::Online => ModeScreens { pause_hint: "[KEY] menu", ..usual },
        MatchMode::Spectating => ModeScreens {
            exit: Some(Screen::Room),
            pause_hint: "You are watching.      [KEY] back to the room",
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

/// Exists while the player is in a drill that they started from How to play.
#[derive(Resource)]
pub(crate) struct CameFromHowToPlay;

/// A command that leaves a match or its result for the menu that it was started from.
pub(crate) fn leave_match(mode: MatchMode) -> impl FnOnce(&mut World) {
    move |world| {
        let is_trial = world.remove_resource::<CameFromHowToPlay>().is_some();
        quit_to(if is_trial { Screen::HowToPlay } else { screens_of(mode).home })(world);
    }
}

/// A command that starts a new match of the same kind, for Restart and Rematch in offline play. A daily run
/// has neither.
pub(crate) fn restart(mode: MatchMode, players: Players) -> impl FnOnce(&mut World) {
    move |world| match mode {
        MatchMode::Ladder(rung) => start_ladder_match(rung)(world),
        MatchMode::Practice => start_wall_practice(world),
        MatchMode::Drill => start_drill(world.resource::<Drill>().lesson, false)(world),
        MatchMode::Casual
        | MatchMode::Daily
        | MatchMode::Online
        | MatchMode::Spectating
        | MatchMode::Backdrop
        | MatchMode::Replay
        | MatchMode::Editing
        | MatchMode::Playtest
        | MatchMode::Hidden => {
            // Use the latest version of the court, in case its file has been edited.
            let played = world.resource::<Rules>().layout;
            let chosen =
                Some(world.resource::<Settings>().court).filter(|court| court.name() == played.name());
            start_local_match(*players, chosen.unwrap_or(played))(world);
        }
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
pub(crate) fn start_ladder_match(rung: usize) -> impl FnOnce(&mut World) + Send + Sync {
    move |world| {
        let opening = Snapshot::opening(ladder_rules(rung, world.resource()), SeedSource::next(world));
        start_single_player(world, opening, MatchMode::Ladder(rung), [Player::Human, Player::RIVALS[rung]]);
    }
}

/// A command that starts a ladder match from a menu. A rival's lesson comes first, until that rival is beaten.
pub(crate) fn challenge(rung: usize) -> impl FnOnce(&mut World) {
    move |world| {
        let lesson =
            Rival::on_rung(rung).lesson.filter(|_| world.resource::<Ladder>().record(rung).wins == 0);
        teach(world, Vec::from_iter(lesson), Screen::Ladder, start_ladder_match(rung));
    }
}

/// A command that starts the next match of `attempt`.
pub(crate) fn start_daily_match(attempt: Attempt) -> impl FnOnce(&mut World) + Send + Sync {
    move |world| {
        let (next, settings) = (attempt.run().next_match(), world.resource::<Settings>());
        let opening = Snapshot::opening(next.rules(settings.side.opposite(), settings), next.seed);
        world.insert_resource(attempt);
        start_single_player(world, opening, MatchMode::Daily, [Player::Human, next.rival]);
    }
}

pub(crate) fn start_wall_practice(world: &mut World) {
    let settings = world.resource::<Settings>();
    let rules = Rules { wall: Some(settings.side.opposite()), layout: default(), ..settings.rules() };
    let opening = Snapshot::opening(rules, SeedSource::next(world));
    start_single_player(world, opening, MatchMode::Practice, [Player::Human, Player::External]);
}

/// A command that starts a drill. If `is_demo` is set, the computer plays it as a demonstration.
pub(crate) fn start_drill(lesson: Lesson, is_demo: bool) -> impl FnOnce(&mut World) + Send + Sync {
    move |world| {
        let (seed, best) = (SeedSource::next(world), world.resource::<Records>().drill(lesson).unwrap_or(0));
        world.resource_mut::<Records>().mark_seen(lesson);
        world.insert_resource(Drill::new(lesson, is_demo, best, seed));
        let opening = Snapshot::opening(Drill::rules(lesson, world.resource()), seed);
        let player = if is_demo { Player::Expert } else { Player::Human };
        start_single_player(world, opening, MatchMode::Drill, [player, Player::External]);
    }
}
