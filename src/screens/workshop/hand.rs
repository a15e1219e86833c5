//! Picking pieces up and putting them down: with the mouse on the court, or with arrows or a stick.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::window::PrimaryWindow;

use crate::game::{COURT, Match, Piece, Twins, vector};
use crate::ui::{CANVAS, DESK, Device, Menu};
use crate::view::Guides;
use crate::workshop::{Dial, Draft};

/// The court units between two places on the grid, and of one step off it.
const GRID: f32 = 25.0;
const FINE: f32 = 5.0;

/// How near to a piece or a handle a click takes it, and how far the pointer must go before it drags.
const NEAR: f32 = 24.0;
const SLACK: f32 = 10.0;

#[derive(Resource, Default)]
pub(super) struct Hand {
    holds: Option<Hold>,
    pub(super) off_grid: bool,
    /// Where the pointer was in the frame before.
    pointer: Option<Vec2>,
}

#[derive(Clone, Copy)]
enum Hold {
    /// The piece follows the arrows or the pointer, with no button down.
    Carried,
    /// With where the button went down, until the pointer has left there.
    Dragged(Grip, Option<Vec2>),
}

#[derive(Clone, Copy)]
enum Grip {
    /// The piece is to be at the pointer times `flip`, which is how its twin is dragged, plus `offset`.
    Body {
        flip: Vec2,
        offset: Vec2,
    },
    Corner,
    Knob,
}

#[derive(SystemParam)]
pub(super) struct Mouse<'w, 's> {
    window: Single<'w, 's, &'static Window, With<PrimaryWindow>>,
    buttons: Res<'w, ButtonInput<MouseButton>>,
    game: Res<'w, Match>,
}

impl Mouse<'_, '_> {
    /// In court units.
    fn pointer(&self) -> Option<Vec2> {
        let size = self.window.size();
        let on_canvas =
            (self.window.cursor_position()? - size / 2.0) / (size / CANVAS).min_element() + CANVAS / 2.0;
        Some((on_canvas - DESK.center()) * Vec2::new(1.0, -1.0) * COURT.x / DESK.width())
    }
}

/// The slot of the smallest piece at `pointer`, where it is at `clock` or where it rests.
fn slot_at(draft: &Draft, pointer: Vec2, clock: f64) -> Option<usize> {
    let is_there = |piece: &Piece, clock| {
        let placing = piece.placing(clock, 1.0);
        let local = Vec2::from_angle(-placing.angle).rotate(pointer - placing.at);
        let beyond_core = (local.abs() - piece.size() / 2.0 + piece.rounding()).max(Vec2::ZERO);
        beyond_core.length() <= piece.rounding() + SLACK
    };
    let court = draft.court();
    let under = court.slots().filter(|(_, piece)| is_there(piece, clock) || is_there(piece, 0.0));
    under.min_by_key(|(_, piece)| piece.size().element_product() as u32).map(|(slot, _)| slot)
}

/// Chooses what is at `pointer`, and returns how it is held.
fn take_hold(draft: &mut Draft, pointer: Vec2, clock: f64) -> Option<Grip> {
    let is_near = |handle: Vec2| handle.distance(pointer) <= NEAR;
    match draft.piece().as_ref().map(Guides::handles) {
        Some((corner, _)) if is_near(corner) => return Some(Grip::Corner),
        Some((_, Some(knob))) if is_near(knob) => return Some(Grip::Knob),
        _ => {}
    }
    let slot = slot_at(draft, pointer, clock);
    draft.chosen = slot.map(|slot| slot / 2);
    let flip = match (slot? % 2, draft.court().twins) {
        (0, _) => Vec2::ONE,
        (_, Twins::Mirrored) => Vec2::new(-1.0, 1.0),
        (_, Twins::Turned) => Vec2::NEG_ONE,
    };
    Some(Grip::Body { flip, offset: vector(draft.piece()?.at) - pointer * flip })
}

impl Hand {
    pub(super) fn carry(&mut self) {
        self.holds = Some(Hold::Carried);
    }

    pub(super) fn let_go(&mut self, draft: &mut Draft) {
        self.holds = None;
        draft.put_down();
    }

    pub(super) fn is_full(&self) -> bool {
        self.holds.is_some()
    }

    pub(super) fn hint(&self, device: Device) -> Option<&'static str> {
        Some(match (self.holds?, device) {
            (Hold::Dragged(..), _) => "Let go to put it down. Its twin keeps the court fair.",
            (_, Device::Keyboard) => "[Arrows] move it, [Enter] puts it down, and [Esc] takes it back.",
            (_, Device::Gamepad) => "[Stick] moves it, [A] puts it down, and [B] takes it back.",
            (_, Device::Mouse) => "Click on the court to put it down. Its twin keeps the court fair.",
        })
    }

    /// A piece's centre stays on the court, where it can be taken again.
    fn place(&self, draft: &mut Draft, at: Vec2) {
        let notch = if self.off_grid { 1.0 } else { GRID };
        draft.place(((at / notch).round() * notch).clamp(-COURT / 2.0, COURT / 2.0).as_i16vec2().into());
    }

    fn drag(&self, draft: &mut Draft, grip: Grip, pointer: Vec2) {
        let Some(piece) = draft.piece() else { return };
        let (arm, grid) = (pointer - vector(piece.at), !self.off_grid);
        match grip {
            Grip::Body { flip, offset } => self.place(draft, pointer * flip + offset),
            Grip::Corner => {
                let size = Guides::size_with_corner_at(&piece, pointer);
                let dials = match piece.shape.is_round() {
                    true => vec![(Dial::Size, size.max_element())],
                    false => vec![(Dial::Length, size.x), (Dial::Thickness, size.y)],
                };
                // One at a time, so that one at its limit does not hold the other.
                let mut refusal = None;
                for (dial, value) in dials {
                    draft.reshape(dial.near(draft.piece().unwrap_or(piece), value, grid));
                    refusal = refusal.or(draft.refusal);
                }
                draft.refusal = refusal;
            }
            Grip::Knob => {
                // Half a turn changes nothing, so the knob may be on either side.
                let degrees = arm.to_angle().to_degrees().rem_euclid(180.0) - 90.0;
                draft.reshape(Dial::Angle.near(piece, degrees, grid));
            }
        }
    }

    pub(super) fn work(&mut self, draft: &mut Draft, mouse: &Mouse, menu: &Menu) {
        let (pointer, press) = (mouse.pointer(), &menu.press);
        let moved = pointer.filter(|_| std::mem::replace(&mut self.pointer, pointer) != pointer);
        let on_court = |at: &Vec2| at.abs().cmple(COURT / 2.0 + NEAR).all();
        if let Some(at) = pointer.filter(on_court)
            && self.holds.is_none()
            && mouse.buttons.just_pressed(MouseButton::Left)
        {
            self.holds =
                take_hold(draft, at, mouse.game.play.clock).map(|grip| Hold::Dragged(grip, Some(at)));
            draft.grab();
        }

        let is_put_down = match self.holds {
            None => true,
            Some(_) if press.cancels() => {
                draft.put_back();
                true
            }
            Some(Hold::Dragged(grip, start)) => {
                if let Some(at) = moved.filter(|at| start.is_none_or(|start| start.distance(*at) > SLACK)) {
                    self.holds = Some(Hold::Dragged(grip, None));
                    self.drag(draft, grip, at);
                }
                !mouse.buttons.pressed(MouseButton::Left)
            }
            Some(Hold::Carried) => {
                let is_clicked =
                    mouse.buttons.just_released(MouseButton::Left) && pointer.is_some_and(|at| on_court(&at));
                if let Some((direction, piece)) = press.direction().zip(draft.piece()) {
                    let step =
                        direction.as_vec2() * Vec2::new(1.0, -1.0) * if self.off_grid { FINE } else { GRID };
                    self.place(draft, vector(piece.at) + step);
                } else if let Some(at) = moved.or(pointer.filter(|_| is_clicked)).filter(on_court) {
                    self.place(draft, at);
                }
                is_clicked || press.confirms()
            }
        };
        if is_put_down {
            self.let_go(draft);
        }
    }
}
