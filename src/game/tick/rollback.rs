//! Rolls back mispredicted ticks, and smooths the visible jump to the corrected state.

use bevy::prelude::*;

use super::schedule::run_again;
use crate::game::sim::events::TickEvents;
use crate::game::{Collision, CourtEntities, DriverSystems, PaddleCommand, Snapshot, TickHistory};
use crate::pacing::{Interpolated, begin_rollback, end_rollback};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(
        FixedPreUpdate,
        smooth_correction.run_if(resource_exists::<PortalsBeforeRollback>).after(DriverSystems),
    );
}

/// The [`portals_passed`] bits from before this fixed update's rollback.
#[derive(Resource)]
struct PortalsBeforeRollback(u32);

/// A bit mask of the portals that the ball has passed through in this shot, with one bit per piece slot.
fn portals_passed(now: &Snapshot) -> u32 {
    let portals =
        now.rules.layout.slots().filter(|(_, piece)| piece.shape.info().collision == Collision::Teleports);
    portals.map(|(slot, _)| 1 << slot).sum::<u32>() & now.game.play.piece_state.entered
}

/// Rewinds to an earlier state of this match, which must not be older than the last confirmed state.
pub(crate) fn rewind(world: &mut World, earlier: &Snapshot) {
    let passed = portals_passed(&Snapshot::take(world));
    world.get_resource_or_insert_with(|| PortalsBeforeRollback(passed));
    // While a goal is unconfirmed, the ball is drawn where it crossed the goal line, so it glides from there.
    if let Some(goal) = world.resource::<TickHistory>().predicted_goal() {
        let ball = world.resource::<CourtEntities>().ball;
        if let Some(mut pose) = world.get_mut::<Transform>(ball) {
            pose.translation = goal.extend(0.0);
        }
        Interpolated::begin_extra_tick(world);
    }
    begin_rollback(world);
    world.resource_mut::<TickHistory>().discard_after(earlier.game.tick);
    earlier.write(world);
}

/// Reruns a tick that [`rewind`] undid, with corrected commands. Does nothing if the match is over.
pub(crate) fn rerun(world: &mut World, commands: [PaddleCommand; 2]) {
    if run_again(world, commands) {
        let after = Snapshot::take(world);
        world.resource_scope(|world, mut history: Mut<TickHistory>| {
            history.record(commands, after, world.resource::<TickEvents>());
        });
    }
}

/// After a rollback, makes the drawn ball and paddles glide from their old positions to the corrected ones.
fn smooth_correction(world: &mut World) {
    let Some(PortalsBeforeRollback(passed)) = world.remove_resource() else { return };
    // The ball must not glide to the centre after a goal, or from one portal to the other.
    let ball_jumps = world.resource::<TickHistory>().predicted_goal().is_some()
        || portals_passed(&Snapshot::take(world)) != passed;
    let ball = world.resource::<CourtEntities>().ball;
    if ball_jumps && let Some(mut path) = world.get_mut::<Interpolated>(ball) {
        path.teleport();
    }
    end_rollback(world);
}
