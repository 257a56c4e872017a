//! Which functions may come to a global variable.

use crate::mir::{Changes, ExprKind, FunctionId, Program, TypeKind};

pub struct Reach {
    variables: Vec<bool>,
    storage: Vec<bool>,
}

impl Reach {
    pub fn new(program: &Program) -> Reach {
        // One more node stands for any call of a value: it calls every function whose address is taken.
        let any_value = program.functions.len();
        let mut callers = vec![Vec::new(); any_value + 1];
        let (mut variables, mut storage) = (Vec::new(), Vec::new());
        for (id, function) in program.functions.iter() {
            for (_, node) in function.body.exprs.iter() {
                match node.kind {
                    ExprKind::Call { callee, .. } => callers[callee.index()].push(id.index()),
                    ExprKind::Function(named) => callers[named.index()].extend([id.index(), any_value]),
                    ExprKind::CallCode { .. } => callers[any_value].push(id.index()),
                    ExprKind::Global(global) if program[global].changes == Changes::Freely => {
                        variables.push(id.index());
                        // A huge global lies behind a pointer.
                        let held = if let TypeKind::Pointer(target) = program[node.ty].kind {
                            target
                        } else {
                            node.ty
                        };
                        storage.extend(program[held].owns.then_some(id.index()));
                    }
                    _ => {}
                }
            }
        }
        for (_, global) in program.globals.iter() {
            global.initial.for_each_function(&mut |named| callers[named.index()].push(any_value));
        }
        Reach { variables: spread(variables, &callers), storage: spread(storage, &callers) }
    }

    pub fn uses_variables(&self, function: FunctionId) -> bool {
        self.variables[function.index()]
    }

    /// Whether it may put a string or list into a global.
    pub fn may_store(&self, function: FunctionId) -> bool {
        self.storage[function.index()]
    }
}

fn spread(mut waiting: Vec<usize>, callers: &[Vec<usize>]) -> Vec<bool> {
    let mut reached = vec![false; callers.len()];
    while let Some(function) = waiting.pop() {
        if !std::mem::replace(&mut reached[function], true) {
            waiting.extend(&callers[function]);
        }
    }
    reached
}
