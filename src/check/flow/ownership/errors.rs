//! The messages about resources. Crow has no annotations for moves, so these have to teach the rule.

use super::{Code, Known};
use crate::check::flow::calls::{Calls, Node};
use crate::check::flow::errors::{label_path, quote};
use crate::check::flow::{Program, outside_library};
use crate::diagnostic::{self, Diagnostic};
use crate::source::Span;
use crate::symbols::SymbolId;
use crate::types::body::{ExprId, ExprKind, LocalId};
use crate::types::{Instance, TypeId};

const USE_REPLACE: &str =
    "put another value in its place with `replace` or `swap`, or keep it in an `Option` and `take` it";

/// Why a place cannot give up its value.
#[derive(Clone, Copy)]
pub(super) enum Immovable {
    Field,
    TuplePart,
    Element,
    Global,
    Lent,
    Pointee,
    Captured,
    LiteralParam,
}

/// How a function is called without being named.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Indirect {
    No,
    Value,
    Proto,
    /// By an operator, by printing or by hashing.
    Implicit,
    Drop,
}

impl Code<'_> {
    fn show(self, ty: TypeId) -> String {
        self.unit.model.show(ty, &self.unit.parsed.names)
    }

    /// Why a value of `ty` is not copied.
    fn why(self, ty: TypeId) -> String {
        match self
            .unit
            .model
            .uncopyable_part(ty)
            .or(self.unit.model.marked_part(ty))
            .filter(|&part| part != ty)
        {
            Some(part) => format!("`{}` holds the resource `{}`", self.show(ty), self.show(part)),
            None => format!("`{}` is a resource", self.show(ty)),
        }
    }

    fn error(
        self,
        code: diagnostic::Code,
        message: String,
        at: ExprId,
        label: impl Into<String>,
    ) -> Diagnostic {
        self.unit.traced(at, Diagnostic::new(code, message).label(self.unit.span(at), label))
    }

    /// The label for a move, and the advice if the user's own function is what takes the value.
    fn taken_by(self, taker: Option<(Instance, usize)>) -> (String, Option<String>) {
        let Some((taker, position)) = taker else { return ("moved here".to_owned(), None) };
        let (name, signature) = (self.unit.name(taker.symbol), self.unit.model.signature(taker.symbol));
        let param =
            position.checked_sub(usize::from(signature.receiver.is_some())).filter(|_| !signature.built_in);
        let advice = param.map(|param| {
            let ty = self.show(signature.params[param]);
            format!("`{name}` takes this because it moves or changes its parameter; to change the caller's value, declare that as `&{ty}`")
        });
        (format!("`{name}` takes it here"), advice)
    }
}

pub(super) fn used_after_move(
    code: Code,
    moved: ExprId,
    taker: Option<(Instance, usize)>,
    used: ExprId,
    is_repeated: bool,
) -> Diagnostic {
    let (unit, (label, mut advice)) = (code.unit, code.taken_by(taker));
    if matches!(unit.body[moved].kind, ExprKind::Local(it) if unit.body[it].declared == Span::NONE)
        && used == moved
    {
        advice = Some(
            "an iterator's `next` must not move `self`; take the item out with `take`, `pop` or `replace`"
                .to_owned(),
        );
    }
    let message = format!("{} is used after it has been moved", quote(unit, moved));
    let error = |label: String| code.error(diagnostic::Code::UsedAfterMove, message.clone(), used, label);
    let diagnostic = match is_repeated {
        true if used == moved => error(format!("{label}, and the next round needs it again")),
        true => error("the next round needs it here".to_owned()).label(unit.span(moved), label),
        false => error("needed here".to_owned()).label(unit.span(moved), label),
    };
    let why = code.why(code.type_of(moved));
    diagnostic.help(advice.unwrap_or_else(|| {
        format!("{why}, so it is moved and not copied; use it before the move, or make it a `var` and assign it again")
    }))
}

pub(super) fn cannot_move(
    code: Code,
    place: ExprId,
    obstacle: Immovable,
    taker: Option<(Instance, usize)>,
    cause: Option<ExprId>,
) -> Diagnostic {
    let (what, help) = match obstacle {
        Immovable::Field => ("is a field", USE_REPLACE),
        Immovable::TuplePart => {
            ("is part of a tuple", "take the whole tuple apart, as in `let (a, b) = pair`")
        }
        Immovable::Element => (
            "is an element",
            "take it out with `pop` or `remove`, or put another in its place with `replace`; `var name = &…` names it where it is",
        ),
        Immovable::Global => ("is a global", USE_REPLACE),
        Immovable::Lent => ("is only lent", USE_REPLACE),
        Immovable::Pointee => ("is behind a pointer", USE_REPLACE),
        Immovable::Captured => {
            ("is only borrowed by the function literal", "move it after the call, outside the literal")
        }
        Immovable::LiteralParam => (
            "is only borrowed, as every argument of a function value is",
            "write a loop, or declare the parameter with `&`",
        ),
    };
    let (unit, (label, advice)) = (code.unit, code.taken_by(taker));
    let label = match cause {
        Some(_) => "so all of this would have to be moved".to_owned(),
        None => format!(
            "{label}: {}",
            code.why(code.type_of(unit.whole(place).filter(|_| !code.is_resource(place)).unwrap_or(place)))
        ),
    };
    let message = format!("cannot move {}, which {what}", quote(unit, place));
    let diagnostic = code.error(diagnostic::Code::CannotMove, message, place, label);
    let help = advice.map_or_else(|| help.to_owned(), |advice| format!("{help}. {advice}"));
    cause
        .into_iter()
        .fold(diagnostic, |it, cause| it.label(unit.span(cause), "a part of it is moved here"))
        .help(help)
}

pub(super) fn leaves_drop(code: Code, moved: ExprId, around: TypeId) -> Diagnostic {
    let message =
        format!("cannot move {} out of `{}`, which has a `drop`", quote(code.unit, moved), code.show(around));
    code.error(diagnostic::Code::CannotMove, message, moved, "`drop` still needs this").help(USE_REPLACE)
}

pub(super) fn guard_moves(code: Code, moved: ExprId) -> Diagnostic {
    let message = format!("a guard cannot move {}", quote(code.unit, moved));
    code.error(
        diagnostic::Code::CannotMove,
        message,
        moved,
        "if the guard fails, the later cases go on without this",
    )
    .help("move it in the body of the case")
}

pub(super) fn changed_while_borrowed(
    code: Code,
    changed: ExprId,
    is_moved: bool,
    operand: ExprId,
    needed: Option<ExprId>,
) -> Diagnostic {
    let (unit, verb) = (code.unit, if is_moved { "moved" } else { "changed" });
    let message = format!("{} is {verb} while it is borrowed", quote(unit, changed));
    let diagnostic =
        code.error(diagnostic::Code::ChangedWhileBorrowed, message, changed, format!("{verb} here"));
    let span = if let ExprKind::Closure(it) = unit.body[operand].kind {
        unit.body[it].span
    } else {
        unit.span(operand)
    };
    match needed {
        None => diagnostic
            .label(span, "borrowed from here until the call ends")
            .help("a resource is read where it is; work out the other operands first, into a `let`"),
        Some(needed) if needed == operand => diagnostic
            .label(span, "the loop goes on to read this")
            .help("a loop reads resources where they are; loop over the indices, or change it afterwards"),
        Some(needed) => diagnostic
            .label(span, "the names stand for parts of this")
            .label(unit.span(needed), "and are still in use here")
            .help("change it after their last use, or bind them through `&`"),
    }
}

pub(super) fn must_copy(code: Code, expr: ExprId, what: &str) -> Diagnostic {
    let message = format!("{what} would copy a resource");
    code.error(diagnostic::Code::ResourceCopied, message, expr, code.why(code.type_of(expr)))
        .help("read the elements by their index, or move them one by one with `push`, `pop` and `remove`")
}

/// `steps` lead from the code that gives the resource to the `instance`, in which `fault` was found.
pub(super) fn generic_copies(
    program: Program,
    instance: Instance,
    steps: &[(Node, Span)],
    fault: Diagnostic,
) -> Diagnostic {
    let model = program.model();
    let given = model.types.list(instance.args).iter().copied().find(|&ty| model.is_resource(ty));
    let Some((given, (_, call))) = given.zip(steps.first()) else { return fault };
    let called =
        steps.iter().find_map(|step| if let Node::Code(code) = step.0 { Some(code.symbol) } else { None });
    let (name, given) = (program.name(called.unwrap_or(instance.symbol)), program.show(given));
    let verb = if fault.code == diagnostic::Code::MisusedResource { "cannot use" } else { "would copy" };
    let mut diagnostic =
        Diagnostic::new(diagnostic::Code::ResourceCopied, format!("`{name}` {verb} the resource `{given}`"))
            .label(*call, format!("this gives it `{given}`"));
    for &(_, span) in &steps[1..] {
        diagnostic = diagnostic.label(outside_library(program.parsed, span), "which goes on here");
    }
    if program.is_built_in(instance.symbol) {
        return diagnostic.help("read it where it is, by an index, a key or a loop, or take it out with `pop`, `remove` or `take`");
    }
    let copy = fault.span().unwrap_or_default();
    diagnostic
        .label(copy, fault.message)
        .help("move each value at most once, and only from a whole local or parameter")
}

pub(super) fn literal_is_kept(
    program: Program,
    code: Code,
    literal: ExprId,
    named: LocalId,
    keeper: Option<(SymbolId, Option<ExprId>)>,
) -> Diagnostic {
    let (unit, name) = (code.unit, &code.unit.parsed.names[code.unit.body[named].name]);
    let head = if let ExprKind::Closure(it) = unit.body[literal].kind {
        unit.body[it].span
    } else {
        unit.span(literal)
    };
    let mut diagnostic = Diagnostic::new(
        diagnostic::Code::MisusedResource,
        format!("this function literal borrows `{name}`, so it cannot be kept"),
    )
    .label(head, code.why(code.given(unit.body[named].ty)));
    if let Some((keeper, at)) = keeper {
        let span = at.zip(program.unit(keeper)).map_or(program.declaration(keeper), |(at, its)| its.span(at));
        diagnostic = diagnostic
            .label(outside_library(unit.parsed, span), format!("`{}` may keep it", program.name(keeper)));
    }
    let help =
        "write it as the argument of a function that only calls it, or give it the resource as a parameter";
    unit.traced(literal, diagnostic.help(help))
}

/// Nothing if `function` does borrow all that it is given.
pub(super) fn must_borrow(
    program: Program,
    known: &Known,
    function: Instance,
    how: Indirect,
    at: Span,
) -> Option<Diagnostic> {
    let (callee, ownership) = (Code::of(program, function)?, known.get(&function)?);
    let param = LocalId::new((0..callee.param_count()).find(|&position| {
        // A function value can give it a copy.
        let is_copied =
            || how == Indirect::Value && callee.is_copied(callee.unit.body[LocalId::new(position)].ty);
        ownership.takes(position) && !is_copied()
    })?);
    let (name, local) = (program.name(function.symbol), callee.unit.body[param]);
    let taken = &program.parsed.names[local.name];
    let (message, help) = match how {
        Indirect::Drop => ("`drop` cannot move from `self`".to_owned(), USE_REPLACE),
        Indirect::Proto => (
            format!("`{name}` takes a resource, so it meets no proto"),
            "a proto's methods borrow their arguments; declare the parameter with `&`",
        ),
        Indirect::Implicit => (
            format!("`{name}` cannot take a resource"),
            "operators, `to_str` and `hash` only read their operands",
        ),
        _ => (
            format!("`{name}` takes a resource, so it cannot be a function value"),
            "a function value borrows its arguments; declare the parameter with `&`",
        ),
    };
    let is_it = |&&expr: &&ExprId| matches!(callee.unit.body[expr].kind, ExprKind::Local(it) if it == param);
    let reason = match ownership.moved.iter().filter(is_it).min() {
        Some(&moved) => (callee.unit.span(moved), format!("`{taken}` is moved here")),
        None => (local.declared, format!("the body changes `{taken}`")),
    };
    let diagnostic = Diagnostic::new(diagnostic::Code::MisusedResource, message)
        .label(at, format!("this takes `{taken}`"));
    Some(diagnostic.label(outside_library(program.parsed, reason.0), reason.1).help(help))
}

pub(super) fn drop_named(code: Code, at: ExprId) -> Diagnostic {
    let message = "the `drop` of a resource cannot be called or named".to_owned();
    code.error(diagnostic::Code::MisusedResource, message, at, "it runs by itself, exactly once")
        .help("to drop `x` now, write `_ = x`")
}

pub(super) fn converted_to_proto(code: Code, value: ExprId, ty: TypeId) -> Diagnostic {
    let message = "a resource does not convert to a proto, whose values can be copied".to_owned();
    code.error(diagnostic::Code::MisusedResource, message, value, code.why(ty))
        .help("use the proto as a bound, as in `func f[T: Proto](x: T)`, or list the types in an enum")
}

pub(super) fn constant_resource(code: Code, value: ExprId) -> Diagnostic {
    let message = "a constant or a field's default cannot be a resource".to_owned();
    code.error(
        diagnostic::Code::MisusedResource,
        message,
        value,
        format!("each use would copy this, and {}", code.why(code.type_of(value))),
    )
    .help("write a function that makes the value; a list or an `Option` starts empty without a default")
}

/// `way` leads from dropping `global` to another global that holds a resource, or to that one.
pub(super) fn drop_uses_global(calls: &Calls, global: SymbolId, way: &[Node]) -> Diagnostic {
    let program = calls.program;
    let message =
        format!("dropping `{}` may use a global that has already been dropped", program.name(global));
    let diagnostic = Diagnostic::new(diagnostic::Code::MisusedResource, message)
        .label(program.declaration(global), "this is dropped after `main` returns")
        .help("keep one of the two in a local of `main`");
    label_path(diagnostic, calls, way)
}
