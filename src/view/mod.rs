//! The sight and sound of a match. It reads the game, and never writes it.

mod art;
mod camera;
mod court;
mod cues;
mod effects;
mod floor;
mod guides;
mod hud;
mod light;
mod meters;
mod palette;
mod pieces;
mod rivals;
mod scene;
mod shapes;
mod sound;
mod surfaces;
mod target;
mod trail;

#[cfg(test)]
mod tests;

use bevy::prelude::*;

pub(crate) use camera::camera;
pub(crate) use cues::Cue;
pub(crate) use guides::Guides;
pub(crate) use scene::Scene;
pub(crate) use sound::PlaySound;

use crate::ui::MenuSystems;
pub(crate) use light::{Drilled, Stage};
use light::{Light, ViewSystems, set_light};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Stage>()
        .init_resource::<Light>()
        .add_observer(light::set_stage)
        .add_observer(|_: On<crate::game::Restored>, mut light: ResMut<Light>| light.heat = 0.0)
        .add_systems(Update, set_light.after(MenuSystems).before(ViewSystems))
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
