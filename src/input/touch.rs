//! Touch controls for a match: a drag steers, and a tap smashes.
//!
//! Each half of the window belongs to its side. A person who plays alone gets both halves.

use std::collections::HashMap;

use bevy::input::touch::TouchPhase;
use bevy::prelude::*;
use bevy::window::PrimaryWindow;

use super::DeviceSystems;
use super::devices::PendingSmashes;
use super::pointer::{TouchPointers, court_height};
use crate::game::{Players, Side};
use crate::ui::{Layout, Menu, TAP_DISTANCE, is_on_pause_button};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(PreUpdate, follow_fingers.in_set(DeviceSystems));
}

/// A finger that stays down for longer than this is resting, not tapping.
const MAX_TAP_SECONDS: f32 = 0.3;

struct Finger {
    side: Side,
    state: FingerState,
}

enum FingerState {
    /// The finger has not moved far from where it landed, so it may still be a tap.
    Undecided {
        position: Vec2,
        landed_at: f32,
    },
    Steering,
    /// The finger smashed as it landed. It steers if it becomes its side's only finger and moves.
    Smashed,
}

fn follow_fingers(
    mut touches: MessageReader<TouchInput>,
    window: Single<&Window, With<PrimaryWindow>>,
    context: MatchContext,
    mut pointers: ResMut<TouchPointers>,
    mut smashes: ResMut<PendingSmashes>,
    mut fingers: Local<HashMap<u64, Finger>>,
) {
    let is_playing = context.menu.page.layout == Layout::Hidden;
    let now = context.time.elapsed_secs();
    let mut heights = [None; 2];
    for touch in touches.read() {
        let others = |fingers: &HashMap<u64, Finger>, side| {
            fingers.iter().any(|(&id, finger)| id != touch.id && finger.side == side)
        };
        match touch.phase {
            TouchPhase::Started if is_on_pause_button(&window, touch.position) => {}
            TouchPhase::Started => {
                let half = if touch.position.x < window.width() / 2.0 { Side::Left } else { Side::Right };
                let side = context.players.lone_human().unwrap_or(half);
                // A second finger cannot be the start of a drag, so its smash need not wait for it to lift.
                let state = if others(&fingers, side) {
                    smashes.0[side] |= is_playing;
                    FingerState::Smashed
                } else {
                    // A tap that began on a menu must not smash when it ends.
                    let landed_at = if is_playing { now } else { f32::NEG_INFINITY };
                    FingerState::Undecided { position: touch.position, landed_at }
                };
                fingers.insert(touch.id, Finger { side, state });
            }
            TouchPhase::Moved => {
                let is_alone = fingers.get(&touch.id).is_some_and(|finger| !others(&fingers, finger.side));
                let Some(finger) = fingers.get_mut(&touch.id) else { continue };
                let steers = match finger.state {
                    FingerState::Undecided { position, .. } => {
                        position.distance(touch.position) > TAP_DISTANCE
                    }
                    FingerState::Steering => true,
                    FingerState::Smashed => is_alone,
                };
                if steers {
                    finger.state = FingerState::Steering;
                    heights[finger.side] = Some(court_height(&window, touch.position));
                }
            }
            TouchPhase::Ended => {
                if let Some(Finger { side, state: FingerState::Undecided { landed_at, .. } }) =
                    fingers.remove(&touch.id)
                {
                    smashes.0[side] |= is_playing && now - landed_at <= MAX_TAP_SECONDS;
                }
            }
            TouchPhase::Canceled => _ = fingers.remove(&touch.id),
        }
    }
    for (pointer, height) in pointers.0.iter_mut().zip(heights) {
        if is_playing { pointer.follow(height) } else { pointer.release() }
    }
}

#[derive(bevy::ecs::system::SystemParam)]
struct MatchContext<'w> {
    menu: Res<'w, Menu>,
    players: Res<'w, Players>,
    time: Res<'w, Time<Real>>,
}
