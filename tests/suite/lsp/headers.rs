//! What an editor is told about imported headers.

use indoc::indoc;

use super::editor::{Editor, list, texts};
use crate::support::can_read_headers_of;

const HEADER: &str = indoc! {"
    #define MOST_BIRDS 12
    namespace zoo {
    enum class Diet { seeds, meat };
    /* é */ class Bird {
     public:
      /// Makes it *louder*.
      void caw(int times, bool loud = false);
      void caw(const char* song);
      int wings = 2;
     private:
      int secret;
    };
    // Holds one.
    template <class T> struct Cage { T* operator->(); void lock(); };
    }
"};

const MAIN: &str = indoc! {r#"
    import cpp "zoo.hpp"

    alias zoo = cpp.zoo

    func main() {
      var bird = zoo.Bird()
      var cage = zoo.Cage[zoo.Bird]()
      bird.caw(cpp.MOST_BIRDS, true)
      println("{} {}", cage.wings, zoo.Diet.meat as int)
    }
"#};

fn editor() -> Option<Editor> {
    can_read_headers_of(MAIN).then(|| {
        let mut editor = Editor::new(&[("main.crow", MAIN), ("zoo.hpp", HEADER)]);
        editor.open("main.crow");
        editor.expect_clean("main.crow");
        editor
    })
}

#[test]
fn hover_shows_every_overload_and_the_comment() {
    let Some(mut editor) = editor() else { return };
    let mut hover = |at| editor.ask_at("hover", "main.crow", at)["contents"]["value"].clone();
    assert_eq!(
        hover("bird.c|aw"),
        "```cpp\nvoid caw(int times, bool loud = false)\nvoid caw(const char *song)\n```\n\nMakes it *louder*."
    );
    assert_eq!(hover("zoo.C|age"), "```cpp\ntemplate <class T> struct Cage\n```\n\nHolds one.");
    assert_eq!(hover("MOST_|BIRDS"), "```cpp\n#define MOST_BIRDS 12\n```");
}

#[test]
fn definitions_are_in_the_header() {
    let Some(mut editor) = editor() else { return };
    for (at, expected) in [
        ("cpp.z|oo", "zoo.hpp:2:zoo"),
        ("= zoo.B|ird", "zoo.hpp:4:Bird"),
        ("cage.w|ings", "zoo.hpp:9:wings"),
        ("Diet.m|eat", "zoo.hpp:3:meat"),
        ("MOST_|BIRDS", "zoo.hpp:1:MOST_BIRDS"),
    ] {
        let found = list(&editor.ask_at("definition", "main.crow", at));
        assert_eq!(Vec::from_iter(found.iter().map(|it| editor.show(it))), [expected]);
    }
}

#[test]
fn completion_offers_what_is_public() {
    let Some(mut editor) = editor() else { return };
    let mut labels = |at| texts(&editor.ask_at("completion", "main.crow", at), "label");
    assert_eq!(labels("= zoo.|Bird"), ["Bird", "Cage", "Diet"]);
    assert_eq!(labels("bird.|caw"), ["caw", "wings"]);
    assert_eq!(labels("cage.|wings"), ["caw", "lock", "wings"]);
    assert_eq!(labels("Diet.|meat"), ["meat", "seeds"]);
    let global = labels("cpp.|MOST");
    assert!(["MOST_BIRDS", "zoo"].iter().all(|name| global.iter().any(|it| it == name)), "{global:?}");
    assert!(!global.iter().any(|it| it.to_lowercase().starts_with("crow")), "{global:?}");
}

#[test]
fn signature_help_lists_the_overloads() {
    let Some(mut editor) = editor() else { return };
    let help = editor.ask_at("signatureHelp", "main.crow", "MOST_BIRDS, |true");
    assert_eq!(texts(&help["signatures"], "label").len(), 2);
    assert_eq!((&help["activeSignature"], &help["activeParameter"]), (&0.into(), &1.into()));
}
