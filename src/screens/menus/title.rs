//! The title screen, and the setup pages for a quick match and for two players.

use bevy::prelude::*;

use super::backdrop::Preview;
use super::options::{EditableSettings, list_fields};
use crate::game::Player;
use crate::screens::play::summary::SavedProgress;
use crate::screens::{AddScreen, Screen, show, start_local_match};
use crate::session::medals;
use crate::settings::Table;
use crate::ui::{Layout, Menu, capitalised};

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::Title, title)
        .add_screen(Screen::QuickMatch, match_setup)
        .add_screen(Screen::TwoPlayers, match_setup);
}

fn title(progress: SavedProgress, mut menu: ResMut<Menu>, mut commands: Commands) {
    menu.open(Layout::Title, "pong");
    let (ladder, records, today) = (&progress.ladder, &progress.records, progress.today());
    let daily_help = match (records.daily(today), records.streaks(today).0) {
        (Some(run), _) => format!("You have won {} in today's run. There is a new one tomorrow.", run.won),
        (None, 0) => {
            "A chain of short matches on one life. It is new each day, and the same for everyone.".into()
        }
        (None, days) => format!("Today's run is waiting. Play it for {} days in a row.", days + 1),
    };
    let ladder_help = match ladder.reached() {
        0 => {
            "Eight rivals, each with a habit to find and punish. The first three teach you the shots.".into()
        }
        top if ladder.record(top).wins > 0 => {
            format!(
                "You have beaten all eight rivals, and hold {} of their 24 medals.",
                medals::count(ladder, records)
            )
        }
        rung => format!(
            "You have beaten {rung} of the 8 rivals. {} is next.",
            capitalised(Player::RIVALS[rung].name())
        ),
    };
    for (label, help, screen) in [
        ("Ladder", ladder_help.as_str(), Screen::Ladder),
        ("Daily run", daily_help.as_str(), Screen::Daily),
        ("Quick match", "One match against the computer, by any rules and on any court.", Screen::QuickMatch),
        ("Two players", "Against a friend at this machine.", Screen::TwoPlayers),
        ("Online", "Play friends anywhere, in a room for up to eight.", Screen::Online),
        (
            "Practice",
            "A wall to rally against, and drills for aim, the curve and the smash.",
            Screen::Practice,
        ),
        ("Workshop", "Draw a court of your own, play it, and send it to a friend.", Screen::Workshop),
    ] {
        if menu.link(label, help) {
            commands.queue(show(screen));
        }
    }
    if menu.link("Replays", "Watch your latest matches again.") {
        commands.queue(crate::screens::replays::list::open_replays);
    }
    if menu.link("Options", "Picture, sound, controls and accessibility.") {
        commands.queue(show(Screen::Options));
    }
    if menu.button("Quit", "") {
        commands.write_message(AppExit::Success);
    }
    if menu.backed_out() {
        // Going back from the title screen moves the focus to Quit, the last row.
        menu.page.focus = menu.page.rows.len() - 1;
    }
}

fn match_setup(
    screen: Res<State<Screen>>,
    mut menu: ResMut<Menu>,
    mut settings: EditableSettings,
    mut preview: ResMut<Preview>,
    mut commands: Commands,
) {
    let is_single_player = **screen == Screen::QuickMatch;
    menu.open(Layout::Side, if is_single_player { "quick match" } else { "two players" });
    if menu.button("Start", "") {
        commands.queue(start_local_match(if is_single_player {
            settings.players()
        } else {
            [Player::Human; 2]
        }));
    }
    let fields =
        Table::Match.fields().filter(|field| is_single_player || !["opponent", "side"].contains(&field.key));
    list_fields(&mut menu, &mut settings, fields);
    if menu.back("Back") {
        commands.queue(show(Screen::Title));
    }
    let opponent = Some(settings.opponent).filter(|&opponent| is_single_player && opponent != Player::Human);
    preview.0 = Some((settings.rules(), opponent.unwrap_or(Player::Hard)));
}
