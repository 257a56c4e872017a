//! `std/json`, `std/csv` and `SortedMap` against `serde_json`, the `csv` crate and `BTreeMap`, on seeded random input
//! and on public conformance files.

use std::collections::BTreeMap;
use std::fs;

use fastrand::Rng;
use serde_json::Value;

use crate::differential::{Quiz, answers, hex, made_of};
use crate::support::REPOSITORY;

#[test]
fn a_sorted_map_behaves_as_a_b_tree_map() {
    let (mut rng, mut quiz) = (Rng::with_seed(7), Quiz::default());
    let (mut tree, mut saved) = (BTreeMap::<i32, String>::new(), BTreeMap::new());
    // It grows to three levels, and shrinks to nothing.
    for step in 0..40_000 {
        let (growing, key) = (step < 16_000, rng.i32(0..20_000));
        if step % 4000 == 0 {
            let earlier = std::mem::replace(&mut saved, tree.clone());
            quiz.ask("tree save 0".into(), format!("{:?}", Vec::from_iter(earlier)));
        }
        let (floor, ceiling) = (tree.range(..=key).next_back(), tree.range(key..).next());
        match rng.u8(..100) {
            0 => {
                let below = key + rng.i32(-20..400);
                let items = Vec::from_iter(tree.range(key..below.max(key)));
                let answer = format!("{items:?} {:?} {:?}", tree.first_key_value(), tree.last_key_value());
                quiz.ask(format!("tree range {key} {below}"), answer);
            }
            1..25 => {
                let answer =
                    format!("{:?} {} {floor:?} {ceiling:?}", tree.get(&key), tree.contains_key(&key));
                quiz.ask(format!("tree get {key}"), answer);
            }
            roll if (roll < 90) == growing => {
                tree.insert(key, step.to_string());
                quiz.ask(format!("tree insert {key} {step}"), tree.len().to_string());
            }
            _ => {
                let key = ceiling.filter(|_| !growing).map_or(key, |(&found, _)| found);
                quiz.ask(format!("tree remove {key}"), format!("{:?}", tree.remove(&key)));
            }
        }
    }
    assert!(tree.len() < 16);
    quiz.mark();
}

#[test]
fn json_is_read_and_written_as_serde_does() {
    let mut rng = Rng::with_seed(8);
    let texts = Vec::from_iter((0..12_000).map(|round| {
        let mut text = json_text(&mut rng, 3).into_bytes();
        for _ in 0..round % 3 {
            let at = rng.usize(..=text.len());
            let new = rng.choice(b"[]{}\",:\\-+.0eEuD \n\x0C\0\x80\xFF").filter(|_| rng.bool());
            text.splice(at..text.len().min(at + rng.usize(..2)), new.copied());
        }
        text
    }));
    let mut accepted = 0;
    for (text, answer) in texts.iter().zip(ask_about("json", &texts)) {
        let shown = format!("{} gave {answer}", text.escape_ascii());
        let Ok(expected) = serde_json::from_slice(text).map(as_in_crow) else {
            assert_has_position(text, &answer, &shown);
            continue;
        };
        assert!(!answer.starts_with("line"), "{shown}");
        for written in answer.split(' ') {
            assert_eq!(as_in_crow(serde_json::from_slice(&unhex(written)).unwrap()), expected, "{shown}");
        }
        accepted += 1;
    }
    assert!((3000..9000).contains(&accepted), "{accepted}");
}

#[test]
fn json_conforms_to_the_public_test_suite() {
    let suite = fs::read_to_string(format!("{REPOSITORY}/tests/conformance/json-test-suite.txt")).unwrap();
    let cases = suite.lines().map(|line| line.split_once(' ').unwrap());
    let (names, texts): (Vec<_>, Vec<_>) = cases.map(|(name, digits)| (name, unhex(digits))).unzip();
    assert!(names.len() > 300);
    for ((name, text), answer) in names.iter().zip(&texts).zip(ask_about("json", &texts)) {
        let shown = format!("{name} gave {answer}");
        if name.starts_with("n_") || (name.starts_with("i_") && answer.starts_with("line")) {
            assert_has_position(text, &answer, &shown);
        } else if name.starts_with("y_") {
            assert!(!answer.starts_with("line"), "{shown}");
            let read = |text: &[u8]| as_in_crow(serde_json::from_slice(text).unwrap());
            answer.split(' ').for_each(|written| assert_eq!(read(&unhex(written)), read(text), "{shown}"));
        }
    }
}

#[test]
fn csv_conforms_to_the_public_spectrum() {
    let folder = fs::read_dir(format!("{REPOSITORY}/tests/conformance/csv-spectrum")).unwrap();
    let mut files = Vec::from_iter(folder.map(|entry| entry.unwrap().path()));
    files.retain(|file| file.extension().is_some_and(|ending| ending == "csv"));
    assert!(files.len() > 10);
    let texts = Vec::from_iter(files.iter().map(|file| fs::read(file).unwrap()));
    for (file, answer) in files.iter().zip(ask_about("commas", &texts)) {
        let rows: Vec<Vec<String>> = serde_json::from_str(&answer).expect(&answer);
        let fields =
            |row: &[String]| Vec::from_iter(row.iter().map(|it| String::from_utf8(unhex(it)).unwrap()));
        let records =
            rows[1..].iter().map(|row| Value::from_iter(fields(&rows[0]).into_iter().zip(fields(row))));
        let expected: Value =
            serde_json::from_slice(&fs::read(file.with_extension("json")).unwrap()).unwrap();
        assert_eq!(Value::from_iter(records), expected, "{file:?}");
    }
}

fn json_text(rng: &mut Rng, depth: u8) -> String {
    const PIECES: &[&str] = &[
        "a",
        "b",
        " ",
        "é",
        "🐦",
        "\x7F",
        r"\n",
        r"\b",
        r"\/",
        r"\\",
        r#"\""#,
        r"\u0000",
        r"\u00E9",
        r"\ud83d\udc26",
    ];
    let string = |rng: &mut Rng| format!("\"{}\"", made_of(rng, PIECES, 3));
    let value = match rng.u8(..if depth == 0 { 6 } else { 10 }) {
        0 => rng.choice(["null", "true", "false", "-0", "1e999", "1E-999", r#""\udc26""#]).unwrap().into(),
        1 => (rng.i128(..) >> rng.u8(60..128)).to_string(),
        2 => format!("{:?}", f64::from_bits(rng.u64(..))),
        3 => format!("{}.{}e{:+}", rng.i16(..), rng.u64(..) >> rng.u8(..64), rng.i8(-30..30)),
        4 | 5 => string(rng),
        6 | 7 => {
            format!("[{}]", Vec::from_iter((0..rng.u8(..4)).map(|_| json_text(rng, depth - 1))).join(","))
        }
        _ => {
            let members = (0..rng.u8(..7)).map(|_| format!("{}:{}", string(rng), json_text(rng, depth - 1)));
            format!("{{{}}}", Vec::from_iter(members).join(", "))
        }
    };
    let [before, after] = [(); 2].map(|()| made_of(rng, &[" ", "\n", "\r\n", "\t"], 1));
    before + &value + &after
}

/// To Crow, `-0` is an integer, and one past `i64.MAX` is a float.
fn as_in_crow(value: Value) -> Value {
    match value {
        Value::Number(number) if number.as_f64() == Some(0.0) => 0.into(),
        Value::Number(number) if !number.is_i64() => number.as_f64().into(),
        Value::Array(items) => items.into_iter().map(as_in_crow).collect(),
        Value::Object(members) => members.into_iter().map(|(key, value)| (key, as_in_crow(value))).collect(),
        _ => value,
    }
}

#[test]
fn csv_is_read_and_written_as_the_crate_does() {
    const PARTS: &[&str] =
        &["a", "é", " ", ",", "\0", ";", ";", "\n", "\r\n", "\r", "\"", "\"\"", ";\"", "\";", "\"\n"];
    let mut rng = Rng::with_seed(9);
    let texts = Vec::from_iter((0..12_000).map(|_| made_of(&mut rng, PARTS, 12).into_bytes()));
    let mut refused = 0;
    for (text, answer) in texts.iter().zip(ask_about("csv", &texts)) {
        let shown = format!("{} gave {answer}", text.escape_ascii());
        if !keeps_to_quoting(text) {
            assert_has_position(text, &answer, &shown);
            refused += 1;
            continue;
        }
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(b';')
            .has_headers(false)
            .flexible(true)
            .from_reader(&text[..]);
        let rows = Vec::from_iter(reader.byte_records().map(Result::unwrap));
        let mut writer = csv::WriterBuilder::new().delimiter(b';').flexible(true).from_writer(Vec::new());
        rows.iter().for_each(|row| writer.write_record(row).unwrap());
        let fields = Vec::from_iter(rows.iter().map(|row| Vec::from_iter(row.iter().map(hex))));
        assert_eq!(answer, format!("{} {fields:?}", hex(writer.into_inner().unwrap())), "{shown}");
    }
    assert!((2000..10_000).contains(&refused), "{refused}");
}

/// Whether each quoted field is closed, and ends there. The crate reads on where it does not.
fn keeps_to_quoting(text: &[u8]) -> bool {
    #[derive(PartialEq)]
    enum State {
        Start,
        Plain,
        Quoted,
        Closed,
    }
    let last = text.iter().try_fold(State::Start, |state, byte| match (state, byte) {
        (State::Quoted, b'"') => Some(State::Closed),
        (State::Quoted, _) | (State::Start | State::Closed, b'"') => Some(State::Quoted),
        (_, b';' | b'\n' | b'\r') => Some(State::Start),
        (State::Closed, _) => None,
        _ => Some(State::Plain),
    });
    last.is_some_and(|state| state != State::Quoted)
}

fn ask_about(format: &str, texts: &[Vec<u8>]) -> Vec<String> {
    answers(texts.iter().map(|text| format!("format {format} {}", hex(text))))
}

fn assert_has_position(text: &[u8], answer: &str, shown: &str) {
    let position =
        answer.strip_prefix("line ").and_then(|rest| rest.split_once(':')?.0.split_once(", column "));
    let [line, column] =
        <[&str; 2]>::from(position.expect(shown)).map(|count| count.parse::<usize>().unwrap() - 1);
    let text = String::from_utf8_lossy(text).replace("\r\n", "\n");
    assert!(column <= text.split(['\n', '\r']).nth(line).expect(shown).chars().count(), "{shown}");
}

fn unhex(digits: &str) -> Vec<u8> {
    (0..digits.len()).step_by(2).map(|at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap()).collect()
}
