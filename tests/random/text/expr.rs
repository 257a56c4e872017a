//! Spells expressions.

use super::{Text, commas, path, variant};
use crate::tree::*;
use crate::types::Type;

/// The loosest first.
const LEVELS: [&[&str]; 9] = [
    &["||"],
    &["&&"],
    &["==", "!=", "<", "<=", ">", ">="],
    &["|"],
    &["^"],
    &["&"],
    &["<<", ">>"],
    &["+", "-", "+%", "-%"],
    &["*", "/", "%", "*%"],
];
const COMPARISON: usize = 2;
const CAST: usize = LEVELS.len();
const PREFIX: usize = CAST + 1;
const POSTFIX: usize = PREFIX + 1;

fn level(expr: &Expr) -> usize {
    match &expr.kind {
        Kind::Call(Callee::Method(NEGATION)) => PREFIX,
        Kind::Binary(op) | Kind::Call(Callee::Method(op)) => {
            LEVELS.iter().position(|level| level.contains(op)).unwrap_or(POSTFIX)
        }
        Kind::Cast => CAST,
        Kind::Unary(_) | Kind::Scalar(..=-1, _) | Kind::Closure(_) => PREFIX,
        Kind::Float(number) if number.is_sign_negative() => PREFIX,
        Kind::Variable(variable) if variable.is_pointer() => PREFIX,
        Kind::Convert | Kind::Move => level(&expr.operands[0]),
        _ => POSTFIX,
    }
}

/// What stands between the braces for an operand of a format.
fn hole(operand: &Expr) -> String {
    let Kind::Styled(Spec { fill, align, plus, zero, width, decimals, base }) = operand.kind else {
        return String::new();
    };
    let flags = [Some(':'), fill, align, plus.then_some('+'), zero.then_some('0')];
    let mut text: String = flags.into_iter().flatten().collect();
    let count = |at: usize, fixed: Option<usize>| match operand.operands.get(at).and_then(Expr::root) {
        Some(variable) => Some(format!("{{{}}}", variable.name)),
        None => fixed.map(|it| it.to_string()),
    };
    text.extend(count(1, width));
    text.extend(count(2, decimals).map(|decimals| format!(".{decimals}")));
    text.extend(base);
    text
}

impl Text<'_> {
    pub fn exprs(self, exprs: &[Expr]) -> String {
        commas(exprs.iter().map(|it| self.expr(it)))
    }

    fn operand(self, expr: &Expr, least_level: usize) -> String {
        if level(expr) < least_level { format!("({})", self.expr(expr)) } else { self.expr(expr) }
    }

    pub fn expr(self, expr: &Expr) -> String {
        let Expr { kind, operands, ty } = expr;
        let first = |level| self.operand(&operands[0], level);
        match kind {
            Kind::Scalar(_, spelling) => spelling.clone(),
            Kind::Str(text) => format!("{text:?}"),
            Kind::Float(number) => format!("{number:?}"),
            Kind::Variable(variable) if variable.is_pointer() => format!("*{}", variable.name),
            Kind::Variable(variable) => variable.name.into(),
            Kind::Field(index) => {
                format!("{}.{}", self.owner(&operands[0]), self.program.fields(&operands[0].ty)[*index].name)
            }
            Kind::Index => format!("{}[{}]", first(POSTFIX), self.expr(&operands[1])),
            &Kind::Slice(has_start, has_end) => {
                let bound =
                    |is_there, index: usize| if is_there { self.expr(&operands[index]) } else { "".into() };
                format!("{}[{}..{}]", first(POSTFIX), bound(has_start, 1), bound(has_end, operands.len() - 1))
            }
            Kind::Unary(op) => format!("{op}{}", first(POSTFIX)),
            Kind::Call(Callee::Method(NEGATION)) => format!("-{}", first(POSTFIX)),
            Kind::Binary(op) | Kind::Call(Callee::Method(op)) if level(expr) < CAST => {
                let level = level(expr);
                let left = first(level + usize::from(level == COMPARISON));
                format!("{left} {op} {}", self.operand(&operands[1], level + 1))
            }
            Kind::Cast => format!("{} as {}", first(CAST), self.ty(ty)),
            Kind::Convert | Kind::Styled(_) | Kind::Move => first(0),
            Kind::Choice(stmt) => self.stmt(stmt),
            Kind::Discard => "_".into(),
            Kind::Binary(_) | Kind::Case(_) | Kind::All => unreachable!("not an expression"),
            Kind::List if matches!(ty, Type::Map(..)) => {
                let entries =
                    operands.chunks(2).map(|it| format!("{}: {}", self.expr(&it[0]), self.expr(&it[1])));
                if operands.is_empty() { "[:]".into() } else { format!("[{}]", commas(entries)) }
            }
            Kind::Struct(_) if matches!(ty, Type::Tuple(_)) => format!("({})", self.exprs(operands)),
            Kind::List => format!("[{}]", self.exprs(operands)),
            Kind::Repeat => format!("[{}; {}]", first(0), self.expr(&operands[1])),
            Kind::EmptyMap => format!("{}{{}}", self.ty(ty)),
            Kind::Struct(order) => {
                let field = |(&index, value): (&usize, _)| {
                    format!("{}: {}", self.program.fields(ty)[index].name, self.expr(value))
                };
                format!("{}{{{}}}", self.ty(ty), commas(order.iter().zip(operands).map(field)))
            }
            Kind::Variant { tag, qualified, labelled } => {
                let owner = if *qualified { self.ty(ty) } else { String::new() };
                let name = self.program.variants(ty)[*tag].0;
                let labels = if *labelled { self.program.labels(ty) } else { Vec::new() };
                format!("{owner}.{}", variant(name, &labels, operands.iter().map(|it| self.expr(it))))
            }
            Kind::Lend => format!("&{}", first(PREFIX)),
            Kind::Call(callee @ (Callee::Kit("same") | Callee::Function(_, None)))
                if self.relays && crosses(&expr.ty) =>
            {
                format!("cpp.relay({})", self.call(callee, operands))
            }
            Kind::Call(callee) => self.call(callee, operands),
            Kind::Closure(function) => match self.function(function) {
                text if text.ends_with('\n') => format!("({text})"),
                text => text,
            },
            Kind::FunctionName(index) => path(&self.program.functions[*index], ""),
            Kind::Try(_) => format!("{}?", first(POSTFIX)),
            Kind::Format(named) => {
                let holes = operands.iter().map(hole).chain(named.iter().map(|it| it.name.into()));
                let format = holes.map(|name| format!("{{{name}}}")).collect::<Vec<_>>().join(" ");
                let arguments =
                    [format!("{format:?}")].into_iter().chain(operands.iter().map(|it| self.expr(it)));
                format!("{}({})", if *ty == Type::Void { "println" } else { "format" }, commas(arguments))
            }
        }
    }

    /// What stands before a `.`, which lends by itself and looks through a pointer.
    fn owner(self, expr: &Expr) -> String {
        match &expr.kind {
            Kind::Lend => self.owner(&expr.operands[0]),
            Kind::Variable(variable) => variable.name.into(),
            _ => self.operand(expr, POSTFIX),
        }
    }

    fn call(self, callee: &Callee, operands: &[Expr]) -> String {
        let (head, arguments) = match callee {
            Callee::Function(index, argument) => {
                (path(&self.program.functions[*index], &self.type_argument(argument.as_ref())), operands)
            }
            Callee::Method(name) | Callee::LibraryMethod(name) => {
                (format!("{}.{name}", self.owner(&operands[0])), &operands[1..])
            }
            Callee::Prelude(name) => ((*name).into(), operands),
            Callee::Kit(name @ ("same" | "show" | "after_storing")) => {
                (format!("kit.{name}[{}]", self.ty(&operands[0].ty)), operands)
            }
            Callee::Kit(name) => (format!("kit.{name}"), operands),
            Callee::Value => (self.operand(&operands[0], POSTFIX), &operands[1..]),
            Callee::Macro(index) => (format!("{}!", self.program.macros[*index].name), operands),
        };
        format!("{head}({})", self.exprs(arguments))
    }
}

/// Whether a value comes back from C++ as the same type.
fn crosses(ty: &Type) -> bool {
    match ty {
        Type::Int(int) => !int.name.ends_with("size"),
        Type::Option(inner) => crosses(inner),
        Type::Tuple(parts) => parts.iter().all(crosses),
        _ => matches!(ty, Type::F32 | Type::F64 | Type::Bool | Type::Char | Type::Str),
    }
}
