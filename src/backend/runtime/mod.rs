//! The C++ runtime, embedded, and the choice of the pieces of it that a program needs. A piece is needed if the
//! program or a needed piece mentions its name; `runtime/README.md` gives the rules that the headers keep.

mod piece;
mod port;
mod token;

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use self::piece::Piece;
use self::port::{Systems, with_conditions};
use self::token::Tokens;
use super::template::fill;
use crate::mir::{ExprId, Program, TypeKind};
use crate::syntax::ast::FormatSpec;
use crate::types::Linkage;

const BASE: &str = include_str!("../../../runtime/base.hpp");

/// Each comes after those that it includes.
const HEADERS: &[&str] = &[
    include_str!("../../../runtime/stream.hpp"),
    include_str!("../../../runtime/panic.hpp"),
    include_str!("../../../runtime/pool.hpp"),
    include_str!("../../../runtime/process.hpp"),
    include_str!("../../../runtime/memory.hpp"),
    include_str!("../../../runtime/list.hpp"),
    include_str!("../../../runtime/copies.hpp"),
    include_str!("../../../runtime/wide.hpp"),
    include_str!("../../../runtime/bytes.hpp"),
    include_str!("../../../runtime/text.hpp"),
    include_str!("../../../runtime/float.hpp"),
    include_str!("../../../runtime/system.hpp"),
    include_str!("../../../runtime/file.hpp"),
    include_str!("../../../runtime/library.hpp"),
    include_str!("../../../runtime/cpp/number.hpp"),
    include_str!("../../../runtime/cpp/value.hpp"),
    include_str!("../../../runtime/cpp/sequence.hpp"),
    include_str!("../../../runtime/cpp/writer.hpp"),
    include_str!("../../../runtime/cpp/entry.hpp"),
    include_str!("../../../runtime/cpp/host.hpp"),
    include_str!("../../../runtime/cpp/stack.hpp"),
];

/// Few programs call the functions with this prefix, and the others do not pay for reading or compiling them.
const OS_PREFIX: &str = "crow_os_";
const OS: &str = include_str!("../../../runtime/os.hpp");
/// The same holds for this function, and the headers that only it needs.
const PARALLEL_RUN: &str = "crow_parallel_run";
const PARALLEL: &[&str] =
    &[include_str!("../../../runtime/thread.hpp"), include_str!("../../../runtime/parallel.hpp")];

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::read(HEADERS));
static WITH_OS: LazyLock<Runtime> = LazyLock::new(|| Runtime::read(&[HEADERS, &[OS]].concat()));
static WHOLE: LazyLock<Runtime> = LazyLock::new(|| Runtime::read(&[HEADERS, &[OS], PARALLEL].concat()));

struct Runtime {
    pieces: Vec<Piece>,
    by_name: FxHashMap<&'static str, SmallVec<[usize; 2]>>,
}

/// Part of the runtime, as it goes round a program.
#[derive(Debug, Default)]
pub(crate) struct Cut {
    /// What the program's own code must see. It needs no header.
    pub above: String,
    pub includes: String,
    pub below: String,
}

/// The pieces that code which mentions `names` needs.
pub(crate) fn cut<'n>(names: impl IntoIterator<Item = &'n str>) -> Cut {
    cut_with(names, false)
}

/// With `out_of_line`, the core's fast paths stand below like its other functions, and `CROW_INLINE` must say so.
pub(crate) fn cut_with<'n>(names: impl IntoIterator<Item = &'n str>, out_of_line: bool) -> Cut {
    let names: Vec<&str> = names.into_iter().collect();
    let runtime = Runtime::with(names.iter().copied());
    let seen = runtime.reach(&names, Systems::POSIX, Piece::declaration);
    let mut needed = vec![Systems::default(); seen.len()];
    for system in Systems::EACH {
        let reached = needed.iter_mut().zip(runtime.reach(&names, system, |piece| piece.text));
        reached.filter(|&(_, is_reached)| is_reached).for_each(|(systems, _)| systems.add(system));
    }
    let mut guard = Tokens::new(BASE);
    guard.next();
    let base = &BASE[guard.start..];
    let mut cut = Cut { above: format!("{base}\n"), ..Cut::default() };
    let (mut wrappers, mut below, mut includes) = (String::new(), Vec::new(), Vec::<(Systems, &str)>::new());
    for (index, piece) in runtime.pieces.iter().enumerate().filter(|&(index, _)| !needed[index].is_empty()) {
        let mut piece = *piece;
        piece.prototype = piece.prototype.or(piece.inline_prototype.filter(|_| out_of_line));
        if seen[index] {
            piece.declare(if piece.is_wrapper { &mut wrappers } else { &mut cut.above });
        }
        if !seen[index] || piece.prototype.is_some() {
            below.push((needed[index], piece.text));
            for (systems, include) in piece.includes().map(|it| (needed[index].with_header(it), it)) {
                match includes.iter_mut().find(|(_, known)| *known == include) {
                    Some((earlier, _)) => earlier.add(systems),
                    None => includes.push((systems, include)),
                }
            }
        }
    }
    (cut.includes, cut.below) = (with_conditions(includes, "\n"), with_conditions(below, "\n\n"));
    if !wrappers.is_empty() {
        cut.above.extend(["namespace crow {\n\n", &wrappers, "}  // namespace crow\n\n"]);
    }
    cut
}

/// Every name that the code generated for this program may use.
pub(crate) fn public_names(program: &Program) -> impl Iterator<Item = &'static str> {
    let pieces = &Runtime::with(declared_by_library(program)).pieces;
    pieces
        .iter()
        .filter(|piece| !piece.is_static && piece.systems.has(Systems::POSIX))
        .map(|piece| piece.name)
}

fn declared_by_library(program: &Program) -> impl Iterator<Item = &str> {
    program.functions.iter().filter_map(|(_, function)| match &function.linkage {
        Linkage::Runtime(name) => Some(name.as_str()),
        _ => None,
    })
}

/// Whether `namespace crow` has a function of this name, which a call with a list among its arguments would find.
pub(crate) fn has_wrapper(name: &str) -> bool {
    RUNTIME
        .by_name
        .get(name)
        .is_some_and(|found| found.iter().any(|&index| RUNTIME.pieces[index].owner.is_none()))
}

/// The whole core as one C++ file, in which every function that is not `static` has its C name.
pub fn core(program: &Program) -> String {
    let cut = cut(public_names(program).filter(|name| name.starts_with("crow_")));
    let mut text = String::new();
    let holes = [("INCLUDES", &*cut.includes), ("RUNTIME", &(cut.above + &cut.below))];
    fill(&mut text, include_str!("../../../cpp-templates/core.cpp"), &holes);
    text
}

/// The macros that tell the core which threads it has to reckon with. `has_host` says that the exports are called.
pub fn thread_modes(program: &Program, has_host: bool) -> String {
    let threads = (has_host || may_meet_threads(program)).then_some("#define CROW_THREADS\n");
    let is_parallel = declared_by_library(program).any(|name| name == PARALLEL_RUN);
    threads.into_iter().chain(is_parallel.then_some("#define CROW_PARALLEL\n")).collect()
}

/// Whether other code may call into the program, and so from any thread.
fn may_meet_threads(program: &Program) -> bool {
    program.functions.iter().any(|(_, function)| matches!(function.linkage, Linkage::DefinedForC(_)))
        || program.types.iter().any(|(_, ty)| matches!(&ty.kind, TypeKind::Code(code) if code.foreign))
}

/// A format's spec as the core reads it, unless it is empty. A named count is `{}`, for `crow_complete_spec`.
pub fn spec_text(spec: FormatSpec<ExprId>) -> Option<String> {
    let fill = spec.align.map(|_| spec.fill.unwrap_or(' '));
    (spec != FormatSpec::default()).then(|| FormatSpec { fill, ..spec }.map(|_| "").to_string())
}

impl Runtime {
    /// The smallest that has these functions.
    fn with<'n>(names: impl Iterator<Item = &'n str>) -> &'static Runtime {
        let mut runtime = &RUNTIME;
        for name in names {
            if name == PARALLEL_RUN {
                return &WHOLE;
            } else if name.starts_with(OS_PREFIX) {
                runtime = &WITH_OS;
            }
        }
        runtime
    }

    fn read(headers: &[&'static str]) -> Runtime {
        let mut pieces = Vec::with_capacity(512);
        for header in headers {
            piece::read_header(header, &mut pieces);
        }
        let pieces = port::add_ports(pieces);
        let mut by_name: FxHashMap<_, SmallVec<[usize; 2]>> = FxHashMap::default();
        by_name.reserve(pieces.len());
        for (index, piece) in pieces.iter().enumerate() {
            by_name.entry(piece.name).or_default().push(index);
        }
        Runtime { pieces, by_name }
    }

    /// Marks the pieces that `names` lead to on one system, through the part of each that `part` picks.
    fn reach(&self, names: &[&str], system: Systems, part: fn(&Piece) -> &'static str) -> Vec<bool> {
        let mut reached = vec![false; self.pieces.len()];
        let mut mentioned: FxHashSet<&str> = names.iter().copied().collect();
        let named = |name: &str| self.by_name.get(name).into_iter().flatten().copied();
        let mut waiting: Vec<usize> = names.iter().flat_map(|name| named(name)).collect();
        while let Some(index) = waiting.pop() {
            let piece = &self.pieces[index];
            if reached[index]
                || !piece.systems.has(system)
                || piece.owner.is_some_and(|owner| !reached[owner])
            {
                continue;
            }
            reached[index] = true;
            for name in Tokens::new(part(piece)).filter(|word| piece.is_wrapper || word.starts_with("crow_"))
            {
                if mentioned.insert(name) {
                    waiting.extend(named(name));
                }
            }
            // A method may have been mentioned before its struct was.
            let members =
                (index + 1..self.pieces.len()).take_while(|&next| self.pieces[next].owner == Some(index));
            waiting.extend(members.filter(|&member| mentioned.contains(self.pieces[member].name)));
        }
        reached
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn has(text: &str, name: &str) -> bool {
        Tokens::new(text.to_owned().leak()).any(|token| token == name)
    }

    #[test]
    fn a_program_gets_what_it_mentions_and_what_that_mentions() {
        let cut = cut(["add"]);
        assert!(has(&cut.above, "add") && !has(&cut.above, "sub") && has(&cut.above, "crow_fail_overflow"));
        assert!(has(&cut.below, "crow_die") && !has(&cut.above, "crow_die"));
        assert!(cut.includes.contains("<stdio.h>") && !cut.includes.contains("<signal.h>"));
        assert!(!has(&cut.below, "crow_allocate"));
    }

    #[test]
    fn a_port_stands_in_for_a_function_and_for_all_that_only_that_needs() {
        let Cut { above, includes, below } = cut(["crow_start"]);
        assert_eq!([above, below.clone()].map(|text| text.matches("void crow_start(").count()), [1, 3]);
        let condition =
            |text: &str, word| text[..text.find(word).unwrap()].rsplit("#if").next().unwrap().to_owned();
        assert!(condition(&includes, "<signal.h>").starts_with(" !defined(_WIN32) && !defined(__wasi__)"));
        assert!(
            condition(&includes, "<io.h>").starts_with("def _WIN32") && !includes.contains("<windows.h>")
        );
    }

    #[test]
    fn a_method_needs_its_struct_and_a_mention() {
        assert!(!has(&cut(["push"]).above, "push"));
        assert!(!has(&cut(["List"]).above, "push"));
        assert!(has(&cut(["List", "push"]).above, "push"));
    }

    /// All that matters of each piece.
    fn outline(headers: &[&'static str]) -> Vec<String> {
        let bare = |text| Tokens::new(text).flat_map(str::split_whitespace).collect::<String>();
        let describe = |piece: &Piece| {
            let mut includes: Vec<String> = piece.includes().map(bare).collect();
            includes.sort();
            let role = (piece.name, piece.owner, piece.is_wrapper, piece.is_static);
            format!("{role:?} {includes:?} {:?} {}", piece.prototype.map(bare), bare(piece.text))
        };
        Runtime::read(headers).pieces.iter().map(describe).collect()
    }

    #[test]
    fn the_layout_of_the_headers_does_not_matter() {
        let expected = outline(HEADERS);
        for gap in [" ", "\n", "\r\n\r\n\t", " /* } crow_exit ' */ ", "  // { \" #if\n\n"] {
            let spread = |token: &'static str| match token.strip_prefix('#') {
                Some(line) => ["\n  #  ", line, "\n"],
                None => ["", token, gap],
            };
            let lay_out = |&header| &*Tokens::new(header).flat_map(spread).collect::<String>().leak();
            let found = outline(&HEADERS.iter().map(lay_out).collect::<Vec<_>>());
            assert_eq!(found.len(), expected.len(), "{gap:?}");
            found.iter().zip(&expected).for_each(|(found, expected)| assert_eq!(found, expected, "{gap:?}"));
        }
    }

    #[test]
    fn every_piece_of_the_core_has_a_name_that_mentions_find() {
        for piece in WHOLE.pieces.iter().filter(|piece| !piece.is_wrapper) {
            assert!(piece.name.starts_with("crow_"), "{}", piece.text);
        }
    }
}
