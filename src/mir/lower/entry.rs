//! Where a program starts.

use super::effects::Effects;
use super::format::Text;
use super::nodes::INT;
use super::numbering::Roots;
use super::{Builder, Goal, Lowering};
use crate::mir::{Function, FunctionId, Overload, Sink, Site, StmtKind, Switch};
use crate::source::Run;
use crate::symbols::SymbolId;
use crate::syntax::Module;
use crate::syntax::ast::FormatSpec;
use crate::types::{Instance, Linkage, SymbolKind, Types};

impl Builder<'_> {
    /// Whether this function is what the program runs.
    pub(super) fn is_main(&self, symbol: SymbolId) -> bool {
        self.goal == Goal::Program && self.main == Some(symbol)
    }

    pub(super) fn choose_main(&self, items: &[SymbolId], initialisers: &[SymbolId], roots: &mut Roots) {
        let without_value = items.iter().filter(|symbol| !self.values.contains_key(symbol));
        let is_dropped = |&symbol: &SymbolId| {
            let data = &self.model.symbols[symbol];
            data.kind == SymbolKind::Global && self.model.is_resource(data.ty) && !self.is_borrowed(symbol)
        };
        let dropped = Vec::from_iter(without_value.chain(initialisers).copied().filter(is_dropped));
        let run_test = |overload| {
            self.entry_point("run_test", overload, &dropped, |lowering| {
                lowering.run_chosen_test(&roots.tests)
            })
        };
        if self.goal == Goal::Library && !roots.tests.is_empty() {
            roots.exported.push(run_test(Some(Overload::RunTest)));
        }
        roots.main = match (self.goal, self.main) {
            (Goal::Tests, _) => Some(run_test(None)),
            (Goal::Program, Some(symbol)) => {
                let main = self.function(Instance { symbol, args: Types::NONE });
                let gives_status = self.program[main].result == INT;
                Some(if gives_status && dropped.is_empty() {
                    main
                } else {
                    self.entry_point("run_main", None, &dropped, |lowering| lowering.run(main))
                })
            }
            _ => None,
        };
    }

    /// The `globals` are dropped when it returns, last first.
    fn entry_point(
        &self,
        name: &str,
        overload: Option<Overload>,
        globals: &[SymbolId],
        write: impl FnOnce(&mut Lowering),
    ) -> FunctionId {
        let module = self.root_module();
        let site = Site::offset(self.program.sources[self.program[module].file].start);
        let function = Function { site, overload, ..self.blank(name, module, &[], INT) };
        let function = self.program.add_function(function);
        self.define(&mut Vec::new(), function, |lowering| {
            for &global in globals {
                let place = lowering.global(global);
                lowering.drop_at_end(place);
            }
            write(lowering)
        });
        function
    }
}

impl Lowering<'_, '_> {
    /// Calls a `main` or a test, and returns the exit status.
    fn run(&mut self, function: FunctionId) {
        let floor = self.scopes.len();
        self.site = self.builder.program[function].site;
        let call = self.call_function(function, Run::EMPTY, Effects::CALL);
        let symbol = self.builder.program[function].symbol.expect("the user has written it");
        match self.model.args_of(self.model.signature(symbol).result, self.model.library.result) {
            Some(args) => {
                let result = self.variable("result", call);
                if self.builder.program[self.ty(call)].is_resource {
                    let place = self.local(result);
                    self.drop_at_end(place);
                }
                let [tested, whole] = [(); 2].map(|()| self.local(result));
                let failed = self.is_variant(tested, 1);
                self.when(failed, |this| {
                    let (mut text, error) = (Text::to(Sink::Errors), this.carried(whole, 1, 0));
                    text.add(b"error: ");
                    this.put(&mut text, error, args[1], FormatSpec::default(), false);
                    text.add(b"\n");
                    this.flush(&mut text);
                    this.return_int(1);
                });
            }
            None if self.ty(call) == INT => return self.give(call),
            None => self.discard(call),
        }
        self.return_int(0);
        self.scopes.truncate(floor);
    }

    pub(super) fn return_int(&mut self, value: i128) {
        let value = self.int(value, self.result());
        self.return_value(Some(value));
    }

    fn run_chosen_test(&mut self, tests: &[FunctionId]) {
        const CHOOSER: &str = "crow_test_number";
        let chooser = self.builder.blank(CHOOSER, Module::PRELUDE, &[], INT);
        let chooser = Function { linkage: Linkage::Runtime(CHOOSER.to_owned()), ..chooser };
        let chooser = self.builder.program.add_function(chooser);
        let value = self.call_function(chooser, Run::EMPTY, Effects::CALL);
        let tests = (0..).zip(tests.iter().copied());
        let cases = tests.map(|(number, test)| (vec![number], self.block(|this| this.run(test)))).collect();
        let otherwise = self.block(|this| this.return_int(2));
        self.emit(StmtKind::Switch(Box::new(Switch { value, cases, otherwise })));
    }
}
