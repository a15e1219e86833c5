//! Tests of the host's routing decisions.

use super::*;

#[test]
fn only_a_players_datagram_is_routed_and_only_to_the_opponent() {
    let mut router = Router::default();
    let player = router.add_guest();
    let spectator = router.add_guest();
    assert_eq!(router.route_datagram(player, vec![1]), None);
    router.route_command(Command::SetPlayers([PeerId::HOST, player]));
    assert_eq!(router.route_datagram(player, vec![1]), Some(Action::SendDatagram(PeerId::HOST, vec![1])));
    assert_eq!(router.route_command(Command::Datagram(vec![2])), Some(Action::SendDatagram(player, vec![2])));
    assert_eq!(router.route_datagram(spectator, vec![3]), None);
    assert_eq!(router.route_datagram(player, Vec::new()), None);
}

#[test]
fn a_disconnected_guest_is_cut_off_and_the_id_is_not_reused() {
    let mut router = Router::default();
    let guest = router.add_guest();
    router.route_command(Command::SetPlayers([PeerId::HOST, guest]));
    let action = router.route_command(Command::Disconnect(guest, CloseReason::Removed));
    assert_eq!(action, Some(Action::Close(guest, CloseReason::Removed)));
    assert_eq!(router.route_command(Command::Message(guest, vec![1])), None);
    assert_eq!(router.route_command(Command::Datagram(vec![1])), None);
    assert_eq!(router.route_datagram(guest, vec![1]), None);
    assert_ne!(router.add_guest(), guest);
}
