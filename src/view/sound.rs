//! Plays one tone for each event of the game or a menu.

use bevy::audio::{AddAudioSource, AudioPlugin};
use bevy::prelude::*;

use super::Tone;
use super::cues::Cue;
use crate::game::{COURT, Driver, GameEvent, Happened, Rules, Style};
use crate::settings::Settings;
use crate::ui::MenuSound;

pub(super) fn plugin(app: &mut App) {
    match app.is_plugin_added::<AudioPlugin>() {
        true => app.add_audio_source::<Tone>(),
        false => app.init_asset::<Tone>(),
    };
    app.add_systems(PostUpdate, (play_sounds, expire_sounds));
}

/// The pitch climbs a semitone with each hit, for one octave.
const CLIMBING_HITS: u32 = 12;

/// How long after its end a sound is despawned, to allow for the device's delay.
const LINGER_SECONDS: f32 = 0.5;

/// With no sound device Bevy never finishes a sound, so each has a lifetime of its own.
#[derive(Component)]
struct Playing {
    seconds_left: f32,
}

pub(super) fn game_tone(event: &GameEvent, style: Style) -> Tone {
    let climb = ops::exp2(event.rally.min(CLIMBING_HITS) as f32 / 12.0);
    let (notes, note_seconds, gain) = match (style, event.happened) {
        (Style::Classic, Happened::Hit(_)) => (vec![492.0], 0.035, 1.0),
        (Style::Classic, Happened::Wall | Happened::Bounce(_)) => (vec![246.0], 0.035, 1.0),
        (Style::Classic, Happened::Point(_)) => (vec![246.0], 0.25, 1.0),
        (Style::Modern, Happened::Hit(_)) => (vec![392.0 * climb], 0.11, 1.0),
        (Style::Modern, Happened::Wall | Happened::Bounce(_)) => (vec![196.0 * climb], 0.07, 0.8),
        (Style::Modern, Happened::Point(_)) => (vec![330.0, 220.0], 0.13, 1.0),
        (_, Happened::Serve | Happened::Sensed(_)) => (vec![587.0], 0.05, 0.4),
        (_, Happened::Win(_)) => (vec![523.0, 659.0, 784.0, 1047.0, 784.0, 1047.0], 0.13, 0.9),
    };
    Tone { notes, note_seconds, square: style == Style::Classic, pan: 1.4 * event.at.x / COURT.x, gain }
}

pub(super) fn menu_tone(sound: MenuSound) -> Tone {
    let notes = match sound {
        MenuSound::Move => vec![660.0],
        MenuSound::Confirm => vec![660.0, 880.0],
        MenuSound::Back => vec![660.0, 494.0],
    };
    Tone { notes, note_seconds: 0.045, square: false, pan: 0.0, gain: 0.5 }
}

fn play_sounds(
    mut events: MessageReader<Cue>,
    mut menu_sounds: MessageReader<MenuSound>,
    settings: Res<Settings>,
    rules: Res<Rules>,
    driver: Res<Driver>,
    mut tones: ResMut<Assets<Tone>>,
    mut commands: Commands,
) {
    // Squared, because loudness is heard as a ratio.
    let volume = if settings.mute { 0.0 } else { (f32::from(settings.volume.get()) / 100.0).powi(2) };
    let from_game =
        events.read().filter(|_| *driver != Driver::Backdrop).map(|event| game_tone(event, rules.style));
    for tone in from_game.chain(menu_sounds.read().copied().map(menu_tone)).filter(|_| volume > 0.0) {
        let playing = Playing { seconds_left: tone.seconds() + LINGER_SECONDS };
        let tone = tones.add(Tone { gain: tone.gain * volume, ..tone });
        commands.spawn((AudioPlayer(tone), PlaybackSettings::ONCE, playing));
    }
}

fn expire_sounds(time: Res<Time<Real>>, mut sounds: Query<(Entity, &mut Playing)>, mut commands: Commands) {
    for (entity, mut playing) in &mut sounds {
        playing.seconds_left -= time.delta_secs();
        if playing.seconds_left < 0.0 {
            commands.entity(entity).despawn();
        }
    }
}
