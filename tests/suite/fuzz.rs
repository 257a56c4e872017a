//! Broken programs: the project's own, damaged token by token and byte by byte. crowc must neither panic nor hang,
//! and the C++ compiler must take whatever it accepts without a warning.
//!
//! `FUZZ_SECONDS=1800 SEED=7 cargo test --test suite fuzz -- --nocapture` runs it for longer.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use crowc::backend::{cpp, interface};
use crowc::diagnostic::Format;
use crowc::driver::Disk;
use crowc::mir::Goal;
use crowc::syntax::lexer::lex;
use crowc::syntax::token::TokenKind;
use crowc::{Compiler, format, on_large_stack};
use fastrand::Rng;
use walkdir::WalkDir;

use crate::support::{Project, REPOSITORY, imports_headers, lasting_folder};

const QUICK_MUTANTS: usize = 400;
/// Far longer than any mutant needs, so that only a hang reaches it.
const PATIENCE: Duration = Duration::from_secs(120);

/// Tokens that can stand in for each other without a syntax error.
const FAMILIES: &[&str] = &[
    "+ - * / % +% -% *% << >> & | ^ && || == != < <= > >=",
    "= += -= *= /= %= <<= >>= &= |= ^= +%= *%=",
    "i8 i16 int i64 isize u8 u16 uint u64 usize f32 f64 bool char str void cstr [int] *u8 [str;2] [int;0] Option[int] func()",
    "0 1 2 -1 127 255 256 2147483647 4294967296 9223372036854775807 0.0 1e308 'a' \"\" true null [] [1] ~0",
    "let var const",
    "break continue return",
    ".. ..=",
];

fn corpus() -> Vec<String> {
    let folders = ["tests/golden", "tests/library", "tests/interop", "examples", "benches/programs"];
    let files = folders
        .iter()
        .flat_map(|folder| WalkDir::new(Path::new(REPOSITORY).join(folder)).sort_by_file_name());
    let files = files
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.extension().is_some_and(|it| it == "crow"));
    files
        .filter_map(|path| fs::read_to_string(path).ok())
        .filter(|text| (40..6000).contains(&text.len()) && !imports_headers(text))
        .collect()
}

fn mutate(text: &str, corpus: &[String], rng: &mut Rng) -> String {
    let tokens = lex(text, 0).tokens;
    let range = |at: usize| tokens[at].span.start as usize..tokens[at].span.end as usize;
    let (at, other) = (rng.usize(..tokens.len()), rng.usize(..tokens.len()));
    let (own, lines): (_, Vec<&str>) = (&text[range(at)], text.lines().collect());
    let line_start = text[..range(at).start].rfind('\n').map_or(0, |end| end + 1);
    let line = line_start..text[line_start..].find('\n').map_or(text.len(), |end| line_start + end);
    let family = FAMILIES
        .iter()
        .map(|family| family.split(' ').collect::<Vec<_>>())
        .find(|family| family.contains(&own));
    let mut near = (at.saturating_sub(30)..tokens.len().min(at + 30))
        .filter(|&near| tokens[near].kind == tokens[at].kind);
    let (replaced, with) = match rng.u8(..20) {
        0 => (range(at), String::new()),
        1 => (range(at), format!("{own} {}", &text[range(other)])),
        2 => (range(at), text[range(other)].to_owned()),
        3 => (
            range(at),
            format!(
                "{}{own}",
                rng.choice("\0\"'`\\{}([\n\t\r#é\u{202e}*&-!~.?".chars().collect::<Vec<_>>()).unwrap()
            ),
        ),
        4 => (range(at).start..text.len(), String::new()),
        5 | 6 => (line, String::new()),
        7 | 8 => (line_start..line_start, format!("{}\n", rng.choice(&lines).unwrap_or(&""))),
        9 => (
            line_start..line_start,
            format!(
                "{}\n",
                rng.choice(rng.clone().choice(corpus).unwrap().lines().collect::<Vec<_>>()).unwrap()
            ),
        ),
        10 if tokens[at].starts_line => {
            (range(at), format!("{} {own}", rng.choice(["defer", "export", "[[unchecked]]", "_ ="]).unwrap()))
        }
        11 if tokens[at].kind == TokenKind::Name => (
            range(at),
            rng.choice(["[@]", "(@ as u8)", "@[0]", "@[1..]", "[@; 2]", "(@ + @)", "func() { return @ }()"])
                .unwrap()
                .replace('@', own),
        ),
        _ if let Some(family) = family => (range(at), rng.choice(family).unwrap().to_owned()),
        _ => (range(at), near.nth(rng.usize(..12)).map_or(own, |near| &text[range(near)]).to_owned()),
    };
    let mut mutant = text.to_owned();
    mutant.replace_range(replaced, &with);
    mutant
}

/// The C++ of the mutant, if crowc accepts it.
fn translate(project: &Project, text: &str) -> Result<Option<String>, String> {
    project.write("main.crow", text);
    let (roots, text) = ([project.path("main.crow")], text.to_owned());
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let disk = Disk::default();
        let mut compiler = Compiler::new(&disk, &[], Format::Report { colour: false });
        let translated = compiler.compile(&roots, Goal::Program, |program, _| {
            let name = if program.main.is_none() { "mutant" } else { "" };
            interface::rust(&interface::describe(&program, "mutant").0);
            cpp::emit(&program, &cpp::Options { name: name.to_owned(), ..Default::default() })
        });
        sender.send(on_large_stack(&roots, || format::format(&text).is_ok()).and(translated))
    });
    receiver.recv_timeout(PATIENCE).map_err(|_| "it hangs".to_owned())?.map_err(|crash| crash.to_string())
}

fn compile(project: &Project, code: &str) -> Result<(), String> {
    project.write("main.cpp", code);
    let ran = project.run("c++", &["-std=c++17", "-Wall", "-Wextra", "-Werror", "-S", "main.cpp"]);
    // A mutant may name a foreign header or function that does not exist, which is its own fault.
    let is_excused = project.read("main.crow").contains("\"C++\"");
    let complaint = ran.stderr.lines().find_map(|line| Some(line.split_once("error")?.1.to_owned()));
    if ran.status == Some(0) || is_excused {
        Ok(())
    } else {
        Err(format!("C++ error{}", complaint.unwrap_or(ran.stderr)))
    }
}

#[test]
fn mutants_are_refused_or_compile() {
    let number = |name| env::var(name).ok().map(|value| value.parse::<u64>().unwrap());
    let (seed, seconds, start) = (number("SEED").unwrap_or(1), number("FUZZ_SECONDS"), Instant::now());
    let (corpus, project, mut rng) = (corpus(), Project::new(&[]), Rng::with_seed(seed));
    let (mut tried, mut compiled, mut faults) = (0, 0, BTreeSet::new());
    while seconds.map_or(tried < QUICK_MUTANTS, |seconds| start.elapsed().as_secs() < seconds) {
        let original = rng.choice(&corpus).unwrap();
        let mutant = (0..rng.usize(1..4)).fold(original.clone(), |text, _| mutate(&text, &corpus, &mut rng));
        if mutant == *original {
            continue;
        }
        tried += 1;
        let verdict = translate(&project, &mutant).and_then(|code| {
            compiled += usize::from(code.is_some());
            code.map_or(Ok(()), |code| compile(&project, &code))
        });
        if let Err(fault) = verdict
            && faults.insert(fault.clone())
        {
            let kept = lasting_folder(&format!("mutant-{seed}-{tried}.crow"));
            fs::write(&kept, &mutant).unwrap();
            println!("{}: {fault}", kept.display());
        }
    }
    println!("{tried} mutants, of which {compiled} were accepted and compiled");
    assert!(faults.is_empty(), "{faults:#?}");
    assert!(compiled > tried / 50, "the mutants are too damaged to reach the back end");
}
