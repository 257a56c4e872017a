//! Random loops over lists. Each runs with ever wider bounds, so that it passes its guard until the very first panic.

use std::fmt::Write;

use super::writer::{Rules, Writer};

pub const CASES: usize = 60;

const PRELUDE: &str = r#"
import "std/os"
struct Bag { items: [int], step: int }
var ITEMS = filled(20)
var KEPT = [0]
func filled(count: int) -> [int] {
  var xs: [int] = []
  loop i in 0..count { xs.push(i * 7 % 5) }
  return xs
}
func shrink() { _ = ITEMS.pop() }
func keep(xs: [int]) { KEPT = xs[0..] }
func (Bag) slot(row: isize, column: isize) -> isize { return row * self.step + column }
func (Bag) get(row: isize, column: isize) -> int { return self.items[self.slot(row, column)] }
func (Bag) set(at: isize, value: int) { self.items[at * self.step] = value }
func (Bag) add(at: isize, value: int) { self.items[at] = value + 1 }
func (Bag) grow() -> int { self.items.push(2); self.step = 3 - self.step; return 1 }
func item(at: isize) -> int { return ITEMS[at] }
func bump[T: Number](x: &T) { x += 1 }
"#;

/// `N` is the type of the counter.
const RULES: Rules = &[
    ("fixed", 6, &["a", "b", "1", "2", "a", "w", "(a * w)", "(a + b)", "(w - b)", "(bag.step as N)"]),
    (
        "index",
        4,
        &[
            "i",
            "i",
            "(i + 1)",
            "at",
            "(i - 1)",
            "(i + @fixed)",
            "(@fixed + i)",
            "(i * @fixed)",
            "(w + w - i)",
            "(a * w + i)",
            "(n - i)",
            "(i * i)",
            "(@index - @fixed)",
            "(@index + @index)",
            "(i + far - far)",
            "(i +% far -% far)",
            "(((i + 120) as i8 - 120) as N)",
            "((i as isize * -1 + 12) as N)",
            "((i - a) * (b - w) + 9)",
            "((xs.len() - 1 - i as isize) as N)",
            "@fixed",
            "moving",
        ],
    ),
    (
        "list",
        9,
        &[
            "xs",
            "xs",
            "ys",
            "ITEMS",
            "bag.items",
            "rows[a]",
            "rows[b + 1]",
            "fixed",
            "grid[b]",
            "rows[w - 4]",
        ],
    ),
    (
        "element",
        1,
        &[
            "@list[@index]",
            "@list[@index]",
            "@list[@index]",
            "rows[i % 3][@fixed]",
            "(text[@index] as int)",
            "bag.get(a as isize, i as isize)",
            "item(@index as isize)",
            "xs[bag.slot(1, i as isize)]",
        ],
    ),
    (
        "store",
        2,
        &[
            "sum += @element",
            "@list[@index] = (@element + 1) % 9",
            "@list[@index] += 1",
            "@list[@index] += 1",
            "bag.set(i as isize, @element % 7)",
            "bag.add(i as isize, sum & 3)",
        ],
    ),
    (
        "disturbance",
        12,
        &[
            "_ = xs.pop()",
            "shrink()",
            "keep(xs)",
            "keep(rows[a])",
            "bump(&i)",
            "bump(&a)",
            "moving += 1",
            "_ = rows[a].pop()",
            "bag.step += 1",
            "ys.push(1)",
            "rows.swap(0, 1)",
            "b = 0",
        ],
    ),
    (
        "statement",
        1,
        &[
            "@store",
            "@store",
            "@store",
            "@store",
            "if @element > 1 { @store }",
            "if i > 0 { @store }",
            "if i < w && @element > 0 { @store } else { @store }",
            "if sum % 3 == 1 { @disturbance }",
            "if @element == sum - 9 { break }",
            "loop var d: N = 0; d <= 2; d++ { sum += @list[i + d] + @list[d * a + i] }",
            "loop var d: N = 3; d > 0; d-- { let near = i + d; @list[near - 1] += 1; @store }",
            "if i == 2 && sum < 5 { sum += 2; continue }",
        ],
    ),
    // Each of these spoils the very fact that it then relies on.
    (
        "drill",
        1,
        &[
            "if sum > 5 { keep(bag.items); bag.items[i] += 1 }",
            "if sum > 5 { keep(rows[a]); rows[a][i] += 1 }",
            "moving += 3\nsum += xs[moving]",
            "bag.step += 1\nsum += xs[bag.step]",
            "bump(&a)\nsum += xs[a + 3]",
            "bag.set(i as isize, bag.grow())\nsum += bag.get(1, i as isize) + bag.grow()",
            "if sum > 5 { i += 3 }\nsum += xs[i]",
            "shrink()\nsum += ITEMS[i]",
            "_ = rows[a].pop()\nsum += rows[a][i]",
        ],
    ),
    (
        "work",
        1,
        &[
            "@statement\n@store\n@statement",
            "@statement\n@store",
            "sum += ys[i / 2] + (text[i] as int) % 3 + ys[b]\n@drill",
        ],
    ),
    ("body", 1, &["let at = i + @fixed\nvar moving = i\n@work"]),
    ("start", 4, &["0", "1", "a", "(a + b)"]),
    ("end", 2, &["n", "n", "(n + b)", "(n * 2)", "(ys.len() as N + n - 16)"]),
    (
        "loop",
        1,
        &[
            "loop var i: N = @start; i < @end; i++ {\n@body\n}",
            "loop var i: N = @start; i <= @end; i += b + 1 {\n@body\n}",
            "var i: N = @start\nloop i < @end && xs[i] + ys[i] < 8 + sum {\n@body\ni++\n}",
            "loop var i = @end; i > @start; i-- {\n@body\n}",
            "loop var i = @end + 1; i >= 1; i -= 1 {\n@body\n}",
            "var i: N = @start\nloop round in 0..2 {\nloop i < @end {\n@body\ni += 2\n}\ni /= 3\n}",
            "var i: N = 1\nloop round in 0..2 {\nloop i < @end {\nsum += xs[i - 1] + ys[i]\ni++\n}\ni = n % 4 / 3 ^ 1\n}",
        ],
    ),
];

const LOCALS: &str =
    "var ys = xs\nvar rows = [xs, filled(14), filled(9)]\nvar bag = Bag{items: filled(17), step: 1}
var fixed: [int; 15]\nvar grid: [[int; 12]; 3]\nlet text = \"the quick brown fox\"\nvar sum = 0";

/// A program whose argument picks one of the cases.
pub fn program(seed: u64) -> String {
    let mut writer = Writer::new(RULES, seed, PRELUDE);
    let mut main = String::from("func main() {\nlet chosen = os.args()[0]\n");
    for case in 0..CASES {
        let ty = ["int", "isize", "i8", "u8", "usize", "int"][case % 6];
        let start = writer.text.len();
        let head = format!("func case{case}(xs: [int], a: N, b: N, w: N, far: N, n: N) {{\n{LOCALS}\n");
        writer.expand(
            &(head + "@loop\nprintln(\"{}\", [[sum], xs, ys, ITEMS, KEPT, bag.items] + rows)\n}\n"),
            9,
        );
        let function = writer.text.split_off(start).replace(" N", &format!(" {ty}"));
        writer.text += &function;
        let (a, b) = (case / 6 % 3, case / 18 % 2);
        let call = format!("case{case}(filled(16), {a}, {b}, 5, {ty}.MAX - 7, n as {ty})");
        writeln!(main, "if chosen == \"{case}\" {{ loop n in 0..24 {{ {call} }} }}").unwrap();
    }
    writer.text + &main + "}\n"
}
