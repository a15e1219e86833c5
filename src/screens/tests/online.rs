//! Hosting, joining and the online result, between two desktops on loopback.

use super::super::lobby::{Invitation, ListenAt};
use super::*;
use crate::game::Style;
use crate::sound::{Effect, Sound};

/// Runs both desktops, a frame each in turn.
#[track_caller]
fn run_until(pair: &mut [Rig; 2], mut done: impl FnMut(&mut [Rig; 2]) -> bool) {
    let reached = (0..20_000).any(|_| {
        pair.iter_mut().for_each(|rig| rig.frame(0.02));
        // The guest looks its host up on a real thread.
        if pair[1].screen() == Screen::Waiting {
            std::thread::sleep(Duration::from_millis(5));
        }
        done(pair)
    });
    assert!(reached, "stuck at {:?}", pair.each_ref().map(Rig::screen));
}

fn both_at(screen: Screen) -> impl FnMut(&mut [Rig; 2]) -> bool {
    move |pair| pair.iter().all(|rig| rig.screen() == screen && rig.page().heading != "hosting")
}

fn wait(pair: &mut [Rig; 2], seconds: u32) {
    (0..seconds * 20).for_each(|_| pair.iter_mut().for_each(|rig| rig.frame(0.05)));
}

/// A host and a guest who have met through the menus, for the shortest arcade match, which is won by two.
fn met() -> [Rig; 2] {
    let [mut host, mut guest] = [Rig::new(), Rig::new()];
    host.insert_resource(ListenAt("127.0.0.1:0".into()));
    (host.settings().arcade_points, host.settings().style) = (Points::clamped(1), Style::Arcade);
    ["Online", "Host"].into_iter().for_each(|label| host.choose(label));
    let Invitation { addresses, code } = host.world().resource();
    let (address, code) = (addresses[0].to_string(), code.to_string());
    assert_eq!((host.screen(), &host.page().tiles[0].1), (Screen::Waiting, &code));
    assert!(host.shows(&address));

    ["Online", "Join"].into_iter().for_each(|label| guest.choose(label));
    for text in [address, code] {
        guest.type_key(KeyCode::Digit1, Some(&text));
        guest.key(KeyCode::Enter);
    }
    assert!(guest.screen() == Screen::Waiting && guest.shows("Calling the host"));

    let mut pair = [host, guest];
    run_until(&mut pair, both_at(Screen::Playing));
    pair
}

#[test]
fn two_people_host_join_play_and_agree_on_a_rematch() {
    let pair = &mut met();
    assert!(pair[1].shows("Arcade rules, first to 2"));
    // Nothing starts until both people have pressed something.
    for end in [1, 0] {
        wait(pair, 4);
        assert!(pair.iter().all(|rig| rig.game().tick == 0) && pair[end].shows("when you are ready"));
        pair[end].key(KeyCode::Space);
    }
    // The host runs from the ball, so that the match ends.
    pair[0].hold(KeyCode::KeyW);
    run_until(pair, both_at(Screen::Result));
    pair.iter_mut().for_each(|rig| rig.frame(0.0));
    let winner = pair[0].game().winner().unwrap();
    assert_eq!(
        [winner, winner.opposite()].map(|side| pair[side].page().heading.clone()),
        ["you win!", "friend wins"]
    );

    pair[0].choose("Rematch");
    run_until(pair, |pair| pair[1].shows("wants a rematch"));
    assert!(pair[0].shows("Waiting for the other player"));
    pair[1].choose("Rematch");
    run_until(pair, both_at(Screen::Playing));

    pair[1].pause();
    pair[1].choose("Quit");
    run_until(pair, |pair| pair[0].shows("has left"));
    assert_eq!(pair.each_ref().map(Rig::screen), [Screen::Failed, Screen::Title]);
    assert_eq!((pair[0].page().heading.as_str(), pair[0].page().figure.as_str()), ("friend left", "0 - 0"));
}

#[derive(Resource, Default)]
struct Calls(usize);

#[test]
fn no_match_starts_without_a_player_who_was_ready_and_has_long_looked_away() {
    let pair = &mut met();
    let count = |mut sounds: MessageReader<Sound>, mut calls: ResMut<Calls>| {
        calls.0 += sounds.read().filter(|sound| sound.effect == Effect::Call).count();
    };
    pair[0].init_resource::<Calls>().add_systems(Last, count);
    // Enter says "ready" before the first match, and "rematch" after it.
    for _ in 0..2 {
        pair[0].key(KeyCode::Enter);
        pair[0].window().focused = false;
        wait(pair, 16);
        pair[0].insert_resource(Calls(0));
        pair[1].key(KeyCode::Enter);
        wait(pair, 3);
        assert!(pair.iter().all(|rig| rig.game().tick == 0) && pair[0].shows("when you are ready"));
        assert!(pair[0].world().resource::<Calls>().0 > 0);

        pair[0].key(KeyCode::Space);
        pair[0].hold(KeyCode::KeyW);
        // Looking away in a match does not stop it.
        run_until(pair, |pair| pair[0].game().tick > 0);
        wait(pair, 16);
        run_until(pair, both_at(Screen::Result));
        pair[0].window().focused = true;
        wait(pair, 1);
    }
}

#[test]
fn cancelling_the_wait_frees_the_port() {
    let mut rig = Rig::new();
    rig.insert_resource(ListenAt("127.0.0.1:0".into()));
    ["Online", "Host"].into_iter().for_each(|label| rig.choose(label));
    let address = rig.world().resource::<Invitation>().addresses[0];
    assert!(std::net::UdpSocket::bind(address).is_err());
    rig.choose("Cancel");
    assert!(rig.screen() == Screen::Online && std::net::UdpSocket::bind(address).is_ok());
}
