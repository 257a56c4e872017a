//! clang's errors, cut down to what helps at a line of Crow.

use clang::diagnostic::Diagnostic;
use clang::source::SourceLocation;

use crate::diagnostic::count;
use crate::types::imported::{GUESS, Reach, Refusal};

const MOST_CANDIDATES: usize = 4;
const LONGEST_TEXT: usize = 240;

/// What Crow's users call the types that stand for their values.
const WORDS: [(&str, &str); 10] = [
    ("crow_Callable<", "a function value"),
    ("crow_Function<", "a function"),
    ("crow_Implementer", "a Crow value"),
    ("crow_Derived", "a Crow value"),
    ("crow_StandIn<", "a Crow value"),
    ("crow_Elements<", "a list"),
    ("crow_Spanned<", "a lent list"),
    ("crow_Pointer<", "a pointer"),
    ("std::basic_string_view<char>", "str"),
    ("std::string_view", "str"),
];

pub struct Error {
    /// Of the line among the questions that leads to it.
    pub offset: Option<usize>,
    pub refusal: Refusal,
}

impl Error {
    pub fn of(diagnostic: &Diagnostic) -> Error {
        let children = diagnostic.get_children();
        let in_questions = |location: SourceLocation| {
            let expansion = location.get_expansion_location();
            expansion
                .file
                .filter(|file| file.get_path() == std::path::Path::new(super::libclang::QUESTIONS))
                .map(|_| expansion.offset as usize)
        };
        let own = in_questions(diagnostic.get_location());
        let requests = children.iter().filter(|note| !note.get_text().starts_with("in file included"));
        let offset = own.or_else(|| requests.into_iter().find_map(|note| in_questions(note.get_location())));
        let mut notes = Vec::from_iter(
            children
                .iter()
                .filter(|note| own.is_some() && note.get_text().starts_with("candidate"))
                .map(candidate)
                .filter(|note| !note.starts_with("candidate `operator type-parameter")),
        );
        notes.dedup();
        if let Some(more @ 1..) = notes.len().checked_sub(MOST_CANDIDATES) {
            notes.truncate(MOST_CANDIDATES);
            notes.push(format!("and {}", count(more, "more candidate")));
        }
        let place = diagnostic.get_location().get_expansion_location();
        if let Some(file) =
            place.file.filter(|file| own.is_none() && !file.get_path().starts_with("/crow-imports"))
        {
            notes.insert(0, format!("that is at {}:{}", file.get_path().display(), place.line));
        }
        let argument =
            children.iter().filter_map(|note| failed_argument(&note.get_text())).max().unwrap_or(0);
        Error {
            offset,
            refusal: Refusal {
                message: plainly(&diagnostic.get_text()),
                notes,
                is_in_template: own.is_none(),
                reach: Reach { argument, column: own.map_or(0, |_| place.column) },
            },
        }
    }
}

/// The 2 of `… for 2nd argument`.
fn failed_argument(note: &str) -> Option<u32> {
    let ordinal = note.split_once(" argument")?.0.rsplit_once(" for ")?.1;
    ordinal.trim_end_matches(char::is_alphabetic).parse().ok()
}

/// `f(int): no known conversion …`
fn candidate(note: &Diagnostic) -> String {
    let text = note.get_text();
    let name = note
        .get_location()
        .get_entity()
        .filter(|it| it.is_declaration())
        .and_then(|it| it.get_display_name());
    let reason = text.split_once(": ").map(|(_, reason)| format!(": {reason}")).unwrap_or_default();
    plainly(&name.map_or(text.clone(), |name| format!("candidate '{name}'{reason}")))
}

/// Quotes as Crow does, and leaves out the names that crowc has made.
fn plainly(mut text: &str) -> String {
    let mut plain = String::new();
    while let Some((words, rest)) = text.split_once('\'')
        && let Some((mut quoted, rest)) = rest.split_once('\'')
    {
        text = rest;
        if let Some((meant, rest)) = rest.strip_prefix(" (aka '").and_then(|rest| rest.split_once("')")) {
            (quoted, text) = (if quoted.contains("crow_") { meant } else { quoted }, rest);
        }
        plain.extend([words, &quote(quoted)]);
    }
    plain += text;
    plain =
        plain.replace("no matching function for call to `crow_implicit`", "C++ has no conversion for this");
    match plain.char_indices().nth(LONGEST_TEXT) {
        Some((end, _)) => format!("{}…", &plain[..end]),
        None => plain,
    }
}

fn quote(name: &str) -> String {
    if let Some((before, (_, rest))) =
        name.split_once(GUESS).and_then(|(a, b)| Some((a, b.split_once("::")?)))
    {
        return quote(&[before, rest].concat());
    }
    let bare = name.trim_start_matches("const ").trim_start_matches("::");
    match WORDS.iter().find(|(start, _)| bare.starts_with(start)) {
        Some((_, "str")) => "`str`".to_owned(),
        Some((_, words)) => (*words).to_owned(),
        None => format!("`{}`", without_stand_ins(name).replace("std::basic_string<char>", "std::string")),
    }
}

/// A type with words for those of its template arguments that crowc has made.
fn without_stand_ins(name: &str) -> String {
    let made = WORDS.iter().filter(|(start, _)| start.starts_with("crow_") && start.ends_with('<'));
    let Some((at, words)) = made.filter_map(|(start, words)| Some((name.find(start)?, words))).min() else {
        return name.to_owned();
    };
    let mut depth = 0;
    let rest = name[at..].split_once(|c| {
        depth += i32::from(c == '<') - i32::from(c == '>');
        c == '>' && depth == 0
    });
    format!("{}({words}){}", &name[..at], without_stand_ins(rest.map_or("", |it| it.1)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn generated_names_give_way_to_what_they_mean() {
        let text =
            "no conversion from 'crow_Id<X>' (aka 'long') to 'Size' (aka 'int') for 'crow_Callable<A>'";
        assert_eq!(super::plainly(text), "no conversion from `long` to `Size` for a function value");
        assert_eq!(
            super::plainly("constructor for 'crow_guess_c3::crow_Derived'"),
            "constructor for a Crow value"
        );
        assert_eq!(super::plainly("in 'R<crow_Callable<S<A>>, int>'"), "in `R<(a function value), int>`");
    }
}
