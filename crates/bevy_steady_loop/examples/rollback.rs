//! Rollback with bevy_ggrs 0.22. Press the left and right arrow keys to move the upper square.
//!
//! The session is ggrs's sync test, which rolls back four ticks on every tick and compares checksums. So the
//! square moves smoothly only if rollbacks cannot be seen, and the app exits if a drawn pose ever gets into
//! the simulation. A `P2PSession` needs the same set-up.

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy_ggrs::prelude::*;
use bevy_ggrs::{
    AdvanceWorld, AdvanceWorldSystems, LoadWorld, LoadWorldSystems, LocalInputs, RollbackFrameCount,
    RunGgrsSystems,
};
use bevy_steady_loop::{Interpolated, PacingPlugin, begin_rollback, end_rollback};

/// Each player's input is a direction: -1, 0 or 1.
type Config = GgrsConfig<i8>;

const TICK_RATE: u16 = 20;
/// In pixels per second.
const SPEED: f32 = 300.0;

fn main() -> AppExit {
    App::new().add_plugins((DefaultPlugins, PacingPlugin, rollback_plugin, game_plugin)).run()
}

/// Connects bevy_ggrs to the loop.
fn rollback_plugin(app: &mut App) {
    // Run ggrs in `FixedUpdate`, at the same rate. There it saves true poses and reads each key press once.
    // In its default schedule, `PreUpdate`, it would save drawn poses.
    app.add_plugins(GgrsPlugin::<Config>::new(FixedUpdate))
        .insert_resource(Time::<Fixed>::from_hz(TICK_RATE.into()))
        .insert_resource(RollbackFrameRate(TICK_RATE.into()))
        // With these three systems, an entity glides to its corrected position after a misprediction.
        .add_systems(LoadWorld, begin_rollback.before(LoadWorldSystems::Entity))
        .add_systems(AdvanceWorld, end_rollback.run_if(is_new_tick).before(AdvanceWorldSystems::First))
        // While ggrs waits for a peer, a rollback may have no new tick after it.
        .add_systems(FixedUpdate, end_rollback.after(RunGgrsSystems));
}

/// Whether ggrs is about to simulate a tick for the first time.
fn is_new_tick(tick: Res<RollbackFrameCount>, mut latest: Local<i32>) -> bool {
    let is_new = tick.0 > *latest;
    *latest = tick.0.max(*latest);
    is_new
}

#[derive(Component)]
struct Player(usize);

fn game_plugin(app: &mut App) {
    app.rollback_component_with_copy::<Transform>()
        .checksum_component::<Transform>(|pose| pose.translation.x.to_bits().into())
        .add_systems(Startup, start_session)
        .add_systems(ReadInputs, read_inputs)
        .add_systems(GgrsSchedule, move_players)
        .add_observer(|_: On<SyncTestMismatch>, mut exit: MessageWriter<AppExit>| {
            exit.write(AppExit::error());
        });
}

fn start_session(mut commands: Commands) -> Result {
    let session = SessionBuilder::<Config>::new().with_check_distance(4).start_synctest_session()?;
    commands.insert_resource(Session::SyncTest(session));
    commands.spawn(Camera2d);
    for (handle, y) in [60.0, -60.0].into_iter().enumerate() {
        let sprite = Sprite::sized(Vec2::splat(60.0));
        commands.spawn((
            Player(handle),
            Rollback,
            sprite,
            Transform::from_xyz(0.0, y, 0.0),
            Interpolated::default(),
        ));
    }
    Ok(())
}

/// Player 0 has the arrow keys, and player 1 goes back and forth.
fn read_inputs(keys: Res<ButtonInput<KeyCode>>, tick: Res<RollbackFrameCount>, mut commands: Commands) {
    let steered = i8::from(keys.pressed(KeyCode::ArrowRight)) - i8::from(keys.pressed(KeyCode::ArrowLeft));
    let automatic = if (tick.0 + 20) % 80 < 40 { 1 } else { -1 };
    commands.insert_resource(LocalInputs::<Config>(HashMap::from([(0, steered), (1, automatic)])));
}

fn move_players(
    time: Res<Time>,
    inputs: Res<PlayerInputs<Config>>,
    mut players: Query<(&Player, &mut Transform)>,
) {
    for (player, mut pose) in &mut players {
        let (direction, _status) = inputs[player.0];
        pose.translation.x += f32::from(direction) * SPEED * time.delta_secs();
    }
}

#[test]
fn the_sync_test_passes_and_motion_is_even_at_144_frames_a_second() {
    let frame = std::time::Duration::from_secs(1) / 144;
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, bevy::input::InputPlugin, PacingPlugin, rollback_plugin, game_plugin))
        .insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(frame));
    app.world_mut().resource_mut::<ButtonInput<KeyCode>>().press(KeyCode::ArrowRight);
    let mut before = 0.0;
    for number in 0..400 {
        app.update();
        assert_eq!(app.should_exit(), None, "the checksums differ");
        let mut players = app.world_mut().query::<(&Player, &Transform)>();
        let x = players.iter(app.world()).find(|(player, _)| player.0 == 0).unwrap().1.translation.x;
        let step = x - std::mem::replace(&mut before, x);
        assert!(number < 20 || (step - SPEED / 144.0).abs() < 0.01, "frame {number} moved {step}");
    }
}
