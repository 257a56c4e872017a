//! `std/parallel`: its threads, in programs and in libraries.

use std::fs;

use indoc::indoc;

use crate::interop::STRICT;
use crate::support::{Project, REPOSITORY, Ran, Run, needs_tool};

fn golden(file: &str) -> String {
    fs::read_to_string(format!("{REPOSITORY}/tests/golden/run/parallel/{file}")).unwrap()
}

fn run_on(project: &Project, threads: &str, args: &[&str]) -> Ran {
    project.command("./app", args).env("CROW_JOBS", threads).ran()
}

fn build_with_thread_sanitizer(project: &Project, sources: &[&str]) {
    let flags = ["-std=c++17", "-fsanitize=thread", "-o", "app"];
    project.run("clang++", &[&flags, &STRICT[..], sources].concat()).ok();
}

#[test]
fn rounds_that_share_copy_and_free_do_not_race() {
    if !needs_tool("clang++") {
        return;
    }
    let project = Project::new(&[("main.crow", &golden("rounds.crow"))]);
    project.crowc(&["main.crow", "-o", "main.cpp"]).ok();
    build_with_thread_sanitizer(&project, &["main.cpp"]);
    for threads in ["1", "2", "5", "none"] {
        assert_eq!(run_on(&project, threads, &[]).ok(), golden("rounds.out"));
    }
}

#[test]
fn the_lowest_panic_is_reported_on_any_number_of_threads() {
    let project = Project::new(&[("main.crow", &golden("lowest_panic.crow"))]);
    project.crowc(&["build", "main.crow", "-o", "app"]).ok();
    for threads in ["1", "3", "30"] {
        let ran = run_on(&project, threads, &[]).exits(101);
        assert!(ran.stderr.starts_with("panic: round 1, 2\n"), "{}", ran.stderr);
        assert_eq!(ran.stderr.matches("panic:").count(), 1);
    }
}

#[test]
fn a_library_gives_the_lowest_panic_to_each_thread_of_its_host() {
    let library = indoc! {r#"
        module texts
        import "std/parallel"
        let prefix = "number" + " "
        export func label(count: isize, first_bad: isize) -> [[str]] {
          return parallel.generate(count, func(i) = parallel.generate(3, func(j) {
            if 3 * i + j >= first_bad { panic("no label for {}", 3 * i + j) }
            return prefix + format("{}", 3 * i + j)
          }))
        }
    "#};
    let host = indoc! {r#"
        #include <cassert>
        #include <thread>
        #include "texts.hpp"
        void call() {
          for (int bad = 0; bad < 300; bad += 23) {
            assert(texts::label(100, 300)[bad / 3][bad % 3] == "number " + std::to_string(bad));
            try {
              texts::label(100, bad);
              assert(false);
            } catch (const crow::Panic& panic) {
              assert(std::stoi(std::string(panic.what()).substr(13)) == bad);
            }
          }
        }
        int main() {
          std::thread other(call);
          call();
          other.join();
        }
    "#};
    let project = Project::new(&[("texts.crow", library), ("host.cpp", host)]);
    project.crowc(&["texts.crow", "-o", "texts.cpp", "--header", "texts.hpp"]).ok();
    let sources = ["texts.cpp", "host.cpp"];
    let flags = ["-std=c++17", "-fsanitize=address", "-o", "app"];
    project.run("c++", &[&flags, &STRICT[..], &sources].concat()).ok();
    run_on(&project, "3", &[]).ok();
    if needs_tool("clang++") {
        build_with_thread_sanitizer(&project, &sources);
        run_on(&project, "3", &[]).ok();
    }
}

#[test]
fn workers_report_an_overflow_and_hoard_no_memory() {
    let source = indoc! {r#"
        import ("std/os"; "std/parallel"; "std/time")
        [[extern("C")]] decl func getrusage(who: int, usage: *i64) -> int
        func deep(n: isize) -> isize { return deep(n + 1) + 1 }
        func text(i: isize) -> str = format("{i:100}")
        func main() {
          if os.args()[0] == "deep" {
            _ = parallel.generate(2, func(i) {
              if i == 0 { time.sleep(1000.0) }
              return deep(0)
            })
          }
          // Each pass takes 3 MB, and frees it on other threads.
          loop _pass in 0..100 {
            var texts: [str]
            if os.args()[0] == "workers take" {
              texts = parallel.generate(20_000, text)
            } else {
              loop i in 0..20_000 { texts.push(text(i)) }
            }
            loop i, it in texts { assert(it.trim().parse_int() == .Some(i)) }
            if os.args()[0] == "workers free" { parallel.each(&texts, func(_, it) { it = "" }) }
          }
          var usage: [i64; 18]
          assert(getrusage(0, &usage[0]) == 0)
          println("{}", usage[4] / 1000)
        }
    "#};
    let project = Project::new(&[("main.crow", source)]);
    project.crowc(&["build", "--release", "main.crow", "-o", "app"]).ok();
    assert_eq!(run_on(&project, "2", &["deep"]).exits(101).stderr, "panic: stack overflow\n");
    for how in ["workers take", "workers free"] {
        // A process starts with the peak of its parent, so a small one goes between.
        let script = format!("CROW_JOBS=4 ./app '{how}'; true");
        let megabytes: u32 = project.run("sh", &["-c", &script]).ok().trim().parse().unwrap();
        assert!(megabytes < 30, "{how}: {megabytes} MB");
    }
}
