//! A member's display name.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A short name. Any input text is reduced to ASCII letters, digits and single spaces, so a stranger's name
/// is safe on any screen, in a terminal and in a replay.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String")]
pub(crate) struct Name(String);

impl Name {
    pub(crate) const MAX_LENGTH: usize = 12;

    pub(crate) fn new(text: &str) -> Self {
        let ascii = deunicode::deunicode(&String::from_iter(text.chars().take(100)));
        let words =
            ascii.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        Self(format!("{:.*}", Self::MAX_LENGTH, Vec::from_iter(words).join(" ")).trim_end().into())
    }

    /// This name, with a number added if it is in `taken`, ignoring case. An empty name or "you" becomes
    /// "Player 1", and so on.
    pub(crate) fn unique_among(&self, taken: &[&Self]) -> Self {
        // "you" is reserved, because each machine shows its own player under that name.
        let is_given = !self.0.is_empty() && !self.0.eq_ignore_ascii_case(crate::game::OWN_NAME);
        let stem = if is_given { &self.0[..self.0.len().min(Self::MAX_LENGTH - 2)] } else { "Player" };
        let numbered = (1 + usize::from(is_given)..).map(|number| Self::new(&format!("{stem} {number}")));
        let mut names = is_given.then(|| self.clone()).into_iter().chain(numbered).take(taken.len() + 1);
        names
            .find(|name| taken.iter().all(|other| !other.0.eq_ignore_ascii_case(&name.0)))
            .unwrap_or_default()
    }
}

impl From<String> for Name {
    fn from(text: String) -> Self {
        Self::new(&text)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&self.0)
    }
}
