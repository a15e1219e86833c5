//! The short code that lets a guest in.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// No two of these look alike.
const ALPHABET: &[u8] = b"23456789ACDEFHJKMNPRTVWXY";

/// Each of these is taken for the character that it looks like, so misreading a code does no harm.
const LOOK_ALIKES: [(u8, u8); 6] =
    [(b'Z', b'2'), (b'S', b'5'), (b'G', b'6'), (b'B', b'8'), (b'Q', b'9'), (b'U', b'V')];

fn as_read(letter: u8) -> u8 {
    LOOK_ALIKES.iter().find(|(alike, _)| *alike == letter).map_or(letter, |&(_, meant)| meant)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Code([u8; 6]);

impl Code {
    pub(super) fn opens(self, other: Self) -> bool {
        self.0.map(as_read) == other.0.map(as_read)
    }

    pub(crate) fn from_random(mut random: u64) -> Self {
        Self(std::array::from_fn(|_| {
            let letter = ALPHABET[(random % ALPHABET.len() as u64) as usize];
            random /= ALPHABET.len() as u64;
            letter
        }))
    }
}

impl FromStr for Code {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let letters =
            text.replace(|letter: char| letter.is_whitespace() || letter == '-', "").to_ascii_uppercase();
        let code = <[u8; 6]>::try_from(letters.as_bytes()).ok();
        code.filter(|code| code.iter().all(|letter| ALPHABET.contains(&as_read(*letter))))
            .map(Self)
            .ok_or("a code is six letters and digits, and never has 0, O, 1, I or L")
    }
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.escape_ascii().fmt(formatter)
    }
}
