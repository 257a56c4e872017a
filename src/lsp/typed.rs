//! What only the type of an operand tells: the method behind an operator, and the type of a tuple's part.

use rustc_hash::FxHashMap;

use super::analysis::{Analysis, Occurrence};
use crate::source::Span;
use crate::syntax::ast::{Ast, ExprId, ExprKind, StmtKind};
use crate::syntax::lexer::lex;
use crate::syntax::operator::{BinaryOp, Operator, UnaryOp};
use crate::syntax::token::TokenKind;
use crate::types::{Type, TypeId};

/// The types of the expressions that may have operators of their own, or numbered parts.
struct Operands(FxHashMap<Span, TypeId>);

impl Operands {
    fn new(analysis: &Analysis) -> Operands {
        let (checked, mut types) = (&analysis.checked, FxHashMap::default());
        let bodies = checked.bodies.iter().filter_map(|(_, body)| body.as_deref());
        for (_, expr) in bodies.flat_map(|body| body.exprs.iter()) {
            if matches!(
                checked.model.types.get(expr.ty),
                Type::Struct(..) | Type::Enum(..) | Type::Param(..) | Type::Tuple(_)
            ) {
                // A conversion has the span of its operand, and comes after it.
                types.entry(expr.span).or_insert(expr.ty);
            }
        }
        Operands(types)
    }

    fn type_of(&self, ast: &Ast, expr: ExprId) -> Option<TypeId> {
        [ast.without_parentheses(expr), expr].iter().find_map(|&expr| self.0.get(&ast[expr].span)).copied()
    }
}

/// Each operator that calls a method, as a use of that method.
pub fn operator_uses(analysis: &Analysis) -> Vec<Occurrence> {
    let (operands, mut found) = (Operands::new(analysis), Vec::new());
    for ast in &analysis.parsed.trees {
        // The operator is the first token from `start` on, but for closing parentheses.
        let mut add = |operator: Operator, operand: ExprId, start: u32, end: u32| {
            let name = analysis.parsed.names.find(operator.method_name())?;
            let symbol = analysis.checked.model.method(operands.type_of(ast, operand)?, name)?.symbol;
            let tokens = lex(analysis.text(Span::new(start, end)), start).tokens;
            let token = tokens.iter().find(|token| token.kind != TokenKind::CloseParen)?;
            found.push(Occurrence { span: token.span, symbol });
            Some(())
        };
        for (_, expr) in ast.exprs.iter() {
            match expr.kind {
                ExprKind::Binary(op, left, right) => {
                    add(Operator::Binary(defining(op)), left, ast[left].span.end, ast[right].span.start);
                }
                ExprKind::Unary(UnaryOp::Negate, operand) => {
                    add(Operator::Negate, operand, expr.span.start, expr.span.start + 1);
                }
                _ => {}
            }
        }
        for (_, stmt) in ast.stmts.iter() {
            match stmt.kind {
                StmtKind::Assign { op: Some(op), target, value } => {
                    add(Operator::Binary(op), target, ast[target].span.end, ast[value].span.start);
                }
                StmtKind::Step { op, target } => {
                    add(Operator::Binary(op), target, ast[target].span.end, stmt.span.end);
                }
                _ => {}
            }
        }
    }
    found
}

/// The operator from which `op` follows.
fn defining(op: BinaryOp) -> BinaryOp {
    match op {
        BinaryOp::Equal | BinaryOp::NotEqual => BinaryOp::Equal,
        _ if op.is_comparison() => BinaryOp::Less,
        _ => op,
    }
}

/// The number in a `t.0` at `offset`, and the type of that part.
pub fn tuple_part_at(analysis: &Analysis, offset: u32) -> Option<(Span, TypeId)> {
    let ast = analysis.parsed.ast_at(Span::new(offset, offset));
    let (number, base, index) = ast.exprs.iter().find_map(|(_, expr)| {
        let ExprKind::Part { base, index } = expr.kind else { return None };
        let number = Span::new(expr.span.end - index.to_string().len() as u32, expr.span.end);
        (number.start..=number.end).contains(&offset).then_some((number, base, index))
    })?;
    let tuple = Operands::new(analysis).type_of(ast, base)?;
    Some((number, *tuple_parts(analysis, tuple).get(index as usize)?))
}

/// Any other type has none.
pub fn tuple_parts(analysis: &Analysis, ty: TypeId) -> &[TypeId] {
    let types = &analysis.checked.model.types;
    if let Type::Tuple(parts) = types.get(ty) { types.list(parts) } else { &[] }
}
