//! The errors that the page shows while the game goes on.

use std::collections::BTreeMap;

use crate::report::{describe, say};

/// What can fail. Each has its own place, so that no error hides another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Task {
    /// Starting, saving or ending a lesson.
    Lesson,
    /// Writing a row.
    Record,
    /// Looking back on a paused lesson.
    Review,
    /// Loading the taught bot at this position in the folder.
    List(usize),
}

#[derive(Default)]
pub struct Faults(BTreeMap<Task, String>);

impl Faults {
    /// Shows the error of `task` on the page and the terminal, or withdraws it after a success.
    pub fn report(&mut self, task: Task, outcome: anyhow::Result<()>) {
        let Err(fault) = outcome else {
            self.0.remove(&task);
            return;
        };
        let fault = describe(&fault);
        if self.0.get(&task) != Some(&fault) {
            say!("{fault}");
            self.0.insert(task, fault);
        }
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn iter(&self) -> impl Iterator<Item = &String> {
        self.0.values()
    }
}
