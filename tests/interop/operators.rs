//! Calls each export of `operators.crow`.

include!("library.rs");

use std::collections::HashSet;

use algebra::{Cell, Entry, Job, Path, Rank, Role, Span, Suit, Tree, Vec2, Wide, Word};

fn tuples() {
    assert_eq!((algebra::divide(7, 2), algebra::flip(&(1, "a".into()))), ((3, 1), ("a".into(), 1)));
    let mut pair = (1, 5);
    algebra::step(&mut pair);
    let spans = [Span { ends: pair, open: false }, Span { ends: (3, 4), open: true }];
    assert_eq!(algebra::widen(&spans), Span { ends: (2, 4), open: true });
    let rows = vec![(b'a', None), (b'b', Some((0.5, vec!["c".into()])))];
    assert_eq!(algebra::nest(&rows), Ok(rows));
    assert_eq!(algebra::last(Wide { all: (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13) }), 13);
    let tree = algebra::graft(&Tree::Pair(Box::new((Tree::Leaf, 4))));
    assert_eq!(algebra::show(&tree), r#"Named([("a", Pair((Pair((Leaf, 4)), 1)))])"#);
    algebra::keep(&("a".into(), 1));
    assert_eq!(algebra::keep(&("b".into(), 2)), r#"[("a", 1), ("b", 2)]"#);
}

fn payloads() {
    for role in [Role::Idle { control: 1, count: 2 }, Role::Busy { r#type: "x".into() }, Role::Plain(3)] {
        assert_eq!(algebra::promote(&role), Role::Over { Over: Box::new(role), errno: 2 });
    }
    assert_eq!(Role::Odd { _a: 1, b: 2 }.text(), "Odd(_a: 1, b: 2)");
}

fn arithmetic() {
    let vec2 = |x, y| Vec2 { x, y };
    let mut at = Vec2::origin() + vec2(1.0, 2.0) * 2.0 - vec2(1.0, 1.0);
    assert_eq!((-at, at % at, at / (1.0, 3.0), Vec2::dimensions()), (vec2(-1.0, -3.0), 10.0, vec2(1.0, 1.0), 2));
    at += at;
    at *= 2.0;
    at.add(1.0);
    let mut path = Path::of("a") / "b";
    path += &path + &path;
    path /= "c";
    assert_eq!((at, (path + Path::of("d")).text()), (vec2(5.0, 12.0), "a/b/a/b/a/b/c/d".into()));
    assert_eq!((-Rank::best(), Suit::best()), (Rank::Two, Suit::Spades));
}

fn comparisons() {
    let [ab, loud, xy, z] = ["ab", "AB", "xy", "z"].map(|text| Word { text: text.into() });
    assert!(ab == loud && ab != xy && z < ab && ab > z && ab <= xy && ab >= xy && !(ab < xy));
    assert!((&loud, 1) < (&ab, 2) && !((&ab, 1) < (&xy, 2)) && !((&ab, 2) > (&xy, 1)));
    let entry = |word: &Word, rank| Entry { words: vec![word.clone()], rank };
    assert!(entry(&loud, 1) < entry(&ab, 2) && !(entry(&ab, 1) < entry(&xy, 2)));
    assert_eq!(HashSet::from([entry(&ab, 1), entry(&loud, 1), entry(&xy, 1)]).len(), 2);
    let mut ranks = [Rank::King, Rank::Ace, Rank::Two];
    ranks.sort();
    assert_eq!((ranks, ranks.into_iter().max()), ([Rank::Two, Rank::King, Rank::Ace], Some(Rank::Ace)));
    assert!(Path::of("a/b") == Path::of("a") / "b" && algebra::tag(1, "a") == algebra::tag(1, "b"));
    assert!(unsafe { Cell { at: &mut 1 }.less(Cell { at: &mut 2 }) } && Job::costing(1).less(&Job::costing(2)));
}

fn main() {
    tuples();
    payloads();
    arithmetic();
    comparisons();
    println!("done");
}
