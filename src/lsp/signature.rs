//! Signature help: the call around the cursor, and which argument is being written.

use lsp_types::{
    ParameterInformation, ParameterLabel, SignatureHelp, SignatureHelpParams, SignatureInformation,
};

use super::analysis::Analysis;
use super::client::Feature;
use super::describe;
use super::files::key_of;
use super::repair::{self, Repaired};
use super::workspace::Workspace;
use crate::source::Span;
use crate::symbols::SymbolId;
use crate::syntax::ast::{Ast, ExprId, ExprKind};

pub fn help(workspace: &Workspace, params: SignatureHelpParams) -> Option<SignatureHelp> {
    let at = params.text_document_position_params;
    let Repaired { analysis, cursor, .. } =
        repair::as_written(workspace, &key_of(&at.text_document.uri), at.position)?;
    let (symbol, argument) = call_around(&analysis, cursor)?;
    let callable = describe::callable(&analysis, symbol)?;

    let units = |text: &str| text.encode_utf16().count() as u32;
    let mut start = units(&callable.head);
    let parameters = callable.params.iter().map(|param| {
        let label = match workspace.client.supports(Feature::LabelOffsets) {
            true => ParameterLabel::LabelOffsets([start, start + units(param)]),
            false => ParameterLabel::Simple(param.clone()),
        };
        start += units(param) + units(", ");
        ParameterInformation { label, documentation: None }
    });
    let is_variadic = callable.params.last().is_some_and(|last| last == "...");
    let active = if is_variadic { argument.min(callable.params.len() - 1) } else { argument };
    let signature = SignatureInformation {
        label: callable.text(),
        documentation: describe::documentation(&analysis, symbol)
            .map(|doc| workspace.client.signature_documentation(doc)),
        parameters: Some(parameters.collect()),
        active_parameter: None,
    };
    Some(SignatureHelp {
        signatures: vec![signature],
        active_signature: Some(0),
        active_parameter: Some(active as u32),
    })
}

/// The innermost call that has `cursor` among its arguments, and the position of that argument.
fn call_around(analysis: &Analysis, cursor: Span) -> Option<(SymbolId, usize)> {
    let ast = analysis.parsed.ast_at(cursor);
    let calls = ast.exprs.iter().filter_map(|(_, expr)| match expr.kind {
        ExprKind::Call { callee, args } | ExprKind::Macro { path: callee, args } => {
            let inside = Span::new(ast[callee].span.end + 1, expr.span.end - 1);
            inside.contains(cursor).then_some((callee, args))
        }
        _ => None,
    });
    let (callee, args) = calls.max_by_key(|&(callee, _)| ast[callee].span.end)?;
    let is_passed = |&&arg: &&ExprId| {
        ast[arg].span.end < cursor.start
            && analysis.text(Span::new(ast[arg].span.end, cursor.start)).contains(',')
    };
    Some((named(analysis, ast, callee)?, ast[args].iter().filter(is_passed).count()))
}

fn named(analysis: &Analysis, ast: &Ast, callee: ExprId) -> Option<SymbolId> {
    match ast[callee].kind {
        ExprKind::Name(name) | ExprKind::Dotted(name) | ExprKind::Member { name, .. } => {
            analysis.occurrences_in(ast[name].span).first().map(|found| found.symbol)
        }
        ExprKind::Index { base: inner, .. } | ExprKind::Paren(inner) => named(analysis, ast, inner),
        _ => None,
    }
}
