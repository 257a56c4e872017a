//! Which file each `extern("C++", …)` means, and how generated code names it.

use std::fs;
use std::path::{self, Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::mir::Program;
use crate::source::Loader;
use crate::syntax::ModuleId;
use crate::types::Linkage;

/// Gives each header that lies beside its module, or else in a folder for imports, its absolute path, so that one of
/// the same name elsewhere cannot be taken for it. The C++ compiler looks for the others.
/// The loader notes each miss, so a build runs again when a nearer header appears.
pub fn locate_headers(program: &mut Program, import_dirs: &[PathBuf], loader: &dyn Loader) {
    rename_headers(program, |header, module| {
        let folders = module.parent().into_iter().chain(import_dirs.iter().map(PathBuf::as_path));
        path::absolute(
            folders
                .map(|folder| folder.join(header))
                .find(|path| loader.identify(path).is_ok() && path.is_file())?,
        )
        .ok()
    });
    find_shared_guards(program);
}

/// Headers of one name tend to have one include guard, which would leave all but the first unread.
fn find_shared_guards(program: &mut Program) {
    let (mut texts, mut shared) = (FxHashMap::<String, Vec<String>>::default(), FxHashMap::default());
    for (_, function) in program.functions.iter_mut() {
        let Linkage::Cpp { header, shared_guard, .. } = &mut function.linkage else { continue };
        let find = || {
            let text = fs::read_to_string(Some(Path::new(header)).filter(|path| path.is_absolute())?).ok()?;
            let guard = include_guard(&text)?.to_owned();
            let earlier = texts.entry(guard.clone()).or_default();
            let is_hidden = !earlier.is_empty() && !earlier.contains(&text);
            earlier.push(text);
            is_hidden.then_some(guard)
        };
        *shared_guard = shared.entry(header.clone()).or_insert_with(find).clone();
    }
}

/// The macro that the first two directives test and define.
fn include_guard(text: &str) -> Option<&str> {
    let mut directives = text.lines().filter_map(|line| line.trim_start().strip_prefix('#'));
    let mut operand =
        |name: &str| directives.next()?.trim_start().strip_prefix(name)?.split_whitespace().next();
    let guard = operand("ifndef")?;
    (operand("define")? == guard).then_some(guard)
}

/// Names the headers of modules that were given by relative paths as seen from `folder`, where the generated code
/// goes, so that the project can be moved. If that is not known, only those in the current folder lose their path.
#[cfg(feature = "cli")]
pub fn relate_headers(program: &mut Program, folder: Option<&Path>) {
    let Some(start) = real_folder(folder.unwrap_or(Path::new("."))) else { return };
    rename_headers(program, |header, module| {
        let header = Some(header).filter(|header| header.is_absolute() && module.is_relative())?;
        let real = real_folder(header.parent()?)?.join(header.file_name()?);
        let shared = start.components().zip(real.components()).take_while(|(a, b)| a == b).count();
        let up = start.components().skip(shared).map(|_| path::Component::ParentDir);
        let related: PathBuf = up.chain(real.components().skip(shared)).collect();
        (folder.is_some() || related.components().count() == 1).then_some(related)
    });
}

/// The headers that the program names, as far as they are beside its sources or in the folders for imports.
#[cfg(feature = "cli")]
pub fn foreign_headers(program: &Program, import_dirs: &[PathBuf]) -> Vec<PathBuf> {
    let named = program.functions.iter().filter_map(|(_, function)| match &function.linkage {
        Linkage::Cpp { header, .. } => Some(header),
        _ => None,
    });
    let folders = super::Job::without_code(program, import_dirs).header_dirs;
    let find = |header| folders.iter().map(|folder| folder.join(header)).find(|path| path.is_file());
    std::collections::BTreeSet::from_iter(named).into_iter().filter_map(find).collect()
}

/// Without links. Its last parts need not exist yet.
#[cfg(feature = "cli")]
fn real_folder(folder: &Path) -> Option<PathBuf> {
    let folder = path::absolute(Path::new(".").join(folder)).ok()?;
    folder
        .ancestors()
        .find_map(|known| Some(known.canonicalize().ok()?.join(folder.strip_prefix(known).ok()?)))
}

/// `rename` takes a header and the file of its module. A path that `#include` cannot spell is not used.
fn rename_headers(program: &mut Program, rename: impl Fn(&Path, &Path) -> Option<PathBuf>) {
    let can_be_spelled =
        |path: &String| !path.contains(|c: char| c.is_control() || c == '"') && !path.contains("??");
    for (_, function) in program.functions.iter_mut() {
        if let Linkage::Cpp { header, .. } = &mut function.linkage
            && let Some(path) =
                rename(header.as_ref(), &program.sources[program.modules[function.module].file].path)
            && let Some(path) = path.into_os_string().into_string().ok().filter(can_be_spelled)
        {
            *header = path;
        }
    }
    for include in program.imports.headers.includes.iter_mut().filter(|it| Path::new(&it.path).is_absolute())
    {
        let module = &program.sources[program.modules[ModuleId::new(include.module as usize)].file].path;
        let renamed =
            rename(include.path.as_ref(), module).and_then(|path| path.into_os_string().into_string().ok());
        include.path = renamed.filter(can_be_spelled).unwrap_or_else(|| include.path.clone());
    }
}
