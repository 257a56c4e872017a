//! Cuts a header of the runtime into pieces, by its layout alone.

#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub name: &'static str,
    pub text: &'static str,
    /// For a function whose body goes below the program, the text up to that body.
    pub prototype: Option<&'static str>,
    /// It stands in `namespace crow`.
    pub is_wrapper: bool,
    /// For a part of a struct, the index of the piece that opens the struct.
    pub owner: Option<usize>,
    /// The `#include` lines of its file, and its own.
    includes: [&'static str; 2],
    /// What goes before and after it in the output.
    gaps: [&'static str; 2],
}

pub fn read_header(header: &'static str, pieces: &mut Vec<Piece>) {
    let (mut is_wrapper, mut shared_includes) = (false, "");
    // The first paragraph is the file's comment and its guard.
    for paragraph in paragraphs(header.trim_end()).skip(1) {
        let lines = paragraph.split_inclusive('\n');
        let length = lines.take_while(|line| line.starts_with("#include")).map(str::len).sum();
        let (includes, text) = paragraph.split_at(length);
        match text {
            "" => shared_includes = includes,
            "namespace crow {" => is_wrapper = true,
            "}  // namespace crow" => is_wrapper = false,
            _ => {
                let code = code_of(text);
                let body = code.starts_with("CROW_API").then(|| code.split_once(" {\n")).flatten();
                let piece = Piece {
                    name: defined_name(code),
                    text,
                    prototype: body.map(|(prototype, _)| prototype),
                    is_wrapper,
                    owner: None,
                    includes: [shared_includes, includes],
                    gaps: ["", "\n\n"],
                };
                match text.strip_suffix("\n};").filter(|_| is_wrapper) {
                    Some(open) => read_struct(piece, open, pieces),
                    None => pieces.push(piece),
                }
            }
        }
    }
}

/// A paragraph that starts with an ordinary method has that method's name. The others have the struct's.
fn read_struct(whole: Piece, open: &'static str, pieces: &mut Vec<Piece>) {
    let owner = Some(pieces.len());
    let mut parts = open.split("\n\n");
    pieces.extend(parts.next().map(|text| Piece { text, gaps: ["", "\n"], ..whole }));
    for text in parts {
        let code = code_of(text);
        let is_method = code.lines().next().is_some_and(|line| line.contains("CROW_FAST"));
        let name = Some(defined_name(code)).filter(|&name| is_method && name != "operator");
        pieces.push(Piece { name: name.unwrap_or(whole.name), text, owner, gaps: ["\n", "\n"], ..whole });
    }
    pieces.push(Piece { text: "};", owner, ..whole });
}

/// Splits at each blank line that an unindented line follows.
fn paragraphs(text: &str) -> impl Iterator<Item = &str> {
    let breaks =
        memchr::memmem::find_iter(text.as_bytes(), "\n\n").filter(|&at| !text[at + 2..].starts_with(' '));
    breaks.chain([text.len()]).scan(0, |start, end| Some(&text[std::mem::replace(start, end + 2)..end]))
}

/// `text` from the line that names what it defines.
fn code_of(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        match text.split_once('\n') {
            Some((line, rest)) if line.starts_with(['/', '#']) || line.starts_with("template") => text = rest,
            _ => return text.strip_prefix("[[noreturn]] ").unwrap_or(text),
        }
    }
}

fn defined_name(code: &str) -> &str {
    let name = match code.split_once(' ') {
        Some(("struct" | "class" | "union", rest)) => words(rest.trim_start_matches("CROW_ALIASES")).next(),
        _ => code.split(['(', '=', '[', ';']).next().and_then(|head| words(head).last()),
    };
    name.unwrap_or_default()
}

/// The identifiers and numbers outside comments.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    code.flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'))
        .filter(|word| !word.is_empty())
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

    pub fn includes(&self) -> impl Iterator<Item = &'static str> {
        self.includes.into_iter().flat_map(str::lines)
    }

    pub fn is_public(&self) -> bool {
        !code_of(self.text).starts_with("static")
    }
}
