//! Semantic tokens: what each name is.

use lsp_types::{
    SemanticToken, SemanticTokenModifier, SemanticTokenType, SemanticTokens, SemanticTokensLegend,
    SemanticTokensParams, SemanticTokensResult,
};

use super::analysis::{Analysis, Occurrence};
use super::files::key_of;
use super::workspace::Workspace;
use crate::symbols::NodeId;
use crate::types::SymbolKind;

/// A token's type is its position here.
const TYPES: [(SemanticTokenType, &[SymbolKind]); 13] = {
    use SymbolKind::*;
    [
        (SemanticTokenType::NAMESPACE, &[Module, Import]),
        (SemanticTokenType::TYPE, &[BuiltInType, Alias]),
        (SemanticTokenType::STRUCT, &[Struct]),
        (SemanticTokenType::ENUM, &[Enum]),
        (SemanticTokenType::INTERFACE, &[Proto, BuiltInBound]),
        (SemanticTokenType::TYPE_PARAMETER, &[TypeParam]),
        (SemanticTokenType::PROPERTY, &[Field]),
        (SemanticTokenType::ENUM_MEMBER, &[Variant]),
        (SemanticTokenType::FUNCTION, &[Function, BuiltInFunction]),
        (SemanticTokenType::METHOD, &[Method, Requirement]),
        (SemanticTokenType::MACRO, &[Macro]),
        (SemanticTokenType::PARAMETER, &[Param, MacroParam]),
        (SemanticTokenType::VARIABLE, &[Constant, Global, Local]),
    ]
};

pub fn legend() -> SemanticTokensLegend {
    SemanticTokensLegend {
        token_types: TYPES.map(|(name, _)| name).into(),
        token_modifiers: vec![
            SemanticTokenModifier::DECLARATION,
            SemanticTokenModifier::READONLY,
            SemanticTokenModifier::DEFAULT_LIBRARY,
        ],
    }
}

/// One bit for each modifier of the legend.
fn modifiers(analysis: &Analysis, found: Occurrence) -> u32 {
    let data = &analysis.checked.model.symbols[found.symbol];
    let is_variable = matches!(data.kind, SymbolKind::Constant | SymbolKind::Global | SymbolKind::Local);
    u32::from(analysis.declaration(found.symbol) == found.span)
        | u32::from(is_variable && !data.mutable) << 1
        | u32::from(analysis.is_built_in(found.symbol)) << 2
}

pub fn of_document(workspace: &Workspace, params: SemanticTokensParams) -> Option<SemanticTokensResult> {
    let file = key_of(&params.text_document.uri);
    let analysis = workspace.analysis(&file);
    let names = analysis.occurrences_in(analysis.parsed.sources[analysis.map.file(&file)?].span());
    let mut previous = lsp_types::Position::default();
    let tokens = names.chunk_by(|a, b| a.span == b.span).map(|meanings| meanings[0]).filter_map(|found| {
        let kind = analysis.checked.model.symbols[found.symbol].kind;
        let is_keyword = analysis.checked.nodes[found.symbol] == NodeId::Receiver;
        let token_type = TYPES.iter().position(|(_, kinds)| kinds.contains(&kind) && !is_keyword)? as u32;
        let range = analysis.range(found.span);
        let last = std::mem::replace(&mut previous, range.start);
        Some(SemanticToken {
            delta_line: range.start.line - last.line,
            delta_start: range.start.character
                - if range.start.line == last.line { last.character } else { 0 },
            length: range.end.character - range.start.character,
            token_type,
            token_modifiers_bitset: modifiers(&analysis, found),
        })
    });
    Some(SemanticTokens { result_id: None, data: tokens.collect() }.into())
}
