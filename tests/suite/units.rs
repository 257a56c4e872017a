//! How a large program is spread over translation units, and what an edit changes in them.

use std::collections::BTreeMap;

use crowc::Compiler;
use crowc::backend::cpp;
use crowc::diagnostic::Format;
use crowc::driver::Disk;
use crowc::mir::Goal;

use crate::support::{Project, Run, needs_tool};

const MODULES: usize = 12;

/// All modules use the same names, and a few instances in common.
fn module(steps: usize, first_line: &str) -> String {
    let step = |number| {
        format!(
            "func step{number}(items: [Item], seen: &Map[str, Item]) -> int {{
              loop item in items {{ seen[item.name] = item; println(\"{{item}} {{}}\", item.count * {number}) }}
              return items.filter(func(item) {{ return item.count > {number} }}).len() as int
            }}\n"
        )
    };
    let calls: String = (0..steps).map(|number| format!("sum += step{number}(items, &seen)\n")).collect();
    format!(
        "struct Item {{ name: str, count: int }}
        func first(items: [Item]) -> int {{ {first_line}; return items.len() as int }}
        {}export func start() -> int {{
          let items = [Item{{name: \"a\".repeat(2), count: 3}}]
          var seen: Map[str, Item]
          var sum = first(items)
          {calls}return sum
        }}",
        (0..steps).map(step).collect::<String>()
    )
}

fn project(steps: impl Fn(usize) -> usize) -> Project {
    let imports: String = (0..MODULES).map(|number| format!("import \"m{number}\"\n")).collect();
    let calls: String = (0..MODULES).map(|number| format!("sum += m{number}.start()\n")).collect();
    let main = format!("{imports}func main() {{\nvar sum = 0\n{calls}println(\"{{sum}}\")\n}}");
    let project = Project::new(&[("main.crow", &main)]);
    for number in 0..MODULES {
        project.write(&format!("m{number}.crow"), module(steps(number), "_ = 0"));
    }
    project
}

fn units(project: &Project, unoptimised: bool) -> BTreeMap<String, String> {
    let (disk, options) =
        (Disk::default(), cpp::Options { line_directives: true, unoptimised, name: "".into() });
    let mut compiler = Compiler::new(&disk, &[], Format::Plain);
    let emit = |program, _: &mut Compiler| cpp::emit_modules(&program, &options);
    let files = compiler.compile(&[project.path("main.crow")], Goal::Program, emit).unwrap();
    files.unwrap_or_else(|| panic!("{}", compiler.messages)).into_iter().collect()
}

#[test]
fn an_edit_that_adds_types_and_instances_changes_one_unit() {
    let edit =
        "var by: Map[Item, [Option[Item]]]; by[items[0]] = []; items.push(items[0]); println(\"{by}\")";
    for (steps, unoptimised) in [(2, false), (2, true), (150, true)] {
        let project = project(|number| if number == 3 { steps } else { 8 });
        let before = units(&project, unoptimised);
        project.write("m3.crow", module(steps, edit));
        let after = units(&project, unoptimised);
        let mut changed: Vec<_> = before.keys().filter(|&name| before.get(name) != after.get(name)).collect();
        // It has the layouts of all types, for the debugger.
        changed.retain(|&name| name != "crow.entry.cpp");
        // The caller of `first` changes too, and in a large module it is in another unit.
        let most = if steps > 100 { 2 } else { 1 };
        assert!(
            before.len() > 6 && (1..=most).contains(&changed.len()),
            "{changed:?} of {:?}",
            before.keys()
        );
    }
}

#[test]
fn the_units_of_a_debug_build_link() {
    let project = project(|number| if number == 3 { 60 } else { 8 });
    for compiler in ["g++", "clang++"].into_iter().filter(|compiler| needs_tool(compiler)) {
        let mut run = project.command(env!("CARGO_BIN_EXE_crowc"), &["run", "main.crow"]);
        let printed = run.env("CXX", compiler).env("CXXFLAGS", "-Wall -Wextra -Werror").ran().ok();
        assert_eq!(printed.lines().last(), Some("48"));
    }
}

#[test]
fn the_units_of_a_release_build_share_what_drops_a_resource() {
    let lock = "[[resource]] export struct Lock { n: int }\nfunc (Lock) drop() { print(\"{self.n}\") }\n";
    let hold =
        |lock| format!("var held = (Option.Some({lock}), Option.Some([{lock}]))\nheld = (.None, .None)\n");
    let project = Project::new(&[
        ("locks.crow", &format!("{lock}export func hold() {{\n{}}}", hold("Lock{n: 1}"))),
        (
            "main.crow",
            &format!("import \"locks\"\nfunc main() {{\nlocks.hold()\n{}}}", hold("locks.Lock{n: 2}")),
        ),
    ]);
    assert_eq!(project.crowc(&["run", "main.crow", "--release"]).ok(), "1122");
}

#[test]
#[ignore = "slow"]
fn the_cpp_is_the_same_on_any_number_of_threads() {
    let project = project(|number| 25 * number);
    let [alone, together] = ["1", "5"].map(|jobs| {
        let translate = |arguments: &[&str]| {
            project.command(env!("CARGO_BIN_EXE_crowc"), arguments).env("CROW_JOBS", jobs).ran().ok()
        };
        translate(&["main.crow", "-g", "--out-dir", jobs]);
        let modules = (0..MODULES).map(|number| project.read(&format!("{jobs}/m{number}.crow.cpp")));
        (translate(&["main.crow", "-g"]), modules.collect::<Vec<_>>())
    });
    assert!(alone == together);
}
