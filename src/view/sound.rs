//! Plays the sounds of game and menu events, and sets the music's intensity from the rally.

use bevy::prelude::*;

use super::cues::Cue;
use super::hud::HudData;
use super::{Appearance, ViewSystems};
use crate::game::{COURT, GameEvent, Happened, MatchMode, Players, Style};
use crate::settings::Settings;
use crate::ui::MenuSound;
use pong_audio::{Effect, Music, Sound, Speaker};

pub(super) fn plugin(app: &mut App) {
    app.add_message::<PlaySound>()
        .add_systems(Update, (queue_match_sounds, queue_menu_sounds).in_set(ViewSystems))
        .add_systems(PostUpdate, play)
        .add_systems(Startup, open_device.run_if(resource_exists::<bevy::winit::DisplayHandleWrapper>));
}

/// When the ball meets several walls or pieces within this many seconds, only the first makes a sound.
const RATTLE_SECONDS: f64 = 0.07;

/// The sound device. Only a game with a real window opens it.
#[derive(Resource)]
pub(super) struct Output(pub(super) Speaker);

/// Asks for a sound to be played in this frame.
#[derive(Message, Debug, Clone, Copy, Deref)]
pub(crate) struct PlaySound(pub(crate) Sound);

impl PlaySound {
    pub(crate) fn centred(effect: Effect) -> Self {
        Self(Sound::centred(effect))
    }
}

fn open_device(mut commands: Commands) {
    commands.insert_resource(Output(crate::platform::open_speaker()));
}

fn effect(event: &GameEvent, style: Style, players: Players) -> Option<Effect> {
    let is_opponent_of_human = |side| players.lone_human().is_some_and(|own| own != side);
    Some(match (style, event.happened) {
        (Style::Classic, Happened::Hit(_)) => Effect::ClassicHit,
        (Style::Classic, Happened::Wall | Happened::Bounce(_)) => Effect::ClassicWall,
        (Style::Classic, Happened::Point(_)) => Effect::ClassicPoint,
        (_, Happened::Hit(_)) => Effect::Hit { rally: event.rally },
        (_, Happened::Wall) => Effect::Wall,
        (_, Happened::Bounce(_)) => Effect::Bumper,
        (_, Happened::Break(_)) => Effect::Brick,
        (_, Happened::Boost) => Effect::Boost,
        (_, Happened::PortalOut) => Effect::Portal,
        (_, Happened::Well) => Effect::Well,
        (_, Happened::Serve) => Effect::Serve,
        (_, Happened::Swing(_)) => Effect::Swing,
        (_, Happened::Smash(_)) => Effect::Smash,
        (_, Happened::Fumble(_) | Happened::Trapped) => Effect::Fumble,
        (_, Happened::Point(side)) if is_opponent_of_human(side) => Effect::Conceded,
        (_, Happened::Point(_)) => Effect::Goal,
        (_, Happened::Win(side)) if is_opponent_of_human(side) => Effect::Lose,
        (_, Happened::Win(_)) => Effect::Win,
        (_, Happened::Sensed(_) | Happened::PortalIn) => return None,
    })
}

/// Whether a court can repeat this event so quickly that [`RATTLE_SECONDS`] must limit its sound.
fn can_rattle(happened: Happened) -> bool {
    use Happened as H;
    match happened {
        H::Wall | H::Bounce(_) | H::Break(_) | H::Boost | H::Well => true,
        H::Serve | H::Hit(_) | H::Swing(_) | H::Smash(_) | H::Fumble(_) => false,
        H::Sensed(_) | H::PortalIn | H::PortalOut | H::Trapped | H::Point(_) | H::Win(_) => false,
    }
}

#[expect(clippy::too_many_arguments, reason = "two parameters are local state")]
fn queue_match_sounds(
    mut cues: MessageReader<Cue>,
    data: HudData,
    appearance: Res<Appearance>,
    mode: Res<MatchMode>,
    players: Res<Players>,
    mut sounds: MessageWriter<PlaySound>,
    mut previous: Local<(Option<u32>, bool)>,
    mut rattled_at: Local<Option<f64>>,
) {
    let count = data.countdown().filter(|_| appearance.show_hud);
    let match_point = appearance.match_point.contains(&true);
    let (previous_count, was_match_point) = std::mem::replace(&mut *previous, (count, match_point));
    let announcements = [
        (count.is_some() && count != previous_count, Effect::Count),
        (match_point && !was_match_point, Effect::MatchPoint),
    ];
    let announced =
        announcements.into_iter().filter(|(due, _)| *due).map(|(_, effect)| Sound::centred(effect));

    let is_heard_once = |cue: &&Cue| !(cue.slow_motion && matches!(cue.happened, Happened::Win(_)));
    let is_not_rattle = |cue: &&Cue| {
        let is_limited = can_rattle(cue.happened);
        let at = (cue.tick as f64 + f64::from(cue.fraction)) / f64::from(data.rules.tick_rate.get());
        let is_heard = !is_limited || rattled_at.is_none_or(|last| (at - last).abs() > RATTLE_SECONDS);
        if is_limited && is_heard {
            *rattled_at = Some(at);
        }
        is_heard
    };
    let event_sounds = cues.read().filter(is_heard_once).filter(is_not_rattle).filter_map(|cue| {
        let effect = effect(cue, data.rules.style, *players)?;
        let pan = if matches!(effect, Effect::Win | Effect::Lose) { 0.0 } else { 1.4 * cue.at.x / COURT.x };
        Some(Sound { effect, pan, gain: if cue.slow_motion { 0.5 } else { 1.0 } })
    });
    sounds.write_batch(event_sounds.chain(announced).map(PlaySound).filter(|_| mode.info().is_foreground));
}

fn queue_menu_sounds(mut presses: MessageReader<MenuSound>, mut sounds: MessageWriter<PlaySound>) {
    sounds.write_batch(presses.read().map(|press| {
        PlaySound::centred(match press {
            MenuSound::Move => Effect::MenuMove,
            MenuSound::Confirm => Effect::MenuConfirm,
            MenuSound::Back => Effect::MenuBack,
        })
    }));
}

fn play(
    mut sounds: MessageReader<PlaySound>,
    output: If<Res<Output>>,
    settings: Res<Settings>,
    appearance: Res<Appearance>,
    mode: Res<MatchMode>,
    rules: Res<crate::game::Rules>,
) {
    // Squared, because perceived loudness is not linear in gain.
    let gain = |percent: u16| if settings.mute { 0.0 } else { (f32::from(percent) / 100.0).powi(2) };
    let (speaker, volume) = (&output.0.0, gain(settings.volume.get()));
    for PlaySound(sound) in sounds.read().filter(|_| volume > 0.0) {
        speaker.play(Sound { gain: sound.gain * volume, ..*sound });
    }
    // The 1972 machine had no music.
    let is_quiet = *mode == MatchMode::Hidden || rules.style == Style::Classic && mode.info().is_foreground;
    speaker.set_music(Music {
        gain: if is_quiet { 0.0 } else { volume * gain(settings.music.get()).sqrt() },
        heat: if appearance.show_hud { appearance.heat } else { 0.0 },
        match_point: appearance.show_hud && appearance.match_point.contains(&true),
    });
}
