//! The checkerboard, and the five ways of moving it.

use std::collections::VecDeque;

use bevy::image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor};
use bevy::prelude::*;

use super::{Lab, Stepping, TARGET_HZ};
use crate::pacing::{FrameTiming, Interpolated};
use crate::ui::{CANVAS, SMALL, Theme, canvas, set_text, text, white_image};

pub(super) fn plugin(app: &mut App) {
    let running = resource_exists::<Lab>;
    app.add_systems(FixedUpdate, move_marker.run_if(running).ambiguous_with_all()).add_systems(
        PostUpdate,
        (build_bands.run_if(resource_changed_or_removed::<Lab>), (move_bands, write_figures).run_if(running))
            .chain()
            .before(TransformSystems::Propagate)
            .before(bevy::ui::UiSystems::Prepare),
    );
}

/// World units to a unit of the canvas.
const UNITS: f32 = 1.5;
/// The height of the canvas that the bands fill. The controls have the rest.
const HEIGHT: f32 = 580.0;
/// The strip above each band that holds its name and figures.
const CAPTION: f32 = 32.0;
/// The side of a square, in world units.
const SQUARE: f32 = 63.0;
const TEXELS: u32 = 128;
/// Enough squares to cross the widest window.
const COLUMNS: f32 = 88.0;

/// Positions wrap after this distance, a whole number of patterns, so they never lose precision.
const WRAP: f32 = SQUARE * 2.0 * 16.0;

/// The figures are worked out over this many seconds.
const FIGURE_SECONDS: f32 = 1.0;

#[derive(Component)]
struct Part;

/// Moved in `FixedUpdate` and drawn by the game's own interpolation, on the game's own clock.
#[derive(Component)]
struct Marker;

#[derive(Component)]
pub(super) struct Band {
    stepping: Stepping,
    label: Entity,
    x: f32,
    /// The fixed steppings run an accumulator of their own, on the measured time.
    accumulator: f32,
    ticked_x: f32,
    /// Each frame's distance, and the seconds that it was shown for.
    steps: VecDeque<(f32, f32)>,
}

fn build_bands(
    lab: Option<Res<Lab>>,
    theme: Res<Theme>,
    parts: Query<Entity, With<Part>>,
    mut images: ResMut<Assets<Image>>,
    mut commands: Commands,
) {
    parts.iter().for_each(|part| commands.entity(part).despawn());
    let Some(lab) = lab else { return };
    let shown = match lab.stepping {
        Stepping::Split => &Stepping::ALL[..Stepping::ALL.len() - 1],
        _ => std::slice::from_ref(&lab.stepping),
    };
    let mut sampler = ImageSamplerDescriptor::linear();
    sampler.set_address_mode(ImageAddressMode::Repeat);
    let filled = |at: UVec2| f32::from((at / TEXELS).element_sum() == 1);
    let image = images.add(white_image(UVec2::splat(2 * TEXELS), ImageSampler::Descriptor(sampler), filled));

    commands.spawn((Part, Marker, Interpolated::default()));
    let labels = commands.spawn((Part, canvas())).id();
    let pitch = HEIGHT / shown.len() as f32;
    for (index, &stepping) in shown.iter().enumerate() {
        let top = pitch * index as f32;
        let node = Node {
            position_type: PositionType::Absolute,
            top: px(top + 6.0),
            left: percent(52),
            ..default()
        };
        let label = commands.spawn((ChildOf(labels), node, text(stepping.name(), SMALL, theme.ink))).id();

        let size = Vec2::new(COLUMNS * SQUARE, (pitch - CAPTION) * UNITS);
        let rect = Some(Rect::from_corners(Vec2::ZERO, size / SQUARE * TEXELS as f32));
        commands.spawn((
            Part,
            Band { stepping, label, x: 0.0, accumulator: 0.0, ticked_x: 0.0, steps: default() },
            Sprite { image: image.clone(), rect, color: theme.faded(theme.dim, 0.3), ..Sprite::sized(size) },
            Transform::from_xyz(0.0, (CANVAS.y / 2.0 - top - (pitch + CAPTION) / 2.0) * UNITS, 0.0),
        ));
    }
}

fn move_marker(
    lab: Res<Lab>,
    time: Res<Time>,
    marker: Single<(&mut Transform, &mut Interpolated), With<Marker>>,
) {
    let (mut transform, mut path) = marker.into_inner();
    if transform.translation.x > WRAP {
        transform.translation.x -= WRAP;
        path.pass_through(0.0, transform.translation);
    }
    transform.translation.x += f32::from(lab.speed) * time.delta_secs();
}

fn move_bands(
    lab: Res<Lab>,
    timing: Res<FrameTiming>,
    marker: Single<&Transform, With<Marker>>,
    mut bands: Query<(&mut Band, &mut Transform), Without<Marker>>,
) {
    let (speed, step) = (f32::from(lab.speed), f32::from(lab.tick_rate.get()).recip());
    let measured = timing.measured.as_secs_f32().min(0.1);
    for (mut band, mut transform) in &mut bands {
        let ticks = ((band.accumulator + measured) / step).floor();
        band.accumulator += measured - ticks * step;
        band.ticked_x = (band.ticked_x + ticks * step * speed) % WRAP;
        let x = match band.stepping {
            Stepping::PerFrame => band.x + speed / f32::from(TARGET_HZ),
            Stepping::Variable => band.x + speed * measured,
            Stepping::Fixed => band.ticked_x,
            Stepping::Interpolated => band.ticked_x + speed * (band.accumulator - step),
            Stepping::Steadied | Stepping::Split => marker.translation.x,
        };
        let moved = (x - band.x + WRAP / 2.0).rem_euclid(WRAP) - WRAP / 2.0;
        band.steps.push_back((moved, timing.shown.as_secs_f32().min(0.1)));
        band.x = x % WRAP;
        transform.translation.x = x.rem_euclid(2.0 * SQUARE) - SQUARE;
    }
}

/// The error is the root mean square of how far each frame's step is from the right one for the
/// time shown, as a share of the mean right step.
fn write_figures(lab: Res<Lab>, mut bands: Query<&mut Band>, mut labels: Query<&mut Text>) {
    let wanted = f32::from(lab.speed);
    for mut band in &mut bands {
        let (distance, seconds) =
            band.steps.iter().fold((0.0, 0.0), |sum, step| (sum.0 + step.0, sum.1 + step.1));
        if seconds < FIGURE_SECONDS {
            continue;
        }
        let frames = band.steps.len() as f32;
        let squares: f32 = band.steps.drain(..).map(|(moved, shown)| (moved - wanted * shown).powi(2)).sum();
        let error = 100.0 * (squares / frames).sqrt() / (wanted * seconds / frames);
        let (name, speed) = (band.stepping.name(), distance / seconds);
        if let Ok(mut label) = labels.get_mut(band.label) {
            set_text(&mut label, &format!("{name}:  speed {speed:.0},  error {error:.1}%"));
        }
    }
}
