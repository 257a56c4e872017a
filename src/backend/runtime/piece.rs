//! Cuts a header of the runtime into pieces, one for each definition.

use super::port::Systems;
use super::token::{Tokens, directive, is_word_byte};

#[derive(Clone, Copy, Debug, Default)]
pub struct Piece {
    pub name: &'static str,
    pub text: &'static str,
    /// For a function whose body goes below the program, the text up to that body.
    pub prototype: Option<&'static str>,
    /// The same for a fast path, whose body goes there only if nothing will be inlined.
    pub inline_prototype: Option<&'static str>,
    /// It stands in `namespace crow`.
    pub is_wrapper: bool,
    pub is_static: bool,
    /// Those on which this is the definition of its name.
    pub systems: Systems,
    /// For a part of a struct, the index of the piece that opens the struct.
    pub owner: Option<usize>,
    /// The preprocessor lines that include the headers of its file, and its own.
    includes: [&'static str; 2],
    /// What goes before and after it in the output.
    gaps: [&'static str; 2],
}

/// What a definition says before its body or its value.
#[derive(Default)]
struct Head {
    name: &'static str,
    is_type: bool,
    is_static: bool,
    is_api: bool,
    is_inline: bool,
    is_fast: bool,
}

pub fn read_header(header: &'static str, pieces: &mut Vec<Piece>) {
    let mut tokens = Tokens::new(header);
    let shared_includes = read_includes(&mut tokens);
    let mut is_wrapper = false;
    loop {
        let includes = [shared_includes, read_includes(&mut tokens)];
        match tokens.peek() {
            None => return,
            _ if tokens.next_is("namespace") => is_wrapper = tokens.any(|token| token == "{"),
            Some(b'}') => is_wrapper = tokens.next().is_none(),
            _ => {
                let (head, text, body) = read_definition(&mut tokens);
                let piece = Piece {
                    name: head.name,
                    text,
                    prototype: body.filter(|_| head.is_api).map(|body| text[..body].trim_end()),
                    inline_prototype: body.filter(|_| head.is_inline).map(|body| text[..body].trim_end()),
                    is_wrapper,
                    is_static: head.is_static,
                    systems: Systems::ALL,
                    owner: None,
                    includes,
                    gaps: ["", "\n\n"],
                };
                match body.filter(|_| is_wrapper && head.is_type) {
                    Some(body) => read_struct(piece, body + 1, pieces),
                    None => pieces.push(piece),
                }
            }
        }
    }
}

/// An ordinary fast method has its own name. The other members have the struct's.
fn read_struct(whole: Piece, first_member: usize, pieces: &mut Vec<Piece>) {
    let owner = Some(pieces.len());
    let (opening, members) = whole.text.split_at(first_member);
    pieces.push(Piece { text: opening, gaps: ["", "\n"], ..whole });
    let mut tokens = Tokens::new(members);
    while tokens.peek() != Some(b'}') {
        let (head, text, _) = read_definition(&mut tokens);
        let name = if head.is_fast && head.name != "operator" { head.name } else { whole.name };
        pieces.push(Piece { name, text, owner, gaps: ["  ", "\n"], ..whole });
    }
    pieces.push(Piece { text: "};", owner, ..whole });
}

/// The next preprocessor lines, unless a condition among them is about the code that follows.
fn read_includes(tokens: &mut Tokens) -> &'static str {
    let (start, mut ahead, mut open_conditions) = (tokens.end, tokens.clone(), 0);
    while ahead.peek() == Some(b'#') {
        open_conditions += ahead.next().map_or(0, nesting);
        if open_conditions == 0 {
            *tokens = ahead.clone();
        }
    }
    tokens.since(start)
}

/// How many conditions a preprocessor line opens.
fn nesting(line: &'static str) -> i32 {
    directive(line).map_or(0, |(name, _)| i32::from(name.starts_with("if")) - i32::from(name == "endif"))
}

/// Also gives the text, and the position in it of the first `{`. All under one `#if` counts as one definition.
fn read_definition(tokens: &mut Tokens) -> (Head, &'static str, Option<usize>) {
    let (start, mut body) = (tokens.start, None);
    if ["public", "protected", "private"].iter().any(|access| tokens.next_is(access)) {
        tokens.nth(1);
        return (Head::default(), tokens.since(start), None);
    }
    let mut open_conditions = i32::from(tokens.peek() == Some(b'#'));
    let head = read_head(tokens);
    loop {
        let token = tokens.next().expect("a definition ends");
        match token.as_bytes()[0] {
            b';' => {}
            b'#' => open_conditions += nesting(token),
            b'{' => {
                body.get_or_insert(tokens.end - 1 - start);
                tokens.skip_group(b'{', b'}');
                // These follow a type, a value, or a constructor's initialiser.
                if matches!(tokens.peek(), Some(b';' | b',' | b'{')) {
                    continue;
                }
            }
            b'(' => {
                tokens.skip_group(b'(', b')');
                continue;
            }
            _ => continue,
        }
        if open_conditions == 0 {
            return (head, tokens.since(start), body);
        }
    }
}

/// Stops after the name.
fn read_head(tokens: &mut Tokens) -> Head {
    let mut head = Head::default();
    loop {
        if !head.name.is_empty() && matches!(tokens.peek(), Some(b'(' | b'=' | b'[' | b';' | b'{' | b':')) {
            return head;
        }
        match tokens.next().expect("a definition has a name") {
            "<" => tokens.skip_group(b'<', b'>'),
            "[" => tokens.skip_group(b'[', b']'),
            "alignas" | "decltype" | "__attribute__" => {
                tokens.next();
                tokens.skip_group(b'(', b')');
            }
            "operator" => return Head { name: "operator", ..head },
            "template" => {}
            "struct" | "class" | "union" => head.is_type = true,
            "static" => head.is_static = true,
            "CROW_API" => head.is_api = true,
            "CROW_INLINE" => head.is_inline = true,
            "CROW_FAST" | "CROW_COMMON" => head.is_fast = true,
            word if is_word_byte(word.as_bytes()[0]) => head.name = word,
            _ => {}
        }
    }
}

impl Piece {
    /// What must stand above code that uses it.
    pub fn declaration(&self) -> &'static str {
        self.prototype.unwrap_or(self.text)
    }

    pub fn declare(&self, out: &mut String) {
        let end = if self.prototype.is_some() { ";" } else { "" };
        out.extend([self.gaps[0], self.declaration(), end, self.gaps[1]]);
    }

    /// Each is an `#include` of a system header, or an `#if` round some.
    pub fn includes(&self) -> impl Iterator<Item = &'static str> {
        self.includes.into_iter().flat_map(|lines| {
            let mut tokens = Tokens::new(lines);
            std::iter::from_fn(move || {
                loop {
                    let (start, line) = (tokens.start, tokens.next()?);
                    let mut open_conditions = nesting(line);
                    let is_wanted = open_conditions != 0 || directive(line)?.1.starts_with('<');
                    while open_conditions != 0 {
                        open_conditions += nesting(tokens.next()?);
                    }
                    if is_wanted {
                        return Some(tokens.since(start));
                    }
                }
            })
        })
    }
}
