//! How this frame looks, and what the screens ask to be shown around the match.

use super::Scene;
use super::cues::Seen;
use super::palette::Colors;
use crate::content::Rival;
use crate::game::{MatchBegan, MatchMode, Rules, Side};
use crate::settings::Settings;
use crate::ui::{Layout, Menu, Theme};
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

/// The hits at which the court is at its hottest.
pub(super) const HOTTEST_RALLY: f32 = 14.0;

/// The heat follows the rally within about this many seconds.
pub(super) const HEAT_SECONDS: f32 = 0.45;

#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct ViewSystems;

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
    /// Set it, and it is shown once on that side.
    pub(crate) call: Option<(Side, &'static str)>,
    pub(crate) drill: Option<Drilled>,
}

/// What a drill shows in place of a match's score.
pub(crate) struct Drilled {
    pub(crate) headline: String,
    pub(crate) score: u32,
    pub(crate) best: u32,
    /// The middle of its target, and the heights of that and of its bullseye.
    pub(crate) target: f32,
    pub(crate) heights: [f32; 2],
}

pub(super) fn set_stage(start: On<MatchBegan>, mut stage: ResMut<Stage>) {
    let names = start.names.clone();
    *stage = Stage { rivals: names.each_ref().map(|name| Rival::named(name)), names, ..default() };
}

/// How this frame looks, worked out once for all that draws it.
#[derive(Resource, Default)]
pub(super) struct Light {
    /// The court is not drawn at all.
    pub(super) hidden: bool,
    /// How much of it a menu in front shuts out.
    pub(super) veil: f32,
    /// The score and the captions, which a menu replaces.
    pub(super) markings: bool,
    /// Motion is reduced.
    pub(super) still: bool,
    /// From 0 at the serve to 1 in a long rally.
    pub(super) heat: f32,
    /// Whether each side wins with the next point.
    pub(super) match_point: [bool; 2],
    pub(super) colors: Colors,
    /// With the heat in it.
    pub(super) floor: Color,
    pub(super) sides: [Color; 2],
}

#[derive(SystemParam)]
pub(super) struct Shown<'w> {
    pub(super) mode: Res<'w, MatchMode>,
    pub(super) rules: Res<'w, Rules>,
    pub(super) seen: Res<'w, Seen>,
    pub(super) scene: Res<'w, Scene>,
}

pub(super) fn set_light(
    Shown { mode, rules, seen, scene }: Shown,
    menu: Res<Menu>,
    stage: Res<Stage>,
    theme: Res<Theme>,
    settings: Res<Settings>,
    time: Res<Time>,
    mut light: ResMut<Light>,
) {
    let (hidden, layout) = (*mode == MatchMode::Hidden, menu.page.layout);
    let wanted = (seen.rally as f32 / HOTTEST_RALLY).min(1.0);
    // Once it is there it stays exactly, so a steady court costs the renderer nothing.
    let heat = match (wanted - light.heat).abs() < 0.002 {
        true => wanted,
        false => light.heat.lerp(wanted, 1.0 - ops::exp(-time.delta_secs() / HEAT_SECONDS)),
    };
    let colors = Colors::of(rules.layout.look.palette, &theme);
    *light = Light {
        hidden,
        veil: if matches!(layout, Layout::Column | Layout::Grid) { 0.88 } else { 0.0 },
        markings: !hidden && matches!(layout, Layout::Hidden | Layout::Bar),
        still: settings.reduced_motion,
        heat,
        match_point: Side::ALL.map(|side| {
            seen.winner().is_none() && seen.wins_with(1, side, &rules) && !scene.is_playing_again()
        }),
        colors,
        floor: colors.floor.mix(&theme.hot, 0.07 * heat * theme.glow),
        sides: Side::ALL.map(|side| {
            stage.rivals[side].map_or(theme.sides[side], |rival| theme.tinted(rival.color, side as usize))
        }),
    };
}
