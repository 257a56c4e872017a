//! Spells a program as Crow, with no more parentheses than the grammar needs.

mod expr;
mod stmt;

use crate::tree::*;
use crate::types::{Input, Type};

/// The text of each item. Every line that can panic ends in a comment with its id.
pub fn items(program: &Program, relays: bool) -> Vec<String> {
    let text = Text { program, relays, id: 0, depth: 0, loops: &[] };
    let mut items = vec!["import \"kit\"".to_owned()];
    items.extend(relays.then(|| "import cpp \"relay.hpp\"".to_owned()));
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
    /// The results of calls go through a C++ template, which gives them back.
    relays: bool,
    /// Of the statement that is being spelled.
    id: Id,
    depth: usize,
    /// Those around it, the outermost first.
    loops: &'a [Id],
}

pub fn commas(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().collect::<Vec<_>>().join(", ")
}

/// `Name` or `Name(parts)`, with any labels.
pub fn variant(name: Name, labels: &[Name], parts: impl IntoIterator<Item = String>) -> String {
    let labelled =
        |(at, part): (usize, String)| labels.get(at).map_or(String::new(), |it| format!("{it}: ")) + &part;
    let parts: Vec<_> = parts.into_iter().enumerate().map(labelled).collect();
    if parts.is_empty() { name.to_owned() } else { format!("{name}({})", commas(parts)) }
}

/// The name of a function, with the type that it may belong to.
fn path(function: &Function, brackets: &str) -> String {
    let Function { owner, name, .. } = function;
    if owner.is_empty() { format!("{name}{brackets}") } else { format!("{owner}{brackets}.{name}") }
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
            Type::Result(payload, error) => format!("Result[{}, {}]", self.ty(payload), self.ty(error)),
            Type::Tuple(parts) => format!("({})", commas(parts.iter().map(|it| self.ty(it)))),
            Type::Struct(..) | Type::Enum(..) => {
                self.program.name(ty).to_owned() + &self.type_argument(ty.argument())
            }
            Type::Function(it) => {
                format!(
                    "func({}){}",
                    commas(it.inputs.iter().map(|it| self.input(it))),
                    self.result(&it.result)
                )
            }
            Type::Proto => format!("Any{}", self.type_argument(self.program.proto_argument.as_ref())),
            Type::Parameter => "T".into(),
        }
    }

    fn type_argument(self, argument: Option<&Type>) -> String {
        argument.map(|it| format!("[{}]", self.ty(it))).unwrap_or_default()
    }

    fn input(self, input: &Input) -> String {
        let mark = if input.is_pointer { "*" } else { "&" };
        format!("{}{}", if input.lent { mark } else { "" }, self.ty(&input.ty))
    }

    fn result(self, ty: &Type) -> String {
        if *ty == Type::Void { String::new() } else { format!(" -> {}", self.ty(ty)) }
    }

    fn attribute(self, name: Name) -> &'static str {
        if self.program.is_marked(name) { "[[resource]]\n" } else { "" }
    }

    fn structure(self, it: &Struct) -> String {
        let field = |field: &Field| {
            let default = field.default.map(|number| format!(" = {number}")).unwrap_or_default();
            format!("{}: {}{default}", field.name, self.ty(&field.ty))
        };
        format!(
            "{}struct {}{} {{ {} }}",
            self.attribute(it.name),
            it.name,
            type_parameters(it.is_generic),
            commas(it.fields.iter().map(field))
        )
    }

    fn enumeration(self, it: &Enum) -> String {
        let variants = it
            .variants
            .iter()
            .map(|(name, parts)| variant(name, &it.labels, parts.iter().map(|it| self.ty(it))));
        format!(
            "{}enum {}{} {{ {} }}",
            self.attribute(it.name),
            it.name,
            type_parameters(it.is_generic),
            commas(variants)
        )
    }

    fn proto(self) -> String {
        let argument = self.program.proto_argument.as_ref();
        let methods = self.program.proto.iter().map(|(name, it)| {
            let mut it = it.clone();
            let types = it.inputs.iter_mut().map(|it| &mut it.ty).chain([&mut it.result]);
            types.filter(|ty| Some(&**ty) == argument).for_each(|ty| *ty = Type::Parameter);
            let inputs =
                it.inputs[1..].iter().zip('a'..).map(|(it, name)| format!("{name}: {}", self.input(it)));
            let keyword = if it.inputs[0].lent { "var func" } else { "func" };
            format!("  {keyword} {name}({}){}\n", commas(inputs), self.result(&it.result))
        });
        format!("proto Any{} {{\n{}}}", type_parameters(argument.is_some()), methods.collect::<String>())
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
            Form::Plain => format!("func {}", path(it, "")),
            Form::Generic => format!("func {}", path(it, "[T: Eq]")),
            Form::Method if it.name == NEGATION => format!("func ({}) -", self.receiver(it)),
            Form::Method => format!("func ({}) {}", self.receiver(it), it.name),
            Form::Literal => "func".into(),
            Form::Bare => {
                let parameters = commas(it.parameters.iter().map(|it| it.name.into()));
                return format!("func({parameters}) {}", self.body(it));
            }
        };
        let parameters =
            it.parameters.iter().zip(&it.signature.inputs).skip((it.form == Form::Method).into());
        let parameters = commas(parameters.map(|(it, input)| format!("{}: {}", it.name, self.input(input))));
        format!("{head}({parameters}){} {}", self.result(&it.signature.result), self.body(it))
    }

    /// `= value`, for most bodies that allow it.
    fn body(self, function: &Function) -> String {
        let [stmt] = &function.body[..] else { return self.block(&function.body) };
        let value = match (&stmt.action, &stmt.operands[..]) {
            _ if stmt.id % 4 == 3 => None,
            (Action::Return, [value]) => Some(value),
            (Action::Evaluate, [call]) if matches!(call.kind, Kind::Call(_) | Kind::Format(_)) => Some(call),
            _ => None,
        };
        match value.map(|it| Text { id: stmt.id, ..self }.expr(it)) {
            None => self.block(&function.body),
            Some(value) if stmt.id == 0 => format!("= {value}"),
            Some(value) => {
                format!("= // {}\n{}{value} // {}\n", self.id, "  ".repeat(self.depth + 1), stmt.id)
            }
        }
    }

    /// What every instance is to print and compare through has no bound.
    fn receiver(self, method: &Function) -> String {
        let owner = self.ty(&method.parameters[0].ty);
        if ["to_str", "==", "<", "hash"].contains(&method.name) {
            owner
        } else {
            owner.replace("[T]", "[T: Eq]")
        }
    }

    fn declare(self, variable: &Variable, annotated: bool, value: Option<String>) -> String {
        let keyword = if variable.changeable && !variable.is_pointer() { "var" } else { "let" };
        let mark = if variable.is_pointer() { "*" } else { "" };
        let ty = if annotated { format!(": {mark}{}", self.ty(&variable.ty)) } else { String::new() };
        let value = value.map(|value| format!(" = {value}")).unwrap_or_default();
        format!("{keyword} {}{ty}{value}", variable.name)
    }
}
