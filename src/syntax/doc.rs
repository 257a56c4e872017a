//! Doc comments: `/// …` and `/*! … */`.

/// The text of a run of doc comments, without their markers.
pub fn doc_text(comments: &str) -> String {
    let mut lines = Vec::new();
    let mut rest = comments.trim_start();
    while !rest.is_empty() {
        let after = if let Some(block) = rest.strip_prefix("/*!") {
            let (inside, after) = block.split_once("*/").unwrap_or((block, ""));
            lines.extend(inside.trim().lines().map(without_margin));
            after
        } else {
            let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
            let line = line.strip_prefix("///").unwrap_or(line);
            lines.push(line.strip_prefix(' ').unwrap_or(line).trim_end());
            after
        };
        rest = after.trim_start();
    }
    lines.join("\n")
}

fn without_margin(line: &str) -> &str {
    match line.trim() {
        "*" => "",
        line => line.strip_prefix("* ").unwrap_or(line),
    }
}

pub(super) fn is_doc(comment: &str) -> bool {
    comment.starts_with("/*!") || (comment.starts_with("///") && !comment.starts_with("////"))
}
