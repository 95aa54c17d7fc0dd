//! What an editor asks about a program. This module works with files and byte offsets, and knows
//! nothing of any protocol.
//!
//! The syntax tree tells what role a name plays (`mention`), and the checker tells what it stands
//! for (`symbol`). A half-typed declaration is first completed so that it parses (`probe`).

mod complete;
mod diagnostics;
mod edits;
mod empty_table;
mod fixes;
mod hints;
mod hover;
mod mention;
mod probe;
mod symbol;
mod vocabulary;

use std::cell::OnceCell;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use self::complete::{Completion, CompletionKind, Completions};
pub use self::diagnostics::EditorDiagnostic;
pub use self::edits::SourceEdit;
pub use self::fixes::Action;
pub use self::hints::Hint;
pub use self::hover::Hover;
use crate::base::Options;
use crate::base::diagnostic::{Diagnostic, Severity};
use crate::base::source::{Loader, Source, Span};
use crate::behaviour::TableOrigin;
use crate::compile::plan::{Cost, show_bytes, show_count, tabulate};
use crate::compile::{lint_graph, lint_plans, reals};
use crate::load::check::{self, Files, Module, Notes};
use crate::syntax::{self, ast};

/// The result of checking a program once. It answers an editor even if the program has mistakes.
pub struct Analysis {
    source: Arc<Source>,
    file: ast::File,
    module: Module,
    /// Whether the variables, the terms and every used program passed the check. If not, `module`
    /// comes from a lenient check and is good only for looking up names.
    is_sound: bool,
    notes: Notes,
    diagnostics: Vec<Diagnostic>,
    /// Every file that the check read, in order.
    paths_read: Vec<PathBuf>,
    /// Whether `bp fmt` would leave the text alone.
    is_formatted: OnceCell<bool>,
}

impl Analysis {
    /// Checks the `.bp` program at `path`, without planning any question.
    pub fn new(path: &Path, loader: &dyn Loader) -> Self {
        let check = |lenient| {
            let mut files = Files::new(loader, tabulate);
            files.notes = Notes::about(path, lenient);
            let source = files.source(path, None).unwrap_or_else(|| Source::new(path, ""));
            let module = files.diagnostics.is_empty().then(|| check::module(&source, &mut files));
            (source, module.flatten(), files)
        };
        let (source, module, mut files) = check(false);
        module.iter().for_each(|module| module.report_warnings(&mut files));
        files.finish();
        files
            .diagnostics
            .extend(module.iter().flat_map(|module| lint_graph::lint_model(module.model())));
        let module = module.filter(|module| module.programs().all(|used| used.meaning.is_some()));
        let is_sound = module.is_some();
        let (module, notes) = match module {
            Some(module) => (module, files.notes),
            None => {
                let (_, module, lenient) = check(true);
                (module.unwrap_or_default(), lenient.notes)
            }
        };
        let file = syntax::parse(&source, &mut Vec::new()).unwrap_or_default();
        Self {
            source,
            file,
            module,
            is_sound,
            notes,
            diagnostics: files.diagnostics,
            paths_read: files.read,
            is_formatted: OnceCell::new(),
        }
    }

    /// The names of the questions that can be planned.
    pub fn questions(&self) -> impl Iterator<Item = &str> {
        let questions = self.module.model().questions.iter().filter(|_| self.is_sound);
        questions.filter_map(|question| question.name.as_deref())
    }

    /// Describes what a call of `question`, one of the [`questions`](Self::questions), costs. This
    /// plans the question, which may take minutes.
    pub fn cost(&self, question: &str, options: &Options) -> Option<String> {
        let model = self.module.model();
        let question = check::question(model, question).ok().filter(|_| self.is_sound)?;
        let cost = match reals::compile(model, &question, options) {
            Ok(plan) => Cost::from(&plan),
            Err(error) => {
                return Some(format!("No plan: {}.", error.diagnostics().first()?.message()));
            }
        };
        let has_errors = self.diagnostics.iter().any(|found| found.severity() == Severity::Error);
        Some(format!(
            "Cost: {} multiply-adds a call, and {} of memory.{}",
            show_count(cost.multiply_adds as f64),
            show_bytes(cost.memory as f64),
            if has_errors { " It may change when the errors are mended." } else { "" }
        ))
    }

    /// Plans every question, proves the expectations, and returns the mistakes that only planning shows. This may take
    /// minutes.
    pub fn findings_by_planning(&self, options: &Options) -> Vec<EditorDiagnostic> {
        if !self.is_sound {
            return Vec::new();
        }
        let mut found = lint_plans::findings(self.module.model(), options);
        if self.diagnostics.iter().chain(&found).all(|found| found.severity() != Severity::Error) {
            found.extend(crate::behaviour::check(
                self.module.model(),
                TableOrigin::Files { constants: &[] },
                options,
            ));
        }
        self.locate_diagnostics(&found)
    }

    /// The text that was checked. Every byte offset refers to it.
    pub fn text(&self) -> &str {
        &self.source.text
    }

    fn is_in_this_file(&self, span: &Span) -> bool {
        span.source.path == self.source.path
    }

    /// The declaration that holds the byte `at`, or ends there.
    fn part_at(&self, at: usize) -> Option<&ast::Part> {
        let outline = &self.file.outline;
        let started = outline.partition_point(|part| part.bytes.start <= at);
        outline[..started].last().filter(|part| at <= part.bytes.end)
    }

    /// Every form in the file, including those in the arms of a `match`, each with whether its
    /// cells are counts.
    fn forms(&self) -> impl Iterator<Item = (&ast::Form, bool)> {
        let mut pending = Vec::new();
        for ast::Definition { form, guide, counts, .. } in self.file.definitions.iter().rev() {
            pending.extend(counts.iter().map(|counts| (&counts.cells, true)));
            pending.extend(guide.iter().chain([form]).map(|form| (form, false)));
        }
        std::iter::from_fn(move || {
            let (form, holds_counts) = pending.pop()?;
            if let ast::FormKind::Match { arms, .. } = &form.kind {
                pending.extend(arms.iter().rev().map(|arm| (&arm.form, false)));
            }
            Some((form, holds_counts))
        })
    }
}

/// A stretch of text in the program's own file, or in a file that it refers to.
#[derive(Clone, Debug)]
pub struct FileSpan(Span);

impl FileSpan {
    /// The path of the file.
    pub fn path(&self) -> &Path {
        &self.0.source.path
    }

    /// All the text of the file, as it was read.
    pub fn file_text(&self) -> &str {
        &self.0.source.text
    }

    /// The span's bytes in [`file_text`](Self::file_text), widened to whole characters.
    pub fn bytes(&self) -> Range<usize> {
        self.0.whole_characters()
    }
}
