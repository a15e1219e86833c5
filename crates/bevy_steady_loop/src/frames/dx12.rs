//! Delays a resize or a present mode change by one frame on DX12, until the image that was acquired early has
//! been presented.
//!
//! Bevy drops a held image when it recreates a swap chain, and DX12 never frees that image's queue slot, so a
//! later frame would block for a second. Other backends must not delay, because a Wayland compositor rejects
//! a frame of the old size.

use bevy::prelude::*;
use bevy::render::camera::ExtractedCamera;
use bevy::render::renderer::RenderAdapterInfo;
use bevy::render::view::window::ExtractedWindows;

use super::renderer::window_of;

pub(super) fn is_dx12(adapter: Res<RenderAdapterInfo>) -> bool {
    adapter.backend == wgpu::Backend::Dx12
}

/// The window whose swap chain will be recreated in the next frame. Only the paced window holds an image
/// early.
#[derive(Resource, Default)]
pub(super) struct Deferral(Option<Entity>);

impl Deferral {
    /// Whether a change is waiting. No image may be acquired early then.
    pub(super) fn is_pending(&self) -> bool {
        self.0.is_some()
    }

    /// Returns whether to recreate the swap chain of `window` in this frame.
    fn recreates(&mut self, window: Entity, has_changed: bool, holds_image: bool) -> bool {
        let was_deferred = self.0.take_if(|deferred| *deferred == window).is_some();
        let defers = has_changed && holds_image && !was_deferred;
        if defers {
            self.0 = Some(window);
        }
        was_deferred || has_changed && !defers
    }
}

pub(super) fn defer_swap_chain_changes(
    mut windows: ResMut<ExtractedWindows>,
    mut cameras: Query<&mut ExtractedCamera>,
    mut deferral: ResMut<Deferral>,
) {
    deferral.0.take_if(|window| !windows.contains_key(window));
    for window in windows.values_mut() {
        let has_changed = window.size_changed || window.present_mode_changed;
        let held = window.swap_chain_texture.as_ref();
        let held_size = held.map(|held| UVec2::new(held.texture.width(), held.texture.height()));
        // Either flag makes Bevy recreate the swap chain with the current size and mode.
        window.size_changed = deferral.recreates(window.entity, has_changed, held_size.is_some());
        window.present_mode_changed &= window.size_changed;
        if let Some(size) = held_size.filter(|_| deferral.0 == Some(window.entity)) {
            for mut camera in &mut cameras {
                if window_of(&camera.target) == Some(window.entity) {
                    camera.viewport.iter_mut().for_each(|viewport| viewport.clamp_to_size(size));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_held_image_is_dropped_and_every_change_is_applied_within_a_frame() {
        // Each bit says whether the window changes in that frame.
        for changes in 0..=u8::MAX {
            let (mut deferral, mut holds_image, mut is_outdated) = (Deferral::default(), true, false);
            for frame in 0..10 {
                let has_changed = u16::from(changes) >> frame & 1 == 1;
                let recreates = deferral.recreates(Entity::PLACEHOLDER, has_changed, holds_image);
                assert!(!(recreates && holds_image), "{changes:08b}: frame {frame} drops an image");
                assert!(
                    recreates || !is_outdated,
                    "{changes:08b}: frame {frame} keeps an old change waiting"
                );
                assert!(
                    !recreates || has_changed || is_outdated,
                    "{changes:08b}: frame {frame} has no change"
                );
                is_outdated = has_changed && !recreates;
                holds_image = !deferral.is_pending();
            }
        }
    }
}
