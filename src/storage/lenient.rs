//! Parses TOML as people type it: a value such as `True` or `my_court` needs no quotes.

use std::ops::Range;

use toml_edit::{Document, TomlError};
use toml_parser::Source;
use toml_parser::lexer::TokenKind::{Atom, Dot, Equals, Whitespace};

/// Parses `text`, and tries again with quotes added if that fails. An error has the line number, counted from
/// 1, and the reason.
pub(super) fn parse(text: &str) -> Result<Document<String>, (usize, String)> {
    Document::parse(text.to_owned()).or_else(|_| {
        let text = with_quotes(text);
        Document::parse(text.clone()).map_err(|error| explain(&text, &error))
    })
}

/// The number of the line that contains the byte at `offset`, counted from 1.
pub(super) fn line_at(text: &str, offset: usize) -> usize {
    text.as_bytes()[..offset.min(text.len())].split(|&byte| byte == b'\n').count()
}

/// Returns `text` with quotes around each value that [`bare_words`] finds.
fn with_quotes(text: &str) -> String {
    let (mut quoted, mut copied) = (String::new(), 0);
    for bare in bare_words(text) {
        quoted.extend([&text[copied..bare.start], "\"", &text[bare.clone()], "\""]);
        copied = bare.end;
    }
    quoted + &text[copied..]
}

/// The byte range of each unquoted run of words that follows an `=` and is not a valid TOML value. A
/// run starts with a letter or digit, and may also contain spaces and `-_.%`.
fn bare_words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut tokens = Source::new(text).lex().peekable();
    let runs = std::iter::from_fn(move || {
        let start = tokens.find(|token| token.kind() == Equals)?.span().end();
        let run =
            std::iter::from_fn(|| tokens.next_if(|token| matches!(token.kind(), Atom | Dot | Whitespace)));
        let run = &text[start..run.last().map_or(start, |token| token.span().end())];
        let start = start + run.len() - run.trim_ascii_start().len();
        Some(start..start + run.trim_ascii().len())
    });
    runs.filter(|run| {
        let words = &text[run.clone()];
        words.starts_with(char::is_alphanumeric)
            && words.chars().all(|letter| letter.is_alphanumeric() || "-_.% ".contains(letter))
            && words.parse::<toml_edit::Value>().is_err()
    })
}

/// The line number and reason of a syntax error. If the line has a look-alike character, such as a curly
/// quote, that character is given as the reason.
fn explain(text: &str, error: &TomlError) -> (usize, String) {
    let line = line_at(text, error.span().unwrap_or_default().start);
    let before_comment = text.lines().nth(line - 1).unwrap_or_default().split('#').next().unwrap_or_default();
    let cause = before_comment.chars().find_map(|letter| match letter {
        '\u{a0}' | '\u{202f}' => Some("it has a no-break space; type an ordinary one".into()),
        '\u{2018}'..='\u{201e}' => Some("it has a curly quote; type a straight one".into()),
        _ if !letter.is_ascii() && letter.is_whitespace() || letter == '\u{200b}' => {
            Some(format!("it has the unusual space U+{:04X}; type an ordinary one", u32::from(letter)))
        }
        _ => None,
    });
    (line, cause.unwrap_or_else(|| error.message().trim().replace(char::is_control, " ")))
}
