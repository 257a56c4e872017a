//! Signatures and bodies: of named functions, methods, a proto's methods and function literals.

use nom::Parser;

use super::combinators::*;
use super::input::{Input, Parse};
use super::stmt::{block, short_body};
use super::types::{function_type, generics, result, ty};
use crate::source::Id;
use crate::syntax::ast::{ExprKind, Function, IdentId, Param, Receiver};
use crate::syntax::errors;
use crate::syntax::operator::{BinaryOp, Operator};
use crate::syntax::token::TokenKind::*;

/// From `func` on. Only a function that `is_defined` here has a body.
pub fn named_function(start: Input<'_>, is_defined: bool) -> Parse<'_, (IdentId, Id<Function>)> {
    let (input, mut receiver) = receiver(start.advance())?;
    let (mut input, ((mut name, operator), mut own)) = (name_or_operator, generics).parse(input)?;
    if receiver.is_none() && operator.is_none() && input.kind_on_line() == Dot {
        let span = input.since(start.advance());
        receiver = Some(Box::new(Receiver {
            type_name: Some(name),
            generics: own,
            is_nested: false,
            has_self: false,
            span,
        }));
        (input, (name, own)) = (self::name, generics).parse(input.advance())?;
    }
    let (input, signature) = signature(input, typed_parameter)?;
    let function = Function { receiver, operator, generics: own, ..signature };
    if is_defined && function.variadic {
        refuse_variadic(input, start);
    }
    if is_defined && input.kind() == Body {
        let (deferred, input) = (Some(input.span()), input.advance());
        let function = Function { deferred, span: input.since(start), ..function };
        return Ok((input, (name, input.ast().functions.alloc(function))));
    }
    let has_body = matches!(input.kind(), OpenBrace | Assign);
    if !is_defined && has_body {
        input.report(errors::unwanted_body(input.span()));
    }
    let (input, function) = finish(input, start, function, is_defined || has_body)?;
    Ok((input, (name, function)))
}

fn name_or_operator(start: Input<'_>) -> Parse<'_, (IdentId, Option<Operator>)> {
    let operator = match (start.kind_on_line(), start.remaining()) {
        (Minus, [_, open, close, ..]) if (open.kind, close.kind) == (OpenParen, CloseParen) => {
            Operator::Negate
        }
        (kind, _) if let Some((op, _)) = kind.binary() => Operator::Binary(op),
        (OperatorAssign | Bang | Tilde | OpenBracket | PlusPlus | MinusMinus, _) => {
            let input = start.fail(errors::undefinable_operator(start.span(), None));
            return first_name.map(|name| (name, None)).parse(input);
        }
        _ => return name.map(|name| (name, None)).parse(start),
    };
    if let (Operator::Binary(op), None) = (operator, operator.word()) {
        let derived_from = op.is_comparison().then_some(if op == BinaryOp::NotEqual { "==" } else { "<" });
        start.report(errors::undefinable_operator(start.span(), derived_from));
    }
    let name = start.add_ident(operator.method_name(), start.span());
    Ok((start.advance(), (name, operator.word().map(|_| operator))))
}

/// From `func` on, in an expression, where a function's type may stand too: `Stack[func(int)]`.
pub fn function_literal(start: Input<'_>) -> Parse<'_, ExprKind> {
    if !has_parameter_names(start.advance()) {
        return function_type(start);
    }
    let parameter = (name, after(Colon, ty)).map(|(name, ty)| Param { name, ty });
    let (input, function) = signature(start.advance(), parameter)?;
    if function.variadic {
        refuse_variadic(input, start);
    }
    if matches!(input.kind(), CloseBracket | Comma | CloseParen)
        && function.params.iter().all(|param| param.ty.is_none())
    {
        let named = |param: &Param| {
            let span = input.ast()[param.name].span;
            input.add_expr(ExprKind::Name(param.name), span)
        };
        let params = expr_run(input, function.params.iter().map(named).collect::<Vec<_>>());
        return Ok((input, ExprKind::FuncType { params, result: function.result }));
    }
    let (input, function) = finish(input, start, function, true)?;
    Ok((input, ExprKind::Closure(function)))
}

fn refuse_variadic(input: Input, start: Input) {
    input.report(errors::variadic_definition(input.since(start)));
    input.damage(start);
}

/// Whether the list that is next can be one of parameters. A list of bare names can also be one of types.
fn has_parameter_names(input: Input<'_>) -> bool {
    let mut pairs = input.remaining()[1..].chunks(2).map(|pair| (pair[0].kind, pair[pair.len() - 1].kind));
    !matches!(
        pairs.find(|&pair| pair != (Name, Comma)),
        Some((Name, Dot | OpenBracket) | (Star | Ampersand | OpenBracket | OpenParen | Func, _))
    )
}

/// `(parameters) -> Result`
fn signature<'a>(input: Input<'a>, mut parameter: impl Rule<'a, Param>) -> Parse<'a, Function> {
    let mut variadic = false;
    let element = |input: Input<'a>| match input.kind() {
        _ if variadic => Ok((input.expected("`)`"), None)),
        Ellipsis => {
            variadic = true;
            Ok((input.advance(), None))
        }
        _ => parameter.parse(input).map(|(input, param)| (input, Some(param))),
    };
    let (rest, (params, result)) = (bracketed(OpenParen, commas(element)), result).parse(input)?;
    let params = params.into_iter().flatten().collect();
    let (receiver, generics, span) = (None, Vec::new(), rest.since(input));
    Ok((
        rest,
        Function {
            receiver,
            operator: None,
            generics,
            params,
            variadic,
            result,
            body: None,
            deferred: None,
            incomplete: false,
            span,
        },
    ))
}

fn finish<'a>(
    mut input: Input<'a>,
    start: Input,
    mut function: Function,
    has_body: bool,
) -> Parse<'a, Id<Function>> {
    function.incomplete =
        input.is_halted() || (has_body && !matches!(input.kind_on_line(), OpenBrace | Assign | End));
    if function.incomplete {
        function.result = Some(input.missing());
    }
    if has_body {
        let body = if input.kind() == Assign { short_body } else { block };
        (input, function.body) = body.map(Some).parse(input)?;
    }
    if function.incomplete {
        input.damage(start);
    }
    function.span = input.since(start);
    Ok((input, input.ast().functions.alloc(function)))
}

fn typed_parameter(input: Input<'_>) -> Parse<'_, Param> {
    let input =
        if input.kind() == SelfValue { input.fail(errors::self_parameter(input.span())) } else { input };
    (name, require(Colon), ty).map(|(name, (), ty)| Param { name, ty: Some(ty) }).parse(input)
}

/// `(Stack[T])` or `([T])`, if it comes next.
fn receiver(start: Input<'_>) -> Parse<'_, Option<Box<Receiver>>> {
    if start.kind_on_line() != OpenParen {
        return Ok((start, None));
    }
    let is_nested =
        matches!(start.remaining(), [_, outer, inner, ..] if [outer.kind, inner.kind] == [OpenBracket; 2]);
    let params =
        |input| if is_nested { bracketed(OpenBracket, generics).parse(input) } else { generics(input) };
    let (input, (type_name, generics)) = bracketed(OpenParen, (receiver_name, params)).parse(start)?;
    Ok((
        input,
        Some(Box::new(Receiver { type_name, generics, is_nested, has_self: true, span: input.since(start) })),
    ))
}

fn receiver_name(start: Input<'_>) -> Parse<'_, Option<IdentId>> {
    if start.kind() == OpenBracket {
        return Ok((start, None));
    }
    // As in `(a *Account)` or `(self: Account)`.
    let tokens = start.remaining().iter();
    let words = tokens.take_while(|token| matches!(token.kind, Name | SelfValue | Colon | Star | Ampersand));
    let input = (1..words.count()).fold(start, |input, _| input.advance());
    if input.at() == start.at() || !matches!(input.advance().kind(), CloseParen | OpenBracket) {
        return name.map(Some).parse(start);
    }
    input.report(errors::named_receiver(input.since(start)));
    name.map(Some).parse(input)
}
