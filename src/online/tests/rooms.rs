//! Room membership, the order of play, and spectators.

use super::super::{HostMode, JoinInfo, MAX_MEMBERS, QuicTransport, Route};
use super::*;
use crate::game::{Court, Match, Style};
use pong_net::{Event, Transport};

fn watcher() -> LocalMember {
    LocalMember { watches: true, ..local_member(Player::Human) }
}

impl Network {
    /// Each member's name and win count, in playing order.
    fn tally(&self) -> Vec<String> {
        self.machines[0]
            .room()
            .members
            .iter()
            .map(|member| format!("{} {}", member.name, member.wins))
            .collect()
    }

    fn set_ready(&mut self, machines: &[usize]) {
        machines.iter().for_each(|&machine| self.machines[machine].online_mut().set_ready());
        self.run_for(1.0);
    }

    /// The number of the latest match, and its players' IDs.
    fn match_and_players(&self) -> (u32, [u32; 2]) {
        let room_match = self.machines[0].room().latest_match.as_ref().unwrap();
        (room_match.number, room_match.players.map(|peer_id| peer_id.0))
    }
}

#[test]
fn the_winner_stays_on_and_the_room_keeps_a_tally() {
    let mut network = Network::pair(1, rules(30, 1), [Player::External, Player::Expert]);
    network.run_for(0.5);
    network.join(local_member(Player::External));
    assert_eq!(network.finish_at(&[0, 1, 2]).game.winner(), Some(Side::Right));
    assert_eq!(network.tally(), ["expert 1", "program 2 0", "program 0"]);

    network.set_ready(&[0]);
    assert_eq!(network.match_and_players(), (1, [0, 1]), "it is not the loser's turn");
    network.set_ready(&[1]);
    assert_eq!(network.match_and_players(), (2, [2, 1]), "the winner keeps their side");
    assert_eq!(network.finish_at(&[0, 1, 2]).game.seed, 2);
    assert_eq!(network.tally(), ["expert 2", "program 0", "program 2 0"]);
    network.run_for(0.5);
    assert!(network.machines.iter().all(|machine| machine.room() == network.machines[0].room()));
}

#[test]
fn the_hosts_new_rules_reach_everyone_and_apply_from_the_next_match() {
    let mut network = Network::pair(1, rules(30, 1), [Player::Expert, Player::External]);
    let new = Rules { layout: Court::built_in().last().unwrap(), ..Rules::of(Style::Arcade) };
    network.run_for(1.0);
    network.machines[0].online_mut().room_host().unwrap().config.rules = new;
    assert_eq!(network.finish().rules, rules(30, 1));
    assert_eq!(network.machines[1].room().rules(), new);
    network.set_ready(&[0, 1]);
    assert!(network.machines.iter().all(|machine| *machine.world().resource::<Rules>() == new));
}

#[test]
fn spectators_catch_up_at_any_time_and_a_frozen_or_lost_one_changes_nothing() {
    let play = |spectators: bool| {
        let mut network = Network::pair(1, rules(120, 2), [Player::Hard, Player::Normal]);
        network.run_for(12.0);
        if spectators {
            (0..3).for_each(|_| network.join(watcher()));
            network.run_for(1.0);
            let tick = |machine: usize| network.machines[machine].world().resource::<Match>().tick;
            assert!((1..90).contains(&(tick(0) - tick(2))), "{} and {}", tick(0), tick(2));
            // Freeze one spectator for 8 seconds, and another for good, by postponing their next frames.
            network.machines[3].due += Duration::from_secs(8);
            network.machines[4].due = Duration::MAX;
            network.link().send_event(PeerId::HOST, Event::TimedOut(PeerId(4)));
        }
        let result = network.finish_at(if spectators { &[0, 1, 2, 3] } else { &[0, 1] });
        (
            result,
            [0, 1].map(|machine| {
                network.machines[machine].online().match_report().unwrap().stats.unwrap().stalls
            }),
        )
    };
    assert_eq!(play(true), play(false));
}

#[test]
fn messages_lost_with_a_connection_are_resent_after_reconnecting() {
    let mut network = Network::hosting(1, rules(60, 1), watcher());
    [local_member(Player::Hard), local_member(Player::Normal), watcher()]
        .into_iter()
        .for_each(|it| network.join(it));
    network.run_for(3.0);
    network.link().loss = 1.0;
    network.run_for(2.0);
    network.link().in_flight.clear();
    network.link().loss = 0.0;
    for peer_id in (1..4).map(PeerId) {
        network.link().send_event(PeerId::HOST, Event::Connected(peer_id));
        network.link().send_event(peer_id, Event::Connected(PeerId::HOST));
    }
    network.finish_at(&[0, 1, 2, 3]);
}

#[test]
fn a_ninth_person_is_turned_away_unless_someone_has_gone_silent() {
    let mut network = Network::hosting(1, rules(30, 1), watcher());
    (0..MAX_MEMBERS).for_each(|_| network.join(watcher()));
    network.run_for(0.5);
    assert_eq!([7, 8].map(|machine| network.machines[machine].failure()), [None, Some(Failure::Full)]);

    network.link().send_event(PeerId::HOST, Event::Route(PeerId(3), Route::Silent));
    network.join(watcher());
    network.run_for(0.5);
    let room = network.machines[9].room();
    assert!(room.members.len() == MAX_MEMBERS && room.member(PeerId(3)).is_none());
}

#[test]
fn a_guest_who_goes_silent_before_the_first_tick_is_replaced() {
    let mut network = Network::pair(1, rules(30, 1), [Player::Expert, Player::External]);
    while network.machines[0].online().room().is_none_or(|room| room.latest_match.is_none()) {
        network.step();
    }
    network.machines[1].due = Duration::MAX;
    network.link().send_event(PeerId::HOST, Event::Route(PeerId(1), Route::Silent));
    network.join(local_member(Player::External));
    assert_eq!(network.finish_at(&[0, 2]).game.seed, 1);
}

#[test]
fn someone_who_is_removed_is_told_so_and_the_code_changes() {
    let mut network = Network::pair(1, rules(30, 11), [Player::Easy; 2]);
    network.run_for(2.0);
    let code = |network: &mut Network| match network.machines[0].online_mut().room_host().unwrap().join_info()
    {
        Some(JoinInfo::Addresses(_, code)) => code,
        _ => panic!("the room is not open"),
    };
    let before = code(&mut network);
    network.machines[0].online_mut().remove(PeerId(1));
    network.run_for(0.5);
    assert_eq!(
        (network.machines[1].failure(), network.tally()),
        (Some(Failure::Removed), vec!["easy 0".into()])
    );
    assert_ne!(code(&mut network), before);
}

#[test]
fn a_removal_also_ends_a_connection_that_has_kept_itself_off_the_list() {
    let mut network = Network::pair(1, rules(30, 11), [Player::Easy; 2]);
    // This peer connects but never sends its `MemberState`, so it is not in the room's member list.
    let mut hidden = network.memory.connect();
    network.run_for(0.5);
    network.machines[0].online_mut().remove(PeerId(1));
    network.run_for(0.5);
    assert_eq!(std::iter::from_fn(|| hidden.next_event()).last(), Some(Event::Failed(Failure::Removed)));
}

#[test]
fn leaving_a_room_does_not_wait_for_its_network_thread() {
    let code = Code::random();
    let host_mode = HostMode::Direct { choices: vec![vec![([127, 0, 0, 1], 0).into()]], name: String::new() };
    let net = QuicTransport::host(host_mode, code);
    let thread = std::sync::Arc::downgrade(net.thread().unwrap());
    let config = MatchConfig { rules: default(), seed: 1, side: Side::Left };
    let mut network = Network { memory: MemoryNetwork::new(1), machines: Vec::new() };
    network.add(RoomClient::host(net, code, config, watcher()));
    network.step();

    // Dropping the last handle to the thread waits for the thread to exit. The app must therefore keep a
    // handle of its own after the `RoomClient` is gone.
    network.machines[0].world_mut().remove_resource::<RoomClient>();
    assert_eq!(thread.strong_count(), 1);
    let is_released = (0..60_000).any(|_| {
        std::thread::sleep(Duration::from_millis(1));
        network.step();
        thread.strong_count() == 0
    });
    assert!(is_released);
}

#[test]
fn giving_up_or_leaving_loses_the_match() {
    let mut network = Network::pair(1, rules(30, 11), [Player::Easy, Player::Hard]);
    network.run_for(2.0);
    network.machines[0].online_mut().give_up();
    network.run_for(0.5);
    assert!(
        network
            .machines
            .iter()
            .all(|machine| machine.match_end() == Some(room::MatchEnd::GaveUp(Side::Left)))
    );
    assert_eq!(network.tally(), ["hard 1", "easy 0"]);

    network.set_ready(&[0, 1]);
    network.machines.pop();
    network.run_for(0.5);
    assert_eq!(
        (network.machines[0].match_end(), network.machines[0].failure()),
        (Some(room::MatchEnd::GaveUp(Side::Right)), None)
    );
    assert_eq!(network.tally(), ["easy 1"]);
}

#[test]
fn one_players_report_cannot_win_a_match() {
    use super::super::room::{FinalState, MemberState};
    use super::super::wire::{Message, encode};

    let mut network = Network::pair(1, rules(30, 11), [Player::Easy; 2]);
    network.run_for(2.0);
    let won = room::MatchEnd::Won(FinalState { checksum: 0, ticks: 1, score: [0, 11] });
    for (claim, expected) in
        [(won, None), (room::MatchEnd::GaveUp(Side::Left), Some(room::MatchEnd::GaveUp(Side::Right)))]
    {
        let lie = encode(&Message::MemberState(MemberState { reported_end: Some((1, claim)), ..default() }));
        network.link().send_event(PeerId::HOST, Event::Message(PeerId(1), lie));
        network.run_for(0.5);
        assert_eq!(network.machines[0].match_end(), expected);
    }
}
