//! From C++ to object files, in parallel and through the cache.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs, thread};

use super::cache::Scratch;
use super::inputs::{Digest, GENERATED, Inputs, digest};
use super::toolchain::run;
use super::{Cache, Context, Entry, Job, Result, Toolchain, depfile};

pub enum Event<'a> {
    /// The compiler is starting on file `number`, counted from 1, of `total`.
    Compiling { name: &'a Path, number: usize, total: usize },
    /// It succeeded, but printed this.
    Warned(&'a str),
}

pub type Observer<'a> = &'a (dyn Fn(Event) + Sync);

enum Unit<'a> {
    Generated { name: &'a str, text: &'a str },
    Written(&'a Path),
}

/// One build of one [`Job`].
pub struct Workshop<'a> {
    job: &'a Job,
    cache: &'a Cache,
    observer: Observer<'a>,
    pub(super) scratch: Scratch,
    pub(super) inputs: Inputs,
}

impl<'a> Workshop<'a> {
    pub fn open(job: &'a Job, cache: &'a Cache, observer: Observer<'a>) -> Result<Workshop<'a>> {
        cache.trim();
        let scratch = cache.scratch()?;
        for (name, text) in &job.generated {
            let path = scratch.0.join(name);
            fs::write(&path, text).or_cannot("write", &path)?;
        }
        Ok(Workshop { job, cache, observer, scratch, inputs: Inputs::new(&job.generated) })
    }

    /// An object for each generated file and each source, in that order.
    pub fn compile(&self, toolchain: &Toolchain) -> Result<Vec<Entry>> {
        let bodies = self.job.generated.iter().filter(|(name, _)| name.ends_with(".cpp"));
        let units: Vec<Unit> = bodies
            .map(|(name, text)| Unit::Generated { name, text })
            .chain(self.job.sources.iter().map(|path| Unit::Written(path)))
            .collect();
        let settings = toolchain.key();
        let mut objects = in_parallel(&units, |index, unit| {
            let (name, key) = match *unit {
                Unit::Generated { name, text } => (Path::new(name), digest((settings, name, text))),
                Unit::Written(path) => (path, digest((settings, path))),
            };
            self.cache.find(key, &self.inputs).map(Ok).unwrap_or_else(|| {
                (self.observer)(Event::Compiling { name, number: index + 1, total: units.len() });
                self.compile_unit(toolchain, unit, name, key)
            })
        })?;
        objects.iter_mut().for_each(|object| object.inputs.retain(|input| !input.starts_with(GENERATED)));
        Ok(objects)
    }

    fn compile_unit(&self, toolchain: &Toolchain, unit: &Unit, name: &Path, key: Digest) -> Result<Entry> {
        let folder = &self.scratch.0;
        let mut command = match *unit {
            Unit::Generated { name, .. } => toolchain.compile_generated(name, folder),
            Unit::Written(path) => toolchain.compile_written(path, folder),
        };
        let object = folder.join(format!("{key:x}.o"));
        let listing = object.with_extension("d");
        command.args(["-MD", "-MT", "object", "-MF"]).arg(&listing).arg("-o").arg(&object);
        self.run(&mut command, &format!("compile `{}`", name.display()))?;

        let read = depfile::read(&fs::read(&listing).or_cannot("read", &listing)?);
        let recorded = |path: PathBuf| {
            let path = command.get_current_dir().unwrap_or(Path::new("")).join(path);
            path.strip_prefix(folder).map_or_else(|_| path.clone(), |name| Path::new(GENERATED).join(name))
        };
        let inputs = read.into_iter().map(recorded).chain(toolchain.files()).collect();
        self.cache.store(key, &object, inputs, &self.inputs)
    }

    pub(super) fn run(&self, command: &mut std::process::Command, task: &str) -> Result<()> {
        let said = run(command, task)?;
        if !said.is_empty() {
            (self.observer)(Event::Warned(&said));
        }
        Ok(())
    }
}

/// Maps `items` on as many threads as Cargo or the machine allows, and starts no more after a failure.
fn in_parallel<T: Sync, U: Send>(
    items: &[T],
    work: impl Fn(usize, &T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    let allowed = env::var("NUM_JOBS").ok().and_then(|jobs| jobs.parse().ok());
    let threads = allowed.or_else(|| thread::available_parallelism().ok()).map_or(1, usize::from);
    let next = AtomicUsize::new(0);
    let worker = || {
        let claimed = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let run = |index| {
            (index, work(index, &items[index]).inspect_err(|_| next.store(items.len(), Ordering::Relaxed)))
        };
        claimed.take_while(|&index| index < items.len()).map(run).collect::<Vec<_>>()
    };
    let mut results = thread::scope(|scope| {
        let others: Vec<_> = (1..threads.min(items.len())).map(|_| scope.spawn(worker)).collect();
        let mut results = worker();
        for other in others {
            results.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
