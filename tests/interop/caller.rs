//! Calls each export of `kinds.crow`, and of a second library beside it.

include!("kinds.rs");
include!("time.rs");

use std::panic::{AssertUnwindSafe, catch_unwind};

use kinds::{Empty, Expr, Level, Map_str_int, Person, Point, Shape};

fn panic_of<T>(call: impl FnOnce() -> T) -> String {
    let payload = catch_unwind(AssertUnwindSafe(call)).err().expect("a panic");
    *payload.downcast().unwrap()
}

#[unsafe(no_mangle)]
extern "C" fn host_reenter() -> i32 {
    kinds::add(1, 1) + i32::from(panic_of(kinds::count_call).starts_with("re-entered"))
}

fn strings<const N: usize>(texts: [&str; N]) -> [String; N] {
    texts.map(String::from)
}

fn plain_values() {
    assert_eq!((kinds::SIDES, kinds::RATIO, kinds::GREETING), (4, 0.5, "héllo \"you\""));
    assert_eq!((kinds::TABLE(), kinds::PRIMES()), (vec![0, 1, 4, 9], vec![2, 3, 5]));
    let numbers = kinds::numbers(-1, 65535, -3, u64::MAX, -5, 0.1, 0.2, true, b'c');
    assert_eq!(numbers, "-1 65535 -3 18446744073709551615 -5 0.1 0.2 true c");
    assert_eq!((kinds::total(&[1, 2, 3]), kinds::total(&[])), (6, 0));
    let bytes = [1, 2];
    assert_eq!(kinds::first_byte(&bytes), bytes[0]);
    let (mut point, mut count) = (kinds::centre(&[Point { x: 1.0, y: 2.0 }, Point { x: 2.0, y: 4.0 }]), 1);
    assert_eq!(point.length_squared(), 25.0);
    point.shift(1.0);
    kinds::bump(&mut count, &mut point);
    assert_eq!(unsafe { *kinds::poke(&mut count, &mut point) }, 3);
    assert_eq!(point, Point { x: 8.0, y: 5.0 });
    let mut level = Level::High;
    level.flip();
    assert_eq!((level.name(), kinds::sorted_by_c(&[1, 3, 2])), ("Low".into(), vec![3, 2, 1]));
    assert_eq!(kinds::r#fn(kinds::String { r#type: 1, class: 2, errno: 3, EINVAL: 4, String: 5 }, 10, 100), 115);
}

fn nested_values() {
    assert_eq!((kinds::tail("a\0b"), kinds::shout("")), ("\0b".into(), "!".into()));
    assert_eq!(kinds::words(" a bc "), ["a", "bc"]);
    assert_eq!(kinds::join(&strings(["a", "", "b"])), "a++b");
    assert_eq!(kinds::transpose(&[vec![1, 2], vec![3, 4]]), [[1, 3], [2, 4]]);
    assert_eq!(kinds::negate(&[true, false]), [false, true]);
    assert_eq!(kinds::rotate(&strings(["a", "b", "c"]), []), ["b", "c", "a"]);
    assert_eq!((kinds::first(Some("xy")), kinds::first(None)), (Some(b'x'), None));
    assert_eq!((kinds::parse("12"), kinds::parse("z")), (Ok(12), Err("not a number: z".into())));
    assert_eq!((kinds::check(&Ok(vec![Some(1), None])), kinds::check(&Err(Level::Low))), (Ok(()), Err(Level::Low)));
    let home = Some(Point { x: 1.0, y: 2.0 });
    let mut person = Person { name: "Ada".into(), age: 36, tags: vec![], home, level: Level::High, nothing: Empty {} };
    assert_eq!(kinds::same_person(&person), person);
    person.birthday();
    assert_eq!((person.age, person.tags, person.name), (37, vec!["older".into()], "Ada".into()));
    let shapes = [Shape::Dot, Shape::Circle(2.0), Shape::Label("l".into(), home.unwrap()), Shape::Point(home.unwrap())];
    assert_eq!(kinds::same_shapes(&shapes), shapes);
    assert_eq!(shapes[2].describe(), "Label(\"l\", Point{x: 1.0, y: 2.0})");
    let expr = Box::new(Expr::Neg(Box::new(Expr::All(vec![Expr::Num(1)]))));
    assert_eq!(kinds::twice(&expr), Expr::Add(expr.clone(), 7, Box::new(Expr::Maybe(Some(expr)))));
    assert_eq!(kinds::prepend("a", Some(&kinds::prepend("b", None))).next.unwrap().value, "b");
    let (mut text, mut texts) = (String::from("a"), Vec::new());
    assert_eq!((kinds::grow(&mut text, &mut texts), text, texts), ("a".into(), "a?".into(), vec!["a".into()]));
}

fn handles() {
    let mut one = kinds::journal(&"t".repeat(2));
    one.add(&"a".repeat(2));
    one.keep(&Expr::Neg(Box::new(Expr::All(vec![Expr::Num(1)]))));
    let copy = one.clone();
    one.merge(&copy);
    assert_eq!((copy.text(), one.text()), ("aa[Neg(All([Num(1)]))]".into(), "aa|aa[Neg(All([Num(1)]))]".into()));
    assert_eq!((kinds::titles(&kinds::shelve(&one)), copy.title()), ("tttt".into(), "tt".into()));
    let mut counts = kinds::count_words(&"b a ".repeat(2));
    counts.insert(&"c".repeat(2), 5);
    assert_eq!((counts.get("b"), counts.remove("a"), counts.values()), (Some(2), Some(2), vec![2, 5]));
    assert_eq!((kinds::show(&counts), kinds::show(&Map_str_int::new())), (r#"{"b": 2, "cc": 5}"#.into(), "{}".into()));
    kinds::remember(&"a".repeat(2));
    assert_eq!(kinds::remember("b"), "aa,b");
}

fn panics() {
    std::panic::set_hook(Box::new(|_| {}));
    let mut text = String::from("it ");
    let messages = [
        (panic_of(|| kinds::element(&[] as &[&str], 2)), "index out of bounds: the index is 2"),
        (panic_of(|| kinds::add(i32::MAX, 1)), "\n  at kinds.crow:"),
        (panic_of(|| kinds::refuse(&mut text)), "refused it changed\n"),
        (panic_of(kinds::bad_text), "not UTF-8"),
        (panic_of(time::now), "no clock"),
        (panic_of(time::now), "no clock"),
    ];
    let reentered = kinds::reenter();
    drop(std::panic::take_hook());
    messages.iter().for_each(|(message, wanted)| assert!(message.contains(wanted), "{message}"));
    assert_eq!((reentered, &*text), (3, "it "));
}

fn threads() {
    let shared = kinds::journal("shared");
    let turn = |_| {
        shared.clone().add(&shared.title());
        kinds::count_call();
    };
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| (0..500).for_each(turn)))));
    assert_eq!(kinds::count_call(), 2001);
}

fn main() {
    plain_values();
    nested_values();
    handles();
    panics();
    threads();
    println!("done");
}
