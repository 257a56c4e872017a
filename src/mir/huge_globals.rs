//! Moves huge globals out of the executable, in which code can reach only 2 GB of data.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::*;
use crate::syntax::{Module, ModuleId};
use crate::types::{Bits, IntType, Linkage};

/// Other libraries may share the executable, so a program takes only a part of what can be reached.
const MOST_STATIC_BYTES: u64 = 128 << 20;
const SIZE: Ty = TypeDef::int(IntType::Usize);

/// Each becomes a pointer to memory that the initialiser takes. This follows the optimiser, which knows more of a
/// global than of a pointer's target.
pub fn allocate_huge_globals(program: &mut Program) {
    let own = program.globals.iter().filter(|(_, global)| global.linkage == Linkage::Crow);
    let mut sizes: Vec<_> = own.map(|(id, global)| (Reverse(program[global.ty].size), id)).collect();
    let mut total: u64 = sizes.iter().map(|(size, _)| size.0).sum();
    if total <= MOST_STATIC_BYTES {
        return;
    }
    sizes.sort_unstable();
    let still_too_many = |(size, _): &(Reverse<u64>, _)| {
        total -= size.0;
        total + size.0 > MOST_STATIC_BYTES
    };
    let allocated =
        |(size, id): (Reverse<u64>, _)| (id, Provider { name: "crow_allocate_global", args: vec![size.0] });
    move_behind_pointers(
        program,
        &Vec::from_iter(sizes.into_iter().take_while(still_too_many).map(allocated)),
    );
}

/// A call of the runtime that gives the address of a global.
pub(super) struct Provider {
    pub name: &'static str,
    pub args: Vec<u64>,
}

pub(super) fn move_behind_pointers(program: &mut Program, moved: &[(GlobalId, Provider)]) {
    let Some(&(first, _)) = moved.first() else { return };
    let pointers: FxHashMap<GlobalId, Ty> =
        moved.iter().map(|&(id, _)| (id, pointer_to(program, program[id].ty))).collect();

    let root = program[first].module;
    let initialiser = program.initialiser.unwrap_or_else(|| add_function(program, "allocate_globals", root));
    program.initialiser = Some(initialiser);
    let mut body = std::mem::take(&mut program.functions[initialiser].body);
    let later = std::mem::take(&mut body.block);
    for &(id, _) in moved {
        let place = add(&mut body, ExprKind::Global(id), program[id].ty);
        store(program, &mut body, place, &program[id].initial);
    }
    body.block.extend(later);
    program.functions[initialiser].body = body;

    for (_, function) in program.functions.iter_mut() {
        look_through_pointers(&mut function.body, &pointers);
    }
    let allocations: Block = moved
        .iter()
        .map(|(id, provider)| provide(program, initialiser, *id, pointers[id], provider))
        .collect();
    program.functions[initialiser].body.block.splice(..0, allocations);
}

fn pointer_to(program: &mut Program, target: Ty) -> Ty {
    let known = program.types.iter().find(|(_, ty)| matches!(ty.kind, TypeKind::Pointer(it) if it == target));
    let known = known.map(|(id, _)| id);
    known.unwrap_or_else(|| program.types.alloc(TypeDef::pointer(target, program.data_model)))
}

fn add_function(program: &mut Program, name: &str, module: ModuleId) -> FunctionId {
    let function = Function::blank(program.names.intern(name), module, &[], TypeDef::VOID);
    program.functions.alloc(function)
}

fn add(body: &mut Body, kind: ExprKind, ty: Ty) -> ExprId {
    body.exprs.alloc(Expr { kind, ty, site: Site::CALLER })
}

/// Assigns the parts of `value` that are not zero.
fn store(program: &Program, body: &mut Body, place: ExprId, value: &Static) {
    let ty = body[place].ty;
    let kind = match (value, &program[ty].kind) {
        (Static::Zero, _) => return,
        (&Static::Int(bits), &TypeKind::Enum(_, tag, _)) => {
            ExprKind::Convert(add(body, ExprKind::Int(bits), TypeDef::int(tag)), Check::Safe)
        }
        (&Static::Int(bits), _) => ExprKind::Int(bits),
        (&Static::Float(bits), _) => ExprKind::Float(bits),
        (&Static::Function(function), _) => ExprKind::Function(function),
        (Static::Aggregate(parts), whole) => {
            for (index, part) in parts.iter().enumerate() {
                let base = body.duplicate(place);
                let kind = if let TypeKind::Struct(..) = whole {
                    ExprKind::Field { base, index: index as u32 }
                } else {
                    let index = add(body, ExprKind::Int(Bits::from_int(index as i128)), SIZE);
                    ExprKind::Index { base, index, check: Check::Safe }
                };
                let inner = add(body, kind, program.part(ty, index));
                store(program, body, inner, part);
            }
            return;
        }
    };
    let value = add(body, kind, ty);
    body.block.push(body.stmts.make(StmtKind::Assign { place, value }, Site::CALLER));
}

fn look_through_pointers(body: &mut Body, pointers: &FxHashMap<GlobalId, Ty>) {
    for id in (0..body.exprs.len()).map(ExprId::new) {
        if let ExprKind::Global(global) = body[id].kind
            && let Some(&ty) = pointers.get(&global)
        {
            let pointer = body.exprs.alloc(Expr { ty, ..body[id] });
            body.exprs[id].kind = ExprKind::Deref { pointer, check: Check::Safe };
        }
    }
}

/// Makes the global a `pointer`, and gives the statement for the initialiser that sets it.
fn provide(
    program: &mut Program,
    initialiser: FunctionId,
    id: GlobalId,
    pointer: Ty,
    provider: &Provider,
) -> Stmt {
    let global = &mut program.globals[id];
    (global.ty, global.initial) = (pointer, Static::Zero);
    if global.changes == Changes::Never {
        global.changes = Changes::Once;
    }
    let (name, linkage) = (program.names.intern(provider.name), Linkage::Runtime(provider.name.to_owned()));
    let allocator =
        Function::blank(name, Module::PRELUDE, &vec![(SIZE, Passing::Value); provider.args.len()], pointer);
    let callee = program.functions.alloc(Function { linkage, ..allocator });
    let body = &mut program.functions[initialiser].body;
    let args = Vec::from_iter(
        provider.args.iter().map(|&number| add(body, ExprKind::Int(Bits::from_int(number.into())), SIZE)),
    );
    let args = body.operands.add(args);
    let value = add(body, ExprKind::Call { callee, args }, pointer);
    let place = add(body, ExprKind::Global(id), pointer);
    body.stmts.make(StmtKind::Assign { place, value }, Site::CALLER)
}
