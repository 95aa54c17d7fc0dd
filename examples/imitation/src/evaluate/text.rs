//! An evaluation as tables, with a column for each density.

use std::fmt;

use super::errors::{Errors, TurnErrors, Way};
use super::{Evaluation, Play, Scores};

impl fmt::Display for Evaluation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heads = || self.densities.iter().map(|at| format!("{}%", round(100.0 * at.density)));
        row(f, "On the frames learned", heads())?;
        Table { f, columns: self.densities.iter().map(|at| Some(&at.learned)).collect() }
            .write()?;
        writeln!(f)?;
        row(f, "On frames held out", heads())?;
        Table { f, columns: self.densities.iter().map(|at| at.held_out.as_ref()).collect() }.write()
    }
}

/// Rounds to two decimals, so that the number prints without trailing zeros.
fn round(number: f64) -> f64 {
    (100.0 * number).round() / 100.0
}

fn row(
    f: &mut fmt::Formatter<'_>,
    label: &str,
    mut cells: impl Iterator<Item = String>,
) -> fmt::Result {
    write!(f, "{label:<38}")?;
    cells.try_for_each(|cell| write!(f, "{cell:>9}"))?;
    writeln!(f)
}

struct Table<'a, 'f> {
    f: &'a mut fmt::Formatter<'f>,
    columns: Vec<Option<&'a Scores>>,
}

impl Table<'_, '_> {
    fn write(&mut self) -> fmt::Result {
        self.row("frames compared", 0, |scores| Some(scores.compared_frames as f64))?;
        self.error("position MAE (units)", |errors| errors.position_mae)?;
        self.error("position MAPE (%)", |errors| errors.position_mape)?;
        self.turns("yaw RMSE (°)", |turns| turns.yaw_rmse)?;
        self.turns("pitch RMSE (°)", |turns| turns.pitch_rmse)?;
        self.play("goals reached (%)", |play| 100.0 * play.goals_reached)?;
        self.play("pickups a minute", |play| play.gathering.pickups_per_minute)?;
        self.play("items taken at least once (%)", |play| 100.0 * play.gathering.items_taken)?;
        self.play("longest wait for a pickup (s)", |play| play.gathering.longest_wait_seconds)
    }

    fn row(
        &mut self,
        label: &str,
        decimals: usize,
        of: impl Fn(&Scores) -> Option<f64>,
    ) -> fmt::Result {
        let figures = self.columns.iter().map(|scores| scores.and_then(&of));
        let cells = figures.map(|figure| figure.map_or("-".into(), |n| format!("{n:.decimals$}")));
        row(self.f, &format!("  {label}"), cells)
    }

    fn error(&mut self, label: &str, of: impl Fn(&Errors) -> f64) -> fmt::Result {
        self.row(label, 2, |scores| scores.errors.as_ref().map(&of))
    }

    fn turns(&mut self, label: &str, of: fn(TurnErrors) -> f64) -> fmt::Result {
        Way::ALL.iter().try_for_each(|way| {
            let label = match way {
                Way::Agent => label,
                Way::ToldTheView => "  told the view and the last turn",
                Way::RepeatingTheLastTurn => "    repeating the last turn",
                Way::Paper => "  the paper's model",
                Way::WithoutEdgeActions => "    without all of an edge's actions",
                Way::WithoutMemberships => "    without the memberships",
                Way::WithoutPreviousAction => "    without the previous action",
                Way::Prior => "  primitives from their prior",
                Way::NeverTurning => "  never turning",
            };
            self.row(label, 2, |scores| {
                let Errors { turns, baselines, .. } = scores.errors.as_ref()?;
                if *way == Way::Agent { Some(turns) } else { baselines.get(way) }.copied().map(of)
            })
        })
    }

    fn play(&mut self, label: &str, of: fn(Play) -> f64) -> fmt::Result {
        self.row(label, 1, |scores| Some(of(scores.agent)))?;
        self.row("  random walk", 1, |scores| Some(of(scores.random_walk)))?;
        self.row("  player", 1, |scores| Some(of(scores.player)))
    }
}
