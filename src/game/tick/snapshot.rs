//! Takes snapshots of the game from the ECS world, and restores them.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::game::sim::physics;
use crate::game::{Ball, CourtEntities, Match, PADDLE_X, Rules, Side, Snapshot};
use crate::pacing::Interpolated;

/// Triggered when the game jumps to another state: a new match, or a seek.
#[derive(Event)]
pub(crate) struct Restored(pub(crate) Snapshot);

const SPAWNED: &str = "the game's entities live as long as the app";

impl Snapshot {
    /// Copies the game as the latest tick left it.
    ///
    /// # Panics
    /// If the app has no [`PongPlugin`](crate::PongPlugin), or the ball or a paddle was despawned.
    pub fn take(world: &World) -> Self {
        let court = world.resource::<CourtEntities>();
        let [ball, left, right] = court.moving().map(|entity| {
            let (interpolated, pose) = world.entity(entity).components::<(&Interpolated, &Transform)>();
            interpolated.true_pose(pose).translation
        });
        Self {
            rules: *world.resource(),
            game: *world.resource(),
            ball: ball.truncate(),
            ball_velocity: world.get::<Ball>(court.ball).expect(SPAWNED).velocity,
            paddle_y: [left.y, right.y],
        }
    }

    /// Restores the game to this snapshot, rules included. The ball and paddles jump there with no
    /// interpolation.
    ///
    /// # Panics
    /// In the same cases as [`Snapshot::take`].
    pub fn restore(&self, world: &mut World) {
        self.write(world);
        for entity in world.resource::<CourtEntities>().moving() {
            world.get_mut::<Interpolated>(entity).expect(SPAWNED).teleport();
        }
        world.trigger(Restored(*self));
    }

    /// Sets the game's state without triggering [`Restored`] or resetting interpolation, as a rollback needs.
    pub(crate) fn write(&self, world: &mut World) {
        change_rules(world, self.rules);
        *world.get_resource_or_insert_with(|| self.game) = self.game;

        let court = *world.resource::<CourtEntities>();
        world.get_mut::<Ball>(court.ball).expect(SPAWNED).velocity = self.ball_velocity;
        Interpolated::begin_extra_tick(world);
        for (entity, position) in court.moving().into_iter().zip(self.positions()) {
            world.get_mut::<Transform>(entity).expect(SPAWNED).translation = position;
        }
    }

    /// The positions of the ball and the two paddles, in the order of [`CourtEntities::moving`].
    pub(crate) fn positions(&self) -> [Vec3; 3] {
        let [left, right] = Side::ALL.map(|side| Vec3::new(side.sign() * PADDLE_X, self.paddle_y[side], 0.0));
        [self.ball.extend(0.0), left, right]
    }
}

/// Changes the rules between two ticks. Bevy's fixed loop uses the new timestep immediately.
pub(crate) fn change_rules(world: &mut World, rules: Rules) {
    world.resource_mut::<Time<Fixed>>().set_timestep(rules.timestep());
    if world.get_resource() != Some(&rules) {
        world.insert_resource(rules);
    }
    physics::sync_with_rules(world);
}

/// Reads the game from a system in the fixed loop, where each `Transform` is simulated and not interpolated.
#[derive(SystemParam)]
pub(crate) struct GameState<'w, 's> {
    pub(crate) rules: Res<'w, Rules>,
    pub(crate) game: Res<'w, Match>,
    court: Res<'w, CourtEntities>,
    poses: Query<'w, 's, &'static Transform>,
    balls: Query<'w, 's, &'static Ball>,
}

impl GameState<'_, '_> {
    pub(crate) fn snapshot(&self) -> Snapshot {
        let [ball, left, right] = self.poses.get_many(self.court.moving()).expect(SPAWNED);
        Snapshot {
            rules: *self.rules,
            game: *self.game,
            ball: ball.translation.truncate(),
            ball_velocity: self.balls.get(self.court.ball).expect(SPAWNED).velocity,
            paddle_y: [left.translation.y, right.translation.y],
        }
    }
}
