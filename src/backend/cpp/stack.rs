//! Keeps a large frame from stepping over the guard below its stack, whatever flags the C++ is compiled with.
//!
//! Only the C++ compiler knows the size of a frame. So a function that may have a large one runs its body through
//! the runtime's `in_probed_frame`, which touches each page of the real frame before anything else does.

use rustc_hash::FxHashMap;

use super::emitter::Emitter;
use super::storage::PIECE_BYTES;
use crate::mir::{Body, Expr, ExprKind, FunctionId, Passing, StorageOp, Ty, TypeKind};

/// A guard may be one page of 4096 bytes, and the compiler adds a little to each frame.
pub const LARGEST_UNPROBED: u64 = 3584;
/// Values smaller than this add up to a large frame only in a long function, which is not inlined into others.
const BULKY: u64 = 256;

/// The bytes of bulky values that each function would bring along if it were inlined, as far as that has been asked.
#[derive(Default)]
pub struct Bulk {
    is_any: Option<bool>,
    known: FxHashMap<FunctionId, u64>,
}

impl Emitter<'_> {
    pub fn may_have_large_frame(&mut self, id: FunctionId) -> bool {
        self.frame_bytes(id, 0) > LARGEST_UNPROBED
    }

    /// What the function's own values of at least `least` bytes, and those of what may be inlined into it, come to.
    fn frame_bytes(&mut self, id: FunctionId, least: u64) -> u64 {
        let (program, body) = (self.program, &self.program[id].body);
        let has_bulk = || program.types.iter().any(|(_, ty)| ty.size >= BULKY);
        let has_bulk = *self.frame.bulk.is_any.get_or_insert_with(has_bulk);
        let counted = |ty: Ty| Some(program[ty].size).filter(|&size| size >= least).unwrap_or(0);
        // A local that owns storage has been counted as the value that it starts with.
        let locals =
            body.locals.iter().filter(|(_, it)| it.passing == Passing::Value && !program[it.ty].owns);
        let mut bytes = locals.fold(0_u64, |sum, (_, local)| sum.saturating_add(counted(local.ty)));
        for (_, node) in body.exprs.iter() {
            if program[node.ty].size > 8 && !node.kind.is_place() {
                bytes = bytes.saturating_add(counted(node.ty));
            }
            let more = match node.kind {
                ExprKind::Call { callee, .. } | ExprKind::Function(callee)
                    if has_bulk && (!self.is_split || program[callee].module == program[id].module) =>
                {
                    self.inlined_bytes(callee)
                }
                ExprKind::Aggregate(parts) if program.part_count(node.ty).is_none() => {
                    program[program.element(node.ty)].size.saturating_mul(parts.len() as u64)
                }
                _ => 0,
            };
            let passed = if has_bulk { self.passed_bytes(body, node) } else { 0 };
            bytes = bytes.saturating_add(more).saturating_add(passed);
        }
        bytes
    }

    fn inlined_bytes(&mut self, id: FunctionId) -> u64 {
        if let Some(&known) = self.frame.bulk.known.get(&id) {
            return known;
        }
        self.frame.bulk.known.insert(id, 0);
        // One with more than this is probed, and so never inlined.
        let bytes = Some(self.frame_bytes(id, BULKY)).filter(|&bytes| bytes <= LARGEST_UNPROBED).unwrap_or(0);
        self.frame.bulk.known.insert(id, bytes);
        bytes
    }

    /// The bulky copies that evaluating `node` may put below the frame: arguments, and the locals of the runtime.
    fn passed_bytes(&self, body: &Body, node: &Expr) -> u64 {
        let program = self.program;
        let bulk = |ty: Ty| Some(program[ty].size).filter(|&size| size >= BULKY).unwrap_or(0);
        let by_value = |(ty, passing): (Ty, Passing)| match passing {
            Passing::Value if !program[ty].owns => bulk(ty),
            _ => 0,
        };
        let is_list = matches!(program[node.ty].kind, TypeKind::List(_));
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
            ExprKind::Storage(StorageOp::Repeat, _) if is_list => bulk(program.element(node.ty)),
            _ => 0,
        }
    }

    /// How far below its frame the current function may reach before a frame of another function is probed.
    pub fn bytes_below_frame(&self) -> u64 {
        let below = |(_, node): (_, &Expr)| match node.kind {
            ExprKind::Aggregate(parts) if self.is_made_in_pieces(node.ty, parts.len()) => {
                let element = self.program[self.program.element(node.ty)].size;
                2 * element.saturating_mul(parts.len() as u64).min(PIECE_BYTES.max(element))
            }
            _ => self.passed_bytes(self.body, node),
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
