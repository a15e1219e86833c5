//! A property test: the plugin never changes what ticks compute.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_steady_loop::{InterpolateAppExt, Interpolated, Pacing, PacingPlugin};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::harness::frame;

/// A change to the world. Each index is wrapped to the number of entities.
#[derive(Debug, Clone, Copy)]
enum Action {
    Spawn {
        speed: f32,
        spin: f32,
        extrapolates: bool,
    },
    Clone(usize),
    SetParent {
        child: usize,
        parent: usize,
    },
    RemoveParent(usize),
    ToggleDisabled(usize),
    /// Only in a tick, because this copies `GlobalTransform`, which in `Update` holds the drawn pose.
    SetParentInPlace {
        child: usize,
        parent: usize,
    },
}

#[derive(Debug, Clone)]
struct Frame {
    seconds: f32,
    is_paused: bool,
    new_tick_rate: Option<f64>,
    in_next_tick: Option<Action>,
    in_update: Option<Action>,
}

#[derive(Component, Clone)]
struct Mover {
    speed: f32,
    spin: f32,
}

#[derive(Resource, Default)]
struct Game {
    entities: Vec<Entity>,
    in_next_tick: Vec<Action>,
    in_update: Option<Action>,
    /// The state of every enabled entity after each tick.
    states: Vec<Vec<(Transform, GlobalTransform, f32)>>,
}

fn act(world: &mut World, action: Action) {
    let entities = world.resource::<Game>().entities.clone();
    let pick = |index: usize| entities[index % entities.len()];
    // Bevy does not propagate transforms through a disabled entity, so keep those out of hierarchies.
    let can_join = |world: &World, entity: Entity| !world.entity(entity).contains::<Disabled>();
    let is_alone = |world: &World, entity: Entity| {
        world.get::<ChildOf>(entity).is_none() && world.get::<Children>(entity).is_none()
    };
    match action {
        Action::Spawn { speed, spin, extrapolates } => {
            let path = if extrapolates { Interpolated::default().extrapolated() } else { default() };
            let entity =
                world.spawn((Mover { speed, spin }, Transform::from_xyz(spin, speed, 0.0), path)).id();
            world.resource_mut::<Game>().entities.push(entity);
        }
        Action::Clone(original) => {
            let (original, copy) = (pick(original), world.spawn_empty().id());
            // A registered field is cloned as drawn, so give the copy a value of its own.
            world.entity_mut(original).clone_with_opt_out(copy, |builder| _ = builder.deny::<Mover>());
            world.entity_mut(copy).insert(Mover { speed: 3.0, spin: 0.0 });
            world.resource_mut::<Game>().entities.push(copy);
        }
        Action::SetParent { child, parent } | Action::SetParentInPlace { child, parent } => {
            // A parent is always older than its child, which rules out a cycle.
            let (child, parent) = (child % entities.len(), parent % entities.len());
            if parent < child && can_join(world, pick(child)) && can_join(world, pick(parent)) {
                match action {
                    Action::SetParent { .. } => world.entity_mut(pick(child)).insert(ChildOf(pick(parent))),
                    _ => world.entity_mut(pick(child)).set_parent_in_place(pick(parent)),
                };
            }
        }
        Action::RemoveParent(child) => _ = world.entity_mut(pick(child)).remove::<ChildOf>(),
        Action::ToggleDisabled(index) if !can_join(world, pick(index)) => {
            // Bevy leaves `GlobalTransform` as it was when the entity was disabled, which is out of date.
            let global = GlobalTransform::from(*world.get::<Transform>(pick(index)).unwrap());
            world.entity_mut(pick(index)).remove::<Disabled>().insert(global);
        }
        Action::ToggleDisabled(index) if is_alone(world, pick(index)) => {
            world.entity_mut(pick(index)).insert(Disabled);
        }
        Action::ToggleDisabled(_) => {}
    }
}

fn step(time: Res<Time>, mut movers: Query<(&mut Mover, &mut Transform)>) {
    for (mut mover, mut pose) in &mut movers {
        let forward = pose.rotation * Vec3::X;
        pose.translation += forward * mover.speed * time.delta_secs();
        if mover.spin > 0.0 {
            pose.rotate_z(mover.spin * time.delta_secs());
            mover.speed *= 0.99;
        }
    }
}

fn act_and_record(world: &mut World) {
    for action in std::mem::take(&mut world.resource_mut::<Game>().in_next_tick) {
        act(world, action);
    }
    let entities = world.resource::<Game>().entities.clone();
    let mut query = world.query::<(&Transform, &GlobalTransform, &Mover)>();
    let state = query.iter_many(world, entities).map(|(pose, global, mover)| (*pose, *global, mover.speed));
    let state = state.collect();
    world.resource_mut::<Game>().states.push(state);
}

fn play(frames: &[Frame], has_plugin: bool) -> Vec<Vec<(Transform, GlobalTransform, f32)>> {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin))
        .init_resource::<Game>()
        .add_systems(FixedUpdate, (step, act_and_record).chain())
        .add_systems(Update, |world: &mut World| {
            if let Some(action) = world.resource_mut::<Game>().in_update.take() {
                act(world, action);
            }
        });
    if has_plugin {
        app.add_plugins(PacingPlugin).interpolate_field(|mover: &mut Mover| Some(&mut mover.speed));
        // The steadied clock may move a tick to a neighbouring frame, and so past that frame's actions.
        app.world_mut().resource_mut::<Pacing>().steady_clock = false;
    }
    act(app.world_mut(), Action::Spawn { speed: 50.0, spin: 1.0, extrapolates: false });
    frame(&mut app, 0.0);
    for next in frames {
        let world = app.world_mut();
        match next.is_paused {
            true => world.resource_mut::<Time<Virtual>>().pause(),
            false => world.resource_mut::<Time<Virtual>>().unpause(),
        }
        if let Some(rate) = next.new_tick_rate {
            world.resource_mut::<Time<Fixed>>().set_timestep_hz(rate);
        }
        let mut game = world.resource_mut::<Game>();
        game.in_next_tick.extend(next.in_next_tick);
        game.in_update = next.in_update;
        frame(&mut app, next.seconds);
    }
    app.world_mut().remove_resource::<Game>().unwrap().states
}

fn action() -> impl Strategy<Value = Action> {
    let index = || 0..100_usize;
    let speed = prop_oneof![Just(0.0_f32), -100.0_f32..100.0];
    prop_oneof![
        3 => (speed, -2.0_f32..2.0, any::<bool>())
            .prop_map(|(speed, spin, extrapolates)| Action::Spawn { speed, spin, extrapolates }),
        1 => index().prop_map(Action::Clone),
        4 => (index(), index()).prop_map(|(child, parent)| Action::SetParent { child, parent }),
        2 => index().prop_map(Action::RemoveParent),
        2 => index().prop_map(Action::ToggleDisabled),
    ]
}

fn random_frame() -> impl Strategy<Value = Frame> {
    use proptest::option::weighted;
    let in_place =
        (0..100_usize, 0..100_usize).prop_map(|(child, parent)| Action::SetParentInPlace { child, parent });
    let seconds = prop_oneof![4 => 0.001_f32..0.02, 1 => 0.02_f32..0.3];
    let in_tick = weighted(0.3, prop_oneof![3 => action(), 1 => in_place]);
    (seconds, proptest::bool::weighted(0.15), weighted(0.05, 10.0..240.0), in_tick, weighted(0.3, action()))
        .prop_map(|(seconds, is_paused, new_tick_rate, in_next_tick, in_update)| Frame {
            seconds,
            is_paused,
            new_tick_rate,
            in_next_tick,
            in_update,
        })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..default() })]

    #[test]
    fn the_state_after_each_tick_is_the_same_with_and_without_the_plugin(
        frames in prop::collection::vec(random_frame(), 1..80),
    ) {
        let (ours, stock) = (play(&frames, true), play(&frames, false));
        prop_assert_eq!(ours.len(), stock.len());
        for (tick, (ours, stock)) in ours.iter().zip(&stock).enumerate() {
            prop_assert_eq!(ours, stock, "tick {}", tick);
        }
    }
}
