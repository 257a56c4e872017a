//! What a further register costs, beside building the tree that it shares.

use std::hint::black_box;
use std::time::Instant;

use crowc::backend::llvm;
use crowc::check::{self, Reach};
use crowc::driver::Disk;
use crowc::expand::Expander;
use crowc::symbols::SymbolTreeFactory;
use crowc::{mir, syntax};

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
    let (parsed, _) = syntax::parse_program(&[bench.path("prog.crow")], &[], &Disk::default());
    let build = || SymbolTreeFactory::build(&parsed).0;
    table(&["100,000 lines", "ms", "over the tree's time", "kB"]);
    let tree = Some(row("tree, with the node register", None, build, |made| {
        made.nodes.tree.bytes() + made.nodes.register.bytes()
    }));

    let symbols = build();
    row(
        "macro register",
        tree,
        || Expander::new(&symbols.nodes, &parsed.ast),
        |made| made.macros.register.bytes(),
    );
    row(
        "semantic register",
        tree,
        || check::derive_model(&parsed, &symbols.nodes, &symbols.meanings),
        |made| made.symbols.register.bytes(),
    );
    row("MIR register", tree, || mir::instance_register(&symbols.nodes), |made| made.register.bytes());

    let (checked, _) = check::check(&parsed, symbols, Reach::Used);
    let lowered = mir::build(parsed, checked, mir::Goal::Program);
    row("LLVM register, filled", tree, || llvm::Register::derive(&lowered), llvm::Register::bytes);
}
