//! A program, and what its comments and the files beside it expect.

use std::fs;
use std::path::PathBuf;

use crowc::Compiler;
use crowc::diagnostic::Format;
use crowc::driver::{Host, find_sources, has_libclang};
use crowc::mir::{self, Goal, Program};
use crowc::source::Loader;

use crate::{ROOT, Verdict};

#[derive(Clone)]
pub struct Case {
    /// Its path under the golden folder, without an extension or `main.crow`.
    pub name: String,
    pub path: PathBuf,
}

impl Case {
    pub fn new(path: PathBuf) -> Case {
        let name = path.strip_prefix(ROOT).unwrap().to_str().unwrap();
        Case { name: name.trim_end_matches("/main.crow").trim_end_matches(".crow").to_owned(), path }
    }

    pub fn beside(&self, extension: &str) -> PathBuf {
        self.path.with_extension(extension)
    }

    /// The text of each line `// key: text`.
    pub fn directives(&self, key: &str) -> Vec<String> {
        let prefix = format!("// {key}: ");
        let text = String::from_utf8_lossy(&fs::read(&self.path).unwrap()).into_owned();
        text.lines().filter_map(|line| line.strip_prefix(&prefix)).map(str::to_owned).collect()
    }

    /// Whether it needs libclang, or a package of pkg-config's, that this machine does not have.
    pub fn lacks_something(&self) -> bool {
        let is_missing = |package: &String| crate::disk().find_package(package).is_err();
        self.name.contains("/imports/")
            && (!has_libclang() || self.directives("needs").iter().any(is_missing))
    }

    /// What `emit` makes of the program, once its MIR has been verified.
    pub fn compile<T: Send>(&self, loader: &dyn Host, emit: impl FnOnce(Program) -> T + Send) -> Verdict<T> {
        let mut compiler = Compiler::new(loader, &[], Format::Plain);
        compiler.data_model =
            crate::execute::TARGET.as_ref().map(|target| target.data_model).unwrap_or_default();
        let verified = |program: Program, _: &mut _| mir::verify(&program).map(|()| emit(program));
        let result = compiler.compile(std::slice::from_ref(&self.path), Goal::Program, verified)?;
        Ok(result.ok_or_else(|| compiler.messages.to_string())??)
    }

    pub fn diagnostics(&self, format: Format) -> Verdict<String> {
        let disk = crate::disk();
        let mut compiler = Compiler::new(&disk, &[], format);
        compiler.check(std::slice::from_ref(&self.path), |_, _| ())?;
        Ok(compiler.messages.to_string())
    }

    /// Demands an error on a line that ends in `// error`.
    pub fn is_refused(&self) -> Verdict {
        let said = self.diagnostics(Format::Short)?;
        let marks = self.marked_lines()?;
        let is_marked = |line: &str| marks.iter().any(|mark| line.starts_with(mark));
        match said.lines().any(|line| line.contains(": error[") && is_marked(line)) {
            true => Ok(()),
            false => Err(format!("no error at any of {marks:?}\n{said}").into()),
        }
    }

    /// Each as `file:line:`.
    fn marked_lines(&self) -> Verdict<Vec<String>> {
        let whole = if self.path.ends_with("main.crow") { self.path.parent().unwrap() } else { &self.path };
        let mut marks = Vec::new();
        for file in find_sources(&[whole.to_owned()])? {
            let text = String::from_utf8_lossy(&fs::read(&file)?).into_owned();
            let marked = text.lines().zip(1..).filter(|(line, _)| line.trim_end().ends_with("// error"));
            marks.extend(marked.map(|(_, number)| format!("{}:{number}:", file.display())));
        }
        Ok(marks)
    }
}
