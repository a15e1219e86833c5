//! Simple vector pictures for menus, such as medals, court thumbnails, charts and the lessons' animations.
//!
//! Each figure is a UI node, so a drawing is sharp at any window size.

use bevy::prelude::*;

use super::{DrawSystems, text};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(PostUpdate, draw_figures.in_set(DrawSystems).after(super::widgets::draw_page));
}

/// A picture. Lengths are in canvas units, and positions are from its centre, with y up.
#[derive(Component, Debug, Default, Clone, PartialEq)]
#[require(Node, Spawned)]
pub(crate) struct Drawing {
    pub(crate) size: Vec2,
    /// From back to front.
    pub(crate) figures: Vec<Figure>,
    /// Drawn in front of the figures.
    pub(crate) labels: Vec<Caption>,
}

/// A rectangle with rounded corners.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Figure {
    pub(crate) at: Vec2,
    pub(crate) size: Vec2,
    pub(crate) color: Color,
    pub(crate) radius: f32,
    /// In radians anticlockwise.
    pub(crate) angle: f32,
    /// The width of the outline, or `None` for a filled figure.
    pub(crate) outline: Option<f32>,
}

/// One line of text, centred on `at`.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Caption {
    pub(crate) at: Vec2,
    pub(crate) text: String,
    pub(crate) size: f32,
    pub(crate) color: Color,
}

impl Drawing {
    pub(crate) fn new(size: Vec2) -> Self {
        Self { size, ..default() }
    }

    pub(crate) fn label(&mut self, at: Vec2, text: impl Into<String>, size: f32, color: Color) {
        self.labels.push(Caption { at, text: text.into(), size, color });
    }

    /// An absolutely positioned node of this `size`, whose centre is the drawing's.
    fn centred_node(&self, size: Vec2) -> Node {
        let corner = (self.size - size) / 2.0;
        Node {
            position_type: PositionType::Absolute,
            left: px(corner.x),
            top: px(corner.y),
            width: px(size.x),
            height: px(size.y),
            ..default()
        }
    }

    fn figure_bundle(&self, figure: &Figure) -> impl Bundle {
        let node = Node {
            border: px(figure.outline.unwrap_or(0.0)).all(),
            border_radius: BorderRadius::all(px(figure.radius)),
            ..self.centred_node(figure.size)
        };
        let fill = if figure.outline.is_some() { Color::NONE } else { figure.color };
        let pose = UiTransform { rotation: Rot2::radians(-figure.angle), ..offset(figure.at) };
        (node, pose, BackgroundColor(fill), BorderColor::all(figure.color))
    }

    fn label_bundle(&self, label: &Caption) -> impl Bundle {
        let node = self.centred_node(Vec2::new(self.size.x, 1.2 * label.size));
        let content = text(label.text.clone(), label.size, label.color);
        (node, offset(label.at), content, TextLayout::justify(Justify::Center))
    }
}

/// A transform is not rounded to whole pixels as a node's position is, so figures move smoothly.
fn offset(at: Vec2) -> UiTransform {
    UiTransform::from_translation(Val2::px(at.x, -at.y))
}

impl Figure {
    pub(crate) fn rectangle(at: Vec2, size: Vec2, color: Color) -> Self {
        Self { at, size, color, radius: 0.0, angle: 0.0, outline: None }
    }

    pub(crate) fn disc(at: Vec2, diameter: f32, color: Color) -> Self {
        Self::rectangle(at, Vec2::splat(diameter), color).rounded(diameter / 2.0)
    }

    pub(crate) fn rounded(self, radius: f32) -> Self {
        Self { radius, ..self }
    }

    pub(crate) fn outlined(self, width: f32) -> Self {
        Self { outline: Some(width), ..self }
    }
}

/// The drawing that an entity's children show: its figures, and then its labels.
#[derive(Component, Default)]
struct Spawned(Drawing);

/// Updates only the children that have changed, so that an animation does not lay out its text again.
fn draw_figures(
    mut drawings: Query<(Entity, &Drawing, &mut Spawned, &mut Node, Option<&Children>), Changed<Drawing>>,
    mut commands: Commands,
) {
    for (entity, drawing, mut spawned, mut node, children) in &mut drawings {
        let old = std::mem::replace(&mut spawned.0, drawing.clone());
        let layout = |drawing: &Drawing| (drawing.size, drawing.figures.len(), drawing.labels.len());
        if let Some(children) = children.filter(|_| layout(&old) == layout(drawing)) {
            let (figures, labels) = children.split_at(old.figures.len());
            for ((&child, new), old) in figures.iter().zip(&drawing.figures).zip(&old.figures) {
                commands.entity(child).insert_if(drawing.figure_bundle(new), || new != old);
            }
            for ((&child, new), old) in labels.iter().zip(&drawing.labels).zip(&old.labels) {
                commands.entity(child).insert_if(drawing.label_bundle(new), || new != old);
            }
            continue;
        }
        node.width = px(drawing.size.x);
        node.height = px(drawing.size.y);
        node.flex_shrink = 0.0;
        commands.entity(entity).despawn_children().with_children(|parent| {
            drawing.figures.iter().for_each(|figure| _ = parent.spawn(drawing.figure_bundle(figure)));
            drawing.labels.iter().for_each(|label| _ = parent.spawn(drawing.label_bundle(label)));
        });
    }
}
