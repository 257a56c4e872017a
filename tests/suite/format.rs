//! The formatter and `crowc fmt`.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use crowc::format::format;
use crowc::syntax::lexer::lex;
use indoc::indoc;
use walkdir::WalkDir;

use crate::format_safety::assert_formats_safely;
use crate::support::{CROWC, Project, REPOSITORY, Run};

const WHOLE_GRAMMAR: &str = include_str!("../golden/run/syntax/whole_grammar.crow");
const SHORT_FORMS: &str = include_str!("../golden/run/syntax/short_forms.crow");

/// The Crow files in `folder` that are UTF-8, without their byte-order marks.
fn crow_files(folder: &str) -> Vec<(PathBuf, String)> {
    let entries = WalkDir::new(Path::new(REPOSITORY).join(folder)).into_iter();
    let entries = entries.filter_entry(|entry| entry.file_name() != "target" && entry.file_name() != ".git");
    let paths = entries.map(|entry| entry.unwrap().into_path());
    let paths =
        paths.filter(|path| path.extension().is_some_and(|ending| ending == "crow" || ending == "cw"));
    let read =
        |path: PathBuf| Some((path.clone(), fs::read_to_string(path).ok()?.replacen('\u{FEFF}', "", 1)));
    let files: Vec<_> = paths.filter_map(read).collect();
    assert!(!files.is_empty(), "no Crow files in {folder}");
    files
}

/// `text` with `insert` before each token that `chosen` picks by its index and whether it starts a line.
fn with_inserted(text: &str, insert: &str, chosen: impl Fn(usize, bool) -> bool) -> String {
    let (mut out, mut copied) = (String::new(), 0);
    for (_, token) in
        lex(text, 0).tokens.iter().enumerate().filter(|(index, token)| chosen(*index, token.starts_line))
    {
        out.extend([&text[copied..token.span.start as usize], insert]);
        copied = token.span.start as usize;
    }
    out + &text[copied..]
}

#[test]
fn every_file_in_the_project_formats_safely_with_comments_between_all_its_tokens() {
    for (path, text) in crow_files(".") {
        if format(&text).is_err() {
            assert!(
                path.components().any(|part| part.as_os_str() == "refuse"),
                "{} does not parse",
                path.display()
            );
            continue;
        }
        assert_formats_safely(&text);
        assert_formats_safely(&with_inserted(
            &with_inserted(&text, " /* c */", |_, _| true),
            "// c\n",
            |_, starts| starts,
        ));
    }
}

#[test]
fn a_comment_with_a_line_end_formats_safely_wherever_it_parses() {
    let mut tried = 0;
    for item in WHOLE_GRAMMAR.split("\n\n").chain(SHORT_FORMS.split("\n\n")) {
        for index in 0..lex(item, 0).tokens.len() {
            let comment = [" // c\n", " /* c\n  d */ "][index % 2];
            let text = with_inserted(item, comment, |other, _| other == index);
            if format(&text).is_ok() {
                assert_formats_safely(&text);
                tried += 1;
            }
        }
    }
    assert!(tried > 500);
}

#[test]
fn the_library_and_the_examples_are_formatted() {
    for (path, text) in ["runtime/std", "examples"].into_iter().flat_map(crow_files) {
        assert!(format(&text) == Ok(text), "run `crowc fmt {}`", path.display());
    }
}

#[test]
fn the_style_does_not_depend_on_the_spacing_given() {
    for tidy in [WHOLE_GRAMMAR, SHORT_FORMS] {
        let spread = with_inserted(tidy, " \t ", |_, _| true).replace('\n', " \r\n");
        let unindented: String = tidy.lines().flat_map(|line| [line.trim_start(), "\n"]).collect();
        for text in [tidy, &spread, &unindented] {
            assert_eq!(format(text).unwrap(), tidy);
        }
    }
}

#[test]
fn a_part_of_a_number_does_not_become_a_float() {
    assert_eq!(format("let x = 1 . 0\nlet y = t . 0 . 1").unwrap(), "let x = 1 .0\nlet y = t.0.1\n");
}

#[test]
fn uses_of_headers_stay_as_the_manual_has_them() {
    let tidy = "import cpp (\"<a>\"; \"<b>\")\nlet x = cpp.match(1).as[int]()\nlet y = cpp.Entry{func: 1}\n";
    assert_eq!(format(tidy).unwrap(), tidy);
}

#[test]
fn blank_lines_and_comments_are_tidied() {
    let untidy = "\n\n//a  \n\n\n\nfunc f( /*b*/x:int/*c*/ ){//d\n\ng([\n\n1,   //e\n//f\n\n])\n\n//g\n\n}\nvar s=`\r\n x\r\r\n`//h";
    let tidy = indoc! {"
        //a

        func f(/*b*/ x: int /*c*/) { //d

          g([
            1, //e
            //f
          ])

          //g
        }
        var s = `
         x\r\r
        ` //h
    "};
    assert_eq!(format(untidy).unwrap(), tidy);
    assert_eq!(format(" \n").unwrap(), "");
}

const UNTIDY: &str = "func f(){\nreturn\n}\n";
const TIDY: &str = "func f() {\n  return\n}\n";

#[test]
fn the_command_rewrites_what_it_can_and_leaves_the_rest_alone() {
    let broken = "func f(){\nlet\n}\n";
    let project =
        Project::new(&[("src/a broken.crow", broken), ("src/b/c.cw", UNTIDY), ("notes.txt", UNTIDY)]);
    project.write("src/a latin.crow", b"// caf\xE9");
    let said =
        project.crowc(&["fmt", ".", "--message-format", "short"]).fails("src/a broken.crow:2:4: error");
    assert!(said.contains("Latin-1"), "{said}");
    assert_eq!(
        ["src/a broken.crow", "src/b/c.cw", "notes.txt"].map(|name| project.read(name)),
        [broken, TIDY, UNTIDY]
    );
}

#[test]
fn a_file_is_replaced_whole_behind_its_link_and_only_if_it_changes() {
    let project = Project::new(&[("script", UNTIDY)]);
    fs::set_permissions(project.path("script"), fs::Permissions::from_mode(0o750)).unwrap();
    symlink("script", project.path("link.crow")).unwrap();
    let file = || fs::metadata(project.path("script")).unwrap();
    let untidy = file().ino();
    project.crowc(&["fmt", "link.crow"]).ok();
    let tidy = file().ino();
    project.crowc(&["fmt", "link.crow"]).ok();
    assert!(untidy != tidy && tidy == file().ino() && project.path("link.crow").is_symlink());
    assert_eq!((project.read("script").as_str(), file().mode() & 0o777), (TIDY, 0o750));
}

#[test]
fn check_shows_a_diff_and_changes_nothing() {
    let project = Project::new(&[("a.crow", UNTIDY), ("b.crow", TIDY)]);
    let diff = "--- a.crow\n+++ a.crow\n@@ -1,3 +1,3 @@\n-func f(){\n-return\n+func f() {\n+  return\n }\n";
    assert_eq!(project.crowc(&["fmt", "--check", "."]).exits(1).stdout, diff);
    assert_eq!(project.read("a.crow"), UNTIDY);
    assert_eq!(project.crowc(&["fmt", "--check", "b.crow"]).ok(), "");
}

#[test]
fn standard_input_goes_to_standard_output() {
    let project = Project::new(&[]);
    for (args, input) in [(&["fmt"][..], UNTIDY), (&["fmt", "-"], TIDY)] {
        assert_eq!(project.command(CROWC, args).ran_with_input(input).ok(), TIDY);
    }
    assert_eq!(project.command(CROWC, &["fmt"]).ran_with_input("func (").exits(1).stdout, "");
}
