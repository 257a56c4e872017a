//! The editor's buffers and the files around them, and the latest analysis of each program.

use std::cell::{OnceCell, Ref, RefCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{fs, io};

use lsp_types::{
    DocumentChanges, OneOf, OptionalVersionedTextDocumentIdentifier, TextDocumentContentChangeEvent,
    TextDocumentEdit, TextEdit, Url, WorkspaceEdit,
};
use rustc_hash::{FxHashMap, FxHashSet};
use tempfile::TempDir;

use super::analysis::Analysis;
use super::client::{Client, Feature};
use super::files::{Documents, Files, Overrides, key, key_of};
use super::incremental::Incremental;
use super::lines::Lines;
use super::projects::Projects;
use crate::check::Reach;
use crate::driver::{CppSettings, find_sources, is_source};
use crate::source::{File, Loader};
use crate::syntax::{self, Bodies, Parsed};

/// An analysis, with the keys of all the files that it looked for.
type Kept = (Rc<Analysis>, FxHashSet<PathBuf>);

#[derive(Default)]
pub struct Workspace {
    pub client: Client,
    pub folders: Vec<PathBuf>,
    pub cpp: CppSettings,
    pub documents: Documents,
    pub projects: Projects,
    /// By the key of the root file.
    analyses: RefCell<FxHashMap<PathBuf, Kept>>,
    diagnoses: RefCell<FxHashMap<PathBuf, Incremental>>,
    /// For each file that is only a part of a module, that module's own file.
    includers: OnceCell<FxHashMap<PathBuf, PathBuf>>,
    /// Holds copies of the library's files, for the editor to open.
    library: OnceCell<Option<TempDir>>,
}

impl Workspace {
    pub fn edit(&mut self, address: &str, version: i32, changes: Vec<TextDocumentContentChangeEvent>) {
        let Some((file, mut buffer)) = self.documents.remove(address) else { return };
        buffer.version = version;
        let text = &mut buffer.text;
        for change in changes {
            let lines = Lines::new(text);
            let (start, end) = change.range.map_or((0, text.len()), |range| {
                (lines.offset(text, range.start), lines.offset(text, range.end))
            });
            text.replace_range(start..end.max(start), &change.text);
        }
        match self.documents.insert(buffer) == file {
            true => self.invalidate(&file),
            false => self.forget(),
        }
    }

    /// Runs `job` with the buffer at `address` standing for its file, in place of the one that was edited last.
    pub fn seen_from<T>(&mut self, address: &str, job: impl FnOnce(&Workspace) -> T) -> T {
        let displaced = self.bring_forward(address);
        let result = job(self);
        if let Some(displaced) = displaced {
            self.bring_forward(&displaced);
        }
        result
    }

    /// Returns the address of the other buffer that stood for the file until now, if any.
    fn bring_forward(&mut self, address: &str) -> Option<String> {
        let (file, _) = self.documents.at(address)?;
        let displaced = self.documents.get(file).filter(|last| last.address != address)?.address.clone();
        let (file, buffer) = self.documents.remove(address)?;
        self.documents.insert(buffer);
        self.invalidate(&file);
        Some(displaced)
    }

    fn invalidate(&mut self, file: &Path) {
        self.analyses.get_mut().retain(|_, (_, sought)| !sought.contains(file));
        self.diagnoses.get_mut().values_mut().for_each(|diagnosis| diagnosis.invalidate(file));
    }

    /// Anything on disk may have changed.
    pub fn forget(&mut self) {
        self.documents.renew_keys();
        self.analyses.get_mut().clear();
        self.diagnoses.get_mut().clear();
        self.includers.take();
        self.projects = Projects::default();
    }

    /// Whether the diagnostics of `file` are up to date.
    pub fn is_analysed(&self, file: &Path) -> bool {
        self.diagnoses.borrow().get(&self.root_of(file)).is_some_and(|diagnosis| !diagnosis.is_stale())
    }

    /// An analysis that is quick to keep up to date, and that knows only diagnostics.
    pub fn diagnosis(&self, file: &Path) -> Ref<'_, Analysis> {
        let root = self.root_of(file);
        let kept = self.diagnoses.borrow_mut().remove(&root);
        let current =
            kept.and_then(|mut kept| kept.update(&self.documents).then_some(kept)).unwrap_or_else(|| {
                let overrides = Overrides::default();
                let files = Files::new(self, std::slice::from_ref(&root), &overrides);
                let analysis =
                    Analysis::new(self, std::slice::from_ref(&root), &files, Reach::Used, Bodies::Deferred);
                Incremental::new(analysis, files.into_sought())
            });
        self.diagnoses.borrow_mut().insert(root.clone(), current);
        Ref::map(self.diagnoses.borrow(), |all| &all[&root].analysis)
    }

    pub fn analysis(&self, file: &Path) -> Rc<Analysis> {
        let root = self.root_of(file);
        let mut analyses = self.analyses.borrow_mut();
        let (analysis, _) = analyses.entry(root).or_insert_with_key(|root| {
            let (overrides, reach) = match self.is_library(root) {
                true => {
                    (Overrides::from_iter([(root.clone(), importer_of_library(root))]), Reach::WholeLibrary)
                }
                false => (Overrides::default(), Reach::Used),
            };
            let files = Files::new(self, std::slice::from_ref(root), &overrides);
            (
                Rc::new(Analysis::new(self, std::slice::from_ref(root), &files, reach, Bodies::WithFile)),
                files.into_sought(),
            )
        });
        Rc::clone(analysis)
    }

    /// A fresh analysis of the modules that `files` belong to, as one program.
    pub fn analyse(&self, files: &[PathBuf], overrides: &Overrides) -> Analysis {
        let mut roots: Vec<PathBuf> = files.iter().map(|file| self.root_of(file)).collect();
        roots.sort();
        roots.dedup();
        Analysis::new(self, &roots, &Files::new(self, &roots, overrides), Reach::Used, Bodies::WithFile)
    }

    /// The editor's, and those of the projects that `roots` belong to.
    pub fn settings_for(&self, roots: &[PathBuf]) -> CppSettings {
        let (mut settings, mut seen) = (self.cpp.clone(), FxHashSet::default());
        let projects = roots.iter().filter_map(|root| self.projects.of(root));
        projects.filter(|it| seen.insert(Rc::as_ptr(it))).for_each(|it| it.0.add_to(&mut settings));
        settings
    }

    pub fn parse(&self, roots: &[PathBuf]) -> Parsed {
        let overrides = Overrides::default();
        let files = Files::new(self, roots, &overrides);
        syntax::parse_program(roots, &files.disk.cpp.include_dirs, &files, Bodies::Deferred).0
    }

    /// The keys of the open files, and of those under the workspace's folders or else beside the open ones.
    pub fn files(&self) -> Vec<PathBuf> {
        let open = self.documents.keys().filter(|file| !self.is_library(file));
        let under = self
            .folders
            .iter()
            .flat_map(|folder| find_sources(std::slice::from_ref(folder)).unwrap_or_default());
        let loose =
            open.clone().filter(|file| !self.folders.iter().any(|folder| file.starts_with(key(folder))));
        let beside = (loose.filter_map(|file| fs::read_dir(file.parent()?).ok()).flatten().flatten())
            .map(|entry| entry.path())
            .filter(|path| is_source(path) && path.is_file());
        let mut files: Vec<PathBuf> =
            under.chain(beside).map(|path| key(&path)).chain(open.cloned()).collect();
        files.sort();
        files.dedup();
        files
    }

    pub fn files_containing(&self, word: &str) -> Vec<PathBuf> {
        let overrides = Overrides::default();
        let loader = Files::new(self, &[], &overrides);
        let contains = |bytes: Vec<u8>| memchr::memmem::find(&bytes, word.as_bytes()).is_some();
        self.files()
            .into_iter()
            .filter(|file| loader.read(file, syntax::MAX_FILE_SIZE).is_ok_and(contains))
            .collect()
    }

    /// An included file is checked as part of its module, since alone it would lack the module's other items.
    fn root_of(&self, file: &Path) -> PathBuf {
        self.includers
            .get_or_init(|| self.find_includers())
            .get(file)
            .map_or(file, PathBuf::as_path)
            .to_owned()
    }

    fn find_includers(&self) -> FxHashMap<PathBuf, PathBuf> {
        let parsed = self.parse(&self.files_containing("#include"));
        let mut modules: Vec<_> =
            parsed.modules.iter().map(|(_, module)| module).filter(|module| !module.built_in).collect();
        // Of a module that includes a file and one that includes them both, the larger is the real one.
        modules.sort_by_key(|module| std::cmp::Reverse(module.items.len()));
        let mut includers = FxHashMap::default();
        for module in modules {
            let own = key(&parsed.sources[module.file].path);
            let files: FxHashSet<_> = module.items.iter().map(|item| item.file).collect();
            for file in files.into_iter().map(|file| &parsed.sources[file]).filter(|file| !file.built_in) {
                includers.entry(key(&file.path)).or_insert_with(|| own.clone());
            }
        }
        includers
    }

    pub fn is_library(&self, file: &Path) -> bool {
        self.library.get().and_then(Option::as_ref).is_some_and(|folder| file.starts_with(key(folder.path())))
    }

    /// The key of a source file, which for the library is that of its copy.
    pub fn key_of_source(&self, file: &File) -> PathBuf {
        if !file.built_in {
            return key(&file.path);
        }
        let folder = self.library.get_or_init(|| TempDir::with_prefix("crow-library-").ok()).as_ref();
        match folder.zip(file.path.file_name()) {
            Some((folder, name)) => key(folder.path()).join(name),
            None => file.path.clone(),
        }
    }

    /// The address of a source file, as the editor knows it. A file of the library is written out for the purpose.
    pub fn uri(&self, key_of_file: &Path, file: &File) -> Option<Url> {
        if let Some(document) = self.documents.get(key_of_file) {
            return Some(document.uri.clone());
        }
        if file.built_in && self.is_library(key_of_file) && !key_of_file.exists() {
            write_read_only(key_of_file, &file.text).ok()?;
        }
        let respelled = self
            .folders
            .iter()
            .find_map(|folder| Some(folder.join(key_of_file.strip_prefix(key(folder)).ok()?)));
        Url::from_file_path(respelled.as_deref().unwrap_or(key_of_file)).ok()
    }

    /// With the buffers' versions if the editor takes them, so that it can refuse an edit that has been overtaken.
    pub fn edit_of(&self, changes: BTreeMap<Url, Vec<TextEdit>>) -> WorkspaceEdit {
        if !self.client.supports(Feature::DocumentChanges) {
            return WorkspaceEdit::new(changes.into_iter().collect());
        }
        let versioned = changes.into_iter().map(|(uri, edits)| {
            let version = self.documents.get(&key_of(&uri)).map(|buffer| buffer.version);
            TextDocumentEdit {
                text_document: OptionalVersionedTextDocumentIdentifier { uri, version },
                edits: edits.into_iter().map(OneOf::Left).collect(),
            }
        });
        WorkspaceEdit {
            document_changes: Some(DocumentChanges::Edits(versioned.collect())),
            ..Default::default()
        }
    }
}

fn write_read_only(path: &Path, text: &str) -> io::Result<()> {
    fs::write(path, text)?;
    let mut permissions = fs::metadata(path)?.permissions();
    permissions.set_readonly(true);
    fs::set_permissions(path, permissions)
}

/// A program that brings in the built-in file of which `copy` is a copy. The prelude's files need no import.
fn importer_of_library(copy: &Path) -> String {
    format!("#include <core/core.cw>\nimport \"std/{}\"", copy.file_stem().unwrap_or_default().display())
}
