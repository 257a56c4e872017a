//! Semantic tokens: what each name is.

use lsp_types::{
    SemanticToken, SemanticTokenModifier, SemanticTokenType, SemanticTokens, SemanticTokensLegend,
    SemanticTokensParams, SemanticTokensResult,
};

use super::analysis::{Analysis, Occurrence};
use super::client::Client;
use super::files::key_of;
use super::workspace::Workspace;
use crate::symbols::NodeId;
use crate::types::SymbolKind;

const TYPES: [(SemanticTokenType, &[SymbolKind]); 13] = {
    use SymbolKind::*;
    [
        (SemanticTokenType::NAMESPACE, &[Module, Import]),
        (SemanticTokenType::TYPE, &[BuiltInType, Alias]),
        (SemanticTokenType::STRUCT, &[Struct]),
        (SemanticTokenType::ENUM, &[Enum]),
        (SemanticTokenType::INTERFACE, &[Proto, BuiltInBound]),
        (SemanticTokenType::TYPE_PARAMETER, &[TypeParam]),
        (SemanticTokenType::PROPERTY, &[Field, PayloadPart]),
        (SemanticTokenType::ENUM_MEMBER, &[Variant]),
        (SemanticTokenType::FUNCTION, &[Function, BuiltInFunction]),
        (SemanticTokenType::METHOD, &[Method, Requirement]),
        (SemanticTokenType::MACRO, &[Macro]),
        (SemanticTokenType::PARAMETER, &[Param, MacroParam]),
        (SemanticTokenType::VARIABLE, &[Constant, Global, Local]),
    ]
};

type Modifier = (SemanticTokenModifier, fn(&Analysis, Occurrence) -> bool);

const MODIFIERS: [Modifier; 3] = [
    (SemanticTokenModifier::DECLARATION, |analysis, found| analysis.declaration(found.symbol) == found.span),
    (SemanticTokenModifier::READONLY, is_read_only),
    (SemanticTokenModifier::DEFAULT_LIBRARY, |analysis, found| analysis.is_built_in(found.symbol)),
];

/// A token's type is its position here.
fn types(client: &Client) -> Vec<(SemanticTokenType, &'static [SymbolKind])> {
    TYPES.into_iter().filter(|(name, _)| client.knows_token("tokenTypes", name.as_str())).collect()
}

/// A modifier's bit is its position here.
fn modifiers(client: &Client) -> Vec<Modifier> {
    MODIFIERS.into_iter().filter(|(name, _)| client.knows_token("tokenModifiers", name.as_str())).collect()
}

pub fn legend(client: &Client) -> SemanticTokensLegend {
    SemanticTokensLegend {
        token_types: types(client).into_iter().map(|(name, _)| name).collect(),
        token_modifiers: modifiers(client).into_iter().map(|(name, _)| name).collect(),
    }
}

fn is_read_only(analysis: &Analysis, found: Occurrence) -> bool {
    let data = &analysis.checked.model.symbols[found.symbol];
    matches!(data.kind, SymbolKind::Constant | SymbolKind::Global | SymbolKind::Local) && !data.mutable
}

pub fn of_document(workspace: &Workspace, params: SemanticTokensParams) -> Option<SemanticTokensResult> {
    let file = key_of(&params.text_document.uri);
    let analysis = workspace.analysis(&file);
    let names = analysis.occurrences_in(analysis.parsed.sources[analysis.map.file(&file)?].span());
    let (types, modifiers) = (types(&workspace.client), modifiers(&workspace.client));
    let mut previous = lsp_types::Position::default();
    let tokens = names.chunk_by(|a, b| a.span == b.span).map(|meanings| meanings[0]).filter_map(|found| {
        let kind = analysis.checked.model.symbols[found.symbol].kind;
        let is_keyword =
            analysis.checked.nodes[found.symbol] == NodeId::Receiver || analysis.is_operator(found.symbol);
        let token_type = types.iter().position(|(_, kinds)| kinds.contains(&kind) && !is_keyword)? as u32;
        let range = analysis.range(found.span);
        let last = std::mem::replace(&mut previous, range.start);
        Some(SemanticToken {
            delta_line: range.start.line - last.line,
            delta_start: range.start.character
                - if range.start.line == last.line { last.character } else { 0 },
            length: range.end.character - range.start.character,
            token_type,
            token_modifiers_bitset: (modifiers.iter().enumerate())
                .map(|(bit, (_, holds))| u32::from(holds(&analysis, found)) << bit)
                .sum(),
        })
    });
    Some(SemanticTokens { result_id: None, data: tokens.collect() }.into())
}
