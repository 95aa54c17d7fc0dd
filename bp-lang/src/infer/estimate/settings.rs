//! What a caller can say about an estimate, and what it is told meanwhile.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use crate::base::Options;

/// A plan is expected to run this many multiply-adds in a second.
pub(super) const PLAN_SPEED: f64 = 8e8;

/// How a [`Query`](crate::Query) estimates an answer that is past its limits.
///
/// ```
/// let settings = bp_lang::Approximation::new().seed(7).time_limit(std::time::Duration::from_secs(20));
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Approximation {
    pub(crate) seed: u64,
    pub(super) time_limit: Option<Duration>,
    pub(super) stop: Arc<AtomicBool>,
    pub(super) on_progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

/// How far an estimate has got. From the first such report on, a stop gives a result.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Progress {
    /// The decimal logarithm of the ratio of the upper bound to the lower, if both are known.
    pub log10_gap: Option<f64>,
}

impl Approximation {
    /// Spends the limits of the program's [`Options`], with seed 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// The same seed and limits give the same bits, on any number of threads.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Stops each estimate by the clock, and not by the work limit. The result then varies from run to run.
    pub fn time_limit(mut self, time: Duration) -> Self {
        self.time_limit = Some(time);
        self
    }

    /// Gives the best result so far, once `flag` is set.
    pub fn stop_on(mut self, flag: Arc<AtomicBool>) -> Self {
        self.stop = flag;
        self
    }

    /// The limits for a plan, under these settings.
    pub(crate) fn limits(&self, options: &Options) -> Options {
        within(options, self.time_limit.map(|time| time.as_secs_f64()))
    }

    /// Calls `report` when a search begins, and after each of its rounds.
    #[doc(hidden)]
    pub fn on_progress(mut self, report: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.on_progress = Some(Arc::new(report));
        self
    }
}

impl fmt::Debug for Approximation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = f.debug_struct("Approximation");
        shown
            .field("seed", &self.seed)
            .field("time_limit", &self.time_limit)
            .finish_non_exhaustive()
    }
}

/// `options`, with no more work than a plan can be expected to do in these `seconds`.
pub(super) fn within(options: &Options, seconds: Option<f64>) -> Options {
    let in_time = seconds.map_or(u64::MAX, |seconds| (seconds * PLAN_SPEED) as u64);
    options.clone().work_limit(options.work_limit.min(in_time))
}
