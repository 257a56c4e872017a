//! What a debug build shows when it panics, and under gdb.

use indoc::indoc;

use crate::runtime::on_each_back_end;
use crate::support::{Run, needs_tool};

const SOURCE: &str = indoc! {r#"
    import "std/os"
    struct Stack[T] { items: [T] }
    enum Tree { Leaf, Fork(left: Tree, weight: f64) }
    func (Stack[T]) top() -> T {
      return self.items.last().unwrap()
    }
    func descend(depth: int, stack: Stack[str]) -> str {
      if depth == 0 { return stack.top() }
      return descend(depth - 1, stack) + "!"
    }
    func ping(n: int) -> int = pong(n) + 1
    func pong(n: int) -> int = ping(n) + 1
    func main() {
      if !os.args().is_empty() { _ = ping(0) }
      let (name, pair, maybe) = ("a\n" + "é", (1, 'x'), Option[[int]].Some([1, -2]))
      var (ages, tree) = (["old": 9, "young": 1], Tree.Fork(.Leaf, 0.5))
      let (names, stack) = ([name, "b"], Stack[str]{})
      println("{names} {pair} {maybe} {ages} {tree} {stack}")
      _ = [1].map(func(n) = descend(n + 2, stack))
      println("{names} {pair} {maybe} {ages} {tree} {stack}")
    }
"#};

#[test]
#[cfg(target_os = "linux")]
fn a_panic_and_an_overflow_list_their_callers() {
    for project in on_each_back_end(SOURCE) {
        let expected = indoc! {"
            panic: unwrap of None
              at main.crow:5:10
              in Stack.top at main.crow:5
              in descend at main.crow:8
              in descend at main.crow:9 (3 times)
              in a function literal at main.crow:19
              in main at main.crow:19
        "};
        assert_eq!(project.run("./app", &[]).exits(101).stderr, expected);
        let stderr = project.run("./app", &["deep"]).exits(101).stderr;
        for part in
            ["in ping at main.crow:11\n", "in pong at main.crow:12\n", " more\n", "in main at main.crow:14\n"]
        {
            assert!(stderr.contains(part) && stderr.lines().count() < 60, "no {part:?} in:\n{stderr}");
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn gdb_shows_values_as_crow_prints_them_and_stops_at_a_panic() {
    if !needs_tool("gdb") {
        return;
    }
    for project in on_each_back_end(SOURCE) {
        let printed = project.run("./app", &[]).exits(101).stdout;
        let shown = ["names", "pair", "maybe", "ages", "tree", "stack"].map(|name| format!("print {name}"));
        let before = ["break main.crow:18", "run > /dev/null"].map(String::from);
        let after = ["list 18,18", "step", "continue"].map(String::from);
        let script = before.iter().chain(&shown).chain(&after).flat_map(|command| ["-ex", command]);
        let mut gdb = project.command("gdb", &["-nx", "-batch", "-iex", "set auto-load safe-path /"]);
        let session = gdb.args(script).arg(project.path("app")).current_dir("/").ran().ok();
        let values =
            session.lines().filter(|line| line.starts_with('$')).filter_map(|line| line.split_once(" = "));
        assert_eq!(Vec::from_iter(values.map(|(_, value)| value)).join(" "), printed.trim_end(), "{session}");
        for part in ["\n19\t  _ = [1].map", "SIGTRAP", "\n5\t  return self.items.last()"] {
            assert!(session.contains(part), "no {part:?} in:\n{session}");
        }
    }
}
