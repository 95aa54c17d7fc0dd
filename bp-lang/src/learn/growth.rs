//! The sizes of `open` types, which grow with the data.

use super::{Learner, refusal};
use crate::base::diagnostic::codes::CANNOT_LEARN;
use crate::base::diagnostic::{Diagnostic, Error};
use crate::load::check::{how_to_name, open_type_named};
use crate::model::{Model, Sizes, Values, Var};

/// The sizes of the open types, while data comes in.
pub(super) struct Growth {
    /// The sizes that the program had.
    before: Sizes,
    /// The sizes that were asked for.
    fixed: Sizes,
    /// For each open variable, one more than its largest value.
    reached: Vec<(Var, u32)>,
}

impl Growth {
    /// Leaves `model` with only the sizes that were asked for, so that its other types take any value.
    pub fn new(model: &mut Model, asked: &[(String, u32)]) -> Result<Self, Diagnostic> {
        let before = model.sizes();
        let mut fixed = Sizes::new();
        for (name, size) in asked {
            let name = bp_runtime::compiler::normalize(name);
            let Some(open) = open_type_named(model, &name) else {
                let message = format!("`{name}` does not name one open type, or a variable of one");
                return Err(
                    Diagnostic::error(CANNOT_LEARN, message).with_help(how_to_name(model, &name))
                );
            };
            if fixed.insert(open.to_owned(), *size).is_some_and(|other| other != *size) {
                return Err(refusal(
                    format!("the type `{open}` is given two sizes"),
                    "keep one `--size` for it",
                ));
            }
        }
        model.resize(&fixed);
        let open = model.vars().filter(|&var| model.variable(var).open_type().is_some());
        Ok(Self { before, fixed, reached: open.map(|var| (var, 0)).collect() })
    }

    pub fn has_open_variables(&self) -> bool {
        !self.reached.is_empty()
    }

    #[inline]
    pub fn see(&mut self, row: &[Option<usize>]) {
        for (var, reached) in &mut self.reached {
            *reached = row[var.index()].map_or(*reached, |value| (value as u32 + 1).max(*reached));
        }
    }

    /// For each open variable, one more than its largest value so far.
    pub fn reached(&self) -> impl Iterator<Item = u32> {
        self.reached.iter().map(|it| it.1)
    }

    /// Takes over what another learner of the same program has [`reached`](Self::reached).
    pub fn reach(&mut self, other: Vec<u32>) {
        self.reached.iter_mut().zip(other).for_each(|((_, own), other)| *own = other.max(*own));
    }

    /// Takes over the sizes of the variables of `other` that have the same names.
    pub fn cover(&mut self, model: &Model, other: &Model) {
        for (var, reached) in &mut self.reached {
            let same = other.variables.iter().find(|it| it.name == model.variable(*var).name);
            if let Some(Values::Open { size: Some(size), .. }) = same.map(|it| &it.ty.values) {
                *reached = (*size).max(*reached);
            }
        }
    }
}

impl Learner {
    /// Ends each open type at the largest value seen, unless it was larger or has been given a size.
    /// It is called once, after the last row that is learned from, and says what has changed.
    pub fn settle_sizes(&mut self) -> Result<Vec<String>, Error> {
        let mut sizes = self.growth.before.clone();
        self.estimate_sparse();
        let Growth { before, fixed, reached } = &self.growth;
        let seen = reached.iter().map(|&(var, reached)| (self.model.variable(var), reached));
        let parts = self.model.with_used().into_iter();
        let named: Vec<_> = parts
            .flat_map(|part| {
                part.named_values().map(|(var, value, _)| (part.variable(var), value + 1))
            })
            .collect();
        for (variable, least) in named.iter().copied().chain(seen).filter(|it| it.1 > 0) {
            let Some(name) = variable.open_type() else { continue };
            sizes
                .entry(name.to_owned())
                .and_modify(|size| *size = least.max(*size))
                .or_insert(least);
        }
        for (variable, least) in named {
            if variable
                .open_type()
                .and_then(|name| fixed.get(name))
                .is_some_and(|&size| size < least)
            {
                let message =
                    format!("the program has the value {} of `{}`", least - 1, variable.name);
                return Err(refusal(message, &format!("make its `--size` at least {least}")).into());
            }
        }
        sizes.extend(fixed.clone());
        self.model.resize(&sizes);
        let change = |(name, size): (&String, &u32)| match before.get(name) {
            None => Some(format!("`{name}` has the size {size}")),
            Some(old) => {
                (old != size).then(|| format!("`{name}` has the size {size}, and had {old}"))
            }
        };
        Ok(sizes.iter().filter_map(change).collect())
    }
}
