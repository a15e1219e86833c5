//! Tests of the view. Sounds are checked through `PlaySound` messages, and visual effects through their
//! entities.

use bevy::input::gamepad::GamepadRumbleRequest as Rumble;
use bevy::prelude::*;

use super::cues::{Cue, DrawnMatch};
use super::effects::Particle;
use super::sound::{Output, PlaySound};
use super::trail::TrailCopy;
use super::{Appearance, Scene};
use crate::game::{GameEvent, Happened, Match, Player, Points, Side, Style};
use crate::screens::tests::Rig;
use pong_audio::{Effect, Sound, Speaker};

const HIT: Happened = Happened::Hit(Side::Left);

fn cue(happened: Happened, x: f32) -> Cue {
    let (at, velocity) = (Vec2::X * x, Vec2::ONE);
    Cue {
        event: GameEvent { happened, tick: 1, fraction: 0.0, rally: 1, at, velocity, spin: 0.0 },
        slow_motion: false,
    }
}

fn count<C: Component>(rig: &mut Rig) -> usize {
    rig.world_mut().query::<&C>().iter(rig.world()).count()
}

#[derive(Resource, Default)]
struct SoundLog(Vec<Sound>);

fn with_sound_log(mut rig: Rig) -> Rig {
    let listen = |mut sounds: MessageReader<PlaySound>, mut heard: ResMut<SoundLog>| {
        heard.0.extend(sounds.read().map(|sound| sound.0))
    };
    rig.init_resource::<SoundLog>().add_systems(Last, listen);
    rig
}

/// The sound effects that have been played so far, in order. The rig must come from [`with_sound_log`].
fn effects(rig: &Rig) -> Vec<Effect> {
    rig.world().resource::<SoundLog>().0.iter().map(|sound| sound.effect).collect()
}

#[test]
fn each_event_sounds_once_at_any_frame_rate_and_never_on_the_title_screen() {
    let heard = |mut rig: Rig, frame: f64| {
        (0..(10.0 / frame) as u32).for_each(|_| rig.frame(frame));
        rig.world().resource::<SoundLog>().0.clone()
    };
    let playing = || with_sound_log(Rig::new()).playing([Player::Expert; 2]);
    let sounds = heard(playing(), 0.1);
    let opening: Vec<_> = sounds[..4].iter().map(|sound| sound.effect).collect();
    assert_eq!(opening, [Effect::Count, Effect::Count, Effect::Count, Effect::Serve]);
    let pans =
        sounds.iter().filter(|sound| matches!(sound.effect, Effect::Hit { .. })).map(|sound| sound.pan);
    assert!(pans.clone().count() > 2 && pans.clone().zip(pans.skip(1)).all(|(one, next)| one * next < -0.3));
    assert_eq!((heard(playing(), 0.01), heard(with_sound_log(Rig::new()), 0.1)), (sounds, Vec::new()));
}

#[test]
fn mute_silences_everything_and_the_music_has_its_own_volume() {
    let loudness = |mute: bool, music: u16, playing: bool| {
        let (mut rig, (speaker, mut mixer)) = (Rig::new(), Speaker::offline(48_000));
        rig.insert_resource(Output(speaker));
        (rig.settings().mute, rig.settings().music) = (mute, crate::pacing::Bounded::clamped(music));
        rig = if playing { rig.playing([Player::Easy; 2]) } else { rig };
        rig.frame(0.01);
        (0..24_000).map(|_| mixer.next_frame()[0].abs()).fold(0.0, f32::max) > 0.001
    };
    let heard = [
        loudness(true, 100, true),
        loudness(false, 0, false),
        loudness(false, 0, true),
        loudness(false, 100, false),
    ];
    assert_eq!(heard, [false, false, true, true]);
}

#[test]
fn winning_and_losing_look_and_sound_different() {
    for (winner, point, end) in
        [(Side::Left, Effect::Goal, Effect::Win), (Side::Right, Effect::Conceded, Effect::Lose)]
    {
        let mut rig = with_sound_log(Rig::new());
        rig.settings().points = Points::clamped(2);
        rig = rig.playing([Player::Human, Player::Easy]);
        rig.win_for(winner);
        (0..125).for_each(|_| rig.frame(0.05));
        let effects = effects(&rig).into_iter().filter(|&effect| effect != Effect::Count);
        assert_eq!(effects.collect::<Vec<_>>(), [point, Effect::MatchPoint, point, end, point, point]);
        assert_eq!(count::<Particle>(&mut rig) > 100, winner == Side::Left, "confetti");
    }
}

#[test]
fn effects_and_the_score_wait_until_the_drawn_ball_is_there() {
    // At ten ticks a second, the contact is known up to 24 frames before it is drawn.
    for (y, contact) in [(0.0, 707.0), (300.0, 800.0)] {
        let mut rig = with_sound_log(Rig::new());
        rig.settings().tick_rate = crate::pacing::TickRate::clamped(10);
        crate::start_rally(rig.world_mut(), Vec2::new(500.0, y), Vec2::X * 720.0, [Player::External; 2]);
        let mut furthest = 0.0;
        while count::<Particle>(&mut rig) == 0 {
            assert_eq!((effects(&rig).len(), rig.world().resource::<DrawnMatch>().score), (0, [0, 0]));
            furthest = rig.world().resource::<Scene>().now.ball.unwrap_or_default().x;
            rig.frame(1.0 / 240.0);
        }
        assert!((contact - 3.01..=contact).contains(&furthest), "the frame before drew it at {furthest}");
        assert_eq!(effects(&rig).len(), 1);
    }
}

#[test]
fn the_court_heats_up_with_the_rally_and_cools_after_it() {
    let mut rig = Rig::new().playing([Player::Easy; 2]);
    let heats = [1, 7, 17, 0].map(|rally| {
        rig.world_mut().resource_mut::<Match>().rally = rally;
        rig.shoot(Vec2::ZERO, Vec2::X);
        (0..30).for_each(|_| rig.frame(0.1));
        (rig.world().resource::<Appearance>().heat * 10.0).round()
    });
    assert_eq!(heats, [1.0, 5.0, 10.0, 0.0]);
}

#[test]
fn sparks_are_in_the_same_places_at_any_frame_rate() {
    let [slow, fast] = [4, 50].map(|frames| {
        let mut rig = Rig::new().playing([Player::Easy; 2]);
        rig.world_mut().write_message(cue(HIT, -700.0));
        rig.frame(0.0);
        (0..frames).for_each(|_| rig.frame(0.2 / f64::from(frames)));
        let mut particles = rig.world_mut().query_filtered::<&Transform, With<Particle>>();
        particles.iter(rig.world()).map(|pose| pose.translation - Vec3::X * -700.0).sum::<Vec3>()
    });
    assert!(slow.x > 100.0 && slow.distance(fast) < 0.1);
}

#[test]
fn reduced_motion_has_no_sparks_trail_shake_or_confetti_in_a_whole_arcade_match() {
    for reduced in [false, true] {
        let mut rig = Rig::new();
        (rig.settings().reduced_motion, rig.settings().style) = (reduced, Style::Arcade);
        rig.settings().arcade_points = Points::clamped(2);
        rig = rig.playing([Player::Zenith, Player::Juno]);
        let (mut moved, mut frames_after) = ([false; 3], 0);
        rig.run_until(|rig| {
            let world = rig.world_mut();
            moved[0] |= world
                .query_filtered::<&Visibility, With<TrailCopy>>()
                .iter(world)
                .any(|it| it != Visibility::Hidden);
            moved[1] |= world
                .query_filtered::<&Transform, With<Camera2d>>()
                .iter(world)
                .any(|it| it.translation != Vec3::ZERO);
            moved[2] |= count::<Particle>(rig) > 0;
            frames_after += u32::from(rig.game().winner().is_some());
            frames_after > 130
        });
        assert_eq!(moved, [!reduced; 3]);
    }
}

#[test]
fn a_hit_rumbles_the_players_own_pad_lightly_only_in_live_play() {
    for (on, slow_motion) in [(true, false), (false, false), (true, true)] {
        let mut rig = Rig::with_pad().playing([Player::Human, Player::Easy]);
        rig.settings().devices.rumble = on;
        rig.frame(0.0);
        rig.world_mut().write_message_batch(
            [HIT, Happened::Hit(Side::Right)].map(|hit| Cue { slow_motion, ..cue(hit, 0.0) }),
        );
        rig.frame(0.0);
        let rumbles = rig.world().resource::<Messages<Rumble>>().iter_current_update_messages();
        let rumbles = rumbles.map(|rumble| {
            (
                rumble.gamepad(),
                matches!(rumble, Rumble::Add { intensity, .. } if intensity.strong_motor < 0.3),
            )
        });
        assert_eq!(
            rumbles.collect::<Vec<_>>(),
            Vec::from_iter(rig.pad.filter(|_| on && !slow_motion).map(|pad| (pad, true)))
        );

        let stored =
            crate::replay::Replay::decode(include_bytes!("../../tests/fixtures/replay-v1.pongreplay"));
        crate::replay::watch(rig.world_mut(), stored.unwrap());
        rig.world_mut().write_message(cue(HIT, 0.0));
        rig.world_mut().resource_mut::<Messages<Rumble>>().clear();
        rig.frame(0.0);
        assert!(rig.world().resource::<Messages<Rumble>>().is_empty(), "nor in a replay");
    }
}

#[test]
fn entity_and_asset_counts_do_not_grow_over_100_matches() {
    let (mut rig, mut counts) = (Rig::new(), Vec::new());
    let courts: Vec<_> = crate::Court::built_in().collect();
    (rig.settings().arcade_points, rig.settings().style) = (Points::clamped(1), Style::Arcade);
    for round in 0..100 {
        rig.settings().court = courts[3 + round % 2];
        rig = rig.playing([Player::Human, Player::Easy]);
        rig.win_for(Side::Left);
        (0..100).for_each(|_| rig.frame(0.1));
        counts.push((rig.world().entities().count_spawned(), rig.world().resource::<Assets<Image>>().len()));
    }
    assert!(counts[4..].chunks(2).all(|pair| *pair == counts[2..4]), "{counts:?}");
}

fn on_court(mut rig: Rig, name: &str) -> Rig {
    rig.settings().court = crate::Court::built_in().find(|court| court.name() == name).unwrap();
    rig
}

#[test]
fn no_part_of_the_trail_is_drawn_between_two_portals() {
    for (rate, frame) in [(10, 0.004), (120, 0.05)] {
        let mut rig = on_court(Rig::new(), "wormhole");
        rig.settings().tick_rate = crate::pacing::TickRate::clamped(rate);
        crate::start_rally(rig.world_mut(), Vec2::new(-600.0, 260.0), Vec2::X * 900.0, [Player::External; 2]);
        let mut heights = std::collections::BTreeSet::new();
        for _ in 0..(0.7 / frame) as u32 {
            rig.frame(frame);
            let mut copies = rig.world_mut().query_filtered::<(&Transform, &Visibility), With<TrailCopy>>();
            let shown = copies.iter(rig.world()).filter(|(_, shown)| **shown != Visibility::Hidden);
            heights.extend(shown.map(|(pose, _)| pose.translation.y.round() as i32));
        }
        assert_eq!(heights, [-260, 260].into());
    }
}

#[test]
fn each_piece_has_its_own_sound_and_rapid_bounces_sound_once() {
    let mut rig = with_sound_log(Rig::new()).playing([Player::Easy; 2]);
    let thing = Entity::PLACEHOLDER;
    let apart = [Happened::Boost, Happened::PortalOut, Happened::Break(thing), Happened::Well]
        .into_iter()
        .zip([9, 19, 29, 39]);
    let rattle = [Happened::Bounce(thing), Happened::Wall].into_iter().cycle().zip([50, 50, 50, 51, 51, 51]);
    rig.world_mut().write_message_batch(apart.chain(rattle).map(|(happened, tick)| Cue {
        event: GameEvent { tick, ..cue(happened, 0.0).event },
        slow_motion: false,
    }));
    rig.frame(0.0);
    assert_eq!(
        effects(&rig)[1..],
        [Effect::Boost, Effect::Portal, Effect::Brick, Effect::Well, Effect::Bumper]
    );
}

#[test]
fn the_countdown_has_a_solid_background_in_front_of_the_pieces() {
    let mut rig = on_court(Rig::new(), "lanes").playing([Player::Easy; 2]);
    rig.frame(0.1);
    let mut sprites =
        rig.world_mut().query::<(&Sprite, &Transform, &Visibility, Has<crate::ui::BlockText>)>();
    let mut stack = Vec::from_iter(sprites.iter(rig.world()).filter(|(sprite, pose, shown, _)| {
        let size = sprite.custom_size.unwrap_or_default() * pose.scale.truncate();
        **shown != Visibility::Hidden
            && Rect::from_center_size(pose.translation.truncate(), size).contains(Vec2::Y * 160.0)
    }));
    stack.sort_by(|a, b| b.1.translation.z.total_cmp(&a.1.translation.z));
    assert!(stack[0].3 && stack[1].0.color == rig.world().resource::<crate::ui::Theme>().background);
}

#[test]
fn on_every_palette_in_every_theme_the_ball_and_the_paddles_stand_out() {
    let contrast = |lighter: Color, darker: Color| (lighter.luminance() + 0.05) / (darker.luminance() + 0.05);
    for theme in crate::ui::Theme::all() {
        for &palette in <crate::game::Palette as strum::VariantArray>::VARIANTS {
            let colors = super::palette::Colors::of(palette, theme);
            for floor in [colors.floor, colors.mark] {
                let is_clear = contrast(theme.ink, floor) > 7.0
                    && theme.sides.iter().all(|&side| contrast(side, floor) > 3.0);
                assert!(is_clear, "{palette:?} in {}", theme.name);
            }
            assert!(
                [colors.piece, colors.accent].iter().all(|&piece| contrast(piece, colors.floor) > 3.0),
                "{palette:?}"
            );
        }
    }
    let looks = Vec::from_iter(crate::Court::built_in().map(|court| court.look));
    for (index, look) in looks.iter().enumerate() {
        assert!(
            looks[..index].iter().all(|other| other.palette != look.palette && other.floor != look.floor)
        );
    }
}
