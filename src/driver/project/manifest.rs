//! The keys of one `crow.toml`.

use std::ffi::OsString;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Project;
use crate::diagnostic::{Code, Diagnostic, printable};
use crate::driver::Standard;
use crate::driver::includes::{Include, includes};
use crate::source::{File, Span};

const KEYS: &[&str] = &["name", "root", "import_dirs", "dependencies", "cpp"];
const CPP_KEYS: &[&str] = &["sources", "include_dirs", "definitions", "flags", "pkg_config", "std"];

/// Options that a path follows, in the same word or the next.
const PATH_OPTIONS: &[&str] = &["-I", "-L", "-iquote", "-isystem", "-idirafter", "-include", "@"];

type Value<'t> = Spanned<DeValue<'t>>;

#[derive(Default)]
pub struct Manifest {
    /// Without its dependencies.
    pub project: Project,
    /// The folder of each, and where it is named.
    pub dependencies: Vec<(PathBuf, Span)>,
}

struct Reader<'a> {
    file: &'a File,
    folder: &'a Path,
    errors: &'a mut Vec<Diagnostic>,
}

impl Manifest {
    pub fn parse(file: &File, errors: &mut Vec<Diagnostic>) -> Manifest {
        let mut reader = Reader { file, folder: file.path.parent().unwrap_or(Path::new("")), errors };
        let mut manifest = Manifest::default();
        match DeTable::parse(&file.text) {
            Ok(table) => reader.top_level(table.get_ref(), &mut manifest),
            Err(error) => reader.refuse(error.span().unwrap_or_default(), error.message()),
        }
        let project = &mut manifest.project;
        project.folder = reader.folder.to_owned();
        project.cpp.include_dirs.splice(..0, project.root.parent().map(Path::to_owned));
        let sources = std::mem::take(&mut project.sources).into_iter();
        (project.callers, project.sources) =
            sources.partition(|source| includes_root_header(source, project));
        project.files.push(file.path.clone());
        manifest
    }
}

fn includes_root_header(source: &Path, project: &Project) -> bool {
    let header = Path::new(project.root.file_name().unwrap_or_default()).with_extension("hpp");
    let mut folders =
        source.parent().into_iter().chain(project.cpp.include_dirs.iter().map(PathBuf::as_path));
    let is_header = |include: &Include| matches!(include, Include::Quoted(name) | Include::Angled(name) if *name == header);
    source.is_file()
        && !folders.any(|folder| folder.join(&header).exists())
        && includes(&fs::read(source).unwrap_or_default()).iter().any(is_header)
}

impl Reader<'_> {
    fn top_level(&mut self, table: &DeTable, Manifest { project, dependencies }: &mut Manifest) {
        let earlier = self.errors.len();
        for (key, value) in table {
            match &**key.get_ref() {
                "name" => project.name = self.name(value),
                "root" => project.root = self.path(value).unwrap_or_default(),
                "import_dirs" => _ = project.cpp.include_dirs.splice(..0, self.list(value, Self::path)),
                "dependencies" => {
                    *dependencies =
                        self.list(value, |it, value| Some((it.path(value)?, it.span(value.span()))))
                }
                "cpp" => match value.get_ref().as_table() {
                    Some(table) => self.cpp(table, project),
                    None => self.mismatch(value, "a table"),
                },
                other => self.unknown(other, key.span(), KEYS),
            }
        }
        if !table.contains_key("root") && self.errors.len() == earlier {
            let error = self.error(0..0, "the project has no `root`");
            self.errors.push(error.help("name its main file, as in `root = \"src/main.crow\"`"));
        }
    }

    fn cpp(&mut self, table: &DeTable, project: &mut Project) {
        for (key, value) in table {
            match &**key.get_ref() {
                "sources" => project.sources = self.list(value, Self::path),
                "include_dirs" => project.cpp.include_dirs.extend(self.list(value, Self::path)),
                "definitions" => project.cpp.definitions = self.list(value, Self::text),
                "flags" => project.cpp.flags = self.flags(value),
                "pkg_config" => project.cpp.packages = self.list(value, Self::text),
                "std" => project.cpp.standard = self.standard(value),
                other => self.unknown(other, key.span(), CPP_KEYS),
            }
        }
    }

    fn list<T>(&mut self, value: &Value, item: impl Fn(&mut Self, &Value) -> Option<T>) -> Vec<T> {
        let Some(items) = value.get_ref().as_array() else {
            self.mismatch(value, "an array of strings");
            return Vec::new();
        };
        items.iter().filter_map(|value| item(self, value)).collect()
    }

    fn text(&mut self, value: &Value) -> Option<String> {
        match value.get_ref().as_str() {
            None => self.mismatch(value, "a string"),
            Some("") => self.refuse(value.span(), "this string is empty"),
            Some(text) if text.contains('\0') => self.refuse(value.span(), "this string holds a NUL"),
            Some(text) => return Some(text.to_owned()),
        }
        None
    }

    /// The compiler runs in the current folder, which need not be the project's.
    fn flags(&mut self, value: &Value) -> Vec<OsString> {
        let (words, mut wants_path) = (self.list(value, Self::text), false);
        let relocate = |word: &String| {
            let option = PATH_OPTIONS.iter().copied().find(|option| word.starts_with(option));
            let option = std::mem::replace(&mut wants_path, option == Some(word)).then_some("").or(option);
            let path = option
                .filter(|_| !wants_path)
                .map(|option| (option, self.folder.join(&word[option.len()..])));
            match path.filter(|(_, path)| path.exists()) {
                Some((option, path)) => OsString::from_iter([option.as_ref(), path.as_os_str()]),
                None => word.into(),
            }
        };
        words.iter().map(relocate).collect()
    }

    fn standard(&mut self, value: &Value) -> Option<Standard> {
        self.text(value)?.parse().map_err(|why: String| self.refuse(value.span(), &why)).ok()
    }

    fn name(&mut self, value: &Value) -> Option<String> {
        let name = self.text(value)?;
        if Path::new(&name).file_name() != Some(name.as_ref()) {
            self.refuse(value.span(), "a project's name is that of a file, without a folder");
        }
        Some(name)
    }

    fn path(&mut self, value: &Value) -> Option<PathBuf> {
        let path = self.folder.join(self.text(value)?);
        let Err(error) = path.metadata() else { return Some(path) };
        self.refuse(value.span(), &format!("cannot find `{}`: {}", path.display(), error.kind()));
        None
    }

    fn unknown(&mut self, key: &str, at: Range<usize>, known: &[&str]) {
        let help = match CPP_KEYS.contains(&key) {
            true => "it belongs under `[cpp]`".to_owned(),
            false if KEYS.contains(&key) => "it belongs above `[cpp]`".to_owned(),
            false => format!("the keys here are `{}`", known.join("`, `")),
        };
        let mut error = self.error(at.clone(), &format!("unknown key `{key}`")).help(help);
        if !key.is_empty() {
            error = error.did_you_mean(self.span(at), key, known.iter().copied());
        }
        self.errors.push(error);
    }

    fn mismatch(&mut self, value: &Value, expected: &str) {
        self.refuse(
            value.span(),
            &format!("expected {expected}, but this is of type {}", value.get_ref().type_str()),
        );
    }

    fn refuse(&mut self, at: Range<usize>, message: &str) {
        self.errors.push(self.error(at, message));
    }

    fn error(&self, at: Range<usize>, message: &str) -> Diagnostic {
        Diagnostic::new(Code::BadProjectFile, printable(message).to_string()).label(self.span(at), "")
    }

    fn span(&self, range: Range<usize>) -> Span {
        let offset = |at| self.file.start + self.file.text.floor_char_boundary(at) as u32;
        Span::new(offset(range.start), offset(range.end))
    }
}
