//! The room's pages: who is here and who plays next, the host's rules, and removing a guest.

use bevy::prelude::*;

use crate::content::Catalogue;
use crate::game::{MatchBegan, MatchMode, Rules, Scoreboard};
use crate::online::{MAX_MEMBERS, Member, PeerId, Room, RoomClient, RoomMatch, Route};
use crate::screens::menus::options::list_fields_of;
use crate::screens::{AddScreen, Screen, quit_to, show};
use crate::settings::{Settings, Table, Value};
use crate::ui::{Layout, Menu, Notice, Theme, readable};

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::Room, room)
        .add_screen(Screen::RoomRules, choose_rules)
        .add_screen(Screen::RemoveGuest, remove_guest)
        .add_observer(announce_rules);
}

fn room(
    mut menu: ResMut<Menu>,
    mut online: If<ResMut<RoomClient>>,
    score: Res<Scoreboard>,
    theme: Res<Theme>,
    mut commands: Commands,
) {
    menu.open(Layout::Side, "room");
    describe_room(&mut menu, &online, &score, &theme);

    let was_ready = online.member_state().ready;
    let (value, help) = match was_ready {
        true => ("Yes", "You play as soon as both are ready. Go back if you are not."),
        false if online.is_last_to_be_ready() => {
            ("No", "It is your turn! Say that you are ready, and it starts.")
        }
        false => ("No", "Say that you are ready for your next match."),
    };
    // When the opponent is waiting, any key that the menu does not use also means ready.
    let is_other_key = menu.any_press() && !menu.pressed() && !menu.press.switches_window();
    if menu.entry("Ready", value, help) || is_other_key && online.is_last_to_be_ready() {
        online.set_ready();
    }
    if menu.button_if(online.is_spectating(), "Watch", "Fill the window with the match, when there is one.") {
        commands.queue(show(Screen::Playing));
    }
    let watches = online.member_state().watches;
    if menu.entry(
        "Sit out",
        if watches { "Yes" } else { "No" },
        "Only watch, and let the others take your turns.",
    ) {
        online.set_watching(!watches);
    }
    if online.peer_id() == PeerId::HOST {
        let has_guests = online.room().is_some_and(|room| room.members.len() > 1);
        for (label, help, screen, is_enabled) in [
            ("Rules", "Change the rules and the court for the next match.", Screen::RoomRules, true),
            ("Invite", "Show the invitation again.", Screen::Waiting, true),
            ("Remove someone", "Send a guest out of the room.", Screen::RemoveGuest, has_guests),
        ] {
            if menu.button_if(is_enabled, label, help) {
                menu.remember_focus();
                commands.queue(show(screen));
            }
        }
    }
    if menu.button("Leave", leave_help(&online)) {
        commands.queue(quit_to(Screen::Online));
    }
    // Esc only cancels Ready or moves the focus to Leave, so that one wrong press cannot close the room.
    match (menu.backed_out(), was_ready) {
        (true, true) => online.member_state_mut().ready = false,
        (true, false) => menu.page.focus = menu.page.rows.len() - 1,
        _ => {}
    }
}

/// The help text of a button that leaves the room.
pub(crate) fn leave_help(online: &RoomClient) -> &'static str {
    if online.peer_id() == PeerId::HOST { "Close the room, for everyone." } else { "Leave the room." }
}

/// Adds the score or the rules, the table of members, and the status and connection lines to the page.
fn describe_room(menu: &mut Menu, online: &RoomClient, score: &Scoreboard, theme: &Theme) {
    let Some(room) = online.room() else { return };
    match room.latest_match.as_ref().filter(|_| online.is_spectating()) {
        Some(RoomMatch { names: [left, right], .. }) => {
            menu.tile("", format!("{left}  {} - {}  {right}", score.score[0], score.score[1]));
        }
        None => menu.tile("", rules_summary(&room.rules())),
    }
    let count = format!("{} of {MAX_MEMBERS} here", room.members.len());
    menu.page.table.push(([count, String::new(), "Wins".into()], theme.dim));
    for member in &room.members {
        let (you, color) =
            if member.peer_id == online.peer_id() { (" (you)", theme.sides[0]) } else { ("", theme.ink) };
        let cells =
            [format!("{}{you}", member.name), member_status(room, member).into(), member.wins.to_string()];
        menu.page.table.push((cells, color));
    }

    menu.page
        .lines
        .extend(room.latest_match.as_ref().filter(|_| !online.is_spectating()).and_then(RoomMatch::summary));
    menu.line(status(online));
    if let Some(route) = online.route() {
        return menu.line(format!("You are {route}."));
    }
    for route in [Route::Direct, Route::Relayed] {
        let guests =
            room.members.iter().filter(|member| member.peer_id != PeerId::HOST && member.route == route);
        match &Vec::from_iter(guests.map(|guest| guest.name.to_string()))[..] {
            [] => {}
            [name] => menu.line(format!("{name} is {route}.")),
            names => menu.line(format!("{} guests are {route}.", names.len())),
        }
    }
}

/// What a member is doing, for the room's table.
fn member_status(room: &Room, member: &Member) -> &'static str {
    match () {
        () if member.route == Route::Silent => "reconnecting",
        () if room
            .match_in_progress()
            .is_some_and(|room_match| room_match.side_of(member.peer_id).is_some()) =>
        {
            "playing"
        }
        () if member.watches => "watching",
        () if member.ready => "ready",
        () if room.up_next().is_some_and(|pair| pair.contains(&member)) => "up next",
        () => "in line",
    }
}

/// One sentence on what the room is doing or waiting for, or on why the connection failed.
pub(crate) fn status(online: &RoomClient) -> String {
    let Some(room) = online.room().filter(|_| online.failure().is_none()) else {
        return online.failure().map(ToString::to_string).unwrap_or_default();
    };
    if let Some(RoomMatch { names: [left, right], .. }) = room.match_in_progress() {
        return format!("{left} is playing {right}.");
    }
    let Some([first, second]) = room.up_next() else { return "Waiting for two who want to play.".into() };
    let Member { name, ready, .. } = match online.peer_id() {
        own if own == first.peer_id => second,
        own if own == second.peer_id => first,
        _ => return format!("{} and {} play next.", first.name, second.name),
    };
    match (online.member_state().ready, ready) {
        (true, _) => format!("Waiting for {name} to be ready..."),
        (false, true) => format!("{name} is ready, and waiting for you!"),
        (false, false) => format!("You play {name} next, when both are ready."),
    }
}

/// The host's Rules page. It edits a temporary copy of the settings, and copies the rules and the host's side
/// from there to the room. The player's saved settings do not change.
fn choose_rules(
    mut menu: ResMut<Menu>,
    mut online: If<ResMut<RoomClient>>,
    settings: Res<Settings>,
    courts: Res<Catalogue>,
    screen: Res<State<Screen>>,
    mut options: Local<Settings>,
    mut commands: Commands,
) {
    menu.open(Layout::Side, "rules");
    if let Some(room_host) = online.room_host() {
        if screen.is_changed() {
            *options =
                Settings { side: room_host.config.side, ..settings.with_rules(&room_host.config.rules) };
        }
        let fields = Table::Match.fields().chain(Table::Access.fields());
        let fields = fields.filter(|field| !["opponent", "reduced_motion"].contains(&field.key));
        list_fields_of(&mut menu, &mut options, &courts, fields);
        room_host.config.rules = options.rules();
        room_host.config.side = options.side;
    }
    if online.is_spectating() {
        menu.line("Changes are for the next match.");
    }
    if menu.back("Back") {
        commands.queue(show(Screen::Room));
    }
}

fn remove_guest(
    mut menu: ResMut<Menu>,
    mut online: If<ResMut<RoomClient>>,
    mut listed: Local<Vec<Member>>,
    screen: Res<State<Screen>>,
    mut commands: Commands,
) {
    // The list is fixed when the page opens. Otherwise, when a guest leaves, the rows would shift and the
    // host could remove the wrong guest.
    if screen.is_changed() {
        let members = online.room().into_iter().flat_map(|room| room.members.clone());
        *listed = members.filter(|member| member.peer_id != PeerId::HOST).collect();
    }
    menu.open(Layout::Column, "remove");
    menu.line("The invitation changes too, so that they cannot come straight back.");
    for Member { peer_id, name, .. } in &*listed {
        let is_here = online.room().is_some_and(|room| room.member(*peer_id).is_some());
        if menu.button_if(is_here, &name.to_string(), "Send them out of the room.") {
            online.remove(*peer_id);
            commands.queue(show(Screen::Room));
        }
    }
    if menu.back("Back") {
        commands.queue(show(Screen::Room));
    }
}

/// Shows the rules when an online match starts, because the host may have changed them since this player last
/// looked.
fn announce_rules(start: On<MatchBegan>, mut commands: Commands) {
    if start.mode == MatchMode::Online {
        commands.write_message(Notice::about("room", rules_summary(&start.opening.rules)));
    }
}

fn rules_summary(rules: &Rules) -> String {
    let (points, court) = (rules.winning_score(0), readable(rules.layout.name()));
    let mut summary = format!("{} rules, first to {points}, {court:.16} court", rules.style.label());
    let [left, right] = rules.paddle_size;
    for (name, percent) in
        [("speed", rules.speed.get()), ("left paddle", left.get()), ("right paddle", right.get())]
    {
        if percent != 100 {
            summary += &format!(", {name} {percent}%");
        }
    }
    summary
}
