//! Spells a program as Crow, with no more parentheses than the grammar needs.

mod expr;

use crate::tree::*;
use crate::types::{Input, Type};

/// The text of each item. Every line that can panic ends in a comment with its id.
pub fn items(program: &Program) -> Vec<String> {
    let text = Text { program, id: 0, depth: 0 };
    let mut items = vec!["import \"kit\"".to_owned()];
    items.extend(program.constants.iter().map(|(name, number)| format!("const {name} = {number}")));
    items.extend(program.structs.iter().map(|it| text.structure(it)));
    items.extend(program.enums.iter().map(|it| text.enumeration(it)));
    items.extend((!program.proto.is_empty()).then(|| text.proto()));
    items.extend(
        program
            .globals
            .iter()
            .map(|it| text.declare(&it.variable, true, it.initialiser.as_ref().map(|it| text.expr(it)))),
    );
    items.extend(program.macros.iter().map(|it| Text { id: it.id, ..text }.definition(it)));
    items.extend(program.functions.iter().map(|it| text.function(it)));
    items.last_mut().unwrap().insert_str(0, "export ");
    items
}

#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub program: &'a Program,
    /// Of the statement that is being spelled.
    id: Id,
    depth: usize,
}

pub fn commas(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().collect::<Vec<_>>().join(", ")
}

/// `Name` or `Name(parts)`.
pub fn variant(name: Name, parts: impl IntoIterator<Item = String>) -> String {
    let parts = Vec::from_iter(parts);
    if parts.is_empty() { name.to_owned() } else { format!("{name}({})", commas(parts)) }
}

fn type_parameters(is_generic: bool) -> &'static str {
    if is_generic { "[T]" } else { "" }
}

impl Text<'_> {
    pub fn ty(self, ty: &Type) -> String {
        match ty {
            Type::Void => "void".into(),
            Type::Int(int) => int.name.into(),
            Type::F32 => "f32".into(),
            Type::F64 => "f64".into(),
            Type::Bool => "bool".into(),
            Type::Char => "char".into(),
            Type::Str => "str".into(),
            Type::List(element) => format!("[{}]", self.ty(element)),
            Type::Array(element, length) => format!("[{}; {length}]", self.ty(element)),
            Type::Map(key, value) => format!("Map[{}, {}]", self.ty(key), self.ty(value)),
            Type::Option(payload) => format!("Option[{}]", self.ty(payload)),
            Type::Result(payload) => format!("Result[{}, str]", self.ty(payload)),
            Type::Struct(..) | Type::Enum(..) => match ty.argument() {
                Some(argument) => format!("{}[{}]", self.program.name(ty), self.ty(argument)),
                None => self.program.name(ty).into(),
            },
            Type::Function(it) => {
                format!(
                    "func({}){}",
                    commas(it.inputs.iter().map(|it| self.input(it))),
                    self.result(&it.result)
                )
            }
            Type::Proto => "Any".into(),
            Type::Parameter => "T".into(),
        }
    }

    fn input(self, input: &Input) -> String {
        let mark = if input.is_pointer { "*" } else { "&" };
        format!("{}{}", if input.lent { mark } else { "" }, self.ty(&input.ty))
    }

    fn result(self, ty: &Type) -> String {
        if *ty == Type::Void { String::new() } else { format!(" -> {}", self.ty(ty)) }
    }

    fn structure(self, it: &Struct) -> String {
        let field = |field: &Field| {
            let default = field.default.map(|number| format!(" = {number}")).unwrap_or_default();
            format!("{}: {}{default}", field.name, self.ty(&field.ty))
        };
        format!(
            "struct {}{} {{ {} }}",
            it.name,
            type_parameters(it.is_generic),
            commas(it.fields.iter().map(field))
        )
    }

    fn enumeration(self, it: &Enum) -> String {
        let variants =
            it.variants.iter().map(|(name, parts)| variant(name, parts.iter().map(|it| self.ty(it))));
        format!("enum {}{} {{ {} }}", it.name, type_parameters(it.is_generic), commas(variants))
    }

    fn proto(self) -> String {
        let methods = self.program.proto.iter().map(|(name, it)| {
            let inputs =
                it.inputs[1..].iter().zip('a'..).map(|(it, name)| format!("{name}: {}", self.input(it)));
            let keyword = if it.inputs[0].lent { "var func" } else { "func" };
            format!("  {keyword} {name}({}){}\n", commas(inputs), self.result(&it.result))
        });
        format!("proto Any {{\n{}}}", methods.collect::<String>())
    }

    fn definition(self, it: &Macro) -> String {
        let head = format!("macro {}({})", it.name, commas(it.parameters.iter().map(|it| it.name.into())));
        match &it.body {
            MacroBody::Expr(expr) => format!("{head} = {} // {}", self.expr(expr), self.id),
            MacroBody::Block(block) => format!("{head} {}", self.block(block)),
        }
    }

    pub fn function(self, it: &Function) -> String {
        let head = match it.form {
            Form::Plain => format!("func {}", it.name),
            Form::Generic => format!("func {}[T: Eq]", it.name),
            Form::Method => format!("func ({}) {}", self.receiver(it), it.name),
            Form::Literal => "func".into(),
            Form::Bare => {
                let parameters = commas(it.parameters.iter().map(|it| it.name.into()));
                return format!("func({parameters}) {}", self.block(&it.body));
            }
        };
        let parameters =
            it.parameters.iter().zip(&it.signature.inputs).skip((it.form == Form::Method).into());
        let parameters = commas(parameters.map(|(it, input)| format!("{}: {}", it.name, self.input(input))));
        format!("{head}({parameters}){} {}", self.result(&it.signature.result), self.block(&it.body))
    }

    /// `to_str` has no bound, since every instance is to print through it.
    fn receiver(self, method: &Function) -> String {
        let owner = self.ty(&method.parameters[0].ty);
        if method.name == "to_str" { owner } else { owner.replace("[T]", "[T: Eq]") }
    }

    fn declare(self, variable: &Variable, annotated: bool, value: Option<String>) -> String {
        let keyword = if variable.changeable && !variable.is_pointer() { "var" } else { "let" };
        let mark = if variable.is_pointer() { "*" } else { "" };
        let ty = if annotated { format!(": {mark}{}", self.ty(&variable.ty)) } else { String::new() };
        let value = value.map(|value| format!(" = {value}")).unwrap_or_default();
        format!("{keyword} {}{ty}{value}", variable.name)
    }

    fn braces(self, lines: impl Iterator<Item = (Id, String)>) -> String {
        let indent = "  ".repeat(self.depth);
        let lines: String = lines.map(|(id, line)| format!("{indent}  {line} // {id}\n")).collect();
        format!("{{ // {}\n{lines}{indent}}}", self.id)
    }

    fn block(self, block: &Block) -> String {
        self.braces(
            block.iter().map(|it| (it.id, Text { id: it.id, depth: self.depth + 1, ..self }.stmt(it))),
        )
    }

    /// An expression that a block follows.
    fn head(self, expr: &Expr) -> String {
        if let Kind::Lend = expr.kind {
            let place = self.head(&expr.operands[0]);
            return format!("&{place}");
        }
        let has_literal = expr.any(&|kind| matches!(kind, Kind::Struct(_) | Kind::EmptyMap));
        if has_literal && expr.root().is_none() { format!("({})", self.expr(expr)) } else { self.expr(expr) }
    }

    fn stmt(self, stmt: &Stmt) -> String {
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
            Action::Assign => format!("{} = {}", expr(0), expr(1)),
            Action::Update(op @ ("+" | "-"), Type::Int(_)) if expr(1) == "1" => {
                format!("{}{op}{op}", expr(0))
            }
            Action::Update(op, _) => format!("{} {op}= {}", expr(0), expr(1)),
            Action::Evaluate if stmt.operands[0].ty == Type::Void => expr(0),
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
            Action::IfCase(it) => {
                format!("if case {} = {} {}{}", self.pattern(it), head(0), block(0), otherwise())
            }
            Action::LoopCase(it) => format!("loop case {} = {} {}", self.pattern(it), head(0), block(0)),
            Action::Loop => {
                let [declaration, step] =
                    [0, 1].map(|index| stmt.blocks[index].first().map(|it| self.stmt(it)));
                let parts = [declaration, stmt.operands.first().map(|it| self.head(it)), step];
                format!("loop {} {}", parts.into_iter().flatten().collect::<Vec<_>>().join("; "), block(2))
            }
            Action::Range { counter, inclusive } => {
                let dots = if *inclusive { "..=" } else { ".." };
                format!("loop {} in {}{dots}{} {}", counter.name, head(0), head(1), block(0))
            }
            Action::Each { key, element } => {
                let names = commas(key.iter().chain([element]).map(|it| it.name.into()));
                format!("loop {names} in {} {}", head(0), block(0))
            }
            Action::Break(_) => "break".into(),
            Action::Continue(_) => "continue".into(),
            Action::Return => format!("return {}", self.exprs(&stmt.operands)),
            Action::Defer => format!("defer {}", block(0)),
            Action::Block => block(0),
            Action::Expand(index) => {
                format!("{}!({}) {}", self.program.macros[*index].name, self.exprs(&stmt.operands), block(0))
            }
            Action::Splice(parameter) => parameter.name.into(),
        }
    }

    fn cases(self, stmt: &Stmt, cases: &[Case]) -> String {
        let inner = Text { depth: self.depth + 1, ..self };
        self.braces(cases.iter().zip(&stmt.blocks).map(|(case, block)| {
            let guard = case.guard.map(|index| format!(" if {}", inner.head(&stmt.operands[index])));
            let pattern = self.pattern(&case.pattern);
            (stmt.id, format!("case {pattern}{} {}", guard.unwrap_or_default(), inner.block(block)))
        }))
    }

    fn pattern(self, pattern: &Pattern) -> String {
        match pattern {
            Pattern::Any => "_".into(),
            Pattern::Bind(variable) => variable.name.into(),
            Pattern::Equal(literal) => self.expr(literal),
            Pattern::Range(first, last) => format!("{first}..={last}"),
            Pattern::Variant(name, parts) => {
                format!(".{}", variant(name, parts.iter().map(|it| self.pattern(it))))
            }
            Pattern::Either(choices) => commas(choices.iter().map(|it| self.pattern(it))),
        }
    }
}
