//! Who can play.
