//! Takes back ticks that ran on a wrong guess, and glides the drawn game over to the right one.

use bevy::prelude::*;

use super::turn::run_again;
use crate::game::sim::events::TickEvents;
use crate::game::{Collision, CourtEntities, DriverSystems, Ledger, PaddleCommand, Snapshot};
use crate::pacing::Interpolated;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(FixedPreUpdate, ease.run_if(resource_exists::<Believed>).after(DriverSystems));
}

/// Where the ball and the paddles were last seen before this turn's rollback, and the portals that the
/// ball had been through.
#[derive(Resource)]
struct Believed([Vec3; 3], u32);

/// A bit for each slot with a portal that the ball has been through in this shot.
fn portals_passed(now: &Snapshot) -> u32 {
    let portals =
        now.rules.layout.slots().filter(|(_, piece)| piece.shape.info().collision == Collision::Teleports);
    portals.map(|(slot, _)| 1 << slot).sum::<u32>() & now.game.play.marks.entered
}

/// Goes back to an earlier state of this match, which must not be before the certain one.
pub(crate) fn rewind(world: &mut World, earlier: &Snapshot) {
    let now = Snapshot::take(world);
    let mut believed = now.positions();
    let mut ledger = world.resource_mut::<Ledger>();
    // A ball in an uncertain goal is seen there.
    believed[0] = ledger.guessed_goal().map_or(believed[0], |goal| goal.extend(0.0));
    ledger.strike_after(earlier.game.tick);
    world.get_resource_or_insert_with(|| Believed(believed, portals_passed(&now)));
    earlier.write(world);
}

/// Runs a tick that [`rewind`] took back, with better commands.
pub(crate) fn rerun(world: &mut World, commands: [PaddleCommand; 2]) {
    if run_again(world, commands) {
        let after = Snapshot::take(world);
        world.resource_scope(|world, mut ledger: Mut<Ledger>| {
            ledger.enter(commands, after, world.resource::<TickEvents>());
        });
    }
}

fn ease(world: &mut World) {
    let Some(Believed(mut believed, passed)) = world.remove_resource() else { return };
    let now = Snapshot::take(world);
    let actual = now.positions();
    if world.resource::<Ledger>().guessed_goal().is_some() || portals_passed(&now) != passed {
        // The ball is back at the centre, out of sight, or beyond a portal, and must not glide there.
        believed[0] = actual[0];
    }
    Interpolated::begin_extra_tick(world);
    for (index, entity) in world.resource::<CourtEntities>().moving().into_iter().enumerate() {
        if let Some(mut path) = world.get_mut::<Interpolated>(entity) {
            path.glide(believed[index] - actual[index]);
        }
    }
}
