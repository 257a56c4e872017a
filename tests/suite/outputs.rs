//! Outputs are written whole or not at all, and never over an input.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::support::{CROWC, HELLO, Project, Run};

const IMPORTER: &str = "import \"lib\"\nfunc main() { lib.f() }";
const LIB: &str = "export func f() {}";

fn entries(project: &Project) -> usize {
    fs::read_dir(project.path("")).unwrap().count()
}

#[test]
fn no_input_is_overwritten() {
    let project = Project::new(&[
        ("main.crow", IMPORTER),
        ("lib.crow", LIB),
        ("more.cpp", "#include \"more.h\""),
        ("more.h", ""),
    ]);
    symlink("lib.crow", project.path("soft")).unwrap();
    fs::hard_link(project.path("lib.crow"), project.path("hard")).unwrap();
    for output in ["main.crow", "./lib.crow", "soft", "hard"] {
        project.crowc(&["main.crow", "-o", output]).fails("it is an input");
        project.crowc(&["main.crow", "-o", "main.cpp", "--depfile", output]).fails("it is an input");
    }
    for output in ["lib.crow", "more.cpp", "more.h"] {
        project.crowc(&["build", "main.crow", "more.cpp", "-o", output]).fails("it is an input");
    }
    project.crowc(&["main.crow", "-o", "main.cpp", "--depfile", "./main.cpp"]).fails("two outputs");
    assert_eq!([project.read("main.crow"), project.read("lib.crow")], [IMPORTER, LIB]);
    assert_eq!(entries(&project), 6);
}

#[test]
fn standard_input_and_foreign_headers_are_inputs_too() {
    let source = "[[extern(\"C++\", \"shop.hpp\")]]\ndecl func price() -> int\nexport func f() -> int { return price() }";
    let project =
        Project::new(&[("a.crow", HELLO), ("src/shop.crow", source), ("src/shop.hpp", "int price();")]);
    for command in [&["-", "-o", "a.crow"][..], &["build", "-", "-o", "a.crow"]] {
        let input = File::open(project.path("a.crow")).unwrap();
        let ended = project.command(CROWC, command).stdin(input).output().unwrap();
        assert!(String::from_utf8_lossy(&ended.stderr).contains("it is an input"), "{ended:?}");
    }
    project.crowc(&["src/shop.crow", "--header", "src/shop.hpp"]).fails("it is an input");
    assert_eq!([project.read("a.crow"), project.read("src/shop.hpp")], [HELLO, "int price();"]);
}

#[test]
fn links_are_followed_and_permissions_kept() {
    let project = Project::new(&[("a.crow", HELLO), ("real/old.cpp", "old")]);
    let expected = project.crowc(&["a.crow"]).ok();
    fs::set_permissions(project.path("real/old.cpp"), Permissions::from_mode(0o640)).unwrap();
    for name in ["old.cpp", "new.cpp"] {
        symlink(format!("real/{name}"), project.path(name)).unwrap();
        project.crowc(&["a.crow", "-o", name]).ok();
        assert!(project.path(name).is_symlink());
        assert_eq!(project.read(&format!("real/{name}")), expected);
    }
    let mode = |name| project.path(name).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("old.cpp"), mode("new.cpp")), (0o640, mode("a.crow")));
}

#[test]
fn streams_are_written_in_place() {
    let project = Project::new(&[("a.crow", HELLO), ("log", "before\n")]);
    let expected = project.crowc(&["a.crow"]).ok();
    assert_eq!(project.crowc(&["a.crow", "-o", "/dev/stdout"]).ok(), expected);
    assert_eq!(project.crowc(&["a.crow", "-o", "/dev/null"]).ok(), "");

    let log = File::options().append(true).open(project.path("log")).unwrap();
    assert!(project.command(CROWC, &["a.crow", "-o", "/dev/stdout"]).stdout(log).status().unwrap().success());
    assert_eq!(project.read("log"), format!("before\n{expected}"));
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let project = Project::new(&[("a.crow", HELLO), ("bad.crow", "?")]);
    let closed = || std::io::pipe().unwrap().1;
    for args in [&["a.crow"][..], &["symbols", "a.crow"], &["completions", "bash"]] {
        let ended = project.command(CROWC, args).stdout(closed()).output().unwrap();
        assert_eq!((ended.status.code(), &ended.stderr[..]), (Some(0), &b""[..]));
    }
    assert_eq!(project.command(CROWC, &["bad.crow"]).stderr(closed()).status().unwrap().code(), Some(1));
}

#[test]
fn a_failure_leaves_earlier_outputs_whole() {
    let project =
        Project::new(&[("a.crow", HELLO), ("bad.crow", "?"), ("a.cpp", "earlier"), ("folder/file", "")]);
    symlink("loop", project.path("loop")).unwrap();
    project.crowc(&["bad.crow", "-o", "a.cpp"]).fails("bad.crow");
    for unwritable in ["missing/a.d", "folder", "loop", "a.crow/a.d", "new/", "/dev/full"] {
        project
            .crowc(&["a.crow", "-o", "a.cpp", "--depfile", unwritable])
            .fails(&format!("cannot write `{unwritable}`"));
    }
    // A limit on the size of files fails a write halfway, as a full disk does.
    project
        .run("sh", &["-c", "trap '' XFSZ; ulimit -f 1; exec crowc a.crow -o a.cpp"])
        .fails("cannot write `a.cpp`");
    fs::set_permissions(project.path("a.cpp"), Permissions::from_mode(0o444)).unwrap();
    project.crowc(&["a.crow", "-o", "a.cpp"]).fails("read-only");
    assert_eq!((project.read("a.cpp").as_str(), entries(&project)), ("earlier", 5));
}

#[test]
fn the_depfile_lists_every_file_read() {
    let main = "import \"std/math\"\nimport \"lib\"\n#include \"a b#$.crow\"";
    let project = Project::new(&[("main.crow", main), ("lib.crow", LIB), ("a b#$.crow", "")]);
    project.crowc(&["main.crow", "-o", "main.cpp", "--depfile", "main.d"]).ok();
    let text = project.read("main.d");
    let mut inputs = crowc::driver::depfile::read(text.as_bytes());
    inputs.sort();
    assert_eq!(inputs, ["a b#$.crow", "lib.crow", "main.crow"].map(std::path::PathBuf::from));
    assert!(text.starts_with("main.cpp:") && text.contains("\na\\ b\\#$$.crow:\n"), "{text}");
}

#[test]
fn the_same_input_gives_the_same_bytes_in_any_folder() {
    let [first, second] = [(); 2].map(|()| {
        let project = Project::new(&[("main.crow", IMPORTER), ("lib.crow", LIB)]);
        project.command(CROWC, &["main.crow", "-g"]).ran().ok()
    });
    assert_eq!(first, second);
    assert!(first.contains("#line 1 \"lib.crow\""));
}
