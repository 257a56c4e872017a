//! What a further register costs, beside building the tree that it shares.

use std::hint::black_box;
use std::time::Instant;

use crowc::driver::Disk;
use crowc::expand::macro_register;
use crowc::symbols::SymbolTreeFactory;
use crowc::{check, mir, syntax};

use crate::arithmetic::{Language, program};
use crate::measure::{Bench, median, table};

/// Prints a row for `make`, and gives its median time in milliseconds.
fn row<T>(name: &str, tree: Option<f64>, make: impl Fn() -> T, bytes: impl Fn(&T) -> usize) -> f64 {
    let time = |_| {
        let start = Instant::now();
        let _made = black_box(make());
        start.elapsed().as_secs_f64() * 1e3
    };
    let time = median((0..21).map(time).collect());
    println!("| {name} | {time:.2} | {:.2} | {} |", time / tree.unwrap_or(time), bytes(&make()) / 1000);
    time
}

pub fn derivation(bench: &mut Bench) {
    bench.write("prog.crow", &program(Language::Crow, 100_000));
    let (parsed, _) =
        syntax::parse_program(&[bench.path("prog.crow")], &[], &Disk::default(), syntax::Bodies::Deferred);
    let build = || SymbolTreeFactory::build(&parsed);
    table(&["100,000 lines", "ms", "over the tree's time", "kB"]);
    let tree = Some(row("tree, with the node register", None, build, |(nodes, ..)| {
        nodes.tree.bytes() + nodes.register.bytes()
    }));

    let (nodes, resolution, _) = build();
    row("macro register", tree, || macro_register(&nodes, &parsed), |made| made.register.bytes());
    row(
        "semantic register",
        tree,
        || check::derive_model(&parsed, &nodes, &resolution.meanings, Default::default(), Default::default()),
        |made| made.symbols.register.bytes(),
    );
    row("MIR register", tree, || mir::instance_register(&nodes), |made| made.register.bytes());
}
