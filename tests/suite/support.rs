//! Temporary projects, and commands run in them.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, thread};

pub const CROWC: &str = env!("CARGO_BIN_EXE_crowc");
pub const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");
pub const HELLO: &str = "func main() { println(\"hello\") }";

/// A folder under `target` that lasts from one run of the tests to the next.
pub fn lasting_folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

/// Whether `tool` is on the PATH. If not, the test is to return: this says that it was skipped, or fails under CI.
pub fn needs_tool(tool: &str) -> bool {
    let found = env::split_paths(&env::var_os("PATH").unwrap()).any(|folder| folder.join(tool).is_file());
    is_available(tool, found)
}

/// Whether `source` imports no header, or else can be checked here.
pub fn can_read_headers_of(source: &str) -> bool {
    !imports_headers(source) || needs_libclang()
}

pub fn needs_libclang() -> bool {
    is_available("libclang", crowc::driver::has_libclang())
}

pub fn imports_headers(source: &str) -> bool {
    ["import c \"", "import c (", "import cpp \"", "import cpp ("].iter().any(|start| source.contains(start))
}

/// As [`needs_tool`], for a tool that has been looked for in another way.
pub fn is_available(tool: &str, found: bool) -> bool {
    if !found {
        assert!(env::var_os("CI").is_none_or(|ci| ci != "true"), "{tool} is not installed");
        // `eprintln!` would be captured, and shown only for a failure.
        let test = thread::current().name().unwrap_or("a test").to_owned();
        _ = writeln!(std::io::stderr(), "skipped {test}: {tool} is not installed");
    }
    found
}

/// A temporary folder with a space in its name.
pub struct Project(tempfile::TempDir);

impl Project {
    /// Each file is a relative path and its text.
    pub fn new(files: &[(&str, &str)]) -> Project {
        let project = Project(tempfile::Builder::new().prefix("crow project ").tempdir().unwrap());
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// `program`, to be run in the project with the crowc under test first on the PATH. One that starts with `./` is
    /// in the project. All projects share one object cache.
    pub fn command(&self, program: &str, args: &[&str]) -> Command {
        let mut folders = vec![Path::new(CROWC).parent().unwrap().to_owned()];
        folders.extend(env::split_paths(&env::var_os("PATH").unwrap()));
        let mut command =
            Command::new(program.strip_prefix("./").map_or(program.into(), |name| self.path(name)));
        command.args(args).current_dir(self.0.path()).env("PATH", env::join_paths(folders).unwrap());
        command.env("CROW_CACHE_DIR", lasting_folder("cache"));
        command
    }

    pub fn run(&self, program: &str, args: &[&str]) -> Ran {
        self.command(program, args).ran()
    }

    pub fn crowc(&self, args: &[&str]) -> Ran {
        self.run(CROWC, args)
    }
}

pub trait Run {
    fn ran_with_input(&mut self, input: &str) -> Ran;

    fn ran(&mut self) -> Ran {
        self.ran_with_input("")
    }
}

impl Run for Command {
    fn ran_with_input(&mut self, input: &str) -> Ran {
        let started = self.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = started.unwrap_or_else(|error| panic!("{:?}: {error}", self.get_program()));
        let mut pipe = child.stdin.take().unwrap();
        let output = thread::scope(|scope| {
            scope.spawn(move || pipe.write_all(input.as_bytes()));
            child.wait_with_output().unwrap()
        });
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ran { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

/// A command that has ended.
#[must_use]
pub struct Ran {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    /// Demands success, and gives the standard output.
    #[track_caller]
    pub fn ok(self) -> String {
        self.exits(0).stdout
    }

    /// Demands exit status 1 and `text` on standard error, all of which it gives.
    #[track_caller]
    pub fn fails(self, text: &str) -> String {
        let stderr = self.exits(1).stderr;
        assert!(stderr.contains(text), "no {text:?} in:\n{stderr}");
        stderr
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Ran {
        assert_eq!(self.status, Some(status), "\n--- stdout\n{}\n--- stderr\n{}", self.stdout, self.stderr);
        self
    }
}
