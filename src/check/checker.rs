//! The state of checking all items, or one body, and the small questions that every rule asks.

use std::ops::Deref;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashSet;

use super::Items;
use super::code::{Constants, Frame, Link};
use super::items::Declaring;
use crate::diagnostic::{Diagnostic, Suggestions};
use crate::expand::{Budget, Context, Expander, Stop};
use crate::source::{FileId, Span};
use crate::symbols::{Branch, NodeId, Resolution, SymbolId, SymbolTable, SymbolTree};
use crate::syntax::ast::{Ast, IdentId};
use crate::syntax::{Module, ModuleId, Parsed, ParsedBody};
use crate::types::body::{Body, LocalId};
use crate::types::{Conformance, Model, SymbolKind, Type, TypeId};

pub(super) struct Checker<'a> {
    pub shared: Shared<'a>,
    pub parsed: &'a Parsed,
    pub model: Access<'a>,
    /// A deferred body, if that is what is being checked.
    pub own: Option<(&'a ParsedBody, &'a Branch)>,
    pub found: Findings,

    /// The module and the syntax of the item at hand.
    pub module: ModuleId,
    pub home: Syntax<'a>,
    /// The syntax at hand, which inside a macro is that of the macro's file. `ast` is short for its tree.
    pub syntax: Syntax<'a>,
    pub ast: &'a Ast,
    pub expander: Expander<'a>,

    /// Empty once the items are frozen.
    pub declaring: Declaring,
    pub conforming: FxHashSet<(TypeId, TypeId)>,
    pub constants: Constants,
    /// What is left of the chains of operators that are being checked.
    pub spine: Vec<Link>,
    pub frame: Frame,
    /// By symbol: the id that each local has in its body. Those that macros declare are in the frame.
    pub slots: Vec<Option<LocalId>>,
}

/// What all threads read.
#[derive(Clone, Copy)]
pub(super) struct Shared<'a> {
    pub parsed: &'a Parsed,
    pub nodes: &'a SymbolTable<NodeId>,
    pub resolution: &'a Resolution,
    pub items: &'a Items,
    pub budget: &'a Budget,
    pub suggestions: &'a Suggestions,
}

/// The items change the model; a body can only read it.
pub(super) enum Access<'a> {
    Open(&'a mut Model),
    Frozen(&'a Model),
}

/// A syntax tree, and what its names mean.
#[derive(Clone, Copy)]
pub(super) struct Syntax<'a> {
    pub ast: &'a Ast,
    pub meanings: &'a [Option<SymbolId>],
    /// Missing for a deferred body.
    pub file: Option<FileId>,
}

/// All that checking gives, beside the code of a function.
#[derive(Default)]
pub(super) struct Findings {
    pub syntax: Vec<Diagnostic>,
    pub damaged: Vec<Span>,
    pub diagnostics: Vec<Diagnostic>,
    pub conformances: Vec<Conformance>,
    /// The code of constants, and of globals that have the type of their initialiser.
    pub values: Vec<(SymbolId, Box<Body>)>,
    /// The rest is for tools, and is left out for a deferred body. A local comes with whether it is a place.
    pub locals: Vec<(SymbolId, TypeId, bool)>,
    pub members: Vec<(Span, SymbolId)>,
    pub missing_members: Vec<(Span, TypeId)>,
}

/// The local that each symbol stands for. One table serves all the bodies that a thread checks.
pub(super) type Slots = Vec<Option<LocalId>>;

impl Findings {
    pub fn is_empty(&self) -> bool {
        let for_tools = self.locals.len() + self.members.len() + self.missing_members.len();
        self.syntax.len() + self.diagnostics.len() + self.conformances.len() + self.values.len() + for_tools
            == 0
    }
}

impl Deref for Access<'_> {
    type Target = Model;

    #[inline]
    fn deref(&self) -> &Model {
        match self {
            Access::Open(model) => model,
            Access::Frozen(model) => model,
        }
    }
}

impl Access<'_> {
    pub fn open(&mut self) -> &mut Model {
        match self {
            Access::Open(model) => model,
            Access::Frozen(_) => unreachable!("a body changes no item"),
        }
    }
}

impl<'a> Shared<'a> {
    pub fn syntax_of(self, file: FileId) -> Syntax<'a> {
        Syntax {
            ast: self.parsed.ast(file),
            meanings: &self.resolution.meanings[file.index()],
            file: Some(file),
        }
    }
}

impl<'a> Checker<'a> {
    pub fn new(shared: Shared<'a>, model: Access<'a>, own: Option<(&'a ParsedBody, &'a Branch)>) -> Self {
        let home = shared.syntax_of(shared.parsed.modules[Module::PRELUDE].file);
        Checker {
            shared,
            parsed: shared.parsed,
            model,
            own,
            found: Findings::default(),
            module: Module::PRELUDE,
            home,
            syntax: home,
            ast: home.ast,
            expander: Expander::new(&shared.items.macros, shared.budget),
            declaring: Declaring::default(),
            conforming: FxHashSet::default(),
            constants: Constants::default(),
            spine: Vec::new(),
            frame: Frame::default(),
            slots: Vec::new(),
        }
    }

    #[cold]
    pub fn report(&mut self, diagnostic: Diagnostic) {
        if self.expander.is_abandoned() {
            self.frame.body.has_errors = true;
        } else {
            self.stop(Stop::Report(diagnostic));
        }
    }

    #[cold]
    pub fn stop(&mut self, stop: Stop) {
        let Stop::Report(diagnostic) = stop else { return };
        self.frame.body.has_errors |= diagnostic.is_error();
        let cause = diagnostic.span();
        let uses = self.expander.chain().map(|used| self.expander.get(used).span);
        self.found.diagnostics.push(diagnostic.in_macros(uses.filter(|&span| Some(span) != cause)));
    }

    /// Sees to it that the code of `symbol` is checked, if it is the library's.
    pub fn reach(&self, symbol: SymbolId) {
        let wanted = &self.shared.items.wanted[symbol];
        // Only reading leaves the cache line with every core.
        if !wanted.load(Relaxed) {
            wanted.store(true, Relaxed);
        }
    }

    /// Goes on with the code of an item or member, outside any macro.
    pub fn turn_to(&mut self, symbol: SymbolId) {
        if let NodeId::Item(item) | NodeId::Member(item, _) = self.node(symbol) {
            (self.module, self.home) = (self.model.symbols[symbol].module, self.shared.syntax_of(item.file));
            self.set_context(None);
        }
    }

    /// Runs `work` as [`Checker::turn_to`] would, and then comes back.
    pub fn visiting<T>(&mut self, symbol: SymbolId, work: impl FnOnce(&mut Self) -> T) -> T {
        let (module, home, context) = (self.module, self.home, self.expander.context);
        self.turn_to(symbol);
        let result = work(self);
        (self.module, self.home) = (module, home);
        self.set_context(context);
        result
    }

    pub fn syntax_in(&self, context: Context) -> Syntax<'a> {
        context.map_or(self.home, |used| self.shared.syntax_of(self.expander.get(used).file))
    }

    pub fn set_context(&mut self, context: Context) {
        self.expander.context = context;
        self.set_syntax(self.syntax_in(context));
    }

    /// Gives the syntax that was at hand.
    pub fn set_syntax(&mut self, syntax: Syntax<'a>) -> Syntax<'a> {
        self.ast = syntax.ast;
        std::mem::replace(&mut self.syntax, syntax)
    }

    #[inline]
    pub fn meaning(&self, ident: IdentId) -> Option<SymbolId> {
        self.syntax.meanings[ident.index()]
    }

    /// The shared tree, as the body at hand sees it.
    pub fn tree(&self) -> &'a SymbolTree {
        self.own.map_or(&self.shared.nodes.tree, |(_, branch)| &branch.tree)
    }

    pub fn node(&self, symbol: SymbolId) -> NodeId {
        let trunk = &self.shared.nodes.register;
        match self.own {
            Some((_, branch)) if symbol.index() >= trunk.count() => {
                branch.nodes[symbol.index() - trunk.count()]
            }
            _ => trunk[symbol],
        }
    }

    /// What `symbol` is. Unlike the semantic register, this knows the symbols of a branch too.
    pub fn symbol_kind(&self, symbol: SymbolId) -> SymbolKind {
        match self.model.symbols.register.get(symbol) {
            Some(data) => data.kind,
            None if matches!(self.node(symbol), NodeId::Param(_)) => SymbolKind::Param,
            None => SymbolKind::Local,
        }
    }

    #[inline]
    pub fn kind_of(&self, ty: TypeId) -> Type {
        self.model.types.get(ty)
    }

    pub fn intern(&self, ty: Type) -> TypeId {
        self.model.types.intern(ty)
    }

    pub fn is_error(&self, ty: TypeId) -> bool {
        self.model.types.has_error(ty)
    }

    pub fn show(&self, ty: TypeId) -> String {
        self.model.show(ty, &self.parsed.names)
    }

    pub fn spelling(&self, ident: IdentId) -> &'a str {
        &self.parsed.names[self.ast[ident].name]
    }

    pub fn name_of(&self, symbol: SymbolId) -> &'a str {
        &self.parsed.names[self.tree()[symbol].name]
    }

    pub fn declared_at(&self, symbol: SymbolId) -> Span {
        self.tree()[symbol].span
    }

    /// The module in which the code at hand was written, which inside a macro is the macro's.
    pub fn written_in(&self) -> ModuleId {
        self.expander
            .context
            .map_or(self.module, |used| self.model.symbols[self.expander.get(used).symbol].module)
    }

    pub fn in_library(&self) -> bool {
        self.parsed.modules[self.written_in()].built_in
    }
}
