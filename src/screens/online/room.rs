//! The room's pages: who is here and who plays next, the host's rules, and removing a guest.

use bevy::prelude::*;

use crate::game::{Court, MatchBegan, MatchMode, Rules, Scoreboard};
use crate::online::{MAX_MEMBERS, Member, PeerId, Room, RoomClient, RoomMatch, Route};
use crate::screens::confirm::confirm;
use crate::screens::menus::options::list_match_fields;
use crate::screens::room_status::RoomRequest;
use crate::screens::{AddScreen, Screen, quit_to, show};
use crate::settings::{Role, Settings, Table, Value};
use crate::ui::{Layout, Menu, Notice, Theme, readable};

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::Room, room)
        .add_screen(Screen::RoomRules, choose_rules)
        .add_screen(Screen::RemoveGuest, remove_guest)
        .add_systems(Update, announce_changed_rules)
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
        true => ("Yes", "The match starts when both players are ready. Select Ready again to cancel."),
        false if online.is_last_to_be_ready() => ("No", "It is your turn! Select Ready to start the match."),
        false => ("No", "Select Ready when you want to play."),
    };
    // When the opponent is waiting, any key that the menu does not use also means ready.
    let is_other_key = menu.any_press() && !menu.pressed() && !menu.press.switches_window();
    if menu.entry("Ready", value, help) || is_other_key && online.is_last_to_be_ready() {
        commands.trigger(RoomRequest::SetReady(!was_ready));
    }
    if menu.button_if(online.is_spectating(), "Watch match", "Watch the current match in the whole window.") {
        commands.queue(show(Screen::Playing));
    }
    let watches = online.member_state().watches;
    if menu.entry(
        "Skip my turns",
        if watches { "Yes" } else { "No" },
        "Watch the others, and skip your turns.",
    ) {
        online.set_watching(!watches);
    }
    if online.peer_id() == PeerId::HOST {
        let has_guests = online.room().is_some_and(|room| room.members.len() > 1);
        for (label, help, screen, is_enabled) in [
            ("Rules", "Change the rules and the court for the next match.", Screen::RoomRules, true),
            ("Invite", "Show the invitation again.", Screen::Waiting, true),
            ("Remove a player", "Remove someone from the room.", Screen::RemoveGuest, has_guests),
        ] {
            if menu.button_if(is_enabled, label, help) {
                menu.remember_focus();
                commands.queue(show(screen));
            }
        }
    }
    let is_host = online.peer_id() == PeerId::HOST;
    if menu.destructive("Leave", if is_host { "Close the room for everyone." } else { "Leave the room." }) {
        let leave = quit_to(Screen::Online);
        match is_host {
            true => commands.queue(confirm(
                "close the room?",
                "Everyone in it will be disconnected.".into(),
                "Close room",
                leave,
            )),
            false => commands.queue(leave),
        }
    }
    // Esc only cancels Ready or moves the focus to Leave, so that one wrong press cannot close the room.
    match (menu.backed_out(), was_ready) {
        (true, true) => online.member_state_mut().ready = false,
        (true, false) => menu.page.focus = menu.page.rows.len() - 1,
        _ => {}
    }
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
    let count = format!("Players: {} of {MAX_MEMBERS}", room.members.len());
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
        () => "waiting",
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
    let Some([first, second]) = room.up_next() else { return "Waiting for another player.".into() };
    let Member { name, ready, .. } = match online.peer_id() {
        own if own == first.peer_id => second,
        own if own == second.peer_id => first,
        _ => return format!("{} and {} play next.", first.name, second.name),
    };
    match (online.member_state().ready, ready) {
        (true, _) => format!("Waiting for {name} to be ready..."),
        (false, true) => format!("{name} is ready, and waiting for you!"),
        (false, false) => format!("You play {name} next, when you are both ready."),
    }
}

/// The host's Rules page. It edits a temporary copy of the settings, and copies the rules and the host's side
/// from there to the room. The player's saved settings do not change.
fn choose_rules(
    mut menu: ResMut<Menu>,
    mut online: If<ResMut<RoomClient>>,
    settings: Res<Settings>,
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
        let fields = fields.filter(|field| !matches!(field.role, Role::Opponent | Role::ReducedMotion));
        list_match_fields(&mut menu, &mut options, fields, choose_court, &mut commands);
        room_host.config.rules = options.rules();
        room_host.config.side = options.side;
    }
    if online.is_spectating() {
        menu.line("Changes apply to the next match.");
    }
    if menu.back("Back") {
        commands.queue(show(Screen::Room));
    }
}

fn choose_court(world: &mut World, court: Court) {
    if let Some(room_host) =
        world.get_resource_mut::<RoomClient>().and_then(|online| online.into_inner().room_host())
    {
        room_host.config.rules.layout = court;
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
    menu.open(Layout::Column, "remove a player");
    menu.line("The invitation will change, so that they cannot join again.");
    for Member { peer_id, name, .. } in &*listed {
        let is_here = online.room().is_some_and(|room| room.member(*peer_id).is_some());
        if menu.button_if(is_here, &name.to_string(), "") {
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

/// Explains why a player who was ready no longer is.
fn announce_changed_rules(
    online: Option<Res<RoomClient>>,
    mut before: Local<Option<(Rules, bool)>>,
    mut notices: MessageWriter<Notice>,
) {
    let now = online.and_then(|online| Some((online.room()?.rules(), online.member_state().ready)));
    if let (Some((old_rules, true)), Some((rules, false))) = (std::mem::replace(&mut *before, now), now)
        && rules != old_rules
    {
        notices.write(Notice::about("room", "The rules have changed. Select Ready again to accept them."));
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
