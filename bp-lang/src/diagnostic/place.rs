//! Spans as people count them: in lines and characters.

use std::ops::Range;
use std::sync::Arc;

use crate::source::Span;

impl Span {
    pub fn text(&self) -> &str {
        &self.source.text[self.whole_characters()]
    }

    /// From the start of this span to the end of `last`.
    pub fn to(&self, last: &Self) -> Self {
        self.source.span(self.bytes.start..last.bytes.end)
    }

    pub fn contains(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.source, &other.source) && self.bytes.contains(&other.bytes.start)
    }

    /// The number of its first line, from 1.
    pub fn line(&self) -> usize {
        let before = &self.source.text[..self.whole_characters().start];
        let lone_returns = before.matches('\r').count() - before.matches("\r\n").count();
        1 + before.matches('\n').count() + lone_returns
    }

    /// The number of its first character in that line, from 1.
    pub fn column(&self) -> usize {
        let before = self.first_line().start..self.whole_characters().start;
        1 + self.source.text[before].chars().count()
    }

    /// The bytes of the line on which it starts, without the line's end.
    pub fn first_line(&self) -> Range<usize> {
        let (before, after) = self.source.text.split_at(self.whole_characters().start);
        let start = before.rfind(['\n', '\r']).map_or(0, |end| end + 1);
        start..before.len() + after.find(['\n', '\r']).unwrap_or(after.len())
    }

    /// Its bytes, widened to whole characters and kept inside the text.
    pub fn whole_characters(&self) -> Range<usize> {
        let text = &self.source.text;
        let start = text.floor_char_boundary(self.bytes.start);
        start..text.ceil_char_boundary(self.bytes.end).max(start)
    }
}
