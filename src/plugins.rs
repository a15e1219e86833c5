//! The plugins that put the game together.

use bevy::prelude::*;

use crate::{game, players, replay, settings};

/// The whole game without its sights and sounds: pacing, rules, computer players, settings and
/// replays. Add it after `MinimalPlugins` or `DefaultPlugins`; it adds what else it needs.
///
/// It begins with a match between two computers. [`start_match`](crate::start_match) begins another.
#[derive(Debug, Default)]
pub struct PongPlugin;

impl Plugin for PongPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((game::plugin, players::plugin, replay::plugin, settings::plugin));
    }
}
