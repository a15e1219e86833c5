//! Draws the score and the captions around the court.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::art::{RoundedBox, SpriteParts, paint, sprite_transform};
use super::cues::DrawnMatch;
use super::effects::EffectTimers;
use super::rivals::RivalReactions;
use super::{Appearance, HudState, Scene, ViewSystems};
use crate::game::{COURT, Match, OWN_NAME, Phase, Rules, Side};
use crate::settings::Settings;
use crate::ui::{BlockText, SMALL_FONT, Theme, canvas, set_text, text};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_hud)
        .add_systems(Update, (update_hud_text, update_footer, update_prompt).in_set(ViewSystems));
}

/// The rally's length is shown once it has this many hits.
const MIN_SHOWN_RALLY: u32 = 4;

/// If more points than this are needed to win, the row of pips (small dots) under the score is hidden.
const MAX_PIPS: u32 = 11;

/// A HUD item in block lettering. It is a sprite in the world, so that the ball can pass in front of it.
#[derive(Component, Clone, Copy)]
enum HudText {
    Score(Side),
    /// A row with one pip for each point needed to win. Points already won are larger.
    Pips(Side),
    Name(Side),
    MatchPoint(Side),
    /// Brief feedback, such as "too early".
    Callout(Side),
    /// The line above the court: the rally's length, the winning score, a drill's headline or "slow motion".
    Headline,
    /// Large text in the middle of the court, such as the countdown or "match point".
    Banner,
}

/// Marks the backing plate of a HUD text, which keeps the net and the pieces from showing through that text.
#[derive(Component)]
#[relationship(relationship_target = OnPlate)]
struct PlateOf(Entity);

#[derive(Component)]
#[relationship_target(relationship = PlateOf)]
struct OnPlate(Entity);

#[derive(Component)]
struct Footer;

#[derive(Component)]
struct Prompt;

fn spawn_hud(mut commands: Commands) {
    let items_for_side = |side| {
        [(HudText::Score(side), 21.0), (HudText::Pips(side), 6.0), (HudText::Name(side), 6.0)]
            .into_iter()
            .chain([(HudText::MatchPoint(side), 6.0), (HudText::Callout(side), 9.0)])
    };
    for (item, block) in Side::ALL
        .into_iter()
        .flat_map(items_for_side)
        .chain([(HudText::Headline, 6.0), (HudText::Banner, 15.0)])
    {
        let entity = commands.spawn((item, BlockText::new("", block), Sprite::default())).id();
        if matches!(item, HudText::MatchPoint(_) | HudText::Callout(_) | HudText::Banner) {
            commands.spawn((PlateOf(entity), RoundedBox::default()));
        }
    }
    let footer = Node {
        position_type: PositionType::Absolute,
        bottom: px(0),
        height: px(26),
        align_items: AlignItems::Center,
        ..default()
    };
    let label = (Footer, text("", SMALL_FONT, Color::NONE), TextLayout::justify(Justify::Center));
    let prompt = Node { position_type: PositionType::Absolute, top: px(74), max_width: px(590), ..default() };
    let prompt = (Prompt, prompt, text("", 26.0, Color::NONE), TextLayout::justify(Justify::Center));
    commands.spawn((canvas(), children![(footer, children![label]), prompt]));
}

/// The state that the HUD shows.
#[derive(SystemParam)]
pub(super) struct HudData<'w> {
    drawn_match: Res<'w, DrawnMatch>,
    /// The latest simulated state, which can be ahead of `drawn_match`.
    live: Res<'w, Match>,
    pub(super) rules: Res<'w, Rules>,
    pub(super) settings: Res<'w, Settings>,
    hud_state: Res<'w, HudState>,
    scene: Res<'w, Scene>,
    reactions: Res<'w, RivalReactions>,
}

impl HudData<'_> {
    /// The countdown's number (3, 2 or 1) when resuming from a pause, or before the first serve. The wait
    /// before later serves is too short for a countdown.
    pub(super) fn countdown(&self) -> Option<u32> {
        let share = self.hud_state.resuming.or(match self.live.phase {
            Phase::Countdown { seconds_left, .. }
                if self.live.points_played() == 0 && !self.live.play.released =>
            {
                Some(seconds_left / self.rules.tuning.first_countdown)
            }
            _ => None,
        });
        share.map(|share| (3.0 * share).ceil().max(1.0) as u32).filter(|_| self.hud_state.banner.is_none())
    }

    fn banner(&self, appearance: &Appearance) -> String {
        let serving = matches!(self.live.phase, Phase::Countdown { .. }) && self.drawn_match.is_up_to_date();
        match self.countdown() {
            Some(count) => count.to_string(),
            None if self.hud_state.banner.is_some() => self.hud_state.banner.clone().unwrap_or_default(),
            None if serving && self.live.play.released => "new serve".into(),
            None if serving && appearance.match_point.contains(&true) => "match point".into(),
            None => String::new(),
        }
    }

    /// The number shown for `side`. Against a wall, the player's side shows the rally's length or the drill's
    /// score, and the wall's side shows the best so far.
    fn score(&self, side: Side) -> u32 {
        match self.rules.wall {
            Some(wall) if let Some(drill) = &self.hud_state.drill => {
                if wall == side {
                    drill.best
                } else {
                    drill.score
                }
            }
            Some(wall) if wall == side => {
                self.drawn_match.longest_rally.max(self.settings.best_rally.get().into())
            }
            Some(_) => self.drawn_match.rally,
            None => self.drawn_match.score[side],
        }
    }

    fn name(&self, side: Side) -> &str {
        match self.hud_state.names[side].as_str() {
            OWN_NAME if self.hud_state.is_for_others && self.settings.name.is_empty() => "player",
            OWN_NAME if self.hud_state.is_for_others => &self.settings.name,
            name => name,
        }
    }

    /// The score that wins the match, which rises at deuce.
    fn target(&self) -> u32 {
        self.rules.winning_score(self.drawn_match.score[0].min(self.drawn_match.score[1]))
    }

    /// The side's row of pips, as a block pattern for `BlockText`.
    fn pips(&self, side: Side) -> String {
        let count = if self.rules.wall.is_none() && self.target() <= MAX_PIPS { self.target() } else { 0 };
        let row = |unwon| {
            (0..count)
                .map(|pip| if pip < self.score(side) { "###" } else { unwon })
                .collect::<Vec<_>>()
                .join(".")
        };
        ["...", ".#.", "..."].map(row).join("\n")
    }

    fn headline(&self) -> String {
        match self.rules.wall {
            _ if self.scene.is_in_slow_motion() => "slow motion".into(),
            Some(_) => self.hud_state.drill.as_ref().map(|drill| drill.headline.clone()).unwrap_or_default(),
            None if self.drawn_match.rally >= MIN_SHOWN_RALLY => format!("rally {}", self.drawn_match.rally),
            None => format!("first to {}", self.target()),
        }
    }
}

fn update_hud_text(
    data: HudData,
    theme: Res<Theme>,
    appearance: Res<Appearance>,
    timers: Res<EffectTimers>,
    mut items: Query<(&HudText, &mut BlockText, SpriteParts, Option<&OnPlate>)>,
    mut plates: Query<(&mut RoundedBox, SpriteParts), Without<HudText>>,
) {
    let (banner, above) = (data.banner(&appearance), COURT.y / 2.0 + 48.0);
    let shown = |color: Color| if appearance.show_hud { color } else { Color::NONE };

    for (&item, mut lettering, sprite_parts, plate) in &mut items {
        let mut scale = 1.0;
        let (message, color, at) = match item {
            HudText::Score(side) => {
                scale += 0.3 * timers.score_pop(side);
                let color = appearance
                    .floor
                    .mix(&appearance.sides[side], theme.score.lerp(1.0, timers.goal_glow(side)));
                (data.score(side).to_string(), color, Vec2::new(side.sign() * 540.0, 340.0))
            }
            HudText::Pips(side) => (
                data.pips(side),
                appearance.floor.mix(&appearance.sides[side], theme.score),
                Vec2::new(side.sign() * 540.0, 255.0),
            ),
            HudText::Name(side) => {
                let name = if data.reactions.shown[side].1.is_empty() { data.name(side) } else { "" };
                (name.into(), appearance.sides[side], Vec2::new(side.sign() * 540.0, above))
            }
            HudText::MatchPoint(side) => {
                let message =
                    if appearance.match_point[side] && banner.is_empty() { "match point" } else { "" };
                (message.into(), theme.hot, Vec2::new(side.sign() * 540.0, 205.0))
            }
            HudText::Callout(side) => {
                let (message, opacity) = timers.callout(side);
                (message.into(), theme.ink.with_alpha(opacity), Vec2::new(side.sign() * 480.0, -370.0))
            }
            HudText::Headline => {
                scale += if appearance.reduced_motion { 0.0 } else { 0.5 * appearance.heat };
                (data.headline(), theme.dim.mix(&theme.hot, appearance.heat), Vec2::Y * above)
            }
            HudText::Banner => (banner.clone(), theme.ink, Vec2::Y * 175.0),
        };
        let color = if message.trim().is_empty() { Color::NONE } else { shown(color) };
        let z = if matches!(item, HudText::Score(_) | HudText::Pips(_)) { -3.8 } else { -2.0 };
        lettering.reborrow().map_unchanged(|lettering| &mut lettering.text).set_if_neq(message);
        if let Some((mut rounded_box, sprite_parts)) = plate.and_then(|plate| plates.get_mut(plate.0).ok()) {
            if lettering.is_changed() || theme.is_changed() {
                let size = lettering.size() + 3.0 * lettering.block;
                *rounded_box = RoundedBox { size, radius: lettering.block * theme.corner, ..default() };
            }
            paint(
                sprite_parts,
                theme.background.with_alpha(color.alpha()),
                sprite_transform(at, z - 0.1, Vec2::ONE),
            );
        }
        paint(sprite_parts, color, sprite_transform(at, z, Vec2::splat(scale)));
    }
}

fn update_prompt(
    hud_state: Res<HudState>,
    theme: Res<Theme>,
    appearance: Res<Appearance>,
    prompt: Single<(&mut Text, &mut TextColor, &mut BackgroundColor), With<Prompt>>,
) {
    let (mut message, mut color, mut background) = prompt.into_inner();
    // The background dims the net and the pieces, but lets the ball show.
    background.set_if_neq(BackgroundColor(appearance.floor.with_alpha(0.85)));
    set_text(&mut message, if appearance.show_hud { &hud_state.prompt } else { "" });
    color.set_if_neq(TextColor(if hud_state.is_praise { theme.gold } else { theme.ink }));
}

fn update_footer(
    hud_state: Res<HudState>,
    theme: Res<Theme>,
    appearance: Res<Appearance>,
    footer: Single<(&mut Text, &mut TextColor), With<Footer>>,
) {
    let (mut message, mut color) = footer.into_inner();
    set_text(&mut message, if appearance.show_hud { &hud_state.footer } else { "" });
    color.set_if_neq(TextColor(theme.dim.mix(&theme.ink, 0.5)));
}
