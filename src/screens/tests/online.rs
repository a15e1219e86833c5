//! Hosting, joining and the online result, between two desktops on loopback.

use super::super::lobby::{Invitation, ListenAt};
use super::*;
use crate::game::Style;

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

#[test]
fn two_people_host_join_play_and_agree_on_a_rematch() {
    let [mut host, mut guest] = [Rig::new(), Rig::new()];
    host.insert_resource(ListenAt("127.0.0.1:0".into()));
    (host.settings().points, host.settings().style) = (Points::clamped(1), Style::Classic);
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

    let pair = &mut [host, guest];
    run_until(pair, both_at(Screen::Playing));
    assert!(pair[1].shows("Classic rules, first to 1"));
    // Nothing starts until both people have pressed something.
    for end in [1, 0] {
        (0..200).for_each(|_| pair.iter_mut().for_each(|rig| rig.frame(0.02)));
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
