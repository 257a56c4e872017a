//! Tells from the syntax of an expression how far it relies on its context for a type.

use super::constant::NamedConstant;
use super::operand::Value;
use crate::check::Checker;
use crate::expand::Context;
use crate::symbols::SymbolId;
use crate::syntax::ast::{self, ExprKind, StmtKind};
use crate::syntax::operator::UnaryOp;
use crate::types::{SymbolKind, Type, TypeId};

/// How much an expression needs its context, which is the round in which it is checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Need {
    Nothing,
    /// `[n]`, `Pair{first: n}`: its parts have types, but may convert to those that are wanted.
    Guidance,
    /// `2.0 * PI`, `[1, 0.5]`: as the next two, but an integer constant serves as a float and not the reverse.
    Fraction,
    /// `1`, `2 * SIZE`
    Constant,
    /// `[1, 2]`, `Option.Some(1)`: made of constants, so it can do without.
    Little,
    /// `.Some(x)`: it needs the enum, but may tell its type arguments.
    Shape,
    /// A function literal with untyped parameters, or a generic function as a value.
    Parameters,
    /// `[]`, `.None`, `null`
    Everything,
}

impl Need {
    pub const ALL: [Need; 8] = {
        use Need::*;
        [Nothing, Guidance, Fraction, Constant, Little, Shape, Parameters, Everything]
    };

    /// The need of a literal whose most telling part has this one.
    fn of_whole(self) -> Need {
        match self {
            Need::Nothing => Need::Guidance,
            Need::Constant => Need::Little,
            need => need,
        }
    }
}

impl Checker<'_> {
    /// A quick test that rules out the commonest operands.
    pub(super) fn may_need_context(&self, expr: ast::ExprId) -> bool {
        match self.ast[expr].kind {
            ExprKind::Name(_) => self.expander.context.is_some(),
            ExprKind::Int(_) | ExprKind::Index { .. } => false,
            _ => true,
        }
    }

    pub(super) fn need(&mut self, expr: ast::ExprId) -> Need {
        self.need_in(expr, self.expander.context, &mut 4096)
    }

    /// As the argument for `param`. If that is an `Option`, then `.Some(x)` tells all that is left to know.
    pub(super) fn need_for(&mut self, arg: ast::ExprId, param: TypeId) -> Need {
        if let ExprKind::Call { callee, args } = self.ast[arg].kind
            && let (ExprKind::Dotted(_), &[payload]) = (self.ast[callee].kind, &self.ast[args])
            && self.model.owner(param) == Some(self.model.library.option)
        {
            return self.need(payload).of_whole();
        }
        self.need(arg)
    }

    /// Looks at no more than `budget` nodes, which keeps nested calls linear.
    fn need_in(&mut self, expr: ast::ExprId, context: Context, budget: &mut u32) -> Need {
        let (argument, caller) = self.substituted(expr, context);
        let outer = self.set_syntax(if caller == context { self.syntax } else { self.syntax_in(caller) });
        let need = self.need_of_syntax(argument, caller, budget);
        self.set_syntax(outer);
        need
    }

    fn need_of_syntax(&mut self, expr: ast::ExprId, context: Context, budget: &mut u32) -> Need {
        let Some(left) = budget.checked_sub(1) else { return Need::Constant };
        *budget = left;
        let mut least = |this: &mut Self, parts: &mut dyn Iterator<Item = ast::ExprId>| {
            let mut least = Need::Everything;
            while let Some(part) = parts.next().filter(|_| least > Need::Nothing) {
                least = least.min(this.need_in(part, context, budget));
            }
            least
        };
        let ast = self.ast;
        match self.ast[expr].kind {
            ExprKind::Int(_) => Need::Constant,
            ExprKind::Float(_) => Need::Fraction,
            ExprKind::Null | ExprKind::Dotted(_) => Need::Everything,
            ExprKind::Paren(inner)
            | ExprKind::Unary(UnaryOp::Negate | UnaryOp::Plus | UnaryOp::Complement, inner) => {
                least(self, &mut [inner].into_iter())
            }
            ExprKind::Binary(op, left, _) if op.is_shift() => least(self, &mut [left].into_iter()),
            ExprKind::Binary(op, left, right) if !op.is_comparison() && !op.is_logical() => {
                least(self, &mut [right, left].into_iter())
            }
            ExprKind::List(elements) => least(self, &mut ast[elements].iter().copied()).of_whole(),
            ExprKind::Choice(stmt) => {
                let mut values = branch_values(ast, stmt);
                values.retain(|&value| !self.is_only_statement_here(value));
                least(self, &mut values.into_iter()).of_whole()
            }
            ExprKind::Labelled { value, .. } => least(self, &mut [value].into_iter()),
            ExprKind::Tuple(parts) => {
                let needs = ast[parts].iter().map(|&part| least(self, &mut [part].into_iter()));
                needs.max().unwrap_or(Need::Nothing).of_whole()
            }
            ExprKind::Map(entries) => {
                let needs =
                    [0, 1].map(|first| least(self, &mut ast[entries].iter().copied().skip(first).step_by(2)));
                needs[0].max(needs[1]).of_whole()
            }
            ExprKind::Repeat { value, .. } => least(self, &mut [value].into_iter()).of_whole(),
            ExprKind::Closure(function)
                if self.ast[function].params.iter().any(|param| param.ty.is_none()) =>
            {
                Need::Parameters
            }
            ExprKind::Closure(_) => Need::Shape,
            ExprKind::Struct { ty, fields } if self.names_generic_type(ty) => {
                least(self, &mut ast[fields].iter().map(|field| field.value)).of_whole()
            }
            ExprKind::Call { callee, args } => match self.ast[callee].kind {
                ExprKind::Dotted(_) => Need::Shape,
                ExprKind::Member { base, .. } if self.names_generic_type(base) => {
                    least(self, &mut ast[args].iter().copied()).max(Need::Little)
                }
                _ => match self.named_by(callee).filter(|&function| self.is_generic_function(function)) {
                    Some(function) if self.is_decided_by_result(function) => Need::Shape,
                    Some(function) => {
                        let telling = least(self, &mut ast[args].iter().copied());
                        self.need_of_call(function, telling)
                    }
                    None => Need::Nothing,
                },
            },
            ExprKind::Macro { path, .. } => {
                let Some(data) = self.named_by(path).and_then(|symbol| self.macro_named(symbol)) else {
                    return Need::Nothing;
                };
                self.set_syntax(self.shared.syntax_of(data.file));
                self.need_in(data.body, None, budget)
            }
            ExprKind::Member { base, .. } if self.names_generic_type(base) => Need::Everything,
            _ => self.named_by(expr).map_or(Need::Nothing, |symbol| self.need_of_symbol(symbol, context)),
        }
    }

    fn need_of_symbol(&mut self, symbol: SymbolId, context: Context) -> Need {
        match self.symbol_kind(symbol) {
            SymbolKind::Constant => {
                self.require(symbol);
                let constant =
                    [context, None].into_iter().find_map(|context| self.constant_in(context, symbol));
                match constant {
                    Some(NamedConstant::Simple(operand)) if operand.is_untyped() => {
                        if matches!(operand.value, Value::Float(_)) { Need::Fraction } else { Need::Constant }
                    }
                    _ => Need::Nothing,
                }
            }
            _ if self.is_generic_function(symbol) => Need::Parameters,
            _ => Need::Nothing,
        }
    }

    /// `leaf(1)` makes whichever `Tree[T]` is wanted. But as an argument `max(1, 2)` counts as typed.
    fn need_of_call(&self, function: SymbolId, telling_argument: Need) -> Need {
        let result = self.model.signature(function).result;
        let may_be_number = matches!(self.kind_of(result), Type::Param(..));
        match telling_argument {
            _ if !self.model.types.has_param(result) => Need::Nothing,
            Need::Nothing | Need::Guidance | Need::Parameters => Need::Nothing,
            need if may_be_number && need < Need::Everything => Need::Guidance,
            need => need.of_whole(),
        }
    }

    /// In a constant no function can stand, and signatures may not be known yet.
    fn is_generic_function(&self, symbol: SymbolId) -> bool {
        !self.frame.is_constant
            && self.symbol_kind(symbol) == SymbolKind::Function
            && !self.model.signature(symbol).generics.is_empty()
    }

    fn names_generic_type(&self, path: ast::ExprId) -> bool {
        self.named_by(path)
            .and_then(|symbol| self.generics_of_type(symbol))
            .is_some_and(|generics| !generics.is_empty())
    }

    /// Whether a function has a type parameter that none of its parameters mention.
    fn is_decided_by_result(&self, function: SymbolId) -> bool {
        let signature = self.model.signature(function);
        let mentioned = || self.model.types.all_parts(signature.params.clone());
        signature.generics.iter().any(|&param| !mentioned().contains(&self.model.symbols[param].ty))
    }
}

/// The last expression of each branch of an `if` or `match`.
fn branch_values(ast: &ast::Ast, stmt: ast::StmtId) -> Vec<ast::ExprId> {
    let blocks: Vec<ast::BlockId> = match ast[stmt].kind {
        StmtKind::If { branches, otherwise } => {
            ast[branches].iter().map(|it| it.body).chain(otherwise).collect()
        }
        StmtKind::Match { cases, .. } => ast[cases].iter().map(|case| case.body).collect(),
        StmtKind::Expr(value) => return vec![value],
        _ => return Vec::new(),
    };
    let lasts = blocks.into_iter().filter_map(|block| ast[ast[block].stmts].last());
    lasts.flat_map(|&last| branch_values(ast, last)).collect()
}
