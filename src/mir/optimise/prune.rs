//! Removes the functions that specialising has left without a caller.

use crate::mir::*;
use crate::source::Arena;

pub fn prune(program: &mut Program, suspects: &[FunctionId]) {
    if suspects.is_empty() {
        return;
    }
    let mut is_kept = vec![true; program.functions.len()];
    suspects.iter().for_each(|&id| is_kept[id.index()] = !program[id].generated || program[id].exported);
    let mut pending: Vec<FunctionId> =
        (0..is_kept.len()).filter(|&index| is_kept[index]).map(FunctionId::new).collect();
    for_each_outer_mention(program, &mut |id| pending.push(*id));
    let mut is_seen = vec![false; is_kept.len()];
    let mut in_doubt = is_kept.iter().filter(|&&is_kept| !is_kept).count();
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_seen[id.index()], true) {
            in_doubt -= usize::from(!is_kept[id.index()]);
            for_each_mention(&mut program.functions[id].body, &mut |callee| pending.push(*callee));
        }
        if in_doubt == 0 {
            return;
        }
    }

    let mut new_ids = Vec::with_capacity(is_seen.len());
    for (id, function) in std::mem::replace(&mut program.functions, Arena::with_capacity(is_seen.len())) {
        new_ids.push(program.functions.next_id());
        if is_seen[id.index()] {
            program.functions.alloc(function);
        }
    }
    let renumber = &mut |id: &mut FunctionId| *id = new_ids[id.index()];
    program.functions.iter_mut().for_each(|(_, function)| for_each_mention(&mut function.body, renumber));
    for_each_outer_mention(program, renumber);
}

fn for_each_mention(body: &mut Body, visit: &mut impl FnMut(&mut FunctionId)) {
    for (_, expr) in body.exprs.iter_mut() {
        if let ExprKind::Function(id) | ExprKind::Call { callee: id, .. } = &mut expr.kind {
            visit(id);
        }
    }
}

/// Those outside any body.
fn for_each_outer_mention(program: &mut Program, visit: &mut impl FnMut(&mut FunctionId)) {
    fn within(value: &mut Static, visit: &mut impl FnMut(&mut FunctionId)) {
        match value {
            Static::Function(id) => visit(id),
            Static::Aggregate(parts) => parts.iter_mut().for_each(|part| within(part, visit)),
            Static::Zero | Static::Int(_) | Static::Float(_) => {}
        }
    }
    program.globals.iter_mut().for_each(|(_, global)| within(&mut global.initial, visit));
    program.main.iter_mut().chain(&mut program.initialiser).chain(&mut program.tests).for_each(visit);
}
