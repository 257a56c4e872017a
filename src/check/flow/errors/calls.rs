//! About what a chain of calls comes to.

use crate::check::flow::calls::{Calls, Node};
use crate::check::flow::exclusivity::{GlobalLoan, LoanKind};
use crate::check::flow::{Program, outside_library};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::symbols::SymbolId;
use crate::types::SymbolKind;

/// A longer chain of calls is shown by its two ends.
const MOST_STEPS_LABELLED: usize = 20;

/// `path` leads from what the loan's call may call to the use of the global.
pub fn global_in_use(calls: &Calls, loan: &GlobalLoan, path: &[Node]) -> Option<Diagnostic> {
    let unit = calls.program.unit(loan.owner)?;
    let name = calls.program.name(loan.global);
    let (place, call) = (unit.span(loan.place), unit.span(loan.call));
    let reaches = format!("this {}", describe(calls.program, *path.first()?));
    let diagnostic = match loan.hold {
        LoanKind::LentTo => Diagnostic::new(
            Code::LentGlobalUsed,
            format!("cannot lend the global `{name}` to a call that may use it"),
        )
        .label(place, format!("lent to a call that {}", describe(calls.program, path[0])))
        .help("copy it into a `var`, lend that, and assign it back afterwards"),
        LoanKind::LentAround if matches!(path[0], Node::Drop(_)) => Diagnostic::new(
            Code::LentGlobalUsed,
            format!("a `drop` may use the global `{name}` while it is lent"),
        )
        .label(call, reaches)
        .label(place, "lent here")
        .help("drop the value before the `&` or after the loan, or do without the `&`"),
        LoanKind::LentAround => Diagnostic::new(
            Code::LentGlobalUsed,
            format!("this call may use the global `{name}` while it is lent"),
        )
        .label(call, reaches)
        .label(place, "lent here")
        .help("make the call afterwards, or do without the `&`"),
        LoanKind::Borrowed => Diagnostic::new(
            Code::ChangedWhileBorrowed,
            format!("this may change the global `{name}` while it is borrowed"),
        )
        .label(call, reaches)
        .label(place, "borrowed here: a resource is not copied")
        .help("move the value into a local first, with `replace` or `take`"),
        LoanKind::Updated => Diagnostic::new(
            Code::LentGlobalUsed,
            format!("this may change the global `{name}` while a part of it is being updated"),
        )
        .label(call, reaches)
        .help("keep the operator, `==` or `hash` from changing the global"),
        LoanKind::Matched => Diagnostic::new(
            Code::GuardChanges,
            format!("this guard may change the global `{name}`, which is being matched"),
        )
        .label(call, reaches)
        .label(place, "later cases still have to look at this")
        .help("match a copy that is kept in a `let`"),
    };
    Some(unit.traced(loan.call, label_path(diagnostic, calls, path)))
}

/// `cycle` starts and ends with the body of `first`.
pub fn initialiser_cycle(calls: &Calls, first: SymbolId, cycle: &[Node]) -> Diagnostic {
    let program = calls.program;
    let names: Vec<&str> = (cycle.iter())
        .filter_map(|node| match node {
            Node::Code(code) => Some(program.name(code.symbol)),
            Node::Literal(..) => Some("a function literal"),
            _ => None,
        })
        .collect();
    let help = match program.model().symbols[first].kind {
        SymbolKind::Global => {
            "declare one of the globals as a `var` without an initialiser, and assign it in `main`"
        }
        _ => "write one of the values out",
    };
    let message = format!("the value of `{}` depends on itself: {}", program.name(first), names.join(" -> "));
    let diagnostic = Diagnostic::new(Code::InitialiserCycle, message)
        .label(program.declaration(first), "the cycle starts here");
    label_path(diagnostic, calls, cycle).help(help)
}

pub fn label_path(diagnostic: Diagnostic, calls: &Calls, path: &[Node]) -> Diagnostic {
    let program = calls.program;
    let mut steps = calls.along(path);
    steps.retain(|&(_, span)| outside_library(program.parsed, span) != Span::NONE);
    if steps.len() > MOST_STEPS_LABELLED {
        steps.drain(MOST_STEPS_LABELLED / 2..steps.len() - MOST_STEPS_LABELLED / 2);
    }
    steps.into_iter().fold(diagnostic, |diagnostic, (node, span)| {
        diagnostic.label(span, format!("this {}", describe(program, node)))
    })
}

/// What an expression does that leads to `node`.
pub fn describe(program: Program, node: Node) -> String {
    match node {
        Node::Code(code) if program.model().symbols[code.symbol].kind == SymbolKind::Field => {
            format!("uses the default of `{}`", program.name(code.symbol))
        }
        Node::Code(code) => format!("may run `{}`", program.name(code.symbol)),
        Node::Literal(..) => "may run a function literal".to_owned(),
        Node::Values(ty) => format!("may run any function value of type `{}`", program.show(ty)),
        Node::Dispatch(proto, method) => format!(
            "may run `{}` of any type that is used as `{}`",
            program.name(method),
            program.show(proto)
        ),
        Node::Print(ty) => format!("may print a `{}`, through `to_str`", program.show(ty)),
        Node::Compare(ty, _) => format!("may compare a `{}`", program.show(ty)),
        Node::Drop(ty) => format!("may drop a `{}`", program.show(ty)),
        Node::Zero(ty) => format!("uses the defaults of `{}`", program.show(ty)),
        Node::Global(global) => format!("uses `{}`", program.name(global)),
        Node::Change(global) => format!("changes `{}`", program.name(global)),
    }
}
