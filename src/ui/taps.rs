//! Turns taps on a touch screen into menu presses, and places the pause button that a match shows for touch.

use std::collections::HashMap;

use bevy::input::touch::TouchPhase;
use bevy::prelude::*;
use bevy::window::PrimaryWindow;

use super::presses::{ClickTarget, Device, Intent, Press, Presses};
use super::{CANVAS, Layout, Menu, on_canvas};

/// A finger that moves further than this is dragging, not tapping. In logical pixels.
pub(crate) const TAP_DISTANCE: f32 = 10.0;

/// The part of the canvas in which a tap pauses a match. It is right of the court, below a rival's portrait.
pub(super) const PAUSE_BUTTON: Rect = Rect { min: Vec2::new(1180.0, 100.0), max: Vec2::new(CANVAS.x, 200.0) };

/// A value's left arrow is narrower than a finger, so a tap this far to either side counts too. In canvas
/// units.
const ARROW_MARGIN: f32 = 30.0;

/// Whether `position`, in logical pixels of the window, is on the pause button.
pub(crate) fn is_on_pause_button(window: &Window, position: Vec2) -> bool {
    PAUSE_BUTTON.contains(on_canvas(window, position))
}

/// A tap acts when the finger lifts, because only then does a browser allow sound, downloads or copying. It
/// must end on what it began on, so a finger that is still down when a match ends presses nothing.
pub(super) fn read_taps(
    mut touches: MessageReader<TouchInput>,
    window: Single<&Window, With<PrimaryWindow>>,
    menu: Res<Menu>,
    targets: Query<(&ClickTarget, &ComputedNode, &UiGlobalTransform)>,
    mut presses: ResMut<Presses>,
    mut fingers: Local<HashMap<u64, (Intent, Vec2)>>,
) {
    let intent_at = |position: Vec2| {
        if menu.page.layout == Layout::Hidden && is_on_pause_button(&window, position) {
            return Intent::Back;
        }
        let is_touched = |&(target, node, transform): &(&ClickTarget, &ComputedNode, &UiGlobalTransform)| {
            let margin = if target.step < 0 { ARROW_MARGIN / node.inverse_scale_factor } else { 0.0 };
            let size = node.size + 2.0 * Vec2::new(margin, margin / 4.0);
            Rect::from_center_size(transform.translation, size).contains(position * window.scale_factor())
        };
        let touched = targets.iter().filter(is_touched).map(|(target, ..)| *target);
        touched.min_by_key(|target| target.step).map_or(Intent::ClickOutside, Intent::Click)
    };
    for touch in touches.read() {
        let intent = match touch.phase {
            TouchPhase::Started => {
                let intent = intent_at(touch.position);
                fingers.insert(touch.id, (intent, touch.position));
                // A player can read a row's help by touching the row and sliding off it.
                if let Intent::Click(target) = intent { Some(Intent::Hover(target.row)) } else { None }
            }
            TouchPhase::Moved => continue,
            TouchPhase::Ended => fingers.remove(&touch.id).and_then(|(intent, start)| {
                let is_drag = intent == Intent::ClickOutside && start.distance(touch.position) > TAP_DISTANCE;
                (intent == intent_at(touch.position) && !is_drag).then_some(intent)
            }),
            TouchPhase::Canceled => fingers.remove(&touch.id).and(None),
        };
        // A press with no intent only tells the menus which device is in use.
        presses.push(Press { intent, device: Device::Touch, ..default() });
    }
}
