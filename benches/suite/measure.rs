//! Runs commands in a scratch folder, and times them.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use wait4::Wait4;

pub const CROWC: &str = env!("CARGO_BIN_EXE_crowc");
pub const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

pub struct Bench(tempfile::TempDir);

/// Times are in milliseconds, and count the processes that the command starts.
#[derive(Clone, Copy, Debug)]
pub struct Cost {
    pub cpu: f64,
    pub wall: f64,
    pub megabytes: f64,
}

impl Bench {
    pub fn new() -> Bench {
        Bench(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn remove(&self, folder: &str) {
        if self.path(folder).exists() {
            fs::remove_dir_all(self.path(folder)).unwrap();
        }
    }

    /// `line` is split at spaces. `crowc` is the one under test, and `./name` is in the scratch folder.
    pub fn command(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let program = words.next().unwrap();
        let mut command = Command::new(match program.strip_prefix("./") {
            Some(name) => self.path(name),
            None if program == "crowc" => CROWC.into(),
            None => program.into(),
        });
        command.args(words).current_dir(self.0.path()).env("CROW_CACHE_DIR", self.path("cache"));
        // Cargo sets this for a benchmark, and it slows the start of every process.
        command.env_remove("LD_LIBRARY_PATH");
        if program.starts_with("./") {
            // A large Crow program asks for huge pages by itself. This gives them to its twin too.
            command.env("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1");
        }
        // Cargo compiles a dependency from git or a registry in this way, unlike one at a path.
        command.env("CARGO_INCREMENTAL", "0");
        command
    }

    /// Standard output and standard error of a command that must succeed.
    pub fn output(&self, line: &str) -> (String, String) {
        let output = self.command(line).output().unwrap();
        let [out, errors] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        assert!(output.status.success(), "`{line}` failed:\n{errors}");
        (out, errors)
    }

    pub fn time(&self, line: &str) -> Cost {
        self.time_to_status(line, 0)
    }

    pub fn time_to_status(&self, line: &str, status: i32) -> Cost {
        let mut command = self.command(line);
        command.stdout(Stdio::null());
        Cost::of(command, status)
    }

    /// Runs the commands in turn, `rounds` times over, and gives the median of each.
    pub fn race<const N: usize>(&self, rounds: usize, lines: [&str; N]) -> [Cost; N] {
        Cost::medians(rounds, |_| lines.map(|line| self.time(line)))
    }
}

impl Cost {
    /// One run, which must end with `status`.
    pub fn of(mut command: Command, status: i32) -> Cost {
        let start = Instant::now();
        let ended = command.stderr(Stdio::null()).spawn().unwrap().wait4().unwrap();
        let wall = start.elapsed().as_secs_f64() * 1e3;
        assert_eq!(ended.status.code(), Some(status), "{command:?}");
        let used = ended.rusage;
        Cost { cpu: (used.utime + used.stime).as_secs_f64() * 1e3, wall, megabytes: used.maxrss as f64 / 1e6 }
    }

    /// The median of each cost that `round` measures.
    pub fn medians<const N: usize>(rounds: usize, round: impl Fn(usize) -> [Cost; N]) -> [Cost; N] {
        let runs: Vec<[Cost; N]> = (0..rounds).map(round).collect();
        std::array::from_fn(|at| {
            let of = |part: fn(&Cost) -> f64| median(runs.iter().map(|run| part(&run[at])).collect());
            Cost { cpu: of(|run| run.cpu), wall: of(|run| run.wall), megabytes: of(|run| run.megabytes) }
        })
    }
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Whether `tool` is on the PATH. If not, this says that it is skipped.
pub fn has(tool: &str) -> bool {
    let found =
        env::split_paths(&env::var_os("PATH").unwrap()).any(|folder| Path::is_file(&folder.join(tool)));
    if !found {
        println!("(skipped: {tool} is not installed)");
    }
    found
}

/// Starts the table for [`comparison`].
pub fn comparisons() {
    table(&["What", "wall ms", "Beside", "wall ms", "ratio"]);
}

pub fn comparison(what: &str, ours: f64, beside: &str, theirs: f64) {
    println!("| {what} | {ours:.1} | {beside} | {theirs:.1} | {:.2} |", ours / theirs);
}

/// Starts a Markdown table.
pub fn table(columns: &[&str]) {
    println!("\n| {} |\n|---{}|", columns.join(" | "), "|--:".repeat(columns.len() - 1));
}
