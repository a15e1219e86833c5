//! The queue of one device's button events.

use std::collections::VecDeque;
use std::hash::Hash;

use bevy::platform::collections::HashSet;
use bevy::prelude::*;

/// A change to one button.
#[derive(Clone, Copy, PartialEq)]
enum Change {
    Press,
    Release,
    /// The button is down, but the press is not reported, because the app cleared it or was paused.
    SilentPress,
    /// The button is up, but the release is not reported.
    SilentRelease,
}

/// Button changes that no tick has seen yet, and the button state that ticks see.
pub(super) struct ButtonQueue<T: Clone + Eq + Hash + Send + Sync + 'static> {
    /// The state after the latest tick. While a tick runs, this holds the frame's state instead.
    swapped_out: ButtonInput<T>,
    changes: VecDeque<(T, Change)>,
    /// The buttons that will be down once every queued change has been applied.
    held: HashSet<T>,
}

impl<T: Clone + Eq + Hash + Send + Sync + 'static> Default for ButtonQueue<T> {
    fn default() -> Self {
        Self { swapped_out: default(), changes: default(), held: default() }
    }
}

impl<T: Clone + Eq + Hash + Send + Sync + 'static> ButtonQueue<T> {
    /// Queues one frame's changes. `frame` decides which buttons were pressed, so that the app can hide or
    /// inject a press. `presses` lists each press that the device sent, which reveals a double tap within the
    /// frame.
    pub(super) fn collect(&mut self, frame: &ButtonInput<T>, presses: &[T]) {
        for button in frame.get_just_pressed() {
            let count = presses.iter().filter(|&pressed| pressed == button).count();
            for _ in 0..count.max(1) {
                if !self.held.insert(button.clone()) {
                    self.changes.push_back((button.clone(), Change::Release));
                }
                self.changes.push_back((button.clone(), Change::Press));
            }
        }
        for button in self.held.extract_if(|button| !frame.pressed(button.clone())) {
            let is_reported = frame.just_released(button.clone());
            if !is_reported {
                // The app has reset the button, as a menu does with a press that it has used.
                self.changes.retain(|(queued, _)| *queued != button);
            }
            self.changes
                .push_back((button, if is_reported { Change::Release } else { Change::SilentRelease }));
        }
        for button in frame.get_pressed() {
            if self.held.insert(button.clone()) {
                self.changes.push_back((button.clone(), Change::SilentPress));
            }
        }
    }

    /// Applies every queued change now, so that ticks see which buttons are down but get no events.
    pub(super) fn drop_events(&mut self) {
        for (button, change) in self.changes.drain(..) {
            match change {
                Change::Press | Change::SilentPress => self.swapped_out.press(button),
                Change::Release | Change::SilentRelease => self.swapped_out.release(button),
            }
        }
    }

    /// Replaces the frame's `input` with the tick's, and applies the queued changes if `delivers` is set.
    /// Returns whether any change was applied.
    ///
    /// A press is the last change to its button in a tick. So even the shortest tap counts as `pressed` for
    /// one tick, and a second tap waits for the next tick.
    pub(super) fn swap_in(&mut self, input: &mut ButtonInput<T>, delivers: bool) -> bool {
        std::mem::swap(input, &mut self.swapped_out);
        input.clear();
        let queued = self.changes.len();
        self.changes.retain(|(button, change)| {
            if !delivers || input.just_pressed(button.clone()) {
                return true;
            }
            match change {
                Change::Press => input.press(button.clone()),
                Change::Release => input.release(button.clone()),
                Change::SilentPress => {
                    input.press(button.clone());
                    input.clear_just_pressed(button.clone());
                }
                Change::SilentRelease => input.reset(button.clone()),
            }
            false
        });
        self.changes.len() < queued
    }

    /// Puts the frame's state back into `input`.
    pub(super) fn swap_out(&mut self, input: &mut ButtonInput<T>) {
        std::mem::swap(input, &mut self.swapped_out);
    }
}
