//! Finds an invitation in text that a chat program has wrapped, quoted or decorated.
//!
//! An invitation has no fixed first word, and its check passes one random string in 25. So candidates are ranked by
//! their shape first, and the check only breaks ties.

use std::cmp::Reverse;

use super::code::digit;
use super::invitation::{GROUP, LETTERS};
use super::{Invitation, Relay};

/// Only the first this many characters of a text are searched.
const MAX_TEXT_LENGTH: usize = 64_000;

/// Fewer letters could be a room's code, or nearly any word.
const MIN_FRAGMENT_LETTERS: usize = 7;

const DASHES: usize = LETTERS / GROUP - 1;

/// What separates a word from the one before it.
#[derive(Clone, Copy, PartialEq)]
enum Gap {
    Dash,
    /// A line break or an invisible character, which a chat program can put anywhere.
    Wrap,
    Space,
    /// A dot, colon or slash, as in an address. No invitation continues past one.
    Stop,
}

impl Gap {
    fn of(text: &str) -> Self {
        if text.contains(['.', ':', '/']) {
            Self::Stop
        } else if text.contains(is_dash) {
            Self::Dash
        } else if text.contains(['\n', '\r']) || !text.contains(char::is_whitespace) {
            Self::Wrap
        } else {
            Self::Space
        }
    }
}

/// A run of ASCII letters and digits.
struct Word<'a> {
    before: Gap,
    text: &'a str,
    /// A dot or a colon ties it to the next word, as in a machine's name or address.
    is_in_address: bool,
}

pub(super) fn is_dash(letter: char) -> bool {
    matches!(letter, '-' | '\u{2010}'..='\u{2015}' | '\u{2212}')
}

fn words(mut text: &str) -> Vec<Word<'_>> {
    let mut words = Vec::new();
    while let Some(start) = text.find(|letter: char| letter.is_ascii_alphanumeric()) {
        let (gap, rest) = text.split_at(start);
        let length = rest.find(|letter: char| !letter.is_ascii_alphanumeric()).unwrap_or(rest.len());
        text = &rest[length..];
        let is_in_address =
            matches!(text.as_bytes(), [b'.' | b':', next, ..] if next.is_ascii_alphanumeric());
        words.push(Word { before: Gap::of(gap), text: &rest[..length], is_in_address });
    }
    words
}

fn joined(words: &[Word]) -> String {
    Vec::from_iter(words.iter().map(|word| word.text)).join("-")
}

fn letter_count(words: &[Word]) -> usize {
    words.iter().map(|word| word.text.len()).sum()
}

fn has_digit(words: &[Word]) -> bool {
    words.iter().any(|word| word.text.contains(|letter: char| letter.is_ascii_digit()))
}

fn has_lower_case(word: &Word) -> bool {
    word.text.contains(|letter: char| letter.is_ascii_lowercase())
}

/// Consecutive words with exactly an invitation's number of letters.
struct Candidate {
    text: String,
    /// The dashes that are where an invitation has them. One unbroken word counts as having all.
    dashes: usize,
    is_valid: bool,
}

fn candidate(words: &[Word]) -> Option<Candidate> {
    let mut length = 0;
    let mut dashes = 0;
    let mut has_stray_space = false;
    let mut count = 0;
    while length < LETTERS {
        let word = words.get(count)?;
        match word.before {
            _ if count == 0 => {}
            Gap::Stop => return None,
            Gap::Dash if length % GROUP == 0 => dashes += 1,
            Gap::Dash | Gap::Space if length % GROUP != 0 => has_stray_space = true,
            Gap::Dash | Gap::Space | Gap::Wrap => {}
        }
        length += word.text.len();
        count += 1;
    }
    let text = joined(&words[..count]);
    let is_valid = text.parse::<Invitation>().is_ok();
    let dashes = if count == 1 { DASHES } else { dashes };
    // As the host wrote it, an invitation starts with the digit that names its relay.
    let starts_well = text.starts_with(|letter: char| letter.is_ascii_digit());
    let is_plausible = match dashes == DASHES {
        true => is_valid && count > 1 || has_digit(&words[..count]),
        false => is_valid && starts_well && !has_stray_space,
    };
    (length == LETTERS && is_plausible).then_some(Candidate { text, dashes, is_valid })
}

/// Whether these words look like an invitation that has lost or gained letters.
fn is_fragment(words: &[Word]) -> bool {
    let is_in_alphabet =
        |word: &Word| word.text.bytes().all(|letter| digit(letter.to_ascii_uppercase()).is_some());
    let is_in_capitals = !words.iter().any(has_lower_case);
    let has_shape = match words {
        [word] => {
            word.text.starts_with(|letter: char| letter.is_ascii_digit())
                || is_in_capitals && has_digit(words)
        }
        _ => words.iter().any(|word| word.text.len() == GROUP) && (is_in_capitals || has_digit(words)),
    };
    has_shape
        && (MIN_FRAGMENT_LETTERS..=LETTERS + 2).contains(&letter_count(words))
        && words.iter().all(|word| is_in_alphabet(word) && !word.is_in_address)
}

fn fragment(words: &[Word]) -> Option<String> {
    let is_group = |word: &Word| word.text.len() == GROUP && !has_lower_case(word);
    let chains = words.chunk_by(|previous, word| match word.before {
        Gap::Dash => true,
        Gap::Space | Gap::Wrap => is_group(previous) && is_group(word),
        Gap::Stop => false,
    });
    chains.filter(|chain| is_fragment(chain)).max_by_key(|chain| letter_count(chain)).map(joined)
}

impl Invitation {
    /// The part of `text` that was meant as an invitation, whole or not. Parsing it says what is wrong with it.
    pub(crate) fn extract(text: &str) -> Option<String> {
        if let Ok(invitation) = text.parse::<Self>() {
            return Some(invitation.to_string());
        }
        let text = String::from_iter(text.chars().take(MAX_TEXT_LENGTH));
        let words = words(&text);
        let candidates = (0..words.len()).filter_map(|start| candidate(&words[start..]));
        let best = candidates.min_by_key(|candidate| Reverse((candidate.dashes, candidate.is_valid)));
        best.map(|candidate| candidate.text).or_else(|| fragment(&words))
    }

    /// `None` if nothing in `text` looks like an invitation.
    pub(crate) fn find(text: &str) -> Option<Result<Self, &'static str>> {
        Self::extract(text).map(|found| found.parse())
    }

    /// Whether `text` was probably meant as one, and not as the name of a machine.
    pub(crate) fn is_meant(text: &str) -> bool {
        Self::extract(text).is_some()
    }
}

impl Relay {
    /// The relay that follows `--relay` in a copied invitation. A chat program may have made one dash of the two.
    pub(crate) fn find(text: &str) -> Option<Self> {
        let is_flag = |&(start, _): &(usize, &str)| text[..start].ends_with(is_dash);
        let (start, flag) = text.match_indices("relay").find(is_flag)?;
        let is_first = |letter: char| letter.is_ascii_alphanumeric() || letter == '[';
        let is_last = |letter: char| letter.is_ascii_alphanumeric() || letter == ']';
        let is_inside = |letter: char| letter.is_ascii_alphanumeric() || ":/.-_[]%".contains(letter);
        let rest = text[start + flag.len()..].strip_prefix(|letter| !is_inside(letter))?;
        let url =
            rest.trim_start_matches(|letter| !is_first(letter)).split(|letter| !is_inside(letter)).next()?;
        url.trim_end_matches(|letter| !is_last(letter)).parse().ok().filter(|relay: &Self| !relay.is_public())
    }
}
