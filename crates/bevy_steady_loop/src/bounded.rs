//! A whole number that carries its limits in its type.

use std::fmt;

use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

/// A whole number from `MIN` to `MAX`, both included.
#[derive(Reflect, Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[reflect(opaque, Debug, Clone, PartialEq)]
#[serde(try_from = "u16", into = "u16")]
pub struct Bounded<const MIN: u16, const MAX: u16>(u16);

/// The error for a number outside the limits of a [`Bounded`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{value} is not from {min} to {max}")]
pub struct OutOfRange {
    value: u16,
    min: u16,
    max: u16,
}

impl<const MIN: u16, const MAX: u16> Bounded<MIN, MAX> {
    /// The allowed number that is nearest to `value`.
    pub fn clamped(value: u16) -> Self {
        Self(value.clamp(MIN, MAX))
    }

    /// The value as a plain integer.
    pub fn get(self) -> u16 {
        self.0
    }
}

impl<const MIN: u16, const MAX: u16> TryFrom<u16> for Bounded<MIN, MAX> {
    type Error = OutOfRange;

    fn try_from(value: u16) -> Result<Self, OutOfRange> {
        let (min, max) = (MIN, MAX);
        let inside = (min..=max).contains(&value);
        inside.then_some(Self(value)).ok_or(OutOfRange { value, min, max })
    }
}

impl<const MIN: u16, const MAX: u16> From<Bounded<MIN, MAX>> for u16 {
    fn from(bounded: Bounded<MIN, MAX>) -> Self {
        bounded.0
    }
}

impl<const MIN: u16, const MAX: u16> fmt::Display for Bounded<MIN, MAX> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
