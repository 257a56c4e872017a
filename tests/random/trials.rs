//! Turns a generated program into one that can be run both to its end and into each of several panics.
//!
//! A statement that panics is put behind a gate, `if trial & 4 { … }`, and the oracle tries again. The global `trial`
//! comes from the command line, so one build serves every run. What never ends, or panics once the gates have run
//! out, is taken away. A program with resources needs no repair: it panics in the call of `tick` that `trial` counts to.

use fastrand::Rng;

use crate::oracle::{self, Outcome};
use crate::tree::*;
use crate::{generate, text};

const MOST_GATES: u32 = 5;
const MOST_REPAIRS: usize = 16;

pub struct Subject {
    pub seed: u64,
    pub items: Vec<String>,
    /// The same program, with calls into an imported header.
    pub importing_items: Vec<String>,
    pub has_pointers: bool,
    pub has_resources: bool,
    /// Each value of `trial` with what comes of it. The first is 0, which runs to the end.
    pub trials: Vec<(u32, Outcome)>,
}

/// One seed in this many gives a program with resources.
const RESOURCES_EVERY: u64 = 4;

pub fn subject(seed: u64) -> Subject {
    let mut rng = Rng::with_seed(seed);
    loop {
        let (program, trials): (_, Vec<u32>) = if seed.is_multiple_of(RESOURCES_EVERY) {
            let program = generate::program_with_resources(&mut rng);
            let ticks = [1..3, 3..6, 6..10, 10..16, 16..30].map(|range| rng.u32(range));
            let panicking = ticks.into_iter().filter(|&tick| oracle::run(&program, tick).fault.is_some());
            let trials = [0].into_iter().chain(panicking).collect();
            if oracle::run(&program, 0).fault.is_some() {
                continue;
            }
            (program, trials)
        } else {
            let mut program = generate::program(&mut rng);
            let Some(gates) = repair(&mut program) else { continue };
            // With the gates from one on open, the program is as it was when that one's panic was found.
            (program, (0..=gates).rev().map(|first_open| (1 << gates) - (1 << first_open)).collect())
        };
        let trials = trials.into_iter().map(|trial| (trial, oracle::run(&program, trial)));
        let trials =
            trials.filter(|(_, outcome)| outcome.fault.is_none_or(|it| it.message.is_some())).collect();
        let Program { has_pointers, has_resources, .. } = program;
        let [items, importing_items] = [false, true].map(|relays| text::items(&program, relays));
        return Subject { seed, items, importing_items, has_pointers, has_resources, trials };
    }
}

/// Gives the number of gates, or `None` if the program is past help.
fn repair(program: &mut Program) -> Option<u32> {
    let trial = Expr::variable(&program.globals[0].variable);
    let mut gates = 0;
    for _ in 0..MOST_REPAIRS {
        let Some(fault) = oracle::run(program, 0).fault else { return Some(gates) };
        let gate = (fault.message.is_some() && gates < MOST_GATES)
            .then(|| trial.clone().with_number("&", 1 << gates));
        gates += u32::from(gate.is_some());
        let in_macros = program.macros.iter_mut().filter_map(|it| match &mut it.body {
            MacroBody::Block(block) => Some(block),
            MacroBody::Expr(_) => None,
        });
        // A statement of `run` may share its id with one that it calls, which is to stay as it is.
        let mut bodies = program.functions.iter_mut().rev().map(|it| &mut it.body).chain(in_macros);
        let (block, at) = bodies.find_map(|body| find(body, fault.statement))?;
        let stmt = block.remove(at);
        let replacement = stand_in(&stmt);
        let gated = gate.map(|gate| Stmt {
            id: 0,
            action: Action::If,
            operands: vec![gate],
            blocks: vec![vec![stmt]],
            stand_in: None,
        });
        block.splice(at..at, gated.into_iter().chain(replacement));
    }
    None
}

fn stand_in(stmt: &Stmt) -> Option<Stmt> {
    let mut replacement = Stmt { id: 0, operands: vec![stmt.stand_in.clone()?], ..stmt.clone() };
    if let Action::Declare { annotated, .. } = &mut replacement.action {
        *annotated = true;
    }
    Some(replacement)
}

/// The block that holds a statement, and its position there.
fn find(block: &mut Block, id: Id) -> Option<(&mut Block, usize)> {
    if let Some(at) = block.iter().position(|stmt| stmt.id == id && id != 0) {
        return Some((block, at));
    }
    block.iter_mut().find_map(|stmt| find_inside(stmt, id))
}

fn find_inside(Stmt { blocks, operands, .. }: &mut Stmt, id: Id) -> Option<(&mut Block, usize)> {
    let in_blocks = blocks.iter_mut().find_map(|inner| find(inner, id));
    in_blocks.or_else(|| operands.iter_mut().find_map(|operand| find_in_operand(operand, id)))
}

fn find_in_operand(expr: &mut Expr, id: Id) -> Option<(&mut Block, usize)> {
    match &mut expr.kind {
        Kind::Closure(function) => find(&mut function.body, id),
        Kind::Choice(stmt) => find_inside(stmt, id),
        _ => expr.operands.iter_mut().find_map(|operand| find_in_operand(operand, id)),
    }
}
