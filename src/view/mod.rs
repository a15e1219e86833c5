//! The sight and sound of a match. It reads the game, and never writes it.

mod camera;
mod cues;
mod effects;
mod hud;
mod rumble;
mod shapes;
mod sound;
mod tone;
mod trail;
mod window;

#[cfg(test)]
mod tests;

use bevy::prelude::*;

pub(crate) use window::primary_window;

use cues::Seen;
use tone::Tone;

use crate::game::{Driver, Match};
use crate::ui::{Layout, Menu, MenuSystems};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Stage>()
        .init_resource::<Light>()
        .configure_sets(Update, ViewSystems.after(MenuSystems))
        .add_systems(Update, set_light.after(MenuSystems).before(ViewSystems))
        .add_plugins((
            window::plugin,
            camera::plugin,
            cues::plugin,
            shapes::plugin,
            trail::plugin,
            effects::plugin,
            hud::plugin,
            sound::plugin,
            rumble::plugin,
        ));
}

#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
struct ViewSystems;

/// What the screens ask the view to show around the match.
#[derive(Resource, Default)]
pub(crate) struct Stage {
    /// Over each half of the court.
    pub(crate) names: [String; 2],
    /// Under the court.
    pub(crate) footer: String,
    /// Across the court, in place of anything else there.
    pub(crate) banner: Option<String>,
}

/// How bright the court is, from 0 to 1. A menu in front of it dims it.
#[derive(Resource, Default, PartialEq)]
struct Light {
    court: f32,
    ball: f32,
    /// The net, the score and the captions, which would run through a menu's text.
    markings: bool,
}

fn set_light(
    driver: Res<Driver>,
    menu: Res<Menu>,
    game: Res<Match>,
    seen: Res<Seen>,
    mut light: ResMut<Light>,
) {
    let court = match menu.page.layout {
        _ if *driver == Driver::Nobody => 0.0,
        Layout::Hidden | Layout::Bar => 1.0,
        Layout::Title => 0.7,
        Layout::Column | Layout::Grid => 0.3,
    };
    // Online, a ball back at the centre would give away a point that is not yet certain.
    let in_play =
        seen.awaits_a_point() || game.points_played() == seen.points_played() && game.winner().is_none();
    let behind_text = court < 1.0 && game.phase != crate::game::Phase::Rally;
    light.set_if_neq(Light {
        court,
        ball: if in_play && !behind_text { court } else { 0.0 },
        markings: court == 1.0,
    });
}

fn visible(shown: bool) -> Visibility {
    if shown { Visibility::Inherited } else { Visibility::Hidden }
}
