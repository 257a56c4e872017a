//! Small changes to a body, which the passes share.

use crate::mir::*;
use crate::source::Name;

/// A position between two statements. Blocks are numbered as they begin, in the order of a timeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spot {
    pub block: u32,
    pub index: u32,
}

/// Statements to add. They wait until a pass is done, so that its spots stay true.
#[derive(Default)]
pub struct Edits {
    /// Those for one spot keep their order.
    added: Vec<(Spot, Stmt)>,
}

impl Edits {
    pub fn insert(&mut self, spot: Spot, kind: StmtKind, site: Site) {
        self.added.push((spot, Stmt { kind, site }));
    }

    /// Tells whether there was anything to do.
    pub fn apply(mut self, body: &mut Body) -> bool {
        if self.added.is_empty() {
            return false;
        }
        self.added.sort_by_key(|(spot, _)| *spot);
        self.apply_to(&mut body.block, &mut 0);
        true
    }

    fn apply_to(&self, block: &mut Block, begun: &mut u32) {
        let number = *begun;
        *begun += 1;
        for stmt in block.iter_mut() {
            stmt.kind.for_each_block(|inner| self.apply_to(inner, begun));
        }
        let first = self.added.partition_point(|(spot, _)| spot.block < number);
        let mut added = self.added[first..].iter().take_while(|(spot, _)| spot.block == number).peekable();
        if added.peek().is_none() {
            return;
        }
        for (index, stmt) in std::mem::take(block).into_iter().enumerate() {
            let before = std::iter::from_fn(|| added.next_if(|(spot, _)| spot.index as usize == index));
            block.extend(before.map(|(_, new)| new.clone()).chain([stmt]));
        }
        block.extend(added.map(|(_, new)| new.clone()));
    }
}

impl StmtKind {
    /// Visits the expressions that are not in an inner block.
    pub(crate) fn for_each_expr(&self, mut visit: impl FnMut(ExprId)) {
        match self {
            &StmtKind::Let(_, value) | &StmtKind::Eval(value) | &StmtKind::Return(Some(value)) => {
                visit(value)
            }
            &StmtKind::Assign { place, value } => [value, place].into_iter().for_each(visit),
            StmtKind::If { branches, .. } => branches.iter().for_each(|&(condition, _)| visit(condition)),
            StmtKind::Switch(switch) => visit(switch.value),
            StmtKind::Loop(repeat) => repeat.condition.into_iter().for_each(visit),
            StmtKind::Write(sink, pieces) => {
                for piece in pieces {
                    if let Piece::Value { value, .. } = *piece {
                        visit(value);
                    }
                }
                if let Sink::Append(place) = *sink {
                    visit(place);
                }
            }
            _ => {}
        }
    }

    /// Visits the blocks directly inside, in the order of a timeline.
    pub(super) fn for_each_block(&mut self, mut visit: impl FnMut(&mut Block)) {
        match self {
            StmtKind::Block(block) | StmtKind::Labelled(_, block) => visit(block),
            StmtKind::If { branches, otherwise } => {
                branches.iter_mut().map(|(_, block)| block).chain([otherwise]).for_each(visit);
            }
            StmtKind::Switch(switch) => {
                switch
                    .cases
                    .iter_mut()
                    .map(|(_, block)| block)
                    .chain([&mut switch.otherwise])
                    .for_each(visit);
            }
            StmtKind::Loop(repeat) => {
                [&mut repeat.setup, &mut repeat.body, &mut repeat.step].into_iter().for_each(visit);
            }
            _ => {}
        }
    }
}

/// Keeps the statements, at any depth, that `keep` wants. It may rewrite them too.
pub fn retain_statements(block: &mut Block, keep: &mut impl FnMut(&mut StmtKind) -> bool) {
    block.retain_mut(|stmt| {
        stmt.kind.for_each_block(|inner| retain_statements(inner, keep));
        keep(&mut stmt.kind)
    });
}

impl Body {
    pub(super) fn add(&mut self, kind: ExprKind, like: ExprId) -> ExprId {
        self.exprs.alloc(Expr { kind, ..self[like] })
    }

    pub(super) fn set(&mut self, expr: ExprId, kind: ExprKind) {
        self.exprs[expr].kind = kind;
    }

    pub(super) fn mark_safe(&mut self, expr: ExprId) {
        use ExprKind::*;
        if let Index { check, .. }
        | Negate(_, check)
        | Binary { check, .. }
        | Convert(_, check)
        | Storage(StorageOp::Slice(check), _) = &mut self.exprs[expr].kind
        {
            *check = Check::Safe;
        }
    }

    /// Puts an operand in the place of the node around it.
    pub(super) fn unwrap(&mut self, node: ExprId, operand: ExprId) {
        self.exprs[node] = self[operand];
        self.set(operand, ExprKind::Zero);
    }

    /// Moves a node down, under a new one of the same type.
    pub(super) fn wrap(&mut self, node: ExprId, wrapper: impl FnOnce(ExprId) -> ExprKind) {
        let inner = self.add(self[node].kind, node);
        self.set(node, wrapper(inner));
    }

    pub(super) fn add_temporary(&mut self, name: Name, ty: Ty, passing: Passing) -> LocalId {
        self.locals.alloc(Local { name, ty, passing, changed: false, escapes: false, temporary: true })
    }

    /// A second tree like the one at `expr`.
    pub(super) fn duplicate(&mut self, expr: ExprId) -> ExprId {
        let operands = self.operands_of(expr).into_iter().map(|operand| self.duplicate(operand)).collect();
        self.add_with_operands(self[expr], operands)
    }

    /// A node like one of any body, with these in the place of its operands.
    pub(super) fn add_with_operands(&mut self, mut node: Expr, operands: Vec<ExprId>) -> ExprId {
        use ExprKind::*;
        match &mut node.kind {
            Field { base: inner, .. }
            | Payload { base: inner, .. }
            | Deref { pointer: inner, .. }
            | Unbox(inner)
            | Unique(inner)
            | Copy(inner)
            | Move(inner)
            | AddressOf(inner)
            | Negate(inner, _)
            | Not(inner)
            | Complement(inner)
            | Convert(inner, _)
            | Tag(inner)
            | Box(inner)
            | Variant { payload: Some(inner), .. } => *inner = operands[0],
            Index { base: left, index: right, .. } | Binary { left, right, .. } => {
                (*left, *right) = (operands[0], operands[1])
            }
            Call { args, .. } | Aggregate(args) | Storage(_, args) => *args = self.operands.add(operands),
            CallCode { code, args } => {
                (*code, *args) = (operands[0], self.operands.add(operands[1..].to_vec()))
            }
            Local(_) | Global(_) | Zero | Int(_) | Float(_) | Str(_) | Function(_) | Variant { .. } => {}
        }
        self.exprs.alloc(node)
    }
}
