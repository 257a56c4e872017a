//! Mistakes inside one token, or in text that makes none.

use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;

fn code_point(character: char) -> String {
    format!("U+{:04X}", character as u32)
}

pub fn stray_character(span: Span, found: char) -> Diagnostic {
    let shown = match found {
        _ if found.is_ascii_graphic() => format!("`{found}`"),
        _ if found.escape_debug().len() > 1 => code_point(found),
        _ => format!("`{found}` ({})", code_point(found)),
    };
    let error =
        Diagnostic::new(Code::StrayCharacter, format!("the character {shown} has no meaning in Crow"))
            .label(span, "not allowed outside strings and comments");
    match found {
        '–' | '—' | '−' => error.help("this is not the minus sign `-`").fix(span, "-"),
        _ => error,
    }
}

pub fn odd_space(span: Span, found: char) -> Diagnostic {
    let name = match found {
        '\u{A0}' | '\u{2007}' | '\u{202F}' => "a no-break space",
        '\u{200B}' | '\u{2060}' | '\u{FEFF}' => "an invisible character",
        _ => "an unusual space",
    };
    Diagnostic::new(Code::StrayCharacter, format!("{name} ({}) stands between tokens", code_point(found)))
        .label(span, "not a plain space")
        .help("replace it with a plain space; it often comes with text copied from a web page")
        .fix(span, " ")
}

pub fn curly_quote(span: Span, straight: char, mended: String) -> Diagnostic {
    Diagnostic::new(Code::StrayCharacter, "curly quotes do not make a literal")
        .label(span, "these quotes are typographic")
        .help(format!("use the straight quote `{straight}`"))
        .fix(span, mended)
}

pub fn unknown_directive(span: Span) -> Diagnostic {
    Diagnostic::new(Code::StrayCharacter, "`#` starts only `#include` and `#include_once`")
        .label(span, "not an include")
        .help("a comment starts with `//`, and an attribute is written `[[name]]`")
}

pub fn nul_byte(span: Span) -> Diagnostic {
    Diagnostic::new(Code::NotUtf8, "this file has a NUL byte, so it is probably UTF-16 or not text")
        .label(span, "a NUL byte")
        .help("save the file as UTF-8")
}

pub fn lone_carriage_return(span: Span) -> Diagnostic {
    Diagnostic::new(Code::StrayCharacter, "a carriage return without a line feed does not end a line")
        .label(span, "a lone CR")
        .help("save the file with LF or CRLF line ends")
}

pub fn direction_override(span: Span, found: char) -> Diagnostic {
    Diagnostic::new(
        Code::DirectionOverride,
        format!("a text-direction override ({}) could hide code", code_point(found)),
    )
    .label(span, "this changes the order in which the line is shown")
    .help(format!("remove it, or in a string write `\\u{{{:X}}}`", found as u32))
}

pub fn unclosed_text(span: Span, what: &str, closer: &str) -> Diagnostic {
    Diagnostic::new(Code::UnclosedText, format!("this {what} is never closed"))
        .label(span, "it starts here")
        .help(format!("end it with {closer}"))
}

pub fn unclosed_quote(span: Span, quote: u8) -> Diagnostic {
    let (what, help) = match quote {
        b'"' => ("string", "end it with `\"`; only a raw string, between backticks, may span lines"),
        _ => ("char", "end it with `'`"),
    };
    Diagnostic::new(Code::UnclosedText, format!("this {what} is not closed on its line"))
        .label(span, "the closing quote is missing")
        .help(help)
}

pub fn leading_zero(span: Span, text: &str) -> Diagnostic {
    let error = Diagnostic::new(Code::MalformedNumber, "a decimal number cannot start with a zero")
        .label(span, "other languages would read this as octal");
    match text.trim_start_matches(['0', '_']) {
        digits
            if (1..40).contains(&digits.len())
                && digits.bytes().all(|digit| matches!(digit, b'0'..=b'7')) =>
        {
            error
                .help(format!("write `0o{digits}` for octal, or `{digits}` for decimal"))
                .fix(span, format!("0o{digits}"))
        }
        _ => error.help("remove the zero"),
    }
}

pub fn malformed_number(span: Span, radix: u32) -> Diagnostic {
    let help = match radix {
        2 => "after `0b` come the digits 0 and 1",
        8 => "after `0o` come the digits 0 to 7",
        16 => "after `0x` come the digits 0 to 9 and A to F",
        _ => "a number has no suffix, and a name cannot start with a digit; for a type, write `1 as u8`",
    };
    Diagnostic::new(Code::MalformedNumber, "this is not a number").label(span, "malformed").help(help)
}

pub fn number_too_large(span: Span, holder: &str) -> Diagnostic {
    Diagnostic::new(Code::MalformedNumber, "this number is too large")
        .label(span, format!("does not fit in {holder}"))
}

pub fn bare_point(after_point: Span) -> Diagnostic {
    Diagnostic::new(Code::MalformedNumber, "a float needs a digit on both sides of its point")
        .label(after_point, "expected a digit")
        .help("add a `0`")
        .fix(after_point, "0")
}

pub fn not_one_byte(span: Span, inside: &str) -> Diagnostic {
    let error = Diagnostic::new(Code::MalformedChar, "a char is exactly one byte");
    match inside {
        "" => error.label(span, "this is empty").help("a quote is written `'\\''`"),
        _ => error
            .label(span, "this is text")
            .help("a string goes in double quotes")
            .fix(span, format!("\"{}\"", inside.replace("\\\"", "\"").replace('"', "\\\""))),
    }
}

pub fn bad_escape(span: Span, letter: char) -> Diagnostic {
    let (message, help) = match letter {
        'x' => ("malformed escape", "`\\x` takes exactly two hexadecimal digits"),
        'u' => ("malformed escape", "`\\u` takes a Unicode scalar value in braces, as in `\\u{E9}`"),
        _ => ("unknown escape", r#"the escapes are \n \r \t \0 \\ \' \" \xHH and \u{H…}"#),
    };
    Diagnostic::new(Code::BadEscape, message).label(span, "in this literal").help(help)
}
