//! What a person is called in a room.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A few plain letters, digits and single spaces, whatever it was made from. So any screen, terminal or
/// replay can hold a stranger's.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String")]
pub(crate) struct Name(String);

impl Name {
    pub(crate) const LONGEST: usize = 12;

    pub(crate) fn new(text: &str) -> Self {
        let spelled = deunicode::deunicode(&String::from_iter(text.chars().take(100)));
        let words =
            spelled.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        Self(format!("{:.*}", Self::LONGEST, Vec::from_iter(words).join(" ")).trim_end().into())
    }

    /// This name, or one made from it that is not among `taken`. With none, it is "Player 1" and so on.
    pub(crate) fn among(&self, taken: &[&Self]) -> Self {
        // Each screen calls its own player "you".
        let is_given = !self.0.is_empty() && !self.0.eq_ignore_ascii_case("you");
        let stem = if is_given { &self.0[..self.0.len().min(Self::LONGEST - 2)] } else { "Player" };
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
