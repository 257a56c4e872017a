//! Prototypes, definitions, and the names of locals.

use rustc_hash::FxHashMap;

use super::emitter::Emitter;
use super::flow::Enclosing;
use crate::mir::{Body, Function, FunctionId, Label, LocalId, Passing, Site};
use crate::source::Name;
use crate::types::Linkage;

/// What is known of the function being written. Its buffers serve one function after another.
#[derive(Default)]
pub struct Frame {
    pub id: Option<FunctionId>,
    pub takes_site: bool,
    pub enclosing: Vec<Enclosing>,
    /// How many labels have been written.
    pub labels: u32,
    /// The loops that a `continue` names, and whether one does so from within another loop.
    pub continues: FxHashMap<Label, bool>,
    /// In a debug build, the locals since the last statement that could not have their own names, with those.
    pub renamed: Vec<(LocalId, Name)>,
    pub names: Vec<Option<Name>>,
    in_view: Vec<Name>,
}

/// Whether the generated code gives it a body.
pub fn has_definition(function: &Function) -> bool {
    !matches!(function.linkage, Linkage::C { .. } | Linkage::Runtime(_))
}

impl<'p> Emitter<'p> {
    /// A definition keeps the linkage that its prototype gave it.
    pub fn prototype(&mut self, id: FunctionId, is_static: bool) {
        self.enter(Some(self.names.homes[id.index()]));
        self.begin_function(id, &self.program[id].body);
        self.signature(id, is_static);
        if let Linkage::C { name, .. } = &self.program[id].linkage {
            self.symbol(name);
        }
        self.put(";");
        self.leave_scope(0);
    }

    pub fn define_function(&mut self, id: FunctionId, body: &'p Body) {
        if has_definition(&self.program[id]) {
            self.enter_function(id);
            self.definition(id, body);
        }
    }

    /// Writes what depends on the text above the definition.
    pub fn enter_function(&mut self, id: FunctionId) {
        self.enter(Some(self.names.homes[id.index()]));
        self.blank_line();
        self.use_file_of(self.program[id].site);
    }

    pub fn definition(&mut self, id: FunctionId, body: &'p Body) {
        let function = &self.program[id];
        if function.site == Site::CALLER {
            self.end_line_directives();
        }
        let start = self.out.len();
        self.begin_function(id, body);
        for (_, local) in body.locals.iter().filter(|(_, local)| !local.temporary) {
            let name = self.identifiers.legal(local.name);
            self.identifiers.claim(name);
        }
        self.begin_line_directives(function.site);
        self.find_continues(&body.block, None);
        self.signature(id, !self.plan.is_split);
        self.braces(|this| match function.linkage {
            Linkage::Cpp { .. } => this.call_shim(id),
            Linkage::Imported { .. } => this.call_use(id),
            Linkage::Host { method, may_reenter } => this.call_host(id, method, may_reenter),
            _ => {
                if function.may_recur_for_ever {
                    this.barrier();
                }
                if this.may_have_large_frame() {
                    this.probed_body(id);
                } else {
                    this.function_body(&this.body.block);
                }
                // g++ gives the line of the closing brace to some code in the middle, where a breakpoint would stop.
                body.end.into_iter().for_each(|end| this.show(end));
            }
        });
        self.shown_site = None;
        self.leave_scope(0);
        self.caller_label(id);
        if !self.tables.0.is_empty() {
            self.out.insert_str(start, &std::mem::take(&mut self.tables).0);
        }
    }

    fn probed_body(&mut self, id: FunctionId) {
        let function = &self.program[id];
        let captures = self.capture(|this| {
            for param in function.params() {
                if this.body[param].passing == Passing::Value && this.is_scalar(this.body[param].ty) {
                    this.put(", ");
                    this.local(param);
                }
            }
        });
        self.in_probed_frame(function.result, self.bytes_below_frame(), &captures, |this| {
            this.function_body(&this.body.block)
        });
    }

    pub fn begin_function(&mut self, id: FunctionId, body: &'p Body) {
        let function = &self.program[id];
        self.body = body;
        self.identifiers.begin_scope();
        (self.frame.id, self.frame.takes_site, self.frame.labels) = (Some(id), function.takes_site, 0);
        self.frame.continues.clear();
        self.frame.names.clear();
        self.frame.names.resize(body.locals.len(), None);
    }

    fn signature(&mut self, id: FunctionId, is_static: bool) {
        let function = &self.program[id];
        self.line(match function.linkage {
            Linkage::C { .. } => "",
            _ if !is_static => "",
            _ if self.program.main == Some(id) => "CROW_MAIN static ",
            _ if self.drops_cpp_object(id) => "[[gnu::always_inline]] static inline ",
            _ if function.stays_apart => "CROW_APART static ",
            _ if function.inline_hint || function.generated => "static inline ",
            _ => "static ",
        });
        self.result_type(function.result);
        self.put(" ");
        self.name(self.names.functions[id.index()]);
        self.parameters(id);
        self.no_throw();
    }

    pub fn parameters(&mut self, id: FunctionId) {
        let function = &self.program[id];
        self.put("(");
        self.commas(function.params(), |this, param| {
            let name = this.name_local(param);
            this.held_type(this.body[param].ty, this.body[param].passing);
            let is_exclusive = function.has_exclusive_loans && this.body[param].passing != Passing::Value;
            this.put(if is_exclusive { " __restrict " } else { " " });
            this.name(name);
        });
        let more = match function.linkage {
            Linkage::C { variadic: true, .. } => "...",
            _ if function.takes_site => "crow_site crow_caller",
            _ => "",
        };
        if !more.is_empty() && function.param_count != 0 {
            self.put(", ");
        }
        self.put(more);
        self.put(")");
    }

    /// Brings a local into view. It keeps its name unless another in view has that, or, for a temporary, any
    /// local of the source: C++ would let the new one hide the old too early, or where Crow does not.
    pub fn name_local(&mut self, id: LocalId) -> Name {
        let local = &self.body[id];
        let mut name = self.identifiers.legal(local.name);
        if self.options.line_directives && local.temporary {
            name = self.hidden_name(name);
        } else if self.options.line_directives && self.identifiers.hides(name) {
            self.frame.renamed.push((id, name));
        }
        if self.identifiers.hides(name) || (local.temporary && self.identifiers.is_claimed(name)) {
            name = self.identifiers.claim_numbered(name);
        }
        self.identifiers.set_hides(name, true);
        self.frame.in_view.push(name);
        self.frame.names[id.index()] = Some(name);
        name
    }

    #[inline]
    pub fn local(&mut self, id: LocalId) {
        self.name(self.frame.names[id.index()].expect("a local is declared before its use"));
    }

    pub fn is_const_local(&self, id: LocalId) -> bool {
        let local = &self.body[id];
        local.passing == Passing::Lent
            || (local.passing == Passing::Value && !local.changed && !local.escapes)
    }

    /// What to give `leave_scope` to hide the locals that are declared from here on.
    pub fn scope_mark(&self) -> usize {
        self.frame.in_view.len()
    }

    pub fn leave_scope(&mut self, mark: usize) {
        self.frame.renamed.clear();
        for name in self.frame.in_view.drain(mark..) {
            self.identifiers.set_hides(name, false);
        }
    }
}
