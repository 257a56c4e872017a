//! What a token is for, where its kind leaves that open: `-` may negate or subtract, and `{` may start a literal.

use crate::source::Id;
use crate::syntax::ast::{Ast, Expr, ExprId, ExprKind, Function, IdentId, ItemKind, Loop, PatternKind};
use crate::syntax::token::Token;
use crate::syntax::token::TokenKind::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// Its kind says all.
    Plain,
    /// Ends an operand: a name, a literal, a closing bracket or `?`.
    Operand,
    /// Clings to what follows: a unary operator, or the dot of `.Variant`.
    Prefix,
    /// Clings to the operand before: the bracket of a call, an index or a struct literal, a dot, a macro's `!`.
    Postfix,
    /// The last `]` of an attribute.
    AttributeEnd,
    /// The `if` or `match` of a value that ends at this offset.
    Choice(u32),
}

/// Gives the tokens their roles, in order.
pub struct Roles {
    /// What only the tree can tell, last first: the role of the first token that ends at or after each offset.
    marks: Vec<(u32, Role)>,
}

impl Roles {
    pub fn new(ast: &Ast) -> Roles {
        let after = |expr: ExprId, role| (ast[expr].span.end + 1, role);
        let in_expr = |&Expr { kind, span }: &Expr| match kind {
            ExprKind::Struct { ty, .. } => Some(after(ty, Role::Postfix)),
            ExprKind::Choice(_) => Some((span.start + 1, Role::Choice(span.end))),
            // Without its space, `1 .0` would be a float.
            ExprKind::Part { base, .. } if matches!(ast[base].kind, ExprKind::Int(_)) => {
                Some(after(base, Role::Plain))
            }
            _ => None,
        };
        let mut marks = Vec::from_iter(ast.exprs.iter().filter_map(|(_, expr)| in_expr(expr)));
        marks.extend(ast.patterns.iter().filter_map(|(_, pattern)| match pattern.kind {
            PatternKind::Struct { ty, .. } => Some(after(ty, Role::Postfix)),
            _ => None,
        }));
        // The word `by`.
        marks.extend(ast.loops.iter().filter_map(|(_, head)| match *head {
            Loop::Range { end, step: Some(_), .. } => Some(after(end, Role::Plain)),
            _ => None,
        }));
        let receivers = ast.functions.iter().filter_map(|(_, function)| function.receiver.as_ref());
        marks.extend(receivers.filter(|it| it.has_self).map(|it| (it.span.start + 1, Role::Plain)));
        for (_, item) in ast.items.iter() {
            marks.extend(item.attributes.iter().map(|attribute| (attribute.span.end, Role::AttributeEnd)));
            // An operator that is being declared is a name.
            let operator = |name: IdentId, function: Id<Function>| {
                ast[function].operator.map(|_| (ast[name].span.end, Role::Operand))
            };
            match &item.kind {
                ItemKind::Function(function) => marks.extend(operator(item.name, *function)),
                ItemKind::Header { .. } => marks.push((ast[item.name].span.end, Role::Plain)),
                ItemKind::Proto { methods, .. } => {
                    marks.extend(methods.iter().filter_map(|method| operator(method.name, method.function)));
                }
                _ => {}
            }
        }
        marks.sort_unstable_by(|a, b| b.cmp(a));
        marks.dedup();
        Roles { marks }
    }

    /// The role of `token`, which comes after `previous`. Line ends mean nothing `in_brackets`.
    #[inline]
    pub fn next(&mut self, token: &Token, previous: (&Token, Role), in_brackets: bool) -> Role {
        if let Some((_, role)) = self.marks.pop_if(|(offset, _)| *offset <= token.span.end) {
            return role;
        }
        let after_operand =
            previous.1 == Role::Operand && (in_brackets || !token.starts_line || token.kind == Dot);
        match token.kind {
            Name | SelfValue | Int | Float | Char | Str | True | False | Null | AnglePath => Role::Operand,
            CloseParen | CloseBracket | CloseBrace | Question => Role::Operand,
            OpenParen if previous.0.kind == Func => Role::Postfix,
            OpenParen | OpenBracket | Dot | Bang if after_operand => Role::Postfix,
            Dot | Bang | Tilde | Minus | Plus | Star | Ampersand if !after_operand => Role::Prefix,
            // A keyword may name a member of what a header declares, or a module.
            kind if kind.is_keyword() && previous.0.kind == Dot => Role::Operand,
            _ if previous.0.kind == Module && previous.1 == Role::Plain => Role::Operand,
            _ => Role::Plain,
        }
    }
}
