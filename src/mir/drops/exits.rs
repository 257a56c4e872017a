//! Scopes: their locals are dropped at the end, and before each jump that leaves them.
//!
//! With many locals and many jumps that would be quadratic. So a crowded scope has a *shared exit*: its locals start as
//! zero, and each jump records where it was going and breaks to the end, where the drops are written once for
//! each destination.

use super::statement::Rewriter;
use crate::mir::*;
use crate::types::IntType;

const MOST_DROPS_AT_EACH_EXIT: usize = 12;
const CHOICE: Ty = TypeDef::int(IntType::I32);

pub struct Scope {
    /// A jump to this label leaves no scope beyond this one.
    label: Option<Label>,
    owned: Vec<LocalId>,
    shared_exit: Option<SharedExit>,
}

struct SharedExit {
    end: Label,
    /// Holds a position in `jumps` counted from one, or zero if no jump was made.
    choice: LocalId,
    jumps: Vec<Jump>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Jump {
    Break(Label),
    Continue(Label),
    /// The local is handed over, not dropped.
    Return(Option<LocalId>),
}

impl Scope {
    pub fn is_empty(&self) -> bool {
        self.owned.is_empty() && self.shared_exit.is_none()
    }
}

impl Rewriter<'_, '_> {
    pub(super) fn needs_drop(&self, local: LocalId) -> bool {
        let local = self.edit.body[local];
        local.passing == Passing::Value && self.edit.owns(local.ty)
    }

    /// Rewrites a block, which starts out holding `owned`.
    pub(super) fn scope(&mut self, block: Block, label: Option<Label>, owned: Vec<LocalId>) -> Block {
        let mut out = Block::with_capacity(block.len());
        let shared_exit = self.open_shared_exit(&block, &mut out);
        let prelude = out.len();
        self.scopes.push(Scope { label, owned, shared_exit });
        for stmt in block {
            self.statement(stmt, &mut out);
        }
        if let Some(shared_exit) = self.innermost().shared_exit.take() {
            let inside = out.split_off(prelude);
            self.close_shared_exit(shared_exit, inside, &mut out);
        }
        let owned = self.scopes.pop().into_iter().flat_map(|scope| scope.owned);
        out.extend(owned.rev().map(|local| self.edit.drop_local(local)));
        out
    }

    fn innermost(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("every statement is in a scope")
    }

    pub(super) fn declare(&mut self, local: LocalId, value: ExprId) -> StmtKind {
        if self.needs_drop(local) {
            self.innermost().owned.push(local);
            if self.innermost().shared_exit.is_some() {
                return self.edit.overwrite(local, value).kind;
            }
        }
        StmtKind::Let(local, value)
    }

    /// The local that `value` moves, if it can be returned as it is instead of being emptied and dropped.
    pub(super) fn handed_over(&self, value: ExprId) -> Option<LocalId> {
        let ExprKind::Move(place) = self.edit.body[value].kind else { return None };
        let ExprKind::Local(local) = self.edit.body[place].kind else { return None };
        let is_direct = self.scopes.iter().all(|scope| scope.shared_exit.is_none());
        (is_direct && self.needs_drop(local)).then_some(local)
    }

    /// Puts the drops that `jump` needs in `out`, and gives the statement that follows them.
    pub(super) fn leave(&mut self, jump: Jump, out: &mut Block) -> StmtKind {
        for depth in (0..self.scopes.len()).rev() {
            let scope = &self.scopes[depth];
            if scope.shared_exit.is_some() {
                return self.enter_shared_exit(depth, jump, out);
            }
            let dropped = scope.owned.iter().rev().filter(|&&local| jump != Jump::Return(Some(local)));
            out.extend(dropped.map(|&local| self.edit.drop_local(local)));
            if scope.label.is_some_and(|label| jump == Jump::Break(label) || jump == Jump::Continue(label)) {
                break;
            }
        }
        match jump {
            Jump::Break(label) => StmtKind::Break(label),
            Jump::Continue(label) => StmtKind::Continue(label),
            Jump::Return(local) => StmtKind::Return(local.map(|local| self.edit.read(local))),
        }
    }

    fn open_shared_exit(&mut self, block: &[Stmt], out: &mut Block) -> Option<SharedExit> {
        let owned = block.iter().filter_map(|stmt| match stmt.kind {
            StmtKind::Let(local, _) if self.needs_drop(local) => Some(local),
            _ => None,
        });
        let owned: Vec<LocalId> = owned.collect();
        if owned.len() <= MOST_DROPS_AT_EACH_EXIT {
            return None;
        }
        let choice = self.edit.local(CHOICE, Passing::Value);
        out.extend(owned.into_iter().chain([choice]).map(|local| self.edit.declare_zeroed(local)));
        Some(SharedExit { end: self.new_label(), choice, jumps: Vec::new() })
    }

    fn enter_shared_exit(&mut self, depth: usize, mut jump: Jump, out: &mut Block) -> StmtKind {
        if let Jump::Return(Some(local)) = jump
            && self.result != Some(local)
        {
            let (ty, value) = (self.edit.body[local].ty, self.edit.read(local));
            let result = *self.result.get_or_insert_with(|| self.edit.local(ty, Passing::Value));
            out.push(self.edit.overwrite(result, value));
            jump = Jump::Return(Some(result));
        }
        let shared_exit = self.scopes[depth].shared_exit.as_mut().expect("the caller has seen the exit");
        let position = shared_exit.jumps.iter().position(|&known| known == jump).unwrap_or_else(|| {
            shared_exit.jumps.push(jump);
            shared_exit.jumps.len() - 1
        });
        let choice = self.edit.int(position as i128 + 1, CHOICE);
        out.push(self.edit.overwrite(shared_exit.choice, choice));
        StmtKind::Break(shared_exit.end)
    }

    fn close_shared_exit(&mut self, shared_exit: SharedExit, inside: Block, out: &mut Block) {
        let cases = (1..).zip(shared_exit.jumps).map(|(choice, jump)| {
            let mut block = Block::new();
            let jump = self.leave(jump, &mut block);
            block.push(self.edit.stmt(jump));
            (vec![choice], block)
        });
        let switch = Switch {
            cases: cases.collect(),
            value: self.edit.read(shared_exit.choice),
            otherwise: Block::new(),
        };
        out.push(self.edit.stmt(StmtKind::Labelled(shared_exit.end, inside)));
        out.push(self.edit.stmt(StmtKind::Switch(Box::new(switch))));
    }
}
