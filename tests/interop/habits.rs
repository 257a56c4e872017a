include!(concat!(env!("OUT_DIR"), "/habits.rs"));

use std::error::Error;
use std::sync::Mutex;

use habits::{Depth, Fault, Window};

fn join(words: &[&str]) -> Result<String, Box<dyn Error + Send + Sync>> {
    Ok(habits::joined(words)?)
}

fn main() {
    let window = Window { width: 5, ..Default::default() };
    assert_eq!((format!("{window:>6}"), window.depth, Fault::default()), (" new/5".into(), Depth::Shallow, Fault::Empty));
    assert_eq!(serde_json::to_string(&(window, Fault::TooLong(1))).unwrap(), r#"[{"title":"new","width":5,"depth":"Shallow"},{"toolong":1}]"#);
    assert_eq!([join(&["a", "b"]).unwrap(), join(&["a"; 3]).unwrap_err().to_string()], ["a+b", "TooLong(3)"]);

    let lengths = habits::lengths(&vec!["bb".to_owned(), "a".to_owned()]);
    let mut all = Vec::from_iter(lengths.iter().map(|(_, length)| length));
    for (word, length) in &lengths {
        all.push(length + word.len() as isize);
    }
    all.extend(lengths.into_iter().map(|entry| entry.1));
    assert_eq!(all, [2, 1, 4, 2, 2, 1]);

    static PLACE: Mutex<String> = Mutex::new(String::new());
    std::panic::set_hook(Box::new(|panic| *PLACE.lock().unwrap() = panic.location().unwrap().to_string()));
    let (line, _) = (line!(), std::panic::catch_unwind(|| habits::share(0)));
    drop(std::panic::take_hook());
    assert!(PLACE.lock().unwrap().starts_with(&format!("src/main.rs:{line}:")));
    println!("done");
}
