//! A compiler from Crow to C++ and LLVM IR.
//!
//! ```
//! use crowc::backend::cpp;
//! use crowc::{Compiler, diagnostic::Format, driver::Disk, mir::Goal};
//!
//! let disk = Disk::default();
//! let mut compiler = Compiler::new(&disk, &[], Format::Plain);
//! let roots = ["tests/golden/emit/hello.crow".into()];
//! let text = compiler.compile(&roots, Goal::Program, |program, _| cpp::emit(&program, &Default::default()))?;
//! assert!(text.is_some_and(|text| text.contains("int main(")), "{}", compiler.messages);
//! # Ok::<(), crowc::Crash>(())
//! ```

pub mod backend;
pub mod check;
#[cfg(feature = "cli")]
pub mod cli;
pub mod diagnostic;
pub mod driver;
pub mod expand;
#[cfg(feature = "cli")]
pub mod format;
pub mod graph;
mod isolate;
#[cfg(feature = "cli")]
mod lsp;
pub mod mir;
pub mod parallel;
pub mod source;
pub mod symbols;
pub mod syntax;
pub mod types;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use diagnostic::{Diagnostic, Format, Messages};
pub use isolate::{Crash, on_large_stack};
use mir::libraries::{Library, Sharing};
use mir::{Goal, Program};
use source::{Sources, Span};
use symbols::{SymbolId, SymbolTreeFactory};
use syntax::ItemId;
use syntax::ast::{Ident, ItemKind};

/// Runs the stages in order, on one program after another, and gathers what they report.
pub struct Compiler<'a> {
    pub loader: &'a dyn driver::Host,
    pub import_dirs: &'a [PathBuf],
    /// The libraries that the program is linked with, and whose modules it may import.
    pub linked: &'a [Library],
    pub reach: check::Reach,
    pub data_model: types::DataModel,
    pub bodies: syntax::Bodies,
    pub messages: Messages,
    pub timings: Vec<(&'static str, Duration)>,
}

/// All that is known about a program, even one with errors.
pub struct Analysis {
    pub parsed: syntax::Parsed,
    pub checked: types::Checked,
    pub diagnostics: Vec<Diagnostic>,
    /// What each stage found, of which `diagnostics` is made.
    reports: (Vec<Diagnostic>, Vec<Diagnostic>, check::Report),
}

impl<'a> Compiler<'a> {
    pub fn new(loader: &'a dyn driver::Host, import_dirs: &'a [PathBuf], format: Format) -> Compiler<'a> {
        Compiler {
            loader,
            import_dirs,
            linked: &[],
            reach: check::Reach::Used,
            data_model: types::DataModel::default(),
            bodies: syntax::Bodies::Deferred,
            messages: Messages::new(format),
            timings: Vec::new(),
        }
    }

    /// The front end alone, on the caller's own stack: see [`on_large_stack`].
    pub fn analyse(&mut self, roots: &[PathBuf]) -> Analysis {
        let (parsed, mut syntax) =
            self.timed("parse", |it| syntax::parse_program(roots, it.import_dirs, it.loader, it.bodies));
        let (nodes, resolution, names) = self.timed("symbols", |_| SymbolTreeFactory::build(&parsed));
        let (checked, report) = self.timed("check", |it| {
            let mut symbols = Some((nodes, resolution));
            let round = |imports, last: Option<(types::Checked, _)>| {
                let handed_on = last.map(|(checked, _)| (checked.nodes, checked.resolution));
                let (nodes, resolution) = handed_on.or(symbols.take()).expect("each round hands them on");
                check::check(&parsed, nodes, resolution, imports, it.reach, it.data_model)
            };
            driver::with_imports(&parsed, it.import_dirs, it.loader, &mut syntax, round, |(checked, _)| {
                &checked.model.imports
            })
        });
        syntax.extend(driver::find_packages(&checked.packages, self.loader).1);
        let mut analysis =
            Analysis { parsed, checked, diagnostics: Vec::new(), reports: (syntax, names, report) };
        analysis.gather_diagnostics();
        analysis
    }

    /// Analyses the program, adds its diagnostics to the messages, and gives what `inspect` makes of it.
    pub fn check<T: Send>(
        &mut self,
        roots: &[PathBuf],
        inspect: impl FnOnce(Analysis, &mut Self) -> T + Send,
    ) -> Result<T, Crash> {
        on_large_stack(roots, || {
            let analysis = self.analyse(roots);
            self.report(&analysis.diagnostics, &analysis.parsed.sources);
            inspect(analysis, self)
        })
    }

    /// Gives what the back end `emit` makes of the program, or `None` if it has errors.
    pub fn compile<T: Send>(
        &mut self,
        roots: &[PathBuf],
        goal: Goal,
        emit: impl FnOnce(Program, &mut Self) -> T + Send,
    ) -> Result<Option<T>, Crash> {
        self.check(roots, |analysis, it| it.lower(analysis, goal, emit))
    }

    /// The second half of [`Compiler::compile`], for use inside [`Compiler::check`].
    pub fn lower<T>(
        &mut self,
        analysis: Analysis,
        goal: Goal,
        emit: impl FnOnce(Program, &mut Self) -> T,
    ) -> Option<T> {
        let Analysis { parsed, checked, .. } = Some(analysis).filter(Analysis::is_valid)?;
        let identify = |path: &std::path::Path| self.loader.identify(path).ok();
        let (sharing, errors) =
            Sharing::new(self.linked, &parsed, |own, other| identify(own) == identify(other));
        self.report(&errors, &parsed.sources);
        errors.is_empty().then_some(())?;
        let (packages, _) = driver::find_packages(&checked.packages, self.loader);
        let mut program =
            Program { packages, ..self.timed("lower", |_| mir::lower(parsed, checked, goal, sharing)) };
        #[cfg(feature = "cli")]
        debug_assert_eq!(mir::verify_at(&program, mir::Phase::Built), Ok(()));
        self.timed("optimise", |_| mir::optimise(&mut program));
        let errors = mir::libraries::share_globals(&mut program);
        self.report(&errors, &program.sources);
        errors.is_empty().then_some(())?;
        mir::allocate_huge_globals(&mut program);
        driver::locate_headers(&mut program, self.import_dirs, self.loader);
        #[cfg(feature = "cli")]
        debug_assert_eq!(mir::verify(&program), Ok(()));
        Some(self.timed("emit", |it| emit(program, it)))
    }

    pub fn report(&mut self, diagnostics: &[Diagnostic], sources: &Sources) {
        self.messages.add(diagnostics, sources, self.loader);
    }

    fn timed<T>(&mut self, phase: &'static str, work: impl FnOnce(&mut Self) -> T) -> T {
        let start = Instant::now();
        let result = work(self);
        self.timings.push((phase, start.elapsed()));
        result
    }
}

impl Analysis {
    /// Gives `function`, whose body is deferred, the body at `text` instead, and checks only what that may change.
    pub fn replace_body(&mut self, function: ItemId, text: Span) {
        let item = &self.parsed[function];
        let symbol = self.checked.meaning(function.file, item.name);
        let (ItemKind::Function(id), Some(symbol)) = (&item.kind, symbol) else { return };
        let id = *id;
        self.parsed.trees[function.file.index()].functions[id].deferred = Some(text);
        self.reports.2.check_again(&self.parsed, &mut self.checked, symbol);
        self.gather_diagnostics();
    }

    /// Every identifier in the files' syntax trees, with what it means unless it is a member.
    pub fn identifiers(&self) -> impl Iterator<Item = (Ident, Option<SymbolId>)> {
        let idents = self.parsed.trees.iter().flat_map(|ast| ast.idents.iter().map(|(_, &ident)| ident));
        idents.zip(self.checked.resolution.meanings.iter().flatten().copied())
    }

    fn gather_diagnostics(&mut self) {
        let (syntax, names, report) = &self.reports;
        self.diagnostics = [&syntax[..], &report.diagnostics(&self.parsed, &self.checked, names)].concat();
        if self.is_valid() {
            self.diagnostics.extend(report.unused(&self.parsed, &self.checked));
        }
    }

    pub fn is_valid(&self) -> bool {
        !self.diagnostics.iter().any(Diagnostic::is_error)
    }
}
