//! The checker: it fills the semantic register and turns each body into checked code.
//!
//! Items come first ([`items`]), each worked out when something first needs it, so that their order does not matter.
//! Then come the bodies ([`code`]), and last the rules that need to know all calls ([`flow`]). A mistake gives the
//! error type, which fits everywhere and so causes no further errors. This layer must not know about any back end.

mod code;
mod errors;
pub mod flow;
mod items;

use rustc_hash::{FxHashMap, FxHashSet};

use self::code::{Frame, Link, NamedConstant, Pending};
pub use self::items::derive_model;
use self::items::{Deferred, Progress};
use crate::diagnostic::Diagnostic;
use crate::expand::{Context, Expander, Stop};
use crate::source::{Arena, Id, Span, Table};
use crate::symbols::{NodeId, SymbolId, SymbolRegister, SymbolTable, SymbolTableFactory, Symbols};
use crate::syntax::ast::{Ast, IdentId, StringLiteral};
use crate::syntax::{ModuleId, Parsed};
use crate::types::body::{Body, Expr, Local, LocalId};
use crate::types::{Checked, Conformance, Model, Type, TypeId};

/// Which bodies of the library to check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Used,
    WholeLibrary,
}

pub fn check(parsed: &Parsed, symbols: Symbols, reach: Reach) -> (Checked, Vec<Diagnostic>) {
    let Symbols { nodes, meanings, restatements, format_faults } = symbols;
    let mut checker = Checker::new(parsed, &nodes, &meanings, format_faults);
    checker.declare_types();
    checker.declare_functions();
    checker.check_bodies(reach);
    checker.check_item_rules(&restatements);
    let (main, docs) = (checker.find_main(), checker.collect_docs());

    // The braces drop the rest at once: this is where memory peaks.
    let Checker { model, members, missing_members, bodies, libraries, conformances, mut diagnostics, .. } =
        { checker };
    let initialisers = Vec::new();
    let mut checked = Checked {
        model,
        nodes,
        meanings,
        members,
        missing_members,
        bodies,
        initialisers,
        main,
        docs,
        libraries,
    };
    flow::analyse(&mut checked, parsed, &conformances, &mut diagnostics);
    (checked, diagnostics)
}

struct Checker<'a> {
    parsed: &'a Parsed,
    ast: &'a Ast,
    nodes: &'a SymbolTable<NodeId>,
    meanings: &'a [Option<SymbolId>],
    format_faults: FxHashMap<Id<StringLiteral>, Vec<Diagnostic>>,

    model: Model,
    bodies: SymbolRegister<Option<Box<Body>>>,
    members: Vec<(IdentId, SymbolId)>,
    missing_members: Vec<(IdentId, TypeId)>,
    libraries: Vec<String>,
    conformances: Vec<Conformance>,
    diagnostics: Vec<Diagnostic>,

    progress: SymbolRegister<Progress>,
    /// The items that are being worked out, each needed by the one before it.
    in_progress: Vec<SymbolId>,
    /// Questions about types that wait until all types are declared. `None` once they are.
    deferred: Option<Vec<Deferred>>,
    /// Functions whose bodies are yet to be checked.
    queue: Vec<SymbolId>,
    conforming: FxHashSet<(TypeId, SymbolId)>,
    constants: FxHashMap<(Context, SymbolId), NamedConstant>,
    pending: Arena<Pending>,
    /// What is left of the chains of operators that are being checked.
    spine: Vec<Link>,

    expander: Expander,
    /// The module of the item at hand.
    module: ModuleId,
    frame: Frame,
    /// Room that earlier functions have grown.
    spare_tables: (Table<Expr>, Table<Local>),
    /// The id that each local has in its body. Those that macros declare are in the frame.
    slots: SymbolRegister<Option<LocalId>>,
}

impl<'a> Checker<'a> {
    fn new(
        parsed: &'a Parsed,
        nodes: &'a SymbolTable<NodeId>,
        meanings: &'a [Option<SymbolId>],
        format_faults: FxHashMap<Id<StringLiteral>, Vec<Diagnostic>>,
    ) -> Self {
        let factory = SymbolTableFactory::new(nodes);
        Checker {
            parsed,
            ast: &parsed.ast,
            nodes,
            meanings,
            format_faults,
            model: derive_model(parsed, nodes, meanings),
            bodies: factory.derive(|_, _| None).register,
            members: Vec::new(),
            missing_members: Vec::new(),
            libraries: Vec::new(),
            conformances: Vec::new(),
            diagnostics: Vec::new(),
            progress: factory.derive(|_, _| Progress::Waiting).register,
            in_progress: Vec::new(),
            deferred: Some(Vec::new()),
            queue: Vec::new(),
            conforming: FxHashSet::default(),
            constants: FxHashMap::default(),
            pending: Arena::new(),
            spine: Vec::new(),
            expander: Expander::new(nodes, &parsed.ast),
            module: ModuleId::new(0),
            frame: Frame::default(),
            spare_tables: Default::default(),
            slots: factory.derive(|_, _| None).register,
        }
    }

    #[cold]
    fn report(&mut self, diagnostic: Diagnostic) {
        if self.expander.is_abandoned() {
            self.frame.body.has_errors = true;
        } else {
            self.stop(Stop::Report(diagnostic));
        }
    }

    #[cold]
    fn stop(&mut self, stop: Stop) {
        let Stop::Report(diagnostic) = stop else { return };
        self.frame.body.has_errors |= diagnostic.is_error();
        let cause = diagnostic.span();
        let uses = self.expander.chain().map(|used| self.expander.get(used).span);
        self.diagnostics.push(diagnostic.in_macros(uses.filter(|&span| Some(span) != cause)));
    }

    #[inline]
    fn meaning(&self, ident: IdentId) -> Option<SymbolId> {
        self.meanings[ident.index()]
    }

    #[inline]
    fn kind_of(&self, ty: TypeId) -> Type {
        self.model.types.get(ty)
    }

    fn intern(&self, ty: Type) -> TypeId {
        self.model.types.intern(ty)
    }

    fn is_error(&self, ty: TypeId) -> bool {
        self.model.types.has_error(ty)
    }

    fn show(&self, ty: TypeId) -> String {
        self.model.show(ty, &self.parsed.names)
    }

    fn spelling(&self, ident: IdentId) -> &'a str {
        &self.parsed.names[self.ast[ident].name]
    }

    fn name_of(&self, symbol: SymbolId) -> &'a str {
        &self.parsed.names[self.nodes.tree[symbol].name]
    }

    fn declared_at(&self, symbol: SymbolId) -> Span {
        self.nodes.tree[symbol].span
    }

    /// The module in which the code at hand was written, which inside a macro is the macro's.
    fn written_in(&self) -> ModuleId {
        self.expander
            .context
            .map_or(self.module, |used| self.model.symbols[self.expander.get(used).symbol].module)
    }

    fn in_library(&self) -> bool {
        self.parsed.modules[self.written_in()].built_in
    }
}
