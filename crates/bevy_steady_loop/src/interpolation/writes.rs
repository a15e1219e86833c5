//! Carries the app's writes to a drawn `Transform` over to the true pose.
//!
//! `x = 5.0` and `x += 5.0` cannot be told apart afterwards. So a single write places the entity, and a write
//! that follows one in the previous frame moves the entity by as much as it moved the drawn pose. Either way,
//! a wrong guess costs at most one tick's motion.

use bevy::prelude::*;

/// How to treat a value that was also written in the previous frame.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum RepeatedWrites {
    /// Add the difference to the true value.
    Offset,
    /// Replace the true value.
    Place,
}

/// A set of a transform's values. Each axis counts as one value, and so does the whole rotation.
#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub(super) struct Values {
    translation: BVec3,
    pub(super) rotation: bool,
    scale: BVec3,
}

/// What the app has written to an entity's `Transform` since the plugin blended it.
pub(super) struct Writes {
    /// The pose that the plugin wrote.
    pub(super) drawn: Transform,
    /// The pose that the component holds now.
    pub(super) now: Transform,
    /// The values for which a write is an offset.
    pub(super) offsets: Values,
}

impl Writes {
    pub(super) fn written(&self) -> Values {
        Values {
            translation: self.now.translation.cmpne(self.drawn.translation),
            rotation: self.now.rotation != self.drawn.rotation,
            scale: self.now.scale.cmpne(self.drawn.scale),
        }
    }

    /// The axes of the translation along which the entity was placed.
    pub(super) fn placed_axes(&self) -> BVec3 {
        self.written().translation & !self.offsets.translation
    }

    pub(super) fn apply(&self, pose: Transform) -> Transform {
        let (drawn, now) = (self.drawn.rotation, self.now.rotation);
        let rotation = if now == drawn {
            pose.rotation
        } else if self.offsets.rotation && pose.rotation != drawn {
            (now * drawn.inverse() * pose.rotation).normalize()
        } else {
            now
        };
        Transform {
            translation: self.apply_to_point(pose.translation),
            rotation,
            scale: apply_to_axes(pose.scale, self.drawn.scale, self.now.scale, self.offsets.scale),
        }
    }

    pub(super) fn apply_to_point(&self, point: Vec3) -> Vec3 {
        apply_to_axes(point, self.drawn.translation, self.now.translation, self.offsets.translation)
    }
}

fn apply_to_axes(value: Vec3, drawn: Vec3, now: Vec3, offsets: BVec3) -> Vec3 {
    // An axis that ticks do not move takes the written value exactly, with no rounding error.
    let written = Vec3::select(offsets & value.cmpne(drawn), value + (now - drawn), now);
    Vec3::select(now.cmpeq(drawn), value, written)
}
