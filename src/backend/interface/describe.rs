//! Finds a program's exports and lays out the frame of each.

use rustc_hash::FxHashMap;

use super::crossing::{Describer, code_slots, is_callable, is_function, is_handle, is_private};
use super::obstacle::Obstacle;
use super::{
    Constant, Documented, Export, FAILURE_SIZE, Interface, Literal, Mode, Role, Shape, Slot, Target, TypeRef,
};
use crate::diagnostic::Diagnostic;
use crate::mir::{
    ExprKind, Field, Function, FunctionId, GlobalUse, Local, LocalId, Overload, Passing, Program, StmtKind,
    Ty, TypeDef, TypeKind,
};
use crate::syntax::ModuleId;
use crate::types::IntType;

/// Describes what `program` exports, with a warning for each export that cannot cross. `name` must be the one that
/// the program is translated with.
pub fn describe(program: &Program, name: &str) -> (Interface, Vec<Diagnostic>) {
    let (mut describer, mut warnings) = (Describer::new(program, name), Vec::new());
    for (id, _) in program.modules.iter().filter(|(_, module)| module.is_root) {
        describer.module(id);
    }
    let mut declared = FxHashMap::default();
    for &ty in &program.exported_types {
        let (TypeKind::Struct(name, _) | TypeKind::Enum(name, ..)) = &program[ty].kind else { continue };
        declared.extend(name.symbol.map(|symbol| (symbol, ty)));
        if describer.holds(ty).code {
            warnings.extend(name.symbol.map(|symbol| Obstacle::CodeInType.warning(program, symbol)));
        } else {
            describer.crossing(ty, name.module);
            if describer.holds(ty).cpp_only {
                describer
                    .interface
                    .cpp_only
                    .extend(name.symbol.map(|it| Obstacle::CppOnly.warning(program, it)));
            }
            let unreadable = public_fields(program, ty).filter(|(_, field)| program[field.ty].is_resource);
            warnings.extend(
                unreadable.filter_map(|(_, field)| Some(Obstacle::Uncopied.warning(program, field.symbol?))),
            );
        }
    }
    for (_, global) in program.globals.iter().filter(|(_, it)| it.exported && program[it.ty].is_resource) {
        warnings.extend(global.symbol.map(|symbol| Obstacle::Uncopied.warning(program, symbol)));
    }
    // These are wanted only if their type turns out to cross.
    let mut members: FxHashMap<Ty, Vec<FunctionId>> = FxHashMap::default();
    for (id, function) in program.functions.iter().filter(|(_, function)| function.exported) {
        let is_implied = match function.overload {
            Some(Overload::RunTest) => false,
            Some(overload @ Overload::Operator(_)) => overload.compares(),
            overload => overload.is_some() || function.receiver.is_some_and(|ty| is_callable(program, ty)),
        };
        if program[function.module].built_in || is_implied {
            let owner =
                function.receiver.or((function.overload == Some(Overload::Zero)).then_some(function.result));
            owner.into_iter().for_each(|ty| members.entry(ty).or_default().push(id));
            continue;
        }
        let tree = &program.nodes.tree;
        let owner =
            function.receiver.or_else(|| declared.get(&tree[tree[function.symbol?].scope].owner?).copied());
        match describer.obstacle(function) {
            // The warning about a type stands for its functions too.
            _ if owner.is_some_and(|ty| describer.holds(ty).code) => {}
            Some(obstacle) => {
                warnings.extend(function.symbol.map(|symbol| obstacle.warning(program, symbol)))
            }
            None => describer.function(id, owner, function.module),
        }
    }
    for test in program.tests.iter().map(|&test| &program[test]) {
        let module = describer.module(test.module);
        describer.interface.tests.push((module, program[test.name].to_owned()));
    }
    describer.add_members(&members);
    describer.add_callback_helpers();
    describer.interface.seal();
    (describer.interface, warnings)
}

/// The public fields of a handle, with their positions.
fn public_fields(program: &Program, ty: Ty) -> impl Iterator<Item = (usize, &Field)> {
    let fields = match &program[ty].kind {
        TypeKind::Struct(_, fields) if is_handle(program, ty) => &fields[..],
        _ => &[],
    };
    fields.iter().enumerate().filter(|(_, field)| field.symbol.is_some() && !is_private(program, field))
}

struct Param<'p> {
    name: &'p str,
    ty: Ty,
    passing: Passing,
    /// Without one, the type and the passing decide.
    mode: Option<Mode>,
    is_address: bool,
}

impl<'p> Param<'p> {
    fn new(name: &'p str, ty: Ty, passing: Passing) -> Self {
        Param { name, ty, passing, mode: None, is_address: false }
    }
}

impl Describer<'_> {
    /// Gives each type its `members`, and a handle a method for each public field. These may mention further types.
    fn add_members(&mut self, members: &FxHashMap<Ty, Vec<FunctionId>>) {
        let program = self.program;
        let mut next = 0;
        while next < self.interface.types.len() {
            let crossing = &self.interface[TypeRef::new(next)];
            next += 1;
            let function_module = is_function(program, crossing.ty).then_some(0);
            let Some(module) = crossing
                .definition
                .as_ref()
                .map(|it| it.1)
                .or(function_module)
                .filter(|_| crossing.borrowed.is_none())
            else {
                continue;
            };
            let (ty, user) = (crossing.ty, self.modules[module]);
            for &id in members.get(&ty).into_iter().flatten() {
                if self.obstacle(&program[id]).is_none() {
                    self.function(id, Some(ty), user);
                }
            }
            for (index, field) in public_fields(program, ty) {
                if !self.holds(field.ty).code && !program[field.ty].is_resource {
                    let (label, params) =
                        (self.label(field.name, field.symbol), [Param::new("self", ty, Passing::Lent)]);
                    let export = self.export(label, user, Target::Field(index), &params, field.ty);
                    self.interface.add(Export { owner: self.find(ty), is_method: true, ..export });
                }
            }
        }
    }

    /// Lets a host give Crow what its callbacks return or change.
    fn add_callback_helpers(&mut self) {
        let interface = &self.interface;
        let callables =
            interface.types.iter().map(|(id, _)| id).filter(|&id| interface.callable(id).is_some());
        let callables = Vec::from_iter(callables);
        let methods = Vec::from_iter(callables.iter().flat_map(|&id| interface.methods(id)));
        let callbacks = || methods.iter().map(|&index| &interface.exports[index]);
        let gives_handles =
            callbacks().flat_map(|it| &it.params[1..]).any(|slot| interface[slot.ty].holds.handle);
        let assigned = callbacks().flat_map(|method| interface.callback_outputs(method));
        let assigned =
            Vec::from_iter(assigned.map(|(_, slot)| slot.ty).filter(|&ty| interface[ty].holds.special));
        for id in assigned {
            if self.interface.helper(id, Role::Assign).is_none() {
                let (address, value) = (TypeDef::int(IntType::Usize), self.interface[id].ty);
                let params = [("address", address), ("value", value)]
                    .map(|(name, ty)| Param::new(name, ty, Passing::Value));
                let label = Documented { name: "assign".to_owned(), doc: String::new() };
                let export = self.export(label, self.modules[0], Target::Assign, &params, TypeDef::VOID);
                let (owner, role) = (Some(id), Some(Role::Assign));
                self.interface.add(Export { owner, role, may_keep: true, needs_lock: false, ..export });
            }
        }
        let Interface { exports, recall_symbol, prefix, .. } = &mut self.interface;
        *recall_symbol = (!callables.is_empty()).then(|| format!("{prefix}_Recall"));
        for export in exports {
            export.calls_back &= !callables.is_empty();
            // A callback may keep a handle, and with it whatever Crow has put inside.
            export.may_keep |= export.calls_back && gives_handles;
        }
    }

    /// How a parameter crosses, where that depends on what the function does with it.
    fn mode_by_fate(&mut self, function: FunctionId, position: usize) -> Option<Mode> {
        let program = self.program;
        let (ty, passing) = program[function].param_types().nth(position)?;
        let is_place = passing == Passing::Place;
        match program[ty].kind {
            TypeKind::List(element) if is_place && !self.holds(element).special => {
                let escape = self.escapes.of_list(function, position);
                (!escape.is_replaced).then_some(Mode::InPlace { may_be_kept: escape.is_kept })
            }
            _ if is_callable(program, ty) && !(is_place && is_function(program, ty)) => {
                let escape = self.escapes.of_callable(function, position);
                (!(escape.is_kept || (is_place && escape.is_replaced))).then_some(Mode::Callback)
            }
            _ => None,
        }
    }

    fn function(&mut self, id: FunctionId, owner: Option<Ty>, module: ModuleId) {
        let (program, function) = (self.program, &self.program[id]);
        let symbol = function.symbol.map(|symbol| &program.nodes.tree[symbol]);
        let mut label = self.label(symbol.map_or(function.name, |symbol| symbol.name), function.symbol);
        if let Some(overload) = function.overload {
            overload.word().clone_into(&mut label.name);
        }
        let callable = owner.filter(|&ty| is_callable(program, ty) && function.overload.is_none());
        if let Some(ty) = callable {
            let position = self.find(ty).map_or(0, |id| self.interface[id].exports.len());
            program[code_slots(program, ty)[position].name].clone_into(&mut label.name);
        }
        let role = match function.overload {
            Some(Overload::Text) => Some(Role::Text),
            Some(Overload::Zero) => Some(Role::Zero),
            Some(Overload::RunTest) => Some(Role::RunTest),
            _ => callable.filter(|&ty| is_function(program, ty)).map(|_| Role::Call),
        };
        // What opens no scope is not a function of the source, but reads a constant or a global.
        if let Some(value) =
            literal_of(program, function).filter(|_| symbol.is_some_and(|s| s.members.is_none()))
        {
            let (ty, module) = (self.crossing(function.result, module), self.module(module));
            return self.interface.constants.push(Constant { label, module, ty, value });
        }
        // A host's language fixes the signatures of these.
        let is_fixed = callable.is_some() || function.overload.is_some();
        let param = |(position, param): (usize, LocalId)| {
            let Local { name, ty, passing, .. } = function.body[param];
            let mode = if is_fixed { None } else { self.mode_by_fate(id, position) };
            Param {
                mode,
                is_address: position == 0 && role == Some(Role::Call),
                ..Param::new(&program[name], ty, passing)
            }
        };
        let params = Vec::from_iter(function.params().enumerate().map(param));
        let export = self.export(label, module, Target::Function(id), &params, function.result);
        let owner = owner.and_then(|ty| self.find(ty));
        if self.interface.is_cpp_only(&export) && owner.is_none_or(|ty| !self.interface[ty].holds.cpp_only) {
            let written = function.symbol.filter(|_| !program[function.module].built_in);
            self.interface.cpp_only.extend(written.map(|symbol| Obstacle::CppOnly.warning(program, symbol)));
        }
        self.interface.add(Export {
            owner,
            role,
            is_method: owner.is_some() && function.receiver.is_some(),
            overload: function.overload.filter(|_| role.is_none()),
            needs_lock: export.needs_lock || function.global_use != GlobalUse::None,
            may_keep: export.may_keep || function.global_use == GlobalUse::Storage,
            ..export
        });
    }

    fn export(
        &mut self,
        label: Documented,
        user: ModuleId,
        target: Target,
        params: &[Param],
        result: Ty,
    ) -> Export {
        let program = self.program;
        let mut frame_size = FAILURE_SIZE;
        let mut slot = |&Param { name, ty, passing, mode, is_address }: &Param, is_result: bool| {
            let ty = self.crossing(ty, user);
            let crossing = &self.interface[ty];
            let is_handle = matches!(crossing.shape, Shape::Handle(_)) && !crossing.holds.function;
            let mode = mode.unwrap_or(match passing {
                Passing::Place
                    if crossing.holds.special && !is_handle && !self.interface.is_cpp_object(ty) =>
                {
                    Mode::InOut
                }
                Passing::Place => Mode::Direct,
                Passing::Value if crossing.holds.resource => Mode::Take,
                _ => Mode::In,
            });
            let offset = frame_size;
            let is_address = is_address
                || matches!(mode, Mode::Direct | Mode::Callback)
                || (is_handle && crossing.holds.resource && !is_result);
            frame_size += if is_address { 8 } else { crossing.size.next_multiple_of(8) };
            Slot { name: name.to_owned(), ty, offset, passing, mode, is_address }
        };
        let params: Vec<Slot> = params.iter().map(|param| slot(param, false)).collect();
        let result = (!matches!(program[result].kind, TypeKind::Void))
            .then(|| slot(&Param::new("", result, Passing::Value), true));
        let changed = params.iter().filter(|slot| slot.mode == Mode::Take || slot.passing == Passing::Place);
        let may_keep = changed.chain(&result).any(|slot| self.interface[slot.ty].holds.handle);
        let mut moved = params.iter().chain(&result).filter(|slot| slot.mode == Mode::Take);
        let needs_lock = moved.any(|slot| self.interface[slot.ty].holds.locking_drop);
        let calls_back = params.iter().any(|slot| self.interface[slot.ty].holds.callable);
        let module = self.module(user);
        let symbol = self.symbol(module, &label.name);
        let mut export = Export {
            label,
            module,
            owner: None,
            is_method: false,
            overload: None,
            role: None,
            target,
            params,
            result,
            frame_size,
            symbol,
            release_symbol: None,
            needs_lock,
            may_keep,
            calls_back,
        };
        let owns = export.outputs().any(|slot| program[self.interface[slot.ty].ty].owns);
        export.release_symbol = owns.then(|| format!("{}_Release", export.symbol));
        export
    }
}

/// The number, `bool`, `char` or text that a function does nothing but return.
fn literal_of(program: &Program, function: &Function) -> Option<Literal> {
    let [statement] = &function.body.block[..] else { return None };
    let StmtKind::Return(Some(value)) = statement.kind else { return None };
    match (function.body[value].kind, &program[function.result].kind) {
        (ExprKind::Int(bits), TypeKind::Int(int)) => Some(Literal::Int(bits.int(*int))),
        (ExprKind::Int(bits), TypeKind::Bool | TypeKind::Char) => Some(Literal::Int(bits.int(IntType::U8))),
        (ExprKind::Float(bits), _) => Some(Literal::Float(bits.float())),
        (ExprKind::Str(text), TypeKind::Str) => {
            String::from_utf8(program[text].clone()).ok().map(Literal::Str)
        }
        _ => None,
    }
}
