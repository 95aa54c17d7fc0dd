//! Which of the open pages has the controls. The others only watch.

use std::time::{Duration, Instant};

/// The game waits when the page with the controls has been silent for this long.
const AWAY_AFTER: Duration = Duration::from_secs(1);
/// A watching page gets the controls after this much silence. That is time enough for a reload.
const FREE_AFTER: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Page(pub u64);

/// How much a page wants the controls.
#[derive(Clone, Copy)]
pub enum Claim {
    /// It has been open for a while, and takes them only if they are free.
    Idle,
    /// It has just been loaded or shown, and takes them from a page that is away.
    Arriving,
    /// Its user has asked for them.
    Demand,
}

#[derive(Default)]
pub struct Pages {
    holder: Option<Holder>,
}

struct Holder {
    page: Page,
    heard_at: Instant,
    presence: Presence,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Presence {
    Here,
    /// It may only be slow, so any post brings it back.
    Silent,
    /// It has said so. A post that was already on its way must not bring it back.
    Gone,
}

impl Pages {
    pub fn has_controls(&self, page: Page) -> bool {
        self.holder.as_ref().is_some_and(|holder| holder.page == page)
    }

    /// Whether a page has the controls and is there to use them.
    pub fn is_attended(&self) -> bool {
        self.holder.as_ref().is_some_and(|holder| holder.presence == Presence::Here)
    }

    /// Notes a post from `page`, and gives it the controls if its claim is good.
    pub fn hear(&mut self, page: Page, claim: Claim, now: Instant) {
        let gives_way = |holder: &Holder| match claim {
            _ if holder.page == page && holder.presence != Presence::Gone => true,
            Claim::Idle => now.duration_since(holder.heard_at) > FREE_AFTER,
            Claim::Arriving => holder.presence != Presence::Here,
            Claim::Demand => true,
        };
        if self.holder.as_ref().is_none_or(gives_way) {
            self.holder = Some(Holder { page, heard_at: now, presence: Presence::Here });
        }
    }

    /// Notes that `page` was closed or hidden.
    pub fn leave(&mut self, page: Page) {
        if let Some(holder) = self.holder.as_mut().filter(|holder| holder.page == page) {
            holder.presence = Presence::Gone;
        }
    }

    pub fn notice_silence(&mut self, now: Instant) {
        if let Some(holder) = &mut self.holder
            && holder.presence == Presence::Here
            && now.duration_since(holder.heard_at) > AWAY_AFTER
        {
            holder.presence = Presence::Silent;
        }
    }
}
