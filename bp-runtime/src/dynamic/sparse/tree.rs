//! A table that lists only its exceptions.

use std::sync::Arc;

use crate::number::Wide;

/// An axis, by its place in the order that every tree of a run splits in.
pub(super) type Level = u32;

/// Trees for some values of an axis, by ascending value.
pub(super) type Cases = Vec<(u32, Tree)>;

/// A number for each combination of values of some axes.
#[derive(Clone, Debug)]
pub(in crate::dynamic) enum Tree {
    Leaf(Wide),
    Split(Arc<Split>),
}

/// Its branches split only on later levels.
#[derive(Clone, Debug)]
pub(in crate::dynamic) struct Split {
    level: Level,
    cases: Cases,
    /// For every other value.
    rest: Tree,
}

impl Tree {
    pub const ZERO: Self = Self::Leaf(Wide::ZERO);
    pub const ONE: Self = Self::Leaf(Wide::ONE);

    /// Cases that are no exception are dropped.
    pub(super) fn split(level: Level, mut cases: Cases, rest: Self) -> Self {
        cases.retain(|(_, case)| !case.is(&rest));
        if cases.is_empty() { rest } else { Self::Split(Arc::new(Split { level, cases, rest })) }
    }

    /// One at `value`, and zero elsewhere.
    pub(super) fn indicator(level: Level, value: u32) -> Self {
        Self::split(level, vec![(value, Self::ONE)], Self::ZERO)
    }

    /// The table over axes of these `sizes`, at levels from 0, whose entries come from `entry` with
    /// the last axis fastest.
    pub fn dense(sizes: &[u32], entry: &impl Fn(usize) -> Self) -> Self {
        fn from(level: usize, start: usize, sizes: &[u32], entry: &impl Fn(usize) -> Tree) -> Tree {
            let Some(&size) = sizes.get(level) else { return entry(start) };
            let branch = |value: u32| {
                (value, from(level + 1, start * size as usize + value as usize, sizes, entry))
            };
            Tree::split(level as Level, (0..size).map(branch).collect(), Tree::ZERO)
        }
        from(0, 0, sizes, entry)
    }

    /// The first level that it splits on. That of a leaf is after all others.
    pub(super) fn level(&self) -> Level {
        match self {
            Self::Leaf(_) => Level::MAX,
            Self::Split(split) => split.level,
        }
    }

    /// Whether the two are plainly the same. Equal trees that were built apart are not.
    pub(super) fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Leaf(a), Self::Leaf(b)) => a == b,
            (Self::Split(a), Self::Split(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }

    /// Its cases and its rest along `level`, which must not be after its own.
    pub(super) fn along(&self, level: Level) -> (&[(u32, Self)], &Self) {
        match self {
            Self::Split(split) if split.level == level => (&split.cases, &split.rest),
            _ => (&[], self),
        }
    }

    /// The branch for `value` of `level`, which must not be after its own.
    pub(super) fn at(&self, level: Level, value: u32) -> &Self {
        let (cases, rest) = self.along(level);
        cases.binary_search_by_key(&value, |case| case.0).map_or(rest, |found| &cases[found].1)
    }

    /// Replaces the branch for the values `path` of the levels from `level` on.
    pub(super) fn set(&mut self, level: Level, path: &[u32], branch: Self) {
        let Some((&value, path)) = path.split_first() else { return *self = branch };
        if self.level() != level {
            *self = Self::Split(Arc::new(Split { level, cases: Vec::new(), rest: self.clone() }));
        }
        if let Self::Split(split) = self {
            let Split { cases, rest, .. } = Arc::make_mut(split);
            let found = cases.binary_search_by_key(&value, |case| case.0).unwrap_or_else(|gap| {
                cases.insert(gap, (value, rest.clone()));
                gap
            });
            cases[found].1.set(level + 1, path, branch);
        }
    }

    /// Writes every entry into `out`. `axes` has the level, size and stride of each, by level.
    pub(super) fn write<T: Copy>(
        &self,
        axes: &[(Level, u32, usize)],
        out: &mut [T],
        convert: &impl Fn(Wide) -> T,
    ) {
        let Some((&(level, size, stride), inner)) = axes.split_first() else {
            return out[0] = convert(self.first());
        };
        let (cases, rest) = self.along(level);
        if inner.is_empty() {
            let rest = convert(rest.first());
            out.iter_mut().step_by(stride).take(size as usize).for_each(|entry| *entry = rest);
            for (value, case) in cases.iter().filter(|case| case.0 < size) {
                out[*value as usize * stride] = convert(case.first());
            }
        } else {
            for value in 0..size {
                self.at(level, value).write(inner, &mut out[value as usize * stride..], convert);
            }
        }
    }

    /// The entry at which every axis has its first value: the only one, if it is a leaf.
    pub(super) fn first(&self) -> Wide {
        match self {
            Self::Leaf(number) => *number,
            Self::Split(split) => self.at(split.level, 0).first(),
        }
    }
}

/// Each value that `a` or `b` lists, with the case that each has for it.
pub(super) fn merged<'a>(
    mut a: &'a [(u32, Tree)],
    mut b: &'a [(u32, Tree)],
) -> impl Iterator<Item = (u32, Option<&'a Tree>, Option<&'a Tree>)> {
    std::iter::from_fn(move || {
        let value = a.first().into_iter().chain(b.first()).map(|case| case.0).min()?;
        let take = |cases: &mut &'a [(u32, Tree)]| {
            cases.first().filter(|case| case.0 == value)?;
            cases.split_off_first().map(|case| &case.1)
        };
        Some((value, take(&mut a), take(&mut b)))
    })
}
