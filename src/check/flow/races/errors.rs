//! The wording of a race.

use super::Site;
use super::search::{Fault, Race};
use crate::check::flow::calls::{Calls, Node};
use crate::check::flow::errors::{describe, label_path};
use crate::check::flow::outside_library;
use crate::diagnostic::{Code, Diagnostic};

const COMBINE: &str = "return the value from the round, and combine the results afterwards";

pub(super) fn race(calls: &Calls, site: Site, race: &Race) -> Option<Diagnostic> {
    let program = calls.program;
    let (deed, label, help) = match race.fault {
        Fault::Stores => (
            "store through a pointer that they share".to_owned(),
            "the rounds have a pointer from outside, and this may be it",
            "return the value from the round; if no two rounds store to one place, mark the function `[[unchecked]]`",
        ),
        Fault::Changes(global) => (format!("change the global `{}`", program.name(global)), "", COMBINE),
        Fault::ChangesImported => ("change a global of C++'s".to_owned(), "this is changed", COMBINE),
        Fault::Prints => {
            ("print".to_owned(), "this prints", "return the text from the round, and print it afterwards")
        }
        Fault::Calls(function) => (
            format!("call `{}`", program.name(function)),
            "this reaches outside the program",
            "exit, and use files, input and processes, before or after the rounds",
        ),
        Fault::Names(name, ty) => (
            format!("share `{}`, which is a `{}`", &program.parsed.names[name], program.show(ty)),
            "this is from outside the round",
            "copy what the rounds need into a plain value first, or give each element its own",
        ),
    };
    let (unit, name) = (program.unit(site.caller.symbol)?, program.name(site.callee.symbol));
    let diagnostic = Diagnostic::new(Code::Race, format!("the rounds of `parallel.{name}` may {deed}"))
        .label(
            unit.span(site.expr),
            format!("on several threads at once, this {}", describe(program, race.path[0])),
        );
    let mut diagnostic = label_path(diagnostic, calls, &race.path);
    if let (Some(at), Some(Node::Code(code) | Node::Literal(code, _))) = (race.at, race.path.last()) {
        diagnostic =
            diagnostic.label(outside_library(program.parsed, program.unit(code.symbol)?.span(at)), label);
    }
    Some(unit.traced(site.expr, diagnostic.help(help)))
}
