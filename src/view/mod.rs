//! Draws a match and plays its sounds. The view reads the game's state and never writes it.

mod appearance;
mod art;
mod camera;
mod court;
mod cues;
mod effects;
mod floor;
mod guides;
mod hud;
mod meters;
mod palette;
mod pieces;
mod rivals;
mod scene;
mod shapes;
mod sound;
mod surfaces;
mod target;
mod thumbnail;
mod trail;

#[cfg(test)]
mod tests;

use bevy::prelude::*;

pub(crate) use camera::camera;
pub(crate) use cues::Cue;
pub(crate) use guides::Guides;
pub(crate) use scene::Scene;
pub(crate) use sound::PlaySound;
pub(crate) use thumbnail::thumbnail;

use crate::ui::MenuSystems;
use appearance::{Appearance, ViewSystems, update_appearance};
pub(crate) use appearance::{DrillHud, HudState};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<HudState>()
        .init_resource::<Appearance>()
        .add_observer(appearance::reset_hud)
        .add_observer(|_: On<crate::game::Restored>, mut appearance: ResMut<Appearance>| {
            appearance.heat = 0.0
        })
        .add_systems(Update, update_appearance.after(MenuSystems).before(ViewSystems))
        .add_plugins((
            art::plugin,
            camera::plugin,
            cues::plugin,
            scene::plugin,
            (floor::plugin, court::plugin, pieces::plugin, guides::plugin),
            shapes::plugin,
            trail::plugin,
            effects::plugin,
            (hud::plugin, meters::plugin, rivals::plugin, target::plugin),
            sound::plugin,
        ));
}
