//! The one way in which a tick runs, whoever drives the match.

use std::time::Duration;

use bevy::prelude::*;

use crate::game::{Driver, Match, PaddleCommand, Rules, Side};
use crate::pacing::Interpolated;

pub(super) fn plugin(app: &mut App) {
    use TickSystems::{Ball, Commands, Obstacles, Paddles, Rapier, React, Rules, Score};

    app.world_mut().resource_mut::<Time<Virtual>>().set_max_delta(LONGEST_FRAME);
    app.init_resource::<Paused>()
        .init_resource::<Tick>()
        .add_systems(FixedFirst, open_tick)
        .configure_sets(FixedPreUpdate, (Commands.run_if(tick_runs), DriverSystems).chain())
        .configure_sets(
            FixedUpdate,
            (Rules, Paddles, Obstacles, Rapier, Ball, Score, React).chain().run_if(tick_runs),
        );
}

/// A longer frame is a stall, such as a dragged window: it must not fast-forward the game. This
/// also bounds the ticks in a frame, so slow ticks cannot snowball.
const LONGEST_FRAME: Duration = Duration::from_millis(100);

/// The steps of one tick: `Commands`, `Rules`, `Paddles`, `Obstacles`, `Rapier`, `Ball`, `Score`, `React`
/// and `Announce`.
///
/// Put a system in one of these sets, and it runs only when a tick does. One that is merely ordered
/// against them runs in every turn of Bevy's fixed loop, unless it has [`tick_runs`] too.
#[derive(SystemSet, Reflect, Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TickSystems {
    /// In `FixedPreUpdate`: players write [`PaddleCommands`]. It is not part of a rerun.
    Commands,
    /// In `FixedUpdate`: paddles obey their commands.
    Paddles,
    /// In `FixedUpdate`: obstacles go to where they end the tick.
    Obstacles,
    /// In `FixedUpdate`: Rapier steps. Its own `PhysicsSet`s are inside this one.
    Rapier,
    /// In `FixedUpdate`: the ball is cast through the colliders.
    Ball,
    /// In `FixedUpdate`: goals count, serves count down, and [`Match::tick`] goes up.
    Score,
    /// In `FixedPostUpdate`: each [`GameEvent`](crate::GameEvent) that is now certain is sent. It
    /// runs in every turn, since news from a peer can come while no tick runs.
    Announce,
    /// In `FixedUpdate`, before `Paddles`: a mod changes this match's [`Rules`](crate::Rules). They then hold for
    /// the whole tick, as a replay has it.
    Rules,
    /// In `FixedUpdate`, after `Score`: a mod reads [`TickEvents`](crate::TickEvents), and changes its own state.
    React,
}

/// The systems in `FixedPreUpdate` that drive a replay or an online match. One at most is active.
#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct DriverSystems;

/// The commands for the next tick. Write them in [`TickSystems::Commands`]; each holds until it is replaced.
#[derive(Resource, Debug, Default)]
pub struct PaddleCommands(pub(crate) [PaddleCommand; 2]);

impl PaddleCommands {
    /// Tells a side's paddle what to do.
    pub fn set(&mut self, side: Side, command: PaddleCommand) {
        self.0[side] = command;
    }
}

/// While `true`, no tick runs. An online match does not pause.
#[derive(Resource, Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Paused(pub bool);

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
enum Kind {
    #[default]
    Skipped,
    New,
    Rerun,
}

/// What the current turn of the fixed loop does, or the latest one did.
#[derive(Resource, Debug, Default)]
pub struct Tick {
    kind: Kind,
    /// The commands that it runs on. Unless a driver imposes them, they are the players'.
    pub(crate) commands: Option<[PaddleCommand; 2]>,
    /// `Time<Fixed>` when the match's own clock was at zero, going by the latest new tick.
    origin: Duration,
    /// The tick to stop on.
    pub(crate) last: Option<u64>,
}

impl Tick {
    /// A driver's word on this turn: the commands to run on, or `None` to wait.
    pub(crate) fn drive(world: &mut World, commands: Option<[PaddleCommand; 2]>) {
        let runs = commands.is_some() && world.resource::<Match>().winner().is_none();
        let mut tick = world.resource_mut::<Self>();
        (tick.kind, tick.commands) = (if runs { Kind::New } else { Kind::Skipped }, commands);
    }

    /// The commands that this turn's tick has run on, if it ran.
    pub(crate) fn ran_on(&self) -> Option<[PaddleCommand; 2]> {
        self.commands.filter(|_| self.runs())
    }

    pub(crate) fn runs(&self) -> bool {
        self.kind != Kind::Skipped
    }
}

/// A run condition for the fixed schedules: a tick runs, for the first time or again. It does not
/// while the match is paused, over, or waiting for a peer.
pub fn tick_runs(tick: Res<Tick>) -> bool {
    tick.runs()
}

/// A run condition: the tick runs for the first time. Use it for what must not happen twice.
pub fn tick_is_new(tick: Res<Tick>) -> bool {
    tick.kind == Kind::New
}

/// A run condition: the tick is run again, by a seek, a rollback or [`run_tick`].
pub fn tick_is_rerun(tick: Res<Tick>) -> bool {
    tick.kind == Kind::Rerun
}

fn open_tick(
    paused: Res<Paused>,
    driver: Res<Driver>,
    game: Res<Match>,
    time: Res<Time<Fixed>>,
    mut tick: ResMut<Tick>,
) {
    let held = match *driver {
        Driver::Nobody => true,
        Driver::Peer => false,
        Driver::Players | Driver::Replay => paused.0,
    };
    let ended = game.winner().is_some() || tick.last.is_some_and(|last| game.tick >= last);
    (tick.kind, tick.commands) = (if held || ended { Kind::Skipped } else { Kind::New }, None);
    if tick.runs() {
        tick.origin = time.elapsed().saturating_sub(time.delta() + Duration::from_secs_f64(game.seconds));
    }
}

/// Runs one tick now, with these commands for the left and right paddle, as seeking and rollback do.
///
/// It is a rerun: `FixedUpdate` alone, with the tick's own `Time`. No player is asked, and nothing is
/// announced or recorded.
pub fn run_tick(world: &mut World, commands: [PaddleCommand; 2]) {
    world.resource_mut::<PaddleCommands>().0 = commands;
    run_again(world, commands);
}

/// Returns false, and does nothing, if the match is over.
pub(crate) fn run_again(world: &mut World, commands: [PaddleCommand; 2]) -> bool {
    let (game, step) = (*world.resource::<Match>(), world.resource::<Rules>().timestep());
    if game.winner().is_some() {
        return false;
    }
    let mut tick = world.resource_mut::<Tick>();
    let mut time = Time::<Fixed>::from_duration(step);
    time.advance_to(tick.origin + Duration::from_secs_f64(game.seconds));
    time.advance_by(step);
    let outer = (std::mem::replace(&mut tick.kind, Kind::Rerun), tick.commands.replace(commands));
    let outer_time = std::mem::replace(&mut *world.resource_mut::<Time>(), time.as_generic());
    let outer_fixed = std::mem::replace(&mut *world.resource_mut::<Time<Fixed>>(), time);

    Interpolated::begin_extra_tick(world);
    world.run_schedule(FixedUpdate);

    *world.resource_mut() = outer_time;
    *world.resource_mut() = outer_fixed;
    let mut tick = world.resource_mut::<Tick>();
    (tick.kind, tick.commands) = outer;
    true
}
