//! Products, sums and substitutions of trees. Nothing is subtracted, so a zero is a true zero.

use std::cell::Cell;
use std::collections::BTreeMap;

use super::tree::{Cases, Level, Tree, merged};
use crate::code::Reduce;
use crate::machine::Number;
use crate::number::Wide;

/// The axes of one run, and how much work it has done.
pub(super) struct Algebra<'a> {
    sizes: &'a [u32],
    touched: Cell<u64>,
    /// Once it has touched more entries than this, every result is cut short and means nothing.
    most: u64,
}

/// What takes the place of an axis.
#[derive(Clone, Copy)]
pub(super) enum Substitute {
    Axis(Level),
    Value(u32),
}

impl<'a> Algebra<'a> {
    pub fn new(sizes: &'a [u32], most: u64) -> Self {
        Self { sizes, touched: Cell::new(0), most }
    }

    /// How many entries it has touched, unless they were too many.
    pub fn touched(&self) -> Option<u64> {
        Some(self.touched.get()).filter(|&touched| touched <= self.most)
    }

    /// Counts `entries` more, and returns whether work may go on.
    pub fn touch(&self, entries: usize) -> bool {
        self.touched.update(|touched| touched.saturating_add(entries as u64));
        self.touched().is_some()
    }

    /// `a` times `b`, reduced over the ascending levels `over`.
    pub fn product(&self, a: &Tree, b: &Tree, over: &[Level], reduce: Reduce) -> Tree {
        if a.is(&Tree::ZERO) || b.is(&Tree::ZERO) || !self.touch(1) {
            return Tree::ZERO;
        }
        let top = a.level().min(b.level());
        let (absent, over) = over.split_at(over.partition_point(|&level| level < top));
        let product = match (a, b, over) {
            (Tree::Leaf(a), Tree::Leaf(b), _) => Tree::Leaf(*a * *b),
            (_, _, [first, later @ ..]) if *first == top => self.reduced(a, b, later, reduce),
            (_, _, []) if a.is(&Tree::ONE) => b.clone(),
            (_, _, []) if b.is(&Tree::ONE) => a.clone(),
            _ => pointwise(a, b, |a, b| self.product(a, b, over, reduce)),
        };
        let copies = |&level: &Level| times(self.sizes[level as usize] as usize, reduce);
        match absent.iter().map(copies).reduce(|a, b| a * b) {
            Some(copies) => self.product(&product, &Tree::Leaf(copies), &[], reduce),
            None => product,
        }
    }

    /// The product, reduced over the first level that either splits on and then those in `later`.
    fn reduced(&self, a: &Tree, b: &Tree, later: &[Level], reduce: Reduce) -> Tree {
        let top = a.level().min(b.level());
        let ((a_cases, a_rest), (b_cases, b_rest)) = (a.along(top), b.along(top));
        // The numbers that meet the other side's rest are gathered first, so that weights for many
        // values cost one product with it, and not one each.
        let (mut terms, mut listed, mut gathered) = (Vec::new(), 0, [Wide::ZERO; 2]);
        for (_, a, b) in merged(a_cases, b_cases) {
            listed += 1;
            match (a, b) {
                (Some(Tree::Leaf(a)), None) => gathered[0] = gathered[0].reduce(*a, reduce),
                (None, Some(Tree::Leaf(b))) => gathered[1] = gathered[1].reduce(*b, reduce),
                _ => terms.push(self.product(
                    a.unwrap_or(a_rest),
                    b.unwrap_or(b_rest),
                    later,
                    reduce,
                )),
            }
        }
        self.touch(listed);
        terms.push(self.product(&Tree::Leaf(gathered[0]), b_rest, later, reduce));
        terms.push(self.product(a_rest, &Tree::Leaf(gathered[1]), later, reduce));
        let others = (self.sizes[top as usize] as usize).saturating_sub(listed);
        if others > 0 {
            let each = self.product(a_rest, b_rest, later, reduce);
            terms.push(self.product(&each, &Tree::Leaf(times(others, reduce)), &[], reduce));
        }
        terms.retain(|term| !term.is(&Tree::ZERO));
        self.total(&terms, reduce)
    }

    /// By halves, so that an exception is carried through few additions.
    fn total(&self, terms: &[Tree], reduce: Reduce) -> Tree {
        match terms {
            [] => Tree::ZERO,
            [only] => only.clone(),
            _ => {
                let (first, second) = terms.split_at(terms.len() / 2);
                let (first, second) = (self.total(first, reduce), self.total(second, reduce));
                self.combined(&first, &second, &|a, b| a.reduce(b, reduce))
            }
        }
    }

    /// `tree` divided by its sum over the ascending levels `over`. What sums to zero stays zero.
    pub fn normalised(&self, tree: &Tree, over: &[Level]) -> Tree {
        let total = self.product(tree, &Tree::ONE, over, Reduce::Sum);
        self.combined(tree, &total, &|entry, total| {
            if total.is_zero() { total } else { entry / total }
        })
    }

    fn combined(&self, a: &Tree, b: &Tree, with: &impl Fn(Wide, Wide) -> Wide) -> Tree {
        match (a, b) {
            _ if !self.touch(1) => Tree::ZERO,
            (Tree::Leaf(a), Tree::Leaf(b)) => Tree::Leaf(with(*a, *b)),
            _ => pointwise(a, b, |a, b| self.combined(a, b, with)),
        }
    }

    /// `tree` with something else in the place of each of its levels.
    pub fn substituted(&self, tree: &Tree, substitute: &impl Fn(Level) -> Substitute) -> Tree {
        let (Tree::Split(_), true) = (tree, self.touch(1)) else { return Tree::Leaf(tree.first()) };
        let (own, inner) = (tree.level(), |branch| self.substituted(branch, substitute));
        match substitute(own) {
            Substitute::Value(value) => inner(tree.at(own, value)),
            Substitute::Axis(level) => {
                let (cases, rest) = tree.along(own);
                let cases = cases.iter().map(|(value, case)| (*value, inner(case))).collect();
                self.selected(level, cases, &inner(rest))
            }
        }
    }

    /// The tree that is one of `cases` or else `rest`, by the value of `level`. Unlike the branches
    /// of a split, these may themselves split on any level.
    pub fn selected(&self, level: Level, cases: Cases, rest: &Tree) -> Tree {
        let top = cases.iter().fold(rest.level(), |top, case| top.min(case.1.level()));
        if top > level {
            return Tree::split(level, cases, rest.clone());
        }
        if !self.touch(cases.len()) {
            return Tree::ZERO;
        }
        let (rest_cases, last) = rest.along(top);
        if top == level {
            let diagonal = merged(&cases, rest_cases)
                .map(|(value, own, _)| (value, own.unwrap_or(rest).at(level, value).clone()));
            return Tree::split(level, diagonal.collect(), last.clone());
        }

        // The two levels change places.
        let mut listed: BTreeMap<u32, Cases> =
            rest_cases.iter().map(|case| (case.0, Cases::new())).collect();
        for (value, case) in &cases {
            for (top_value, branch) in case.along(top).0 {
                listed.entry(*top_value).or_default().push((*value, branch.clone()));
            }
        }
        let rests: Cases =
            cases.iter().map(|(value, case)| (*value, case.along(top).1.clone())).collect();
        let unusual: Cases = rests.iter().filter(|case| !case.1.is(last)).cloned().collect();
        let swapped = listed.iter().map_while(|(&top_value, own)| {
            let rest = rest.at(top, top_value);
            let others = if rest.is(last) { &unusual } else { &rests };
            self.touch(others.len()).then_some(())?;
            let cases = merged(own, others)
                .filter_map(|(value, own, other)| Some((value, own.or(other)?.clone())));
            Some((top_value, self.selected(level, cases.collect(), rest)))
        });
        Tree::split(top, swapped.collect(), self.selected(level, unusual.clone(), last))
    }
}

/// Splits on the first level of either, with `branch` of theirs for each value.
fn pointwise(a: &Tree, b: &Tree, branch: impl Fn(&Tree, &Tree) -> Tree) -> Tree {
    let top = a.level().min(b.level());
    let ((a_cases, a_rest), (b_cases, b_rest)) = (a.along(top), b.along(top));
    let cases = merged(a_cases, b_cases)
        .map(|(value, a, b)| (value, branch(a.unwrap_or(a_rest), b.unwrap_or(b_rest))));
    Tree::split(top, cases.collect(), branch(a_rest, b_rest))
}

/// What reducing `copies` equal terms multiplies one by.
fn times(copies: usize, reduce: Reduce) -> Wide {
    match reduce {
        Reduce::Sum => Wide::from(copies as f64),
        Reduce::Max => Wide::ONE,
    }
}
