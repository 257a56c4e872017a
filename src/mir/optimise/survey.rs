//! A first quick look at every function: who calls whom, and which functions the ownership passes can skip.

use super::Context;
use super::effects::Effects;
use super::holdings::Holdings;
use crate::mir::*;
use crate::source::{Arena, Name, Run, Table};
use crate::syntax::operator::BinaryOp;
use crate::types::Linkage;

/// What a call goes to: a function, or any function of one `Code` type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Callee(pub u32);

/// What a caller needs to know about each [`Callee`].
pub struct Callees {
    functions: usize,
    /// Where the parameters of each callee start in `passings`, and then where the last ones end.
    starts: Vec<u32>,
    pub passings: Vec<Passing>,
    pub effects: Vec<Effects>,
}

pub struct Survey {
    pub callees: Callees,
    /// By function: it has more to it than small values in its own locals.
    pub handles_storage: Vec<bool>,
    /// By function: it has a check that might be dropped, or the `<=` of a loop whose last test might be.
    pub has_checks: Vec<bool>,
    /// Each caller, with a callee whose effects become its own.
    pub calls: Vec<(Callee, Callee)>,
    /// Each function whose address is taken, with the type of that address.
    pub addresses: Vec<(FunctionId, Ty)>,
    /// The user's code looks through a pointer at a value that owns storage.
    points_at_owners: bool,
    is_library: bool,
    holdings: Holdings,
    owning_globals: Effects,
    temporary: Name,
    row: Name,
}

/// Calls `noted` on each function as soon as it has been looked at, while that is still in the cache.
pub fn survey(program: &mut Program, mut noted: impl FnMut(&Survey, &mut Program, FunctionId)) -> Survey {
    let mut survey = Survey {
        callees: Callees::new(program),
        handles_storage: Vec::with_capacity(program.functions.len()),
        has_checks: Vec::with_capacity(program.functions.len()),
        calls: Vec::new(),
        addresses: Vec::new(),
        points_at_owners: false,
        is_library: program.main.is_none(),
        owning_globals: Effects::NONE,
        holdings: Holdings::of(&program.types),
        temporary: program.names.intern("value"),
        row: program.names.intern("row"),
    };
    let notable: Vec<bool> =
        program.types.iter().map(|(_, ty)| ty.owns || matches!(ty.kind, TypeKind::Pointer(_))).collect();
    for id in (0..program.functions.len()).map(FunctionId::new) {
        survey.function(program, id, &notable);
        noted(&survey, program, id);
    }
    for (id, global) in program.globals.iter() {
        if program[global.ty].owns && global.changes == Changes::Freely {
            survey.owning_globals = survey.owning_globals.with(Effects::on_global(id, false));
        }
        survey.constant(program, &global.initial, global.ty);
    }
    for &(function, ty) in &survey.addresses {
        survey.calls.push((survey.callees.code(ty), Callee::function(function)));
    }
    survey
}

impl Survey {
    /// It borrows the program by parts, so that a pass can change the functions.
    pub fn context<'a>(&'a self, types: &'a Table<TypeDef>, globals: &'a Arena<Global>) -> Context<'a> {
        Context {
            types,
            globals,
            callees: &self.callees,
            holdings: &self.holdings,
            unwinds: self.is_library,
            may_empty_lent_places: !self.is_library && !self.points_at_owners,
            owning_globals: self.owning_globals,
            temporary: self.temporary,
            row: self.row,
        }
    }

    fn function(&mut self, program: &Program, id: FunctionId, notable: &[bool]) {
        let (function, caller) = (&program[id], Callee::function(id));
        let body = &function.body;
        let lends = |callees: &Callees, callee: Callee, args: Run<ExprId>| {
            let mut args = body[args].iter().zip(callees.passings(callee));
            args.any(|(&arg, passing)| passing != Passing::Value || program[body[arg].ty].is_worth_lending())
        };
        let in_library = program[function.module].built_in;
        let mut handles_storage = function
            .param_types()
            .any(|(ty, passing)| passing != Passing::Value || program[ty].is_worth_lending());
        self.has_checks.push(body.exprs.iter().any(|(_, expr)| {
            expr.kind.check() == Some(Check::Checked)
                || matches!(expr.kind, ExprKind::Binary { op: BinaryOp::Add | BinaryOp::Subtract, .. })
        }));
        for (_, expr) in body.exprs.iter() {
            handles_storage |= notable[expr.ty.index()];
            match expr.kind {
                ExprKind::Call { callee, args } => {
                    handles_storage |= lends(&self.callees, Callee::function(callee), args);
                    // The library hands foreign code only pointers to what its own caller handed it.
                    if !in_library || program[callee].is_defined() {
                        self.calls.push((caller, Callee::function(callee)));
                    }
                }
                ExprKind::CallCode { code, args } => {
                    handles_storage |= lends(&self.callees, self.callees.code(body[code].ty), args);
                    self.calls.push((caller, self.callees.code(body[code].ty)));
                }
                ExprKind::Function(function) => self.addresses.push((function, expr.ty)),
                ExprKind::Global(global) => handles_storage |= program[global].changes != Changes::Never,
                ExprKind::Deref { .. } => self.points_at_owners |= !in_library && program[expr.ty].owns,
                ExprKind::Index { .. } => handles_storage = true,
                _ => {}
            }
        }
        self.handles_storage.push(handles_storage && function.is_defined());
    }

    fn constant(&mut self, program: &Program, value: &Static, ty: Ty) {
        match value {
            &Static::Function(function) => self.addresses.push((function, ty)),
            Static::Aggregate(parts) => {
                for (index, part) in parts.iter().enumerate() {
                    self.constant(program, part, program.part(ty, index));
                }
            }
            Static::Zero | Static::Int(_) | Static::Float(_) => {}
        }
    }
}

impl Callee {
    pub fn function(id: FunctionId) -> Callee {
        Callee(id.index() as u32)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Callees {
    fn new(program: &Program) -> Callees {
        let functions = program.functions.len();
        let mut callees = Callees { functions, starts: vec![0], passings: Vec::new(), effects: Vec::new() };
        for (_, function) in program.functions.iter() {
            let is_runtime =
                matches!(function.linkage, Linkage::Runtime(_)) || program[function.module].built_in;
            callees.add(function.param_types(), !function.is_defined() && !is_runtime);
        }
        for (_, ty) in program.types.iter() {
            match &ty.kind {
                TypeKind::Code(signature) => callees.add(signature.params.iter().copied(), signature.foreign),
                _ => callees.add(std::iter::empty(), false),
            }
        }
        callees
    }

    fn add(&mut self, params: impl Iterator<Item = (Ty, Passing)>, unknown: bool) {
        self.passings.extend(params.map(|(_, passing)| passing));
        self.starts.push(self.passings.len() as u32);
        self.effects.push(if unknown { Effects::ANYTHING } else { Effects::NONE });
    }

    pub fn code(&self, ty: Ty) -> Callee {
        Callee((self.functions + ty.index()) as u32)
    }

    /// The callee and the arguments, if this is a call.
    pub fn of_call<'b>(&self, body: &'b Body, expr: ExprId) -> Option<(Callee, &'b [ExprId])> {
        match body[expr].kind {
            ExprKind::Call { callee, args } => Some((Callee::function(callee), &body[args])),
            ExprKind::CallCode { code, args } => Some((self.code(body[code].ty), &body[args])),
            _ => None,
        }
    }

    /// The parameters of all callees are numbered in one series.
    pub fn params(&self, callee: Callee) -> std::ops::Range<usize> {
        self.starts[callee.index()] as usize..self.starts[callee.index() + 1] as usize
    }

    /// How each argument is taken, without end: a variadic function takes the rest by value.
    pub fn passings(&self, callee: Callee) -> impl Iterator<Item = Passing> {
        self.passings[self.params(callee)].iter().copied().chain(std::iter::repeat(Passing::Value))
    }
}
