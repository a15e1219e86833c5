//! The two ends of the court.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

/// An end of the court. It indexes any `[left, right]` pair.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Side {
    /// Negative x.
    Left,
    /// Positive x.
    Right,
}

impl Side {
    pub(crate) const ALL: [Self; 2] = [Self::Left, Self::Right];

    /// The other end.
    #[must_use]
    pub fn opposite(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
        }
    }

    /// `Left` if `x`, a position or a velocity, is negative. Otherwise `Right`.
    pub(crate) fn toward(x: f32) -> Self {
        if x < 0.0 { Self::Left } else { Self::Right }
    }

    pub(crate) fn sign(self) -> f32 {
        [-1.0, 1.0][self]
    }

    pub(crate) fn name(self) -> &'static str {
        self.into()
    }
}

impl<T> Index<Side> for [T; 2] {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        &self[side as usize]
    }
}

impl<T> IndexMut<Side> for [T; 2] {
    fn index_mut(&mut self, side: Side) -> &mut T {
        &mut self[side as usize]
    }
}
