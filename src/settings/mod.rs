//! The [`Settings`] resource, its limits and its file.
//!
//! Other modules have small resources of their own, and [`apply`] copies the settings into them.

mod apply;
mod fields;
mod file;
mod resource;
mod saving;
mod value;

#[cfg(test)]
mod tests;

use bevy::prelude::*;

pub(crate) use apply::{SettingsSystems, adopt_timestep};
pub(crate) use fields::{FIELDS, Field, Role, Table};
pub(crate) use file::{load, load_or_default, to_toml};
pub(crate) use saving::{SettingsFile, plugin as saving_plugin};
pub(crate) use value::{Named, Value, named};

pub use resource::Settings;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Settings>().add_plugins(apply::plugin);
}
