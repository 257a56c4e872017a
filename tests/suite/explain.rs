//! Every code has an explanation, whose wrong example gets that code and whose mended one gets none.

use crowc::diagnostic::Code;

use crate::support::{Project, Ran};

const EXPLANATIONS: &str = include_str!("../../docs/errors.md");

fn described(description: &str) -> Vec<u8> {
    let case = |at: usize, value: &str, last: &str| {
        let parts: Vec<&str> =
            (0..29).map(|other| if other == at { value } else { "_" }).chain([last]).collect();
        format!("case .Of({}) {{}}\n", parts.join(", "))
    };
    match description {
        "the Latin-1 byte E9" => vec![0xE9],
        "257 MiB of text" => vec![b' '; 257 << 20],
        "U+202E" => "\u{202E}".into(),
        "30 times bool" => "bool, ".repeat(30).into(),
        "cases that each test two of them" => (0..29)
            .map(|at| case(at, "true", "true") + &case(at, "false", "true"))
            .chain([case(0, "_", "false")])
            .collect::<String>()
            .into(),
        "1 inside 300 pairs of parentheses" => format!("{}1{}", "(".repeat(300), ")".repeat(300)).into(),
        other => panic!("no text is known for «{other}»"),
    }
}

fn translate(section: &str, label: &str) -> Ran {
    let example = section.split(&format!("```crow,{label}\n")).nth(1).unwrap().split("```").next().unwrap();
    let project = Project::new(&[]);
    for file in format!("main.crow\n{example}").split("// file: ") {
        let (name, text) = file.split_once('\n').unwrap();
        let parts = text.split(['«', '»']).enumerate();
        let parts: Vec<Vec<u8>> =
            parts.map(|(at, part)| if at % 2 == 0 { part.into() } else { described(part) }).collect();
        project.write(name, parts.concat());
    }
    project.crowc(&["main.crow", "-o", "main.cpp", "--header", "main.hpp", "--message-format", "short"])
}

#[test]
fn every_code_has_examples_that_show_it() {
    let sections: Vec<&str> = EXPLANATIONS.split("\n## ").skip(1).collect();
    let codes: Vec<String> = Code::ALL.iter().map(Code::to_string).collect();
    assert_eq!(sections.iter().map(|section| &section[..5]).collect::<Vec<_>>(), codes);
    let mut faults = Vec::new();
    for (section, code) in
        sections.iter().zip(&codes).filter(|(section, _)| crate::support::can_read_headers_of(section))
    {
        let (wrong, mended) = (translate(section, "wrong"), translate(section, "mended"));
        if wrong.stderr.lines().count() != 1 || !wrong.stderr.contains(&format!("[{code}]")) {
            faults.push(format!("the wrong example of {code} gives: {}", wrong.stderr));
        }
        if mended.status != Some(0) || !mended.stderr.is_empty() {
            faults.push(format!("the mended example of {code} gives: {}", mended.stderr));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn explain_prints_one_section() {
    let project = Project::new(&[]);
    let text = project.crowc(&["explain", "E0317"]).ok();
    assert!(
        text.starts_with("E0317: a field is given twice\n")
            && text.contains("\n    let p = Point{x: 1, y: 2}\n"),
        "{text}"
    );
    assert!(!text.contains("E0318") && !text.contains("```"), "{text}");
    assert_eq!(project.crowc(&["explain", "317"]).ok(), text);
    assert!(project.crowc(&["explain", "E9999"]).exits(2).stderr.contains("no diagnostic has the code"));
}
