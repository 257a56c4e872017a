//! Random programs do the same with and without the optimiser, and a sanitizer finds no fault in the optimised ones.

mod copies;
mod grammar;
mod kernels;
mod writer;

use crowc::backend::cpp;
use crowc::diagnostic::Format;
use crowc::driver::Disk;
use crowc::{Compiler, mir};

use crate::support::Project;

const CASES: usize = 12;

/// `OPTIMISER_SEEDS=100..200` searches further.
fn seeds() -> std::ops::Range<u64> {
    let seeds = std::env::var("OPTIMISER_SEEDS").unwrap_or_else(|_| "0..1".to_owned());
    let (first, end) = seeds.split_once("..").expect("a range of seeds");
    first.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn optimising_changes_no_behaviour() {
    seeds().for_each(|seed| _ = compare(seed, &grammar::program(seed, CASES), CASES));
}

#[test]
fn optimising_with_guards_changes_no_behaviour() {
    for seed in seeds() {
        let optimised = compare(seed, &kernels::program(seed), kernels::CASES);
        assert!(
            optimised.matches("} else {\n").count() > kernels::CASES / 5
                && optimised.contains(".is_unique()")
        );
    }
}

/// Gives the optimised C++.
fn compare(seed: u64, source: &str, cases: usize) -> String {
    let project = Project::new(&[("main.crow", source)]);
    build(&project, "plain", false, &[]);
    let flags = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-Wall", "-Werror"];
    build(&project, "optimised", true, &flags);
    for case in (0..cases).map(|case| case.to_string()) {
        let [plain, optimised] = ["./plain", "./optimised"].map(|program| project.run(program, &[&case]));
        assert!(matches!(plain.status, Some(0 | 101)), "seed {seed}, case {case}: {}", plain.stderr);
        assert!(
            (plain.status, &plain.stdout, &plain.stderr)
                == (optimised.status, &optimised.stdout, &optimised.stderr),
            "{source}\nseed {seed}, case {case}\n--- plain\n{}{}--- optimised\n{}{}",
            plain.stdout,
            plain.stderr,
            optimised.stdout,
            optimised.stderr
        );
    }
    project.read("main.cpp")
}

fn build(project: &Project, name: &str, optimises: bool, flags: &[&str]) {
    let disk = Disk::default();
    let mut compiler = Compiler::new(&disk, &[], Format::Short);
    let translated = compiler.check(&[project.path("main.crow")], |analysis, compiler| {
        assert!(analysis.is_valid(), "{}", compiler.messages);
        let mut program =
            mir::lower(analysis.parsed, analysis.checked, mir::Goal::Program, Default::default());
        if optimises {
            mir::optimise(&mut program);
        } else {
            mir::pass_sites_on(&mut program);
        }
        assert_eq!(mir::verify(&program), Ok(()));
        cpp::emit(&program, &Default::default())
    });
    project.write("main.cpp", translated.unwrap());
    project.run("c++", &[&["-std=c++17", "main.cpp", "-o", name], flags].concat()).ok();
}
