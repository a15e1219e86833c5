//! A first-person controller with a follow camera. Ticks move the player, and the mouse turns the player in
//! every frame. The tick rate is only 20 a second, so any stutter or lost key press would be obvious.
//!
//! The code is ordinary Bevy. Only `PacingPlugin` and `Interpolated` come from `bevy_steady_loop`.

use bevy::input::mouse::AccumulatedMouseMotion;
use bevy::prelude::*;
use bevy::window::{CursorGrabMode, CursorOptions};
use bevy_steady_loop::{Interpolated, PacingPlugin};

const HELP: &str =
    "Click to look around, and press Esc to stop.\nWASD moves, Space jumps, and C switches the view.";

/// In metres per second.
const WALK_SPEED: f32 = 6.0;
const JUMP_SPEED: f32 = 7.0;
/// In metres per second squared.
const GRAVITY: f32 = 20.0;
/// Radians per unit of mouse motion.
const LOOK_SENSITIVITY: f32 = 0.003;
/// The height of the player's centre when standing.
const STANDING_HEIGHT: f32 = 0.9;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, PacingPlugin))
        .insert_resource(Time::<Fixed>::from_hz(20.0))
        .add_systems(Startup, spawn_scene)
        .add_systems(FixedUpdate, (walk, jump).chain())
        .add_systems(
            RunFixedMainLoop,
            (
                look.in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
                follow.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
            ),
        )
        .add_systems(Update, (grab_cursor, switch_view))
        .run()
}

#[derive(Component, Default)]
struct Player {
    upward_speed: f32,
}

#[derive(Component, Default)]
struct FollowCamera {
    pitch: f32,
    /// How far behind the player's eyes the camera is.
    distance: f32,
}

fn spawn_scene(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    commands.spawn((
        Player::default(),
        Interpolated::default(),
        Transform::from_xyz(0.0, STANDING_HEIGHT, 0.0),
        Mesh3d(meshes.add(Capsule3d::new(0.4, 1.0))),
        MeshMaterial3d(materials.add(Color::srgb(0.9, 0.5, 0.2))),
    ));
    commands.spawn((Camera3d::default(), FollowCamera::default()));
    commands.spawn((
        DirectionalLight::default(),
        Transform::from_xyz(1.0, 3.0, 2.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    commands.spawn((
        Mesh3d(meshes.add(Plane3d::default().mesh().size(60.0, 60.0))),
        MeshMaterial3d(materials.add(Color::srgb(0.2, 0.3, 0.25))),
    ));
    let pillar =
        (Mesh3d(meshes.add(Cuboid::new(0.6, 3.0, 0.6))), MeshMaterial3d(materials.add(Color::WHITE)));
    for x in -4..4 {
        for z in -4..4 {
            commands.spawn((
                pillar.clone(),
                Transform::from_xyz(x as f32 * 6.0 + 3.0, 1.5, z as f32 * 6.0 + 3.0),
            ));
        }
    }
    commands.spawn(Text::new(HELP));
}

fn walk(time: Res<Time>, keys: Res<ButtonInput<KeyCode>>, mut player: Single<&mut Transform, With<Player>>) {
    let axis = |positive, negative| f32::from(keys.pressed(positive)) - f32::from(keys.pressed(negative));
    let direction = Vec3::new(axis(KeyCode::KeyD, KeyCode::KeyA), 0.0, axis(KeyCode::KeyS, KeyCode::KeyW));
    let velocity = player.rotation * direction.normalize_or_zero() * WALK_SPEED;
    player.translation += velocity * time.delta_secs();
}

/// In stock Bevy, `just_pressed` would miss most presses at this tick rate.
fn jump(time: Res<Time>, keys: Res<ButtonInput<KeyCode>>, player: Single<(&mut Player, &mut Transform)>) {
    let (mut player, mut pose) = player.into_inner();
    if pose.translation.y <= STANDING_HEIGHT {
        player.upward_speed = if keys.just_pressed(KeyCode::Space) { JUMP_SPEED } else { 0.0 };
    }
    pose.translation.y = (pose.translation.y + player.upward_speed * time.delta_secs()).max(STANDING_HEIGHT);
    player.upward_speed -= GRAVITY * time.delta_secs();
}

/// Runs in every frame, so that the view responds at once.
fn look(
    motion: Res<AccumulatedMouseMotion>,
    cursor: Single<&CursorOptions>,
    mut player: Single<&mut Transform, With<Player>>,
    mut camera: Single<&mut FollowCamera>,
) {
    if cursor.grab_mode != CursorGrabMode::None {
        player.rotate_y(-motion.delta.x * LOOK_SENSITIVITY);
        camera.pitch = (camera.pitch - motion.delta.y * LOOK_SENSITIVITY).clamp(-1.5, 1.5);
    }
}

/// The player's `Transform` is already interpolated here, so the camera needs no `Interpolated`.
fn follow(
    player: Single<&Transform, With<Player>>,
    camera: Single<(&FollowCamera, &mut Transform), Without<Player>>,
) {
    let (camera, mut pose) = camera.into_inner();
    pose.rotation = player.rotation * Quat::from_rotation_x(camera.pitch);
    pose.translation = player.translation + Vec3::Y * 0.7 + pose.back() * camera.distance;
}

fn grab_cursor(
    keys: Res<ButtonInput<KeyCode>>,
    buttons: Res<ButtonInput<MouseButton>>,
    mut cursor: Single<&mut CursorOptions>,
) {
    if buttons.just_pressed(MouseButton::Left) {
        cursor.grab_mode = CursorGrabMode::Locked;
        cursor.visible = false;
    } else if keys.just_pressed(KeyCode::Escape) {
        cursor.grab_mode = CursorGrabMode::None;
        cursor.visible = true;
    }
}

fn switch_view(keys: Res<ButtonInput<KeyCode>>, mut camera: Single<&mut FollowCamera>) {
    if keys.just_pressed(KeyCode::KeyC) {
        camera.distance = if camera.distance == 0.0 { 5.0 } else { 0.0 };
    }
}
