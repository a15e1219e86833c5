//! The sight and sound of a match. It reads the game, and never writes it.

mod art;
mod camera;
mod court;
mod cues;
mod effects;
mod hud;
mod scene;
mod shapes;
mod sound;
mod trail;

#[cfg(test)]
mod tests;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

pub(crate) use cues::Cue;
use cues::Seen;
pub(crate) use scene::Scene;

use crate::game::{Purpose, Rules, Side};
use crate::content::{Rival};
use crate::settings::Settings;
use crate::ui::{Layout, Menu, MenuSystems, Theme};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Stage>()
        .init_resource::<Light>()
        .add_systems(Update, set_light.after(MenuSystems).before(ViewSystems))
        .add_plugins((
            art::plugin,
            camera::plugin,
            cues::plugin,
            scene::plugin,
            court::plugin,
            shapes::plugin,
            trail::plugin,
            effects::plugin,
            hud::plugin,
            sound::plugin,
        ));
}

/// The hits at which the court is at its hottest.
const HOTTEST_RALLY: f32 = 14.0;

/// The heat follows the rally within about this many seconds.
const HEAT_SECONDS: f32 = 0.45;

#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
struct ViewSystems;

/// What the screens ask the view to show around the match.
#[derive(Resource, Default)]
pub(crate) struct Stage {
    /// Over each half of the court.
    pub(crate) names: [String; 2],
    pub(crate) rivals: [Option<&'static Rival>; 2],
    /// Under the court.
    pub(crate) footer: String,
    /// Across the court, in place of anything else there.
    pub(crate) banner: Option<String>,
    /// The share that is left of the countdown after a pause.
    pub(crate) resuming: Option<f32>,
    /// The side that is shown when to smash.
    pub(crate) coached: Option<Side>,
    /// Set it, and it is thrown once.
    pub(crate) confetti: bool,
}

/// How this frame looks, worked out once for all that draws it.
#[derive(Resource, Default)]
struct Light {
    /// The court is not drawn at all.
    hidden: bool,
    /// How much of it a menu in front shuts out.
    veil: f32,
    /// The score and the captions, which a menu replaces.
    markings: bool,
    /// Motion is reduced.
    still: bool,
    /// From 0 at the serve to 1 in a long rally.
    heat: f32,
    /// Whether each side wins with the next point.
    match_point: [bool; 2],
    floor: Color,
    sides: [Color; 2],
}

#[derive(SystemParam)]
struct Shown<'w> {
    purpose: Res<'w, Purpose>,
    rules: Res<'w, Rules>,
    seen: Res<'w, Seen>,
    scene: Res<'w, Scene>,
}

fn set_light(
    Shown { purpose, rules, seen, scene }: Shown,
    menu: Res<Menu>,
    stage: Res<Stage>,
    theme: Res<Theme>,
    settings: Res<Settings>,
    time: Res<Time>,
    mut light: ResMut<Light>,
) {
    let (hidden, layout) = (*purpose == Purpose::Unseen, menu.page.layout);
    let wanted = (seen.rally as f32 / HOTTEST_RALLY).min(1.0);
    // Once it is there it stays exactly, so a steady court costs the renderer nothing.
    let heat = match (wanted - light.heat).abs() < 0.002 {
        true => wanted,
        false => light.heat.lerp(wanted, 1.0 - ops::exp(-time.delta_secs() / HEAT_SECONDS)),
    };
    *light = Light {
        hidden,
        veil: if matches!(layout, Layout::Column | Layout::Grid) { 0.88 } else { 0.0 },
        markings: !hidden && matches!(layout, Layout::Hidden | Layout::Bar),
        still: settings.reduced_motion,
        heat,
        match_point: Side::ALL.map(|side| {
            seen.winner().is_none() && seen.wins_with(1, side, &rules) && !scene.is_playing_again()
        }),
        floor: theme.floor.mix(&theme.hot, 0.07 * heat * theme.glow),
        sides: Side::ALL.map(|side| {
            stage.rivals[side].map_or(theme.sides[side], |rival| theme.tinted(rival.color, side as usize))
        }),
    };
}
