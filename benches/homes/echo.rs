//! Times round trips between two processes, alternating between bare UDP and the game's own connection.
//!
//! `echo host RELAY UDP_ADDRESS` prints an invitation. `echo join RELAY UDP_ADDRESS INVITATION` prints a line
//! for each pair of round trips: the bare UDP time and then the game's, in microseconds. Both processes poll
//! continuously, so neither time includes a wait for the next frame.
//!
//! `UDP_ADDRESS` is the address of the host's bare UDP socket: `host` binds it, and `join` sends to it.

use std::error::Error;
use std::net::UdpSocket;
use std::time::{Duration, Instant};

use pong_net::{
    Code, Command, Event, HostMode, Invitation, JoinTarget, PeerId, QuicTransport, RoomLocation, Route,
    Transport,
};

/// The number of round trips of each kind. A match sends this many datagrams in 15 seconds.
const TRIPS: usize = 1800;
/// The time between round trips of one kind: one tick at 120 Hz.
const TRIP_INTERVAL: Duration = Duration::from_micros(8333);
/// A payload of about the size that a match sends.
const DATAGRAM: [u8; 40] = [7; 40];

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    match &Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["host", relay, udp] => {
            host(HostMode::Internet { relay: relay.parse()?, addresses: Vec::new() }, udp)
        }
        ["join", relay, udp, invitation] => {
            let Invitation { rendezvous, code } = invitation.parse()?;
            join(QuicTransport::join(JoinTarget::Internet(rendezvous, relay.parse()?), code), udp)
        }
        _ => Err("`scripts/homes` runs this".into()),
    }
}

fn poll<T>(mut find: impl FnMut() -> Option<T>) -> T {
    loop {
        match find() {
            Some(found) => return found,
            None => std::thread::sleep(Duration::from_micros(20)),
        }
    }
}

fn host(host_mode: HostMode, udp: &str) -> Result<(), Box<dyn Error>> {
    let (code, socket, mut buffer) = (Code::random(), UdpSocket::bind(udp)?, DATAGRAM);
    socket.set_nonblocking(true)?;
    let mut transport = QuicTransport::host(host_mode, code);
    poll(|| {
        if let Ok((_, from)) = socket.recv_from(&mut buffer) {
            _ = socket.send_to(&buffer, from);
        }
        match transport.next_event()? {
            Event::Open(RoomLocation::Internet(rendezvous)) => {
                println!("{}", Invitation { rendezvous, code })
            }
            Event::Connected(guest) => transport.send(Command::SetPlayers([PeerId::HOST, guest])),
            Event::Datagram(datagram) => transport.send(Command::Datagram(datagram)),
            Event::Left(_) => return Some(Ok(())),
            Event::Failed(failure) => return Some(Err(failure.into())),
            _ => {}
        }
        None
    })
}

fn join(mut transport: QuicTransport, udp: &str) -> Result<(), Box<dyn Error>> {
    let (socket, mut buffer) = (UdpSocket::bind("0.0.0.0:0")?, DATAGRAM);
    socket.connect(udp)?;
    socket.set_nonblocking(true)?;
    poll(|| match transport.next_event()? {
        Event::Route(_, Route::Direct) => Some(Ok(())),
        Event::Failed(failure) => Some(Err(failure)),
        _ => None,
    })?;
    std::thread::sleep(Duration::from_secs(1));
    for _ in 0..TRIPS {
        let began = Instant::now();
        socket.send(&DATAGRAM)?;
        poll(|| socket.recv(&mut buffer).ok());
        let bare = began.elapsed();
        std::thread::sleep(TRIP_INTERVAL / 2);

        let began = Instant::now();
        transport.send(Command::Datagram(DATAGRAM.into()));
        poll(|| transport.next_event().filter(|event| matches!(event, Event::Datagram(_))));
        println!("{} {}", bare.as_micros(), began.elapsed().as_micros());
        std::thread::sleep(TRIP_INTERVAL / 2);
    }
    Ok(())
}
