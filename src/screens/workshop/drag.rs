//! Moves, resizes and rotates pieces in the editor, with the mouse, a finger, the arrow keys or a stick.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::window::PrimaryWindow;

use crate::game::{COURT, Match, Piece, Twins, vector};
use crate::ui::{Device, EDITOR_AREA, Menu, on_canvas};
use crate::view::Guides;
use crate::workshop::{Draft, PieceProperty};

/// The grid spacing, in court units.
const GRID_SPACING: f32 = 25.0;
/// How far an arrow key or stick moves a piece when the grid is off, in court units.
const FINE_STEP: f32 = 5.0;

/// How far from a handle, or outside the court, a click still counts, in court units.
const HANDLE_RADIUS: f32 = 24.0;
/// How far the pointer must move to start a drag, and how far outside a piece a click still selects the
/// piece, in court units.
const POINTER_TOLERANCE: f32 = 10.0;

/// The editor's drag state: how the selected piece is held, and whether it snaps to the grid.
#[derive(Resource, Default)]
pub(super) struct DragState {
    hold: Option<Hold>,
    /// True when grid snapping is turned off.
    pub(super) off_grid: bool,
    /// The pointer's last known position, in court units.
    pointer: Option<Vec2>,
}

#[derive(Clone, Copy)]
enum Hold {
    /// The piece follows the arrows or the pointer, with no button down.
    Carried,
    /// The mouse button is down. The position is where it was pressed, or `None` once the pointer has moved
    /// far enough to start the drag.
    Dragged(DragTarget, Option<Vec2>),
}

/// The part of a piece that the mouse is dragging.
#[derive(Clone, Copy)]
enum DragTarget {
    /// Moves the piece to `pointer * flip + offset`. `flip` mirrors the motion when the twin is dragged.
    Body { flip: Vec2, offset: Vec2 },
    /// The square handle that resizes the piece.
    Corner,
    /// The round handle that rotates the piece.
    Knob,
}

/// The mouse, or a finger, which acts as the mouse with its left button down.
#[derive(SystemParam)]
pub(super) struct Mouse<'w, 's> {
    window: Single<'w, 's, &'static Window, With<PrimaryWindow>>,
    buttons: Res<'w, ButtonInput<MouseButton>>,
    touches: Res<'w, Touches>,
    game: Res<'w, Match>,
}

impl Mouse<'_, '_> {
    fn just_pressed(&self) -> bool {
        self.buttons.just_pressed(MouseButton::Left) || self.touches.any_just_pressed()
    }

    fn is_pressed(&self) -> bool {
        self.buttons.pressed(MouseButton::Left) || self.touches.iter().next().is_some()
    }

    fn just_released(&self) -> bool {
        self.buttons.just_released(MouseButton::Left) || self.touches.any_just_released()
    }

    /// The pointer's position, in court units.
    fn pointer(&self) -> Option<Vec2> {
        let finger = self.touches.iter().chain(self.touches.iter_just_released()).next();
        let position = finger.map(|finger| finger.position()).or(self.window.cursor_position())?;
        let on_canvas = on_canvas(&self.window, position);
        Some((on_canvas - EDITOR_AREA.center()) * Vec2::new(1.0, -1.0) * COURT.x / EDITOR_AREA.width())
    }
}

/// The `Court::slots` index of the smallest piece or twin under `pointer`. A moving piece is tested both at
/// time `clock` and in its rest position.
fn slot_at(draft: &Draft, pointer: Vec2, clock: f64) -> Option<usize> {
    let is_there = |piece: &Piece, clock| {
        let pose = piece.placement(clock, 1.0);
        let local = Vec2::from_angle(-pose.angle).rotate(pointer - pose.at);
        let beyond_core = (local.abs() - piece.size() / 2.0 + piece.rounding()).max(Vec2::ZERO);
        beyond_core.length() <= piece.rounding() + POINTER_TOLERANCE
    };
    let court = draft.court();
    let under = court.slots().filter(|(_, piece)| is_there(piece, clock) || is_there(piece, 0.0));
    under.min_by_key(|(_, piece)| piece.size().element_product() as u32).map(|(slot, _)| slot)
}

/// Returns the handle or piece under `pointer`. Selects that piece, or deselects if nothing is there.
fn select_at(draft: &mut Draft, pointer: Vec2, clock: f64) -> Option<DragTarget> {
    let is_near = |handle: Vec2| handle.distance(pointer) <= HANDLE_RADIUS;
    match draft.piece().map(|piece| Guides::handles(&piece, clock)) {
        Some((corner, _)) if is_near(corner) => return Some(DragTarget::Corner),
        Some((_, Some(knob))) if is_near(knob) => return Some(DragTarget::Knob),
        _ => {}
    }
    let slot = slot_at(draft, pointer, clock);
    draft.selected = slot.map(|slot| slot / 2);
    let flip = match (slot? % 2, draft.court().twins) {
        (0, _) => Vec2::ONE,
        (_, Twins::Mirrored) => Vec2::new(-1.0, 1.0),
        (_, Twins::Turned) => Vec2::NEG_ONE,
    };
    Some(DragTarget::Body { flip, offset: vector(draft.piece()?.at) - pointer * flip })
}

impl DragState {
    /// Makes the selected piece follow the arrows or the pointer until the player puts it down.
    pub(super) fn carry(&mut self) {
        self.hold = Some(Hold::Carried);
    }

    pub(super) fn release(&mut self, draft: &mut Draft) {
        self.hold = None;
        draft.put_down();
    }

    pub(super) fn is_holding(&self) -> bool {
        self.hold.is_some()
    }

    pub(super) fn is_dragging(&self) -> bool {
        matches!(self.hold, Some(Hold::Dragged(..)))
    }

    /// The help text to show while a piece is held.
    pub(super) fn hint(&self, device: Device) -> Option<&'static str> {
        Some(match (self.hold?, device) {
            (Hold::Dragged(..), _) => "Let go to place it. Its twin on the other side keeps the court fair.",
            (_, Device::Keyboard) => "[Arrows] move the piece       [Enter] place it       [Esc] cancel",
            (_, Device::Gamepad) => "[Stick] move the piece       [A] place it       [B] cancel",
            (_, Device::Touch) => "Tap the court to place it. A twin on the other side keeps the court fair.",
            (_, Device::Mouse) => {
                "Click on the court to place it. A twin on the other side keeps the court fair."
            }
        })
    }

    /// Moves the selected piece to `at`, snapped to the grid if that is on. Its centre stays on the court, so
    /// that it can always be clicked again.
    fn place(&self, draft: &mut Draft, at: Vec2) {
        let spacing = if self.off_grid { 1.0 } else { GRID_SPACING };
        draft.place(((at / spacing).round() * spacing).clamp(-COURT / 2.0, COURT / 2.0).as_i16vec2().into());
    }

    fn drag_to(&self, draft: &mut Draft, target: DragTarget, pointer: Vec2, clock: f64) {
        let Some(piece) = draft.piece() else { return };
        let (pose, grid) = (piece.placement(clock, 1.0), !self.off_grid);
        match target {
            DragTarget::Body { flip, offset } => self.place(draft, pointer * flip + offset),
            DragTarget::Corner => {
                let size = Guides::size_with_corner_at(&piece, clock, pointer);
                let properties = match piece.shape.is_round() {
                    true => vec![(PieceProperty::Size, size.max_element())],
                    false => vec![(PieceProperty::Length, size.x), (PieceProperty::Thickness, size.y)],
                };
                // Set each dimension separately, so that a limit on one does not block the other.
                let mut edit_error = None;
                for (property, value) in properties {
                    draft.reshape(property.snapped(draft.piece().unwrap_or(piece), value, grid));
                    edit_error = edit_error.or(draft.edit_error);
                }
                draft.edit_error = edit_error;
            }
            DragTarget::Knob => {
                // A piece looks the same after half a turn, so the knob may be on either side.
                let spun = pose.angle.to_degrees() - f32::from(piece.angle);
                let degrees = ((pointer - pose.at).to_angle().to_degrees() - spun).rem_euclid(180.0) - 90.0;
                draft.reshape(PieceProperty::Angle.snapped(piece, degrees, grid));
            }
        }
    }

    /// Applies this frame's input: picks up, moves, puts down or reverts a piece.
    pub(super) fn handle_input(&mut self, draft: &mut Draft, mouse: &Mouse, menu: &Menu) {
        let (pointer, press) = (mouse.pointer(), &menu.press);
        let moved = pointer.filter(|_| std::mem::replace(&mut self.pointer, pointer) != pointer);
        let on_court = |at: &Vec2| at.abs().cmple(COURT / 2.0 + HANDLE_RADIUS).all();
        if let Some(at) = pointer.filter(on_court)
            && self.hold.is_none()
            && mouse.just_pressed()
        {
            self.hold =
                select_at(draft, at, mouse.game.play.clock).map(|target| Hold::Dragged(target, Some(at)));
            draft.grab();
        }

        let is_put_down = match self.hold {
            None => true,
            Some(_) if press.cancels() => {
                draft.put_back();
                true
            }
            Some(Hold::Dragged(target, start)) => {
                if let Some(at) =
                    moved.filter(|at| start.is_none_or(|start| start.distance(*at) > POINTER_TOLERANCE))
                {
                    self.hold = Some(Hold::Dragged(target, None));
                    self.drag_to(draft, target, at, mouse.game.play.clock);
                }
                !mouse.is_pressed()
            }
            Some(Hold::Carried) => {
                let is_clicked = mouse.just_released() && pointer.is_some_and(|at| on_court(&at));
                if let Some((direction, piece)) = press.direction().zip(draft.piece()) {
                    let step = direction.as_vec2()
                        * Vec2::new(1.0, -1.0)
                        * if self.off_grid { FINE_STEP } else { GRID_SPACING };
                    self.place(draft, vector(piece.at) + step);
                } else if let Some(at) = moved.or(pointer.filter(|_| is_clicked)).filter(on_court) {
                    self.place(draft, at);
                }
                is_clicked || press.confirms()
            }
        };
        if is_put_down {
            self.release(draft);
        }
    }
}
