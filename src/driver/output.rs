//! Writing results: whole or not at all, and never over an input.

use std::borrow::Cow;
use std::fs::{self, File, Metadata};
use std::io::{self, BufRead, BufReader, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use tempfile::TempPath;

use super::platform::{file_key, permissions, stream_as_file};
use super::{Context, Error, Result};

/// The outputs of one command. None of them changes before [`Outputs::commit`].
#[derive(Default)]
pub struct Outputs<'a> {
    inputs: FxHashSet<FileKey>,
    /// The real path of each file that is to be replaced.
    claimed: FxHashSet<PathBuf>,
    /// Each finished file beside the one that it is to replace.
    files: Vec<(TempPath, PathBuf)>,
    /// Pipes and devices, which cannot be replaced.
    streams: Vec<(File, PathBuf, Pieces<'a>)>,
}

type Pieces<'a> = Vec<Cow<'a, [u8]>>;

type FileKey = (u64, u64);

impl<'a> Outputs<'a> {
    /// Stands for standard output.
    pub const STANDARD: &'static str = "-";

    /// Refuses to replace the `inputs`, or a file that standard input comes from.
    pub fn protecting(inputs: &[PathBuf]) -> Outputs<'a> {
        let standard = stream_as_file(io::stdin()).and_then(|input| input.metadata());
        let inputs = inputs.iter().map(|input| input.metadata()).chain([standard]).flatten();
        Outputs {
            inputs: inputs.filter(Metadata::is_file).map(|input| file_key(&input)).collect(),
            ..Outputs::default()
        }
    }

    pub fn add(&mut self, path: &Path, content: impl Into<Cow<'a, [u8]>>) -> Result<()> {
        self.prepare(path, vec![content.into()], false).or_cannot("write", path)
    }

    pub fn add_pieces(&mut self, path: &Path, pieces: &'a [String]) -> Result<()> {
        let pieces = pieces.iter().map(|piece| piece.as_bytes().into());
        self.prepare(path, pieces.collect(), false).or_cannot("write", path)
    }

    pub fn add_executable(&mut self, path: &Path, content: impl Into<Cow<'a, [u8]>>) -> Result<()> {
        self.prepare(path, vec![content.into()], true).or_cannot("write", path)
    }

    /// Streams go first, since writing to them can still fail.
    pub fn commit(self) -> Result<()> {
        for (stream, path, content) in self.streams {
            write_stream(stream, &content).or_cannot("write", &path)?;
        }
        for (finished, path) in self.files {
            finished.persist(&path).map_err(|failure| Error::cannot("write", &path, failure.error))?;
        }
        Ok(())
    }

    fn prepare(&mut self, path: &Path, content: Pieces<'a>, executable: bool) -> io::Result<()> {
        let standard = stream_as_file(io::stdout())?;
        let earlier = match if path == Self::STANDARD { standard.metadata() } else { path.metadata() } {
            // A console has no metadata.
            Err(_) if path == Self::STANDARD => None,
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            found => Some(found?),
        };
        let stream = match &earlier {
            Some(file) if self.inputs.contains(&file_key(file)) => {
                return Err(io::Error::other("it is an input"));
            }
            Some(file) if standard.metadata().is_ok_and(|it| file_key(&it) == file_key(file)) => standard,
            None if path == Self::STANDARD => standard,
            Some(file) if !file.is_file() || path.starts_with("/dev/fd") || path == "/dev/stderr" => {
                File::options().append(true).open(path)?
            }
            _ => return self.prepare_file(&real_path(path)?, earlier, &content, executable),
        };
        self.streams.push((stream, path.to_owned(), content));
        Ok(())
    }

    fn prepare_file(
        &mut self,
        path: &Path,
        earlier: Option<Metadata>,
        content: &[Cow<[u8]>],
        executable: bool,
    ) -> io::Result<()> {
        if !self.claimed.insert(path.to_owned()) {
            return Err(io::Error::other("it is named for two outputs"));
        }
        let mut builder = tempfile::Builder::new();
        permissions(None, executable).map(|mode| builder.permissions(mode));
        let folder = path.parent().unwrap_or(path);
        // tempfile's own errors name the temporary file, which means nothing to the user.
        let file = builder.prefix(".crowc").tempfile_in(folder).map_err(|error| error.kind())?;
        if let Some(earlier) = earlier {
            if earlier.permissions().readonly() {
                return Err(io::Error::other("it is read-only"));
            }
            permissions(Some(&earlier), executable)
                .map(|mode| file.as_file().set_permissions(mode))
                .transpose()?;
        }
        write_pieces(file.as_file(), content)?;
        self.files.push((file.into_temp_path(), path.to_owned()));
        Ok(())
    }
}

/// Deletes each unit that an earlier run left in `folder` and that is not among the files just `written`, since the
/// user compiles all that are there. It is known by starting as one of those does, with a banner and an include.
pub fn remove_outdated_units(folder: &Path, written: &[&Path]) -> Result<()> {
    let is_unit = |path: &Path| path.extension() == Some("cpp".as_ref()) && path.is_file();
    let start = |path: &Path| {
        let lines = BufReader::new(File::open(path).ok()?).split(b'\n').map_while(io::Result::ok);
        Some(lines.filter(|line| !line.is_empty()).take(2).collect::<Vec<_>>())
    };
    let ours: FxHashSet<_> =
        written.iter().filter(|path| is_unit(path)).filter_map(|path| start(path)).collect();
    let written: FxHashSet<_> = written.iter().collect();
    for path in fs::read_dir(folder).or_cannot("read", folder)?.flatten().map(|entry| entry.path()) {
        if !written.contains(&path.as_path())
            && is_unit(&path)
            && start(&path).is_some_and(|start| ours.contains(&start))
        {
            fs::remove_file(&path).or_cannot("remove", &path)?;
        }
    }
    Ok(())
}

pub fn write_standard_output(content: impl AsRef<[u8]>) -> Result<()> {
    let written =
        stream_as_file(io::stdout()).and_then(|stream| write_stream(stream, &[content.as_ref().into()]));
    written.map_err(|error| Error(format!("cannot write to standard output: {error}")))
}

fn write_pieces(file: &File, pieces: &[Cow<[u8]>]) -> io::Result<()> {
    let mut file = BufWriter::with_capacity(128 << 10, file);
    pieces.iter().try_for_each(|piece| file.write_all(piece))?;
    file.flush()
}

/// A reader such as `head` may leave when it has seen enough, which is no failure.
fn write_stream(stream: File, content: &[Cow<[u8]>]) -> io::Result<()> {
    write_pieces(&stream, content)
        .or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

/// Follows symbolic links, the last of which may lead to a file that does not exist yet. They do not loop, or the
/// caller's look at the file would have failed.
fn real_path(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    while let Ok(target) = fs::read_link(&path) {
        path.pop();
        path.push(target);
    }
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if !path.as_os_str().as_encoded_bytes().ends_with(b"/") => {
            Ok(folder.canonicalize()?.join(name))
        }
        _ => Err(ErrorKind::IsADirectory.into()),
    }
}
