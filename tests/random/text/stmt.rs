//! Spells statements and patterns.

use super::{Text, commas, variant};
use crate::tree::*;
use crate::types::Type;

/// Named by its depth, so that a macro's labels are its user's too.
fn label(depth: usize) -> String {
    ["end", "default", "x", "größe"].get(depth).map_or_else(|| format!("level{depth}"), |&name| name.into())
}

/// In parentheses, if at the start of a line it would begin a statement or go on with the line before.
fn guarded(text: String) -> String {
    if ["if ", "match ", "."].iter().any(|it| text.starts_with(it)) { format!("({text})") } else { text }
}

impl Text<'_> {
    fn braces(self, lines: impl Iterator<Item = (Id, String)>) -> String {
        let indent = "  ".repeat(self.depth);
        let lines: String = lines.map(|(id, line)| format!("{indent}  {line} // {id}\n")).collect();
        format!("{{ // {}\n{lines}{indent}}}", self.id)
    }

    pub fn block(self, block: &Block) -> String {
        self.braces(block.iter().map(|it| {
            let id = if let Action::Give = it.action { self.id } else { it.id };
            (id, Text { id, depth: self.depth + 1, ..self }.stmt(it))
        }))
    }

    /// An expression that a block follows.
    fn head(self, expr: &Expr) -> String {
        match &expr.kind {
            Kind::Lend => return format!("&{}", self.head(&expr.operands[0])),
            Kind::Case(it) => return format!("case {} = {}", self.pattern(it), self.head(&expr.operands[0])),
            Kind::All => return commas(expr.operands.iter().map(|it| self.head(it))),
            _ => {}
        }
        let has_literal = expr.any(&|kind| matches!(kind, Kind::Struct(_) | Kind::EmptyMap));
        if has_literal && expr.root().is_none() { format!("({})", self.expr(expr)) } else { self.expr(expr) }
    }

    pub fn stmt(self, stmt: &Stmt) -> String {
        let expr = |index: usize| self.expr(&stmt.operands[index]);
        let head = |index: usize| self.head(&stmt.operands[index]);
        let block = |index: usize| self.block(&stmt.blocks[index]);
        let otherwise = || match stmt.blocks.get(stmt.operands.len()) {
            Some(block) => format!(" else {}", self.block(block)),
            None => String::new(),
        };
        match &stmt.action {
            Action::Declare { variable, annotated } => {
                self.declare(variable, *annotated, stmt.operands.first().map(|it| self.expr(it)))
            }
            Action::Destructure { pattern, changeable } => {
                let otherwise =
                    stmt.blocks.first().map(|_| format!(" else {}", block(0))).unwrap_or_default();
                format!(
                    "{} {} = {}{otherwise}",
                    if *changeable { "var" } else { "let" },
                    self.pattern(pattern),
                    expr(0)
                )
            }
            Action::NamePlace(name) => format!("var {} = {}", name.name, expr(0)),
            Action::Redirect(name) => format!("{} = {}", name.name, expr(0)),
            Action::AssignParts => format!("({}) = {}", self.exprs(&stmt.operands[1..]), expr(0)),
            Action::Give if matches!(stmt.operands[0].kind, Kind::Choice(_)) => expr(0),
            Action::Give => guarded(expr(0)),
            Action::Assign => format!("{} = {}", expr(0), expr(1)),
            Action::Update(op @ ("+" | "-"), Type::Int(_)) if expr(1) == "1" => {
                format!("{}{op}{op}", expr(0))
            }
            Action::Update(op, _) => format!("{} {op}= {}", expr(0), expr(1)),
            Action::Evaluate if stmt.operands[0].ty == Type::Void => guarded(expr(0)),
            Action::Evaluate => format!("_ = {}", expr(0)),
            Action::If => {
                let branches =
                    (0..stmt.operands.len()).map(|index| format!("if {} {}", head(index), block(index)));
                branches.collect::<Vec<_>>().join(" el") + &otherwise()
            }
            Action::IfLet => {
                let [Stmt { action: Action::Declare { variable, annotated }, operands, .. }, branch] =
                    &stmt.blocks[0][..]
                else {
                    unreachable!("not a declaration and a branch")
                };
                let declaration = self.declare(variable, *annotated, Some(self.head(&operands[0])));
                self.stmt(branch).replacen("if", &format!("if {declaration};"), 1)
            }
            Action::Match(cases) => format!("match {} {}", head(0), self.cases(stmt, cases)),
            Action::Loop | Action::Range { .. } | Action::Each { .. } => {
                let loops = [self.loops, &[stmt.id]].concat();
                let body = Text { loops: &loops, ..self }.block(stmt.blocks.last().unwrap());
                let label = label(self.loops.len());
                let is_labelled =
                    ["break", "continue"].iter().any(|it| body.contains(&format!("{it} {label} ")));
                format!(
                    "{}loop {} {body}",
                    if is_labelled { label + ": " } else { String::new() },
                    self.loop_head(stmt)
                )
            }
            Action::Break(id) => self.jump("break", *id),
            Action::Continue(id) => self.jump("continue", *id),
            Action::Return => format!("return {}", self.exprs(&stmt.operands)),
            Action::Defer => format!("defer {}", block(0)),
            Action::Block => block(0),
            Action::Expand(index) => {
                format!("{}!({}) {}", self.program.macros[*index].name, self.exprs(&stmt.operands), block(0))
            }
            Action::Splice(parameter) => parameter.name.into(),
        }
    }

    fn jump(self, keyword: &str, target: Id) -> String {
        let depth = self.loops.iter().rposition(|&it| it == target).unwrap();
        let is_plain = depth + 1 == self.loops.len() && !self.id.is_multiple_of(4);
        if is_plain { keyword.into() } else { format!("{keyword} {}", label(depth)) }
    }

    fn loop_head(self, stmt: &Stmt) -> String {
        let head = |index: usize| stmt.operands.get(index).map(|it| self.head(it));
        let first = head(0).unwrap_or_default();
        match &stmt.action {
            Action::Range { counter, inclusive } => {
                let dots = if *inclusive { "..=" } else { ".." };
                let step = head(2).map(|step| format!(" by {step}")).unwrap_or_default();
                format!("{} in {first}{dots}{}{step}", counter.name, head(1).unwrap())
            }
            Action::Each { key, element } => {
                let names = commas(key.iter().map(|it| it.name.into()).chain([self.pattern(element)]));
                let as_pair = matches!(stmt.operands[0].ty, Type::Map(..)) && stmt.id.is_multiple_of(2);
                if as_pair { format!("({names}) in {first}") } else { format!("{names} in {first}") }
            }
            _ => {
                let [declaration, step] =
                    [0, 1].map(|index| stmt.blocks[index].first().map(|it| self.stmt(it)));
                [declaration, head(0), step].into_iter().flatten().collect::<Vec<_>>().join("; ")
            }
        }
    }

    fn cases(self, stmt: &Stmt, cases: &[Case]) -> String {
        let inner = Text { depth: self.depth + 1, ..self };
        self.braces(cases.iter().zip(&stmt.blocks).map(|(case, block)| {
            let guard = case.guard.map(|index| format!(" if {}", inner.head(&stmt.operands[index])));
            let pattern = self.pattern(&case.pattern);
            (self.id, format!("case {pattern}{} {}", guard.unwrap_or_default(), inner.block(block)))
        }))
    }

    fn pattern(self, pattern: &Pattern) -> String {
        match pattern {
            Pattern::Any => "_".into(),
            Pattern::Bind(variable) => variable.name.into(),
            Pattern::Equal(literal) => self.expr(literal),
            Pattern::Range(first, last) => format!("{first}..={last}"),
            Pattern::Variant(name, labels, parts) => {
                format!(".{}", variant(name, labels, parts.iter().map(|it| self.pattern(it))))
            }
            Pattern::Fields(Type::Tuple(_), parts) => {
                format!("({})", commas(parts.iter().map(|it| self.pattern(&it.1))))
            }
            Pattern::Fields(ty, parts) => {
                let fields = parts.iter().map(|(at, part)| {
                    match (self.program.fields(ty)[*at].name, self.pattern(part)) {
                        (field, part) if field == part => part,
                        (field, part) => format!("{field}: {part}"),
                    }
                });
                format!("{}{{{}}}", self.program.name(ty), commas(fields))
            }
            Pattern::List(parts) => format!("[{}]", commas(parts.iter().map(|it| self.pattern(it)))),
            Pattern::Rest(name) => format!("{}..", name.as_ref().map_or("", |it| it.name)),
            Pattern::Either(choices) => commas(choices.iter().map(|it| self.pattern(it))),
        }
    }
}
