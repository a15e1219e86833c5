//! Hosting, joining and playing in a room, with several copies of the game driven through their menus.

use std::net::{SocketAddr, UdpSocket};

use super::super::wait_for_others;
use super::*;
use crate::game::{MatchMode, Style};
use crate::online::tests::MemoryNetwork;
use crate::online::{Code, LocalMember, MatchConfig, Name, RoomClient};
use crate::screens::online::form::{Field, Form};
use crate::view::PlaySound;
use pong_audio::Effect;

/// Runs one frame of each game in turn until `done` returns true.
#[track_caller]
fn run_until(rigs: &mut [Rig], mut done: impl FnMut(&mut [Rig]) -> bool) {
    let reached = (0..20_000).any(|_| {
        rigs.iter_mut().for_each(|rig| rig.frame(0.02));
        // Give the network thread real time to connect.
        if rigs.iter().any(|rig| rig.screen() == Screen::Waiting) {
            std::thread::sleep(Duration::from_millis(3));
        }
        done(rigs)
    });
    assert!(reached, "stuck at {:?}", Vec::from_iter(rigs.iter().map(Rig::screen)));
    rigs.iter_mut().for_each(|rig| rig.frame(0.0));
}

fn all_at(screen: Screen) -> impl FnMut(&mut [Rig]) -> bool {
    move |rigs| rigs.iter().all(|rig| rig.screen() == screen)
}

fn wait(rigs: &mut [Rig], seconds: u32) {
    (0..seconds * 20).for_each(|_| rigs.iter_mut().for_each(|rig| rig.frame(0.05)));
}

fn labels(rig: &Rig) -> Vec<String> {
    rig.page().rows.iter().map(|row| row.label.clone()).collect()
}

/// One game for each name, all in the same room on an in-memory network. The first is the host. Matches are
/// to two points, with the modern rules.
fn in_one_room<const N: usize>(names: [&str; N]) -> [Rig; N] {
    let memory = MemoryNetwork::new(1);
    let mut rigs = names.map(|name| {
        let (mut rig, member) =
            (Rig::new(), LocalMember { name: Name::new(name), player: Player::Human, watches: false });
        (rig.settings().points, rig.settings().style) = (Points::clamped(2), Style::Modern);
        let config = MatchConfig { rules: rig.settings().rules(), seed: 2, side: Side::Left };
        let online = match name == names[0] {
            true => RoomClient::host(memory.connect(), Code::random(), config, member),
            false => RoomClient::join(memory.connect(), member),
        };
        wait_for_others(rig.world_mut(), online, default());
        rig
    });
    run_until(&mut rigs, all_at(Screen::Room));
    rigs
}

/// The first two games play a match, which the host loses by holding its paddle at the top.
fn play_match(rigs: &mut [Rig]) {
    rigs[..2].iter_mut().for_each(|rig| rig.key(KeyCode::Enter));
    run_until(rigs, all_at(Screen::Playing));
    rigs[0].hold(KeyCode::KeyW);
    run_until(rigs, |rigs| all_at(Screen::Result)(&mut rigs[..2]));
    rigs[0].set_key(KeyCode::KeyW, ButtonState::Released);
    assert_eq!(rigs[0].game().winner(), Some(Side::Right));
}

/// Opens a real room on loopback, and returns its address and its code.
fn host(rig: &mut Rig) -> (SocketAddr, String) {
    ["Online", "Host on local network"].into_iter().for_each(|label| rig.choose(label));
    run_until(std::slice::from_mut(rig), |rigs| rigs[0].page().heading == "hosting");
    (rig.page().rows[1].value.parse().unwrap(), rig.page().tiles[0].1.clone())
}

#[test]
fn two_people_with_names_meet_through_the_menus() {
    let mut rigs = [Rig::new(), Rig::new()];
    let (address, code) = host(&mut rigs[0]);
    let guest = &mut rigs[1];
    ["Online", "Your name"].into_iter().for_each(|label| guest.choose(label));
    (0..3).for_each(|_| guest.key(KeyCode::ArrowDown));
    for (key, text) in [(KeyCode::KeyZ, "Zoë"), (KeyCode::KeyB, "B")] {
        guest.type_key(key, Some(text));
    }
    guest.key(KeyCode::ArrowLeft);
    guest.type_key(KeyCode::Space, Some(" "));
    guest.choose("Join a room");
    for text in [address.to_string(), code] {
        guest.type_key(KeyCode::Digit1, Some(&text));
        guest.key(KeyCode::Enter);
    }
    run_until(&mut rigs, all_at(Screen::Room));
    for (rig, text) in [(0, "Zoe B is connected directly"), (1, "Zoe B (you)"), (1, "Player 1")] {
        assert!(rigs[rig].shows(text), "no {text} on {:?}", rigs[rig].page());
    }
    assert_eq!(rigs[1].settings().name, "Zoe B");
}

#[test]
fn the_on_screen_keyboard_shows_only_keys_that_work_and_space_types_a_space() {
    let mut rig = Rig::with_pad();
    let has_key = |rig: &Rig, key: &str| labels(rig).iter().any(|label| label == key);
    ["Online", "Your name", "A", "L"].into_iter().for_each(|label| rig.choose(label));
    assert!(has_key(&rig, "Space") && !has_key(&rig, ":"));
    rig.type_key(KeyCode::Space, Some(" "));
    ["B", "Done", "Relay server"].into_iter().for_each(|label| rig.choose(label));
    assert_eq!(rig.settings().name, "Al b");
    assert!(has_key(&rig, "/") && !has_key(&rig, "Space"));
}

#[test]
fn the_menu_takes_another_port_if_the_usual_one_is_taken_and_cancelling_frees_it() {
    let (mut rig, taken) = (Rig::new(), UdpSocket::bind("127.0.0.1:0").unwrap());
    rig.insert_resource(ListenAt(taken.local_addr().unwrap()));
    let (address, _) = host(&mut rig);
    assert!(address != taken.local_addr().unwrap() && UdpSocket::bind(address).is_err());
    rig.choose("Cancel");
    assert_eq!(rig.screen(), Screen::Online);
    rig.run_until(|_| UdpSocket::bind(address).is_ok());
}

#[test]
fn an_invitation_is_found_in_pasted_text_and_a_typo_is_reported() {
    const INVITATION: &str = "22222-22222-22222-22222";
    for (text, address, code, relay) in [
        ("come and play: `22222-22222-22222-zzzzz`!", INVITATION, "", None),
        ("22222 22222 22222 22222\n", INVITATION, "", None),
        ("pong join 22222222222222222222 --relay https://[::1]:9", INVITATION, "", Some("https://[::1]:9")),
        ("Join me: ||“22222-22222-\n22222-22222”||\u{200e}. 🏓", INVITATION, "", None),
        ("come and play! 10.0.0.2:7664 K7M2QX thanks", "10.0.0.2:7664", "K7M2QX", None),
        ("[::1]:9 k7m2qx", "[::1]:9", "K7M2QX", None),
        ("pong join localhost --code K7M2QX", "localhost", "K7M2QX", None),
    ] {
        let mut form = Form::default();
        form.paste(Field::Address, text).unwrap();
        let pasted = form.pasted_relay().map(ToString::to_string);
        assert_eq!(
            (form.text(Field::Address), form.text(Field::Code), pasted.as_deref()),
            (address, code, relay)
        );
    }
    let mut rig = Rig::new();
    ["Online", "Join a room"].into_iter().for_each(|label| rig.choose(label));
    rig.type_key(KeyCode::Digit1, Some("22222-22222-22222-22223"));
    rig.key(KeyCode::Enter);
    assert!(rig.screen() == Screen::Join && rig.shows("has a wrong letter"));
}

#[test]
fn half_an_invitation_is_called_incomplete_whether_it_is_pasted_or_typed() {
    let mut form = Form::default();
    assert!(form.paste(Field::Address, "here: 4K7M2-PXC9D thanks").unwrap_err().contains("incomplete"));
    assert_eq!((form.text(Field::Address), form.text(Field::Code)), ("4K7M2-PXC9D", ""));

    let mut rig = Rig::new();
    ["Online", "Join a room"].into_iter().for_each(|label| rig.choose(label));
    rig.type_key(KeyCode::Digit1, Some("4K7M2-PXC9D"));
    rig.key(KeyCode::Enter);
    assert!(rig.screen() == Screen::Join && rig.shows("invitation is incomplete"));
}

#[test]
fn a_match_waits_until_both_are_ready_and_the_guest_previews_the_hosts_court() {
    let pair = &mut in_one_room(["Ann", "Bob"]);
    ["Rules", "Choose court", "Cushions"].into_iter().for_each(|label| pair[0].choose(label));
    wait(pair, 1);
    let court = pair[0].world_mut().resource_mut::<RoomClient>().room_host().unwrap().config.rules.layout;
    assert!(court != default() && pair.iter().all(|rig| rig.world().resource::<Rules>().layout == court));
    pair[0].back();

    pair[1].choose("Ready");
    wait(pair, 4);
    assert!(all_at(Screen::Room)(pair) && pair[0].shows("Bob is ready, and waiting for you"));
    pair[0].key(KeyCode::KeyX);
    run_until(pair, all_at(Screen::Playing));
    assert_eq!(pair[1].world().resource::<Rules>().layout, court);
}

#[test]
fn the_result_page_keeps_its_rows_while_the_opponent_watches_a_replay_or_leaves() {
    let pair = &mut in_one_room(["Ann", "Bob"]);
    play_match(pair);
    assert_eq!(pair.each_ref().map(|rig| rig.page().heading.as_str()), ["Bob wins", "you win!"]);
    assert!(pair[1].shows("Aim for the corners"), "a guest cannot choose other rules");
    let rows = labels(&pair[0]);
    pair[1].choose("Watch replay");
    pair[0].choose("Play again");
    wait(pair, 3);
    assert!(
        pair[1].screen() == Screen::ReplayViewer
            && labels(&pair[0]) == rows
            && pair[0].shows("Waiting for Bob")
    );
    pair[1].back();
    pair[1].choose("Play again");
    run_until(pair, all_at(Screen::Playing));

    pair[0].hold(KeyCode::KeyW);
    run_until(pair, all_at(Screen::Result));
    ["Back to the room", "Leave", "Close room"].into_iter().for_each(|label| pair[0].choose(label));
    wait(pair, 1);
    assert!(labels(&pair[1]) == rows && pair[1].shows("closed the room"));
    pair[1].back();
    run_until(pair, |pair| pair[1].screen() == Screen::ConnectionFailed);
}

#[test]
fn a_third_person_watches_then_plays_the_winner_and_can_be_removed() {
    let rigs = &mut in_one_room(["Ann", "Bob", "Cy"]);
    play_match(rigs);
    run_until(rigs, |rigs| rigs[2].screen() == Screen::Room);
    let [ann, bob] = rigs[0].game().score;
    for text in [&format!("Bob beat Ann, {bob} - {ann}"), "You play Bob next"] {
        assert!(rigs[2].shows(text), "no {text} in {:?}", rigs[2].page().lines);
    }
    rigs[1..].iter_mut().for_each(|rig| rig.key(KeyCode::Enter));
    run_until(rigs, all_at(Screen::Playing));
    assert_eq!(*rigs[0].world().resource::<MatchMode>(), MatchMode::Spectating);

    rigs[0].back();
    ["Remove a player", "Cy"].into_iter().for_each(|label| rigs[0].choose(label));
    run_until(rigs, |rigs| rigs[1].screen() == Screen::Room && rigs[2].screen() == Screen::ConnectionFailed);
    assert!(rigs[1].shows("Cy has left, so the match was stopped") && rigs[2].shows("removed you"));
}

#[test]
fn giving_up_returns_to_the_room_and_the_guest_sees_the_score_if_the_host_quits() {
    let pair = &mut in_one_room(["Ann", "Bob"]);
    for (label, screens) in
        [("Give up", [Screen::Room; 2]), ("Leave match", [Screen::Title, Screen::ConnectionFailed])]
    {
        pair.iter_mut().for_each(|rig| rig.key(KeyCode::Enter));
        wait(pair, 1);
        pair[0].pause();
        pair[0].choose(label);
        if label == "Leave match" {
            assert!(pair[0].shows("the room will close"));
            pair[0].choose(label);
        }
        wait(pair, 1);
        assert_eq!(pair.each_ref().map(Rig::screen), screens);
    }
    assert_eq!((pair[1].page().heading.as_str(), pair[1].page().big_text.as_str()), ("you win!", "0 - 0"));
}

#[test]
fn a_guest_who_quits_a_match_is_asked_first_and_forfeits_it() {
    let pair = &mut in_one_room(["Ann", "Bob"]);
    pair.iter_mut().for_each(|rig| rig.key(KeyCode::Enter));
    wait(pair, 1);
    pair[1].pause();
    pair[1].choose("Leave match");
    assert!(pair[1].shows("You will lose this match") && pair[1].world().contains_resource::<RoomClient>());
    pair[1].choose("Leave match");
    run_until(pair, |pair| pair[0].screen() == Screen::Room);
    assert!(pair[0].shows("Bob gave up, so Ann wins"));
    assert_eq!(pair[0].world().resource::<RoomClient>().room().unwrap().members[0].wins, 1);
}

#[test]
fn a_change_of_rules_clears_ready() {
    let pair = &mut in_one_room(["Ann", "Bob"]);
    pair[1].choose("Ready");
    wait(pair, 1);
    ["Rules", "Game speed", "Back"].into_iter().for_each(|label| pair[0].choose(label));
    wait(pair, 1);
    assert!(pair[1].value_of("Ready") == "No" && pair[1].shows("The rules have changed"));
    pair[0].choose("Ready");
    wait(pair, 3);
    assert!(all_at(Screen::Room)(pair));
}

/// How many times the alert sound has played.
#[derive(Resource, Default)]
struct AlertCount(usize);

#[test]
fn no_match_starts_for_a_ready_player_whose_window_has_long_been_unfocused() {
    let pair = &mut in_one_room(["Ann", "Bob"]);
    let count = |mut sounds: MessageReader<PlaySound>, mut alerts: ResMut<AlertCount>| {
        alerts.0 += sounds.read().filter(|sound| sound.effect == Effect::Call).count();
    };
    pair[0].init_resource::<AlertCount>().add_systems(Last, count);
    // Enter chooses "Ready" in the room, and "Play again" after a match.
    for screen in [Screen::Room, Screen::Result] {
        pair[0].key(KeyCode::Enter);
        pair[0].window().focused = false;
        wait(pair, 16);
        pair[0].insert_resource(AlertCount(0));
        pair[1].key(KeyCode::Enter);
        wait(pair, 3);
        assert!(all_at(screen)(pair) && pair[0].shows("waiting for you"));
        assert!(pair[0].world().resource::<AlertCount>().0 > 0);

        pair[0].key(KeyCode::Space);
        run_until(pair, all_at(Screen::Playing));
        pair[0].hold(KeyCode::KeyW);
        // Losing the focus during a match does not stop the match.
        wait(pair, 16);
        run_until(pair, all_at(Screen::Result));
        pair[0].set_key(KeyCode::KeyW, ButtonState::Released);
        pair[0].window().focused = true;
        wait(pair, 1);
    }
}
