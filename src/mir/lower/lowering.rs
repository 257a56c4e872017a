//! The state of lowering one function: the checked code that is read, and the body that is written.

use std::mem;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Builder;
use super::defer::Scope;
use super::effects::Effects;
use super::escape::{Exposure, exposures};
use super::growing::Definition;
use super::nodes::Node;
use super::numbering::mentions;
use super::order::Pending;
use crate::mir::{
    Block, Body, ExprId, ExprKind, FunctionId, Label, Local, LocalId, Passing, Site, Stmt, StmtKind,
    StmtMaker, Ty, TypeDef,
};
use crate::source::{Id, Name, Names, Pool, arena_of};
use crate::types::body::{self as checked, LocalKind};
use crate::types::{Instance, Model, Ownership, TypeId, Types};

pub(super) struct Lowering<'a, 'm> {
    pub builder: &'a Builder<'m>,
    /// Buffers that this thread's earlier functions have grown.
    spare_drafts: &'a mut Vec<Draft>,
    pub model: &'m Model,
    pub source: Source<'a>,
    pub draft: Draft,
    /// The loops and deferred code around the statement at hand.
    pub scopes: Vec<Scope<'a>>,
    pub function: FunctionId,
    /// Of the nodes that are made next.
    pub site: Site,
}

/// A checked body, with what is particular to one instance of it.
pub(super) struct Source<'a> {
    pub body: &'a checked::Body,
    pub args: &'a [TypeId],
    /// Only a body that has to do with resources has one.
    pub ownership: Option<&'a Ownership>,
    pub unchecked: bool,
    /// Its own positions are of no use to the user, so all of it is blamed on the site at hand.
    pub keeps_site: bool,
    pub bindings: Vec<Option<Binding>>,
    pub exposures: Vec<Exposure>,
    pub macro_uses: FxHashMap<Id<checked::Expansion>, Site>,
    /// Deferred code may be lowered many times, but a function literal in it only once.
    pub closures: FxHashMap<Id<checked::Closure>, (FunctionId, Option<Ty>)>,
    pub shares_deferred_code: Option<bool>,
    /// The C++ objects that are gone before their statement or variable is.
    pub on_stack: FxHashSet<checked::ExprId>,
}

/// What a checked local stands for.
#[derive(Clone, Copy)]
pub(super) enum Binding {
    Local(LocalId),
    /// A place that is repeated at each use: a capture, or a pattern's name in a guard.
    Alias(ExprId),
    /// What this variable points to: a name for a place that may move, or is chosen by a branch.
    Pointer(LocalId),
}

/// A body as it is being written.
#[derive(Default)]
pub(super) struct Draft {
    pub nodes: Vec<Node>,
    /// Each with the effect of reading it.
    pub locals: Vec<(Local, Effects)>,
    pub operands: Pool<ExprId>,
    /// The statements of all open blocks, outermost first.
    pub out: Vec<Stmt>,
    pub stmts: StmtMaker,
    pub pending: Vec<Pending>,
    /// Of the statements that have been emitted since this was last taken.
    pub emitted: Effects,
    /// How many variables the statement at hand has declared that should not outlive it.
    pub held: i32,
    /// The variables for the resources that the open statements have made, whose `Let`s are still to come.
    pub temporaries: Vec<LocalId>,
    /// Those of the statement at hand are dropped in one place after it, and not at each of its exits.
    pub drops_after_statement: bool,
    /// One of them that the names of a `let` are parts of.
    pub outliving: Option<LocalId>,
    pub depth: u32,
    pub labels: u32,
    pub takes_site: bool,
    pub end: Option<Site>,
    /// Where the result waits while shared deferred code runs.
    pub result_slot: Option<LocalId>,
    /// What a `Yield` assigns. Without one it returns.
    pub destination: Option<LocalId>,
    /// The innermost `cpp.try`.
    pub catcher: Option<super::imported::Catcher>,
    pub nesting: Option<super::derive::Nesting>,
    pub tail: Option<super::derive::Tail>,
}

impl<'a> Source<'a> {
    pub fn new(body: &'a checked::Body, args: &'a [TypeId]) -> Source<'a> {
        Source {
            body,
            args,
            ownership: None,
            unchecked: false,
            keeps_site: false,
            bindings: vec![None; body.locals.len()],
            exposures: Vec::new(),
            macro_uses: FxHashMap::default(),
            closures: FxHashMap::default(),
            shares_deferred_code: None,
            on_stack: FxHashSet::default(),
        }
    }
}

impl<'m> Builder<'m> {
    /// Gives a function of the compiler's own the body that `write` emits.
    pub(super) fn define(
        &self,
        drafts: &mut Vec<Draft>,
        function: FunctionId,
        write: impl FnOnce(&mut Lowering<'_, 'm>),
    ) {
        let nothing = checked::Body::default();
        let source = Source::new(&nothing, self.model.types.list(Types::NONE));
        Lowering::new(self, drafts, source, function).write_function(function, write);
    }
}

impl<'a, 'm> Lowering<'a, 'm> {
    fn new(
        builder: &'a Builder<'m>,
        spare_drafts: &'a mut Vec<Draft>,
        source: Source<'a>,
        function: FunctionId,
    ) -> Self {
        let (model, draft) = (builder.model, Draft::default());
        Lowering {
            builder,
            spare_drafts,
            model,
            source,
            draft,
            scopes: Vec::new(),
            function,
            site: Site::CALLER,
        }
    }

    pub fn of_instance(
        builder: &'a Builder<'m>,
        drafts: &'a mut Vec<Draft>,
        id: FunctionId,
        instance: Instance,
        body: &'a checked::Body,
    ) {
        let (model, function) = (builder.model, &builder.program[id]);
        let (in_library, params) = (function.site == Site::CALLER, function.param_count as usize);
        let source = Source {
            unchecked: model.signature(instance.symbol).unchecked,
            keeps_site: in_library,
            ownership: builder.generics.ownership.get(&instance),
            exposures: exposures(model, &builder.program.modules, body, in_library),
            ..Source::new(body, model.types.list(instance.args))
        };
        Lowering::new(builder, drafts, source, id).write_function(id, |this| {
            this.draft.end = body.end.checked_sub(1).filter(|_| !in_library).map(Site::offset);
            this.draft.nodes.reserve(2 * body.exprs.len());
            for index in 0..params {
                this.bind(Id::new(index), LocalId::new(index));
            }
            this.with_taken_params(params, |this| this.statements(&body.block));
        });
    }

    /// Writes the body of `function`, and then goes on with the one that was being written.
    pub fn write_function(&mut self, function: FunctionId, write: impl FnOnce(&mut Self)) {
        let draft = mem::replace(&mut self.draft, self.spare_drafts.pop().unwrap_or_default());
        let outer = (mem::take(&mut self.scopes), self.function, self.site);
        let declared = &self.builder.program[function];
        (self.function, self.site) = (function, declared.site);
        self.draft.locals.extend(declared.params().map(|param| (declared.body[param], Effects::NONE)));
        write(self);
        self.end_function();
        let takes_site = mem::take(&mut self.draft.takes_site);
        let mut body = self.draft.finish();
        self.builder.keep_short_lists_on_the_stack(&mut body);
        let mentions = mentions(&mut body);
        self.builder.program.define(function, Definition { body, takes_site, mentions });
        self.spare_drafts.push(mem::replace(&mut self.draft, draft));
        (self.scopes, self.function, self.site) = outer;
    }

    pub fn result(&self) -> Ty {
        self.builder.program[self.function].result
    }

    /// Names the parameters of a function of the compiler's own, and gives them.
    pub fn params<const N: usize>(&mut self, names: [&str; N]) -> [LocalId; N] {
        std::array::from_fn(|index| {
            self.draft.locals[index].0.name = self.name(names[index]);
            LocalId::new(index)
        })
    }

    pub fn name(&mut self, spelling: &str) -> Name {
        self.builder.program.names.intern(spelling)
    }

    /// `ty` with this instance's type arguments put in.
    #[inline]
    pub fn concrete(&self, ty: TypeId) -> TypeId {
        self.model.types.substitute(ty, self.source.args)
    }

    /// An operator that a proto asks for stays a requirement on a number.
    pub fn instantiate(&self, callee: Instance) -> Instance {
        let of_number =
            || Instance { args: self.model.types.substitute_list(callee.args, self.source.args), ..callee };
        self.model.instantiate(callee, self.source.args).unwrap_or_else(of_number)
    }

    #[inline]
    pub fn type_of(&mut self, expr: checked::ExprId) -> TypeId {
        self.concrete(self.source.body[expr].ty)
    }

    #[inline]
    pub fn lower_type(&mut self, ty: TypeId) -> Ty {
        let ty = self.concrete(ty);
        self.builder.ty(ty)
    }

    pub fn new_local(&mut self, name: Name, ty: Ty, passing: Passing) -> LocalId {
        let local = Local { name, ty, passing, changed: false, escapes: false, temporary: true };
        self.draft.locals.push((local, Effects::NONE));
        LocalId::new(self.draft.locals.len() - 1)
    }

    /// A new local for `source`, whose `Let` is still to come.
    pub fn declare(&mut self, source: checked::LocalId) -> LocalId {
        let declared = self.source.body[source];
        let passing = if declared.kind == LocalKind::Place { Passing::Place } else { Passing::Value };
        let ty = self.lower_type(declared.ty);
        let local = self.new_local(declared.name, ty, passing);
        self.bind(source, local);
        local
    }

    /// Makes `id` stand for the checked local `source`.
    pub fn bind(&mut self, source: checked::LocalId, id: LocalId) {
        let declared = self.source.body[source];
        let is_nameless = declared.name == Names::DISCARD;
        let name = if is_nameless { self.name("value") } else { declared.name };
        let (local, reading) = &mut self.draft.locals[id.index()];
        (local.name, local.temporary) = (name, is_nameless);
        let exposure = self.source.exposures.get(source.index()).copied().unwrap_or_default();
        local.escapes = exposure == Exposure::AddressTaken;
        if !matches!(declared.kind, LocalKind::Let | LocalKind::Bound)
            || self.builder.program[local.ty].is_resource
        {
            *reading = Effects::reading(id);
        }
        if exposure != Exposure::Hidden || (local.passing == Passing::Place && !self.source.keeps_site) {
            *reading |= Effects::READS_MEMORY;
        }
        self.source.bindings[source.index()] = Some(Binding::Local(id));
    }

    pub fn new_label(&mut self) -> Label {
        self.draft.labels += 1;
        Label(self.draft.labels - 1)
    }

    #[inline]
    pub fn emit(&mut self, kind: StmtKind) {
        self.draft.out.push(self.draft.stmts.make(kind, self.site));
    }

    /// Gives `expr` back, having noted that a statement evaluates it.
    #[inline]
    pub fn noted(&mut self, expr: ExprId) -> ExprId {
        self.draft.emitted |= self.effects(expr);
        expr
    }

    /// The statements that `write` emits, and what it returns.
    pub fn capture<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        let start = self.draft.out.len();
        self.draft.depth += 1;
        let result = write(self);
        self.draft.depth -= 1;
        (self.draft.out.split_off(start), result)
    }

    pub fn block(&mut self, write: impl FnOnce(&mut Self)) -> Block {
        self.capture(write).0
    }

    /// C++ compilers allow little more nesting than Crow does, so from here on lowering adds none of its own.
    pub fn is_deep(&self) -> bool {
        self.draft.depth > 12
    }

    pub fn initialise(&mut self, local: LocalId, value: ExprId) {
        let value = match self.draft.locals[local.index()].0.passing {
            Passing::Value => self.owned(value),
            Passing::Place => self.for_change(value),
            Passing::Lent => value,
        };
        self.noted(value);
        self.emit(StmtKind::Let(local, value));
    }

    /// A new variable of the compiler's own.
    pub fn variable(&mut self, name: &str, value: ExprId) -> LocalId {
        let name = self.name(name);
        let local = self.new_local(name, self.ty(value), Passing::Value);
        self.initialise(local, value);
        local
    }

    pub fn assign(&mut self, place: ExprId, value: ExprId) {
        if self.is_resource(place) {
            self.replace_resource(place, value)
        } else {
            self.overwrite(place, value)
        }
    }

    /// Assigns to a place that holds no resource.
    pub fn overwrite(&mut self, place: ExprId, value: ExprId) {
        let (place, value) = (self.for_change(place), self.owned(value));
        let kind = StmtKind::Assign { place: self.noted(place), value: self.noted(value) };
        self.emit(kind);
    }

    pub fn set(&mut self, local: LocalId, value: ExprId) {
        let place = self.local(local);
        self.overwrite(place, value);
    }

    /// Evaluates `value` now, if that can show, and forgets it.
    pub fn discard(&mut self, value: ExprId) {
        if self.effects(value).does_something() {
            self.noted(value);
            self.emit(StmtKind::Eval(value));
        } else if matches!(self.kind(value), ExprKind::Zero) && value.index() + 1 == self.draft.nodes.len() {
            self.draft.nodes.pop();
        }
    }

    /// Lets a call without a result stand where a value is wanted.
    pub fn as_value(&mut self, call: ExprId) -> ExprId {
        self.discard(call);
        self.node(ExprKind::Zero, TypeDef::VOID)
    }
}

impl Draft {
    /// Copies the body out at its exact size, and keeps the buffers for the next.
    fn finish(&mut self) -> Body {
        let locals = arena_of(self.locals.drain(..).map(|(local, _)| local));
        let exprs = arena_of(self.nodes.drain(..).map(|node| node.expr));
        (self.emitted, self.held, self.labels) = (Effects::NONE, 0, 0);
        let (block, stmts) = (self.out.split_off(0), mem::take(&mut self.stmts));
        Body { locals, exprs, operands: self.operands.take_exact(), block, stmts, end: self.end.take() }
    }
}
