//! Programs that are heavy in one kind of code. In a template, `#` stands for the number of the copy.

use indoc::indoc;

/// The files of a program, with `main.crow` last.
pub type Files = Vec<(String, String)>;

pub struct Workload {
    pub name: &'static str,
    /// Makes a program of about so many lines.
    pub make: fn(usize) -> Files,
    /// The same with its macros written out, for counting tokens.
    pub expanded: Option<fn(usize) -> Files>,
    pub lines: usize,
    pub status: i32,
}

pub fn all() -> Vec<Workload> {
    let workload = |name, make| Workload { name, make, expanded: None, lines: 50_000, status: 0 };
    vec![
        workload("generics", |lines| copies("", GENERICS, lines)),
        workload("`match`", |lines| copies("", MATCH, lines)),
        workload("strings", |lines| copies("", STRINGS, lines)),
        workload("closures", |lines| copies("", CLOSURES, lines)),
        Workload {
            expanded: Some(|lines| copies("", MACROS_EXPANDED, lines)),
            ..workload("macros", |lines| copies(MACRO_DEFINITIONS, MACROS, lines))
        },
        Workload { lines: 20_000, ..workload("1,000 modules", |lines| modules(lines / 20, 20)) },
        workload("one function", one_function),
        Workload { status: 1, ..workload("10,000 errors", |lines| copies("", ERRORS, lines)) },
    ]
}

fn numbered(template: &str, lines: usize) -> String {
    (0..lines / template.lines().count()).map(|n| template.replace('#', &n.to_string())).collect()
}

fn copies(head: &str, template: &str, lines: usize) -> Files {
    vec![("main.crow".to_owned(), format!("{head}{}func main() {{}}\n", numbered(template, lines)))]
}

fn one_function(lines: usize) -> Files {
    let text = format!(
        "func main() {{\n  var total: i64 = 1\n  var seen: [i64]\n{}  println(\"{{total}}\")\n}}\n",
        numbered(STATEMENTS, lines)
    );
    vec![("main.crow".to_owned(), text)]
}

/// Each of the `count` modules imports the one before it.
fn modules(count: usize, lines_each: usize) -> Files {
    let module = |n: usize| {
        let (import, earlier) = match n.checked_sub(1) {
            Some(before) => (format!("import \"part{before}\"\n"), format!("part{before}.entry(n)")),
            None => (String::new(), "n".to_owned()),
        };
        let entry = format!("export func entry(n: i64) -> i64 {{ return step0({earlier}) % 1000 }}\n");
        (format!("part{n}.crow"), import + &entry + &numbered(MODULE, lines_each - 2))
    };
    let main =
        format!("import last = \"part{}\"\nfunc main() {{ println(\"{{}}\", last.entry(1)) }}\n", count - 1);
    (0..count).map(module).chain([("main.crow".to_owned(), main)]).collect()
}

/// A library with something for the C++ and Rust interfaces to describe.
pub fn exports(lines: usize) -> String {
    numbered(EXPORTS, lines)
}

pub fn tests(lines: usize) -> String {
    numbered("[[test]]\nfunc adds#() {\n  let xs = [#, 1]\n  assert(xs[0] + xs[1] == # + 1)\n}\n", lines)
}

/// Each generic item has one instance, so the program has as many tokens after instantiation as before.
const GENERICS: &str = indoc! {"
    struct Stack#[T] { items: [T], limit: int = # }
    func (Stack#[T]) put(x: T) {
      if self.items.len() < self.limit { self.items.push(x) }
    }
    func (Stack#[T: Ord]) largest(start: T) -> T {
      var best = start
      loop x in self.items {
        if x > best { best = x }
      }
      return best
    }
    func filled#[T: Ord](a: T, b: T) -> Stack#[T] {
      var stack = Stack#[T]{}
      stack.put(min(a, b))
      stack.put(max(a, b))
      return stack
    }
    func use#(n: i64) -> i64 { return filled#(n, 2).largest(0) }
"};

const MATCH: &str = indoc! {"
    enum Token# { End, Number(i64), Word(str), Pair(int, Option[int]) }
    func weigh#(token: Token#, bias: int) -> i64 {
      match token {
        case .End { return 0 }
        case .Number(0..10) { return 1 }
        case .Number(n) if n > bias { return n - bias }
        case .Word(\"stop\"), .Word(\"\") { return -1 }
        case .Word(word) { return word.len() }
        case .Pair(a, .Some(b)) { return a * b }
        case .Pair(a, .None) { return a + # }
        case _ { return 2 }
      }
    }
"};

const STRINGS: &str = indoc! {r##"
    func label#(name: str, count: int) -> str {
      var text = "item " + name.trim()
      if text.starts_with("item x") || name == "copy #" { text += "!" }
      loop word in name.split(",") {
        text += format("[{word:>8}] {} of {count}\n", word.len())
      }
      println("{name}: {text}")
      return text.replace("\n", " ").to_upper()
    }
"##};

const CLOSURES: &str = indoc! {"
    func scaled#(xs: [int], by: int) -> func(int) -> int {
      let offset = by + #
      let large = xs.filter(func(x) { return x > offset })
      let shift = func(x: int) -> int { return x * by + offset }
      let moved = large.map(shift)
      return func(at) {
        if at < moved.len() { return moved[at] }
        return shift(at)
      }
    }
"};

const MACRO_DEFINITIONS: &str = indoc! {"
    macro square(x) = x * x
    macro distance(a, b) = square!(a) + square!(b)
    macro repeat(n, body) { loop i in 0..n { body } }
    macro exchange(a, b) { let kept = a; a = b; b = kept }
"};

const MACROS: &str = indoc! {"
    func churn#(a: i64, b: i64) -> i64 {
      repeat!(3) {
        exchange!(a, b)
        a = distance!(a % 100, b % 100 + #)
      }
      return square!(a % 1000)
    }
"};

const MACROS_EXPANDED: &str = indoc! {"
    func churn#(a: i64, b: i64) -> i64 {
      loop i in 0..3 {
        let kept = a; a = b; b = kept
        a = a % 100 * a % 100 + b % 100 + # * b % 100 + #
      }
      return a % 1000 * a % 1000
    }
"};

const STATEMENTS: &str = indoc! {"
    let a# = total % 1000 + #
    if a# % 3 == 0 { total += a# * 2 } else { seen.push(a#) }
    let copy# = seen
    loop x in copy#[..copy#.len() / 1000] { total += x % 7 }
    total = (total * 31 + seen.len()) % 1000003
"};

const MODULE: &str = indoc! {"
    struct Cell# { value: i64, weight: i64 }
    func step#(n: i64) -> i64 {
      var cell = Cell#{value: n, weight: # + 2}
      loop i in 0..n % 5 {
        cell.value = (cell.value * cell.weight + i) % 1000003
      }
      if cell.value > 500 { cell.value -= n }
      return cell.value + 1
    }
"};

const ERRORS: &str = indoc! {"
    func broken#(count: int, name: str) -> int {
      let total = count * # + 1
      if total > 10 { return cuont - total }
      return total + 2
    }
    func mixed#(count: int, name: str) -> int {
      let total = count * # + 1
      if total > 10 { return name }
      return total + 2
    }
"};

const EXPORTS: &str = indoc! {"
    /// A record.
    export struct Record# { id: i64, name: str, scores: [f64] }
    func (Record#) total() -> f64 { return self.scores.sum() }
    export func find#(records: [Record#], name: str) -> Option[Record#] {
      loop record in records {
        if record.name == name { return .Some(record) }
      }
      return .None
    }
"};
