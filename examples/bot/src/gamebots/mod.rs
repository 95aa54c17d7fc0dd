//! The Gamebots text protocol of Unreal Tournament 2004 (GameBots2004).
//!
//! It was written from a description of the protocol, and has not been run against the game.

pub mod client;
mod link;
mod message;
mod perception;
pub mod server;
#[cfg(test)]
mod tests;
