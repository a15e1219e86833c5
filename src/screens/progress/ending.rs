//! The ending after a win on the ladder's top rung, in which each rival in turn congratulates the player.

use bevy::prelude::*;

use crate::content::{Mood, Rival};
use crate::game::Player;
use crate::screens::play::summary::SavedProgress;
use crate::screens::{AddScreen, Screen, show};
use crate::session::medals;
use crate::ui::{Layout, Menu, Theme, capitalised};
use crate::view::HudState;
use crate::view::PlaySound;
use pong_audio::Effect;

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::Ending, ending).add_systems(OnEnter(Screen::Ending), |mut commands: Commands| {
        commands.insert_resource(EndingProgress(0.0))
    });
}

/// How long each rival's line is shown.
const SECONDS_PER_RIVAL: f32 = 2.2;

/// How far the ending has played. The integer part is the index of the rival who is speaking, and the
/// fractional part is how much of that rival's time has passed. It stops at the number of rivals, once all
/// have spoken.
#[derive(Resource)]
struct EndingProgress(f32);

fn ending(
    progress: SavedProgress,
    theme: Res<Theme>,
    time: Res<Time<Real>>,
    mut position: ResMut<EndingProgress>,
    mut hud_state: ResMut<HudState>,
    mut menu: ResMut<Menu>,
    mut commands: Commands,
) {
    let (rival_count, previous_speaker) = (Player::RIVALS.len(), position.0 as usize);
    position.0 = (position.0 + time.delta_secs().min(0.1) / SECONDS_PER_RIVAL).min(rival_count as f32);
    let speaker = position.0 as usize;
    if speaker > previous_speaker {
        hud_state.confetti = speaker == rival_count || speaker.is_multiple_of(2);
        let effect = if speaker == rival_count { Effect::Win } else { Effect::Hit { rally: speaker as u32 } };
        commands.write_message(PlaySound::centred(effect));
    }

    menu.open(Layout::Column, "champion!");
    menu.page.accent = Some(theme.gold);
    for (rung, rival) in (0..rival_count).map(Rival::on_rung).enumerate() {
        menu.page.portraits.push(match rung <= speaker {
            true => (
                rival.face(if rung == speaker || speaker == rival_count { Mood::Glad } else { Mood::Calm }),
                theme.tinted(rival.color, 1),
            ),
            false => (rival.face(Mood::Beaten), theme.faded(theme.line, 0.6)),
        });
    }
    let records = (0..rival_count).map(|rung| progress.ladder.record(rung));
    let (medals, max_medals) = (medals::count(&progress.ladder, &progress.records), 3 * rival_count);
    menu.tile(
        "Matches played",
        records.clone().map(|record| u64::from(record.wins + record.losses)).sum::<u64>(),
    );
    menu.tile("Longest rally", records.map(|record| record.best_rally).max().unwrap_or(0));
    menu.tile("Medals", format!("{medals} of {max_medals}"));
    menu.line(match (speaker < rival_count).then(|| Rival::on_rung(speaker)) {
        Some(rival) => format!("{}: \"{}\"", capitalised(&rival.name), rival.says.bows),
        None if medals < max_medals => {
            "You have beaten every rival! There are still medals to win, and a new daily run each day.".into()
        }
        None => "You have beaten every rival, and won every medal! There is a new daily run each day.".into(),
    });
    if menu.back("Continue") {
        commands.queue(show(Screen::Result));
    }
}
