//! Users' names: how they compare, which one a typo meant, and how they are shown.

use std::borrow::Cow;
use std::fmt;

use unicode_normalization::{UnicodeNormalization, is_nfc};

/// Longer names are not searched for typos, which takes quadratic time.
const LONGEST_TYPO: usize = 100;

/// The form in which names compare: Unicode NFC.
pub fn normalize(name: &str) -> Cow<'_, str> {
    if name.is_ascii() || is_nfc(name) {
        name.into()
    } else {
        name.nfc().collect::<String>().into()
    }
}

/// The candidate that `typed` most likely meant, if one is close. The first wins a tie.
pub fn nearest<S: AsRef<str>>(typed: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    let typed = typed.to_lowercase();
    let length = typed.chars().count();
    if length > LONGEST_TYPO {
        return None;
    }
    let allowed = (length + 1) / 3;
    let distance = |candidate: &str| {
        let comparable = candidate.chars().count().abs_diff(length) <= allowed;
        comparable.then(|| strsim::osa_distance(&typed, &candidate.to_lowercase()))
    };
    candidates
        .into_iter()
        .filter_map(|candidate| Some((distance(candidate.as_ref())?, candidate)))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// What to add to a message about `typed`: the candidate that it most likely meant, or nothing.
pub(super) fn hint<S: AsRef<str>>(typed: &str, candidates: impl IntoIterator<Item = S>) -> String {
    let near = nearest(typed, candidates);
    near.map(|near| format!("; did you mean `{}`?", printable(near.as_ref()))).unwrap_or_default()
}

/// `text` with escapes for the characters that would drive a terminal or reorder a line.
pub fn printable(text: &str) -> Cow<'_, str> {
    let acts =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(acts) {
        return text.into();
    }
    let show = |c: char| if acts(c) { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(show).collect::<String>().into()
}

/// Writes names and their values as `A=yes B=no`.
pub fn write_values<'a>(
    f: &mut fmt::Formatter<'_>,
    values: impl Iterator<Item = (&'a str, Cow<'a, str>)>,
) -> fmt::Result {
    values.enumerate().try_for_each(|(position, (name, value))| {
        let space = if position == 0 { "" } else { " " };
        write!(f, "{space}{}={}", printable(name), printable(&value))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typos_find_their_name() {
        assert_eq!(nearest("Helth", ["Weapon", "Health"]), Some("Health"));
        assert_eq!(nearest("h", ["S", "H"]), Some("H"));
        assert_eq!(nearest("Lwo", ["High", "Low"]), Some("Low"));
        assert_eq!(nearest("Q", ["S", "H"]), None);
    }

    #[test]
    fn control_characters_are_shown_as_text() {
        assert_eq!(printable("a\u{1b}[31m\n"), "a\\u{1b}[31m\\n");
        assert_eq!(printable("été"), "été");
    }
}
