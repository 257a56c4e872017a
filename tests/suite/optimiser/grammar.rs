//! Random programs that copy, change and index the same few variables in every way at once.

use std::fmt::Write;

use super::writer::{Rules, Writer};

const PRELUDE: &str = include_str!("prelude.crow");

/// `@call` is a call of an earlier function.
const RULES: Rules = &[
    ("own_str", 6, &["s", "t", "s", "bag.name", "other.name", "bags[0].name"]),
    (
        "own_list",
        7,
        &["xs", "ys", "xs", "bag.items", "other.items", "rows[0]", "bag.rows[1]", "rows[@small]"],
    ),
    ("own_rows", 3, &["rows", "bag.rows", "other.rows"]),
    ("own_bag", 4, &["bag", "other", "bag", "bags[0]"]),
    ("own_int", 5, &["i", "j", "i", "bag.count", "xs[0]", "@own_list[@index]"]),
    ("at_str", 1, &["@own_str", "@own_str", "@own_str", "@own_str", "NAME", "BAG.name"]),
    ("at_list", 1, &["@own_list", "@own_list", "@own_list", "@own_list", "ITEMS", "BAG.items"]),
    ("at_int", 1, &["@own_int", "@own_int", "@own_int", "COUNT", "ITEMS[@index]"]),
    ("at_bag", 1, &["@own_bag", "@own_bag", "@own_bag", "BAG"]),
    ("small", 4, &["0", "1", "(k & 1)", "(i & 1)"]),
    ("index", 2, &["0", "1", "@small", "@small", "(@int & 1)", "@small", "0", "1", "@small", "k"]),
    (
        "str",
        3,
        &[
            "@at_str",
            "word",
            "heap()",
            "@at_str",
            "(@str + \"+\")",
            "longer(@str)",
            "same(@str)",
            "@at_str[0..1]",
            "pick(@bool, @str, @str)",
            "joined(@str, @int)",
            "@bag.name",
            "swapped(&@own_str, @str)",
            "spoiling(@str)",
            "apply(@str, func(x) { return x + word })",
            "@tree.first()",
        ],
    ),
    (
        "list",
        3,
        &[
            "@at_list",
            "fixed",
            "[1, 2]",
            "@at_list",
            "(@list + [@int])",
            "grown(@list, @int)",
            "same(@list)",
            "@at_list[0..2]",
            "[@int; 3]",
            "pick(@bool, @list, @list)",
            "swapped(&@own_list, @list)",
            "spoiling(@list)",
            "@rows[@small]",
            "keeping(@list)",
            "@list.map(func(x) { return x ^ k })",
        ],
    ),
    ("rows", 1, &["@own_rows", "[@list, @list]", "[@list; 2]", "same(@rows)"]),
    (
        "bag",
        1,
        &[
            "@at_bag",
            "@at_bag",
            "(Bag{name: @str, items: @list, rows: @rows})",
            "renamed(@bag, @str)",
            "spoiling(@bag)",
            "@call",
        ],
    ),
    ("tree", 1, &["tree", "Tree.Leaf(@str)", "Tree.Pair(@tree, @tree)", "same(@tree)"]),
    (
        "int",
        6,
        &[
            "i",
            "j",
            "k",
            "1",
            "3",
            "@at_int",
            "(@int + i)",
            "(j - @int)",
            "(@int % 5)",
            "(k * @int)",
            "(@int / 2)",
            "(@at_list.len() as int)",
            "size(@list)",
            "(@str.len() as int)",
            "bump(&@own_int)",
            "(@int & 3)",
            "popped(&@own_list)",
            "spoiling(@int)",
        ],
    ),
    (
        "bool",
        3,
        &[
            "i < j",
            "k == 0",
            "k > 0",
            "@int < @int",
            "@int <= @int",
            "@int != @int",
            "(@bool && @bool)",
            "(@bool || @bool)",
            "!(@bool)",
            "@str == @str",
            "@int < @at_list.len()",
        ],
    ),
    ("order", 6, &["<", "<=", ">", ">=", "==", "!="]),
    (
        "near",
        5,
        &[
            "i", "j", "k", "0", "1", "(i + 1)", "(j - 1)", "(k + 1)", "(i - k)", "(i % j)", "(j >> 1)",
            "(i & j)",
        ],
    ),
    ("bound", 2, &["xs.len()", "@near", "(xs.len() - 1)", "bag.items.len()", "ITEMS.len()", "xs.len()"]),
    (
        "guard",
        1,
        &[
            "@near @order @bound",
            "@near >= 0 && @near < @bound",
            "@guard && @guard",
            "!(@guard || @guard)",
            "@guard && popped(&xs) > 0",
        ],
    ),
    (
        "risk",
        1,
        &[
            "show(xs[@near])",
            "xs[@near] = k",
            "show(bag.items[@near])",
            "show(ITEMS[@near])",
            "show(7 / (k + @near))",
            "show(xs[@near..@bound])",
            "show(k << (i + @near))",
            "show(i32.MAX - 2 + k + @near)",
            "show(narrow(i - @near))",
            "i++",
            "j--",
            "i = @near",
            "_ = popped(&xs)",
            "_ = spoiling(0)",
            "bag = other",
        ],
    ),
    (
        "simple",
        3,
        &[
            "show(@str)",
            "@at_str = @str",
            "@at_list = @list",
            "show(@list)",
            "show(@bag)",
            "show(@tree)",
            "show(@rows)",
            "@at_str += \"*\"",
            "@at_str.push('c')",
            "@at_list.push(@int)",
            "@at_list[@index] = @int",
            "@at_int += 1",
            "@own_list[@index] = k",
            "rows[@small][@small] += 1",
            "@own_rows = @rows",
            "@own_rows.push(@list)",
            "@at_bag = @bag",
            "tree = @tree",
            "@at_int = @int % 4",
            "@own_bag.add(@str)",
            "s = s + @str",
            "rows[0] = rows[0] + [@int]",
            "rows[1] = grown(rows[1], @int)",
            "bag.items = grown(bag.items, @int)",
            "ITEMS = grown(ITEMS, @int)",
            "println(\"{} {} {}\", @str, @list, @int)",
            "other = @call",
        ],
    ),
    ("jump", 2, &["break", "continue", "return @bag"]),
    ("block", 1, &["@simple", "@statement\n@statement", "@statement\n@statement\n@statement"]),
    ("body", 1, &["@block", "@block", "@block\nif @bool { @jump }\n@block"]),
    (
        "statement",
        1,
        &[
            "@simple",
            "@simple",
            "@simple",
            "@simple",
            "@simple",
            "@simple",
            "@simple",
            "@simple",
            "@simple",
            "if @bool {\n@block\n}",
            "if @bool {\n@block\n} elif @bool {\n@block\n} else {\n@block\n}",
            "if @bool { return @bag }",
            "{\nlet word = @str\n@block\nshow(word)\n}",
            "{\nlet fixed = @list\n@block\nshow(fixed)\n@block\n}",
            "{\nvar xs = @list\n@block\n}",
            "{\nvar s = @str\n@block\n}",
            "{\nlet held = @bag\n@block\nshow(held.items)\n}",
            "{\ndefer @simple\n@block\n}",
            "loop k in 0..2 {\n@body\n}",
            "loop k in 1..=(i & 1) + 1 {\n@body\n}",
            "loop fixed in @own_rows {\nif tired() { break }\n@body\n}",
            "loop k in @at_list {\nif tired() { break }\n@body\n}",
            "loop {\n@simple\nif tired() || @bool { break }\n@body\n}",
            "if rows.len() > 1 {\nloop k in 0..2 {\nrows[1][k] += rows[0][k]\n@simple\nshow(rows[1][k])\n}\n}",
            "loop row in &@own_rows { row[0] = fixed[0] + k }",
            "match @tree {\ncase .Leaf(word) {\n@block\n}\ncase .Pair(left, _) {\n@block\nshow(left)\n}\n}",
            "if case .Leaf(text) = &tree { text = longer(text) }",
            "if @guard {\n@risk\n@risk\n}",
            "if @guard { return @bag }\n@risk",
            "loop @guard; i++ {\nif tired() { break }\n@risk\n@risk\n}",
        ],
    ),
];

const LOCALS: &str = "var t = heap()\nvar ys = [3, 4, 5]\nvar rows = [ys, [6, 7]]\nvar other = new_bag()
var bags = [new_bag()]\nvar tree = Tree.Leaf(heap())\nlet word = heap()\nlet fixed = [8, 9]\nvar j = 2\nlet k = i & 1";

/// A program whose argument picks one of `cases` groups of functions to run.
pub fn program(seed: u64, cases: usize) -> String {
    let mut writer = Writer::new(RULES, seed, PRELUDE);
    let mut main = String::from("func main() {\nlet chosen = os.args()[0]\nvar bag = new_bag()\n");
    for case in 0..cases {
        writer.call = "new_bag()".to_owned();
        for (level, (bag, argument)) in [("Bag", "@bag"), ("&Bag", "&@own_bag")].into_iter().enumerate() {
            let name = format!("case{case}_{level}");
            write!(writer.text, "func {name}(s: str, xs: [int], bag: {bag}, i: int) -> Bag {{\n{LOCALS}\n")
                .unwrap();
            writer.expand("@block\n@block\nreturn @bag\n}\n", 6);
            writer.call = format!("{name}(@str, @list, {argument}, @int)");
        }
        let call = format!("case{case}_1(heap(), [1, 2, 3], &bag, i)");
        writeln!(main, "if chosen == \"{case}\" {{ loop i in 0..3 {{ show({call}) }} }}").unwrap();
    }
    writer.text + &main + "println(\"{bag} {NAME} {ITEMS} {BAG} {KEPT}\")\n}\n"
}
