//! Integration with what the game runs on. `desktop/` and `web/` export the same names, so the rest of the game
//! needs no `cfg`.

#[cfg(not(target_arch = "wasm32"))]
mod desktop;
mod rumble;
#[cfg(target_arch = "wasm32")]
mod web;

#[cfg(not(target_arch = "wasm32"))]
pub(crate) use desktop::*;
#[cfg(target_arch = "wasm32")]
pub use web::*;

/// Whether the game runs in a browser. Menus use this to leave out what a browser cannot do.
pub(crate) const IS_BROWSER: bool = cfg!(target_arch = "wasm32");

pub(crate) fn plugin(app: &mut bevy::app::App) {
    app.add_plugins((host_plugin, rumble::plugin));
}
