//! Macros. Expanding one copies no tree and adds no symbol: the checker walks the macro's own syntax, and where it
//! meets a parameter it walks the argument. Every name in both was resolved where it was written.
//!
//! What this layer keeps is the *context* of that walk: which use of which macro the code at hand belongs to. It must
//! not know about types.

use crate::diagnostic::{Code, Diagnostic};
use crate::source::{Arena, Id, Run, Span};
use crate::symbols::{NodeId, SymbolId, SymbolTable, SymbolTableFactory};
use crate::syntax::ast::{Ast, ExprId, ItemKind};

const MAX_DEPTH: u32 = 64;
const MAX_NODES: u32 = 1_000_000;
/// What all uses together may expand to, and how much more for each expression that was written.
const MAX_TOTAL: usize = 10_000_000;
const TOTAL_PER_EXPR: usize = 20;

/// The use of a macro in whose definition some code was written, or `None` for code outside any macro.
pub type Context = Option<Id<Use>>;

/// What the macro register holds.
#[derive(Clone, Copy, Debug)]
pub struct MacroData {
    pub param_count: u32,
    pub body: ExprId,
}

#[derive(Clone, Copy, Debug)]
pub struct Use {
    pub symbol: SymbolId,
    pub span: Span,
    /// Where the use, and so its arguments, were written.
    pub caller: Context,
    args: Run<ExprId>,
    depth: u32,
}

#[derive(Debug)]
pub struct Expander {
    pub macros: SymbolTable<Option<MacroData>>,
    pub context: Context,
    uses: Arena<Use>,
    /// The uses that are being walked, outermost first.
    open: Vec<Id<Use>>,
    nodes: u32,
    /// How many more the whole program may have. It is missing once that has been reported.
    budget: Option<usize>,
    /// A limit was passed, so the rest of the outermost use is skipped.
    abandoned: bool,
}

/// Why a piece of an expansion is not walked.
pub enum Stop {
    Report(Diagnostic),
    Reported,
}

impl Expander {
    pub fn new(nodes: &SymbolTable<NodeId>, ast: &Ast) -> Expander {
        let macros = SymbolTableFactory::new(nodes).derive(|_, node| match node {
            NodeId::Item(item) => match &ast[item].kind {
                ItemKind::Macro { params, body } => {
                    Some(MacroData { param_count: params.len() as u32, body: *body })
                }
                _ => None,
            },
            _ => None,
        });
        let budget = Some(MAX_TOTAL + TOTAL_PER_EXPR * ast.exprs.len());
        Expander {
            macros,
            context: None,
            uses: Arena::new(),
            open: Vec::new(),
            nodes: 0,
            budget,
            abandoned: false,
        }
    }

    /// Starts on a use of the macro `symbol`, and gives the syntax to walk until [`Expander::leave`].
    pub fn enter(
        &mut self,
        symbol: SymbolId,
        data: MacroData,
        args: Run<ExprId>,
        span: Span,
    ) -> Result<ExprId, Stop> {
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
        let used = self.uses.alloc(Use { symbol, span, caller: self.context, args, depth });
        self.open.push(used);
        self.context = Some(used);
        Ok(data.body)
    }

    pub fn leave(&mut self) {
        self.context = self.open.pop().and_then(|used| self.uses[used].caller);
        if self.open.is_empty() {
            (self.nodes, self.abandoned) = (0, false);
        }
    }

    /// The argument that a parameter stands for in `context`, and the context to walk it in.
    pub fn argument(&self, context: Context, position: u32, ast: &Ast) -> Option<(ExprId, Context)> {
        let used = &self.uses[context?];
        Some((ast[used.args][position as usize], used.caller))
    }

    #[inline]
    pub fn is_expanding(&self) -> bool {
        !self.open.is_empty()
    }

    /// Counts one expression or statement against the limits of the outermost use and of the program.
    pub fn count_node(&mut self) -> Result<(), Stop> {
        let Some(budget) = self.budget.filter(|_| !self.abandoned) else { return Err(Stop::Reported) };
        (self.nodes, self.budget) = (self.nodes + 1, Some(budget.saturating_sub(1)));
        match self.open.first() {
            Some(&outermost) if self.nodes > MAX_NODES => {
                Err(self.abandon(too_large(self.uses[outermost].span)))
            }
            Some(&outermost) if budget == 0 => {
                self.budget = None;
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
