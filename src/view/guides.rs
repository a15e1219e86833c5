//! What the editor draws over the court: the grid, the limits, and the chosen piece's frame and handles.

use bevy::image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor};
use bevy::prelude::*;

use super::ViewSystems;
use super::art::{Art, Painted, paint, posed, unit};
use crate::game::{COURT, FURTHEST_X, Piece, vector};
use crate::ui::{Theme, white_image};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        (spawn_guides.run_if(resource_added::<Guides>), paint_guides.run_if(any_with_component::<Guide>))
            .chain()
            .in_set(ViewSystems),
    );
}

/// The court units between two dots of the grid that is drawn.
const DOTS: f32 = 50.0;
const DOT_TEXELS: u32 = 32;

/// From a piece to its frame, and from that to the knob that turns it.
const GAP: f32 = 12.0;
const STALK: f32 = 56.0;

/// They are drawn for as long as this resource exists.
#[derive(Resource, Default)]
pub(crate) struct Guides {
    pub(crate) chosen: Option<Piece>,
    pub(crate) grid: bool,
    /// A piece has just met the limit near the goals, or another.
    pub(crate) at_the_line: bool,
    pub(crate) at_a_limit: bool,
}

impl Guides {
    pub(crate) fn size_with_corner_at(piece: &Piece, corner: Vec2) -> Vec2 {
        let (centre, _, turn) = frame(piece);
        2.0 * (Vec2::new(turn.x, -turn.y).rotate(corner - centre).abs() - GAP)
    }

    /// Where the corner that resizes `piece` is, and the knob that turns it, if turning would show.
    pub(crate) fn handles(piece: &Piece) -> (Vec2, Option<Vec2>) {
        let (centre, half, turn) = frame(piece);
        // Each is on the side nearer to the middle, where no wall can hide it.
        let down = if (turn.perp().y * centre.y) > 0.0 { -1.0 } else { 1.0 };
        let knob = centre + turn.perp() * down * (half.y + STALK);
        (centre + turn.rotate(half * Vec2::new(1.0, down)), Some(knob).filter(|_| !piece.shape.is_round()))
    }
}

/// The centre, the half size and the direction of the frame around a piece at rest.
fn frame(piece: &Piece) -> (Vec2, Vec2, Vec2) {
    (vector(piece.at), piece.size() / 2.0 + GAP, Vec2::from_angle(f32::from(piece.angle).to_radians()))
}

#[derive(Component, Clone, Copy)]
enum Guide {
    Grid,
    /// Where no piece may go, on the left for -1 and on the right for 1.
    OffLimits(f32),
    Line(f32),
    /// The side of the frame that lies this way.
    Frame(Vec2),
    Track,
    Stalk,
    Corner,
    Knob,
}

fn spawn_guides(art: Res<Art>, mut images: ResMut<Assets<Image>>, mut commands: Commands) {
    let mut sampler = ImageSamplerDescriptor::linear();
    sampler.set_address_mode(ImageAddressMode::Repeat);
    let dot = |at: UVec2| (2.2 - (at.as_vec2() + 0.5 - DOT_TEXELS as f32 / 2.0).length()).clamp(0.0, 1.0);
    let dots = images.add(white_image(UVec2::splat(DOT_TEXELS), ImageSampler::Descriptor(sampler), dot));
    let rect = Rect::from_center_size(
        Vec2::splat(DOT_TEXELS as f32 / 2.0),
        open_ground() / DOTS * DOT_TEXELS as f32,
    );
    commands.spawn((Guide::Grid, Sprite { rect: Some(rect), ..unit(&dots) }));
    commands.spawn((Guide::Knob, unit(&art.disc)));
    let ends = [-1.0, 1.0].into_iter().flat_map(|sign| {
        [
            Guide::OffLimits(sign),
            Guide::Line(sign),
            Guide::Frame(Vec2::X * sign),
            Guide::Frame(Vec2::Y * sign),
        ]
    });
    for guide in ends.chain([Guide::Track, Guide::Stalk, Guide::Corner]) {
        commands.spawn((guide, unit(&default())));
    }
}

fn open_ground() -> Vec2 {
    Vec2::new(2.0 * FURTHEST_X, COURT.y)
}

fn stroke(from: Vec2, to: Vec2, width: f32) -> Transform {
    let pose = posed(from.midpoint(to), 2.0, Vec2::new(from.distance(to), width));
    pose.with_rotation(Quat::from_rotation_z((to - from).to_angle()))
}

fn paint_guides(
    guides: Option<Res<Guides>>,
    theme: Res<Theme>,
    mut sprites: Query<(Entity, &Guide, Painted)>,
    mut commands: Commands,
) {
    let Some(guides) = guides else {
        return sprites.iter().for_each(|(entity, ..)| commands.entity(entity).despawn());
    };
    let (ink, margin) =
        (if guides.at_a_limit { theme.hot } else { theme.sides[0] }, COURT.x / 2.0 - FURTHEST_X);
    for (_, &guide, painted) in &mut sprites {
        let around = |piece: Piece| {
            let ((centre, half, turn), (corner, knob)) = (frame(&piece), Guides::handles(&piece));
            Some(match guide {
                Guide::Frame(out) => {
                    let [from, to] =
                        [out - out.perp(), out + out.perp()].map(|end| centre + turn.rotate(half * end));
                    stroke(from, to, 3.0)
                }
                Guide::Track => stroke(centre - vector(piece.slide), centre + vector(piece.slide), 3.0),
                Guide::Stalk => stroke(knob?.move_towards(centre, STALK), knob?, 3.0),
                Guide::Corner => posed(corner, 2.0, Vec2::splat(24.0)),
                _ => posed(knob?, 2.0, Vec2::splat(32.0)),
            })
        };
        let (color, pose) = match guide {
            Guide::Grid => {
                (theme.dim.with_alpha(0.3 * f32::from(guides.grid)), posed(Vec2::ZERO, -5.8, open_ground()))
            }
            Guide::OffLimits(sign) => {
                let pose =
                    posed(Vec2::X * sign * (FURTHEST_X + margin / 2.0), -5.8, Vec2::new(margin, COURT.y));
                (theme.background.with_alpha(0.55), pose)
            }
            Guide::Line(sign) => {
                let (color, width) =
                    if guides.at_the_line { (theme.hot, 9.0) } else { (theme.dim.with_alpha(0.25), 3.0) };
                (color, posed(Vec2::X * sign * (FURTHEST_X + width / 2.0), -3.6, Vec2::new(width, COURT.y)))
            }
            _ => guides.chosen.and_then(around).map_or((Color::NONE, default()), |pose| (ink, pose)),
        };
        paint(painted, color, pose);
    }
}
