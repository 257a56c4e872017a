//! What formatting must keep. The random programs use this too.

use crowc::format::format;
use crowc::source::Names;
use crowc::syntax::lexer::lex;
use crowc::syntax::{Bodies, parse_file};

/// Demands that formatting `text` changes neither its tree nor its comments, and that a second time changes nothing.
#[track_caller]
pub fn assert_formats_safely(text: &str) {
    let formatted = format(text).unwrap_or_else(|errors| panic!("{errors:?} in:\n{text}"));
    assert_eq!(format(&formatted).as_ref(), Ok(&formatted), "not idempotent");
    assert_eq!(comments(text), comments(&formatted));
    assert!(formatted == text || tree(text) == tree(&formatted), "the tree differs in:\n{formatted}");
}

/// All of the tree but its spans.
fn tree(text: &str) -> String {
    let file = parse_file(text, 1, &Names::default(), Bodies::WithFile);
    let shown = format!("{:?} {:?} {:?}", file.module, file.ast, file.entries);
    shown.split("Span {").map(|part| part.split_once('}').map_or(part, |(_, rest)| rest)).collect()
}

fn comments(text: &str) -> Vec<String> {
    let lexed = lex(text, 0);
    let with_place = |comment: &crowc::source::Span| {
        let tokens_before = lexed.tokens.partition_point(|token| token.span.start < comment.start);
        format!(
            "{tokens_before} {}",
            text[comment.start as usize..comment.end as usize].trim_end().replace("\r\n", "\n")
        )
    };
    lexed.comments.iter().map(with_place).collect()
}
