//! `crowc build --python`

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use super::build::Executable;
use super::{Console, Failure, Result};
use crate::Compiler;
use crate::backend::interface;
use crate::driver::{Context, Error, Job, Outputs};
use crate::mir::{Goal, Program};

/// With this ending, any Python that has the stable ABI finds the module.
pub const ENDING: &str = ".abi3.so";

const COMPILE_FLAGS: &[&str] = &["-fPIC", "-fvisibility=hidden", "-fno-plt"];
/// Python's own symbols come from the interpreter that loads the module.
const LINK_FLAGS: &[&str] =
    if cfg!(target_os = "macos") { &["-bundle", "-undefined", "dynamic_lookup"] } else { &["-shared"] };

/// Builds the module `output`, and writes its stub beside it.
pub fn build_module(parts: &Executable, file: &PathBuf, output: &Path, console: &Console) -> Result<()> {
    let (name, options) = (module_name(output)?, &parts.build_options);
    let (sources, mut job, stub) = options.source_options.with_compiler(console, |compiler| {
        let emit = |program: Program, compiler: &mut Compiler| {
            let mut job = parts.library_job(file, &program, name, compiler);
            let stub = add_module(&mut job, &program, name, name, compiler);
            (options.source_options.disk().dependencies(&program.sources), job, stub)
        };
        compiler.compile(std::slice::from_ref(file), Goal::Library, emit)?.ok_or(Failure::Reported)
    })?;
    job.flags
        .extend(COMPILE_FLAGS.iter().map(Into::into).chain(["-isystem".into(), header_folder()?.into()]));
    job.link_flags.extend(LINK_FLAGS.iter().map(|&flag| flag.to_owned()));
    let mut built = options.build(job, &parts.more, console)?;
    built.dependencies.add(sources);
    let mut outputs = Outputs::protecting(&built.dependencies.read);
    outputs.add_executable(output, fs::read(&built.file).or_cannot("read", &built.file)?)?;
    outputs.add(&output.with_file_name(format!("{name}.pyi")), stub.into_bytes())?;
    Ok(outputs.commit()?)
}

/// Makes the `job` of the `library` into that of a Python `module`, and gives the stub.
pub fn add_module(
    job: &mut Job,
    program: &Program,
    library: &str,
    module: &str,
    compiler: &mut Compiler,
) -> String {
    let (described, warnings) = interface::describe(program, library);
    compiler.report(&[&warnings[..], &described.cpp_only].concat(), &program.sources);
    let extension = interface::python(&described, program, module);
    job.generated.push(("crow.python.cpp".into(), extension.source));
    extension.stub
}

/// Python looks in a file for a function that is named after the file.
pub fn module_name(file: &Path) -> Result<&str> {
    let name = file.file_name().and_then(|name| name.to_str()?.split('.').next()).unwrap_or_default();
    let is_letter = |c: char| c.is_ascii_alphabetic() || c == '_';
    if name.starts_with(is_letter) && name.chars().all(|c| is_letter(c) || c.is_ascii_digit()) {
        return Ok(name);
    }
    let reason = "a module's name has only ASCII letters, digits and `_`\nhelp: give it another, as with `-o kit.abi3.so`";
    Err(Failure::Usage(Error::cannot("import", name.as_ref(), reason).0))
}

fn header_folder() -> Result<PathBuf> {
    let python =
        PathBuf::from(env::var_os("PYTHON").filter(|name| !name.is_empty()).unwrap_or("python3".into()));
    let question = "import sys, sysconfig; sys.stdout.write(sysconfig.get_path('include'))";
    let reason = match Command::new(&python).args(["-I", "-c", question]).output() {
        Ok(answer) if answer.status.success() => {
            let folder = PathBuf::from(&*String::from_utf8_lossy(&answer.stdout));
            if folder.join("Python.h").is_file() {
                return Ok(folder);
            }
            format!("there is no `Python.h` in `{}`", folder.display())
        }
        Ok(answer) => format!("{}\n{}", answer.status, String::from_utf8_lossy(&answer.stderr).trim_end()),
        Err(error) => error.to_string(),
    };
    let help = "help: install Python 3.11 or later with its headers (Debian: python3-dev), or set PYTHON to the one to use";
    Err(Error::cannot("find the headers of", &python, format!("{reason}\n{help}")).into())
}
