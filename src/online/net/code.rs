//! The short code that lets a guest in, and the letters that it is written in.

use std::fmt;
use std::str::FromStr;

use super::chat::is_dash;
use super::random;

/// No two of these look alike.
pub(super) const ALPHABET: &[u8; 25] = b"23456789ACDEFHJKMNPRTVWXY";

/// Each of these is taken for the character that it looks like, so misreading a code does no harm.
const LOOK_ALIKES: [(u8, u8); 6] =
    [(b'Z', b'2'), (b'S', b'5'), (b'G', b'6'), (b'B', b'8'), (b'Q', b'9'), (b'U', b'V')];

/// A letter's place in the alphabet.
pub(super) fn digit(letter: u8) -> Option<u8> {
    let meant = LOOK_ALIKES.iter().find(|(alike, _)| *alike == letter).map_or(letter, |&(_, meant)| meant);
    ALPHABET.iter().position(|&known| known == meant).map(|place| place as u8)
}

/// The capitals of `text`, without whatever spaces and dashes were typed or a chat program put in.
pub(super) fn letters(text: &str) -> Vec<u8> {
    let is_a_gap = |letter: char| letter.is_whitespace() || is_dash(letter);
    text.replace(is_a_gap, "").to_ascii_uppercase().into_bytes()
}

fn random_digits<const N: usize>() -> [u8; N] {
    std::array::from_fn(|_| (random() % ALPHABET.len() as u64) as u8)
}

/// It keeps its letters as they were typed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Code([u8; 6]);

impl Code {
    pub(crate) fn random() -> Self {
        Self::from_digits(random_digits())
    }

    pub(super) fn from_digits(digits: [u8; 6]) -> Self {
        Self(digits.map(|digit| ALPHABET[usize::from(digit)]))
    }

    /// The same for every way of writing it.
    pub(super) fn digits(self) -> [u8; 6] {
        self.0.map(|letter| digit(letter).unwrap_or_default())
    }
}

impl FromStr for Code {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let code = <[u8; 6]>::try_from(letters(text)).ok();
        code.filter(|code| code.iter().all(|&letter| digit(letter).is_some()))
            .map(Self)
            .ok_or("a code is six letters and digits, and never has 0, O, 1, I or L")
    }
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.escape_ascii().fmt(formatter)
    }
}
