//! Checks that a program keeps the rules of the MIR. A failure is a fault in the compiler, never in the user's code.

mod expression;
mod operand;
mod statement;
mod storage;

use super::print::Spelling;
use super::{Body, Function, Program, Site, SiteKind, Static, Ty, TypeKind};
use statement::Target;

type Verdict<T = ()> = Result<T, String>;

/// The first broken rule, with its function and position. This suits the MIR both before and after `optimise`.
pub fn verify(program: &Program) -> Verdict {
    verify_at(program, Phase::Optimised)
}

/// Which passes have run. Each relaxes a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Every change goes through `Unique`, but sites are not yet passed on.
    Built,
    /// Storage may be known to be unshared from earlier.
    Optimised,
    /// Copies and drops are calls, and any place may stand for its bytes.
    ExplicitDrops,
}

pub fn verify_at(program: &Program, phase: Phase) -> Verdict {
    let spelling = Spelling::new(program);
    for (id, global) in program.globals.iter() {
        let name = spelling.global(id);
        require(
            suits(program, &global.initial, global.ty),
            format_args!("{name} starts with the wrong type"),
        )?;
    }
    for (id, function) in program.functions.iter() {
        let mut verifier = Verifier::new(&spelling, function, phase);
        verifier.function().map_err(|fault| {
            format!("in {}{}: {fault}", spelling.function(id), position(program, verifier.site))
        })?;
    }
    let mut entries = program.main.iter().chain(&program.initialiser).chain(&program.tests);
    let called_plainly = entries.all(|&id| program[id].param_count == 0 && !program[id].takes_site);
    require(called_plainly, "an entry point takes arguments")
}

struct Verifier<'a> {
    program: &'a Program,
    spelling: &'a Spelling<'a>,
    function: &'a Function,
    body: &'a Body,
    phase: Phase,
    /// Of the statement being checked.
    site: Site,
    locals: Vec<Lifetime>,
    /// The locals in scope, oldest first.
    scope: Vec<usize>,
    targets: Vec<Target>,
    used_exprs: Vec<bool>,
    used_stmts: Vec<bool>,
}

#[derive(Clone, Copy, PartialEq)]
enum Lifetime {
    Undeclared,
    InScope,
    Ended,
}

impl<'a> Verifier<'a> {
    fn new(spelling: &'a Spelling<'a>, function: &'a Function, phase: Phase) -> Self {
        let body = &function.body;
        Verifier {
            program: spelling.program,
            spelling,
            function,
            body,
            phase,
            site: function.site,
            locals: vec![Lifetime::Undeclared; body.locals.len()],
            scope: Vec::new(),
            targets: Vec::new(),
            used_exprs: vec![false; body.exprs.len()],
            used_stmts: vec![false; body.stmts.count()],
        }
    }

    fn function(&mut self) -> Verdict {
        require(self.function.param_count as usize <= self.locals.len(), "a parameter has no local")?;
        if !self.function.is_defined() {
            return require(self.body.block.is_empty(), "a foreign function has a body");
        }
        self.function.params().try_for_each(|param| self.declare(param))?;
        let reaches_end = self.block(&self.body.block)?;
        let has_result = !matches!(self.kind(self.function.result), TypeKind::Void);
        require(!(reaches_end && has_result), "a function with a result can reach its end")
    }

    fn kind(&self, ty: Ty) -> &'a TypeKind {
        &self.program[ty].kind
    }

    fn same_type(&self, found: Ty, wanted: Ty, what: &str) -> Verdict {
        let (found_text, wanted_text) = (self.spelling.ty(found), self.spelling.ty(wanted));
        require(found == wanted, format_args!("{what} is {found_text}, not {wanted_text}"))
    }

    /// Code that can panic needs a position to report.
    fn can_panic_at(&self, site: Site) -> Verdict {
        let has_position = site != Site::CALLER || self.function.takes_site || self.phase == Phase::Built;
        require(has_position, "a panic is at the caller's site, which the function does not take")
    }
}

fn require(holds: bool, fault: impl std::fmt::Display) -> Verdict {
    if holds { Ok(()) } else { Err(fault.to_string()) }
}

fn suits(program: &Program, value: &Static, ty: Ty) -> bool {
    use TypeKind::*;
    match (value, &program[ty].kind) {
        (Static::Zero, _) | (Static::Float(_), Float(_)) | (Static::Function(_), Code(_)) => true,
        (Static::Int(_), kind @ (Int(_) | Char | Bool | Enum(..))) => kind.is_scalar(),
        (Static::Aggregate(parts), Struct(..) | Array(..)) => {
            program.part_count(ty) == Some(parts.len())
                && parts.iter().enumerate().all(|(index, part)| suits(program, part, program.part(ty, index)))
        }
        _ => false,
    }
}

fn position(program: &Program, site: Site) -> String {
    match site.kind() {
        SiteKind::Caller => String::new(),
        SiteKind::Macro(id) => position(program, program.macro_sites[id].used_at),
        SiteKind::Offset(offset) => {
            let at = program.sources.position(offset);
            format!(" at {}:{}:{}", program.sources[at.file].path.display(), at.line, at.column)
        }
    }
}
