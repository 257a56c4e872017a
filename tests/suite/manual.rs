//! The README, `docs/` and `examples/` tell the truth: their programs run as shown, and what they point to exists.

use std::path::{Path, PathBuf};
use std::{fs, thread};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use walkdir::WalkDir;

use crate::support::{CROWC, Project, REPOSITORY, Ran, Run, can_read_headers_of, is_available, needs_tool};

/// Code that starts with one of these is taken for a path in the repository.
const FOLDERS: &[&str] = &[
    ".ci/",
    "benches/",
    "build-helper/",
    "cpp-templates/",
    "docs/",
    "editors/",
    "examples/",
    "runtime/",
    "src/",
    "tests/",
];

#[test]
fn crow_blocks_behave_as_shown() {
    let pages = pages();
    let mut examples = Vec::new();
    for page in &pages {
        for (index, block) in page.blocks.iter().enumerate() {
            // The examples of docs/errors.md have labels, and a test, of their own.
            if ["crow", "crow,error"].contains(&block.language.as_str()) {
                examples.push((
                    page,
                    block,
                    page.blocks.get(index + 1).filter(|next| next.language == "output"),
                ));
            }
        }
    }
    assert!(examples.len() > 40);
    let share = examples.len().div_ceil(thread::available_parallelism().unwrap().get());
    thread::scope(|scope| {
        for examples in examples.chunks(share) {
            scope.spawn(move || {
                examples.iter().for_each(|&(page, block, output)| try_example(page, block, output))
            });
        }
    });
}

fn try_example(page: &Page, block: &Block, output: Option<&Block>) {
    if !can_read_headers_of(&block.text) {
        return;
    }
    let project = Project::new(&[("main.crow", &block.text)]);
    let demand = |status: i32, ran: Ran| {
        assert_eq!(ran.status, Some(status), "{}:{}\n{}", page.path.display(), block.line, ran.stderr);
        (ran.stdout, ran.stderr)
    };
    if block.language == "crow,error" {
        demand(1, project.crowc(&["check", "main.crow"]));
    } else if block.text.contains("func main(") {
        let (stdout, stderr) = demand(0, project.crowc(&["run", "main.crow"]));
        let expected = output.map_or(&stdout, |output| &output.text);
        assert_eq!((&stdout, &*stderr), (expected, ""), "{}:{}", page.path.display(), block.line);
    } else {
        demand(0, project.crowc(&["main.crow", "-o", "main.cpp"]));
        demand(0, project.run("c++", &["-std=c++17", "-fsyntax-only", "main.cpp"]));
    }
}

#[test]
fn links_and_paths_lead_somewhere() {
    let mut broken = Vec::new();
    for page in pages() {
        let links = page.links.iter().filter(|link| !link.contains("://") && !link_exists(&page, link));
        let paths =
            page.code.iter().filter(|code| is_path(code) && !Path::new(REPOSITORY).join(code).exists());
        broken.extend(links.chain(paths).map(|target| format!("{}: {target}", page.path.display())));
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

fn link_exists(page: &Page, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let path = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
    path.exists() && (anchor.is_empty() || Page::read(path).anchors.iter().any(|known| known == anchor))
}

/// Patterns such as `tests/golden/NAME.cpp` or `runtime/*.hpp` are not paths.
fn is_path(code: &str) -> bool {
    let plain = code.trim_end_matches("README.md").trim_end_matches("Cargo.toml");
    FOLDERS.iter().any(|folder| code.starts_with(folder))
        && plain.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || "/._-".contains(c))
}

#[test]
#[ignore = "slow"]
fn the_examples_run_as_their_page_shows() {
    let page = Page::read(Path::new(REPOSITORY).join("examples/README.md"));
    let sessions = page.blocks.iter().filter(|block| block.language == "console");
    let commands: Vec<_> = sessions.flat_map(|block| block.text.split("$ crowc ").skip(1)).collect();
    assert!(commands.len() >= 5);
    for command in commands.into_iter().filter(|command| has_what_it_needs(command)) {
        let (line, expected) = command.split_once('\n').unwrap();
        // Every second piece is in quotes.
        let pieces = line.split('\'').enumerate();
        let args = pieces
            .flat_map(|(i, piece)| if i % 2 == 1 { vec![piece] } else { piece.split_whitespace().collect() });
        let ran = Project::new(&[]).command(CROWC, &[]).args(args).current_dir(REPOSITORY).ran();
        assert_eq!(ran.stdout + &ran.stderr, expected, "crowc {line}");
    }
}

#[test]
#[ignore = "slow"]
fn the_examples_pass_their_own_tests() {
    let entries = fs::read_dir(format!("{REPOSITORY}/examples")).unwrap().map(|entry| entry.unwrap().path());
    let entries = entries.filter(|path| path.is_dir() || path.extension().is_some_and(|it| it == "crow"));
    let paths =
        Vec::from_iter(entries.map(|path| path.display().to_string()).filter(|path| has_what_it_needs(path)));
    let has_tests = |path: &&String| {
        WalkDir::new(path)
            .into_iter()
            .any(|it| fs::read_to_string(it.unwrap().path()).is_ok_and(|text| text.contains("[[test]]")))
    };
    let args = Vec::from_iter(["test"].into_iter().chain(paths.iter().filter(has_tests).map(String::as_str)));
    assert!(args.len() > 4);
    Project::new(&[]).crowc(&args).ok();
}

/// Only one example uses libraries from outside.
fn has_what_it_needs(command: &str) -> bool {
    let has =
        |package| is_available(package, Project::new(&[]).run("pkg-config", &[package]).status == Some(0));
    !command.contains("examples/search")
        || can_read_headers_of("import c \"") && needs_tool("pkg-config") && has("sqlite3") && has("zlib")
}

fn pages() -> Vec<Page> {
    let roots = [("", 1), ("docs", usize::MAX), ("examples", usize::MAX)];
    let files = roots
        .into_iter()
        .flat_map(|(root, depth)| WalkDir::new(Path::new(REPOSITORY).join(root)).max_depth(depth));
    let files = files.map(|entry| entry.unwrap().into_path());
    files.filter(|path| path.extension().is_some_and(|extension| extension == "md")).map(Page::read).collect()
}

#[derive(Default)]
struct Page {
    path: PathBuf,
    blocks: Vec<Block>,
    links: Vec<String>,
    /// What stands in backticks.
    code: Vec<String>,
    anchors: Vec<String>,
}

struct Block {
    language: String,
    text: String,
    line: usize,
}

impl Page {
    fn read(path: PathBuf) -> Page {
        let source = fs::read_to_string(&path).unwrap();
        let mut page = Page { path, ..Page::default() };
        let (mut language, mut text) = (String::new(), String::new());
        for (event, range) in Parser::new_ext(&source, Options::ENABLE_TABLES).into_offset_iter() {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string())
                }
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor(&text)),
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(name))) => {
                    (language, text) = (name.into_string(), String::new())
                }
                Event::End(TagEnd::CodeBlock) => {
                    let line = source[..range.start].lines().count() + 1;
                    page.blocks.push(Block {
                        language: std::mem::take(&mut language),
                        text: text.clone(),
                        line,
                    });
                }
                Event::Text(piece) => text += &piece,
                Event::Code(code) => {
                    text += &code;
                    page.code.push(code.into_string());
                }
                _ => {}
            }
        }
        page
    }
}

/// As GitHub names a heading.
fn anchor(heading: &str) -> String {
    heading
        .to_lowercase()
        .replace(' ', "-")
        .replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', "")
}
