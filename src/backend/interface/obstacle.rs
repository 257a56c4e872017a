//! Why an export cannot cross.

use super::crossing::{Describer, is_handle};
use crate::diagnostic::{Code, Diagnostic};
use crate::mir::{Function, Passing, Program};
use crate::source::Name;
use crate::symbols::SymbolId;

/// A name is that of a parameter.
#[derive(Clone, Copy)]
pub enum Obstacle {
    CodeInType,
    CodeInParam(Name),
    CodeInResult,
    /// It would be moved in and back, and a panic between the two would leave the host with emptied handles.
    ChangedResources(Name),
    /// Crow may need its own copy of that storage, and cannot copy the whole.
    StorageBesideResource(Name),
    /// A field or a global that is a resource.
    Uncopied,
    /// It is in the header all the same.
    CppOnly,
}

impl Obstacle {
    pub fn warning(self, program: &Program, symbol: SymbolId) -> Diagnostic {
        const CODE: &str = "holds a function value or a proto that is lent resources in a container";
        const WRAP: &str = "keep it in a private field of an exported struct, which crosses as a handle";
        let of_param = |name: Name, text: &str| format!("its parameter `{}` {text}", &program[name]);
        let (label, help) = match self {
            Obstacle::CodeInType => (
                format!("it {CODE}"),
                "make a field private by starting its name with `_`, and the type crosses as a handle",
            ),
            Obstacle::CodeInParam(name) => (of_param(name, CODE), WRAP),
            Obstacle::CodeInResult => (format!("its result {CODE}"), WRAP),
            Obstacle::ChangedResources(name) => {
                (of_param(name, "lends for change resources that are in no struct or enum of yours"), WRAP)
            }
            Obstacle::StorageBesideResource(name) => (
                of_param(name, "borrows a resource together with a string, a list or a handle"),
                "give the resource a parameter of its own, or put both in a struct",
            ),
            Obstacle::Uncopied => (
                "a host reads it by copying, and a resource cannot be copied".to_owned(),
                "make it private, and export functions that use it",
            ),
            Obstacle::CppOnly => ("it uses a type that only C++ has".to_owned(), WRAP),
        };
        let symbol = &program.nodes.tree[symbol];
        let hosts = match self {
            Obstacle::CppOnly => "every interface but the C++ header",
            _ => "the C++ and Rust interfaces",
        };
        let message = format!("`{}` is left out of {hosts}", &program[symbol.name]);
        Diagnostic::new(Code::CannotCross, message).label(symbol.span, label).help(help)
    }
}

impl Describer<'_> {
    pub fn obstacle(&mut self, function: &Function) -> Option<Obstacle> {
        let in_params = function.params().map(|param| &function.body[param]).find_map(|param| {
            let holds = self.holds(param.ty);
            let is_container = holds.resource
                && !is_handle(self.program, param.ty)
                && self.program[param.ty].imported.is_none();
            match param.passing {
                _ if holds.code => Some(Obstacle::CodeInParam(param.name)),
                Passing::Place if is_container => Some(Obstacle::ChangedResources(param.name)),
                Passing::Lent if is_container && holds.shared_storage => {
                    Some(Obstacle::StorageBesideResource(param.name))
                }
                _ => None,
            }
        });
        in_params.or_else(|| self.holds(function.result).code.then_some(Obstacle::CodeInResult))
    }
}
