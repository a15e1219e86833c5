//! Online matches between real processes, on loopback.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, UdpSocket};
use std::ops::Range;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use rand::prelude::*;

use crate::program::{Home, Running};

/// Reads the host's listening address from its standard error.
pub fn address_of(host: &mut Running) -> SocketAddr {
    let (pipe, mut line, mut byte) = (host.0.stderr.as_mut().unwrap(), String::new(), [0]);
    while !(line.contains("hosting") && line.ends_with('\n')) {
        pipe.read_exact(&mut byte).unwrap_or_else(|_| panic!("the host said: {line}"));
        line.push(byte[0].into());
    }
    line.split_whitespace().last().unwrap().parse().unwrap()
}

/// Forwards datagrams with 150 ms of round trip, 30 ms of jitter, 10% loss, duplicates and reordering, for as
/// long as `keep_running` has an owner. It drops everything during `outage`, which is in seconds from the
/// first datagram. Returns all the bytes that it received.
///
/// The proxy opens one socket towards the host for each of the guest's sockets.
fn proxy(
    guest_socket: &UdpSocket,
    host: SocketAddr,
    outage: &Range<f32>,
    keep_running: &Weak<()>,
) -> Vec<u8> {
    guest_socket.set_nonblocking(true).unwrap();
    let (mut random, mut buffer, mut start) = (SmallRng::seed_from_u64(6), [0; 2000], None);
    let (mut host_sockets, mut in_flight, mut recording) = (HashMap::new(), Vec::new(), Vec::new());
    while keep_running.strong_count() > 0 {
        let mut received = Vec::new();
        while let Ok((length, guest)) = guest_socket.recv_from(&mut buffer) {
            host_sockets
                .entry(guest)
                .or_insert_with(|| UdpSocket::bind((host.ip(), 0)).unwrap())
                .set_nonblocking(true)
                .unwrap();
            received.push((guest, true, buffer[..length].to_vec()));
        }
        for (&guest, host_socket) in &host_sockets {
            while let Ok(length) = host_socket.recv(&mut buffer) {
                received.push((guest, false, buffer[..length].to_vec()));
            }
        }
        for datagram in received {
            recording.extend(&datagram.2);
            let seconds = start.get_or_insert_with(Instant::now).elapsed().as_secs_f32();
            let lost = random.random_bool(0.1) || outage.contains(&seconds);
            for _ in 0..u8::from(!lost) * (1 + u8::from(random.random_bool(0.05))) {
                in_flight.push((
                    Instant::now() + Duration::from_millis(random.random_range(60..=90)),
                    datagram.clone(),
                ));
            }
        }
        for (_, (guest, is_to_host, bytes)) in in_flight.extract_if(.., |(due, _)| *due <= Instant::now()) {
            _ = if is_to_host {
                host_sockets[&guest].send_to(&bytes, host)
            } else {
                guest_socket.send_to(&bytes, guest)
            };
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    recording
}

/// Plays a match through the proxy. Returns how many of the guest's ticks stalled, and how many ran.
fn play_through_proxy(outage: Range<f32>) -> (u64, u64) {
    let home = Home::new();
    // The guest will not try this address by itself, so it cannot bypass the proxy.
    let host_ip = if cfg!(target_os = "macos") { "[::1]" } else { "127.1.0.1" };
    let mut host = home.start(&format!(
        "host {host_ip}:0 --code abcdef --seed 2 --points 2 --as expert --headless --record h"
    ));
    let (address, socket) = (address_of(&mut host), UdpSocket::bind("127.0.0.1:0").unwrap());
    let port = socket.local_addr().unwrap().port();
    let running = Arc::new(());
    let keep_running = Arc::downgrade(&running);
    let proxy = std::thread::spawn(move || proxy(&socket, address, &outage, &keep_running));

    let guest =
        home.start(&format!("join localhost:{port} --code ABCDEF --as easy --headless --record g")).finish();
    let result = host.finish().result();
    print!("{}", guest.err);
    assert!(result["winner"].is_string());
    assert_eq!(guest.result(), result);
    assert_eq!(
        ["h", "g"].map(|file| home.run(&format!("replay {file} --verify")).result()),
        [(); 2].map(|()| result.clone())
    );
    drop(running);
    let recording = proxy.join().unwrap().to_ascii_uppercase();
    assert!(
        !recording
            .windows(6)
            .any(|bytes| [b"ABCDEF", b"A8CDEF", b"EXPERT"].contains(&bytes.try_into().unwrap()))
    );
    let words: Vec<_> = guest.err.split_whitespace().rev().collect();
    let ["stalled", "ticks", all, "of", stalled, ..] = words[..] else { panic!("it said: {}", guest.err) };
    let [all, stalled] = [all, stalled].map(|number| number.parse::<u64>().unwrap());
    (stalled, all - stalled)
}

#[test]
fn two_processes_agree_on_a_match_over_a_bad_connection() {
    let (stalled, ran) = play_through_proxy(0.0..0.0);
    assert!(stalled < ran / 4, "{stalled} stalled and {ran} ran");
}

#[test]
fn a_match_survives_three_seconds_of_outage() {
    // Every tick of the outage stalls, at 120 a second, except for the half second that is predicted.
    let (stalled, ran) = play_through_proxy(4.0..7.0);
    assert!(stalled > 240 && ran > 840, "{stalled} stalled and {ran} ran");
}

#[test]
fn a_spectator_prints_the_players_result() {
    let home = Home::new();
    let mut host = home.start("host 127.0.0.1:0 --code ABCDEF --seed 2 --points 1 --as expert --headless");
    let join = format!("join {} --code abcdef --headless", address_of(&mut host));
    let mut guest = home.start(&format!("{join} --as easy"));
    let mut spectator = home.start(&format!("{join} --watch"));
    let result = host.finish().result();
    assert_eq!([guest.finish().result(), spectator.finish().result()], [result.clone(), result]);
}

#[test]
fn a_port_in_use_and_a_wrong_code_each_get_their_message() {
    let home = Home::new();
    let mut host = home.start("host 127.0.0.1:0 --code ABCDEF --headless");
    let address = address_of(&mut host);
    home.run(&format!("host {address} --headless")).assert_refused(1, "is in use");
    home.run(&format!("join {address} --code ABCDEG --headless --record g"))
        .assert_refused(1, "code is wrong");
    assert!(!home.path("g").exists(), "there was no match to record");
}

#[test]
fn an_invitation_is_found_in_a_chat_message_and_half_of_one_is_called_incomplete() {
    let home = Home::new();
    // The message has no spaces, because the test splits the command line at spaces. The relay is a local
    // mock that rejects the game's version.
    let relay = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", relay.local_addr().unwrap());
    let mut guest =
        home.start(&format!("join Play:“22222-22222-22222-22222”\u{200e}.🏓 --relay {url} --headless"));
    std::thread::spawn(move || {
        let (stream, _) = relay.accept().unwrap();
        BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
        (&stream).write_all(b"HTTP/1.1 400 Bad Request\r\n\r\n").unwrap();
    });
    guest.finish().assert_refused(1, "does not accept this version");
    home.run("join 4K7M2-PXC9D --headless").assert_refused(2, "invitation is incomplete");
}
