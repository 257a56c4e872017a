//! Structs that cross to C by value. Which registers take one differs from target to target, and the IR names none.
//! So the IR passes addresses, as it does between its own functions, and adapters in C++ do the rest.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::mir::{Expr, ExprId, ExprKind, Function, FunctionId, Passing, Program, Ty, TypeDef, TypeKind};
use crate::syntax::Module;
use crate::types::Linkage;

const HEAD: &str = "#define CROW_TEXT(words) #words
#define CROW_C_NAME(prefix, name) __asm__(CROW_TEXT(prefix) name)
";

/// Sends every such call through an adapter, and gives their definitions if there are any.
pub fn adapt(program: &mut Program) -> Option<String> {
    let mut adapters = Adapters { program, defined: FxHashSet::default(), text: String::new(), count: 0 };
    let ids = Vec::from_iter(adapters.program.functions.iter().map(|(id, _)| id));
    let has_callbacks = adapters.program.types.iter().any(|(ty, _)| adapters.head_of_code(ty).is_some());
    if has_callbacks {
        let mut made = FxHashMap::default();
        ids.iter().for_each(|&id| adapters.adapt_addresses(id, &mut made));
    }
    ids.into_iter().for_each(|id| adapters.adapt_function(id));
    (adapters.count > 0).then(|| HEAD.to_owned() + &adapters.text)
}

struct Adapters<'p> {
    program: &'p mut Program,
    /// The structs that have a definition in the text.
    defined: FxHashSet<Ty>,
    text: String,
    count: usize,
}

struct Head {
    params: Vec<(Ty, Passing)>,
    result: Ty,
}

#[derive(PartialEq, Eq, Hash)]
enum Wanted {
    AddressOf(FunctionId),
    CallerOf(Ty),
}

impl Adapters<'_> {
    fn is_struct(&self, ty: Ty) -> bool {
        matches!(self.program[ty].kind, TypeKind::Struct(..))
    }

    fn if_has_struct(&self, params: Vec<(Ty, Passing)>, result: Ty) -> Option<Head> {
        let takes_one = params.iter().any(|&(ty, passing)| passing == Passing::Value && self.is_struct(ty));
        (takes_one || self.is_struct(result)).then_some(Head { params, result })
    }

    fn head_of_code(&self, ty: Ty) -> Option<Head> {
        match &self.program[ty].kind {
            TypeKind::Code(code) if code.foreign => self.if_has_struct(code.params.clone(), code.result),
            _ => None,
        }
    }

    fn adapt_function(&mut self, id: FunctionId) {
        let function = &self.program[id];
        let (Linkage::C { name, .. } | Linkage::DefinedForC(name)) = function.linkage.clone() else { return };
        let Some(head) = self.if_has_struct(function.param_types().collect(), function.result) else {
            return;
        };
        self.program.functions[id].linkage = match function.is_defined() {
            true => Linkage::DefinedForC(self.called_from_c(&head, &name)),
            false => Linkage::C { name: self.calling_c(&head, Some(&name)), variadic: false },
        };
    }

    /// Gives C the address of what it can call, and calls the addresses that C has given.
    fn adapt_addresses(&mut self, id: FunctionId, made: &mut FxHashMap<Wanted, FunctionId>) {
        for at in (0..self.program[id].body.exprs.len()).map(ExprId::new) {
            let Expr { kind, ty, .. } = self.program[id].body[at];
            let (wanted, ty) = match kind {
                ExprKind::Function(target) => (Wanted::AddressOf(target), ty),
                ExprKind::CallCode { code, .. } => {
                    let ty = self.program[id].body[code].ty;
                    (Wanted::CallerOf(ty), ty)
                }
                _ => continue,
            };
            let Some(head) = self.head_of_code(ty) else { continue };
            let callee = *made.entry(wanted).or_insert_with_key(|wanted| self.make(wanted, head));
            let body = &mut self.program.functions[id].body;
            body.exprs[at].kind = match kind {
                ExprKind::CallCode { code, args } => {
                    let args = [&[code], &body[args]].concat();
                    ExprKind::Call { callee, args: body.operands.add(args) }
                }
                _ => ExprKind::Function(callee),
            };
        }
    }

    /// The declaration of a C function.
    fn make(&mut self, wanted: &Wanted, mut head: Head) -> FunctionId {
        let name = match *wanted {
            Wanted::AddressOf(target) => match &mut self.program.functions[target].linkage {
                Linkage::C { name, .. } | Linkage::DefinedForC(name) => name.clone(),
                linkage => {
                    let name = format!("crow_callback_{}", target.index());
                    *linkage = Linkage::DefinedForC(name.clone());
                    name
                }
            },
            Wanted::CallerOf(code) => {
                let name = self.calling_c(&head, None);
                head.params.insert(0, (code, Passing::Value));
                name
            }
        };
        let declared =
            Function::blank(self.program.names.intern(&name), Module::PRELUDE, &head.params, head.result);
        self.program.functions.alloc(Function { linkage: Linkage::C { name, variadic: false }, ..declared })
    }

    /// Defines a function for the IR to call, which calls `symbol` or else the address that it is given first.
    fn calling_c(&mut self, head: &Head, symbol: Option<&str>) -> String {
        let (adapter, own) = self.declare(head, symbol);
        let address = symbol.is_none().then(|| format!("decltype({own})* crow_code"));
        let params = self.ir_params(head, address);
        let arguments = self.arguments(head, "*");
        let call = format!("{}({})", if symbol.is_some() { &own } else { "crow_code" }, arguments.join(", "));
        let (result, action) = match self.is_struct(head.result) {
            true => ("void".to_owned(), "*crow_result ="),
            false => (self.c_type(head.result), "return"),
        };
        _ = writeln!(self.text, "extern \"C\" {result} {adapter}({params}) {{ {action} {call}; }}");
        adapter
    }

    /// Defines `symbol`, which calls a function that the IR is to define.
    fn called_from_c(&mut self, head: &Head, symbol: &str) -> String {
        let (inner, own) = self.declare(head, Some(symbol));
        let (result, params) = (self.c_type(head.result), self.ir_params(head, None));
        let mut arguments = self.arguments(head, "&");
        let (inner_result, body) = if self.is_struct(head.result) {
            arguments.insert(0, "&crow_result".into());
            ("void", format!("{result} crow_result; {inner}({}); return crow_result;", arguments.join(", ")))
        } else {
            (&*result, format!("return {inner}({});", arguments.join(", ")))
        };
        let c_params = self.params(head, "").join(", ");
        _ = writeln!(
            self.text,
            "extern \"C\" {inner_result} {inner}({params});\n{result} {own}({c_params}) {{ {body} }}"
        );
        inner
    }

    /// Declares the function as C has it. Gives a new symbol for the IR's side, and the declared name.
    fn declare(&mut self, head: &Head, symbol: Option<&str>) -> (String, String) {
        self.count += 1;
        let (result, params) = (self.c_type(head.result), self.params(head, "").join(", "));
        let own = format!("crow_as_in_c_{}", self.count);
        let label = symbol.map(|name| format!(" CROW_C_NAME(__USER_LABEL_PREFIX__, \"{name}\")"));
        _ = writeln!(self.text, "{result} {own}({params}){};", label.unwrap_or_default());
        (format!("crow_by_address_{}", self.count), own)
    }

    fn ir_params(&mut self, head: &Head, address: Option<String>) -> String {
        let result = self.is_struct(head.result).then(|| self.c_type(head.result) + "* crow_result");
        Vec::from_iter(result.into_iter().chain(address).chain(self.params(head, "*"))).join(", ")
    }

    /// `mark` follows the type of each struct.
    fn params(&mut self, head: &Head, mark: &str) -> Vec<String> {
        let arguments = self.arguments(head, mark);
        head.params
            .iter()
            .zip(arguments)
            .map(|(&(ty, _), name)| format!("{} {name}", self.c_type(ty)))
            .collect()
    }

    fn arguments(&self, head: &Head, mark: &str) -> Vec<String> {
        let marks = head.params.iter().map(|&(ty, _)| if self.is_struct(ty) { mark } else { "" });
        marks.enumerate().map(|(index, mark)| format!("{mark}crow_{index}")).collect()
    }

    /// One that is passed in the same way. A struct or an array is defined at its first use.
    fn c_type(&mut self, ty: Ty) -> String {
        let name = format!("crow_type_{}", ty.index());
        let parts = match &self.program[ty].kind {
            TypeKind::Void => return "void".into(),
            TypeKind::Bool => return "bool".into(),
            TypeKind::Char => return "unsigned char".into(),
            TypeKind::Float(_) => return if ty == TypeDef::F32 { "float" } else { "double" }.into(),
            &(TypeKind::Int(int) | TypeKind::Enum(_, int, _)) => {
                return format!(
                    "__{}INT{}_TYPE__",
                    if int.min() < 0 { "" } else { "U" },
                    8 * self.program[ty].size
                );
            }
            TypeKind::Struct(_, fields) => Vec::from_iter(fields.iter().map(|field| (field.ty, 1))),
            &TypeKind::Array(element, length) => vec![(element, length)],
            _ => return "void*".into(),
        };
        if self.defined.insert(ty) {
            let field = |(index, (part, count))| format!(" {} crow_{index}[{count}];", self.c_type(part));
            let fields: String = parts.into_iter().enumerate().map(field).collect();
            _ = writeln!(self.text, "struct {name} {{{fields} }};");
        }
        name
    }
}
