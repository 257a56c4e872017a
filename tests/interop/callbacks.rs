include!("library.rs");

use std::panic::{AssertUnwindSafe, catch_unwind, panic_any};
use std::rc::Rc;
use std::sync::atomic::{AtomicI64, Ordering::SeqCst};
use std::sync::{Arc, Mutex, OnceLock};

use events::*;

struct Circle(f64);

impl Shape for Circle {
    fn area(&self) -> f64 {
        3.0 * self.0 * self.0
    }
    fn scaled(&self, factor: f64) -> AnyShape {
        AnyShape::new(Circle(self.0 * factor))
    }
}

struct Counter(i32);

impl Meter for Counter {
    fn reading(&self) -> i32 {
        self.0
    }
    fn record(&mut self, n: i32, _: &str) {
        self.0 += n;
    }
}

fn payload_of<T: 'static, R>(call: impl FnOnce() -> R) -> T {
    *catch_unwind(AssertUnwindSafe(call)).err().unwrap().downcast().unwrap()
}

fn borrowed() {
    let (mut seen, local) = (Vec::new(), Rc::new(10));
    each(&[1, 2], |n| seen.push(n + *local));
    assert_eq!((seen, apply(i32::abs, -3)), (vec![11, 12], 3));
    let mut calls = 0;
    let sorted = sorted_by_key(&["ccc", "a", "bb"], |word| (calls += 1, word.len() as i32).1);
    assert!(sorted == ["a", "bb", "ccc"] && calls > 0);
    Bus::create().visit(|count| calls = count);
    assert_eq!(calls, 0);
}

fn arguments() {
    let mixed = mix(|text, numbers, point, note, option, texts, level| {
        assert_eq!((numbers, point.y, level), (&[0.5, 2.0][..], 2, Level::High));
        Ok(Note { text: [text, &note.text, option.unwrap()].concat(), tags: vec![texts[1].clone()] })
    });
    assert_eq!(mixed, r#"Ok(Note{text: "é!n1o", tags: ["q"]})"#);
    let changed = change(|point, texts, counts, level| {
        (point.x, *level) = (7, Level::High);
        texts.push("b".into());
        counts.insert("two", 2);
    });
    assert_eq!([changed, take_log()], [r#"Point{x: 7, y: 2} ["a", "b"] High"#, r#"{"one": 1, "two": 2}"#]);
    let mut stolen = Map_str_int::new();
    change(|_, _, counts, _| std::mem::swap(counts, &mut stolen));
    assert_eq!((stolen.len(), take_log()), (1, "{}".into()));
    with_map(&"k".repeat(40), |map| stolen = map.clone());
    assert_eq!(stolen.keys(), ["k".repeat(40)]);
}

fn returned() {
    let (add, greet) = (adder(1), greeter(&"h".repeat(40)));
    assert_eq!((apply(&add, 5), [1, 2].map(&add), greet("!")), (6, [2, 3], "h".repeat(40) + "!"));
    assert_eq!(compose(add, |n| n * 3)(1), 6);
    assert_eq!((make_and_call(|a| Arc::new(move |b| 10 * a + b)), give_function(|f| f(1))), (12, 11));
    let button = Button { label: "ok".into(), on_click: Some(Arc::new(greeter("hi "))) };
    assert_eq!([button.clone().click(), Button::default().click()], ["hi ok", "idle"]);
}

fn kept() {
    let (heard, mut bus) = (Arc::new(Mutex::new(String::new())), Bus::create());
    let shared = heard.clone();
    bus.subscribe(move |event| shared.lock().unwrap().push_str(event));
    bus.count_and_emit("a");
    std::thread::spawn(move || bus.emit("b")).join().unwrap();
    assert_eq!(Arc::into_inner(heard).unwrap().into_inner().unwrap(), "ab");
}

fn entered_again() {
    static SEEN: AtomicI64 = AtomicI64::new(0);
    struct AtEnd;
    impl Drop for AtEnd {
        fn drop(&mut self) {
            SEEN.fetch_add(10 * times_fired(), SeqCst);
        }
    }
    let guard = AtEnd;
    add_hook(move |_| _ = (&guard, SEEN.fetch_add(times_fired(), SeqCst), clear_hooks()));
    fire();
    assert_eq!(SEEN.load(SeqCst), 11);
    assert!(payload_of::<String, _>(|| during_a_loan(|_| _ = times_fired())).starts_with("re-entered"));

    static ECHO: OnceLock<AnyMeter> = OnceLock::new();
    struct Echo;
    impl Meter for Echo {
        fn reading(&self) -> i32 {
            ECHO.get().unwrap().reading()
        }
        fn record(&mut self, _: i32, _: &str) {}
    }
    let echo = ECHO.get_or_init(|| AnyMeter::new(Echo));
    assert!(payload_of::<&str, _>(|| echo.reading()).contains("called again"));
}

fn protos() {
    let boxed: Box<dyn Shape> = Box::new(Circle(1.0));
    assert_eq!([describe(&boxed), describe(&square(2.0))], ["Shape 3.0", "Square{side: 2.0} 4.0"]);
    assert_eq!(total_area(&[square(1.0), AnyShape::new(Arc::new(Circle(1.0)))]), 16.0);
    let mut counter = Counter(0);
    feed(&mut counter, "");
    assert_eq!((counter.0, try_out(&mut counter)), (6, 106));
    let mut meter = total();
    let before = meter.clone();
    feed(&mut meter, &"w".repeat(40));
    assert_eq!((try_out(&mut meter), meter.reading(), before.reading()), (106, 46, 0));
    assert_eq!((Station::of(meter.clone()).tick(), meter.reading()), (7, 46));
}

fn resources() {
    let (look, make) = (|key: &Key| assert_eq!(key.id(), 1), || vec![Key::cut(10)]);
    assert_eq!((with_keys(look, Key::turn, make), take_log()), (12, "drop10 drop2".into()));
    let mut stolen = None;
    let steal = |key: &mut Key| {
        stolen = Some(std::mem::replace(key, Key::cut(5)));
        panic_any(1_u8)
    };
    assert_eq!((payload_of::<u8, _>(|| with_keys(look, steal, make)), take_log()), (1, "drop5".into()));
    assert_eq!((stolen.map(|key| key.id()), take_log()), (Some(1), "drop1".into()));
}

fn panics() {
    assert_eq!(payload_of::<Vec<u8>, _>(|| tidy(|| each(&[1], |_| panic_any(vec![7_u8])))), [7]);
    assert!(payload_of::<String, _>(|| tidy(|| _ = adder(i32::MAX)(1))).starts_with("integer overflow"));
    assert_eq!(take_log(), "tidied tidied");
}

fn threads() {
    /// It loses counts without a lock. It is atomic because ThreadSanitizer does not see inside Rust's own mutex.
    struct Tally(AtomicI64);
    impl Meter for Tally {
        fn reading(&self) -> i32 {
            self.0.load(SeqCst) as i32
        }
        fn record(&mut self, n: i32, _: &str) {
            self.0.store(self.0.load(SeqCst) + i64::from(n), SeqCst);
        }
    }
    let (station, add) = (Station::of(Tally(AtomicI64::new(0))), compose(adder(1), |n| 2 * n));
    let work = |mut station: Station| {
        let add = add.clone();
        std::thread::spawn(move || {
            for n in 0..100 {
                (_, _) = (station.tick(), fire());
                assert_eq!(apply(&add, n), 2 * n + 2);
            }
        })
    };
    [station.clone(), station.clone()].map(work).into_iter().for_each(|thread| thread.join().unwrap());
    assert_eq!({ station }.tick(), 201);
    assert_eq!(spread(|n| n as i64), 2016);
}

fn main() {
    for test in [borrowed, arguments, returned, kept, entered_again, protos, resources, panics, threads] {
        test();
    }
    println!("done");
}
