//! Draws the editor's guides: the grid, the placement limits, and the selected piece's frame and handles.

use bevy::image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor};
use bevy::prelude::*;

use super::art::{SharedImages, SpriteParts, paint, sprite_transform, unit_sprite};
use super::{Scene, ViewSystems};
use crate::game::{COURT, MAX_PIECE_X, Piece, vector};
use crate::ui::{Theme, white_image};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        (spawn_guides.run_if(resource_added::<Guides>), paint_guides.run_if(any_with_component::<Guide>))
            .chain()
            .in_set(ViewSystems),
    );
}

/// The distance between the grid's dots, in court units.
const DOT_SPACING: f32 = 50.0;
const DOT_TEXELS: u32 = 32;

/// The gap between a piece and its selection frame, in court units.
const FRAME_GAP: f32 = 12.0;
/// The distance from the selection frame to the rotation handle, in court units.
const STEM_LENGTH: f32 = 56.0;

/// The editor's guides, which are drawn for as long as this resource exists.
#[derive(Resource, Default)]
pub(crate) struct Guides {
    /// The selected piece.
    pub(crate) chosen: Option<Piece>,
    /// Whether the grid is shown.
    pub(crate) grid: bool,
    /// The last edit was refused or cut short because the piece came too near a goal.
    pub(crate) at_goal_limit: bool,
    /// The last edit was refused or cut short, for any reason.
    pub(crate) at_any_limit: bool,
}

impl Guides {
    /// The size that `piece` would have if its resize handle were dragged to `corner` at the time `clock`.
    pub(crate) fn size_with_corner_at(piece: &Piece, clock: f64, corner: Vec2) -> Vec2 {
        let (centre, _, turn) = frame(piece, clock);
        2.0 * (Vec2::new(turn.x, -turn.y).rotate(corner - centre).abs() - FRAME_GAP)
    }

    /// The positions of the resize handle and the rotation handle. A round piece has no rotation handle.
    pub(crate) fn handles(piece: &Piece, clock: f64) -> (Vec2, Option<Vec2>) {
        let (centre, half, turn) = frame(piece, clock);
        let (first_centre, _, first_turn) = frame(piece, 0.0);
        // Both handles start on the side that faces away from the nearer wall, so that it cannot hide them.
        let down = if first_turn.perp().y * first_centre.y > 0.0 { -1.0 } else { 1.0 };
        let rotate_handle = centre + turn.perp() * down * (half.y + STEM_LENGTH);
        (
            centre + turn.rotate(half * Vec2::new(1.0, down)),
            Some(rotate_handle).filter(|_| !piece.shape.is_round()),
        )
    }
}

/// The centre, half size and rotation (as a unit vector) of the selection frame around `piece` at the
/// time `clock`.
fn frame(piece: &Piece, clock: f64) -> (Vec2, Vec2, Vec2) {
    let pose = piece.placement(clock, 1.0);
    (pose.at, piece.size() / 2.0 + FRAME_GAP, Vec2::from_angle(pose.angle))
}

#[derive(Component, Clone, Copy)]
enum Guide {
    Grid,
    /// Shades the area where no piece may go: on the left for -1 and on the right for 1.
    OffLimits(f32),
    /// The inner edge of that off-limits area: on the left for -1 and on the right for 1.
    LimitLine(f32),
    /// The edge of the selection frame that lies in this direction from its centre.
    Frame(Vec2),
    /// The path of a sliding piece.
    SlidePath,
    /// The line from the selection frame to the rotation handle.
    Stem,
    ResizeHandle,
    RotateHandle,
}

fn spawn_guides(art: Res<SharedImages>, mut images: ResMut<Assets<Image>>, mut commands: Commands) {
    let mut sampler = ImageSamplerDescriptor::linear();
    sampler.set_address_mode(ImageAddressMode::Repeat);
    let dot = |at: UVec2| (2.2 - (at.as_vec2() + 0.5 - DOT_TEXELS as f32 / 2.0).length()).clamp(0.0, 1.0);
    let dots = images.add(white_image(UVec2::splat(DOT_TEXELS), ImageSampler::Descriptor(sampler), dot));
    let rect = Rect::from_center_size(
        Vec2::splat(DOT_TEXELS as f32 / 2.0),
        placement_area() / DOT_SPACING * DOT_TEXELS as f32,
    );
    commands.spawn((Guide::Grid, Sprite { rect: Some(rect), ..unit_sprite(&dots) }));
    commands.spawn((Guide::RotateHandle, unit_sprite(&art.disc)));
    let ends = [-1.0, 1.0].into_iter().flat_map(|sign| {
        [
            Guide::OffLimits(sign),
            Guide::LimitLine(sign),
            Guide::Frame(Vec2::X * sign),
            Guide::Frame(Vec2::Y * sign),
        ]
    });
    for guide in ends.chain([Guide::SlidePath, Guide::Stem, Guide::ResizeHandle]) {
        commands.spawn((guide, unit_sprite(&default())));
    }
}

/// The size of the area where pieces may be placed.
fn placement_area() -> Vec2 {
    Vec2::new(2.0 * MAX_PIECE_X, COURT.y)
}

fn line_transform(from: Vec2, to: Vec2, width: f32) -> Transform {
    let pose = sprite_transform(from.midpoint(to), 2.0, Vec2::new(from.distance(to), width));
    pose.with_rotation(Quat::from_rotation_z((to - from).to_angle()))
}

fn paint_guides(
    guides: Option<Res<Guides>>,
    scene: Res<Scene>,
    theme: Res<Theme>,
    mut sprites: Query<(Entity, &Guide, SpriteParts)>,
    mut commands: Commands,
) {
    let Some(guides) = guides else {
        return sprites.iter().for_each(|(entity, ..)| commands.entity(entity).despawn());
    };
    let (ink, margin) =
        (if guides.at_any_limit { theme.hot } else { theme.sides[0] }, COURT.x / 2.0 - MAX_PIECE_X);
    for (_, &guide, sprite_parts) in &mut sprites {
        let around = |piece: Piece| {
            let ((centre, half, turn), (corner, rotate_handle)) =
                (frame(&piece, scene.now.clock), Guides::handles(&piece, scene.now.clock));
            Some(match guide {
                Guide::Frame(out) => {
                    let [from, to] =
                        [out - out.perp(), out + out.perp()].map(|end| centre + turn.rotate(half * end));
                    line_transform(from, to, 3.0)
                }
                Guide::SlidePath => {
                    let (middle, slide) = (vector(piece.at), vector(piece.slide));
                    line_transform(middle - slide, middle + slide, 3.0)
                }
                Guide::Stem => {
                    line_transform(rotate_handle?.move_towards(centre, STEM_LENGTH), rotate_handle?, 3.0)
                }
                Guide::ResizeHandle => sprite_transform(corner, 2.0, Vec2::splat(24.0)),
                _ => sprite_transform(rotate_handle?, 2.0, Vec2::splat(32.0)),
            })
        };
        let (color, pose) = match guide {
            Guide::Grid => (
                theme.dim.with_alpha(0.3 * f32::from(guides.grid)),
                sprite_transform(Vec2::ZERO, -5.8, placement_area()),
            ),
            Guide::OffLimits(sign) => {
                let pose = sprite_transform(
                    Vec2::X * sign * (MAX_PIECE_X + margin / 2.0),
                    -5.8,
                    Vec2::new(margin, COURT.y),
                );
                (theme.background.with_alpha(0.55), pose)
            }
            Guide::LimitLine(sign) => {
                let (color, width) =
                    if guides.at_goal_limit { (theme.hot, 9.0) } else { (theme.dim.with_alpha(0.25), 3.0) };
                (
                    color,
                    sprite_transform(
                        Vec2::X * sign * (MAX_PIECE_X + width / 2.0),
                        -3.6,
                        Vec2::new(width, COURT.y),
                    ),
                )
            }
            _ => guides.chosen.and_then(around).map_or((Color::NONE, default()), |pose| (ink, pose)),
        };
        paint(sprite_parts, color, pose);
    }
}
