//! Sounds are checked by measuring their samples, and effects by their entities.

use bevy::audio::Decodable;
use bevy::input::gamepad::GamepadRumbleRequest;
use bevy::prelude::*;

use super::Tone;
use super::cues::{Cue, Seen};
use super::effects::Spark;
use super::sound::{game_tone, menu_tone};
use super::tone::SAMPLE_RATE;
use super::trail::Ghost;
use crate::game::{GameEvent, Happened, Player, Points, Side, Style};
use crate::screens::tests::Rig;
use crate::ui::MenuSound;

const HIT: Happened = Happened::Hit(Side::Left);

fn event(happened: Happened, rally: u32, x: f32) -> GameEvent {
    GameEvent { happened, tick: 1, fraction: 0.0, rally, at: Vec2::X * x, velocity: Vec2::ONE }
}

fn channel(tone: &Tone, side: Side) -> Vec<f32> {
    tone.decoder().skip(side as usize).step_by(2).collect()
}

fn peak(samples: &[f32]) -> f32 {
    samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak))
}

fn pitch(tone: &Tone) -> f32 {
    let samples = channel(tone, Side::Left);
    let rises: Vec<_> =
        (1..samples.len() - 1).filter(|&at| samples[at - 1] < 0.0 && samples[at] >= 0.0).collect();
    (rises.len() - 1) as f32 * SAMPLE_RATE as f32 / (rises[rises.len() - 1] - rises[0]) as f32
}

fn count<C: Component>(rig: &mut Rig) -> usize {
    rig.world_mut().query::<&C>().iter(rig.world()).count()
}

#[test]
fn every_tone_is_audible_never_clips_and_fades_at_both_ends() {
    let kinds =
        [HIT, Happened::Wall, Happened::Serve, Happened::Point(Side::Left), Happened::Win(Side::Left)];
    let of_game = Style::ALL.map(|style| kinds.map(|kind| game_tone(&event(kind, 40, -800.0), style)));
    let of_menus = [MenuSound::Move, MenuSound::Confirm, MenuSound::Back].map(menu_tone);
    for tone in of_game.as_flattened().iter().chain(&of_menus) {
        let samples = channel(tone, Side::Left);
        assert!((0.04..0.34).contains(&peak(&samples)), "{tone:?}");
        for note in samples.chunks(samples.len() / tone.notes.len()) {
            let ends = peak(&note[..5]).max(peak(&note[note.len() - 5..]));
            assert!(ends < 0.03 * peak(note), "{tone:?} clicks");
        }
    }
}

#[test]
fn a_hit_rises_with_the_rally_and_is_panned_to_its_side() {
    let pitches = [1, 2, 6, 12].map(|rally| pitch(&game_tone(&event(HIT, rally, 0.0), Style::Modern)));
    assert!(pitches.is_sorted_by(|low, high| low * 1.04 < *high), "{pitches:?}");
    for side in Side::ALL {
        let tone = game_tone(&event(HIT, 1, side.sign() * 700.0), Style::Modern);
        assert!(peak(&channel(&tone, side)) > 2.0 * peak(&channel(&tone, side.opposite())));
    }
}

#[test]
fn classic_beeps_are_square_waves_at_492_and_246_hertz() {
    for (kind, hertz) in [(HIT, 492.0), (Happened::Wall, 246.0)] {
        let tone = game_tone(&event(kind, 7, 0.0), Style::Classic);
        assert!((pitch(&tone) - hertz).abs() < 2.0);
        let samples = &channel(&tone, Side::Left)[300..1300];
        let level = samples.iter().filter(|sample| sample.abs() > 0.7 * peak(samples)).count();
        assert!(level > 850, "a sine wave would have about 500, not {level}");
    }
}

#[test]
fn each_event_sounds_once_at_any_frame_rate_and_never_when_muted_or_behind_the_title() {
    #[derive(Resource, Default)]
    struct Counts([usize; 2]);
    let heard = |mut rig: Rig, frame: f64| {
        rig.init_resource::<Counts>().add_systems(
            Last,
            |mut counts: ResMut<Counts>,
             mut events: MessageReader<Cue>,
             new: Query<(), Added<AudioPlayer<Tone>>>| {
                counts.0 = [counts.0[0] + events.read().count(), counts.0[1] + new.iter().count()];
            },
        );
        (0..(10.0 / frame) as u32).for_each(|_| rig.frame(frame));
        rig.world().resource::<Counts>().0
    };
    let playing = || Rig::new().playing([Player::Expert; 2]);
    let [events, sounds] = heard(playing(), 0.1);
    assert!(events > 3 && sounds == events);
    assert_eq!(heard(playing(), 0.01), [events; 2]);

    let mut muted = playing();
    muted.settings().mute = true;
    assert_eq!([heard(muted, 0.1)[1], heard(Rig::new(), 0.1)[1]], [0, 0]);
}

#[test]
fn effects_and_the_score_wait_until_the_drawn_ball_is_there() {
    // At ten ticks a second, the contact is known up to 24 frames before it is drawn.
    for (y, contact) in [(0.0, 707.0), (300.0, 800.0)] {
        let mut rig = Rig::new();
        rig.settings().tick_rate = crate::pacing::TickRate::clamped(10);
        crate::start_rally(rig.world_mut(), Vec2::new(500.0, y), Vec2::X * 720.0, [Player::External; 2]);
        let (ball, mut furthest) = (rig.world().resource::<crate::game::Court>().ball, 0.0);
        while count::<Spark>(&mut rig) == 0 {
            assert_eq!(
                (count::<AudioPlayer<Tone>>(&mut rig), rig.world().resource::<Seen>().score),
                (0, [0, 0])
            );
            furthest = rig.world().get::<Transform>(ball).unwrap().translation.x;
            rig.frame(1.0 / 240.0);
        }
        assert!((contact - 3.01..=contact).contains(&furthest), "the frame before drew it at {furthest}");
        assert_eq!(count::<AudioPlayer<Tone>>(&mut rig), 1);
    }
}

#[test]
fn sparks_are_in_the_same_places_at_any_frame_rate() {
    let [slow, fast] = [4, 50].map(|frames| {
        let mut rig = Rig::new().playing([Player::Easy; 2]);
        rig.world_mut().write_message(Cue(event(HIT, 1, -700.0)));
        rig.frame(0.0);
        (0..frames).for_each(|_| rig.frame(0.2 / f64::from(frames)));
        let mut sparks = rig.world_mut().query_filtered::<&Transform, With<Spark>>();
        sparks.iter(rig.world()).map(|pose| pose.translation - Vec3::X * -700.0).sum::<Vec3>()
    });
    assert!(slow.x > 100.0 && slow.distance(fast) < 0.1);
}

#[test]
fn reduced_motion_has_no_sparks_or_trail() {
    for reduced in [false, true] {
        let mut rig = Rig::new().playing([Player::Expert; 2]);
        rig.settings().reduced_motion = reduced;
        rig.run_until(|rig| rig.game().hits == 1);
        let mut ghosts = rig.world_mut().query_filtered::<&Visibility, With<Ghost>>();
        let no_trail = ghosts.iter(rig.world()).all(|visibility| visibility == Visibility::Hidden);
        assert_eq!((count::<Spark>(&mut rig) == 0, no_trail), (reduced, reduced));
    }
}

#[test]
fn rumble_reaches_the_players_gamepad_unless_it_is_off() {
    for on in [true, false] {
        let mut rig = Rig::with_pad().playing([Player::Human, Player::Easy]);
        rig.settings().devices.rumble = on;
        rig.world_mut()
            .write_message_batch([HIT, Happened::Hit(Side::Right)].map(|hit| Cue(event(hit, 1, 0.0))));
        rig.frame(0.0);
        let requests =
            rig.world().resource::<Messages<GamepadRumbleRequest>>().iter_current_update_messages();
        assert_eq!(
            requests.map(GamepadRumbleRequest::gamepad).collect::<Vec<_>>(),
            Vec::from_iter(rig.pad.filter(|_| on))
        );
    }
}

#[test]
fn entities_and_assets_are_flat_over_100_matches_with_no_sound_device() {
    let (mut rig, mut counts) = (Rig::new(), Vec::new());
    rig.settings().points = Points::clamped(1);
    rig.settings().style = Style::Classic;
    for _ in 0..100 {
        rig = rig.playing([Player::Expert, Player::External]);
        while rig.game().winner().is_none() {
            rig.frame(0.1);
        }
        (0..20).for_each(|_| rig.frame(0.1));
        let world = rig.world();
        let assets = world.resource::<Assets<Image>>().len() + world.resource::<Assets<Tone>>().len();
        counts.push((world.entities().count_spawned(), assets));
    }
    assert!(counts.iter().all(|count| *count == counts[0]), "{counts:?}");
}
