//! Finds an invitation in text that a chat program has wrapped, quoted or decorated.
//!
//! An invitation has no fixed prefix, and 1 in 25 random strings passes its checksum. So candidates are
//! ranked by their shape first, and the checksum breaks ties. A candidate that lacks some of its dashes must
//! pass the checksum to count at all.

use std::cmp::Reverse;

use crate::code::{digit, is_dash};
use crate::invitation::{GROUP_LENGTH, INVITATION_LENGTH, Invitation, Relay};

/// Longer text is cut to this many characters before the search.
const MAX_TEXT_LENGTH: usize = 64_000;

/// The shortest text that counts as part of an invitation. Shorter text could be a room code, or any word.
const MIN_FRAGMENT_LETTERS: usize = 7;

/// The number of dashes in a whole invitation.
const DASHES: usize = INVITATION_LENGTH / GROUP_LENGTH - 1;

/// What separates a word from the one before it.
#[derive(Clone, Copy, PartialEq)]
enum Gap {
    Dash,
    /// A line break, or other characters with no space, such as invisible ones or markup. A chat program can
    /// put these anywhere.
    Wrap,
    Space,
    /// A dot, colon or slash, as in an address. An invitation never spans this gap.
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
    /// Whether a dot or a colon joins this word to the next, as in a host name or an address.
    is_in_address: bool,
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

/// Consecutive words whose letters and digits add up to exactly the length of an invitation.
struct Candidate {
    text: String,
    /// How many dashes are in the right places. A single unbroken word counts as having all of them.
    dashes: usize,
    /// Whether `text` parses as an invitation, with a correct checksum.
    is_valid: bool,
}

/// The candidate that starts at the first of `words`, if they plausibly form an invitation.
fn candidate(words: &[Word]) -> Option<Candidate> {
    let mut length = 0;
    let mut dashes = 0;
    let mut has_stray_space = false;
    let mut count = 0;
    while length < INVITATION_LENGTH {
        let word = words.get(count)?;
        match word.before {
            _ if count == 0 => {}
            Gap::Stop => return None,
            Gap::Dash if length % GROUP_LENGTH == 0 => dashes += 1,
            Gap::Dash | Gap::Space if length % GROUP_LENGTH != 0 => has_stray_space = true,
            Gap::Dash | Gap::Space | Gap::Wrap => {}
        }
        length += word.text.len();
        count += 1;
    }
    let text = joined(&words[..count]);
    let is_valid = text.parse::<Invitation>().is_ok();
    let dashes = if count == 1 { DASHES } else { dashes };
    // An unedited invitation starts with the digit that identifies its relay.
    let starts_well = text.starts_with(|letter: char| letter.is_ascii_digit());
    let is_plausible = match dashes == DASHES {
        true => is_valid && count > 1 || has_digit(&words[..count]),
        false => is_valid && starts_well && !has_stray_space,
    };
    (length == INVITATION_LENGTH && is_plausible).then_some(Candidate { text, dashes, is_valid })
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
        _ => words.iter().any(|word| word.text.len() == GROUP_LENGTH) && (is_in_capitals || has_digit(words)),
    };
    has_shape
        && (MIN_FRAGMENT_LETTERS..=INVITATION_LENGTH + 2).contains(&letter_count(words))
        && words.iter().all(|word| is_in_alphabet(word) && !word.is_in_address)
}

/// The longest run of words that looks like a damaged invitation.
fn fragment(words: &[Word]) -> Option<String> {
    let is_group = |word: &Word| word.text.len() == GROUP_LENGTH && !has_lower_case(word);
    let chains = words.chunk_by(|previous, word| match word.before {
        Gap::Dash => true,
        Gap::Space | Gap::Wrap => is_group(previous) && is_group(word),
        Gap::Stop => false,
    });
    chains.filter(|chain| is_fragment(chain)).max_by_key(|chain| letter_count(chain)).map(joined)
}

impl Invitation {
    /// The part of `text` that looks like an invitation, even a damaged one. Parse the result to validate it.
    pub fn extract(text: &str) -> Option<String> {
        if let Ok(invitation) = text.parse::<Self>() {
            return Some(invitation.to_string());
        }
        let text = String::from_iter(text.chars().take(MAX_TEXT_LENGTH));
        let words = words(&text);
        let candidates = (0..words.len()).filter_map(|start| candidate(&words[start..]));
        let best = candidates.min_by_key(|candidate| Reverse((candidate.dashes, candidate.is_valid)));
        best.map(|candidate| candidate.text).or_else(|| fragment(&words))
    }

    /// Extracts and parses an invitation. Returns `None` if nothing in `text` looks like an invitation.
    pub fn find(text: &str) -> Option<Result<Self, &'static str>> {
        Self::extract(text).map(|found| found.parse())
    }

    /// Whether `text` appears to contain an invitation, rather than a host name or an address.
    pub fn appears_in(text: &str) -> bool {
        Self::extract(text).is_some()
    }
}

impl Relay {
    /// The relay that follows `--relay` in a copied command. A chat program may have merged the two dashes.
    /// Returns `None` for one of the built-in public relays.
    pub fn find(text: &str) -> Option<Self> {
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
