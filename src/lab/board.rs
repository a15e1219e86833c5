//! The lab's scrolling checkerboard, which has one horizontal band for each stepping method shown.

use std::collections::VecDeque;

use bevy::image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor};
use bevy::prelude::*;

use super::{Lab, Stepping, TARGET_HZ};
use crate::pacing::{FrameTiming, Interpolated};
use crate::ui::{CANVAS, SMALL_FONT, Theme, canvas, set_text, text, white_image};

pub(super) fn plugin(app: &mut App) {
    let running = resource_exists::<Lab>;
    app.add_systems(FixedUpdate, move_marker.run_if(running).ambiguous_with_all()).add_systems(
        PostUpdate,
        (build_bands.run_if(resource_changed_or_removed::<Lab>), (move_bands, update_labels).run_if(running))
            .chain()
            .before(TransformSystems::Propagate)
            .before(bevy::ui::UiSystems::Prepare),
    );
}

/// World units per unit of the UI canvas.
const WORLD_PER_CANVAS: f32 = 1.5;
/// The total height of the bands, in canvas units. The lab's controls fill the rest.
const BOARD_HEIGHT: f32 = 550.0;
/// The space above the bands, which is left for notices.
const BOARD_TOP: f32 = 30.0;
/// The height of the strip above each band that shows its name and statistics, in canvas units.
const CAPTION_HEIGHT: f32 = 32.0;
/// The side of a square, in world units.
const SQUARE_SIZE: f32 = 63.0;
/// The side of a square in the texture, in pixels.
const SQUARE_TEXELS: u32 = 128;
/// Enough squares to cross the widest window.
const COLUMNS: f32 = 88.0;

/// Positions wrap after this distance, so that they never lose precision. It is a whole number of
/// checkerboard repeats, so the wrap is invisible.
const WRAP_DISTANCE: f32 = SQUARE_SIZE * 2.0 * 16.0;

/// Each band's speed and error are averaged over this many seconds.
const AVERAGING_SECONDS: f32 = 1.0;

/// Marks the entities that are despawned when the board is rebuilt.
#[derive(Component)]
struct BoardEntity;

/// An invisible entity that moves in `FixedUpdate`, with the game's own interpolation and clock. The
/// [`Stepping::Steadied`] band copies its position.
#[derive(Component)]
struct SteadiedMarker;

/// A strip of checkerboard that scrolls by one stepping method.
#[derive(Component)]
pub(super) struct Band {
    stepping: Stepping,
    /// The text that shows the band's name and statistics.
    label: Entity,
    /// The scroll position that was last drawn, in world units.
    x: f32,
    /// Measured seconds that no tick has consumed yet. The fixed and interpolated bands use this accumulator
    /// instead of the game's smoothed clock.
    accumulator: f32,
    /// The scroll position after the latest whole tick.
    ticked_x: f32,
    /// For each frame since the label was updated: the distance moved, and the seconds it was on screen.
    steps: VecDeque<(f32, f32)>,
}

fn build_bands(
    lab: Option<Res<Lab>>,
    theme: Res<Theme>,
    old_entities: Query<Entity, With<BoardEntity>>,
    mut images: ResMut<Assets<Image>>,
    mut commands: Commands,
) {
    old_entities.iter().for_each(|entity| commands.entity(entity).despawn());
    let Some(lab) = lab else { return };
    let shown = match lab.stepping {
        Stepping::Split => &Stepping::ALL[..Stepping::ALL.len() - 1],
        _ => std::slice::from_ref(&lab.stepping),
    };
    let mut sampler = ImageSamplerDescriptor::linear();
    sampler.set_address_mode(ImageAddressMode::Repeat);
    let filled = |at: UVec2| f32::from((at / SQUARE_TEXELS).element_sum() == 1);
    let image =
        images.add(white_image(UVec2::splat(2 * SQUARE_TEXELS), ImageSampler::Descriptor(sampler), filled));

    commands.spawn((BoardEntity, SteadiedMarker, Interpolated::default()));
    let labels = commands.spawn((BoardEntity, canvas())).id();
    let pitch = BOARD_HEIGHT / shown.len() as f32;
    for (index, &stepping) in shown.iter().enumerate() {
        let top = BOARD_TOP + pitch * index as f32;
        let node = Node {
            position_type: PositionType::Absolute,
            top: px(top + 6.0),
            left: percent(52),
            ..default()
        };
        let label =
            commands.spawn((ChildOf(labels), node, text(stepping.name(), SMALL_FONT, theme.ink))).id();

        let size = Vec2::new(COLUMNS * SQUARE_SIZE, (pitch - CAPTION_HEIGHT) * WORLD_PER_CANVAS);
        let rect = Some(Rect::from_corners(Vec2::ZERO, size / SQUARE_SIZE * SQUARE_TEXELS as f32));
        commands.spawn((
            BoardEntity,
            Band { stepping, label, x: 0.0, accumulator: 0.0, ticked_x: 0.0, steps: default() },
            Sprite { image: image.clone(), rect, color: theme.faded(theme.dim, 0.3), ..Sprite::sized(size) },
            Transform::from_xyz(
                0.0,
                (CANVAS.y / 2.0 - top - (pitch + CAPTION_HEIGHT) / 2.0) * WORLD_PER_CANVAS,
                0.0,
            ),
        ));
    }
}

fn move_marker(
    lab: Res<Lab>,
    time: Res<Time>,
    marker: Single<(&mut Transform, &mut Interpolated), With<SteadiedMarker>>,
) {
    let (mut transform, mut path) = marker.into_inner();
    if transform.translation.x > WRAP_DISTANCE {
        transform.translation.x -= WRAP_DISTANCE;
        path.pass_through(0.0, transform.translation);
    }
    transform.translation.x += f32::from(lab.speed) * time.delta_secs();
}

fn move_bands(
    lab: Res<Lab>,
    timing: Res<FrameTiming>,
    marker: Single<&Transform, With<SteadiedMarker>>,
    mut bands: Query<(&mut Band, &mut Transform), Without<SteadiedMarker>>,
) {
    let (speed, step) = (f32::from(lab.speed), f32::from(lab.tick_rate.get()).recip());
    let measured = timing.measured.as_secs_f32().min(0.1);
    for (mut band, mut transform) in &mut bands {
        let ticks = ((band.accumulator + measured) / step).floor();
        band.accumulator += measured - ticks * step;
        band.ticked_x = (band.ticked_x + ticks * step * speed) % WRAP_DISTANCE;
        let x = match band.stepping {
            Stepping::PerFrame => band.x + speed / f32::from(TARGET_HZ),
            Stepping::Variable => band.x + speed * measured,
            Stepping::Fixed => band.ticked_x,
            Stepping::Interpolated => band.ticked_x + speed * (band.accumulator - step),
            Stepping::Steadied | Stepping::Split => marker.translation.x,
        };
        let moved = (x - band.x + WRAP_DISTANCE / 2.0).rem_euclid(WRAP_DISTANCE) - WRAP_DISTANCE / 2.0;
        band.steps.push_back((moved, timing.shown.as_secs_f32().min(0.1)));
        band.x = x % WRAP_DISTANCE;
        transform.translation.x = x.rem_euclid(2.0 * SQUARE_SIZE) - SQUARE_SIZE;
    }
}

/// Writes each band's speed and error into its label. The error is the root mean square difference between a
/// frame's actual and ideal movement, as a percentage of the mean ideal movement.
fn update_labels(lab: Res<Lab>, mut bands: Query<&mut Band>, mut labels: Query<&mut Text>) {
    let ideal_speed = f32::from(lab.speed);
    for mut band in &mut bands {
        let (distance, seconds) =
            band.steps.iter().fold((0.0, 0.0), |sum, step| (sum.0 + step.0, sum.1 + step.1));
        if seconds < AVERAGING_SECONDS {
            continue;
        }
        let frames = band.steps.len() as f32;
        let squares: f32 =
            band.steps.drain(..).map(|(moved, shown)| (moved - ideal_speed * shown).powi(2)).sum();
        let error = 100.0 * (squares / frames).sqrt() / (ideal_speed * seconds / frames);
        let (name, speed) = (band.stepping.name(), distance / seconds);
        if let Ok(mut label) = labels.get_mut(band.label) {
            set_text(&mut label, &format!("{name}:  speed {speed:.0},  error {error:.1}%"));
        }
    }
}
