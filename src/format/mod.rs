//! The formatter. It changes only the white space between tokens, and never adds or removes a line end between two
//! of them, so the program stays the same. This layer does no I/O.

mod diff;
mod indent;
mod printer;
mod roles;
mod spacing;

pub use self::diff::{Paired, diff};
use crate::diagnostic::Diagnostic;
use crate::source::Names;
use crate::syntax::lexer::lex;
use crate::syntax::{Bodies, ParsedFile, parse_file};

/// The offset of the first file in a [`Sources`](crate::source::Sources).
const START: u32 = 1;

/// Lays out one file's text, or gives its syntax errors, with the spans that they have if it is the only source.
///
/// ```
/// let tidy = crowc::format::format("func twice(x:int)->int{return x*2}");
/// assert_eq!(tidy.unwrap(), "func twice(x: int) -> int { return x * 2 }\n");
/// ```
pub fn format(text: &str) -> Result<String, Vec<Diagnostic>> {
    let text = text.strip_prefix('\u{FEFF}').unwrap_or(text);
    let ParsedFile { ast, diagnostics: errors, .. } =
        parse_file(text, START, &Names::default(), Bodies::WithFile);
    if !errors.is_empty() {
        return Err(errors);
    }
    let roles = roles::Roles::new(&ast);
    drop(ast);
    Ok(printer::print(text, &lex(text, START), roles))
}
