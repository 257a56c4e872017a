//! Statements: temporaries are dropped after each one, or after its condition.

use super::editor::Editor;
use super::exits::{Jump, Scope};
use super::glue::{Glue, Job};
use crate::mir::*;

pub fn rewrite(glue: &mut Glue, id: FunctionId) {
    let function = &mut glue.program.functions[id];
    let (params, result, site) = (function.params(), function.result, function.site);
    let mut body = std::mem::take(&mut function.body);
    // A recursive call looks for the parameters there.
    function.params().for_each(|param| _ = function.body.locals.alloc(body[param]));
    let block = std::mem::take(&mut body.block);
    let mut rewriter = Rewriter {
        edit: Editor { glue, body, site },
        scopes: Vec::new(),
        result: None,
        labels_made: 0,
        temporaries: Vec::new(),
        operands: Vec::new(),
    };
    let params = params.filter(|&param| rewriter.needs_drop(param)).collect();
    let mut block = rewriter.scope(block, None, params);
    if let Some(result) = rewriter.result {
        block.insert(0, rewriter.edit.declare_zeroed(result));
    }
    if result != TypeDef::VOID {
        block.push(rewriter.edit.stmt(StmtKind::Unreachable));
    }
    let body = Body { block, ..rewriter.edit.body };
    glue.program.functions[id].body = body;
}

pub struct Rewriter<'g, 'p> {
    pub edit: Editor<'g, 'p>,
    pub scopes: Vec<Scope>,
    /// Holds the returned value on its way through a shared exit.
    pub result: Option<LocalId>,
    labels_made: u32,
    /// Of the current statement or condition.
    pub temporaries: Vec<LocalId>,
    /// Waiting to be rewritten.
    pub operands: Vec<(ExprId, Passing)>,
}

impl Rewriter<'_, '_> {
    /// The builder counts labels up from zero, so these count down from the top.
    pub(super) fn new_label(&mut self) -> Label {
        self.labels_made += 1;
        Label(u32::MAX - self.labels_made)
    }

    fn block(&mut self, block: Block, label: Option<Label>) -> Block {
        self.scope(block, label, Vec::new())
    }

    pub(super) fn statement(&mut self, Stmt { id, kind, site }: Stmt, out: &mut Block) {
        self.edit.site = site;
        let kind = match kind {
            StmtKind::Let(local, value) => {
                self.operand(value, self.edit.body[local].passing, out);
                self.declare(local, value)
            }
            StmtKind::Assign { place, value } => self.assign(place, value, out),
            StmtKind::Eval(value) => {
                self.operand(value, Passing::Lent, out);
                kind
            }
            StmtKind::Block(block) => StmtKind::Block(self.block(block, None)),
            StmtKind::Labelled(label, block) => StmtKind::Labelled(label, self.block(block, Some(label))),
            StmtKind::If { branches, otherwise } => self.choice(branches, otherwise),
            StmtKind::Switch(switch) => self.switch(*switch, out),
            StmtKind::Loop(repeat) => self.repeat(*repeat),
            StmtKind::Break(label) => self.leave(Jump::Break(label), out),
            StmtKind::Continue(label) => self.leave(Jump::Continue(label), out),
            StmtKind::Return(None) => self.leave(Jump::Return(None), out),
            StmtKind::Return(Some(value)) => self.give_back(value, out),
            StmtKind::Write(sink, ref pieces) => {
                self.write(sink, pieces, out);
                kind
            }
            StmtKind::Unreachable | StmtKind::OnUnwind(_) => kind,
        };
        out.push(Stmt { id, kind, site });
        self.drop_temporaries(out);
    }

    fn assign(&mut self, place: ExprId, value: ExprId, out: &mut Block) -> StmtKind {
        self.operand(value, Passing::Value, out);
        self.operand(place, Passing::Place, out);
        if !self.edit.owns(self.edit.body[place].ty) {
            return StmtKind::Assign { place, value };
        }
        // Arguments have no order, and the value must come first.
        let value = self.edit.hold(value, out);
        let value = self.edit.read(value);
        StmtKind::Eval(self.edit.call(Job::Assign, [place, value]))
    }

    fn write(&mut self, sink: Sink, pieces: &[Piece], out: &mut Block) {
        if let Sink::Append(place) = sink {
            self.operand(place, Passing::Place, out);
        }
        for operand in pieces.iter().flat_map(Piece::operands) {
            self.operand(operand, Passing::Lent, out);
        }
    }

    /// The value of a condition, once its temporaries are gone. Any statements that this takes go to `out`.
    fn settle(&mut self, value: ExprId, out: &mut Block) -> ExprId {
        self.operand(value, Passing::Value, out);
        if self.temporaries.is_empty() {
            return value;
        }
        let local = self.edit.hold(value, out);
        self.drop_temporaries(out);
        self.edit.read(local)
    }

    fn give_back(&mut self, value: ExprId, out: &mut Block) -> StmtKind {
        if let Some(local) = self.handed_over(value) {
            return self.leave(Jump::Return(Some(local)), out);
        }
        let value = self.settle(value, out);
        if self.scopes.iter().all(Scope::is_empty) {
            return StmtKind::Return(Some(value));
        }
        let local = self.edit.hold(value, out);
        self.leave(Jump::Return(Some(local)), out)
    }

    fn choice(&mut self, branches: Vec<(ExprId, Block)>, otherwise: Block) -> StmtKind {
        let site = self.edit.site;
        let branches = branches.into_iter().map(|(condition, block)| {
            self.edit.site = site;
            let mut before = Block::new();
            let condition = self.settle(condition, &mut before);
            (before, (condition, self.block(block, None)))
        });
        let (preludes, branches): (Vec<_>, Vec<_>) = branches.unzip();
        let otherwise = self.block(otherwise, None);
        if preludes.iter().all(Block::is_empty) {
            return StmtKind::If { branches, otherwise };
        }
        // Each branch becomes an `if` of its own that jumps over the rest, so a long chain stays flat.
        let (end, mut chain) = (self.new_label(), Block::new());
        for (before, (condition, mut block)) in preludes.into_iter().zip(branches) {
            block.push(self.edit.stmt(StmtKind::Break(end)));
            chain.extend(before);
            let branch = StmtKind::If { branches: vec![(condition, block)], otherwise: Block::new() };
            chain.push(self.edit.body.stmts.make(branch, site));
        }
        chain.extend(otherwise);
        StmtKind::Labelled(end, chain)
    }

    fn switch(&mut self, Switch { value, cases, otherwise }: Switch, out: &mut Block) -> StmtKind {
        StmtKind::Switch(Box::new(Switch {
            value: self.settle(value, out),
            cases: cases.into_iter().map(|(values, block)| (values, self.block(block, None))).collect(),
            otherwise: self.block(otherwise, None),
        }))
    }

    fn repeat(&mut self, mut repeat: Loop) -> StmtKind {
        if !repeat.setup.is_empty() {
            let mut setup = std::mem::take(&mut repeat.setup);
            setup.push(self.edit.stmt(StmtKind::Loop(Box::new(repeat))));
            return StmtKind::Block(self.block(setup, None));
        }
        let Loop { label, condition, step, body: written, .. } = repeat;
        let mut body = Block::new();
        let mut condition = condition.map(|condition| self.settle(condition, &mut body));
        if let Some(holds) = condition.take_if(|_| !body.is_empty()) {
            let otherwise = vec![self.edit.stmt(StmtKind::Break(label))];
            body.push(self.edit.stmt(StmtKind::If { branches: vec![(holds, Block::new())], otherwise }));
        }
        body.extend(self.block(written, Some(label)));
        StmtKind::Loop(Box::new(Loop { condition, step: self.block(step, Some(label)), body, ..repeat }))
    }
}
