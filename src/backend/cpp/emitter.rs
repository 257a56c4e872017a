//! The state of one thread that writes C++, and the small steps from which all text is made.

use std::fmt;
use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Options;
use super::function::Frame;
use super::names::{Item, ItemNames};
use super::plan::Plan;
use crate::backend::identifier::{Identifiers, legal_in_cpp};
use crate::backend::sites::Sites;
use crate::mir::{Body, FunctionId, GlobalId, Program, Site, SiteKind, Ty};
use crate::source::{FileId, Name};
use crate::syntax::ModuleId;
use crate::types::Linkage;

/// A list that passes this column goes on in the next line.
const WIDTH: usize = 90;

static NO_BODY: LazyLock<Body> = LazyLock::new(Body::default);

pub struct Emitter<'p> {
    pub program: &'p Program,
    pub options: &'p Options,
    pub plan: &'p Plan<'p>,
    pub names: &'p ItemNames,
    pub identifiers: Identifiers<'p>,
    pub out: String,
    /// The names of the runtime that have been written.
    pub uses: FxHashSet<&'p str>,
    /// The items that have been named, if the program is split.
    pub needs: Vec<Item>,
    pub body: &'p Body,
    pub frame: Frame,
    pub depth: usize,
    /// The constant lists that must be defined before the current function, and how many it has had.
    pub tables: (String, usize),
    /// The variant that each tag stands for, of the enums that this has been asked of.
    pub variants: FxHashMap<Ty, FxHashMap<i128, usize>>,
    /// What a debugger should show for the lines being written.
    pub shown_site: Option<Site>,
    namespace: Option<ModuleId>,
    pub sites: Sites<'p>,
    /// The files that `AT` and `#line` stand for.
    site_file: Option<FileId>,
    line_file: Option<FileId>,
    line_start: usize,
}

impl<'p> Emitter<'p> {
    pub fn new(program: &'p Program, plan: &'p Plan) -> Self {
        Emitter {
            program,
            options: plan.options,
            plan,
            names: &plan.names,
            identifiers: Identifiers::new(&program.names, legal_in_cpp),
            out: String::new(),
            uses: FxHashSet::default(),
            needs: Vec::new(),
            body: &NO_BODY,
            frame: Frame::default(),
            depth: 0,
            tables: Default::default(),
            variants: FxHashMap::default(),
            shown_site: None,
            namespace: None,
            sites: Sites::new(program),
            site_file: None,
            line_file: None,
            line_start: 0,
        }
    }

    /// Gives the text so far, with its namespace closed. What is written next does not depend on it.
    pub fn take_text(&mut self) -> String {
        self.enter(None);
        let text = self.out.clone();
        self.forget_text();
        text
    }

    /// Goes on as at the start of a file.
    pub fn forget_text(&mut self) {
        self.restart();
        (self.namespace, self.site_file) = (None, None);
    }

    /// Forgets the text so far, but not where in the file it has led.
    pub fn restart(&mut self) {
        self.out.clear();
        self.line_start = 0;
    }

    /// The text that `write` gives, kept out of the file.
    pub fn capture(&mut self, write: impl FnOnce(&mut Self)) -> String {
        let outer = (
            std::mem::replace(&mut self.out, String::with_capacity(WIDTH)),
            std::mem::take(&mut self.line_start),
        );
        write(self);
        self.line_start = outer.1;
        std::mem::replace(&mut self.out, outer.0)
    }

    pub fn is_library(&self) -> bool {
        self.program.main.is_none()
    }

    #[inline]
    pub fn put(&mut self, text: &str) {
        self.out.push_str(text);
    }

    #[inline]
    pub fn number(&mut self, value: impl itoa::Integer) {
        self.out.push_str(itoa::Buffer::new().format(value));
    }

    #[inline]
    pub fn name(&mut self, name: Name) {
        self.identifiers.push_to(&mut self.out, name);
    }

    /// Writes formatted text, which spares `format!` its string.
    pub fn write_fmt(&mut self, text: fmt::Arguments) {
        fmt::Write::write_fmt(&mut self.out, text).expect("a string takes any text");
    }

    /// Starts a line with formatted text.
    pub fn line_fmt(&mut self, text: fmt::Arguments) {
        self.line("");
        self.write_fmt(text);
    }

    /// Starts a line with several texts.
    pub fn line_of(&mut self, texts: &[&str]) {
        self.line("");
        self.out.extend(texts.iter().copied());
    }

    /// Starts a line with `text`.
    #[inline]
    pub fn line(&mut self, text: &str) {
        if let Some(site) = self.shown_site {
            self.line_directive(site);
        }
        self.line_start = self.out.len();
        const INDENTED: &str = "\n                                                                ";
        self.out.push_str(&INDENTED[..INDENTED.len().min(1 + 2 * self.depth)]);
        self.out.push_str(text);
    }

    pub fn blank_line(&mut self) {
        if !self.out.ends_with('\n') {
            self.put("\n");
        }
    }

    /// Writes ` {`, then what `inside` gives one level in, then `}` on a line of its own.
    #[inline]
    pub fn braces(&mut self, inside: impl FnOnce(&mut Self)) {
        self.put(if self.out.ends_with([' ', '\n']) { "{" } else { " {" });
        let start = self.out.len();
        self.depth += 1;
        inside(self);
        self.depth -= 1;
        if self.out.len() == start { self.put("}") } else { self.line("}") }
    }

    #[inline]
    pub fn commas<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            if index != 0 {
                self.put(",");
                self.space();
            }
            write(self, item);
        }
    }

    /// A space, or the end of a line that has grown long.
    pub fn space(&mut self) {
        if self.is_line_long() { self.line("    ") } else { self.put(" ") }
    }

    pub fn is_line_long(&self) -> bool {
        self.out.len() > self.line_start + WIDTH
    }

    /// Something of the runtime's `namespace crow`.
    #[inline]
    pub fn runtime(&mut self, name: &'p str) {
        self.put("crow::");
        self.mention(name);
    }

    /// A method of the runtime, or a function of its core.
    #[inline]
    pub fn mention(&mut self, name: &'p str) {
        self.uses.insert(name);
        self.put(name);
    }

    /// Goes on in the namespace of `module`, or outside all of them.
    pub fn enter(&mut self, module: Option<ModuleId>) {
        if self.namespace == module {
            return;
        }
        if let Some(open) = std::mem::replace(&mut self.namespace, module) {
            self.blank_line();
            self.line("}  // namespace ");
            self.name(self.names.modules[open.index()]);
        }
        if let Some(module) = module {
            self.blank_line();
            self.line("namespace ");
            self.name(self.names.modules[module.index()]);
            self.put(" {\n");
        }
    }

    #[inline]
    pub fn item(&mut self, module: ModuleId, name: Name, is_ambiguous: bool) {
        if self.namespace != Some(module) || is_ambiguous || self.identifiers.hides(name) {
            self.name(self.names.modules[module.index()]);
            self.put("::");
        }
        self.name(name);
    }

    pub fn function_name(&mut self, id: FunctionId) {
        let function = &self.program[id];
        if let Linkage::Runtime(name) = &function.linkage {
            return self.mention(name);
        }
        self.need(Item::Function(id));
        self.item(
            self.names.homes[id.index()],
            self.names.functions[id.index()],
            self.names.ambiguous[id.index()],
        );
    }

    pub fn global(&mut self, id: GlobalId) {
        let global = &self.program[id];
        self.need(Item::Global(id));
        self.item(global.module, self.names.globals[id.index()], false);
        if self.program[global.ty].owns {
            self.put(".value");
        }
    }

    pub fn need(&mut self, item: Item) {
        if self.plan.is_split {
            self.needs.push(item);
        }
    }

    /// Makes `AT` stand for the file of `site`, unless that is the library's.
    pub fn use_file_of(&mut self, site: Site) {
        let Some(file) = self.sites.outermost(site).map(|position| position.file) else { return };
        if self.site_file != Some(file) && !self.program.sources[file].built_in {
            self.site_file = Some(file);
            self.line("#undef CROW_FILE");
            self.line("#define CROW_FILE ");
            self.path(file);
            self.put("\n");
        }
    }

    /// The last argument of a call that may panic, and the call's end.
    #[inline]
    pub fn last_site(&mut self, site: Site) {
        self.put(", ");
        self.site(site);
        self.put(")");
    }

    pub fn site(&mut self, site: Site) {
        if let SiteKind::Offset(offset) = site.kind() {
            let position = self.sites.position(offset);
            if self.site_file == Some(position.file) {
                self.put("AT(");
                self.number(position.line);
                self.put(", ");
                self.number(position.column);
                return self.put(")");
            }
        }
        match self.sites.text(site) {
            Some(text) => self.string_literal(text.as_bytes()),
            None if self.frame.takes_site => self.put("crow_caller"),
            None => self.put("nullptr"),
        }
    }

    /// Every line gets one, since a statement may take several and a brace may run destructors.
    fn line_directive(&mut self, site: Site) {
        let Some(position) = self.sites.outermost(site) else { return };
        self.put("\n#line ");
        self.number(position.line);
        if self.line_file.replace(position.file) != Some(position.file) {
            self.put(" ");
            self.path(position.file);
        }
    }

    /// Starts the directives of a function, which depend on nothing above it.
    pub fn begin_line_directives(&mut self, site: Site) {
        (self.shown_site, self.line_file) = (self.options.line_directives.then_some(site), None);
    }

    /// Keeps a debugger from taking what follows for more lines of the last Crow file.
    pub fn end_line_directives(&mut self) {
        if self.options.line_directives {
            self.line("#line 1 \"<generated>\"");
        }
    }

    fn path(&mut self, file: FileId) {
        self.string_literal(self.program.sources[file].path.to_string_lossy().as_bytes());
    }
}
