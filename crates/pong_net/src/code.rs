//! The room code, and the alphabet that codes and invitations are written in.

use std::fmt;
use std::str::FromStr;

use crate::random::random;

/// The characters of codes and invitations. No two of them look alike.
pub(crate) const ALPHABET: &[u8; 25] = b"23456789ACDEFHJKMNPRTVWXY";

/// Each pair is a character outside the alphabet and the similar character that it is accepted as, so a
/// misread code still works.
const LOOK_ALIKES: [(u8, u8); 6] =
    [(b'Z', b'2'), (b'S', b'5'), (b'G', b'6'), (b'B', b'8'), (b'Q', b'9'), (b'U', b'V')];

/// The index in [`ALPHABET`] of an upper-case letter, or of the letter that it looks like.
pub(crate) fn digit(letter: u8) -> Option<u8> {
    let meant = LOOK_ALIKES.iter().find(|(alike, _)| *alike == letter).map_or(letter, |&(_, meant)| meant);
    ALPHABET.iter().position(|&known| known == meant).map(|place| place as u8)
}

/// `text` in upper case, without spaces or dashes.
pub(crate) fn letters(text: &str) -> Vec<u8> {
    let is_a_gap = |letter: char| letter.is_whitespace() || is_dash(letter);
    text.replace(is_a_gap, "").to_ascii_uppercase().into_bytes()
}

/// Whether `letter` is a hyphen, or a Unicode dash that a chat program may put in its place.
pub(crate) fn is_dash(letter: char) -> bool {
    matches!(letter, '-' | '\u{2010}'..='\u{2015}' | '\u{2212}')
}

/// The six-character password of a room. Look-alike characters are kept as they were typed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Code([u8; 6]);

impl Code {
    /// A code from the operating system's random generator.
    pub fn random() -> Self {
        Self::from_digits(std::array::from_fn(|_| (random() % ALPHABET.len() as u64) as u8))
    }

    pub(crate) fn from_digits(digits: [u8; 6]) -> Self {
        Self(digits.map(|digit| ALPHABET[usize::from(digit)]))
    }

    /// The code as indexes into the alphabet, which are the same for every spelling of the code.
    pub(crate) fn digits(self) -> [u8; 6] {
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
