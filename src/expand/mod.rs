//! Macros. Expanding one copies no tree and adds no symbol: the checker walks the macro's own syntax, and where it
//! meets a parameter it walks the argument. Every name in both was resolved where it was written.
//!
//! What this layer keeps is the *context* of that walk: which use of which macro the code at hand belongs to. It must
//! not know about types.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use crate::diagnostic::{Code, Diagnostic};
use crate::source::{Arena, FileId, Id, Run, Span};
use crate::symbols::{NodeId, SymbolId, SymbolTable, SymbolTableFactory};
use crate::syntax::Parsed;
use crate::syntax::ast::{ExprId, ItemKind};

pub const MAX_DEPTH: u32 = 64;
const MAX_NODES: u32 = 1_000_000;
/// What all uses together may expand to, and how much more for each byte of the source.
const MAX_TOTAL: usize = 10_000_000;
const TOTAL_PER_BYTE: usize = 10;

/// The use of a macro in whose definition some code was written, or `None` for code outside any macro.
pub type Context = Option<Id<Use>>;

/// What the macro register holds.
#[derive(Clone, Copy, Debug)]
pub struct MacroData {
    pub param_count: u32,
    pub file: FileId,
    pub body: ExprId,
}

pub type Macros = SymbolTable<Option<MacroData>>;

pub fn macro_register(nodes: &SymbolTable<NodeId>, parsed: &Parsed) -> Macros {
    SymbolTableFactory::new(nodes).derive(|_, node| match node {
        NodeId::Item(item) if let ItemKind::Macro { params, body } = &parsed[item].kind => {
            Some(MacroData { param_count: params.len() as u32, file: item.file, body: *body })
        }
        _ => None,
    })
}

/// How many nodes the uses of macros may still expand to, in all bodies together.
#[derive(Debug)]
pub struct Budget {
    limit: usize,
    spent: AtomicUsize,
    is_reported: AtomicBool,
}

impl Budget {
    pub fn new(parsed: &Parsed) -> Budget {
        let limit = MAX_TOTAL + TOTAL_PER_BYTE * parsed.sources.end() as usize;
        Budget { limit, spent: AtomicUsize::new(0), is_reported: AtomicBool::new(false) }
    }

    pub fn is_overdrawn(&self) -> bool {
        self.spent.load(Relaxed) > self.limit
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Use {
    pub symbol: SymbolId,
    /// Where the macro was written.
    pub file: FileId,
    pub span: Span,
    /// Where the use, and so its arguments, were written.
    pub caller: Context,
    pub args: Run<ExprId>,
    depth: u32,
}

#[derive(Debug)]
pub struct Expander<'a> {
    pub macros: &'a Macros,
    pub context: Context,
    uses: Arena<Use>,
    /// The uses that are being walked, outermost first.
    open: Vec<Id<Use>>,
    nodes: u32,
    budget: &'a Budget,
    /// What was left of it when the outermost use began.
    left: usize,
    /// A limit was passed, so the rest of the outermost use is skipped.
    abandoned: bool,
}

/// Why a piece of an expansion is not walked.
pub enum Stop {
    Report(Diagnostic),
    Reported,
}

impl<'a> Expander<'a> {
    pub fn new(macros: &'a Macros, budget: &'a Budget) -> Self {
        let (uses, open) = Default::default();
        Expander { macros, context: None, uses, open, nodes: 0, budget, left: 0, abandoned: false }
    }

    /// Starts on a use of the macro `symbol`, and gives the syntax to walk until [`Expander::leave`].
    pub fn enter(
        &mut self,
        symbol: SymbolId,
        data: MacroData,
        args: Run<ExprId>,
        span: Span,
    ) -> Result<ExprId, Stop> {
        if self.open.is_empty() {
            self.left = self.budget.limit.saturating_sub(self.budget.spent.load(Relaxed));
            if self.budget.is_reported.load(Relaxed) {
                return Err(Stop::Reported);
            }
        }
        self.count_node()?;
        if args.len() != data.param_count as usize {
            return Err(Stop::Report(wrong_argument_count(
                data,
                args.len(),
                span,
                self.macros.tree[symbol].span,
            )));
        }
        let depth = self.context.map_or(0, |caller| self.uses[caller].depth) + 1;
        if depth > MAX_DEPTH {
            return Err(self.abandon(nested_too_deeply(span)));
        }
        let used = self.uses.alloc(Use { symbol, file: data.file, span, caller: self.context, args, depth });
        self.open.push(used);
        self.context = Some(used);
        Ok(data.body)
    }

    pub fn leave(&mut self) {
        self.context = self.open.pop().and_then(|used| self.uses[used].caller);
        if self.open.is_empty() {
            self.budget.spent.fetch_add(self.nodes as usize, Relaxed);
            (self.nodes, self.abandoned) = (0, false);
        }
    }

    #[inline]
    pub fn is_expanding(&self) -> bool {
        !self.open.is_empty()
    }

    /// Counts one expression or statement against the limits of the outermost use and of the program.
    pub fn count_node(&mut self) -> Result<(), Stop> {
        if self.abandoned {
            return Err(Stop::Reported);
        }
        self.nodes += 1;
        match self.open.first() {
            Some(&outermost) if self.nodes > MAX_NODES => {
                Err(self.abandon(too_large(self.uses[outermost].span)))
            }
            Some(&outermost) if self.nodes as usize > self.left => {
                self.budget.is_reported.store(true, Relaxed);
                Err(self.abandon(too_large_together(self.uses[outermost].span)))
            }
            _ => Ok(()),
        }
    }

    pub fn abandon(&mut self, reason: Diagnostic) -> Stop {
        self.abandoned = true;
        Stop::Report(reason)
    }

    /// What is found wrong in an abandoned expansion comes of its missing parts.
    pub fn is_abandoned(&self) -> bool {
        self.abandoned
    }

    pub fn get(&self, used: Id<Use>) -> &Use {
        &self.uses[used]
    }

    /// The uses that lead to the code at hand, innermost first.
    pub fn chain(&self) -> impl Iterator<Item = Id<Use>> {
        std::iter::successors(self.context, |&used| self.uses[used].caller)
    }
}

fn wrong_argument_count(data: MacroData, given: usize, span: Span, declared: Span) -> Diagnostic {
    let wanted = crate::diagnostic::count(data.param_count as usize, "argument");
    Diagnostic::new(Code::WrongArgumentCount, format!("this macro takes {wanted}, but is given {given}"))
        .label(span, format!("expected {wanted}"))
        .label(declared, "the macro is declared here")
}

fn nested_too_deeply(span: Span) -> Diagnostic {
    Diagnostic::new(Code::RunawayMacro, format!("macro expansions nest more than {MAX_DEPTH} deep"))
        .label(span, "this use passes the limit")
        .help("expansion does not look at conditions, so a macro that uses itself never ends; use a function")
}

fn too_large(span: Span) -> Diagnostic {
    Diagnostic::new(Code::RunawayMacro, "one use of a macro expands to more than a million nodes")
        .label(span, "this use passes the limit")
        .help("an argument is put in wherever its parameter stands; give it a name with `let`, or use a function")
}

fn too_large_together(span: Span) -> Diagnostic {
    Diagnostic::new(Code::RunawayMacro, "the uses of macros together expand to more than ten million nodes")
        .label(span, "this use passes the limit")
        .help("put what is expanded again and again into a function")
}
