//! The schedule of a tick, which is the same for local, replayed and online matches.

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;

use crate::game::{Driver, Match, PaddleCommand, Rules, Side};
use crate::pacing::Interpolated;

pub(super) fn plugin(app: &mut App) {
    use TickSystems::{Ball, Commands, Obstacles, Paddles, Rapier, React, Rules, Score};

    app.world_mut().resource_mut::<Time<Virtual>>().set_max_delta(MAX_FRAME_TIME);
    app.init_resource::<Paused>()
        .init_resource::<Tick>()
        .add_systems(PreStartup, start_manual_clock)
        .add_systems(FixedFirst, begin_tick)
        .configure_sets(FixedPreUpdate, (Commands.run_if(tick_runs), DriverSystems).chain())
        .configure_sets(
            FixedUpdate,
            (Rules, Paddles, Obstacles, Rapier, Ball, Score, React).chain().run_if(tick_runs),
        );
}

/// The most game time that one frame can advance. A longer frame is a stall, such as a dragged window, and
/// must not fast-forward the game. This also limits the ticks per frame, so slow ticks cannot snowball.
const MAX_FRAME_TIME: Duration = Duration::from_millis(100);

/// The steps of one tick: `Commands`, `Rules`, `Paddles`, `Obstacles`, `Rapier`, `Ball`, `Score`, `React`
/// and `Announce`.
///
/// A system in one of these sets runs only when a tick does, except that `Announce` always runs, and
/// `Commands` also runs while an online match waits for a peer. A system that is only ordered against them
/// runs in every iteration of Bevy's fixed loop, unless it also has the [`tick_runs`] condition.
#[derive(SystemSet, Reflect, Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TickSystems {
    /// In `FixedPreUpdate`: players write [`PaddleCommands`]. This step is skipped when a tick is rerun.
    Commands,
    /// In `FixedUpdate`: paddles move by their commands.
    Paddles,
    /// In `FixedUpdate`: obstacles move to their end-of-tick poses.
    Obstacles,
    /// In `FixedUpdate`: Rapier steps. Its own `PhysicsSet`s are inside this one.
    Rapier,
    /// In `FixedUpdate`: the ball moves, using shape casts against the colliders.
    Ball,
    /// In `FixedUpdate`: goals count, serves count down, and [`Match::tick`] goes up.
    Score,
    /// In `FixedPostUpdate`: each newly confirmed [`GameEvent`](crate::GameEvent) is sent. This set runs in
    /// every iteration of the fixed loop, because a peer's commands can arrive while no tick runs.
    Announce,
    /// In `FixedUpdate`, before `Paddles`: a mod may change this match's [`Rules`](crate::Rules). The change
    /// then applies to the whole tick, as it will in a replay.
    Rules,
    /// In `FixedUpdate`, after `Score`: a mod reads [`TickEvents`](crate::TickEvents), and changes its own
    /// state.
    React,
}

/// The systems in `FixedPreUpdate` that supply the commands of a replay or an online match. At most one of
/// them is active at a time.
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
enum TickKind {
    #[default]
    Skipped,
    New,
    Rerun,
}

/// The state of the current iteration of the fixed loop, or of the latest iteration when read outside it.
#[derive(Resource, Debug, Default)]
pub struct Tick {
    kind: TickKind,
    /// The commands that the tick runs on: those of a replay or an online session, or else
    /// [`PaddleCommands`].
    pub(crate) commands: Option<[PaddleCommand; 2]>,
    /// The elapsed `Time<Fixed>` at which the match's clock was zero, as of the latest new tick. A rerun
    /// computes its `Time` from this.
    origin: Duration,
    /// No new tick runs once the match's tick count reaches this. [`Tick::drive`] ignores this limit.
    pub(crate) last: Option<u64>,
}

impl Tick {
    /// Lets a replay or an online session supply this iteration's commands. `None` skips the tick.
    pub(crate) fn drive(world: &mut World, commands: Option<[PaddleCommand; 2]>) {
        let runs = commands.is_some() && world.resource::<Match>().winner().is_none();
        let mut tick = world.resource_mut::<Self>();
        (tick.kind, tick.commands) = (if runs { TickKind::New } else { TickKind::Skipped }, commands);
    }

    /// The commands that this iteration's tick ran on, or `None` if the tick was skipped.
    pub(crate) fn ran_on(&self) -> Option<[PaddleCommand; 2]> {
        self.commands.filter(|_| self.runs())
    }

    pub(crate) fn runs(&self) -> bool {
        self.kind != TickKind::Skipped
    }
}

/// A run condition for the fixed schedules: true when a tick runs, whether new or rerun. It is false while
/// the match is paused or over and, from `FixedUpdate` on, while it waits for a peer.
pub fn tick_runs(tick: Res<Tick>) -> bool {
    tick.runs()
}

/// A run condition: the tick runs for the first time. Use it for what must not happen twice.
pub fn tick_is_new(tick: Res<Tick>) -> bool {
    tick.kind == TickKind::New
}

/// A run condition: the tick is run again, by a seek, a rollback or [`run_tick`].
pub fn tick_is_rerun(tick: Res<Tick>) -> bool {
    tick.kind == TickKind::Rerun
}

/// Makes the first of a list of given frame times count like the others. Bevy would use that frame only to
/// start its clock.
fn start_manual_clock(strategy: Res<TimeUpdateStrategy>, mut real: ResMut<Time<Real>>) {
    if matches!(*strategy, TimeUpdateStrategy::ManualDuration(_)) {
        real.update_with_duration(Duration::ZERO);
    }
}

/// Decides whether this iteration of the fixed loop runs a tick.
fn begin_tick(
    paused: Res<Paused>,
    driver: Res<Driver>,
    game: Res<Match>,
    time: Res<Time<Fixed>>,
    mut tick: ResMut<Tick>,
) {
    let is_paused = match *driver {
        Driver::Nobody => true,
        Driver::Peer => false,
        Driver::Players | Driver::Replay => paused.0,
    };
    let ended = game.winner().is_some() || tick.last.is_some_and(|last| game.tick >= last);
    (tick.kind, tick.commands) = (if is_paused || ended { TickKind::Skipped } else { TickKind::New }, None);
    if tick.runs() {
        tick.origin = time.elapsed().saturating_sub(time.delta() + Duration::from_secs_f64(game.seconds));
    }
}

/// Runs one tick now, with these commands for the left and right paddle, as seeking and rollback do.
///
/// The tick counts as a rerun: only `FixedUpdate` runs, with the `Time` of that tick. Players are not asked
/// for commands, no event is sent and nothing is recorded. No tick runs if the match is over.
pub fn run_tick(world: &mut World, commands: [PaddleCommand; 2]) {
    world.resource_mut::<PaddleCommands>().0 = commands;
    run_again(world, commands);
}

/// Runs `FixedUpdate` once as a rerun. Returns false, and does nothing, if the match is over.
pub(crate) fn run_again(world: &mut World, commands: [PaddleCommand; 2]) -> bool {
    let (game, step) = (*world.resource::<Match>(), world.resource::<Rules>().timestep());
    if game.winner().is_some() {
        return false;
    }
    let mut tick = world.resource_mut::<Tick>();
    let mut time = Time::<Fixed>::from_duration(step);
    time.advance_to(tick.origin + Duration::from_secs_f64(game.seconds));
    time.advance_by(step);
    let outer = (std::mem::replace(&mut tick.kind, TickKind::Rerun), tick.commands.replace(commands));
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
