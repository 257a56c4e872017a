//! How a program meets the system: its status, its streams, its files and its memory.

use std::collections::BTreeSet;
use std::fs;
use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::net::UnixStream;
use std::process::Stdio;

use crowc::driver::Clang;
use indoc::indoc;

use crate::interop::{STRICT, compilers, project_with};
use crate::support::{Project, Ran, Run, is_available, needs_tool};

fn built(source: &str, options: &[&str]) -> Project {
    let project = Project::new(&[("main.crow", source)]);
    project.crowc(&[&["build", "main.crow", "-o", "app"], options].concat()).ok();
    project
}

pub fn on_each_back_end(source: &str) -> impl Iterator<Item = Project> {
    let has_clang = is_available("clang 15 or later", Clang::find().is_ok());
    ["cpp"].into_iter().chain(has_clang.then_some("llvm")).map(|name| built(source, &["--backend", name]))
}

fn shell(project: &Project, script: &str) -> Ran {
    project.run("sh", &["-c", script])
}

#[test]
fn a_failure_never_becomes_status_0() {
    let source = indoc! {r#"
        import "std/os"
        func main() -> int {
          let code: int = os.args()[1].parse_int().unwrap()
          if os.args()[0] == "exit" { exit(code) }
          return code
        }
        [[test]] func returns() -> int { return 256 }
        [[test]] func exits() { exit(-512) }
    "#};
    for project in on_each_back_end(source) {
        for (code, status) in [("0", 0), ("259", 3), ("-1", 255), ("256", 1), ("-2147483648", 1)] {
            for how in ["exit", "return"] {
                assert_eq!(project.run("./app", &[how, code]).status, Some(status), "{how} {code}");
            }
        }
    }
    let report = Project::new(&[("main.crow", source)]).crowc(&["test", "main.crow"]).exits(1).stdout;
    assert!(report.contains("2 failed"), "{report}");
}

const COPY: &str = indoc! {r#"
    #include <core/core.cw>
    import ("std/io"; "std/os")
    [[extern("C")]] [[name("exit")]] decl func c_exit(status: int)
    func main() {
      match os.args()[0] {
        case "lines" { loop case .Some(line) = io.read_line() { println("{line}") } }
        case "all" { print("{}", io.read_all()) }
        case "errors" { eprint("{}", io.read_all()) }
        case "core" { println_str("a") }
        case "exit" { print("a");  exit(0) }
        case "c_exit" { print("a");  c_exit(0) }
        case "flush" { print("a");  io.flush();  eprint("went on") }
        case _ { println("{}", io.read_file(os.args()[0])) }
      }
    }
"#};

#[test]
fn failed_input_or_output_stops_the_program() {
    for project in on_each_back_end(COPY) {
        for how in ["lines", "all", "core", "exit", "c_exit", "flush"] {
            for (target, reason) in [("/dev/full", "No space left on device"), ("&-", "Bad file descriptor")]
            {
                let stderr = shell(&project, &format!("./app {how} < main.crow >{target}")).exits(101).stderr;
                assert_eq!(stderr, format!("panic: cannot write to standard output: {reason}\n"), "{how}");
            }
        }
        assert_eq!(shell(&project, "./app errors < main.crow 2> /dev/full").status, Some(101));
        shell(&project, "./app lines >&-").ok();
        for how in ["lines", "all"] {
            let stderr = shell(&project, &format!("./app {how} < .")).exits(101).stderr;
            assert!(stderr.starts_with("panic: cannot read standard input: Is a directory\n  at main.crow:"));
        }
        assert_eq!(project.run("./app", &["."]).ok(), "Err(\"cannot read .: Is a directory\")\n");
    }
}

#[test]
fn streams_that_would_block_or_are_interrupted_lose_nothing() {
    let timer = indoc! {"
        #include <signal.h>
        #include <sys/time.h>
        static void tick(int number) { (void)number; }
        __attribute__((constructor)) static void start(void) {
          static struct sigaction action;
          action.sa_handler = tick;
          sigaction(SIGALRM, &action, 0);
          const struct itimerval often = {{0, 200}, {0, 200}};
          setitimer(ITIMER_REAL, &often, 0);
        }
    "};
    let project = Project::new(&[("main.crow", COPY), ("timer.c", timer)]);
    project.crowc(&["build", "main.crow", "timer.c", "-o", "app"]).ok();
    let lines: String = (0..100_000).map(|number| format!("{number}\r\n")).collect();
    for (how, blocks) in [("lines", true), ("lines", false), ("all", true), ("all", false), ("errors", false)]
    {
        let [(mut input, stdin), (mut output, sink)] = [(); 2].map(|()| {
            let (ours, theirs) = UnixStream::pair().unwrap();
            theirs.set_nonblocking(!blocks).unwrap();
            (ours, Stdio::from(OwnedFd::from(theirs)))
        });
        let mut command = project.command("./app", &[how]);
        let mut child = if how == "errors" { command.stderr(sink) } else { command.stdout(sink) }
            .stdin(stdin)
            .spawn()
            .unwrap();
        drop(command);
        let pause = || std::thread::sleep(std::time::Duration::from_millis(20));
        let mut copied = String::new();
        std::thread::scope(|scope| {
            let text = lines.as_bytes();
            // The pauses fall inside a line, and between its CR and LF.
            scope.spawn(move || {
                for part in [&text[..1], &text[1..2], &text[2..]] {
                    input.write_all(part).unwrap();
                    pause();
                }
            });
            (0..8).for_each(|_| pause());
            output.read_to_string(&mut copied).unwrap();
        });
        assert!(child.wait().unwrap().success(), "{how} {blocks}");
        assert!(
            copied == if how == "lines" { lines.replace('\r', "") } else { lines.clone() },
            "{how} {blocks}"
        );
    }
}

#[test]
fn failed_output_in_a_library_is_a_panic_for_its_host() {
    let host = indoc! {r#"
        #include <cstdio>
        #include "voice.hpp"
        int main() {
          try {
            voice::speak();
          } catch (const crow::Panic& panic) {
            std::fputs(panic.what(), stderr);
          }
        }
    "#};
    let library = "module voice\nexport func speak() { println(\"hello\") }";
    let project = Project::new(&[("voice.crow", library), ("host.cpp", host)]);
    project.crowc(&["voice.crow", "-o", "voice.cpp", "--header", "voice.hpp"]).ok();
    project.run("c++", &["-std=c++17", "voice.cpp", "host.cpp", "-o", "app"]).ok();
    let stderr = shell(&project, "./app > /dev/full").exits(0).stderr;
    assert!(stderr.contains("cannot write to standard output: No space left on device"), "{stderr}");
}

#[test]
fn a_file_is_written_whole_or_stays_as_it_was() {
    let source = indoc! {r#"
        import ("std/io"; "std/os")
        func main() -> Result[void, str] {
          print("<")
          io.write_file(os.args()[0], "x".repeat(os.args()[1].parse_int().unwrap()))?
          print(">")
        }
    "#};
    // Stands in for a disk that fills up: it takes 1000 bytes for files, refuses once, and then has room again.
    let disk = indoc! {r#"
        #include <errno.h>
        #include <stdlib.h>
        #include <sys/uio.h>
        static size_t room = 1000;
        #ifdef __cplusplus
        extern "C"
        #endif
        ssize_t write(int fd, const void* data, size_t count) {
          struct iovec part = {(void*)data, count};
          if (fd > 2 && getenv("FULL")) {
            if (room == 0) return room = -1, errno = ENOSPC, -1;
            room -= part.iov_len = count < room ? count : room;
          }
          return writev(fd, &part, 1);
        }
    "#};
    let old = "old ".repeat(500);
    let project =
        Project::new(&[("main.crow", source), ("disk.c", disk), ("in/plain", &old), ("in/one", &old)]);
    project.crowc(&["build", "main.crow", "disk.c", "-o", "app"]).ok();
    fs::set_permissions(project.path("in/plain"), fs::Permissions::from_mode(0o741)).unwrap();
    fs::hard_link(project.path("in/one"), project.path("in/two")).unwrap();
    symlink("plain", project.path("in/link")).unwrap();
    symlink("missing", project.path("in/dangling")).unwrap();
    let names = || fs::read_dir(project.path("in")).unwrap().map(|entry| entry.unwrap().file_name());
    let before: BTreeSet<_> = names().collect();

    for name in ["plain", "link", "one", "new", "dangling"] {
        for size in [1500, 2500, 5000] {
            shell(&project, &format!("FULL=1 ./app in/{name} {size}")).fails("No space left on device");
        }
        shell(&project, &format!("ulimit -f 1; ./app in/{name} 5000")).fails("File too large");
        assert!(project.read("in/plain") == old && project.read("in/two") == old, "{name}");
        assert_eq!(names().collect::<BTreeSet<_>>(), before);
    }
    for size in [3000, 2, 0] {
        for (name, target) in [("link", "plain"), ("one", "two"), ("dangling", "missing")] {
            project.run("./app", &[&format!("in/{name}"), &size.to_string()]).ok();
            assert_eq!(project.read(&format!("in/{target}")), "x".repeat(size));
        }
    }
    assert_eq!(names().count(), before.len() + 1);
    assert_eq!(fs::metadata(project.path("in/plain")).unwrap().mode() & 0o777, 0o741);
    assert_eq!(shell(&project, "./app /dev/stdout 2; ./app /dev/stdout 1 > out; cat out").ok(), "<xx><x>");
    assert_eq!(shell(&project, "mkfifo pipe; ./app pipe 3 > /dev/null & cat pipe; test -p pipe").ok(), "xxx");
    project.run("./app", &["/dev/full", "1"]).fails("No space left on device");
}

#[test]
fn floats_have_a_point_in_every_locale() {
    let source = indoc! {r#"
        [[extern("C")]] {
          decl func setlocale(category: int, name: str) -> cstr
          decl func printf(format: str, ...) -> int
        }
        const LC_NUMERIC = 1
        func main() {
          setlocale(LC_NUMERIC, "comma")
          printf("%.1f ", 1.5)
          print("{} {:.2} {:06.2} {:.20} {:.0} {:.1} ", 1.5, 0.0, -0.0, 1.5, 1e20, 1e20)
          println("{} {}", "1.2500000000000000".parse_float(), "1,5".parse_float())
        }
    "#};
    if !needs_tool("localedef") {
        return;
    }
    let project = built(source, &[]);
    project.write(
        "map",
        "<code_set_name> ANSI_X3.4-1968\n<escape_char> /\nCHARMAP\n<U0000>..<U007F> /x00\nEND CHARMAP\n",
    );
    project.write(
        "numbers",
        "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\ngrouping -1\nEND LC_NUMERIC\n",
    );
    // It complains of the categories that are left out.
    _ = project.run("localedef", &["-c", "-f", "./map", "-i", "./numbers", "./comma"]);
    let large = "100000000000000000000";
    assert_eq!(
        project.command("./app", &[]).env("LOCPATH", project.path("")).ran().ok(),
        format!("1,5 1.5 0.00 -00.00 1.50000000000000000000 {large} {large}.0 Some(1.25) None\n")
    );
}

#[test]
fn only_an_overflow_of_the_stack_is_called_one() {
    let source = indoc! {r#"
        import "std/os"
        [[extern("C")]] decl func strerror(number: int) -> cstr
        func deep(n: int) -> int { return deep(n + 1) + 1 }
        func main() {
          var near: u8 = 0
          let on_stack: *u8 = &near
          match os.args()[0] {
            case "read-only" { strerror(2)[0] = 'x' }
            case "wild" { on_stack[-100_000_000] = 1 }
            case _ { print("before");  _ = deep(0) }
          }
        }
    "#};
    for project in on_each_back_end(source) {
        let run = |how| shell(&project, &format!("ulimit -c 0; ulimit -s 4096; exec ./app {how}"));
        for ran in ["read-only", "wild"].map(run) {
            assert_eq!((ran.status, &*ran.stderr), (None, ""));
        }
        let ran = run("deep").exits(101);
        assert_eq!(ran.stdout, "before");
        assert!(ran.stderr.starts_with("panic: stack overflow\n"), "{}", ran.stderr);
    }
}

#[test]
fn a_fortified_build_has_no_warnings() {
    let project = Project::new(&[("main.crow", COPY)]);
    project.crowc(&["main.crow", "-o", "main.cpp"]).ok();
    let flags =
        ["-std=c++17", "-O2", "-U_FORTIFY_SOURCE", "-D_FORTIFY_SOURCE=2", "-Wall", "-Wextra", "-Werror"];
    project.run("c++", &[&flags[..], &["main.cpp", "-o", "app"]].concat()).ok();
    assert_eq!(project.command("./app", &["lines"]).ran_with_input("a\r\nb").ok(), "a\nb\n");
}

#[test]
fn patterned_keys_get_distinct_hashes_that_differ_between_runs() {
    // A map's first field is its list of entries, and an entry starts with its hash.
    let source = indoc! {r#"
        struct Point { x: int, y: int }
        struct Trip { x: int, y: int, home: Point }
        struct Both[T] { first: T, second: T }
        enum Tree { Leaf, Value(int), Fork(Tree, Tree) }
        struct Entry[K] { hash: u32, key: K, value: bool }
        func show[K: Hash](key: func(int, int) -> K) {
          var map: Map[K, bool]
          loop i in 0..4096 { map[key(i % 64, i / 64)] = true }
          let whole: *Map[K, bool] = &map
          let entries = (whole as *[Entry[K]])[0]
          assert(entries.len() == 4096 && entries[70].key == key(6, 1))
          loop entry in entries { print("{} ", entry.hash) }
          println()
        }
        func main() {
          show[Trip](func(x, y) { return Trip{x, y, home: Point{x, y}} })
          show[Both[Point]](func(x, y) { return Both[Point]{first: Point{x, y}, second: Point{x: y, y: x}} })
          show[Both[str]](func(x, y) { return Both[str]{first: format("{x},{y}"), second: format("{x},{y}")} })
          show[[[int]]](func(x, y) { return [[0; x], [0; y]] })
          show[Tree](func(x, y) { return .Fork(.Fork(.Value(x), .Value(y)), .Fork(.Value(x), .Value(y))) })
          show[u64](func(x, y) { return ((x * 64 + y) as u64) << 52 })
          show[str](func(x, y) { return "\0".repeat(x * 64 + y) })
        }
    "#};
    let project = built(source, &[]);
    let [first, second] = [(); 2].map(|()| project.run("./app", &[]).ok());
    assert_eq!(first.lines().count(), 7);
    for (kind, (hashes, others)) in first.lines().zip(second.lines()).enumerate() {
        let slots = hashes.split_whitespace().map(|hash| hash.parse::<u64>().unwrap() >> 1 & 0xffff);
        // Chance gives about 3970.
        let used = slots.collect::<BTreeSet<_>>().len();
        assert!(used > 3800 && hashes != others, "kind {kind} uses {used} slots");
    }
}

#[test]
fn freed_blocks_serve_other_sizes() {
    let source = indoc! {r#"
        import "std/os"
        [[extern("C")]] decl func getrusage(who: int, usage: *i64) -> int
        func main() {
          let spacing = os.args()[0].parse_int().unwrap()
          var survivors: [str]
          loop size in 1..29 {
            var texts: [str]
            loop i in 0..20_000_000 / (size * 8 + 48) { texts.push(format("{}", size % 10).repeat(size * 8)) }
            loop i, text in texts {
              if i % spacing == 0 { survivors.push(text) }
            }
          }
          if spacing > 1000 {
            let large = [1 as u8; 24_000_000]
            assert(large[spacing / 2] == 1)
          }
          loop text in survivors { assert(text == format("{}", text.len() / 8 % 10).repeat(text.len())) }
          var usage: [i64; 18]
          assert(getrusage(0, &usage[0]) == 0)
          println("{}", usage[4] / 1000)
        }
    "#};
    let project = built(source, &["--release"]);
    for spacing in ["100", "10000000"] {
        // A process starts with the peak of its parent, so a small one goes between.
        let megabytes: u32 =
            shell(&project, &format!("./app {spacing} && true")).ok().trim().parse().unwrap();
        assert!((20..70).contains(&megabytes), "{megabytes} MB with one survivor in {spacing}");
    }
}

#[test]
fn a_panic_in_a_drop_unwinds_to_the_host_and_the_rest_is_dropped_in_order() {
    let project = project_with(&["failing_drop.crow", "failing_drop.cpp"]);
    project.crowc(&["failing_drop.crow", "-o", "library.cpp", "--header", "library.hpp"]).ok();
    for (compiler, flag) in compilers().zip(["-fsanitize=address,undefined", "-O2"]) {
        let flags = ["-std=c++17", flag, "library.cpp", "failing_drop.cpp", "-o", "host"];
        project.run(compiler, &[&STRICT[..], &flags].concat()).ok();
        assert_eq!(project.run("./host", &[]).ok(), "blown [0, 1, 2, 3]\n".repeat(7), "{compiler}");
    }
}

#[test]
fn an_optimised_build_drops_nested_resources_in_order() {
    let source = include_str!("../golden/run/resources/order_holds_at_any_depth.crow");
    let expected = include_str!("../golden/run/resources/order_holds_at_any_depth.out");
    assert_eq!(built(source, &["--release"]).run("./app", &[]).ok(), expected);
}
