//! The handshake: a guest knocks with a hello, and the host's door answers.

use std::hash::{BuildHasher, RandomState};
use std::net::{IpAddr, SocketAddr};
use std::thread::JoinHandle;
use std::time::Duration;

use super::wire::{Answer, Hello, Terms, VERSION};
use super::{Code, Failure, Transport, random};
use crate::storage::complain;

/// An address may guess wrong this many times at once, and then once for each [`GUESS_COST`].
const FREE_GUESSES: u32 = 10;
const GUESS_COST: Duration = Duration::from_secs(1);

/// Addresses share this many allowances, by a secret hash. That bounds both the memory and the
/// guesses a second, however many addresses a stranger has.
const ALLOWANCES: usize = 256;

const KNOCK_INTERVAL: Duration = Duration::from_millis(250);
const KNOCK_PATIENCE: Duration = Duration::from_secs(8);

pub(super) struct Door {
    code: Code,
    terms: Terms,
    guest: Option<(SocketAddr, [u8; 8])>,
    /// When each allowance will be whole again.
    whole_at: Vec<Duration>,
    hasher: RandomState,
    pub(super) met_another_version: bool,
}

impl Door {
    pub(super) fn new(code: Code, terms: Terms) -> Self {
        Self {
            code,
            terms,
            guest: None,
            whole_at: vec![Duration::ZERO; ALLOWANCES],
            hasher: RandomState::new(),
            met_another_version: false,
        }
    }

    /// Answers a hello, and ignores anything else. Returns the terms when it lets a guest in.
    pub(super) fn answer(
        &mut self,
        transport: &mut dyn Transport,
        from: SocketAddr,
        datagram: &[u8],
        now: Duration,
    ) -> Option<Terms> {
        let hello = Hello::decode(datagram)?;
        let was_empty = self.guest.is_none();
        let answer = self.judge(from, &hello, now);
        transport.send(from, &answer.encode(hello.nonce));
        (was_empty && self.guest.is_some()).then_some(self.terms)
    }

    fn judge(&mut self, from: SocketAddr, hello: &Hello, now: Duration) -> Answer {
        // One IPv6 customer has a whole /64.
        let network = match from.ip().to_canonical() {
            IpAddr::V4(ip) => u128::from(ip.to_bits()) << 64,
            IpAddr::V6(ip) => ip.to_bits() >> 64,
        };
        let whole_at = &mut self.whole_at[self.hasher.hash_one(network) as usize % ALLOWANCES];
        match self.guest {
            _ if hello.version != VERSION => {
                if hello.code.opens(self.code) && !std::mem::replace(&mut self.met_another_version, true) {
                    complain("a guest could not join, because they run another version of Pong");
                }
                Answer::OtherVersion
            }
            // The guest's first answer was lost.
            Some(guest) if guest == (from, hello.nonce) => Answer::Welcome(self.terms),
            // Before the code is looked at, or the answer would still tell a right guess.
            _ if *whole_at > now + GUESS_COST * (FREE_GUESSES - 1) => Answer::NotNow,
            _ if !hello.code.opens(self.code) => {
                *whole_at = now.max(*whole_at) + GUESS_COST;
                Answer::WrongCode
            }
            // The same guest, by another of the host's addresses, must not be told that it is full.
            Some((_, nonce)) if nonce == hello.nonce => Answer::NotNow,
            Some(_) => Answer::Full,
            None => {
                self.guest = Some((from, hello.nonce));
                Answer::Welcome(self.terms)
            }
        }
    }
}

pub(super) struct Knock {
    hello: Hello,
    lookup: Option<JoinHandle<Result<Vec<SocketAddr>, String>>>,
    addresses: Vec<SocketAddr>,
    began: Option<Duration>,
    next: Duration,
    /// What to report if time runs out.
    excuse: Failure,
}

impl Knock {
    pub(super) fn new(
        lookup: impl FnOnce() -> Result<Vec<SocketAddr>, String> + Send + 'static,
        code: Code,
    ) -> Self {
        Self {
            hello: Hello { version: VERSION, nonce: random().to_le_bytes(), code },
            lookup: Some(std::thread::spawn(lookup)),
            addresses: Vec::new(),
            began: None,
            next: Duration::ZERO,
            excuse: Failure::NoAnswer,
        }
    }

    pub(super) fn knock(&mut self, transport: &mut dyn Transport, now: Duration) -> Result<(), Failure> {
        if let Some(lookup) = self.lookup.take_if(|lookup| lookup.is_finished()) {
            self.addresses = lookup.join().map_err(|_| Failure::NoAnswer)?.map_err(Failure::Unreachable)?;
        }
        if now > *self.began.get_or_insert(now) + KNOCK_PATIENCE {
            return Err(self.excuse.clone());
        }
        if now >= self.next && !self.addresses.is_empty() {
            self.next = now + KNOCK_INTERVAL;
            for &address in &self.addresses {
                transport.send(address, &self.hello.encode());
            }
        }
        Ok(())
    }

    /// Returns the terms once the host has let this guest in.
    pub(super) fn hear(&mut self, datagram: &[u8]) -> Result<Option<Terms>, Failure> {
        match Answer::decode(datagram, self.hello.nonce) {
            None => Ok(None),
            Some(Answer::Welcome(terms)) if terms.are_playable() => Ok(Some(terms)),
            Some(Answer::Welcome(_)) => Err(Failure::BadRules),
            Some(Answer::OtherVersion) => Err(Failure::OtherVersion),
            Some(Answer::WrongCode) => Err(Failure::WrongCode),
            Some(Answer::Full) => Err(Failure::Full),
            Some(Answer::NotNow) => {
                self.excuse = Failure::TooManyGuesses;
                Ok(None)
            }
        }
    }
}
