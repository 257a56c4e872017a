//! From C++ to object files, in parallel and through the cache.

use std::fs;
use std::path::Path;

use super::inputs::{Digest, GENERATED, Inputs, digest};
use super::scheduler::in_parallel;
use super::toolchain::run;
use super::{Cache, Context, Dependencies, Entry, Job, Result, Scheduler, Toolchain, depfile};

pub enum Event<'a> {
    /// The compiler is starting on file `number`, counted from 1, of `total`.
    Compiling { name: &'a Path, number: usize, total: usize },
    /// It succeeded, but printed this.
    Warned(&'a str),
}

pub type Observer<'a> = &'a (dyn Fn(Event) + Sync);

enum Unit<'a> {
    Generated { name: &'a str, text: &'a str },
    Source(&'a Path),
}

/// One build of one [`Job`].
pub struct Compilation<'a> {
    job: &'a Job,
    cache: &'a Cache,
    observer: Observer<'a>,
    pub(super) scratch: &'a Path,
    pub(super) inputs: Inputs,
}

impl<'a> Compilation<'a> {
    /// Writes the generated files into `scratch`, an empty folder on the cache's file system.
    pub fn start(
        job: &'a Job,
        cache: &'a Cache,
        scratch: &'a Path,
        observer: Observer<'a>,
    ) -> Result<Compilation<'a>> {
        cache.trim();
        for (name, text) in &job.generated {
            let path = scratch.join(name);
            fs::write(&path, text).or_cannot("write", &path)?;
        }
        Ok(Compilation { job, cache, observer, scratch, inputs: Inputs::new(&job.generated) })
    }

    /// An object for each generated file and each source, in that order. `c` is for C and assembly.
    pub fn compile(&self, cpp: &Toolchain, c: &Toolchain, scheduler: Scheduler) -> Result<Vec<Entry>> {
        let units: Vec<Unit> = self
            .job
            .bodies()
            .map(|(name, text)| Unit::Generated { name, text })
            .chain(self.job.sources.iter().map(|path| Unit::Source(path)))
            .collect();
        let (cpp, c) = ((cpp, cpp.key()), (c, c.key()));
        // Each new object needs the include path, so the compiler is asked for it beside the first.
        let tasks: Vec<Option<&Unit>> = std::iter::once(None).chain(units.iter().map(Some)).collect();
        let objects = in_parallel(&tasks, scheduler, |number, task| {
            let (unit, (toolchain, settings)) = match task {
                Some(unit @ Unit::Source(path)) if Toolchain::is_for_c(path) => (unit, c),
                Some(unit) => (unit, cpp),
                None => {
                    cpp.0.include_path(self.scratch);
                    return Ok(None);
                }
            };
            let (name, key) = match **unit {
                Unit::Generated { name, text } => (Path::new(name), digest((settings, name, text))),
                Unit::Source(path) => (path, digest((settings, path))),
            };
            let object = self.cache.find(key, &self.inputs).map(Ok).unwrap_or_else(|| {
                (self.observer)(Event::Compiling { name, number, total: units.len() });
                self.compile_unit(toolchain, unit, name, key)
            });
            object.map(Some)
        })?;
        let mut objects: Vec<Entry> = objects.into_iter().flatten().collect();
        for list in objects.iter_mut().flat_map(|object| object.dependencies.lists()) {
            list.retain(|path| !path.starts_with(GENERATED));
        }
        Ok(objects)
    }

    fn compile_unit(&self, toolchain: &Toolchain, unit: &Unit, name: &Path, key: Digest) -> Result<Entry> {
        let folder = self.scratch;
        let mut command = match *unit {
            Unit::Generated { name, .. } => toolchain.compile_generated(name, folder),
            Unit::Source(path) => toolchain.compile_source(path, folder),
        };
        let object = folder.join(format!("{key:x}.o"));
        let listing = object.with_extension("d");
        command.args(["-MD", "-MT", "object", "-MF"]).arg(&listing).arg("-o").arg(&object);
        self.run(&mut command, &format!("compile `{}`", name.display()))?;

        let mut read = match fs::read(&listing) {
            // Plain assembly does not pass through the preprocessor, which writes the listing.
            Err(_) if name.extension() == Some("s".as_ref()) => vec![name.to_owned()],
            text => depfile::read(&text.or_cannot("read", &listing)?),
        };
        if let Some(there) = command.get_current_dir() {
            read = read.iter().map(|path| there.join(path)).collect();
        }
        let probed = [toolchain.include_path(folder).probed(&read), toolchain.files()].concat();
        let mut dependencies = Dependencies { read, probed };
        for path in dependencies.lists().into_iter().flatten() {
            if let Ok(name) = path.strip_prefix(folder) {
                *path = Path::new(GENERATED).join(name);
            }
        }
        self.cache.store(key, &object, dependencies, &self.inputs)
    }

    pub(super) fn run(&self, command: &mut std::process::Command, task: &str) -> Result<()> {
        let said = run(command, task)?;
        if !said.is_empty() {
            (self.observer)(Event::Warned(&said));
        }
        Ok(())
    }
}
