//! The colours and visibility of this frame, and what the screens ask the HUD to show.

use super::Scene;
use super::cues::DrawnMatch;
use super::palette::Colors;
use crate::content::Rival;
use crate::game::{MatchBegan, MatchMode, Rules, Side};
use crate::settings::Settings;
use crate::ui::{Layout, Menu, Theme};
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

/// The rally length, in hits, at which [`Appearance::heat`] reaches 1.
pub(super) const FULL_HEAT_RALLY: f32 = 14.0;

/// The time constant with which [`Appearance::heat`] follows the rally's length, in seconds.
pub(super) const HEAT_SECONDS: f32 = 0.45;

/// The systems that draw the match and choose its sounds. They run after [`Appearance`] is updated.
#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct ViewSystems;

/// What the screens ask the view to show around the match.
#[derive(Resource, Default)]
pub(crate) struct HudState {
    /// The player's name above each half of the court.
    pub(crate) names: [String; 2],
    /// The rival whose name matches each side's name, if any.
    pub(crate) rivals: [Option<&'static Rival>; 2],
    /// Whether the picture is for other people, as in a clip, so the player is not called "you".
    pub(crate) is_for_others: bool,
    /// The line of text under the court.
    pub(crate) footer: String,
    /// An instruction or a rule, shown at the top of the court.
    pub(crate) prompt: String,
    /// Whether the prompt is praise, which is drawn in gold.
    pub(crate) is_praise: bool,
    /// Whether the smash meters are hidden, because the player has not been taught to smash.
    pub(crate) hides_meters: bool,
    /// Large text across the court, which replaces the countdown and any other banner.
    pub(crate) banner: Option<String>,
    /// During the countdown that follows a pause, the fraction of the countdown that is left.
    pub(crate) resuming: Option<f32>,
    /// The side whose player gets a ring around the ball that shows when to smash.
    pub(crate) smash_hint_side: Option<Side>,
    /// Set this to throw confetti once. The view clears it.
    pub(crate) confetti: bool,
    /// Set this to show a short message once on that side. The view clears it.
    pub(crate) callout: Option<(Side, &'static str)>,
    pub(crate) drill: Option<DrillHud>,
}

/// What a drill shows in place of a match's score.
pub(crate) struct DrillHud {
    pub(crate) headline: String,
    pub(crate) score: u32,
    pub(crate) best: u32,
    /// The y coordinate of the target's centre.
    pub(crate) target: f32,
    /// The heights of the whole target and of its bullseye.
    pub(crate) heights: [f32; 2],
    /// The y coordinate at which the latest ball met the wall, while its verdict is shown.
    pub(crate) impact: Option<f32>,
}

pub(super) fn reset_hud(start: On<MatchBegan>, mut hud_state: ResMut<HudState>) {
    let names = start.names.clone();
    // A person in an online room may have a rival's name.
    let is_online = matches!(start.mode, MatchMode::Online | MatchMode::Spectating);
    let rivals = names.each_ref().map(|name| Rival::named(name).filter(|_| !is_online));
    *hud_state = HudState { rivals, names, ..default() };
}

/// The colours and visibility of this frame, computed once for all the systems that draw.
#[derive(Resource, Default)]
pub(super) struct Appearance {
    /// The court is not drawn at all.
    pub(super) hidden: bool,
    /// The opacity of the sprite that dims the court behind a menu.
    pub(super) menu_dimming: f32,
    /// Whether to draw the score and the captions. Any menu except a bar hides them.
    pub(super) show_hud: bool,
    /// The player has asked for reduced motion.
    pub(super) reduced_motion: bool,
    /// How intense the rally is: 0 at the serve, rising to 1 in a long rally.
    pub(super) heat: f32,
    /// Whether each side wins with the next point. Always false during slow motion.
    pub(super) match_point: [bool; 2],
    pub(super) colors: Colors,
    /// The floor's colour, tinted by `heat`.
    pub(super) floor: Color,
    /// Each side's colour. A rival has a colour of its own.
    pub(super) sides: [Color; 2],
}

/// The resources that describe the match being drawn.
#[derive(SystemParam)]
pub(super) struct MatchSources<'w> {
    pub(super) mode: Res<'w, MatchMode>,
    pub(super) rules: Res<'w, Rules>,
    pub(super) drawn_match: Res<'w, DrawnMatch>,
    pub(super) scene: Res<'w, Scene>,
}

pub(super) fn update_appearance(
    MatchSources { mode, rules, drawn_match, scene }: MatchSources,
    menu: Res<Menu>,
    hud_state: Res<HudState>,
    theme: Res<Theme>,
    settings: Res<Settings>,
    time: Res<Time>,
    mut appearance: ResMut<Appearance>,
) {
    let (hidden, layout) = (*mode == MatchMode::Hidden, menu.page.layout);
    let target_heat = (drawn_match.rally as f32 / FULL_HEAT_RALLY).min(1.0);
    // Snap to the target when close, so that an unchanging court makes no work for the renderer.
    let heat = match (target_heat - appearance.heat).abs() < 0.002 {
        true => target_heat,
        false => appearance.heat.lerp(target_heat, 1.0 - ops::exp(-time.delta_secs() / HEAT_SECONDS)),
    };
    let colors = Colors::of(rules.layout.look.palette, &theme);
    *appearance = Appearance {
        hidden,
        menu_dimming: match layout {
            Layout::Gallery { .. } | Layout::Lesson => 1.0,
            Layout::Column | Layout::Grid => 0.88,
            Layout::Hidden | Layout::Title | Layout::Side | Layout::Bar | Layout::Editor { .. } => 0.0,
        },
        show_hud: !hidden && matches!(layout, Layout::Hidden | Layout::Bar),
        reduced_motion: settings.reduced_motion,
        heat,
        match_point: Side::ALL.map(|side| {
            drawn_match.winner().is_none()
                && drawn_match.wins_with(1, side, &rules)
                && !scene.is_in_slow_motion()
        }),
        colors,
        floor: colors.floor.mix(&theme.hot, 0.07 * heat * theme.glow),
        sides: Side::ALL.map(|side| {
            hud_state.rivals[side].map_or(theme.sides[side], |rival| theme.tinted(rival.color, side as usize))
        }),
    };
}
