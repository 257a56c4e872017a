//! `--report-copies`

use super::*;
use crate::syntax::Module;
use crate::types::Linkage;

const STARTER: &str = "crow_report_copies";

/// Makes a program begin by asking the runtime to count its copies.
pub fn report_copies(program: &mut Program) {
    let Some(first) = program.initialiser.or(program.main) else { return };
    let starter = Function::blank(program.names.intern(STARTER), Module::PRELUDE, &[], TypeDef::VOID);
    let callee =
        program.functions.alloc(Function { linkage: Linkage::Runtime(STARTER.to_owned()), ..starter });
    let (body, site) = (&mut program.functions[first].body, Site::CALLER);
    let kind = ExprKind::Call { callee, args: body.operands.add([]) };
    let call = body.exprs.alloc(Expr { kind, ty: TypeDef::VOID, site });
    body.block.insert(0, body.stmts.make(StmtKind::Eval(call), site));
}
