//! The score and the captions around the court.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::sprite::Anchor;

use super::cues::Seen;
use super::effects::Moments;
use super::{Light, Stage, ViewSystems, visible};
use crate::game::{COURT, Match, Phase, Rules, Side};
use crate::settings::Settings;
use crate::ui::{BlockText, SMALL, Theme, canvas, set_text, text};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_hud)
        .add_systems(Update, (write_figures, write_footer).in_set(ViewSystems));
}

/// A rally is counted aloud from this many hits.
const NOTABLE_RALLY: u32 = 4;

/// Block lettering in the world, where the ball passes in front of it.
#[derive(Component, Clone, Copy)]
enum Figure {
    Score(Side),
    Name(Side),
    MatchPoint(Side),
    Rally,
    Banner,
}

/// Keeps the net from running through the banner.
#[derive(Component)]
struct Backdrop;

#[derive(Component)]
struct Footer;

fn spawn_hud(mut commands: Commands) {
    let above = COURT.y / 2.0 + 46.0;
    let mut figure = |figure: Figure, block: f32, x: f32, y: f32| {
        commands.spawn((
            figure,
            BlockText::new("", block),
            Sprite::default(),
            Anchor::CENTER,
            Transform::from_xyz(x, y, -2.0),
        ));
    };
    for side in Side::ALL {
        figure(Figure::Score(side), 27.0, side.sign() * 210.0, 318.0);
        figure(Figure::Name(side), 6.0, side.sign() * 560.0, above);
        figure(Figure::MatchPoint(side), 6.0, side.sign() * 260.0, 198.0);
    }
    figure(Figure::Rally, 6.0, 0.0, above);
    figure(Figure::Banner, 15.0, 0.0, 95.0);
    commands.spawn((Backdrop, Sprite::sized(Vec2::new(20.0, 118.0)), Transform::from_xyz(0.0, 95.0, -2.5)));

    let footer = Node { position_type: PositionType::Absolute, bottom: px(16), ..default() };
    commands.spawn((canvas(), children![(Footer, text("", SMALL, Color::NONE), footer)]));
}

/// Three, two, one, before the first serve only: later ones come too soon to count.
fn countdown(game: &Match, rules: &Rules) -> String {
    match game.phase {
        Phase::Countdown { seconds_left, .. } if game.points_played() == 0 => {
            (3.0 * seconds_left / rules.tuning.first_countdown).ceil().max(1.0).to_string()
        }
        _ => String::new(),
    }
}

/// What the figures tell of.
#[derive(SystemParam)]
struct Facts<'w> {
    certain: Res<'w, Seen>,
    live: Res<'w, Match>,
    rules: Res<'w, Rules>,
    settings: Res<'w, Settings>,
    stage: Res<'w, Stage>,
}

fn write_figures(
    Facts { certain, live, rules, settings, stage }: Facts,
    theme: Res<Theme>,
    light: Res<Light>,
    moments: Res<Moments>,
    mut figures: Query<(&Figure, &mut BlockText, &mut Sprite, &mut Transform, &mut Visibility)>,
    backdrop: Single<(&mut Sprite, &mut Visibility), (With<Backdrop>, Without<Figure>)>,
) {
    let banner = stage.banner.clone().unwrap_or_else(|| countdown(&live, &rules));
    let (mut sprite, mut visibility) = backdrop.into_inner();
    sprite.color = theme.background;
    visibility.set_if_neq(visible(light.markings && !banner.is_empty()));

    let only_if = |shown: bool, words: String| if shown { words } else { String::new() };
    for (&figure, mut lettering, mut sprite, mut transform, mut visibility) in &mut figures {
        let (words, color) = match figure {
            Figure::Score(side) => {
                let pop = moments.scored(side);
                transform.scale = Vec3::splat(1.0 + 0.3 * pop);
                let number = match rules.wall {
                    Some(wall) if wall == side => certain.longest_rally.max(settings.best_rally.get().into()),
                    Some(_) => certain.rally,
                    None => certain.score[side],
                };
                (number.to_string(), theme.faded(theme.sides[side], theme.score.lerp(1.0, pop)))
            }
            Figure::Name(side) => (stage.names[side].clone(), theme.sides[side]),
            Figure::MatchPoint(side) => {
                let shown = certain.winner().is_none() && certain.wins_with(1, side, &rules);
                (only_if(shown, "match point".into()), theme.sides[side])
            }
            Figure::Rally => {
                let shown = certain.rally >= NOTABLE_RALLY && rules.wall.is_none();
                (only_if(shown, format!("rally {}", certain.rally)), theme.dim)
            }
            Figure::Banner => (banner.clone(), theme.ink),
        };
        visibility.set_if_neq(visible(light.markings && !words.is_empty()));
        lettering.reborrow().map_unchanged(|lettering| &mut lettering.words).set_if_neq(words);
        sprite.color = color;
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
    color.set_if_neq(TextColor(theme.dim));
}
