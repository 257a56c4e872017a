//! The text of the C++ function for one use, in terms of `cpp-templates/bridge` and `imports.hpp`.

use std::fmt::Write;

use crate::mir::lower::Builder;
use crate::mir::{Function, FunctionId, Passing, Ty};
use crate::syntax::ModuleId;
use crate::types::imported::{CppUse, Form, Gives, Role, fill_operands};
use crate::types::{Layout, Linkage, Model, Type, TypeId};

/// The type by which each place that makes a function pointer has a variable of its own.
const TAG: &str = "crow_Tag";

pub(in crate::mir::lower) type ThunkKey = (u32, String, Vec<(Ty, Passing)>, Ty);

pub(super) struct Thunk<'u> {
    used: &'u CppUse,
    text: String,
    returns: bool,
}

impl<'u> Thunk<'u> {
    pub fn new(used: &'u CppUse) -> Self {
        let mut thunk = Thunk { used, text: String::new(), returns: false };
        if used.forms.iter().any(|form| form.ty.contains(TAG)) {
            thunk.line(format!("struct {TAG};"));
        }
        if used.forms.iter().any(|form| form.role == Role::Punned) {
            thunk.line("CROW_FENCE".to_owned());
        }
        if used.follows_texts {
            thunk.line("CROW_FOLLOW_TEXTS".to_owned());
        }
        if !used.prelude.is_empty() {
            thunk.line(used.prelude.clone());
        }
        thunk
    }

    fn line(&mut self, line: String) {
        _ = writeln!(self.text, "  {line}");
    }

    /// Its value is the parameter `first`, after which come its `hooks`.
    pub fn add_operand(&mut self, form: &Form, position: usize, first: usize, hooks: usize) {
        let with_hook = |text: String, hook: usize| {
            text.replace(&format!("#_{hook}"), &format!("crow_p{}", first + 1 + hook))
        };
        let mut value =
            (0..hooks).rev().fold(form.value.clone(), with_hook).replace('#', &format!("crow_p{first}"));
        if form.role == Role::WrittenBack {
            self.line(format!("auto crow_lent{position} = {value};"));
            value = format!("crow_lent{position}");
        }
        self.line(format!("crow_Id<{}>&& crow_{position} = {value};", form.ty));
    }

    /// A result that is no scalar goes to the address `out`, and the next parameter is the `slot` of an object.
    pub fn set_result(&mut self, model: &Model, ty: TypeId, out: usize, slot: Option<Layout>) {
        let code = fill_operands(&self.used.code, |at| format!("CROW_PASS(crow_{at})"));
        let spelling = model.spelling(ty).unwrap_or_default();
        self.returns = self.used.gives != Gives::Nothing && model.is_scalar(ty);
        match self.used.gives {
            Gives::Nothing => self.line(format!("(void)({code});")),
            Gives::Address => self.line(format!("return (void*)__builtin_addressof({code});")),
            _ if self.returns => self.line(format!("return (crow_Returned)({code});")),
            _ if model.is_object(ty) => {
                self.line(match slot {
                    Some(Layout { size, align }) => {
                        format!(
                            "crow_Room<{spelling}, {size}, {align}> crow_room(crow_at, crow_p{});",
                            out + 1
                        )
                    }
                    None => format!("crow_Room<{spelling}> crow_room(crow_at);"),
                });
                self.line(format!("::new (crow_Spot{{crow_room.address}}) crow_Id<{spelling}>({code});"));
                self.line(format!("crow_room.give_to(crow_p{out});"));
            }
            _ => match model.types.get(ty) {
                Type::Cpp(_) => {
                    self.line(format!("::new (crow_Spot{{crow_p{out}}}) crow_Id<{spelling}>({code});"))
                }
                Type::Array(..) => self.line(format!(
                    "__builtin_memcpy(crow_p{out}, (const void*)({code}), {});",
                    model.layout(ty).size
                )),
                _ => self.line(format!(
                    "{}::write(crow_p{out}, {code}, crow_at);",
                    model.codec(ty).unwrap_or_default()
                )),
            },
        }
    }

    /// An exception is a panic, unless its text is to go to the parameter `caught`, and a flag to the next.
    pub fn finish(self, caught: Option<usize>) -> String {
        let end = caught.map_or_else(
            || "CROW_OR_PANIC".to_owned(),
            |at| {
                format!(
                    "CROW_OR_ERROR(crow_p{at}, crow_p{}, {})",
                    at + 1,
                    if self.returns { "{}" } else { "void()" }
                )
            },
        );
        format!("  CROW_BEGIN\n{}  {end}\n", self.text)
    }
}

impl Builder<'_> {
    pub(super) fn thunk(
        &self,
        used: &CppUse,
        code: String,
        params: &[(Ty, Passing)],
        result: Ty,
    ) -> FunctionId {
        let (module, is_shared) = (used.module, !code.contains(TAG));
        let add = || {
            let home = if module == u32::MAX { self.root_module() } else { ModuleId::new(module as usize) };
            let blank = self.blank(&format!("cpp_{}", used.hint), home, params, result);
            let linkage = Linkage::Imported { module, code: code.clone() };
            self.program.add_function(Function { linkage, takes_site: true, ..blank })
        };
        if is_shared {
            *self.thunks.value((module, code.clone(), params.to_vec(), result), add)
        } else {
            add()
        }
    }
}
