//! Spells out what C++ does with constructors and destructors, for a back end that has neither.
//!
//! The pass adds no kind of node. It takes away all that was implicit, and leaves these rules:
//!
//! - Nothing is dropped by itself: not a local, not a borrowed value, not what an assignment overwrites.
//! - Any place may stand for its bytes.
//! - The only things that own storage and are copied by `Copy` are lists, strings and boxes.
//! - `Eval(Move(place))` gives up the share of a list, string or box. The place is not used again.
//!
//! Everything else is a call of a function that is generated for the type.

mod editor;
mod exits;
mod glue;
mod statement;
mod temporaries;

use rustc_hash::FxHashMap;

use super::{Body, ExprKind, FunctionId, Program, Ty, TypeDef, TypeKind};
use glue::{Glue, Job};

/// How the runtime copies and drops many values of one type.
#[derive(Clone, Copy, Debug)]
pub struct Handlers {
    /// `(to: *T, from: *T, count: isize)`
    pub copy: FunctionId,
    /// `(first: *T, count: isize)`
    pub drop: FunctionId,
}

/// Gives the handlers of each type that owns storage and is itself kept in a list, array or box.
pub fn make_drops_explicit(program: &mut Program) -> FxHashMap<Ty, Handlers> {
    let mut stored = stored_types(program);
    let function_count = program.functions.len();
    let mut glue = Glue::new(program);
    for id in (0..function_count).map(FunctionId::new) {
        let function = &glue.program[id];
        if function.is_defined() && handles_storage(glue.program, &function.body) {
            stored.extend(erased_types(&function.body));
            statement::rewrite(&mut glue, id);
        }
    }
    stored.retain(|&ty| glue.program[ty].owns);
    let handlers = stored.into_iter().map(|ty| {
        (ty, Handlers { copy: glue.function(Job::CopyMany, ty), drop: glue.function(Job::DropMany, ty) })
    });
    let handlers = handlers.collect();
    glue.finish();
    handlers
}

fn handles_storage(program: &Program, body: &Body) -> bool {
    body.locals.iter().any(|(_, local)| program[local.ty].owns)
        || body.exprs.iter().any(|(_, expr)| program[expr.ty].owns)
}

fn stored_types(program: &Program) -> Vec<Ty> {
    let stored = program.types.iter().filter_map(|(_, ty)| match ty.kind {
        TypeKind::List(inner) | TypeKind::Array(inner, _) | TypeKind::Boxed(inner) => Some(inner),
        _ => None,
    });
    stored.collect()
}

fn erased_types(body: &Body) -> impl Iterator<Item = Ty> {
    body.exprs.iter().filter_map(|(_, expr)| match expr.kind {
        ExprKind::Box(content) if expr.ty == TypeDef::ERASED => Some(body[content].ty),
        _ => None,
    })
}
