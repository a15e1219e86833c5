//! The ending, after a win on the ladder's top rung: each rival comes back to take a bow.

use bevy::prelude::*;

use crate::content::{Mood, Rival};
use crate::game::Player;
use crate::screens::play::lineup::Progress;
use crate::screens::{Screen, Screens, show};
use crate::session::medals;
use crate::ui::{Layout, Menu, Theme, capitalised};
use crate::view::PlaySound;
use crate::view::Stage;
use pong_audio::Effect;

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::Ending, curtain_call)
        .add_systems(OnEnter(Screen::Ending), |mut commands: Commands| commands.insert_resource(Bows(0.0)));
}

const BOW_SECONDS: f32 = 2.2;

/// How many have been taken, and the share of the next.
#[derive(Resource)]
struct Bows(f32);

fn curtain_call(
    progress: Progress,
    theme: Res<Theme>,
    time: Res<Time<Real>>,
    mut bows: ResMut<Bows>,
    mut stage: ResMut<Stage>,
    mut menu: ResMut<Menu>,
    mut commands: Commands,
) {
    let (all, before) = (Player::RIVALS.len(), bows.0 as usize);
    bows.0 = (bows.0 + time.delta_secs().min(0.1) / BOW_SECONDS).min(all as f32);
    let bowing = bows.0 as usize;
    if bowing > before {
        stage.confetti = bowing == all || bowing.is_multiple_of(2);
        let effect = if bowing == all { Effect::Win } else { Effect::Hit { rally: bowing as u32 } };
        commands.write_message(PlaySound::centred(effect));
    }

    menu.open(Layout::Column, "champion!");
    menu.page.accent = Some(theme.gold);
    for (rung, rival) in (0..all).map(Rival::on).enumerate() {
        menu.page.portraits.push(match rung <= bowing {
            true => (
                rival.face(if rung == bowing || bowing == all { Mood::Glad } else { Mood::Calm }),
                theme.tinted(rival.color, 1),
            ),
            false => (rival.face(Mood::Beaten), theme.faded(theme.line, 0.6)),
        });
    }
    let records = (0..all).map(|rung| progress.ladder.record(rung));
    let (medals, most) = (medals::count(&progress.ladder, &progress.records), 3 * all);
    menu.tile("Matches on the way", records.clone().map(|it| u64::from(it.wins + it.losses)).sum::<u64>());
    menu.tile("Longest rally", records.map(|it| it.best_rally).max().unwrap_or(0));
    menu.tile("Medals", format!("{medals} of {most}"));
    menu.line(match (bowing < all).then(|| Rival::on(bowing)) {
        Some(rival) => format!("{}: \"{}\"", capitalised(&rival.name), rival.says.bows),
        None if medals < most => {
            "The ladder is yours. They have kept some medals back, and there is a new run every day.".into()
        }
        None => "The ladder is yours, with every medal. There is a new run every day.".into(),
    });
    if menu.back("Continue") {
        commands.queue(show(Screen::Result));
    }
}
