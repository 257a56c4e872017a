//! What a token is for, where its kind leaves that open: `-` may negate or subtract, and `{` may start a literal.

use crate::syntax::ast::{Ast, ExprKind};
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
}

/// Gives the tokens their roles, in order.
pub struct Roles {
    /// What only the tree can tell, last first: the role of the first token that ends at or after each offset.
    marks: Vec<(u32, Role)>,
}

impl Roles {
    pub fn new(ast: &Ast) -> Roles {
        let literals = ast.exprs.iter().filter_map(|(_, expr)| match expr.kind {
            ExprKind::Struct { ty, .. } => Some((ast[ty].span.end + 1, Role::Postfix)),
            _ => None,
        });
        let receivers = ast.functions.iter().filter_map(|(_, function)| function.receiver.as_ref());
        let attributes = ast.items.iter().flat_map(|(_, item)| &item.attributes);
        let mut marks: Vec<_> = literals
            .chain(receivers.map(|receiver| (receiver.span.start + 1, Role::Plain)))
            .chain(attributes.map(|attribute| (attribute.span.end, Role::AttributeEnd)))
            .collect();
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
            // A keyword may name a module.
            _ if previous.0.kind == Module && previous.1 == Role::Plain => Role::Operand,
            _ => Role::Plain,
        }
    }
}
