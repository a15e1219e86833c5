//! The invitation to an internet room: its relay, the host's locator at that relay, and the code.

use std::fmt;
use std::str::FromStr;

use iroh::defaults::prod;
use iroh::{PublicKey, RelayUrl, SecretKey};

use crate::code::{ALPHABET, Code, digit, letters};
use crate::failure::Failure;

/// An invitation identifies a relay by its position here, counting from 1, so never reorder this list.
const PUBLIC_RELAYS: [fn() -> iroh::RelayConfig; 4] = [
    prod::default_na_east_relay,
    prod::default_na_west_relay,
    prod::default_eu_relay,
    prod::default_ap_relay,
];

/// The number of characters in an invitation, without dashes: the relay, locator, code and checksum.
pub(crate) const INVITATION_LENGTH: usize = 1 + 12 + 6 + 1;

/// An invitation is written with a dash after each group of this many letters.
pub(crate) const GROUP_LENGTH: usize = 5;

/// The player's choice of relay: a URL, or by default the public relays.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Relay(Option<RelayUrl>);

impl Relay {
    /// Whether the choice is the public relays.
    pub fn is_public(&self) -> bool {
        self.0.is_none()
    }

    pub(crate) fn urls(&self) -> Vec<RelayUrl> {
        self.0.clone().map_or_else(|| PUBLIC_RELAYS.map(|relay| relay().url).into(), |url| vec![url])
    }
}

impl FromStr for Relay {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        if text.is_empty() || text.eq_ignore_ascii_case("public") {
            return Ok(Self(None));
        }
        let whole = if text.contains("://") { text.to_owned() } else { format!("https://{text}") };
        let url = whole.parse::<RelayUrl>().ok().filter(|url| ["https", "http"].contains(&url.scheme()));
        url.map(|url| Self(Some(url)))
            .ok_or("a relay is \"public\", or a URL such as https://relay.example.org")
    }
}

impl fmt::Display for Relay {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.0.as_ref().map_or("public", |url| url.as_str().trim_end_matches('/')))
    }
}

/// Where to find a host on the internet. This is not secret, because joining also needs the code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Rendezvous {
    /// A position in [`PUBLIC_RELAYS`], counting from 1, or 0 for a custom relay that each player names.
    relay: u8,
    /// A 55-bit salted hash of the host's public key, as indexes into the alphabet.
    locator: [u8; 12],
}

impl Rendezvous {
    pub(crate) fn new(host: PublicKey, salt: u64) -> Self {
        let hash = blake3::derive_key("pong locator", &[&host.as_bytes()[..], &salt.to_be_bytes()].concat());
        let mut number = u128::from_be_bytes(std::array::from_fn(|index| hash[index]));
        let base = ALPHABET.len() as u128;
        let locator = std::array::from_fn(|_| {
            let digit = (number % base) as u8;
            number /= base;
            digit
        });
        Self { relay: 0, locator }
    }

    /// A copy with the same relay, and the locator for this key and salt.
    pub(crate) fn with_locator(self, host: PublicKey, salt: u64) -> Self {
        Self { relay: self.relay, ..Self::new(host, salt) }
    }

    /// A copy that refers to `url`, which is one of the URLs of `relay`.
    pub(crate) fn with_relay(self, url: &RelayUrl, relay: &Relay) -> Self {
        let index = relay.urls().iter().position(|known| known == url).filter(|_| relay.is_public());
        Self { relay: index.map_or(0, |index| index as u8 + 1), ..self }
    }

    /// The key of the endpoint that new guests connect to. Anyone with the invitation can derive this key, so
    /// it proves nothing about the host.
    pub(crate) fn invitation_key(self) -> SecretKey {
        SecretKey::from_bytes(&blake3::derive_key("pong meeting key", &self.locator))
    }

    /// The relay to connect to. Fails if the host's relay is not one that the player has chosen.
    pub(crate) fn relay_url(self, chosen: &Relay) -> Result<RelayUrl, Failure> {
        let message = match (self.relay.checked_sub(1), &chosen.0) {
            (None, Some(url)) => return Ok(url.clone()),
            (Some(index), None) => {
                return PUBLIC_RELAYS
                    .get(usize::from(index))
                    .map(|relay| relay().url)
                    .ok_or(Failure::OtherVersion);
            }
            (None, None) => {
                "The host uses a relay of their own. Ask for its address, and enter it as your relay server."
            }
            (Some(_), Some(_)) => {
                "The host uses the public relays, and you have chosen another. Set your relay to \"public\"."
            }
        };
        Err(Failure::Unreachable(message.into()))
    }
}

/// Everything that a guest needs to join an internet room, written as four groups of five characters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Invitation {
    /// Where to find the host.
    pub rendezvous: Rendezvous,
    /// The room's code.
    pub code: Code,
}

/// A weighted sum modulo 25 that detects any single wrong letter, and any swap of neighbours. Counting the
/// checksum's own weight of -1, neither a weight nor the difference of adjacent weights shares a factor with
/// 25.
fn checksum(digits: &[u8]) -> u8 {
    let weighted =
        digits.iter().zip([2, 3].into_iter().cycle()).map(|(&digit, weight)| usize::from(digit) * weight);
    (weighted.sum::<usize>() % ALPHABET.len()) as u8
}

impl Invitation {
    /// The command line that joins this room.
    pub fn command(&self, relay: &Relay) -> String {
        if relay.is_public() {
            format!("pong join {self}")
        } else {
            format!("pong join {self} --relay {relay}")
        }
    }
}

impl FromStr for Invitation {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let digits: Option<Vec<_>> = letters(text).into_iter().map(digit).collect();
        let digits =
            digits.ok_or("an invitation is twenty letters and digits, and never has 0, O, 1, I or L")?;
        let [body @ .., last] =
            <[u8; INVITATION_LENGTH]>::try_from(digits).map_err(|digits| match digits.len() {
                ..INVITATION_LENGTH => {
                    "that invitation is incomplete; a whole one has four groups of five letters and digits"
                }
                _ => "that invitation has too many letters; compare it with the host's",
            })?;
        if checksum(&body) != last {
            return Err("that invitation has a wrong letter; compare it with the host's");
        }
        let [relay, locator @ .., a, b, c, d, e, f] = body;
        Ok(Self { rendezvous: Rendezvous { relay, locator }, code: Code::from_digits([a, b, c, d, e, f]) })
    }
}

impl fmt::Display for Invitation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut digits =
            [&[self.rendezvous.relay][..], &self.rendezvous.locator, &self.code.digits()].concat();
        digits.push(checksum(&digits));
        let spelled = |group: &[u8]| {
            String::from_iter(group.iter().map(|&digit| char::from(ALPHABET[usize::from(digit)])))
        };
        formatter.write_str(&Vec::from_iter(digits.chunks(GROUP_LENGTH).map(spelled)).join("-"))
    }
}
