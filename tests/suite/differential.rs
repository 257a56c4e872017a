//! The library against Rust's, on seeded random input. A Crow program answers questions, one to a line.

use std::fmt::Debug;
use std::process::Command;
use std::sync::LazyLock;

use fastrand::Rng;

use crate::support::{Project, REPOSITORY, Run, lasting_folder};

/// Questions, each with the answer that Rust gives.
#[derive(Default)]
pub struct Quiz(Vec<(String, String)>);

impl Quiz {
    pub fn ask(&mut self, question: String, answer: String) {
        self.0.push((question, answer));
    }

    fn ask_about_strings(&mut self, operation: &str, args: &[&str], answer: String) {
        self.ask(
            format!("string {operation} {}", args.iter().map(hex).collect::<Vec<_>>().join(" ")),
            answer,
        );
    }

    pub fn mark(self) {
        for (answer, (question, expected)) in answers(self.0.iter().map(|pair| &pair.0)).iter().zip(&self.0) {
            assert_eq!(answer, expected, "{question}");
        }
    }
}

pub fn answers(questions: impl Iterator<Item = impl AsRef<str>>) -> Vec<String> {
    static PROGRAM: LazyLock<String> = LazyLock::new(|| {
        let program = lasting_folder("answers").display().to_string();
        let source = format!("{REPOSITORY}/tests/differential/answers.crow");
        Project::new(&[]).crowc(&["build", &source, "-o", &program]).ok();
        program
    });
    let input: String = questions.map(|question| format!("{}\n", question.as_ref())).collect();
    let output = Command::new(&*PROGRAM).ran_with_input(&input).ok();
    assert_eq!(output.lines().count(), input.lines().count());
    output.lines().map(String::from).collect()
}

#[test]
fn a_map_behaves_as_a_list_of_pairs() {
    let (mut rng, mut quiz) = (Rng::with_seed(1), Quiz::default());
    let (mut pairs, mut saved) = (Vec::<(String, String)>::new(), Vec::new());
    for step in 0..30_000 {
        // The map grows and shrinks by turns, and often loses its oldest key.
        let growing = step / 1500 % 2 == 0;
        let oldest = pairs.first().filter(|_| rng.u8(..4) == 0).map(|(key, _)| key.clone());
        let key = oldest.unwrap_or_else(|| rng.u32(..if step < 6000 { 12 } else { 700 }).to_string());
        let (value, at) = (rng.u8(..3).to_string(), pairs.iter().position(|pair| pair.0 == key));
        match rng.u32(..1000) {
            0 if rng.u8(..8) == 0 => {
                pairs.clear();
                quiz.ask("map clear".into(), "0".into());
            }
            0..10 => {
                saved = pairs.clone();
                quiz.ask("map save".into(), pairs.len().to_string());
            }
            10..40 => quiz.ask("map show".into(), shown(&pairs, &saved)),
            40..200 => quiz
                .ask(format!("map get {key}"), format!("{:?} {}", at.map(|at| &pairs[at].1), at.is_some())),
            roll if (roll < 800) == growing => {
                let operation = rng.choice(["insert", "assign", "append"]).unwrap();
                match at {
                    Some(at) if operation == "append" => pairs[at].1 += &value,
                    Some(at) => pairs[at].1 = value.clone(),
                    None => pairs.push((key.clone(), value.clone())),
                }
                quiz.ask(format!("map {operation} {key} {value}"), pairs.len().to_string());
            }
            _ => quiz.ask(format!("map remove {key}"), format!("{:?}", at.map(|at| pairs.remove(at).1))),
        }
    }
    quiz.mark();
}

fn shown(pairs: &[(String, String)], saved: &[(String, String)]) -> String {
    let (keys, values): (Vec<_>, Vec<_>) = pairs.iter().cloned().unzip();
    let saved_keys: Vec<_> = saved.iter().map(|pair| &pair.0).collect();
    format!("{keys:?} {values:?} {saved_keys:?} {}", sorted(pairs) == sorted(saved))
}

#[test]
fn sorting_and_searching() {
    let (mut rng, mut quiz) = (Rng::with_seed(2), Quiz::default());
    for length in (0..150).chain([511, 512, 513, 3000]) {
        for range in [2, 20, 1_000_000] {
            let mut numbers: Vec<i32> = (0..length).map(|_| rng.i32(-range..range)).collect();
            numbers[..rng.usize(..=length)].sort();
            let texts: Vec<_> = numbers.iter().map(i32::to_string).collect();
            let in_order = sorted(&numbers);
            quiz.ask(format!("list sort{}", spaced(&numbers)), format!("{in_order:?} {:?}", sorted(&texts)));

            let mut positions: Vec<_> = (0..length).collect();
            positions.sort_by_key(|&position| -numbers[position]);
            quiz.ask(format!("list stable{}", spaced(&numbers)), spaced(&positions).trim().into());

            let wanted = rng.i32(-range - 1..=range);
            let found = in_order.iter().position(|&number| number == wanted);
            quiz.ask(format!("list search {wanted}{}", spaced(&in_order)), format!("{found:?}"));
        }
    }
    quiz.mark();
}

#[test]
fn string_functions() {
    const PARTS: &[&str] = &["a", "a", "b", "Z", " ", "\t", "\n", "\r", "\x0C", "\0", "é"];
    let (mut rng, mut quiz) = (Rng::with_seed(3), Quiz::default());
    for _ in 0..2000 {
        let [text, other, new] = &[14, 2, 2].map(|most| made_of(&mut rng, PARTS, most));
        let (starts, ends) = (text.starts_with(other), text.ends_with(other));
        let found =
            format!("{:?} {} {starts} {ends} {}", text.find(other), text.contains(other), text < other);
        quiz.ask_about_strings("search", &[text, other], found);
        let (before, after) = text.split_once(other).unzip();
        let (start, end) = (Some(text.trim_ascii_start()), Some(text.trim_ascii_end()));
        let parts = [before, after, text.strip_prefix(other), text.strip_suffix(other), start, end];
        quiz.ask_about_strings(
            "ends",
            &[text, other],
            format!("{:?} {:?}", text.rfind(other), parts.map(|part| part.map(hex))),
        );
        if !other.is_empty() {
            quiz.ask_about_strings("split", &[text, other], hex_list(text.split(other)));
            quiz.ask_about_strings("replace", &[text, other, new], hex(text.replace(other, new)));
        }
        let pieces =
            [hex_list(text.split_ascii_whitespace()), hex_list(text.lines()), hex(text.trim_ascii())];
        quiz.ask_about_strings("pieces", &[text], pieces.join(" "));
        let changed = [text.to_ascii_uppercase(), text.to_ascii_lowercase(), text.repeat(3)];
        quiz.ask_about_strings("case", &[text], changed.map(hex).join(" "));
    }
    quiz.mark();
}

#[test]
fn bytes_and_code_points() {
    const EDGES: &[u8] = b"a\x7F\x80\x8F\x90\x9F\xA0\xBF\xC1\xC2\xDF\xE0\xE1\xED\xEF\xF0\xF3\xF4\xF5";
    let (mut rng, mut quiz) = (Rng::with_seed(4), Quiz::default());
    let classes = [
        u8::is_ascii_digit,
        u8::is_ascii_alphabetic,
        u8::is_ascii_alphanumeric,
        u8::is_ascii_whitespace,
        u8::is_ascii_uppercase,
        u8::is_ascii_lowercase,
    ];
    for byte in 0..=255 {
        quiz.ask(format!("string classes {byte:02x}"), format!("{:?}", classes.map(|class| class(&byte))));
    }
    for _ in 0..4000 {
        let mut bytes: Vec<u8> = (0..rng.u8(..6)).map(|_| *rng.choice(EDGES).unwrap()).collect();
        bytes.extend((0..rng.u8(..2)).map(|_| rng.char(..)).collect::<String>().bytes());
        let text = String::from_utf8_lossy(&bytes);
        let points: Vec<_> = text.chars().map(u32::from).collect();
        quiz.ask(
            format!("string unicode {}", hex(&bytes)),
            format!("{points:?} {} {}", hex(&*text), text.as_bytes() == bytes),
        );
    }
    quiz.mark();
}

#[test]
fn parsing_numbers() {
    const PARTS: &[&str] = &[
        "0",
        "1",
        "7",
        "25",
        "308",
        "922337203685477580",
        "8",
        ".",
        ".",
        "e",
        "E",
        "-",
        "+",
        " ",
        "_",
        "x",
        "iNf",
        "inity",
        "NaN",
    ];
    let (mut rng, mut quiz) = (Rng::with_seed(5), Quiz::default());
    for _ in 0..3000 {
        let short = format!("{}.{}e{}", rng.i32(..), rng.u32(..) >> rng.u8(..32), rng.i8(-30..30));
        let limit = (i128::from(rng.choice([i64::MIN, i64::MAX]).unwrap()) + rng.i128(-11..11)).to_string();
        // Up to 19 digits, and just at or beside the middle between two floats.
        let (long, middle) =
            (rng.u64(..) >> rng.u8(..12), (rng.u64(1 << 52..1 << 53) * 2 + 1) * 125 + rng.u64(..3) - 1);
        let (long, middle) = (format!("{long}e{}", rng.i8(-30..30)), format!("{middle}e-3"));
        let base = rng.u32(2..=36);
        for text in [&made_of(&mut rng, PARTS, 3), &limit, &format!("-8{:015x}", rng.u8(..2))] {
            for base in [base, 10, 16] {
                quiz.ask_about_strings(
                    "base",
                    &[text, &base.to_string()],
                    format!("{:?}", i64::from_str_radix(text, base).ok()),
                );
            }
        }
        for text in [
            made_of(&mut rng, PARTS, 5),
            format!("{:e}", f64::from_bits(rng.u64(..))),
            short,
            limit,
            long,
            middle,
        ] {
            let float =
                text.parse::<f64>().map_or("None".into(), |float| format!("Some({})", shortest(float)));
            quiz.ask_about_strings("parse", &[&text], format!("{:?} {float}", text.parse::<i64>().ok()));
        }
    }
    quiz.mark();
}

#[test]
fn numbers_as_text() {
    let (mut rng, mut quiz) = (Rng::with_seed(6), Quiz::default());
    for _ in 0..3000 {
        let n = rng.i64(..) >> rng.u8(..64);
        let u = n as u64;
        quiz.ask(
            format!("number integer {n}"),
            format!("{n} {n:+} {n:012} {n:*^9} {u} {u:x} {u:X} {u:o} {u:b}"),
        );
        let decimal = n as f64 / 10f64.powi(rng.i32(0..20));
        for x in [
            f64::from_bits(rng.u64(..)),
            f32::from_bits(rng.u32(..)).into(),
            decimal,
            2f64.powi(rng.i32(-1023..1024)),
        ] {
            let bits = x.to_bits() as i64;
            quiz.ask(format!("number f64 {bits}"), shortest(x));
            quiz.ask(format!("number f32 {bits}"), shortest(x as f32));
            if x.is_finite() {
                quiz.ask(format!("number fixed {bits}"), format!("{x:.0} {x:.2} {x:+012.5} {x:.30}"));
            }
        }
    }
    quiz.mark();
}

/// Rust's shortest digits, in Crow's layout. Of two that are equally near, Crow takes the even one.
fn shortest<F: Copy + Debug + PartialEq + std::fmt::LowerExp + std::str::FromStr>(float: F) -> String {
    let scientific = format!("{float:e}");
    let Some((digits, _)) = scientific.split_once('e') else { return scientific.to_lowercase() };
    let nearest = format!("{float:.*e}", digits.split_once('.').map_or(0, |(_, decimals)| decimals.len()));
    let best = if nearest.parse().ok() == Some(float) { nearest } else { scientific };
    let (digits, exponent) = best.split_once('e').unwrap();
    match exponent.parse::<i32>().unwrap() {
        -4..16 => {
            let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len() as i32);
            let shown = (decimals - exponent.parse::<i32>().unwrap()).max(1);
            format!("{:.*}", shown as usize, best.parse::<f64>().unwrap())
        }
        exponent => format!("{digits}e{exponent:+03}"),
    }
}

pub fn made_of(rng: &mut Rng, parts: &[&str], most: usize) -> String {
    (0..rng.usize(..=most)).map(|_| *rng.choice(parts).unwrap()).collect()
}

fn sorted<T: Ord + Clone>(items: &[T]) -> Vec<T> {
    let mut items = items.to_vec();
    items.sort();
    items
}

fn spaced(items: &[impl Debug]) -> String {
    items.iter().map(|item| format!(" {item:?}")).collect()
}

pub fn hex(bytes: impl AsRef<[u8]>) -> String {
    bytes.as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

fn hex_list<'a>(pieces: impl Iterator<Item = &'a str>) -> String {
    format!("{:?}", pieces.map(hex).collect::<Vec<_>>())
}
