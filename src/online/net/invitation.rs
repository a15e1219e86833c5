//! An invitation: the relay that a host is at, where it is found there, and the code.

use std::fmt;
use std::str::FromStr;

use iroh::defaults::prod;
use iroh::{PublicKey, RelayUrl, SecretKey};

use super::code::{ALPHABET, digit, letters};
use super::{Code, Failure};

/// An invitation names one by its place here, from 1, so this order never changes.
const PUBLIC_RELAYS: [fn() -> iroh::RelayConfig; 4] = [
    prod::default_na_east_relay,
    prod::default_na_west_relay,
    prod::default_eu_relay,
    prod::default_ap_relay,
];

/// The relay, the locator, the code and a check.
pub(super) const LETTERS: usize = 1 + 12 + 6 + 1;

/// An invitation is written with a dash after each group of this many letters.
pub(super) const GROUP: usize = 5;

/// A relay that the player has named, or else the public ones.
#[derive(Debug, Default, Clone, PartialEq)]
pub(crate) struct Relay(Option<RelayUrl>);

impl Relay {
    pub(crate) fn is_public(&self) -> bool {
        self.0.is_none()
    }

    pub(super) fn urls(&self) -> Vec<RelayUrl> {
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

/// Where a host waits on the internet. It is no secret: only the code admits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Meeting {
    /// A place in [`PUBLIC_RELAYS`], or 0 for a relay that each end names.
    relay: u8,
    /// A salted hash of the host's public key, of 55 bits.
    locator: [u8; 12],
}

impl Meeting {
    pub(super) fn new(host: PublicKey, salt: u64) -> Self {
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

    /// The meeting at the same relay, for this key and salt.
    pub(super) fn with_locator(self, host: PublicKey, salt: u64) -> Self {
        Self { relay: self.relay, ..Self::new(host, salt) }
    }

    pub(super) fn at(self, url: &RelayUrl, relay: &Relay) -> Self {
        let place = relay.urls().iter().position(|known| known == url).filter(|_| relay.is_public());
        Self { relay: place.map_or(0, |place| place as u8 + 1), ..self }
    }

    /// The key that newcomers dial. Anyone with the invitation has it, so it proves nothing about the host.
    pub(super) fn invitation_key(self) -> SecretKey {
        SecretKey::from_bytes(&blake3::derive_key("pong meeting key", &self.locator))
    }

    /// The relay to call. It is never one that the player has not chosen.
    pub(super) fn url(self, chosen: &Relay) -> Result<RelayUrl, Failure> {
        let words = match (self.relay.checked_sub(1), &chosen.0) {
            (None, Some(url)) => return Ok(url.clone()),
            (Some(place), None) => {
                return PUBLIC_RELAYS
                    .get(usize::from(place))
                    .map(|relay| relay().url)
                    .ok_or(Failure::OtherVersion);
            }
            (None, None) => {
                "The host uses a relay of their own. Ask for its address, and name it as your relay."
            }
            (Some(_), Some(_)) => {
                "The host uses the public relays, and you have named another. Set your relay to \"public\"."
            }
        };
        Err(Failure::Unreachable(words.into()))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Invitation {
    pub(crate) meeting: Meeting,
    pub(crate) code: Code,
}

/// With the check's own weight of -1, no weight shares a factor with 25, and nor does the difference of two
/// neighbours. So any one wrong letter shows, and any swap of neighbours.
fn check(digits: &[u8]) -> u8 {
    let weighed =
        digits.iter().zip([2, 3].into_iter().cycle()).map(|(&digit, weight)| usize::from(digit) * weight);
    (weighed.sum::<usize>() % ALPHABET.len()) as u8
}

impl Invitation {
    /// The command that takes it up.
    pub(crate) fn command(&self, relay: &Relay) -> String {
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
        let [body @ .., last] = <[u8; LETTERS]>::try_from(digits).map_err(|digits| match digits.len() {
            ..LETTERS => {
                "that invitation is incomplete; a whole one has four groups of five letters and digits"
            }
            _ => "that invitation has too many letters; compare it with the host's",
        })?;
        if check(&body) != last {
            return Err("that invitation has a wrong letter; compare it with the host's");
        }
        let [relay, locator @ .., a, b, c, d, e, f] = body;
        Ok(Self { meeting: Meeting { relay, locator }, code: Code::from_digits([a, b, c, d, e, f]) })
    }
}

impl fmt::Display for Invitation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut digits = [&[self.meeting.relay][..], &self.meeting.locator, &self.code.digits()].concat();
        digits.push(check(&digits));
        let spelled = |group: &[u8]| {
            String::from_iter(group.iter().map(|&digit| char::from(ALPHABET[usize::from(digit)])))
        };
        formatter.write_str(&Vec::from_iter(digits.chunks(GROUP).map(spelled)).join("-"))
    }
}
