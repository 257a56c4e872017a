//! The whole benchmark: `cargo bench`, or `cargo bench -- SECTION…`. docs/performance.md gives the method.
//!
//! Every figure is a ratio of two things that were measured in turn, in this one run.

mod arithmetic;
mod builds;
mod cargo;
mod chart;
mod editor;
mod headers;
mod headline;
mod library;
mod measure;
mod ordinary;
mod programs;
mod python;
mod registers;
mod translation;
mod workloads;

use measure::Bench;

type Section = fn(&mut Bench);

const SECTIONS: &[(&str, Section)] = &[
    ("ordinary", headline::on_ordinary_code),
    ("translate", translation::beside_peers),
    ("kinds", translation::kinds_of_code),
    ("interfaces", translation::interfaces),
    ("registers", registers::derivation),
    ("build", builds::beside_cpp),
    ("programs", programs::beside_twins),
    ("headers", headers::beside_cpp),
    ("library", library::beside_peers),
    ("cargo", cargo::beside_cxx),
    ("python", python::beside_nanobind),
];

fn main() {
    let wanted: Vec<String> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let names: Vec<&str> = SECTIONS.iter().map(|&(name, _)| name).collect();
    assert!(
        wanted.iter().all(|name| names.contains(&name.as_str())),
        "the sections are {}",
        names.join(", ")
    );
    for (name, section) in SECTIONS {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            println!("\n## {name}");
            section(&mut Bench::new());
        }
    }
}
