//! Loads libclang, which only a program that imports a header needs.

use std::sync::{Mutex, MutexGuard, OnceLock};

use clang::{Clang, Index, TranslationUnit, Unsaved};

use super::Fault;
use crate::parallel::lock;

const OLDEST: u32 = 15;
/// No such folder exists, so no header is found beside these files.
pub const HEADERS: &str = "/crow-imports/headers.hpp";
pub const QUESTIONS: &str = "/crow-imports/questions.cpp";

/// A process can have it loaded only once.
static TURN: Mutex<()> = Mutex::new(());

pub struct Libclang {
    clang: Clang,
    pub version: String,
    _turn: MutexGuard<'static, ()>,
}

impl Libclang {
    pub fn load() -> Result<Libclang, Fault> {
        let turn = lock(&TURN);
        let clang = Clang::new().map_err(|_| missing("it was not found".to_owned()))?;
        let version = clang::get_version();
        let major =
            version.split("version ").nth(1).and_then(|rest| rest.split('.').next()?.parse::<u32>().ok());
        match major.filter(|&major| major < OLDEST) {
            Some(major) => Err(missing(format!("only version {major} was found"))),
            None => Ok(Libclang { clang, version, _turn: turn }),
        }
    }

    /// Its translation units list only their own declarations, not those of a precompiled header.
    pub fn index(&self) -> Index<'_> {
        Index::new(&self.clang, true, false)
    }
}

pub fn missing(why: String) -> Fault {
    let help = "install it, as with `apt install libclang-16-dev`, or set LIBCLANG_PATH to its folder";
    (0, format!("reading a header needs libclang {OLDEST} or later, and {why}"), Some(help.to_owned()))
}

/// The option that names the folder of libclang's own headers. Debian's finds that by itself only for Linux targets.
fn resource_option(index: &Index) -> Option<String> {
    let mut parser = index.parser(QUESTIONS);
    parser.arguments(&["-nostdlibinc"]).unsaved(&[Unsaved::new(QUESTIONS, "#include <stdarg.h>")]);
    let unit = parser.detailed_preprocessing_record(true).parse().ok()?;
    let header = unit.get_file(QUESTIONS)?.get_includes().first()?.get_file()?.get_path();
    Some(format!("-resource-dir={}", header.parent()?.parent()?.display()))
}

pub fn parse<'i>(
    index: &'i Index,
    path: &str,
    text: &str,
    arguments: &[&[String]],
) -> Result<TranslationUnit<'i>, Fault> {
    static RESOURCES: OnceLock<Option<String>> = OnceLock::new();
    let own: &[&str] = match path {
        HEADERS => &["-xc++-header", "-fpch-instantiate-templates"],
        // The cache has seen to it that the precompiled header is current.
        _ => &["-xc++", "-Xclang", "-fno-validate-pch"],
    };
    let common = ["-w", "-Wno-register", "-ferror-limit=0", "-ftemplate-backtrace-limit=0"];
    let for_editors = ["-fparse-all-comments", "-fretain-comments-from-system-headers"];
    let all = Vec::from_iter(
        own.iter()
            .copied()
            .chain(common)
            .chain(for_editors)
            .chain(RESOURCES.get_or_init(|| resource_option(index)).as_deref())
            .chain(arguments.iter().copied().flatten().map(String::as_str)),
    );
    let mut parser = index.parser(path);
    parser.arguments(&all).unsaved(&[Unsaved::new(path, text)]).keep_going(true);
    parser.incomplete(path == HEADERS).detailed_preprocessing_record(true).briefs_in_completion_results(true);
    parser.parse().map_err(|error| {
        (0, format!("libclang failed: {error}"), Some(format!("its arguments were: {}", all.join(" "))))
    })
}
