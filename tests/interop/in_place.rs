include!("library.rs");

use grid::*;

fn main() {
    let (mut xs, mut array) = (vec![3, 1, 2], [0; 4]);
    set(&mut xs, 0, 4);
    set(&mut array[1..], 0, 5);
    assert_eq!((&xs[..], array), (&[4, 1, 2][..], [0, 5, 0, 0]));
    assert!(std::panic::catch_unwind(|| set(&mut [], 0, 1)).is_err());
    let own = xs.as_ptr() as usize;
    assert_eq!([address(&mut xs), Filter::create().process(&mut xs)], [own; 2]);
    assert_eq!((busy(&mut xs, |seen| assert_eq!(seen, [7, 3, 1])), xs[0]), (own, 1007));

    let mut xs = [1, 2, 3];
    assert_eq!((smooth(&mut xs), before(&mut xs), xs), (14, vec![1, 3, 5], [0, 3, 5]));
    save(&mut xs);
    xs[1] = 9;
    assert_eq!((last_saved(), xs), (vec![1, 3, 5], [1, 9, 5]));

    let mut many = vec![0; 1000];
    let halves = Vec::from_iter(many.chunks_mut(500).map(|half| move || (0..500).for_each(|at| set(half, at, 1))));
    std::thread::scope(|scope| Vec::from_iter(halves.into_iter().map(|half| scope.spawn(half))).into_iter().for_each(|it| it.join().unwrap()));
    assert_eq!(many, [1; 1000]);

    let mut ys = Vec::new();
    [grow, grow_later, grow_by_value].iter().for_each(|grow| grow(&mut ys));
    assert_eq!(ys, [0; 3]);
    println!("done");
}
