//! The simulation: court, paddles, ball and score. It has no window, wall clock or devices.
//!
//! A tick is the [`TickSystems`] chain in `FixedUpdate`. It reads [`PaddleCommands`] and [`Rules`],
//! and nothing else from outside, so the same commands give the same bits.

mod ball;
mod court;
mod paddle;
mod physics;
mod random;
mod report;
mod returns;
mod rules;
mod score;
mod snapshot;
mod state;

use bevy::prelude::*;

pub use ball::Ball;
pub(crate) use court::Court;
pub use paddle::{Paddle, PaddleCommands};
pub(crate) use random::Random;
pub(crate) use report::{GameEvent, Happened, Scoreboard, TickEvents};
pub(crate) use rules::{BALL_RADIUS, COURT, PADDLE_WIDTH, PADDLE_X};
pub use rules::{GameSpeed, PaddleSize, Points, Rules, Style};
pub(crate) use snapshot::{GameState, Restored};
pub(crate) use state::Phase;
pub use state::{Match, PaddleCommand, Side, Snapshot};

use crate::pacing::{Interpolated, PacingPlugin};

pub(crate) fn plugin(app: &mut App) {
    if !app.is_plugin_added::<PacingPlugin>() {
        app.add_plugins(PacingPlugin);
    }
    app.world_mut().resource_mut::<Time<Virtual>>().set_max_delta(LONGEST_FRAME);
    app.init_resource::<Paused>()
        .init_resource::<TickGate>()
        .configure_sets(
            FixedUpdate,
            (TickSystems::Paddles, TickSystems::Rapier, TickSystems::Ball, TickSystems::Score)
                .chain()
                .run_if(tick_is_open),
        )
        .add_systems(FixedFirst, open_tick)
        .add_plugins((
            court::plugin,
            paddle::plugin,
            physics::plugin,
            ball::plugin,
            score::plugin,
            report::plugin,
        ));
}

/// A longer frame is a stall, such as a dragged window: it must not fast-forward the game. This
/// also bounds the ticks in a frame, so slow ticks cannot snowball.
const LONGEST_FRAME: std::time::Duration = std::time::Duration::from_millis(100);

/// The order of one tick in `FixedUpdate`.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum TickSystems {
    /// Paddles obey their commands.
    Paddles,
    /// Rapier's bodies and colliders follow the entities.
    Rapier,
    /// The ball is cast through the colliders.
    Ball,
    /// Goals count, and serves count down.
    Score,
}

/// The systems in `FixedPreUpdate` that have the last word on a tick's commands: a replay, or
/// rollback. Only one of them is ever active.
#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Overrides;

/// While `true`, no tick runs.
#[derive(Resource, Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Paused(pub bool);

/// Decides whether the current turn of the fixed loop runs a tick of the game.
#[derive(Resource, Default)]
pub(crate) struct TickGate {
    /// Set in `FixedFirst`. A source of commands that has none ready clears it.
    pub(crate) open: bool,
    /// The tick to stop on.
    pub(crate) last_tick: Option<u64>,
}

pub(crate) fn tick_is_open(gate: Res<TickGate>) -> bool {
    gate.open
}

fn open_tick(mut gate: ResMut<TickGate>, paused: Res<Paused>, game: Res<Match>) {
    let stopped = gate.last_tick.is_some_and(|last| game.tick >= last);
    gate.open = !paused.0 && !stopped && game.winner().is_none();
}

/// Triggered as a match begins, so that whatever belonged to the one before can end.
#[derive(Event)]
pub(crate) struct MatchBegan;

/// Begins a match from `opening`, in place of whatever was going on.
pub(crate) fn begin(world: &mut World, opening: &Snapshot) {
    world.trigger(MatchBegan);
    world.flush();
    opening.restore(world);
    world.insert_resource(PaddleCommands::default());
    world.insert_resource(TickGate::default());
    world.insert_resource(Paused(false));
    world.resource_mut::<Time<Virtual>>().set_relative_speed(1.0);
}

/// Changes the rules between two ticks. Bevy's fixed loop takes the new step at once.
pub(crate) fn change_rules(world: &mut World, rules: Rules) {
    world.resource_mut::<Time<Fixed>>().set_timestep(rules.timestep());
    if world.get_resource::<Rules>() != Some(&rules) {
        world.insert_resource(rules);
        physics::shape_colliders(world);
    }
}

/// Runs one tick now, with these commands for the left and right paddle, as seeking and rollback do.
///
/// It runs `FixedUpdate` alone: no player is asked, and nothing is heard or recorded.
pub fn run_tick(world: &mut World, commands: [PaddleCommand; 2]) {
    world.resource_mut::<TickEvents>().0.clear();
    if world.resource::<Match>().winner().is_some() {
        return;
    }
    world.resource_mut::<PaddleCommands>().0 = commands;
    for entity in world.resource::<Court>().moving() {
        Interpolated::begin_extra_tick(&mut world.entity_mut(entity));
    }
    let was_open = std::mem::replace(&mut world.resource_mut::<TickGate>().open, true);
    world.run_schedule(FixedUpdate);
    world.resource_mut::<TickGate>().open = was_open;
}
