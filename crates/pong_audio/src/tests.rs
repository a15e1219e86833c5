//! Renders effects and music offline, and checks the samples.

use std::f32::consts::TAU;

use crate::Effect::*;
use crate::*;

const RATE: u32 = 48_000;

/// A sample rate that is high enough for the music's notes, and faster to render.
const LOW_RATE: u32 = 16_000;

#[rustfmt::skip]
const EFFECTS: [Effect; 25] = [
    Hit { rally: 0 }, Hit { rally: u32::MAX }, Smash, Swing, Fumble, Wall, Bumper, Count, Serve, Goal,
    Conceded, MatchPoint, Win, Lose, Call, MenuMove, MenuConfirm, MenuBack, ClassicHit, ClassicWall,
    ClassicPoint, Brick, Boost, Portal, Well,
];

fn centred(effect: Effect) -> Sound {
    Sound { effect, pan: 0.0, gain: 1.0 }
}

/// Renders `seconds` of audio, and returns the left channel.
fn render(mixer: &mut Mixer, rate: u32, seconds: f32) -> Vec<f32> {
    (0..(seconds * rate as f32) as usize).map(|_| mixer.next_frame()[0]).collect()
}

fn record(sound: Sound, rate: u32, seconds: f32) -> Vec<f32> {
    let (speaker, mut mixer) = Speaker::offline(rate);
    speaker.play(sound);
    render(&mut mixer, rate, seconds)
}

/// Renders four seconds of music, after skipping the first second while the parameters fade in.
fn record_music(heat: f32, match_point: bool) -> Vec<f32> {
    let (speaker, mut mixer) = Speaker::offline(LOW_RATE);
    speaker.set_music(Music { gain: 1.0, heat, match_point });
    render(&mut mixer, LOW_RATE, 5.0).split_off(LOW_RATE as usize)
}

fn peak(samples: &[f32]) -> f32 {
    assert!(samples.iter().all(|sample| sample.is_finite()));
    samples.iter().fold(0.0, |max, sample| sample.abs().max(max))
}

fn rms(samples: &[f32]) -> f32 {
    (samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len() as f32).sqrt()
}

/// The differences between consecutive samples, which emphasise high frequencies and clicks.
fn slopes(samples: &[f32]) -> Vec<f32> {
    samples.windows(2).map(|pair| pair[1] - pair[0]).collect()
}

/// The amplitude at one frequency.
fn amplitude_at(samples: &[f32], rate: u32, hertz: f32) -> f32 {
    let (sine, cosine) = samples.iter().enumerate().fold((0.0, 0.0), |(sine, cosine), (index, sample)| {
        let angle = TAU * hertz * index as f32 / rate as f32;
        (sine + sample * angle.sin(), cosine + sample * angle.cos())
    });
    2.0 * f32::hypot(sine, cosine) / samples.len() as f32
}

/// The strongest MIDI note from 196 Hz up.
fn note(samples: &[f32], rate: u32) -> u8 {
    let strengths = (55..100).map(|note| (amplitude_at(samples, rate, voice::hertz(note)), note));
    strengths.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1
}

#[test]
fn every_effect_is_prompt_audible_and_free_of_clicks_at_its_ends() {
    for effect in EFFECTS {
        let samples = record(centred(effect), RATE, 2.3);
        let last = samples.iter().rposition(|&sample| sample != 0.0).unwrap();
        assert!(peak(&samples[..240]) > 0.002, "{effect:?} is late");
        assert!((0.08..0.97).contains(&peak(&samples)), "{effect:?} peaks at {}", peak(&samples));
        assert!(samples[0].abs() < 0.02 && samples[last].abs() < 0.002, "{effect:?} clicks");
        assert!(last < samples.len() - 100, "{effect:?} does not end");
    }
}

#[test]
fn a_smash_and_a_goal_are_much_bigger_than_a_hit() {
    let size = |effect| rms(&record(centred(effect), RATE, 1.0));
    for effect in [Smash, Goal, Conceded, MatchPoint] {
        assert!(size(effect) > 1.7 * size(Hit { rally: 5 }), "{effect:?}");
    }
}

#[test]
fn a_sound_has_its_pitch_from_the_start_at_any_rate() {
    for rate in [22_050, 44_100, 48_000, 96_000] {
        assert_eq!(note(&record(centred(Count), rate, 0.01), rate), 69, "{rate}");
        assert_eq!(note(&record(centred(Hit { rally: 9 }), rate, 0.01), rate), 81, "{rate}");
    }
}

#[test]
fn the_hit_climbs_a_pentatonic_scale_and_stays_at_the_top() {
    let note_of = |rally| note(&record(centred(Hit { rally }), LOW_RATE, 0.1), LOW_RATE);
    let notes: Vec<u8> = (0..=12).map(note_of).collect();
    assert!(notes.is_sorted_by(|a, b| a < b), "{notes:?}");
    assert!(notes.iter().all(|note| [0, 2, 4, 7, 9].contains(&(note % 12))), "{notes:?}");
    assert_eq!(note_of(500), notes[12]);
}

#[test]
fn winning_sounds_rise_in_pitch_and_losing_sounds_fall() {
    let rise = |effect, seconds| {
        let samples = record(centred(effect), LOW_RATE, seconds);
        i32::from(note(&samples[samples.len() - 1600..], LOW_RATE))
            - i32::from(note(&samples[..1000], LOW_RATE))
    };
    assert!(rise(Win, 1.2) >= 12 && rise(Goal, 0.4) >= 12);
    assert!(rise(Lose, 1.2) <= -5 && rise(Conceded, 0.4) <= -5);
}

#[test]
fn pan_moves_a_sound_without_changing_its_power() {
    let sides = |pan| {
        let (speaker, mut mixer) = Speaker::offline(RATE);
        speaker.play(Sound { effect: Wall, pan, gain: 1.0 });
        let (left, right): (Vec<_>, Vec<_>) = (0..4800).map(|_| mixer.next_frame().into()).unzip();
        (rms(&left), rms(&right))
    };
    let (left, middle, right) = (sides(-1.0), sides(0.0), sides(5.0));
    assert!(left.1 < 1e-6 && right.0 < 1e-6 && (middle.0 - middle.1).abs() < 1e-6);
    assert!((left.0 - right.1).abs() < 1e-4 && (left.0 - middle.0.hypot(middle.1)).abs() < 1e-4);
}

#[test]
fn gain_scales_a_sound() {
    let at = |gain| peak(&record(Sound { gain, ..centred(Count) }, RATE, 0.1));
    assert!((at(0.25) / at(1.0) - 0.25).abs() < 1e-4);
    assert_eq!((at(0.0), at(f32::NAN)), (0.0, 0.0));
}

#[test]
fn classic_sounds_are_square_waves() {
    for (effect, hertz, seconds) in
        [(ClassicHit, 492.0, 0.035), (ClassicWall, 246.0, 0.035), (ClassicPoint, 246.0, 0.25)]
    {
        let mut samples = record(centred(effect), RATE, 0.3);
        samples.truncate(samples.iter().rposition(|&sample| sample != 0.0).unwrap());
        assert!((samples.len() as f32 / RATE as f32 - seconds).abs() < 0.001, "{effect:?}");
        let [first, second, third] =
            [1.0, 2.0, 3.0].map(|number| amplitude_at(&samples, RATE, number * hertz));
        assert!(first > 0.15 && second < 0.05 * first && (third / first - 0.33).abs() < 0.04, "{effect:?}");
    }
}

#[test]
fn all_effects_at_once_do_not_clip() {
    for rate in [8_000, RATE] {
        let (speaker, mut mixer) = Speaker::offline(rate);
        speaker.set_music(Music { gain: 9.0, heat: f32::NAN, match_point: true });
        for _ in 0..5 {
            for effect in EFFECTS.repeat(3) {
                speaker.play(Sound { effect, pan: -1.0, gain: 9.0 });
            }
            assert!((0.8..0.97).contains(&peak(&render(&mut mixer, rate, 0.1))));
        }
    }
}

#[test]
fn sounds_queued_before_the_device_opened_are_not_played() {
    let (speaker, mut mixer) = Speaker::offline(RATE);
    (0..1000).for_each(|_| speaker.play(centred(Goal)));
    mixer.skip_backlog();
    assert_eq!(peak(&render(&mut mixer, RATE, 0.1)), 0.0);
    speaker.play(centred(Goal));
    assert!(peak(&render(&mut mixer, RATE, 0.1)) > 0.1);
}

#[test]
fn any_channel_count_and_format_gets_the_same_sound() {
    let filled = |channels| {
        let (speaker, mut mixer) = Speaker::offline(RATE);
        speaker.play(Sound { pan: 1.0, ..centred(Count) });
        let mut samples = vec![0_u16; 100 * channels];
        stream::fill(&mut samples, channels, &mut mixer);
        samples[80 * channels..][..channels].iter().map(|&sample| i32::from(sample) - 32_768).collect()
    };
    let [mono, stereo, surround]: [Vec<i32>; 3] = [1, 2, 6].map(filled);
    assert!(stereo[0] == 0 && stereo[1].abs() > 1000 && (2 * mono[0] - stereo[1]).abs() <= 2);
    assert_eq!(surround, [0, stereo[1], 0, 0, 0, 0]);
}

#[test]
fn music_builds_with_heat() {
    let [calm, warm, hot] = [0.0, 0.5, 1.0].map(|heat| record_music(heat, false));
    assert!(rms(&calm) > 0.02 && rms(&warm) > 1.05 * rms(&calm) && rms(&hot) > 1.15 * rms(&warm));
    assert!(rms(&slopes(&hot)) > 3.0 * rms(&slopes(&calm)), "it should grow brighter too");
    assert!(peak(&hot) < 0.6, "it should leave room for effects");
}

#[test]
fn match_point_adds_its_alarm() {
    let alarm = |match_point| {
        let samples = record_music(0.0, match_point);
        samples.chunks(1600).map(|chunk| amplitude_at(chunk, LOW_RATE, voice::hertz(77))).sum::<f32>()
    };
    assert!(alarm(true) > 2.0 * alarm(false));
}

#[test]
fn music_fades_without_a_click_and_is_silent_at_no_gain() {
    let (speaker, mut mixer) = Speaker::offline(RATE);
    assert_eq!(peak(&render(&mut mixer, RATE, 0.1)), 0.0);
    let mut samples = Vec::new();
    for (gain, seconds) in [(1.0, 0.5), (0.1, 0.13), (1.0, 0.17), (0.2, 0.11), (1.0, 0.19), (0.0, 0.11)] {
        speaker.set_music(Music { gain, ..Music::default() });
        samples.extend(render(&mut mixer, RATE, seconds));
    }
    assert!(peak(&samples) > 0.05 && peak(&slopes(&samples)) < 0.01);
    assert_eq!(peak(&render(&mut mixer, RATE, 0.5)), 0.0);
}

#[test]
fn only_a_device_that_takes_samples_without_blocking_is_rate_limited() {
    use std::time::{Duration, Instant};
    let buffer = Duration::from_millis(5);
    for (between, min_share) in [(Duration::ZERO, 0.85), (buffer.mul_f64(0.99), 0.0)] {
        let (mut limiter, mut now, mut waited) =
            (super::stream::RateLimiter::default(), Instant::now(), Duration::ZERO);
        for _ in 0..100_000 {
            let wait = limiter.record_buffer(buffer, now);
            (now, waited) = (now + between + wait, waited + wait);
        }
        assert!(
            waited.div_duration_f64(buffer * 100_000) >= min_share && waited.is_zero() != between.is_zero()
        );
    }
}
