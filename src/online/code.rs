//! The short code that lets a guest in.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Without the look-alikes 0, O, 1, I and L.
const ALPHABET: &[u8] = b"23456789ABCDEFGHJKMNPQRSTUVWXYZ";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Code([u8; 6]);

impl Code {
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
        code.filter(|code| code.iter().all(|letter| ALPHABET.contains(letter)))
            .map(Self)
            .ok_or("a code is six letters and digits, and never has 0, O, 1, I or L")
    }
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.escape_ascii().fmt(formatter)
    }
}
