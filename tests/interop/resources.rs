//! Calls each export of `resources.crow`.

include!("library.rs");

use std::panic::catch_unwind;

use files::{File, Folder, Token, log};

fn open_all(names: &str) -> Vec<File> {
    files::open_all(&Vec::from_iter(names.split(' ').map(String::from)))
}

fn single() {
    let mut a = File::open("a");
    a.write("xy");
    let b = files::rename(a, "b");
    assert_eq!((files::size(&b), b.name(), log()), (2, "b".into(), "".into()));
    a = File::open("c");
    a.absorb(b);
    files::reopen(&mut a, "d");
    a += File::open("e");
    assert_eq!((a == a, log()), (true, "b c d e".into()));
    assert_eq!((a.close(), log()), ("".into(), "de".into()));
    drop(Token::fresh());
    assert_eq!(log(), "Fresh");
}

fn containers() {
    let a = files::try_open("a").unwrap();
    assert_eq!(files::try_open("").unwrap_err(), "no name");
    let mut rows = files::reverse(vec![("k".into(), Some(a)), ("none".into(), None)]);
    let (p, text, pair) = files::open_pair();
    assert_eq!([files::names(&pair, rows[1].1.as_ref()), text, log()], ["qra", "text", ""]);
    files::close_all(&p, open_all("c d"), rows.pop().unwrap().1);
    assert_eq!(log(), "c d a");
    drop(Folder::of("f", open_all("e f g")));
    assert_eq!(files::by_name(p).remove("p").unwrap().name(), "p");
    let [q, r] = pair;
    drop(files::link(q, files::link(r, None)));
    assert_eq!(log(), "e f g p q r");
}

fn failures() {
    std::panic::set_hook(Box::new(|_| {}));
    let kept = File::open("kept");
    let refused = catch_unwind(|| files::fail(File::open("first"), &kept, open_all("a b"))).is_err();
    let after_refusal = log();
    let unread = catch_unwind(files::open_beside_bad_text).is_err();
    let exploded = catch_unwind(|| drop(files::Bomb::new())).is_err();
    drop(std::panic::take_hook());
    assert!(refused && unread && exploded);
    assert_eq!([after_refusal, log()], ["moved half defer local b a first", "before after fuse"]);
}

fn threads() {
    let shared = &File::open("shared");
    std::thread::scope(|scope| {
        let work = |(mut given, cursor): (File, files::Cursor)| {
            scope.spawn(move || {
                (0..200).for_each(|_| given.absorb(shared + shared));
                drop(cursor);
            })
        };
        // ThreadSanitizer sees a join, but not how a scope waits.
        let threads = [(); 4].map(|()| (File::open("given"), files::Cursor::nowhere())).map(work);
        threads.into_iter().for_each(|thread| thread.join().unwrap());
    });
}

fn main() {
    single();
    containers();
    failures();
    threads();
    assert_eq!(files::still_open(), 0);
    println!("done");
}
