//! The title screen, and the setup pages for a quick match and for two players.

use bevy::prelude::*;

use super::backdrop::Preview;
use super::options::list_match_fields;
use crate::game::Player;
use crate::game::share_code::{self, ShareCodeError};
use crate::platform::{IS_BROWSER, clipboard};
use crate::screens::play::summary::SavedProgress;
use crate::screens::room_status::PastedText;
use crate::screens::{AddScreen, Screen, offer_court, show, start_local_match};
use crate::session::medals;
use crate::settings::{Role, Settings, Table};
use crate::ui::{Layout, Menu, Notice, capitalised};

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::Title, title)
        .add_screen(Screen::QuickMatch, match_setup)
        .add_screen(Screen::TwoPlayers, match_setup);
}

fn title(progress: SavedProgress, mut menu: ResMut<Menu>, mut commands: Commands) {
    menu.open(Layout::Title, "pong");
    let (ladder, records, today) = (&progress.ladder, &progress.records, progress.today());
    let daily_help = match (progress.attempts.best_on(today), records.streaks(today).0) {
        _ if progress.attempts.unfinished(today).is_some() => "Continue your run.".into(),
        (Some(best), _) => format!("Your best score today is {}. There is a new run tomorrow.", best.score()),
        (None, 0) => "Win as many short matches in a row as you can, and compare your score with friends. It is new each day.".into(),
        (None, days) => format!("Play today's run to keep your {days}-day streak."),
    };
    let ladder_help = match ladder.reached() {
        0 => {
            "Start here. Beat eight rivals, one after another. The first three teach you how to play.".into()
        }
        top if ladder.record(top).wins > 0 => {
            format!(
                "You have beaten all eight rivals, and won {} of the 24 medals.",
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
        ("Quick match", "Play one match against the computer.", Screen::QuickMatch),
        ("Two players", "Play against a friend on this device.", Screen::TwoPlayers),
        ("Online", "Play with friends over the internet or your local network.", Screen::Online),
        ("Practice", "Play against a wall, or practise one kind of shot.", Screen::Practice),
        ("Workshop", "Make your own courts, and share them with friends.", Screen::Workshop),
    ] {
        if IS_BROWSER && screen == Screen::Online {
            menu.disabled(label, "", "Online play needs the desktop game.");
        } else if menu.link(label, help) {
            commands.queue(show(screen));
        }
    }
    if menu.link("Replays", "Watch your latest matches again.") {
        commands.queue(crate::screens::replays::list::open_replays);
    }
    if menu.link("How to play", "See the controls and each kind of shot.") {
        commands.queue(show(Screen::HowToPlay));
    }
    if menu.link("Options", "Video, audio, controls and accessibility.") {
        commands.queue(show(Screen::Options));
    }
    if !IS_BROWSER && menu.button("Quit", "") {
        commands.write_message(AppExit::Success);
    }
    if menu.press.is_command('v') {
        commands.queue(clipboard::paste(open_pasted));
    }
    if !IS_BROWSER && menu.backed_out() {
        // Going back from the title screen moves the focus to Quit, the last row.
        menu.page.focus = menu.page.rows.len() - 1;
    }
}

/// Offers to play the court or to join the room that `text` holds.
fn open_pasted(world: &mut World, text: String) {
    if **world.resource::<State<Screen>>() != Screen::Title {
        return;
    }
    let error = match share_code::read(&text) {
        Ok(court) => return offer_court(world, court),
        Err(error) => error,
    };
    let mut pasted = PastedText { text, is_invitation: false };
    let message = if error == ShareCodeError::Absent {
        world.trigger_ref(&mut pasted);
        world.flush();
        let wanted = if IS_BROWSER { "a court's link" } else { "an invitation or a court's share code" };
        format!("Nothing to paste. Copy {wanted} first.")
    } else {
        format!("Cannot paste: {error}.")
    };
    if !pasted.is_invitation {
        world.write_message(Notice::about("clipboard", message));
    }
}

fn match_setup(
    screen: Res<State<Screen>>,
    mut menu: ResMut<Menu>,
    mut settings: ResMut<Settings>,
    mut preview: ResMut<Preview>,
    mut commands: Commands,
) {
    let is_single_player = **screen == Screen::QuickMatch;
    menu.open(Layout::Side, if is_single_player { "quick match" } else { "two players" });
    if menu.button("Start", "") {
        let players = if is_single_player { settings.players() } else { [Player::Human; 2] };
        commands.queue(start_local_match(players, settings.court));
    }
    let fields = Table::Match
        .fields()
        .filter(|field| is_single_player || !matches!(field.role, Role::Opponent | Role::Side));
    let choose_court = |world: &mut World, court| world.resource_mut::<Settings>().court = court;
    list_match_fields(&mut menu, &mut settings, fields, choose_court, &mut commands);
    if menu.back("Back") {
        commands.queue(show(Screen::Title));
    }
    let opponent = Some(settings.opponent).filter(|&opponent| is_single_player && opponent != Player::Human);
    preview.0 = Some((settings.rules(), opponent.unwrap_or(Player::Hard)));
}
