//! The library in `runtime/std`: its own tests, its panics, its input, and its reference.

use std::collections::BTreeSet;
use std::fs;

use crowc::Compiler;
use crowc::check::Reach;
use crowc::diagnostic::Format;
use crowc::driver::Disk;
use crowc::syntax::LIBRARY_MODULES;
use indoc::{formatdoc, indoc};

use crate::support::{Project, REPOSITORY, Run};

#[test]
fn every_body_checks_without_a_warning() {
    let imports = LIBRARY_MODULES.iter().map(|name| format!("import \"std/{name}\"\n"));
    let source = format!("#include <core/core.cw>\n{}", imports.collect::<String>());
    let project = Project::new(&[("main.crow", &source)]);
    let disk = Disk::default();
    let mut compiler = Compiler { reach: Reach::WholeLibrary, ..Compiler::new(&disk, &[], Format::Plain) };
    compiler.check(&[project.path("main.crow")], |_, _| ()).unwrap();
    let messages = compiler.messages.to_string();
    assert!(messages.is_empty(), "{messages}");
}

#[test]
fn its_own_tests_pass() {
    Project::new(&[]).crowc(&["test", &format!("{REPOSITORY}/tests/library")]).ok();
}

#[test]
fn panics_are_reported_at_the_users_call() {
    let cases = [
        ("list.insert(3, 0)", "index out of bounds"),
        ("list.insert(-1, 0)", "index out of bounds"),
        ("list.remove(2)", "index out of bounds"),
        ("list.swap(0, -1)", "index out of bounds"),
        ("deque.at(0)", "index out of bounds"),
        ("list.resize(-1, 0)", "value out of range"),
        ("list.truncate(-1)", "value out of range"),
        (r#""1".parse_int_base(37)"#, "value out of range"),
        (r#"list.find(0).expect("no zero")"#, "no zero"),
        (r#"list.find(0).ok_or(7).expect("no zero")"#, "no zero: 7"),
        ("dice.below(0)", "value out of range"),
        ("math.gcd(i64.MIN, 0)", "integer overflow"),
        (r#"csv.write([], '"')"#, "value out of range"),
        ("list.reserve(isize.MAX)", "out of memory"),
        ("list.sum()", "integer overflow"),
        ("abs(i8.MIN)", "integer overflow"),
        (r#""a".repeat(-1)"#, "value out of range"),
        (r#""a".split("")"#, "value out of range"),
        (r#""a".replace("", "b")"#, "value out of range"),
        ("str_from_cstr(null)", "null pointer"),
        ("list.find(0).unwrap()", "unwrap of None"),
        (r#"list.find(0).ok_or(["why"]).unwrap()"#, r#"unwrap of Err: ["why"]"#),
    ];
    let arms = cases.iter().enumerate().map(|(i, (call, _))| format!("case \"{i}\" {{ {call} }}\n"));
    let source = formatdoc! {r#"
        import ("std/collections"; "std/csv"; "std/math"; "std/os"; "std/random")
        func main() {{
          var (list, dice) = ([1, int.MAX], random.Random.seeded(1))
          var deque: collections.Deque[int]
          match os.args()[0] {{
        {}case _ {{}} }} }}
    "#, arms.collect::<String>()};
    let project = Project::new(&[("main.crow", &source)]);
    project.crowc(&["build", "main.crow", "-o", "app"]).ok();
    for (i, (call, message)) in cases.iter().enumerate() {
        let stderr = project.run("./app", &[&i.to_string()]).exits(101).stderr;
        let position = format!("\n  at main.crow:{}:", i + 6);
        assert!(
            stderr.starts_with(&format!("panic: {message}")) && stderr.contains(&position),
            "{call}: {stderr}"
        );
    }
}

#[test]
fn a_sort_that_panics_in_a_library_leaves_the_list_whole() {
    let library = indoc! {r#"
        module words
        var words = "e d c b a g f".words().map(func(word) { return word.repeat(2) })
        var patience = 0
        export func sort(comparisons: int) {
          patience = comparisons
          words.sort_by(func(a, b) {
            patience--
            assert(patience >= 0)
            return a < b
          })
        }
        export func all() -> str { return words.sorted().join("") }
    "#};
    let host = indoc! {r#"
        #include <cstdio>
        #include "words.hpp"
        int main() {
          for (int comparisons = 0;; ++comparisons) {
            try {
              words::sort(comparisons);
              std::puts(comparisons > 6 ? "sorted after many panics" : "too few panics");
              return 0;
            } catch (const crow::Panic&) {
              if (words::all() != "aabbccddeeffgg") return 1;
            }
          }
        }
    "#};
    let project = Project::new(&[("words.crow", library), ("host.cpp", host)]);
    project.crowc(&["words.crow", "-o", "words.cpp", "--header", "words.hpp"]).ok();
    project.run("c++", &["-std=c++17", "words.cpp", "host.cpp", "-o", "app"]).ok();
    assert_eq!(project.run("./app", &[]).ok(), "sorted after many panics\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_that_loses_data_says_so_once() {
    let source = indoc! {r#"
        import ("std/fs"; "std/os")
        func main() -> Result[void, str] {
          var file = fs.append("/dev/full")?
          file.write("lost")?
          if os.args() == ["close"] { return file.close() }
          return if os.args() == ["flush"] { file.flush() } else { .Ok() }
        }
    "#};
    let project = Project::new(&[("main.crow", source)]);
    project.crowc(&["build", "main.crow", "-o", "app"]).ok();
    for (step, status, kind) in [("close", 1, "error"), ("flush", 1, "error"), ("drop", 101, "panic")] {
        let stderr = project.run("./app", &[step]).exits(status).stderr;
        assert!(stderr.starts_with(&format!("{kind}: cannot write /dev/full: No space left")), "{stderr}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_closed_stream_and_an_ignored_signal_lose_nothing() {
    let source = indoc! {r#"
        import ("std/fs"; "std/process")
        func main() -> Result[void, str] {
          var file = fs.create("data.txt")?
          file.write(process.run("echo", ["data"], "")?.stdout)?
          file.flush()?
          eprintln("a warning")
          return .Ok()
        }
    "#};
    let project = Project::new(&[("main.crow", source)]);
    project.crowc(&["build", "main.crow", "-o", "program"]).ok();
    _ = project.run("bash", &["-c", "trap '' CHLD; exec ./program 2>&-"]);
    assert_eq!(project.read("data.txt"), "data\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_stream_is_read_in_less_memory_than_it_holds() {
    let source = indoc! {r#"
        import "std/fs"
        func main() -> Result[void, str] {
          var (file, total) = (fs.open("/dev/stdin")?, 0 as isize)
          loop case .Some(line) = file.read_line()? { total += line.len() + 1 + file.read(151)?.len() }
          println("{total}")
        }
    "#};
    let project = Project::new(&[("main.crow", source)]);
    project.crowc(&["build", "main.crow", "-o", "app"]).ok();
    let script = format!("yes {} | head -c 151000000 | (ulimit -v 40000; ./app)", "x".repeat(150));
    assert_eq!(project.run("sh", &["-c", &script]).ok(), "151000000\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_deep_tree_of_folders_needs_few_descriptors() {
    let source = indoc! {r#"
        import ("std/fs"; "std/io")
        func main() -> Result[void, str] {
          fs.make_dirs("tree")?
          // It grows at the top, since no system call takes its longest paths.
          loop _ in 0..2100 {
            fs.make_dirs("top/e")?
            io.write_file("top/e/f", "")?
            fs.rename("tree", "top/d")?
            fs.rename("top", "tree")?
          }
          let found = fs.walk("tree")?
          println("{} {} {}", found.len(), found[0] == "tree/" + "d/".repeat(2099) + "e/f", found[2099])
          fs.remove_tree("tree")?
          println("{}", fs.exists("tree"))
        }
    "#};
    let project = Project::new(&[("main.crow", source)]);
    project.crowc(&["build", "main.crow", "-o", "app"]).ok();
    assert_eq!(project.run("sh", &["-c", "ulimit -n 48; ./app"]).ok(), "2100 true tree/e/f\nfalse\n");
}

#[test]
fn input_and_output_keep_their_order() {
    let source = indoc! {r#"
        #include <core/core.cw>
        import ("std/io"; "std/os")
        func main() {
          loop i in 0..os.args().len() { print("{} ", io.read_line()) }
          print_str("then ")
          println("{} {}", [io.read_all()], io.read_line())
          io.flush()
          exit(259)
        }
    "#};
    let project = Project::new(&[("main.crow", source)]);
    project.crowc(&["build", "main.crow", "-o", "app"]).ok();
    let read = |lines: &[&str], input| project.command("./app", lines).ran_with_input(input).exits(3).stdout;
    assert_eq!(read(&["", ""], "a\0b\r\n\nrest\n"), "Some(\"a\\0b\") Some(\"\") then [\"rest\\n\"] None\n");
    assert_eq!(read(&["", ""], "no end\r"), "Some(\"no end\\r\") None then [\"\"] None\n");
}

#[test]
fn the_reference_lists_every_public_item_with_its_comment() {
    let mut expected = BTreeSet::new();
    for file in fs::read_dir(format!("{REPOSITORY}/runtime/std")).unwrap() {
        let (source, mut comment) = (fs::read_to_string(file.unwrap().path()).unwrap(), Vec::new());
        if source.contains("Programs cannot import it.") {
            continue;
        }
        for line in source.lines().map(str::trim) {
            if let Some(text) = line.strip_prefix("/// ") {
                comment.push(text);
            } else if let Some(head) = public_head(line, &source) {
                assert!(!comment.is_empty(), "`{head}` has no doc comment");
                expected.insert(format!("| `{head}` | {} |", std::mem::take(&mut comment).join(" ")));
            }
        }
    }
    let page = fs::read_to_string(format!("{REPOSITORY}/docs/library.md")).unwrap();
    let rows: BTreeSet<_> = page.lines().filter(|line| line.starts_with("| `")).map(String::from).collect();
    let (missing, stale): (Vec<_>, Vec<_>) =
        (expected.difference(&rows).collect(), rows.difference(&expected).collect());
    assert!(
        missing.is_empty() && stale.is_empty(),
        "docs/library.md lacks {missing:#?} and must lose {stale:#?}"
    );
}

/// What `line` declares, without its attributes and body, if programs can use it.
fn public_head<'a>(line: &'a str, source: &str) -> Option<&'a str> {
    let item = if line.starts_with("[[") { line.split_once("]] ")?.1 } else { line };
    let declared = item.trim_start_matches("export ").trim_start_matches("decl ");
    let method = declared.strip_prefix("func (").and_then(|method| method.split_once(") "));
    let of_type = || declared.strip_prefix("func ")?.split('(').next()?.split_once('.');
    let public = match method.or_else(of_type) {
        Some((receiver, name)) => {
            let owner = receiver.split('[').next()?;
            !name.starts_with('_')
                && (owner.is_empty()
                    || source.contains(&format!("export struct {owner}"))
                    || !source.contains(&format!("struct {owner}")))
        }
        None => item.starts_with("export "),
    };
    let head = if declared.starts_with("enum") {
        declared
    } else {
        declared.split(" {").next()?.split(" = ").next()?
    };
    public.then_some(head)
}
