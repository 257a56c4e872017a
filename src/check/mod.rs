//! The checker: it fills the semantic register and turns each body into checked code.
//!
//! Items come first ([`items`]), each worked out when something first needs it, so that their order does not matter.
//! They are then frozen, and each body is checked from them alone ([`code`]), on all cores ([`bodies`]). Last come the
//! rules that need to know all calls ([`flow`]). A mistake gives the error type, which fits everywhere and so causes no
//! further errors. This layer must not know about any back end.

mod bodies;
mod checker;
mod code;
mod errors;
mod flow;
mod items;
mod unused;

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;

use self::bodies::Library;
use self::checker::{Access, Checker, Findings, Shared};
use self::code::Constants;
pub use self::items::{ATTRIBUTES, derive_model};
use crate::diagnostic::{Diagnostic, Suggestions};
use crate::expand::{Budget, Macros, macro_register};
use crate::symbols::{NodeId, Resolution, SymbolId, SymbolRegister, SymbolTable, SymbolTableFactory};
use crate::syntax::{ErrorSpans, Parsed};
use crate::types::imported::Imports;
use crate::types::{Checked, DataModel};

/// Which bodies of the library to check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Used,
    WholeLibrary,
}

/// What has been found wrong, body by body, and what it takes to check one of them again.
pub struct Report {
    items: Items,
    library: Library,
    of_items: Findings,
    /// Most bodies have no entry.
    of_bodies: BTreeMap<SymbolId, Findings>,
    flow: flow::Report,
    usage: unused::Usage,
}

/// What checking a body needs to know of the items, beside the model.
struct Items {
    macros: Macros,
    constants: Constants,
    /// What some body uses of the library.
    wanted: SymbolRegister<AtomicBool>,
}

pub fn check(
    parsed: &Parsed,
    nodes: SymbolTable<NodeId>,
    resolution: Resolution,
    imports: Imports,
    reach: Reach,
    data_model: DataModel,
) -> (Checked, Report) {
    let factory = SymbolTableFactory::new(&nodes);
    let (macros, wanted) =
        (macro_register(&nodes, parsed), factory.derive(|_, _| AtomicBool::new(false)).register);
    let mut items = Items { macros, constants: Constants::default(), wanted };
    let mut model = derive_model(parsed, &nodes, &resolution.meanings, imports, data_model);

    let (budget, suggestions) = (&Budget::new(parsed), &Suggestions::default());
    let shared =
        Shared { parsed, nodes: &nodes, resolution: &resolution, items: &items, budget, suggestions };
    let mut checker = Checker::new(shared, Access::Open(&mut model), None);
    checker.declare_types();
    checker.declare_functions();
    checker.declare_values();
    checker.check_item_rules();
    let (main, docs) = (checker.find_main(), checker.collect_docs());
    let Checker { constants, found: of_items, declaring, .. } = checker;
    items.constants = constants;

    let (bodies, libraries) = (factory.derive(|_, _| None).register, declaring.libraries);
    let (members, missing_members, initialisers, instances) = Default::default();
    let mut checked = Checked {
        model,
        nodes,
        resolution,
        members,
        missing_members,
        bodies,
        initialisers,
        instances,
        main,
        docs,
        libraries,
        packages: declaring.packages,
    };
    let (library, of_bodies, flow) = Default::default();
    let usage = unused::Usage::new(parsed, &checked);
    let mut report = Report { items, library, of_items, of_bodies, flow, usage };
    report.check_all_bodies(parsed, &mut checked, reach);
    report.flow.check_all(parsed, &mut checked);
    (checked, report)
}

impl Report {
    /// Takes account of a new text for the deferred body of `function`. Nothing else may have changed.
    pub fn check_again(&mut self, parsed: &Parsed, checked: &mut Checked, function: SymbolId) {
        let before = checked.bodies[function].take().map(|body| body.summary).unwrap_or_default();
        self.of_bodies.remove(&function);
        let owners = self.check_bodies(parsed, checked, vec![function]);
        self.flow.check_again(parsed, checked, &owners, &before);
    }

    /// About what is never used. These hold only for a program without errors, where no part is missing.
    pub fn unused(&self, parsed: &Parsed, checked: &Checked) -> Vec<Diagnostic> {
        [self.usage.warnings(parsed, checked), self.flow.lost_writes(parsed, checked)].concat()
    }

    /// Those of the checker, and the `earlier` ones, less what only follows from a syntax error.
    pub fn diagnostics(&self, parsed: &Parsed, checked: &Checked, earlier: &[Diagnostic]) -> Vec<Diagnostic> {
        let all = || [&self.of_items].into_iter().chain(self.of_bodies.values());
        let damage =
            ErrorSpans::new(all().flat_map(|found| &found.damaged).chain(&parsed.damaged).copied().collect());
        let mut found =
            Vec::from_iter(earlier.iter().chain(all().flat_map(|found| &found.diagnostics)).cloned());
        self.flow.add_diagnostics(parsed, checked, all().flat_map(|found| &found.conformances), &mut found);
        found.retain(|diagnostic| !damage.explains(diagnostic));
        all().flat_map(|found| &found.syntax).cloned().chain(found).collect()
    }
}
