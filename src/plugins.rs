//! The plugins that put the game together.

use bevy::app::PluginGroupBuilder;
use bevy::prelude::*;

use crate::input::ControlsPlugin;
use crate::{
    Player, clip, computer, game, input, lab, platform, replay, screens, session, settings, start_match,
    storage, ui, view, workshop,
};

/// The whole game without graphics or sound: pacing, rules, Rapier, computer players, settings and replays.
/// Add it after `MinimalPlugins` or `DefaultPlugins`; it adds any other plugins that it needs.
///
/// It begins with a match between two computers. [`start_match`] begins another.
#[derive(Debug, Default)]
pub struct PongPlugin;

impl Plugin for PongPlugin {
    fn build(&self, app: &mut App) {
        app.add_plugins((game::plugin, computer::plugin, replay::plugin, settings::plugin, storage::plugin));
        start_match(app.world_mut(), 0, [Player::Normal; 2]);
    }
}

/// The whole windowed game, as the `pong` program runs it: [`PongPlugin`], [`ControlsPlugin`], the
/// mouse, graphics, sound, menus and online play. Add it after `DefaultPlugins`, or after
/// `MinimalPlugins` to test it with no window.
///
/// It begins on the title screen, and shows any match or replay that you start. It reads and writes none of
/// the user's files. To override the default settings, insert [`Settings`](crate::Settings) first.
#[derive(Debug, Default)]
pub struct DesktopPlugins;

impl PluginGroup for DesktopPlugins {
    fn build(self) -> PluginGroupBuilder {
        PluginGroupBuilder::start::<Self>().add(PongPlugin).add(ControlsPlugin).add(interface_plugin)
    }
}

/// Adds everything that the player sees and hears, and the Bevy plugins for it that `MinimalPlugins` lacks.
fn interface_plugin(app: &mut App) {
    if !app.is_plugin_added::<AssetPlugin>() {
        app.add_plugins(AssetPlugin::default()).init_asset::<Image>();
    }
    if !app.is_plugin_added::<WindowPlugin>() {
        app.add_plugins(WindowPlugin::default());
    }
    if !app.is_plugin_added::<bevy::state::app::StatesPlugin>() {
        app.add_plugins(bevy::state::app::StatesPlugin);
    }
    app.add_plugins((
        ui::plugin,
        input::pointing_plugin,
        settings::saving_plugin,
        platform::plugin,
        view::plugin,
        lab::plugin,
        session::plugin,
        clip::plugin,
        workshop::plugin,
        #[cfg(not(target_arch = "wasm32"))]
        crate::online::plugin,
        screens::plugin,
    ));
}
