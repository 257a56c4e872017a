//! What an editor is told about resources.

use indoc::indoc;

use super::editor::{Editor, texts};

pub(super) const MAIN: &str = indoc! {r#"
    [[resource]]
    struct Door { id: int }

    struct House { front: Door }

    func (Door) drop() { println("{self.id}") }
    func (Door) knock() { println("{}", self.id) }
    func (Door) paint() { self.id++ }
    func (Door) hang() -> House {
      self.id = 0
      return House{front: self}
    }

    func fit(old: Door, new: Door, spare: &Door, count: int) -> House {
      spare.id = old.id + count
      return new.hang()
    }

    func wrap[T](item: T, model: T) -> [T] {
      println("{model}")
      return [item]
    }

    func main() {
      var door = Door{id: 1}
      let other = Door{id: 2}
      door.paint()
      println("{}", fit(other, Door{id: 3}, &door, 1))
      println("{} {}", wrap(door, other), wrap(1, 2))
      other.knock()
    }
"#};

fn editor() -> Editor {
    let mut editor = Editor::new(&[("main.crow", MAIN)]);
    editor.open("main.crow");
    editor.expect_clean("main.crow");
    editor
}

#[test]
fn hover_tells_what_is_borrowed_and_what_is_taken() {
    let mut editor = editor();
    for (marked, expected) in [
        ("fi|t(other", "Borrows `old`. Takes `new`."),
        ("ol|d.id", "Borrows `old`."),
        ("ne|w: Door", "Takes `new`."),
        ("spa|re.id", ""),
        ("+ cou|nt", ""),
        ("other.kn|ock", "Borrows `self`."),
        ("door.pa|int", "Changes `self`."),
        ("new.ha|ng", "Takes `self`."),
        ("front: se|lf", "Takes `self`."),
        ("wr|ap(1", "Takes `item` if it is a resource. Borrows `model` if it is a resource."),
        ("[it|em]", "Takes `item` if it is a resource."),
        ("struct Ho|use", "Holds the resource `Door`."),
    ] {
        let hover = editor.ask_at("hover", "main.crow", marked);
        let (_, notes) = hover["contents"]["value"].as_str().expect(marked).rsplit_once("```").unwrap();
        assert_eq!(notes.trim(), expected, "{marked}");
    }
    let hover = editor.ask_at("hover", "main.crow", "front: Do|or");
    assert_eq!(hover["contents"]["value"], "```crow\n[[resource]] struct Door { id: int }\n```");
}

#[test]
fn completion_offers_the_attribute_and_withholds_drop() {
    let mut editor = editor();
    let mut labels = |old: &str, marked: &str| {
        editor.set("main.crow", &MAIN.replace(old, &marked.replace('|', "")));
        texts(&editor.ask_at("completion", "main.crow", marked), "label")
    };
    assert_eq!(labels("other.knock()", "other.|\n"), ["hang", "id", "knock", "paint"]);
    for marked in ["[[re|]]\nstruct House", "[[|\nstruct House"] {
        let offered = labels("struct House", marked);
        assert!(offered.contains(&"resource".into()) && !offered.contains(&"func".into()), "{offered:?}");
    }
    assert!(labels("other.knock()", "let grid = [[ot|]]").contains(&"other".into()));
}
