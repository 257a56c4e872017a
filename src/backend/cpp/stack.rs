//! Keeps a large frame from stepping over the guard below its stack, whatever flags the C++ is compiled with.
//!
//! Only the C++ compiler knows the size of a frame. So a function that may have a large one runs its body through
//! the runtime's `in_probed_frame`, which touches each page of the real frame before anything else does.

use super::emitter::Emitter;
use super::storage::PIECE_BYTES;
use crate::mir::{Body, Expr, ExprKind, FunctionId, Passing, Program, StorageOp, Ty, TypeKind};
use crate::parallel;
use crate::source::Few;

/// A guard may be one page of 4096 bytes, and the compiler adds a little to each frame.
pub const LARGEST_UNPROBED: u64 = 3584;
/// Values smaller than this add up to a large frame only in a long function, which is not inlined into others.
const BULKY: u64 = 256;

/// The bytes of bulky values that each function would bring along if it were inlined.
pub fn inlined_bytes(program: &Program) -> Vec<u64> {
    let count = program.functions.len();
    if program.types.iter().all(|(_, ty)| ty.size < BULKY) {
        return vec![0; count];
    }
    let summarise = |(): &mut (), index| {
        let body = &program[FunctionId::new(index)].body;
        (frame_bytes(program, body, BULKY), Few::from_iter(body.functions_named()))
    };
    let (summaries, mut known) = (parallel::map(0..count, || (), summarise), vec![None; count]);
    (0..count).map(|index| with_callees(index, &summaries, &mut known)).collect()
}

fn with_callees(index: usize, summaries: &[(u64, Few<FunctionId>)], known: &mut [Option<u64>]) -> u64 {
    if let Some(bytes) = known[index] {
        return bytes;
    }
    known[index] = Some(0);
    let (own, callees) = &summaries[index];
    let bytes = callees.iter().map(|callee| with_callees(callee.index(), summaries, known));
    let bytes = bytes.fold(*own, u64::saturating_add);
    // One with more than this is probed, and so never inlined.
    *known[index].insert(if bytes <= LARGEST_UNPROBED { bytes } else { 0 })
}

/// What the body's own values of at least `least` bytes come to.
fn frame_bytes(program: &Program, body: &Body, least: u64) -> u64 {
    let counted = |ty: Ty| Some(program[ty].size).filter(|&size| size >= least).unwrap_or(0);
    // A local that owns storage has been counted as the value that it starts with.
    let locals = body.locals.iter().filter(|(_, it)| it.passing == Passing::Value && !program[it.ty].owns);
    let mut bytes = locals.fold(0_u64, |sum, (_, local)| sum.saturating_add(counted(local.ty)));
    for (_, node) in body.exprs.iter().filter(|(_, node)| !node.kind.is_place()) {
        if program[node.ty].size > 8 {
            bytes = bytes.saturating_add(counted(node.ty));
        }
        if let ExprKind::Aggregate(parts) = node.kind
            && program.part_count(node.ty).is_none()
        {
            let element = program[program.element(node.ty)].size;
            bytes = bytes.saturating_add(element.saturating_mul(parts.len() as u64));
        }
        bytes = bytes.saturating_add(passed_bytes(program, body, node));
    }
    bytes
}

/// The bulky copies that evaluating `node` may put below the frame: arguments, and the locals of the runtime.
#[inline]
fn passed_bytes(program: &Program, body: &Body, node: &Expr) -> u64 {
    let bulk = |ty: Ty| Some(program[ty].size).filter(|&size| size >= BULKY).unwrap_or(0);
    let by_value = |(ty, passing): (Ty, Passing)| match passing {
        Passing::Value if !program[ty].owns => bulk(ty),
        _ => 0,
    };
    match node.kind {
        ExprKind::Call { callee, .. } => program[callee].param_types().map(by_value).sum(),
        ExprKind::CallCode { code, .. } => {
            program.signature(body[code].ty).params.iter().copied().map(by_value).sum()
        }
        ExprKind::Box(value) | ExprKind::Variant { payload: Some(value), .. } => {
            by_value((body[value].ty, Passing::Value))
        }
        ExprKind::Storage(StorageOp::Push, operands) => {
            by_value((body[body[operands][1]].ty, Passing::Value))
        }
        ExprKind::Storage(StorageOp::Pop, _) => bulk(node.ty),
        ExprKind::Storage(StorageOp::Repeat, _) if let TypeKind::List(element) = program[node.ty].kind => {
            bulk(element)
        }
        _ => 0,
    }
}

impl Emitter<'_> {
    pub fn may_have_large_frame(&self) -> bool {
        let inlined = self.body.functions_named().map(|id| self.plan.inlined_bytes[id.index()]).sum();
        frame_bytes(self.program, self.body, 0).saturating_add(inlined) > LARGEST_UNPROBED
    }

    /// How far below its frame the current function may reach before a frame of another function is probed.
    pub fn bytes_below_frame(&self) -> u64 {
        let below = |(_, node): (_, &Expr)| match node.kind {
            ExprKind::Aggregate(parts) if self.is_made_in_pieces(node.ty, parts.len()) => {
                let element = self.program[self.program.element(node.ty)].size;
                2 * element.saturating_mul(parts.len() as u64).min(PIECE_BYTES.max(element))
            }
            _ => passed_bytes(self.program, self.body, node),
        };
        self.body.exprs.iter().map(below).max().unwrap_or(0)
    }

    /// A statement that returns what `body` does. `captures` names the variables that are worth keeping in registers.
    pub fn in_probed_frame(&mut self, result: Ty, below: u64, captures: &str, body: impl FnOnce(&mut Self)) {
        self.line("return ");
        self.runtime("in_probed_frame");
        write!(self, "<{below}>([&{captures}]() CROW_INLINED(mutable");
        self.no_throw();
        self.put(") -> ");
        self.result_type(result);
        self.braces(body);
        self.put(");");
    }
}
