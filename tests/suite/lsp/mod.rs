//! The language server, over its real transport.

mod capabilities;
mod clients;
mod editor;
mod expressions;
mod headers;
mod incremental;
mod project;
mod protocol;
mod reading;
mod rename;
mod resources;
mod typing;

use indoc::indoc;

use editor::Editor;

const SHAPES: &str = indoc! {r#"
    /// Anything with an area.
    export proto Shape { func area() -> f64 }

    /// A square.
    export struct Square {
      /// The length of an edge.
      side: f64
      _secret: int
    }

    export func (Square) area() -> f64 { return self.side * self.side }

    /// Makes it larger.
    export func (Square) grow(by: f64, times: int) { self.side += by * times as f64 }

    export enum Colour { Red, Green, Mixed(int, int) }

    export func paint(shape: Shape, colour: Colour) { println("{} {colour}", shape.area()) }

    func hidden() {}
"#};

const MAIN: &str = indoc! {r#"
    import "geo/shapes"

    const LIMIT = 3

    func main() {
      let side = 2.0
      var tile = shapes.Square{side}
      tile.grow(1.0, LIMIT)
      var names = ["é😀", "b"]; names.push("c"); _ = names
      println("😀 {tile.side} {}", tile.area())
      shapes.paint(tile, .Red)
    }
"#};

/// A second program, which nothing leads to from the first.
const OTHER: &str = indoc! {r#"
    import s = "geo/shapes"
    func main() { println("{}", s.Square{side: 1.0}.side) }
"#};

fn project() -> Editor {
    let mut editor = Editor::new(&[("main.crow", MAIN), ("geo/shapes.crow", SHAPES), ("other.crow", OTHER)]);
    editor.open("main.crow");
    editor.expect_clean("main.crow");
    editor
}
