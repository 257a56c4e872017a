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
use mir::{Goal, Program};
use source::{Loader, Sources};
use symbols::SymbolTreeFactory;

/// Runs the stages in order, on one program after another, and gathers what they report.
pub struct Compiler<'a> {
    pub loader: &'a (dyn Loader + Sync),
    pub import_dirs: &'a [PathBuf],
    pub reach: check::Reach,
    pub messages: Messages,
    pub timings: Vec<(&'static str, Duration)>,
}

/// All that is known about a program, even one with errors.
pub struct Analysis {
    pub parsed: syntax::Parsed,
    pub checked: types::Checked,
    pub diagnostics: Vec<Diagnostic>,
}

impl<'a> Compiler<'a> {
    pub fn new(loader: &'a (dyn Loader + Sync), import_dirs: &'a [PathBuf], format: Format) -> Compiler<'a> {
        Compiler {
            loader,
            import_dirs,
            reach: check::Reach::Used,
            messages: Messages::new(format),
            timings: Vec::new(),
        }
    }

    /// The front end alone, on the caller's own stack: see [`on_large_stack`].
    pub fn analyse(&mut self, roots: &[PathBuf]) -> Analysis {
        let (parsed, syntax) =
            self.timed("parse", |it| syntax::parse_program(roots, it.import_dirs, it.loader));
        let (symbols, names) = self.timed("symbols", |_| SymbolTreeFactory::build(&parsed));
        let (checked, types) = self.timed("check", |it| check::check(&parsed, symbols, it.reach));
        let later = names.into_iter().chain(types).filter(|diagnostic| !parsed.is_follow_on(diagnostic));
        Analysis { diagnostics: syntax.into_iter().chain(later).collect(), parsed, checked }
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
        self.check(roots, |analysis, it| {
            let Analysis { parsed, checked, .. } = Some(analysis).filter(Analysis::is_valid)?;
            let mut program = it.timed("lower", |_| mir::build(parsed, checked, goal));
            #[cfg(feature = "cli")]
            debug_assert_eq!(mir::verify_at(&program, mir::Phase::Built), Ok(()));
            it.timed("optimise", |_| mir::optimise(&mut program));
            mir::allocate_huge_globals(&mut program);
            driver::locate_headers(&mut program, it.import_dirs);
            #[cfg(feature = "cli")]
            debug_assert_eq!(mir::verify(&program), Ok(()));
            Some(it.timed("emit", |it| emit(program, it)))
        })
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
    pub fn is_valid(&self) -> bool {
        !self.diagnostics.iter().any(Diagnostic::is_error)
    }
}
