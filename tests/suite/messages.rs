//! How diagnostics are shown, in every format.

use crowc::diagnostic::{Code, Diagnostic, Format};
use crowc::source::{Sources, Span};
use indoc::indoc;
use serde_json::Value;

use crate::support::{CROWC, Project, Run, needs_tool};

const REPORT: Format = Format::Report { colour: false };
const FORMATS: [Format; 4] = [Format::Short, Format::Plain, REPORT, Format::Json];

/// A diagnostic with a label on the first occurrence of each of `words`.
fn render(format: Format, files: &[(&str, &str)], words: &[&str]) -> String {
    let mut sources = Sources::default();
    for (name, text) in files {
        sources.add(name.into(), text.to_string(), false);
    }
    let diagnostic = words.iter().fold(Diagnostic::new(Code::UnknownName, words[0]), |diagnostic, word| {
        let start =
            sources.iter().find_map(|(_, file)| Some(file.start + file.text.find(word)? as u32)).unwrap();
        diagnostic.label(Span::new(start, start + word.len() as u32), "here")
    });
    format.render(&diagnostic.help("mend it"), &sources)
}

#[test]
fn the_cause_comes_first_whichever_file_it_is_in() {
    let files = [("a.crow", "earlier\r\n"), ("b.crow", "near\nbetween\né cause")];
    let words = ["cause", "earlier", "near"];
    assert_eq!(render(Format::Short, &files, &words), "b.crow:3:3: error[E0200]: cause\n");
    let plain = indoc! {"
        b.crow:3:3: error[E0200]: cause
            3 | é cause
              |   ^^^^^ here
        a.crow:1:1: note: here
            1 | earlier
              | ^^^^^^^
              = help: mend it
    "};
    assert_eq!(render(Format::Plain, &files, &words[..2]), plain);
    let report = render(REPORT, &files, &words);
    let shown: Vec<_> = report.lines().map(str::trim).filter(|line| line.contains(['[', '│'])).collect();
    let frames =
        ["╭─[b.crow:3:3]", "1 │ near", "2 │ between", "3 │ é cause", "╭─[a.crow:1:1]", "1 │ earlier"];
    assert_eq!(shown[1..], frames, "{report}");

    let object: Value = serde_json::from_str(&render(Format::Json, &files, &words)).unwrap();
    assert_eq!([&object["line"], &object["column"], &object["end_column"]], [3, 3, 8]);
    assert_eq!(
        [&object["code"], &object["labels"][1]["file"], &object["help"]],
        ["E0200", "a.crow", "mend it"]
    );
}

#[test]
fn a_megabyte_line_gets_a_short_excerpt() {
    let filler = "é".repeat(250_000);
    let line = format!("start{filler}cause{filler}end");
    for format in FORMATS {
        let text = render(format, &[("a.crow", &line)], &["cause", "start", "end"]);
        assert!(text.len() < 2000 && text.contains("250006"), "{format:?}: {text}");
    }
    assert!(render(REPORT, &[("a.crow", &line)], &[&filler]).len() < 3000);
}

#[test]
fn control_characters_do_not_reach_the_terminal() {
    let bad = "\x1b[2J\r\x07\u{9b}\u{202e}";
    for format in FORMATS {
        let text = render(format, &[("a\x1b\n.crow", &format!("x{bad}y"))], &[bad]);
        assert!(!text.contains(|c: char| bad.contains(c) && !c.is_ascii_graphic()), "{format:?}: {text:?}");
    }
}

#[test]
fn any_span_can_be_drawn() {
    let mut random = fastrand::Rng::with_seed(1);
    let long = "字".repeat(90);
    let pieces = ["a", "\t", "\n", "\r\n", "\r", "é", "\x1b", "\u{301}", &long];
    for _ in 0..500 {
        let text: String = (0..random.usize(..12)).map(|_| random.choice(pieces).unwrap()).collect();
        let mut sources = Sources::default();
        sources.add("a.crow".into(), text.clone(), false);
        let mut diagnostic = Diagnostic::new(Code::UnknownName, "message");
        for _ in 0..3 {
            let [a, b] = [(); 2].map(|()| 1 + text.floor_char_boundary(random.usize(..=text.len())) as u32);
            diagnostic = diagnostic.label(Span::new(a.min(b), a.max(b)), "label");
        }
        for format in [Format::Plain, REPORT, Format::Json] {
            let drawn = format.render(&diagnostic, &sources).replace("labels", "");
            assert_eq!(drawn.matches("label").count(), 3, "{text:?}\n{diagnostic:?}\n{drawn}");
        }
    }
}

#[test]
fn every_line_is_json_when_asked() {
    let project = Project::new(&[("a.crow", "func main() { let count = 1; _ = cuont }"), ("b.crow", "")]);
    let object = |args: &[&str]| -> Value {
        serde_json::from_str(&project.crowc(&[args, &["--message-format=json"]].concat()).fails("")).unwrap()
    };
    assert_eq!(object(&["a.crow"])["fix"]["replacement"], "count");
    assert_eq!(object(&["b.crow", "-o", "no/b.cpp"])["severity"], "error");
}

#[test]
fn colour_and_progress_are_for_terminals() {
    let project = Project::new(&[("a.crow", "func main() { oops() }"), ("b.crow", "func main() {}")]);
    assert!(!project.crowc(&["a.crow"]).fails("oops").contains('\x1b'));
    project.crowc(&["a.crow", "--color=always"]).fails("\x1b[");
    if !needs_tool("script") {
        return;
    }
    let on_terminal = |line: &str, no_colour: &str| {
        let mut command = project.command("script", &["-qc", &format!("'{CROWC}' {line}"), "/dev/null"]);
        command.env("TERM", "xterm").env("NO_COLOR", no_colour).env("CROW_CACHE_DIR", "cache").ran().stdout
    };
    assert!(on_terminal("a.crow", "").contains("\x1b[31m"));
    assert!(!on_terminal("a.crow", "1").contains('\x1b'));
    assert!(on_terminal("build b.crow", "").contains("[2/2] compiling"));
}
