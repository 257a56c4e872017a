//! Building a case and running it. Programs are cached by content, so only what changed is compiled again.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Child, ExitStatus, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use std::{env, thread};

use crowc::backend::{cpp, llvm};
use crowc::driver::{Cache, Clang, Job, Profile, Target};
use crowc::mir::Program;

use crate::case::Case;
use crate::shuffle::Shuffled;
use crate::{Verdict, lasting_folder, snapshot};

const STRICT: Profile = Profile { flags: &["-Wall", "-Wextra", "-Werror"] };
const STRICTEST: Profile = Profile {
    flags: &["-Wall", "-Wextra", "-Wshadow", "-Wno-unknown-warning-option", "-Wuseless-cast", "-Werror"],
};
const SANITISED: Profile = Profile {
    flags: &["-Wall", "-Wextra", "-Werror", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"],
};
/// Set, so that the user's own options cannot switch a check off.
const SANITIZER_OPTIONS: &str = "detect_leaks=1:detect_stack_use_after_return=1";
const CACHE_CAPACITY: u64 = 512 << 20;
const TIME_LIMIT: Duration = Duration::from_secs(180);

const CROSS_IMPORTS: [&str; 3] =
    ["/integers_on_every_target", "/narrowing_argument_is_checked", "/nul_in_c_string_panics"];

pub static TARGET: LazyLock<Option<Target>> =
    LazyLock::new(|| Some(env::var("CROW_TARGET").ok()?.parse().unwrap()));

/// The ways in which every case under `run` is built, all of which must behave the same.
#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    AsWritten,
    /// It is also split into units and has the sanitizers, which spares each case further builds.
    Shuffled,
    Llvm,
    /// For the target that `CROW_TARGET` names, and run by `CROW_RUNNER`.
    Cross,
}

impl Variant {
    /// A large library takes long to compile, so a case that needs one is built once.
    pub fn of(case: &Case) -> &'static [Variant] {
        if let Some(target) = &*TARGET {
            let names_it = |line: &String| {
                line.split(':').next().unwrap().split(", ").any(|it| target.name().contains(it))
            };
            // Headers are slow to read and to compile, so a few cases stand for all that import them.
            let imports = case.name.contains("/imports/")
                && !CROSS_IMPORTS.iter().any(|name| case.name.ends_with(name));
            return if imports || case.directives("not on").iter().any(names_it) {
                &[]
            } else {
                &[Variant::Cross]
            };
        }
        match case.directives("needs").is_empty() {
            true => &[Variant::AsWritten, Variant::Shuffled, Variant::Llvm],
            false => &[Variant::AsWritten],
        }
    }

    pub fn suffix(self) -> &'static str {
        match self {
            Variant::AsWritten => " [run]",
            Variant::Shuffled => " [shuffled, sanitised]",
            Variant::Llvm => " [llvm]",
            Variant::Cross => " [cross]",
        }
    }

    /// It is slow, or needs a tool that is missing. Under CI the latter is a failure instead.
    pub fn is_skipped(self) -> bool {
        static NO_CLANG: LazyLock<bool> = LazyLock::new(|| Clang::find().is_err());
        self == Variant::Shuffled || self == Variant::Llvm && *NO_CLANG && !crate::is_ci()
    }

    pub fn run(self, case: &Case) -> Verdict {
        let job = match self {
            Variant::AsWritten => case.compile(&crate::disk(), one_cpp_file)?,
            Variant::Cross => Job { target: TARGET.clone(), ..case.compile(&crate::disk(), one_cpp_file)? },
            Variant::Shuffled => {
                let seed = env::var("SEED").map_or(Ok(1), |seed| seed.parse())?;
                case.compile(&Shuffled { seed, disk: crate::disk() }, cpp_units)?
            }
            // LLVM verifies any module that has line tables as it reads it.
            Variant::Llvm => case.compile(&crate::disk(), |mut program| {
                Job::from_llvm(&mut program, &llvm::Options::DEBUG, &[])
            })??,
        };
        let cache = Cache::open(&lasting_folder("golden"), CACHE_CAPACITY)?;
        let profile = match self {
            Variant::Shuffled => SANITISED,
            Variant::Cross => STRICTEST,
            _ => STRICT,
        };
        let program = profile.build(&job, &cache, &|_| ())?.file;
        let (status, stdout, stderr) = execute(&program, &case.beside("in"))?;

        // A sanitizer's status may be the very one that the case expects.
        if ["Sanitizer:", ": runtime error: "].iter().any(|report| stderr.contains(report)) {
            return Err(stderr.into());
        }
        let wanted = case.directives("exit").first().map_or(Ok(0), |code| code.parse())?;
        if status.code() != Some(wanted) {
            return Err(format!("ended with {status}, not {wanted}\n{stderr}").into());
        }
        let still_holds = |text: &String| self != Variant::Shuffled || !text.contains(".crow:");
        if let Some(text) =
            case.directives("stderr").into_iter().filter(still_holds).find(|text| !stderr.contains(text))
        {
            return Err(format!("standard error lacks {text:?}\n{stderr}").into());
        }
        let compare = if self == Variant::AsWritten { snapshot::compare } else { snapshot::agrees };
        compare(&case.beside("out"), &stdout)
    }
}

fn one_cpp_file(program: Program) -> Job {
    let generated = vec![("program.cpp".into(), cpp::emit(&program, &cpp::Options::default()))];
    Job { generated, ..Job::without_code(&program, &[]) }
}

fn cpp_units(program: Program) -> Job {
    let options = cpp::Options { line_directives: true, unoptimised: true, ..Default::default() };
    Job { generated: cpp::emit_modules(&program, &options), ..Job::without_code(&program, &[]) }
}

/// Runs `program` in an empty folder, and gives its status, standard output and standard error.
fn execute(program: &Path, input: &Path) -> Verdict<(ExitStatus, Vec<u8>, String)> {
    let folder = tempfile::tempdir()?;
    let (stdout, stderr) = (folder.path().join(".stdout"), folder.path().join(".stderr"));
    let mut command = Target::command(TARGET.as_ref(), program);
    command.env("ASAN_OPTIONS", SANITIZER_OPTIONS);
    command.current_dir(&folder).stdin(File::open(input).map_or(Stdio::null(), Stdio::from));
    let status = wait(command.stdout(File::create(&stdout)?).stderr(File::create(&stderr)?).spawn()?)?;
    Ok((status, fs::read(stdout)?, String::from_utf8_lossy(&fs::read(stderr)?).into_owned()))
}

fn wait(mut child: Child) -> Verdict<ExitStatus> {
    let start = Instant::now();
    while child.try_wait()?.is_none() {
        if start.elapsed() > TIME_LIMIT {
            child.kill()?;
        }
        thread::sleep(Duration::from_millis(2));
    }
    Ok(child.wait()?)
}
