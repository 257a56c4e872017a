//! The text of statements and expressions.

use std::fmt::{self, Display, Write};

use super::spelling::{Distinct, Occurrences, Spelling, passing_mark};
use super::write_list;
use crate::mir::*;
use crate::source::Run;
use crate::syntax::ast::FormatSpec;
use crate::syntax::operator::BinaryOp;

pub struct BodyPrinter<'a> {
    spelling: &'a Spelling<'a>,
    body: &'a Body,
    locals: Vec<Distinct<'a>>,
}

impl<'a> BodyPrinter<'a> {
    pub fn new(spelling: &'a Spelling<'a>, body: &'a Body) -> Self {
        let (mut written, mut made) = (Occurrences::default(), Occurrences::default());
        let locals = body.locals.iter().map(|(_, local)| {
            if local.temporary { &mut made } else { &mut written }.next(spelling.program, local.name)
        });
        BodyPrinter { spelling, body, locals: locals.collect() }
    }

    pub fn declaration(&self, out: &mut String, id: LocalId) -> fmt::Result {
        let local = self.body[id];
        write!(out, "{}: {}", self.local(id), self.spelling.passed(local.ty, local.passing))
    }

    pub fn block(&self, out: &mut String, block: &[Stmt], depth: usize) -> fmt::Result {
        if block.is_empty() {
            return write!(out, "{{}}");
        }
        out.push('{');
        for stmt in block {
            new_line(out, depth + 1)?;
            self.statement(out, stmt, depth + 1)?;
        }
        new_line(out, depth)?;
        write!(out, "}}")
    }

    fn statement(&self, out: &mut String, stmt: &Stmt, depth: usize) -> fmt::Result {
        match &stmt.kind {
            &StmtKind::Let(id, value) => {
                let local = self.body[id];
                out.push_str(if local.changed { "var " } else { "let " });
                self.declaration(out, id)?;
                write!(out, " = {}", self.expr(value))
            }
            &StmtKind::Assign { place, value } => write!(out, "{} = {}", self.expr(place), self.expr(value)),
            &StmtKind::OnUnwind(call) => write!(out, "on_unwind {}", self.expr(call)),
            &StmtKind::Eval(value) => write!(out, "{}", self.expr(value)),
            StmtKind::Block(block) => self.block(out, block, depth),
            StmtKind::If { branches, otherwise } => {
                for (index, (condition, block)) in branches.iter().enumerate() {
                    write!(out, "{} {} ", if index == 0 { "if" } else { " elif" }, self.expr(*condition))?;
                    self.block(out, block, depth)?;
                }
                self.optional_block(out, " else ", otherwise, depth)
            }
            StmtKind::Switch(switch) => self.switch(out, switch, depth),
            StmtKind::Loop(repeat) => self.repeat(out, repeat, depth),
            StmtKind::Labelled(label, block) => {
                write!(out, "L{}: ", label.0)?;
                self.block(out, block, depth)
            }
            StmtKind::Break(label) => write!(out, "break L{}", label.0),
            StmtKind::Continue(label) => write!(out, "continue L{}", label.0),
            StmtKind::Return(None) => write!(out, "return"),
            &StmtKind::Return(Some(value)) => write!(out, "return {}", self.expr(value)),
            StmtKind::Write(sink, pieces) => self.write(out, *sink, pieces),
            StmtKind::Unreachable => write!(out, "unreachable"),
        }
    }

    fn optional_block(&self, out: &mut String, keyword: &str, block: &[Stmt], depth: usize) -> fmt::Result {
        if block.is_empty() {
            return Ok(());
        }
        out.push_str(keyword);
        self.block(out, block, depth)
    }

    fn switch(&self, out: &mut String, switch: &Switch, depth: usize) -> fmt::Result {
        write!(out, "switch {} {{", self.expr(switch.value))?;
        for (values, block) in &switch.cases {
            new_line(out, depth + 1)?;
            out.push_str("case ");
            write_list(out, values, |out, value| write!(out, "{value}"))?;
            out.push(' ');
            self.block(out, block, depth + 1)?;
        }
        if !switch.otherwise.is_empty() {
            new_line(out, depth + 1)?;
            self.optional_block(out, "else ", &switch.otherwise, depth + 1)?;
        }
        new_line(out, depth)?;
        write!(out, "}}")
    }

    fn repeat(&self, out: &mut String, repeat: &Loop, depth: usize) -> fmt::Result {
        write!(out, "L{}: loop", repeat.label.0)?;
        self.optional_block(out, " setup ", &repeat.setup, depth)?;
        if let Some(condition) = repeat.condition {
            write!(out, " while {}", self.expr(condition))?;
        }
        out.push(' ');
        self.block(out, &repeat.body, depth)?;
        self.optional_block(out, " step ", &repeat.step, depth)
    }

    fn write(&self, out: &mut String, sink: Sink, pieces: &[Piece]) -> fmt::Result {
        match sink {
            Sink::Output => out.push_str("print("),
            Sink::Errors => out.push_str("eprint("),
            Sink::Panic => out.push_str("panic("),
            Sink::Append(place) => write!(out, "print_to(&{})(", self.expr(place))?,
        }
        write_list(out, pieces, |out, piece| match *piece {
            Piece::Text(text) => write_string(out, &self.spelling.program[text]),
            Piece::Value { value, spec, quoted } => {
                write!(out, "{{{}{}", if quoted { "quoted " } else { "" }, self.expr(value))?;
                if spec != FormatSpec::default() {
                    write!(out, ":{}", spec.map(|count| self.expr(count)))?;
                }
                write!(out, "}}")
            }
        })?;
        write!(out, ")")
    }

    fn local(&self, id: LocalId) -> impl Display {
        let mark = if self.body[id].temporary { "%" } else { "" };
        fmt::from_fn(move |out| write!(out, "{mark}{}", self.locals[id.index()]))
    }

    fn expr(&self, id: ExprId) -> impl Display {
        fmt::from_fn(move |out| self.write_expr(out, self.body[id]))
    }

    /// An operand of an operator, in parentheses if it has an operator of its own.
    fn operand(&self, id: ExprId) -> impl Display {
        use ExprKind::*;
        fmt::from_fn(move |out| match self.body[id].kind {
            Binary { .. }
            | Convert(..)
            | Deref { .. }
            | Negate(..)
            | Not(_)
            | Complement(_)
            | Speculated { .. } => {
                write!(out, "({})", self.expr(id))
            }
            _ => self.expr(id).fmt(out),
        })
    }

    fn write_expr(&self, out: &mut fmt::Formatter<'_>, expr: Expr) -> fmt::Result {
        use ExprKind::*;
        let (spelling, program) = (self.spelling, self.spelling.program);
        match expr.kind {
            Local(id) => self.local(id).fmt(out),
            Global(id) => spelling.global(id).fmt(out),
            Field { base, index } => {
                write!(out, "{}.{}", self.operand(base), self.member(self.body[base].ty, index))
            }
            Index { base, index, check } => {
                write!(out, "{}[{}]{}", self.operand(base), self.expr(index), mark(check))
            }
            Deref { pointer, check } => write!(out, "*{}{}", mark(check), self.operand(pointer)),
            Payload { base, variant } => {
                write!(out, "{}.({})", self.operand(base), self.member(self.body[base].ty, variant))
            }
            Unbox(inner) => write!(out, "unbox({})", self.expr(inner)),
            Unique(inner) => write!(out, "unique({})", self.expr(inner)),
            Zero => write!(out, "zero[{}]", spelling.ty(expr.ty)),
            Int(bits) => spelling.int(bits, expr.ty).fmt(out),
            Float(bits) => spelling.float(bits, expr.ty).fmt(out),
            Str(text) => write_string(out, &program[text]),
            Function(id) => spelling.function(id).fmt(out),
            Copy(inner) => write!(out, "copy({})", self.expr(inner)),
            Move(inner) => write!(out, "move({})", self.expr(inner)),
            AddressOf(inner) => write!(out, "address({})", self.expr(inner)),
            Tag(inner) => write!(out, "tag({})", self.expr(inner)),
            Box(inner) => write!(out, "box({})", self.expr(inner)),
            Negate(inner, check) => write!(out, "-{}{}", mark(check), self.operand(inner)),
            Speculated { operation, when } => {
                write!(out, "{} when {}", self.operand(operation), self.expr(when))
            }
            Not(inner) => write!(out, "!{}", self.operand(inner)),
            Complement(inner) => write!(out, "~{}", self.operand(inner)),
            Binary { op, check, left, right } => {
                let check = if can_fault(op) { mark(check) } else { "" };
                write!(out, "{} {}{check} {}", self.operand(left), op.spelling(), self.operand(right))
            }
            Convert(inner, check) => {
                write!(out, "{} as{} {}", self.operand(inner), mark(check), spelling.ty(expr.ty))
            }
            Call { callee, args } => {
                write!(
                    out,
                    "{}({})",
                    spelling.function(callee),
                    self.list(args, program[callee].param_types().map(|param| param.1))
                )
            }
            CallCode { code, args } => {
                let params = match &program[self.body[code].ty].kind {
                    TypeKind::Code(signature) => &signature.params[..],
                    _ => &[],
                };
                write!(out, "({})({})", self.expr(code), self.list(args, params.iter().map(|param| param.1)))
            }
            Aggregate(parts) => {
                write!(out, "{}{{{}}}", spelling.ty(expr.ty), self.list(parts, None.into_iter()))
            }
            Variant { variant, payload } => {
                write!(out, "{}.{}", spelling.ty(expr.ty), self.member(expr.ty, variant))?;
                payload.into_iter().try_for_each(|payload| write!(out, "({})", self.expr(payload)))
            }
            Storage(op, args) => {
                write!(out, "{}({})", storage_name(op), self.list(args, op.passings().iter().copied()))
            }
        }
    }

    /// Operands, each marked with how it is passed. Those beyond `passings` are values.
    fn list(&self, operands: Run<ExprId>, passings: impl Iterator<Item = Passing> + Clone) -> impl Display {
        fmt::from_fn(move |out| {
            let passings = passings.clone().chain(std::iter::repeat(Passing::Value));
            write_list(out, self.body[operands].iter().zip(passings), |out, (&operand, passing)| {
                write!(out, "{}{}", passing_mark(passing), self.expr(operand))
            })
        })
    }

    /// The name of a field or variant. Broken MIR prints too, since that is when it is read.
    fn member(&self, ty: Ty, index: u32) -> &str {
        let program = self.spelling.program;
        let name = match &program[ty].kind {
            TypeKind::Struct(_, fields) => fields.get(index as usize).map(|field| field.name),
            TypeKind::Enum(_, _, variants) => variants.get(index as usize).map(|variant| variant.name),
            _ => None,
        };
        name.map_or("?", |name| &program[name])
    }
}

fn new_line(out: &mut String, depth: usize) -> fmt::Result {
    write!(out, "\n{:1$}", "", 2 * depth)
}

fn can_fault(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(op, Add | Subtract | Multiply | Divide | Remainder | ShiftLeft | ShiftRight)
}

fn mark(check: Check) -> &'static str {
    match check {
        Check::Checked => "!",
        Check::Wrapping => "%",
        Check::Safe => "",
    }
}

fn storage_name(op: StorageOp) -> &'static str {
    match op {
        StorageOp::Len => "len",
        StorageOp::Data => "data",
        StorageOp::Slice(Check::Checked) => "slice!",
        StorageOp::Slice(_) => "slice",
        StorageOp::Repeat => "repeat",
        StorageOp::FromRaw => "from_raw",
        StorageOp::Push => "push",
        StorageOp::Pop => "pop",
        StorageOp::Append => "append",
        StorageOp::Concat => "concat",
        StorageOp::Reserve => "reserve",
        StorageOp::Truncate => "truncate",
        StorageOp::CompareBytes => "compare_bytes",
        StorageOp::HashBytes => "hash_bytes",
        StorageOp::Row => "row",
        StorageOp::IsUnique => "is_unique",
        StorageOp::Terminated => "terminated",
    }
}

fn write_string(out: &mut impl Write, bytes: &[u8]) -> fmt::Result {
    match str::from_utf8(bytes) {
        Ok(text) => write!(out, "{text:?}"),
        Err(_) => write!(out, "\"{}\"", bytes.escape_ascii()),
    }
}
