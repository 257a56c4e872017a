//! What a debug build shows when it panics, and under gdb.

use std::process::Command;

use indoc::indoc;

use crate::runtime::on_each_back_end;
use crate::support::{Project, Run, can_read_headers_of, needs_tool};

const SOURCE: &str = indoc! {r#"
    import ("std/collections"; "std/os"; "std/parallel")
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
      if !os.args().is_empty() { other(os.args()[0]) }
      let (name, pair, maybe) = ("a\n" + "é", (1, 'x'), Option[[int]].Some([1, -2]))
      var (ages, tree) = (["old": 9, "young": 1], Tree.Fork(.Leaf, 5e-7))
      let (names, stack) = ([name, "b"], Stack[str]{})
      println("{names} {pair} {maybe} {ages} {tree} {stack}")
      _ = [1].map(func(n) = descend(n + 2, stack))
      println("{names} {pair} {maybe} {ages} {tree} {stack}")
    }
    proto Shape { func area() -> int }
    struct Square { side: int }
    func (Square) area() -> int = self.side * self.side
    [[resource]] struct Fragile { n: int }
    func (Fragile) drop() { _ = 1 / self.n }
    var seen = ["a": 1]
    func large(n: int) -> int {
      var table: [int; 5000]
      table[n] = n
      return descend(table[0], Stack[str]{}).len() as int
    }
    func down(n: int) -> int = down(n + 1) + 1
    func other(mode: str) {
      match mode {
        case "deep" { _ = ping(0) }
        case "down" { _ = down(0) }
        case "parallel" { _ = parallel.generate(999, func(i) = if i == 998 { large(0) } else { 0 }) }
        case "drop" {
          let all = [Fragile{n: 0}]
          println("{}", all.len())
        }
        case _ { if mode == "held" { held() } else { values(mode.len() as int) } }
      }
    }
    func values(depth: int) {
      let (words, rows, letters) = (["p", "q"], [[104 as u8], [105]], ['a', 'b'])
      let shape: Shape = Square{side: depth}
      loop round in 0..1 {
        let depth = depth + round + 1
        println("{words} {} {rows} {} {letters} {} {seen} {depth}", "\"q\"", rows[1], "'b'")
        seen["b"] = shape.area()
        let mapped = [1].map(func(n) = n + depth)
        println("{mapped}")
      }
    }
    func held() {
      var all: (collections.Set[str], collections.Deque[int], collections.SortedMap[int, char], collections.Heap[int])
      loop n in 0..70 { all.2.insert(69 - n, 'x') }
      loop n in [2, 1] { all.0.insert(format("{n}")); all.1.push_front(n); all.3.push(n) }
      let (shapes, twice): ([Shape], func(int) -> int) = ([Square{side: 2}], func(n) = n * 2)
      println("{all} {shapes} {twice}")
    }
"#};

#[test]
#[cfg(target_os = "linux")]
fn a_panic_and_an_overflow_list_their_callers() {
    for project in on_each_back_end(SOURCE) {
        assert_lists_callers(|| project.command("./app", &[]));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn so_does_an_exception() {
    let source =
        "import cpp \"<vector>\"\nfunc first() { _ = cpp.std.vector[int]().at(0) }\nfunc main() { first() }";
    if can_read_headers_of(source) {
        for project in on_each_back_end(source) {
            let stderr = project.run("./app", &[]).exits(101).stderr;
            assert!(stderr.ends_with("  in first at main.crow:2\n  in main at main.crow:3\n"), "{stderr}");
        }
    }
}

#[test]
#[ignore = "slow"]
fn so_they_do_on_windows() {
    if !["x86_64-w64-mingw32-g++", "wine"].into_iter().all(needs_tool) {
        return;
    }
    let project = Project::new(&[("main.crow", SOURCE)]);
    let mut build = project.command("crowc", &["build", "main.crow", "--target", "x86_64-pc-windows-gnu"]);
    build.env("CXXFLAGS", "-Wall -Wextra -Wshadow -Wuseless-cast -Werror").ran().ok();
    // The first start of Wine prints what it sets up.
    _ = project.run("wineboot", &[]);
    assert_lists_callers(|| project.command("env", &["WINEDEBUG=-all", "wine", "main.exe"]));
}

fn assert_lists_callers(app: impl Fn() -> Command) {
    let expected = indoc! {"
        panic: unwrap of None
          at main.crow:5:10
          in Stack.top at main.crow:5
          in descend at main.crow:8
          in descend at main.crow:9 (3 times)
          in a function literal at main.crow:19
          in main at main.crow:19
    "};
    assert_eq!(app().ran().exits(101).stderr, expected);
    let stderr = app().arg("deep").ran().exits(101).stderr;
    for part in
        ["in ping at main.crow:11\n", "in pong at main.crow:12\n", " more\n", "in main at main.crow:14\n"]
    {
        assert!(stderr.contains(part) && stderr.lines().count() < 60, "no {part:?} in:\n{stderr}");
    }
    let callers = |mode| {
        let stderr = app().arg(mode).env("CROW_JOBS", "3").ran().exits(101).stderr;
        let callers = stderr.lines().filter_map(|line| line.strip_prefix("  in ")?.split(" (").next());
        Vec::from_iter(callers).join(", ").replace(" at main.crow", "")
    };
    assert_eq!(callers("down"), "down:33, other:37, main:14");
    assert_eq!(callers("drop"), "Fragile.drop:26, other:40, main:14");
    assert_eq!(
        callers("parallel"),
        "Stack.top:5, descend:8, large:31, a function literal:38, other:38, main:14"
    );
}

#[test]
#[cfg(target_os = "linux")]
fn gdb_shows_values_as_crow_prints_them_and_stops_at_a_panic() {
    if !needs_tool("gdb") {
        return;
    }
    for project in on_each_back_end(SOURCE) {
        let printed = project.run("./app", &[]).exits(101).stdout;
        let shown = "print names; print pair; print maybe; print ages; print tree; print stack";
        let session = gdb(
            &project,
            &format!("break main.crow:18; run > /dev/null; {shown}; list 18,18; step; continue"),
        );
        assert_eq!(values_in(&session), printed.trim_end(), "{session}");
        for part in ["\n19\t  _ = [1].map", "SIGTRAP", "\n5\t  return self.items.last()"] {
            assert!(session.contains(part), "no {part:?} in:\n{session}");
        }

        let printed = project.run("./app", &["values"]).exits(101).stdout;
        let shown = "print words; print words[1]; print rows; print rows[1]; print letters; print letters[1]; print seen";
        let start = "break main.crow:43; break main.crow:51; run values > /dev/null; step; continue";
        let steps = "step; ".repeat(12);
        let session =
            gdb(&project, &format!("{start}; {shown}; print depth; info locals; delete; {steps} kill"));
        assert_eq!(values_in(&session), printed.lines().next().unwrap(), "{session}");
        let locals = session.lines().filter_map(|line| Some(line.split_once(" = ")?.0));
        let mut locals = Vec::from_iter(
            locals.filter(|name| name.starts_with(char::is_alphabetic) && !name.contains(' ')),
        );
        locals.sort_unstable();
        assert_eq!(locals, ["depth", "letters", "round", "rows", "shape", "words"], "{session}");
        let mut places = session.lines().filter(|line| line.contains(") at "));
        assert!(places.all(|line| line.contains("main.crow:")), "{session}");
        for part in ["values (depth=6)", "\n24\tfunc (Square) area", "\n54\t"] {
            assert!(session.contains(part), "no {part:?} in:\n{session}");
        }

        let printed = project.run("./app", &["held"]).exits(101).stdout;
        let session = gdb(
            &project,
            "break main.crow:62; run held > /dev/null; print all; print shapes; print twice; kill",
        );
        assert_eq!(values_in(&session), printed.lines().next().unwrap(), "{session}");
    }
}

/// Runs commands that `;` separates, from a folder that is not the program's.
#[cfg(target_os = "linux")]
fn gdb(project: &Project, commands: &str) -> String {
    let mut gdb = project.command("gdb", &["-nx", "-batch", "-iex", "set auto-load safe-path /"]);
    gdb.args(commands.split(';').flat_map(|command| ["-ex", command.trim()]));
    gdb.arg(project.path("app")).current_dir("/").ran().ok()
}

#[cfg(target_os = "linux")]
fn values_in(session: &str) -> String {
    let values =
        session.lines().filter(|line| line.starts_with('$')).filter_map(|line| line.split_once(" = "));
    Vec::from_iter(values.map(|(_, value)| value)).join(" ")
}
