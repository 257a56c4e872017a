//! Linking, and learning from the linker what went into the program.

use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use super::flags::Flags;
use super::inputs::{Folders, is_installed, keep_first_of_each};
use super::platform::os_str;
use super::toolchain::{as_operand, run};
use super::{Compilation, Dependencies, Entry, Job, Result, Target, Toolchain, depfile};

/// Makes `program`, and gives all that it depends on.
pub(super) fn link(
    job: &Job,
    objects: Vec<Entry>,
    program: &Path,
    toolchain: &Toolchain,
    compilation: &Compilation,
) -> Result<Dependencies> {
    let from_environment = env::var("LDFLAGS").unwrap_or_default();
    // A library counts only after the objects that need it, so those in `CXXFLAGS` are named again.
    let again = toolchain.flags.values_of("-l").map(|name| OsString::from_iter(["-l".as_ref(), name]));
    let own = from_environment.split_whitespace().map(String::from).chain(job.link_options());
    let options: Vec<OsString> = own.map(OsString::from).chain(again).collect();

    let listing = program.with_extension("d");
    let mut command = toolchain.command();
    command.args(job.target.iter().flat_map(Target::link_flags));
    command.args((options.is_empty() && suits_gold(job, toolchain)).then_some("-fuse-ld=gold"));
    command.args(objects.iter().map(|object| &object.file));
    command.args(job.archives.iter().map(|archive| as_operand(archive))).args(&options);
    if Target::lists_link_inputs(job.target.as_ref()) {
        command
            .arg("-Xlinker")
            .arg(OsString::from_iter(["--dependency-file=".as_ref(), listing.as_os_str()]));
    }
    compilation.run(command.arg("-o").arg(program), "link the program")?;

    let mut read = listed_files(&fs::read(&listing).unwrap_or_default());
    read.retain(|file| !objects.iter().any(|object| object.file == *file));
    read.extend_from_slice(&job.archives);
    keep_first_of_each(&mut read);
    let flags = Flags::expand(toolchain.flags.words.iter().chain(&options).cloned()).passed_on();
    let mut probed = other_libraries(&read, &flags, &search_path(&flags, toolchain, &options));
    probed.extend(flags.files());
    read.extend(read.iter().filter_map(|file| thin_members(file)).flatten().collect::<Vec<_>>());

    let mut dependencies = Dependencies { read, probed };
    objects.into_iter().for_each(|object| dependencies.add(object.dependencies));
    Ok(dependencies)
}

/// The default linker is the longest step of a small build, and binutils' other one takes a third of its time. They differ
/// in what they accept, so that gets only an unoptimised build in which the user has chosen nothing.
fn suits_gold(job: &Job, toolchain: &Toolchain) -> bool {
    let is_native = cfg!(target_os = "linux") && job.target.is_none();
    let is_all_generated = job.sources.is_empty() && job.archives.is_empty();
    let is_usual_compiler =
        env::var_os("CXX").is_none_or(|name| ["c++", "g++", "clang++"].iter().any(|it| name == *it));
    let path = env::var_os("PATH").unwrap_or_default();
    is_native
        && is_all_generated
        && is_usual_compiler
        && job.flags.is_empty()
        && env::var_os("CXXFLAGS").is_none()
        && !toolchain.flags.values_of("-O").any(|level| level != "0")
        && env::split_paths(&path).any(|folder| folder.join("ld.gold").is_file())
}

/// Linkers differ in whether they escape names, but each also gives every file an empty rule on a line of its own.
fn listed_files(listing: &[u8]) -> Vec<PathBuf> {
    let names = listing.split(|&byte| byte == b'\n').skip(1).filter_map(|line| line.strip_suffix(b":"));
    let readings = names.flat_map(|name| {
        let unescaped = depfile::read(&[b"program: ", name].concat()).into_iter();
        std::iter::once(os_str(name).into()).chain(unescaped).find(|file: &PathBuf| file.is_file())
    });
    readings.collect()
}

/// The folders in which the linker looks for libraries, with those that do not exist yet.
fn search_path(flags: &Flags, toolchain: &Toolchain, options: &[OsString]) -> Vec<PathBuf> {
    let report = run(toolchain.command().args(options).arg("-print-search-dirs"), "").unwrap_or_default();
    let own = report.lines().filter_map(|line| line.strip_prefix("libraries: ="));
    let mut folders: Vec<PathBuf> = own.flat_map(env::split_paths).collect();
    folders.extend(flags.values_of("-L").chain(flags.values_of("--library-path")).map(PathBuf::from));
    folders.extend(env::var_os("LIBRARY_PATH").iter().flat_map(env::split_paths));
    // A linker script's names are looked for in the first, and the compiler does not mention the second.
    folders.extend([".", "/usr/local/lib"].map(PathBuf::from));
    // The compiler reaches each of its own by several routes.
    for folder in folders.iter_mut().filter(|folder| is_installed(folder)) {
        *folder = folder.canonicalize().unwrap_or_else(|_| folder.clone());
    }
    keep_first_of_each(&mut folders);
    folders
}

/// Where another file could be found in the place of each library: in any of the `folders`, static or shared.
fn other_libraries(read: &[PathBuf], flags: &Flags, folders: &[PathBuf]) -> Vec<PathBuf> {
    let asked_for = flags.values_of("-l").map(|name| match name.as_encoded_bytes() {
        [b':', file @ ..] => PathBuf::from(os_str(file)),
        _ => OsString::from_iter(["lib".as_ref(), name, ".a".as_ref()]).into(),
    });
    let mut names = Vec::new();
    for name in read.iter().filter_map(|file| file.file_name()).map(PathBuf::from).chain(asked_for) {
        match name.extension().is_some_and(|ending| ending == "a" || ending == env::consts::DLL_EXTENSION) {
            true => names.extend(["a", env::consts::DLL_EXTENSION].map(|ending| name.with_extension(ending))),
            false => names.push(name),
        }
    }
    let mut known = Folders::default();
    let places = folders.iter().flat_map(|folder| names.iter().map(move |name| (folder, name)));
    places.map(|(folder, name)| known.first_missing_part(folder, name)).collect()
}

/// A thin archive holds only the paths of its members, in its table of long names. Not every linker lists them.
fn thin_members(archive: &Path) -> Option<Vec<PathBuf>> {
    let mut reader = BufReader::new(File::open(archive).ok()?);
    let (mut magic, mut header) = ([0; 8], [0; 60]);
    reader.read_exact(&mut magic).ok().filter(|()| &magic == b"!<thin>\n")?;
    loop {
        reader.read_exact(&mut header).ok()?;
        let size: u32 = str::from_utf8(&header[48..58]).ok()?.trim().parse().ok()?;
        if header.starts_with(b"//") {
            let lines = reader.take(size.into()).split(b'\n').map_while(std::io::Result::ok);
            let member = |line: Vec<u8>| Some(archive.parent()?.join(os_str(line.strip_suffix(b"/")?)));
            return Some(lines.filter_map(member).collect());
        }
        reader.seek_relative(i64::from(size) + i64::from(size % 2)).ok()?;
    }
}
