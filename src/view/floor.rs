//! Draws the floor. Its pattern is rasterized once for a quarter of the court, and then mirrored.

use std::f32::consts::{PI, TAU};

use bevy::image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor};
use bevy::prelude::*;

use super::art::{SpriteParts, paint, sprite_transform, texels_per_unit, unit_sprite};
use super::surfaces::{distance_to_multiple, noise};
use super::{Appearance, ViewSystems};
use crate::game::{COURT, Floor, Rules};
use crate::ui::{PixelScale, Theme, color_image};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, |mut commands: Commands| {
        _ = commands.spawn((FloorImageKey::default(), unit_sprite(&default())))
    })
    .add_systems(Update, paint_floor.in_set(ViewSystems));
}

/// The fraction by which the corners are darker than the middle, in a theme with `glow`.
const VIGNETTE: f32 = 0.3;

/// The pattern, the base and marking colours, and the size in texels that the floor's image was made from.
#[derive(Component, Default, PartialEq)]
struct FloorImageKey(Floor, [Color; 2], UVec2);

/// The strength of the marking colour at the point `at` in the court's top right quarter. `texel` is the
/// width of a texel in court units.
fn pattern(floor: Floor, at: Vec2, texel: f32) -> f32 {
    let inside = |depth: f32| (0.5 + depth / texel).clamp(0.0, 1.0);
    let line = |distance: f32, width: f32| inside(width / 2.0 - distance.abs());
    let bands = |along: f32, width: f32| inside(width / 2.0 - distance_to_multiple(along, 2.0 * width));
    // The outline of a box with this centre and half size.
    let frame = |centre: Vec2, half: Vec2| line(((at - centre).abs() - half).max_element(), 7.0);
    let (Vec2 { x, y }, goal) = (at, Vec2::X * COURT.x / 2.0);
    match floor {
        Floor::Plain => line(at.length() - 110.0, 6.0),
        Floor::Pitch => {
            let arc = line(at.distance(Vec2::X * 600.0) - 125.0, 7.0) * inside(540.0 - x);
            let spots =
                inside(9.0 - at.distance(Vec2::X * 600.0)) + line(at.distance(COURT / 2.0) - 45.0, 7.0);
            let boxes = frame(goal, Vec2::new(260.0, 260.0)).max(frame(goal, Vec2::new(110.0, 130.0)));
            line(at.length() - 130.0, 7.0) + boxes.max(arc) + spots
        }
        Floor::Planks => {
            let row = (y / 50.0).round();
            let along = x / 340.0 + noise(Vec2::splat(row));
            let joints = line(distance_to_multiple(y + 25.0, 50.0), 3.0)
                .max(line(distance_to_multiple(along, 1.0) * 340.0, 3.0));
            joints.max(
                0.55 * noise(Vec2::new(along.floor(), row)) + 0.25 * noise(Vec2::new(row, (y / 4.0).floor())),
            )
        }
        Floor::Dots => {
            let shift = 50.0 * (y / 90.0).round();
            inside(
                22.0 - Vec2::new(distance_to_multiple(x + shift, 100.0), distance_to_multiple(y, 90.0))
                    .length(),
            )
        }
        Floor::Tiles => {
            let turned = Vec2::new(x + y, x - y) / 200.0;
            let joint = distance_to_multiple(turned.x, 1.0).min(distance_to_multiple(turned.y, 1.0)) * 141.0;
            line(joint, 6.0).max(0.5 * noise(turned.floor()))
        }
        Floor::Mown => 0.75 * bands(x, 123.0) + 0.25 * noise((at / Vec2::new(3.0, 9.0)).floor()),
        Floor::Rays => {
            let sweep = (y.atan2(x) * 12.0 / PI).fract() - 0.5;
            inside((sweep.abs() - 0.25) * at.length() * PI / 12.0) * inside(at.length() - 90.0)
        }
        Floor::Stars => {
            let cell = (at / 62.0).floor();
            let star = (cell + 0.15 + 0.7 * Vec2::new(noise(cell), noise(cell + 40.0))) * 62.0;
            let cloud = 0.3 * (1.0 - (at / Vec2::new(760.0, 280.0)).length()).max(0.0);
            inside(0.6 + 2.6 * noise(cell + 90.0).powi(3) - at.distance(star)).max(cloud)
        }
        Floor::Checks => {
            let squares = (bands(x - 20.0, 50.0) - bands(y - 25.0, 50.0)).abs() * line(x - 595.0, 100.0);
            squares
                + line(y - 150.0, 8.0) * bands(x, 60.0) * inside(520.0 - x)
                + 0.2 * noise((at / 3.0).floor())
        }
        Floor::Grid => {
            let nearest = distance_to_multiple(x + 50.0, 100.0).min(distance_to_multiple(y, 100.0));
            line(nearest, 3.0).max(0.35 * (1.0 - nearest / 16.0))
        }
        Floor::Tennis => {
            let service = frame(Vec2::Y * 145.0, Vec2::new(380.0, 145.0));
            let lines =
                frame(Vec2::ZERO, Vec2::new(680.0, 390.0)).max(frame(Vec2::ZERO, Vec2::new(680.0, 290.0)));
            service.max(lines).max(0.18 * noise((at / 4.0).floor()))
        }
        Floor::Rings => (0.5 + 0.5 * (at.length() * TAU / 110.0).cos()).powi(3),
        Floor::Hexagons => {
            let cell = Vec2::new(110.0, 190.5);
            let from =
                |at: Vec2| Vec2::new(distance_to_multiple(at.x, cell.x), distance_to_multiple(at.y, cell.y));
            let reach = |from: Vec2| from.x.max(from.dot(Vec2::new(0.5, 0.866)));
            let reach = reach(from(at)).min(reach(from(at + cell / 2.0)));
            line(reach - 55.0, 5.0).max(0.4 * (reach / 55.0).powi(3))
        }
        Floor::Waves => {
            let sway = 26.0 * (x * TAU / 270.0).cos() + 14.0 * (x * TAU / 170.0 + y / 60.0).cos();
            let nearest = distance_to_multiple(y + 56.0 + sway, 112.0);
            line(nearest, 6.0).max(0.4 * (1.0 - nearest / 34.0).max(0.0).powi(2))
        }
    }
}

fn floor_image(&FloorImageKey(floor, colors, texels): &FloorImageKey, vignette: f32) -> Image {
    let [base, mark] = colors.map(|color| color.to_srgba().to_vec3() * 255.0);
    let (mut sampler, texel) = (ImageSamplerDescriptor::linear(), COURT / 2.0 / texels.as_vec2());
    sampler.set_address_mode(ImageAddressMode::MirrorRepeat);
    color_image(texels, ImageSampler::Descriptor(sampler), |place| {
        let at = (place.as_vec2() + 0.5) * texel;
        let brightness = 1.0 - vignette * 2.0 * (at / COURT).length_squared();
        let color = base.lerp(mark, pattern(floor, at, texel.x).min(1.0)) * brightness + 0.5;
        [color.x as u8, color.y as u8, color.z as u8, u8::MAX]
    })
}

fn paint_floor(
    appearance: Res<Appearance>,
    rules: Res<Rules>,
    theme: Res<Theme>,
    pixels: Res<PixelScale>,
    floor: Single<(&mut FloorImageKey, SpriteParts)>,
    mut images: ResMut<Assets<Image>>,
) {
    let ((mut key, mut sprite_parts), colors) = (floor.into_inner(), appearance.colors);
    let texels = (COURT / 2.0 * texels_per_unit(&pixels).min(1.0)).ceil();
    if key.set_if_neq(FloorImageKey(rules.layout.look.floor, [colors.floor, colors.mark], texels.as_uvec2()))
    {
        sprite_parts.0.image = images.add(floor_image(&key, VIGNETTE * theme.glow));
        sprite_parts.0.rect = Some(Rect::from_corners(-texels, texels));
    }
    // A long rally shifts the floor toward a warmer colour. The image already contains the base (cold)
    // colour, so the tint is the warm colour divided by the base colour.
    let [warm, cold] = [appearance.floor, colors.floor].map(|color| color.to_linear().to_vec3() + 0.002);
    let tint = if appearance.hidden { Color::NONE } else { LinearRgba::from_vec3(warm / cold).into() };
    paint(sprite_parts, tint, sprite_transform(Vec2::ZERO, -9.0, COURT));
}
