//! The lexer, the parser and the search for modules. The wording of their errors is in tests/golden/refuse/syntax.

mod grammar;
mod limits;
mod modules;

use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use crowc::diagnostic::Diagnostic;
use crowc::source::Loader;
use crowc::syntax::{Bodies, Parsed, parse_program};

/// Files in memory. The first is the root.
struct Files(Vec<(String, Vec<u8>)>);

impl Files {
    fn new(files: &[(&str, &str)]) -> Files {
        Files(files.iter().map(|(path, text)| (path.to_string(), text.as_bytes().to_vec())).collect())
    }

    fn parse(&self) -> (Parsed, Vec<Diagnostic>) {
        std::thread::scope(|scope| {
            let work =
                || parse_program(&[self.0[0].0.clone().into()], &["lib".into()], self, Bodies::WithFile);
            std::thread::Builder::new()
                .stack_size(64 << 20)
                .spawn_scoped(scope, work)
                .unwrap()
                .join()
                .unwrap()
        })
    }

    /// Each as `path:line: message`.
    fn errors(&self) -> Vec<String> {
        let (parsed, errors) = self.parse();
        let place = |error: &Diagnostic| {
            let position = parsed.sources.position(error.span()?.start);
            Some(format!("{}:{}: ", parsed.sources[position.file].path.display(), position.line))
        };
        errors.iter().map(|error| place(error).unwrap_or_default() + &error.message).collect()
    }
}

impl crowc::driver::Host for Files {}

impl Loader for Files {
    fn identify(&self, path: &Path) -> io::Result<PathBuf> {
        let mut key = PathBuf::new();
        for part in path.components().filter(|part| *part != Component::CurDir) {
            if part == Component::ParentDir { _ = key.pop() } else { key.push(part) }
        }
        let exists = self.0.iter().any(|(name, _)| Some(name.as_str()) == key.to_str());
        if exists { Ok(key) } else { Err(ErrorKind::NotFound.into()) }
    }

    fn read(&self, path: &Path, _: u64) -> io::Result<Vec<u8>> {
        let key = self.identify(path)?;
        Ok(self.0.iter().find(|(name, _)| Some(name.as_str()) == key.to_str()).unwrap().1.clone())
    }
}

fn errors_in(text: &str) -> Vec<String> {
    Files::new(&[("main.crow", text)]).errors()
}

#[track_caller]
fn parse(text: &str) -> Parsed {
    let (parsed, errors) = Files::new(&[("main.crow", text)]).parse();
    assert_eq!(errors, [], "in:\n{text:.300}");
    parsed
}
