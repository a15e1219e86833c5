//! The score and the captions around the court.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::art::{Cut, Painted, paint, posed};
use super::cues::Seen;
use super::effects::Moments;
use super::rivals::Banter;
use super::{Light, Scene, Stage, ViewSystems};
use crate::game::{COURT, Match, Phase, Rules, Side};
use crate::settings::Settings;
use crate::ui::{BlockText, SMALL, Theme, canvas, set_text, text};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_hud)
        .add_systems(Update, (write_figures, write_footer).in_set(ViewSystems));
}

/// A rally is counted aloud from this many hits.
const NOTABLE_RALLY: u32 = 4;

/// A longer match has no row of pips.
const MOST_PIPS: u32 = 11;

/// Block lettering in the world, where the ball passes in front of it.
#[derive(Component, Clone, Copy)]
enum Figure {
    Score(Side),
    /// One for each point that it takes to win.
    Pips(Side),
    Name(Side),
    MatchPoint(Side),
    Call(Side),
    Rally,
    Banner,
}

/// Keeps the net and the pieces from running through a figure.
#[derive(Component)]
#[relationship(relationship_target = OnPlate)]
struct PlateOf(Entity);

#[derive(Component)]
#[relationship_target(relationship = PlateOf)]
struct OnPlate(Entity);

#[derive(Component)]
struct Footer;

fn spawn_hud(mut commands: Commands) {
    let sided = |side| {
        [(Figure::Score(side), 21.0), (Figure::Pips(side), 6.0), (Figure::Name(side), 6.0)]
            .into_iter()
            .chain([(Figure::MatchPoint(side), 6.0), (Figure::Call(side), 9.0)])
    };
    for (figure, block) in
        Side::ALL.into_iter().flat_map(sided).chain([(Figure::Rally, 6.0), (Figure::Banner, 15.0)])
    {
        let words = commands.spawn((figure, BlockText::new("", block), Sprite::default())).id();
        if matches!(figure, Figure::MatchPoint(_) | Figure::Call(_) | Figure::Banner) {
            commands.spawn((PlateOf(words), Cut::default()));
        }
    }
    let footer = Node {
        position_type: PositionType::Absolute,
        bottom: px(0),
        height: px(54),
        align_items: AlignItems::Center,
        ..default()
    };
    let words = (Footer, text("", SMALL, Color::NONE), TextLayout::justify(Justify::Center));
    commands.spawn((canvas(), children![(footer, children![words])]));
}

/// What the figures tell of.
#[derive(SystemParam)]
pub(super) struct Facts<'w> {
    seen: Res<'w, Seen>,
    live: Res<'w, Match>,
    pub(super) rules: Res<'w, Rules>,
    pub(super) settings: Res<'w, Settings>,
    stage: Res<'w, Stage>,
    scene: Res<'w, Scene>,
    banter: Res<'w, Banter>,
}

impl Facts<'_> {
    /// Three, two, one: after a pause, and before the first serve. Later ones come too soon to count.
    pub(super) fn count(&self) -> Option<u32> {
        let share = self.stage.resuming.or(match self.live.phase {
            Phase::Countdown { seconds_left, .. }
                if self.live.points_played() == 0 && !self.live.play.released =>
            {
                Some(seconds_left / self.rules.tuning.first_countdown)
            }
            _ => None,
        });
        share.map(|share| (3.0 * share).ceil().max(1.0) as u32).filter(|_| self.stage.banner.is_none())
    }

    fn banner(&self, light: &Light) -> String {
        let serving = matches!(self.live.phase, Phase::Countdown { .. }) && self.seen.is_current();
        match self.count() {
            Some(count) => count.to_string(),
            None if self.stage.banner.is_some() => self.stage.banner.clone().unwrap_or_default(),
            None if serving && self.live.play.released => "new serve".into(),
            None if serving && light.match_point.contains(&true) => "match point".into(),
            None => String::new(),
        }
    }

    fn score(&self, side: Side) -> u32 {
        match self.rules.wall {
            Some(wall) if let Some(drill) = &self.stage.drill => {
                if wall == side {
                    drill.best
                } else {
                    drill.score
                }
            }
            Some(wall) if wall == side => self.seen.longest_rally.max(self.settings.best_rally.get().into()),
            Some(_) => self.seen.rally,
            None => self.seen.score[side],
        }
    }

    /// The score that wins, which a deuce puts up.
    fn target(&self) -> u32 {
        self.rules.winning_score(self.seen.score[0].min(self.seen.score[1]))
    }

    fn pips(&self, side: Side) -> String {
        let count = if self.rules.wall.is_none() && self.target() <= MOST_PIPS { self.target() } else { 0 };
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
            _ if self.scene.is_playing_again() => "slow motion".into(),
            Some(_) => self.stage.drill.as_ref().map(|drill| drill.headline.clone()).unwrap_or_default(),
            None if self.seen.rally >= NOTABLE_RALLY => format!("rally {}", self.seen.rally),
            None => format!("first to {}", self.target()),
        }
    }
}

fn write_figures(
    facts: Facts,
    theme: Res<Theme>,
    light: Res<Light>,
    moments: Res<Moments>,
    mut figures: Query<(&Figure, &mut BlockText, Painted, Option<&OnPlate>)>,
    mut plates: Query<(&mut Cut, Painted), Without<Figure>>,
) {
    let (banner, above) = (facts.banner(&light), COURT.y / 2.0 + 48.0);
    let shown = |color: Color| if light.markings { color } else { Color::NONE };

    for (&figure, mut lettering, painted, plate) in &mut figures {
        let mut scale = 1.0;
        let (words, color, at) = match figure {
            Figure::Score(side) => {
                scale += 0.3 * moments.scored(side);
                let color = light.floor.mix(&light.sides[side], theme.score.lerp(1.0, moments.washed(side)));
                (facts.score(side).to_string(), color, Vec2::new(side.sign() * 540.0, 340.0))
            }
            Figure::Pips(side) => (
                facts.pips(side),
                light.floor.mix(&light.sides[side], theme.score),
                Vec2::new(side.sign() * 540.0, 255.0),
            ),
            Figure::Name(side) => {
                let name = if facts.banter.shown[side].1.is_empty() { &facts.stage.names[side] } else { "" };
                (name.into(), light.sides[side], Vec2::new(side.sign() * 540.0, above))
            }
            Figure::MatchPoint(side) => {
                let words = if light.match_point[side] && banner.is_empty() { "match point" } else { "" };
                (words.into(), theme.hot, Vec2::new(side.sign() * 540.0, 205.0))
            }
            Figure::Call(side) => {
                let (words, opacity) = moments.call(side);
                (words.into(), theme.ink.with_alpha(opacity), Vec2::new(side.sign() * 480.0, -370.0))
            }
            Figure::Rally => {
                scale += if light.still { 0.0 } else { 0.5 * light.heat };
                (facts.headline(), theme.dim.mix(&theme.hot, light.heat), Vec2::Y * above)
            }
            Figure::Banner => (banner.clone(), theme.ink, Vec2::Y * 175.0),
        };
        let color = if words.trim().is_empty() { Color::NONE } else { shown(color) };
        let z = if matches!(figure, Figure::Score(_) | Figure::Pips(_)) { -3.8 } else { -2.0 };
        lettering.reborrow().map_unchanged(|lettering| &mut lettering.words).set_if_neq(words);
        if let Some((mut cut, painted)) = plate.and_then(|plate| plates.get_mut(plate.0).ok()) {
            if lettering.is_changed() || theme.is_changed() {
                let size = lettering.size() + 3.0 * lettering.block;
                *cut = Cut { size, radius: lettering.block * theme.corner, ..default() };
            }
            paint(painted, theme.background.with_alpha(color.alpha()), posed(at, z - 0.1, Vec2::ONE));
        }
        paint(painted, color, posed(at, z, Vec2::splat(scale)));
    }
}

fn write_footer(
    stage: Res<Stage>,
    theme: Res<Theme>,
    light: Res<Light>,
    footer: Single<(&mut Text, &mut TextColor), With<Footer>>,
) {
    let (mut words, mut color) = footer.into_inner();
    set_text(&mut words, if light.markings { &stage.footer } else { "" });
    color.set_if_neq(TextColor(theme.dim.mix(&theme.ink, 0.5)));
}
