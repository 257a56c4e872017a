//! Signature help: the call around the cursor, and which argument is being written.

use lsp_types::{
    ParameterInformation, ParameterLabel, SignatureHelp, SignatureHelpParams, SignatureInformation,
};

use super::analysis::Analysis;
use super::client::{Client, Feature};
use super::files::key_of;
use super::repair::{self, Repaired};
use super::workspace::Workspace;
use super::{describe, imported};
use crate::source::Span;
use crate::syntax::ast::{Ast, ExprId, ExprKind};

pub fn help(workspace: &Workspace, params: SignatureHelpParams) -> Option<SignatureHelp> {
    let at = params.text_document_position_params;
    let Repaired { analysis, cursor, .. } =
        repair::as_written(workspace, &key_of(&at.text_document.uri), at.position)?;
    let (name, argument) = call_around(&analysis, cursor)?;
    let overloads = match imported::mention_at(&analysis, name.start) {
        Some(mention) => {
            let declarations = imported::declarations(workspace, &analysis, &mention);
            Vec::from_iter(declarations.into_iter().map(|it| (it.signature, it.params, it.comment)))
        }
        None => {
            let symbol = analysis.occurrences_in(name).first()?.symbol;
            let callable = describe::callable(&analysis, symbol)?;
            vec![(callable.text(), callable.params, describe::documentation(&analysis, symbol))]
        }
    };
    let fitting = overloads.iter().position(|(_, params, _)| argument < params.len()).unwrap_or(0);
    let params = &overloads.get(fitting)?.1;
    let is_variadic = params.last().is_some_and(|last| last.contains("..."));
    let active = if is_variadic { argument.min(params.len() - 1) } else { argument };
    let signatures = overloads.into_iter().map(|(label, params, doc)| SignatureInformation {
        parameters: Some(parameters(&workspace.client, &label, &params)),
        label,
        documentation: doc.map(|doc| workspace.client.signature_documentation(doc)),
        active_parameter: None,
    });
    Some(SignatureHelp {
        signatures: signatures.collect(),
        active_signature: Some(fitting as u32),
        active_parameter: Some(active as u32),
    })
}

/// Where each of `params` stands in the signature.
fn parameters(client: &Client, signature: &str, params: &[String]) -> Vec<ParameterInformation> {
    let units = |end: usize| signature[..end].encode_utf16().count() as u32;
    let mut start = signature.rfind(&format!("({}", params.join(", "))).map_or(0, |open| open + 1);
    let parameter = |param: &String| {
        let label = match client.supports(Feature::LabelOffsets) && start > 0 {
            true => {
                let end = start + param.len();
                ParameterLabel::LabelOffsets([
                    units(std::mem::replace(&mut start, end + ", ".len())),
                    units(end),
                ])
            }
            false => ParameterLabel::Simple(param.clone()),
        };
        ParameterInformation { label, documentation: None }
    };
    params.iter().map(parameter).collect()
}

/// The name in the innermost call that has `cursor` among its arguments, and the position of that argument.
fn call_around(analysis: &Analysis, cursor: Span) -> Option<(Span, usize)> {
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
    Some((named(ast, callee)?, ast[args].iter().filter(is_passed).count()))
}

fn named(ast: &Ast, callee: ExprId) -> Option<Span> {
    match ast[callee].kind {
        ExprKind::Name(name) | ExprKind::Dotted(name) | ExprKind::Member { name, .. } => Some(ast[name].span),
        ExprKind::Index { base: inner, .. } | ExprKind::Paren(inner) => named(ast, inner),
        _ => None,
    }
}
