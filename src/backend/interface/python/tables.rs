//! The C++ tables that describe the types and exports. `cpp-templates/python/tables.hpp` defines their rows.

use super::duration::may_be_long;
use super::script::doc_text;
use super::{Module, is_close};
use crate::backend::cpp::push_string_literal;
use crate::backend::interface::{
    Case, EnumKind, Export, Handle, HandleKind, Mode, Part, Role, Shape, Slot, Target, TypeRef,
};
use crate::backend::template::fill;
use crate::mir::{Overload, Passing, Program};

const CODE: &str = concat!(
    include_str!("../../../../cpp-templates/python/tables.hpp"),
    include_str!("../../../../cpp-templates/python/loans.hpp"),
    include_str!("../../../../cpp-templates/python/put.hpp"),
    include_str!("../../../../cpp-templates/python/get.hpp"),
    include_str!("../../../../cpp-templates/python/call.hpp"),
    include_str!("../../../../cpp-templates/python/callbacks.hpp"),
    include_str!("../../../../cpp-templates/python/module.hpp"),
);

/// The rows of one array.
struct Table {
    name: &'static str,
    rows: Vec<String>,
}

impl Table {
    fn new(name: &'static str) -> Table {
        Table { name, rows: Vec::new() }
    }

    /// Adds `rows`, and gives the `Run` of them.
    fn run(&mut self, rows: Vec<String>) -> String {
        let run = format!("{{{} + {}, {}}}", self.name, self.rows.len(), rows.len());
        self.rows.extend(rows);
        run
    }

    /// C++ has no empty arrays, so each has a spare row.
    fn text(&self) -> String {
        self.rows.iter().map(|row| format!("  {{{row}}},\n")).collect::<String>() + "  {},\n"
    }
}

struct Tables<'m> {
    module: &'m Module,
    parts: Table,
    cases: Table,
    slots: Table,
    methods: Table,
    symbols: String,
}

impl Module {
    pub fn source(&self, program: &Program, name: &str) -> String {
        let [parts, cases, slots, methods, mut types, mut exports] =
            ["parts", "cases", "slots", "methods", "types", "exports"].map(Table::new);
        let mut tables = Tables { module: self, parts, cases, slots, methods, symbols: String::new() };
        let is_long = may_be_long(program);
        types.run(self.interface.types.iter().map(|(id, _)| tables.type_row(id)).collect());
        exports
            .run((0..self.interface.exports.len()).map(|index| tables.export_row(index, &is_long)).collect());
        let script = Vec::from_iter(self.script().split_inclusive('\n').map(literal)).join("\n  ");
        let holes = [
            ("NAME", name),
            ("FREE", &self.interface.free_symbol),
            ("SYMBOLS", &tables.symbols),
            ("TYPE_COUNT", &types.rows.len().to_string()),
            ("EXPORT_COUNT", &exports.rows.len().to_string()),
            ("PARTS", &tables.parts.text()),
            ("CASES", &tables.cases.text()),
            ("SLOTS", &tables.slots.text()),
            ("METHODS", &tables.methods.text()),
            ("TYPES", &types.text()),
            ("EXPORTS", &exports.text()),
            ("SCRIPT", &script),
        ];
        let mut source = CODE.to_owned();
        fill(&mut source, include_str!("../../../../cpp-templates/python/library.cpp"), &holes);
        source
    }
}

impl Tables<'_> {
    fn type_row(&mut self, id: TypeRef) -> String {
        let (module, crossing) = (self.module, &self.module.interface[id]);
        let class = module.class_name(id);
        let (kind, rest) = match &crossing.shape {
            Shape::Void | Shape::Imported(_) => ("Void", String::new()),
            Shape::Bool => ("Bool", String::new()),
            Shape::Char => ("Char", String::new()),
            Shape::Int(int) if int.is_signed() => ("Signed", String::new()),
            Shape::Int(_) | Shape::Pointer(_) => ("Unsigned", String::new()),
            Shape::Float(_) => ("Float", String::new()),
            Shape::Str => ("Str", String::new()),
            Shape::Array(element, length) => ("Array", format!(", {length}, {}", type_at(*element))),
            Shape::List(element) => ("List", format!(", 0, {}", type_at(*element))),
            Shape::Struct(parts) => {
                ("Struct", self.only_case(Some(class), parts, &module.spelling.members[id.index()]))
            }
            Shape::Tuple(parts) => ("Tuple", self.only_case(None, parts, &[])),
            Shape::Enum(kind, tag, cases) => {
                let rows = cases
                    .iter()
                    .enumerate()
                    .map(|(index, case)| self.case_row(id, *kind, index, case))
                    .collect();
                let name = match kind {
                    EnumKind::Plain => "Plain",
                    EnumKind::Option => "Option",
                    EnumKind::Tagged | EnumKind::Result => "Tagged",
                };
                (name, format!(", {}, nullptr, {}", tag.bits() / 8, self.cases.run(rows)))
            }
            Shape::Handle(handle) => self.handle_columns(id, handle),
        };
        let name = if class.is_empty() { &module.annotation(id) } else { class };
        let assign = export_at(module.interface.helper(id, Role::Assign));
        format!("Kind::{kind}, {}, {}, {assign}{rest}", literal(name), crossing.size)
    }

    fn handle_columns(&mut self, id: TypeRef, handle: &Handle) -> (&'static str, String) {
        let (interface, keep, drop) = (&self.module.interface, &handle.keep_symbol, &handle.drop_symbol);
        self.symbols += &format!("void* {keep}(const void*);\nbool {drop}(void*, char*);\n");
        let [insert, items] = ["insert", "items"].map(|name| export_at(self.module.map_method(id, name)));
        let mut columns = format!(", 0, nullptr, {{}}, {keep}, {drop}, {insert}, {items}");
        if let Some(wrap) = interface.callable(id).map(|callable| &callable.wrap_symbol) {
            self.symbols += &format!(
                "void* {wrap}(void*, bool (*)(void*, uint32_t, char* const*, void*), void (*)(void*));\n"
            );
            let methods = interface.methods(id).into_iter().map(Some).map(export_at).collect();
            columns += &format!(", {wrap}, {}", self.methods.run(methods));
        }
        let kind = match handle.kind {
            HandleKind::Function(_) => "Function",
            HandleKind::Proto(_) => "Proto",
            _ if interface[id].holds.resource => "Resource",
            _ if self.module.dicts.contains(&id) => "Dict",
            _ => "Handle",
        };
        (kind, columns)
    }

    fn only_case(&mut self, path: Option<&str>, parts: &[Part], names: &[String]) -> String {
        let row = format!("{}, 0, 0, 0, {}", optional(path), self.part_rows(parts, names));
        format!(", 0, nullptr, {}", self.cases.run(vec![row]))
    }

    fn case_row(&mut self, id: TypeRef, kind: EnumKind, index: usize, case: &Case) -> String {
        let module = self.module;
        let path = match module.interface[id].definition {
            Some(_) => {
                Some(format!("{}.{}", module.class_name(id), module.spelling.members[id.index()][index]))
            }
            None => module.wrapper(kind, index, case).map(String::from),
        };
        let tag = if kind == EnumKind::Plain { case.tag as u64 } else { index as u64 };
        let (offset, size) = case.boxed.map_or((0, 0), |boxed| (boxed.offset, boxed.content_size));
        let parts = self.part_rows(&case.parts, &module.part_names(id, index, case));
        format!("{}, {tag}u, {offset}, {size}, {parts}", optional(path.as_deref()))
    }

    fn part_rows(&mut self, parts: &[Part], names: &[String]) -> String {
        let row = |(position, part): (usize, &Part)| {
            format!(
                "{}, {}, {}",
                type_at(part.ty),
                part.offset,
                optional(names.get(position).map(String::as_str))
            )
        };
        self.parts.run(parts.iter().enumerate().map(row).collect())
    }

    fn export_row(&mut self, index: usize, is_long: &[bool]) -> String {
        let Module { interface, spelling, .. } = self.module;
        let export = &interface.exports[index];
        self.symbols += &format!("bool {}(char*);\n", export.symbol);
        self.symbols.extend(export.release_symbol.iter().map(|symbol| format!("void {symbol}(char*);\n")));
        let is_visible = self.module.is_visible(index);
        let definition = match is_visible {
            true => format!(
                "{}, CROW_ENTRY({index}), {}",
                literal(&spelling.exports[index]),
                literal(&self.doc(index))
            ),
            false => String::new(),
        };
        let owner =
            optional(is_visible.then(|| export.owner.map_or("", |owner| self.module.class_name(owner))));
        let params =
            export.params.iter().zip(&spelling.params[index]).map(|(slot, name)| self.slot_row(slot, name));
        let params = self.slots.run(params.collect());
        let result = export.result.as_ref().map_or("nullptr".to_owned(), |slot| {
            self.slots.rows.push(self.slot_row(slot, ""));
            format!("slots + {}", self.slots.rows.len() - 1)
        });
        let raises = export
            .result
            .iter()
            .any(|it| matches!(interface[it.ty].shape, Shape::Enum(EnumKind::Result, ..)));
        // A thread that has the library's lock may be waiting for the GIL.
        let may_be_long = export.needs_lock
            || (is_visible && matches!(export.target, Target::Function(id) if is_long[id.index()]));
        let gil = match may_be_long {
            true if export.calls_back || (export.needs_lock && interface.recall_symbol.is_some()) => {
                "AlwaysReleased"
            }
            true => "Released",
            false => "Kept",
        };
        let release_locks = export.outputs().any(|slot| interface[slot.ty].holds.locking_drop);
        let changes = export.params.iter().any(|slot| slot.passing == Passing::Place);
        let (role, release) = (self.role(export), export.release_symbol.as_deref().unwrap_or("nullptr"));
        format!(
            "{{{definition}}}, {owner}, Role::{role}, {}, {release}, {}, {params}, {result}, {raises}, Gil::{gil}, {release_locks}, {}, {changes}",
            export.symbol, export.frame_size, export.calls_back
        )
    }

    fn role(&self, export: &Export) -> &'static str {
        match export.target {
            _ if !export.is_method => "Function",
            Target::Field(_) => "Property",
            _ if export.overload.is_some_and(|overload| overload != Overload::Hash) => "Operator",
            _ if is_close(&self.module.interface, export) => "Close",
            _ => "Method",
        }
    }

    /// Its first lines are the signature, in the form that `inspect` reads.
    fn doc(&self, index: usize) -> String {
        let Module { interface, spelling, .. } = self.module;
        let export = &interface.exports[index];
        let first = if export.is_method { "$self" } else { "$module" };
        let rest =
            spelling.params[index].iter().skip(export.is_method.into()).map(|name| format!(", {name}"));
        let (name, doc) = (&spelling.exports[index], doc_text(&export.label.doc));
        format!("{name}({first}, /{})\n--\n\n{doc}", String::from_iter(rest))
    }

    fn slot_row(&self, slot: &Slot, name: &str) -> String {
        let mode = match slot.mode {
            Mode::In => "In",
            Mode::Take => "Take",
            _ if self.module.is_replaced(slot) => "Replace",
            Mode::InPlace { .. } => "InPlace",
            Mode::Callback if slot.passing == Passing::Place => "Callback",
            Mode::Callback => "In",
            _ => "Update",
        };
        format!("{}, {}, {}, Mode::{mode}, {}", type_at(slot.ty), slot.offset, literal(name), slot.is_address)
    }
}

fn type_at(id: TypeRef) -> String {
    format!("types + {}", id.index())
}

fn export_at(index: Option<usize>) -> String {
    index.map_or("nullptr".to_owned(), |index| format!("exports + {index}"))
}

fn optional(text: Option<&str>) -> String {
    text.map_or("nullptr".to_owned(), literal)
}

fn literal(text: &str) -> String {
    let mut literal = String::new();
    push_string_literal(&mut literal, text.as_bytes());
    literal
}
