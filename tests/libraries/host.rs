include!(concat!(env!("OUT_DIR"), "/right.rs"));

fn main() {
    use {::base::counter, ::left::left};

    print!("{}{}{} ", left::next(), right::next(), counter::next());
    let counter::Shape::Dot(point) = left::moved(counter::Point { x: 1, y: 2 }) else { return };
    print!("{} {}", point.x, u8::from(left::known("first")));
    left::learn("second");
    print!("{} ", u8::from(counter::known("second")));

    let mut tally: counter::Tally = right::fresh();
    left::note(&mut tally);
    tally.add("left");
    let (spent, number) = (right::spend(counter::ticket()), right::ticket().number());
    print!("{}{spent}{number}{} ", right::notes(&tally), counter::dropped());

    std::thread::scope(|scope| {
        for next in [left::next, right::next, counter::next] {
            scope.spawn(move || (0..10000).for_each(|_| _ = next()));
        }
    });
    println!("{}", counter::next());
}
