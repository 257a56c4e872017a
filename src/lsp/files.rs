//! How the compiler reads files that may be open in the editor. A file goes by its key, whatever path leads to it.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{fs, io};

use lsp_types::Url;
use rustc_hash::{FxHashMap, FxHashSet};

use super::workspace::Workspace;
use crate::driver::{Disk, Host};
use crate::source::{Loader, Package};

/// Texts that stand in for files, by their keys.
pub type Overrides = FxHashMap<PathBuf, String>;

/// A buffer of the editor.
pub struct Document {
    /// Its URI as the editor spells it, which tells it from other buffers of the same file.
    pub address: String,
    pub uri: Url,
    pub version: i32,
    pub text: String,
}

/// The buffers by the keys of their files. Of several for one file, the last stands for it.
#[derive(Default)]
pub struct Documents(BTreeMap<PathBuf, Vec<Document>>);

impl Documents {
    pub fn get(&self, file: &Path) -> Option<&Document> {
        self.0.get(file)?.last()
    }

    pub fn keys(&self) -> impl Iterator<Item = &PathBuf> + Clone {
        self.0.keys()
    }

    pub fn buffers(&self) -> impl Iterator<Item = (&PathBuf, &Document)> {
        self.0.iter().flat_map(|(file, buffers)| buffers.iter().map(move |buffer| (file, buffer)))
    }

    pub fn at(&self, address: &str) -> Option<(&PathBuf, &Document)> {
        self.buffers().find(|(_, buffer)| buffer.address == address)
    }

    /// Returns the key of the file, for which the buffer now stands.
    pub fn insert(&mut self, buffer: Document) -> PathBuf {
        self.remove(&buffer.address);
        let file = key_of(&buffer.uri);
        self.0.entry(file.clone()).or_default().push(buffer);
        file
    }

    pub fn remove(&mut self, address: &str) -> Option<(PathBuf, Document)> {
        let file = self.at(address)?.0.clone();
        let buffers = self.0.get_mut(&file)?;
        let buffer = buffers.extract_if(.., |buffer| buffer.address == address).next()?;
        if buffers.is_empty() {
            self.0.remove(&file);
        }
        Some((file, buffer))
    }

    /// Links may lead elsewhere by now.
    pub fn renew_keys(&mut self) {
        for buffer in std::mem::take(&mut self.0).into_values().flatten() {
            self.0.entry(key_of(&buffer.uri)).or_default().push(buffer);
        }
    }
}

/// What is the same for all paths to one file, which need not have been saved yet.
pub fn key(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| match (path.parent(), path.components().next_back()) {
        (Some(folder), Some(Component::Normal(name))) => key(folder).join(name),
        _ => path.to_owned(),
    })
}

/// A buffer that is no file, such as `untitled:1`, goes by its address.
pub fn key_of(uri: &Url) -> PathBuf {
    uri.to_file_path()
        .ok()
        .filter(|_| uri.scheme() == "file")
        .map_or_else(|| uri.as_str().into(), |path| key(&path))
}

/// Reads overrides before buffers, and buffers before the disk.
pub struct Files<'a> {
    pub disk: Disk,
    documents: &'a Documents,
    overrides: &'a Overrides,
    sought: Mutex<FxHashSet<PathBuf>>,
}

impl<'a> Files<'a> {
    pub fn new(workspace: &'a Workspace, roots: &[PathBuf], overrides: &'a Overrides) -> Self {
        Files {
            disk: Disk::new(workspace.settings_for(roots)),
            documents: &workspace.documents,
            overrides,
            sought: Mutex::default(),
        }
    }

    /// The keys of all the files that were looked for, found or not.
    pub fn into_sought(self) -> FxHashSet<PathBuf> {
        self.sought.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn unsaved(&self, key: &Path) -> Option<&'a str> {
        self.overrides.get(key).or_else(|| Some(&self.documents.get(key)?.text)).map(String::as_str)
    }
}

impl Host for Files<'_> {
    fn disk(&self) -> Option<&Disk> {
        Some(&self.disk)
    }
}

impl Loader for Files<'_> {
    fn identify(&self, path: &Path) -> io::Result<PathBuf> {
        let key = key(path);
        self.sought.lock().unwrap_or_else(PoisonError::into_inner).insert(key.clone());
        if self.unsaved(&key).is_some() { Ok(key) } else { self.disk.identify(&std::path::absolute(path)?) }
    }

    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        match self.unsaved(&key(path)) {
            Some(text) if text.len() as u64 > limit => Err(io::ErrorKind::FileTooLarge.into()),
            Some(text) => Ok(as_compiled(text).into_bytes()),
            None => self.disk.read(&std::path::absolute(path)?, limit),
        }
    }

    fn find_package(&self, name: &str) -> Result<Package, String> {
        self.disk.find_package(name)
    }
}

/// The compiler drops a byte-order mark, but in a buffer it takes a column. So does a space.
pub fn as_compiled(buffer: &str) -> String {
    match buffer.strip_prefix('\u{feff}') {
        Some(rest) if rest.starts_with("#!") => rest.to_owned(),
        Some(rest) => format!(" {rest}"),
        None => buffer.to_owned(),
    }
}
