//! Rolls back mispredicted ticks, and smooths the visible jump to the corrected state.

use bevy::prelude::*;

use super::schedule::run_again;
use crate::game::sim::events::TickEvents;
use crate::game::{Collision, CourtEntities, DriverSystems, PaddleCommand, Snapshot, TickHistory};
use crate::pacing::Interpolated;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(
        FixedPreUpdate,
        smooth_correction.run_if(resource_exists::<BeforeRollback>).after(DriverSystems),
    );
}

/// The positions of the ball and paddles before this fixed update's rollback, and the [`portals_passed`] bits
/// at that time.
#[derive(Resource)]
struct BeforeRollback([Vec3; 3], u32);

/// A bit mask of the portals that the ball has passed through in this shot, with one bit per piece slot.
fn portals_passed(now: &Snapshot) -> u32 {
    let portals =
        now.rules.layout.slots().filter(|(_, piece)| piece.shape.info().collision == Collision::Teleports);
    portals.map(|(slot, _)| 1 << slot).sum::<u32>() & now.game.play.piece_state.entered
}

/// Rewinds to an earlier state of this match, which must not be older than the last confirmed state.
pub(crate) fn rewind(world: &mut World, earlier: &Snapshot) {
    let now = Snapshot::take(world);
    let mut previous = now.positions();
    let mut history = world.resource_mut::<TickHistory>();
    // While a goal is unconfirmed, the ball is drawn where it crossed the goal line.
    previous[0] = history.predicted_goal().map_or(previous[0], |goal| goal.extend(0.0));
    history.discard_after(earlier.game.tick);
    world.get_resource_or_insert_with(|| BeforeRollback(previous, portals_passed(&now)));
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
    let Some(BeforeRollback(mut previous, passed)) = world.remove_resource() else { return };
    let now = Snapshot::take(world);
    let actual = now.positions();
    if world.resource::<TickHistory>().predicted_goal().is_some() || portals_passed(&now) != passed {
        // The ball must not glide to the centre after a goal, or from one portal to the other.
        previous[0] = actual[0];
    }
    Interpolated::begin_extra_tick(world);
    for (index, entity) in world.resource::<CourtEntities>().moving().into_iter().enumerate() {
        if let Some(mut path) = world.get_mut::<Interpolated>(entity) {
            path.smooth_correction(previous[index] - actual[index]);
        }
    }
}
