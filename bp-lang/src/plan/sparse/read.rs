//! Turns the factors of an expression into steps that read trees.

use std::collections::BTreeSet;

use bp_runtime::compiler::sparse::{self, Known, Output, Source, Sparse, Step};
use bp_runtime::compiler::{Engine, Reduce, Runner};

use super::{Lowering, Node, levels_of};
use crate::Options;
use crate::model::{Table, Var, Weight};
use crate::plan::Refusal;
use crate::plan::leaves::instance;
use crate::simplify::{Arg, Axis, Expression, Factor, Kind, Nested, Role, Rule, show_factor};

impl Lowering<'_> {
    /// A node for each factor of `expression`, whose variables stand for `args`. A variable that
    /// could be looked up is summed like any other.
    pub(super) fn leaves(
        &mut self,
        expression: &Expression,
        args: &[Arg],
    ) -> Result<Vec<Node>, Refusal> {
        let factors = expression.factors.iter().chain(&expression.lookups);
        factors.map(|factor| self.leaf(&instance(factor, args), expression)).collect()
    }

    fn leaf(&mut self, factor: &Factor, expression: &Expression) -> Result<Node, Refusal> {
        let (right, left) = factor.args.split_at(factor.args.len() - factor.left);
        for child in left.iter().filter_map(|arg| arg.var()) {
            self.edges.extend(right.iter().filter_map(|arg| Some((arg.var()?, child))));
        }
        let bits = |weight: &Weight| weight.stored().to_bits();
        let source = match &factor.kind {
            Kind::Form(_) => unreachable!("the simplifier opens every form"),
            Kind::Question(nested) => return self.question(nested, factor),
            Kind::Constant(value) => Source::Constant(bits(&Weight::new(*value))),
            Kind::Table(weights) => Source::Dense(weights.iter().map(bits).collect()),
            Kind::Sparse(table) => {
                Source::Counts { counts: table.counts(), parents: right.len() as u32 }
            }
            Kind::Function(Rule::Results(results)) => Source::Results(results.to_vec()),
            Kind::Function(Rule::Equal | Rule::Copy) => Source::Equal,
            Kind::Observation => Source::Seen,
            Kind::Weights(position) => Source::Weights(
                expression.weighted.partition_point(|list| list.0 < *position) as u32,
            ),
            Kind::Carried(position) => Source::Belief(u32::from(*position > 0)),
            Kind::Swappable(place) => Source::Term(place.term as u32),
        };
        let step =
            Step::Read { source, args: factor.args.iter().map(|&arg| self.arg(arg)).collect() };
        Ok(self.add(step, self.open(&factor.args), show_factor(&self.axes, factor)))
    }

    /// Its given variables become the outer arguments, so it is computed only at the known values.
    /// Its searched ones stay its own until it has been normalised over all their values.
    fn question(&mut self, nested: &Nested, factor: &Factor) -> Result<Node, Refusal> {
        let inner = &nested.expression;
        let (gate, outer) = factor.args.split_at(usize::from(nested.gated));
        let (outer_right, outer_left) = outer.split_at(inner.given.len());
        let first = self.axes.len();
        self.axes.extend(inner.axes.iter().map(|axis| Axis { role: Role::Free, ..axis.clone() }));
        let mut args: Vec<Arg> =
            (first..self.axes.len()).map(|index| Arg::Var(Var::new(index))).collect();
        inner.given.iter().zip(outer_right).for_each(|(var, &arg)| args[var.index()] = arg);
        let left: Vec<Var> = inner.searched.iter().map(|var| args[var.index()].axis()).collect();

        let mut leaves = self.leaves(inner, &args)?;
        self.cover(&mut leaves, &left);
        let kept: Vec<Var> = left.iter().copied().chain(self.open(outer_right)).collect();
        let product = self.contract(leaves, &kept, Reduce::Sum)?;
        let name = show_factor(&self.axes, factor);
        self.lines.push(format!("{name} = {}, normalised", self.name(&product)));
        let normalise = Step::Normalise { from: product.step, over: levels_of(&left) };
        let from = self.add(normalise, product.vars, name.clone()).step;
        let args =
            levels_of(&left).into_iter().zip(outer_left.iter().map(|&arg| self.arg(arg))).collect();
        let viewed = self.add(Step::View { from, args }, self.open(outer), name.clone());
        Ok(match gate {
            [on] => self.add(
                Step::Gate { from: viewed.step, on: self.arg(*on) },
                self.open(&factor.args),
                name,
            ),
            _ => viewed,
        })
    }

    fn arg(&self, arg: Arg) -> sparse::Arg {
        let known = match arg {
            Arg::Var(var) => self.slots.get(&var).copied().map(Known::Slot),
            Arg::Value(_, index) => Some(Known::Value(index as u32)),
        };
        sparse::Arg { axis: arg.axis().index() as u32, known }
    }

    /// The variables among `args` that no call gives.
    fn open(&self, args: &[Arg]) -> BTreeSet<Var> {
        args.iter()
            .filter_map(|arg| arg.var())
            .filter(|var| !self.slots.contains_key(var))
            .collect()
    }
}

/// The sparse `factor`, written out over `vars`, which are those among its arguments.
pub(in crate::plan) fn tabulate(
    axes: &[Axis],
    factor: &Factor,
    vars: Vec<Var>,
    options: &Options,
) -> Result<Table, Refusal> {
    let (mut lowering, nothing) =
        (Lowering::new(axes.to_vec(), &[], options), Expression::new(Vec::new()));
    let output = Output { from: lowering.leaf(factor, &nothing)?.step, axes: levels_of(&vars) };
    let sparse = Sparse::new(lowering.finish(&nothing, vec![output], Reduce::Sum));
    let table =
        Runner::new(Engine::Sparse(sparse.map_err(|fault| Refusal::of_sparse(fault, options))?))
            .table();
    Ok(Table { vars, weights: table.into_iter().map(Weight::from).collect() })
}
