//! After any edit, the diagnostics are those that a fresh start gives.

use indoc::indoc;

use super::editor::Editor;

const MAIN: &str = indoc! {r#"
    import "parts"

    var total = first()

    func first() -> int {
      return 1
    }

    func main() {
      let tally = parts.Tally{}
      tally.touch()
      parts.each!(total)
    }

    func later() -> int { return "é" }

    func last(xs: &[int]) {
      first()
    }
"#};

const PARTS: &str = indoc! {r#"
    export struct Tally { count: int }

    export func (Tally) touch() {
      println("{self.count}")
    }

    export macro each(value) { value.missing() }

    func helper() {
      let unused = 1
    }
"#};

#[test]
fn edits_inside_and_outside_bodies_agree_with_a_fresh_start() {
    let edits = [
        ("main.crow", "return 1", "let a = 1\n  return a + nothing"),
        ("main.crow", "a + nothing", "a + total"),
        ("main.crow", "  first()\n", "  var m: Map[str, int]\n  m[\"a\"] = xs.sorted().len() + \"\"\n"),
        ("main.crow", "a + total", "a"),
        ("parts.crow", "println(\"{self.count}\")", "\n\n  self.count++"),
        ("parts.crow", "self.count++", "\n  self.count += 2"),
        ("main.crow", "let a = 1", "let a = (1"),
        ("main.crow", "let a = (1", "if true { let a = 1"),
        ("main.crow", "if true { let a = 1", "let a = 1"),
        ("parts.crow", "self.count += 2", "println()"),
        ("main.crow", "func later()", "func later(x: Missing)"),
        ("main.crow", "tally.touch()", "const N = 1\n  tally.touch(N)"),
    ];
    agree_with_a_fresh_start(MAIN, PARTS, &edits);
}

#[test]
fn a_use_in_one_body_decides_the_warnings_elsewhere() {
    let main = indoc! {r#"
        import "parts"

        func main() {
          println("first")
        }

        struct Door {}

        func (Door) open() {}

        func helper() {
          helper()
        }
    "#};
    let edits = [
        ("main.crow", "println(\"first\")", "helper()\n  let one = 1"),
        ("main.crow", "let one = 1", "let one = parts.ONE"),
        ("main.crow", "let one = parts.ONE", "Door{}.open()"),
        ("main.crow", "Door{}.open()", "Door{}.shut()"),
        ("main.crow", "helper()\n  Door{}.shut()", "println()"),
    ];
    agree_with_a_fresh_start(main, "export const ONE = 1\n", &edits);
}

#[test]
fn a_move_in_one_body_decides_the_errors_in_its_callers() {
    let edits = [
        ("main.crow", "spare.id = old.id + count", "spare.id = count\n  _ = old"),
        ("main.crow", "let other = Door{id: 2}", "\n\n  let other = Door{id: 2}"),
        ("main.crow", "_ = old", "_ = old.id"),
        ("main.crow", "return [item]", "return [item, model]"),
        ("main.crow", "return [item, model]", "return [item, item]"),
        ("main.crow", "return [item, item]", "return [item]"),
        ("main.crow", "println(\"{}\", self.id)", "self.id = 0"),
        ("main.crow", "knock() { self.id = 0", "knock() { self.id = 0; _ = self"),
    ];
    agree_with_a_fresh_start(super::resources::MAIN, "", &edits);
}

fn agree_with_a_fresh_start(main: &str, parts: &str, edits: &[(&str, &str, &str)]) {
    let start = |main: &str, parts: &str| {
        let mut editor = Editor::new(&[("main.crow", main), ("parts.crow", parts)]);
        editor.open("parts.crow");
        editor.diagnostics("parts.crow");
        editor.open("main.crow");
        editor
    };
    let shown = |editor: &mut Editor| {
        let (found, folder) = (editor.diagnostics("main.crow"), editor.uri(""));
        let mut found = Vec::from_iter(found.iter().map(|it| it.to_string().replace(&folder, "")));
        found.sort();
        found
    };
    let mut editor = start(main, parts);
    let mut seen = vec![shown(&mut editor)];
    for &(file, old, new) in edits {
        editor.replace(file, old, new);
        let fresh = shown(&mut start(&editor.text("main.crow"), &editor.text("parts.crow")));
        assert_eq!(shown(&mut editor), fresh, "after {new:?}");
        assert_ne!(seen.last(), Some(&fresh), "{new:?} shows nothing");
        seen.push(fresh);
    }
}
