//! The functions that copy, drop and assign values of each type. They are made on demand.

use rustc_hash::FxHashMap;

use super::editor::Editor;
use crate::mir::*;
use crate::syntax::Module;
use crate::syntax::operator::BinaryOp;
use crate::types::IntType;

const COUNT: Ty = TypeDef::int(IntType::Isize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Job {
    /// `(lent T) -> T`, for a struct, enum or array.
    Copy,
    /// `(&T)`, for a struct, enum or array.
    Drop,
    /// `(&T, T)`: stores, then drops what was there.
    Assign,
    /// `(&T, T) -> *T`: stores into a place that holds nothing, from inside an expression.
    Keep,
    CopyMany,
    DropMany,
}

pub struct Glue<'p> {
    pub program: &'p mut Program,
    functions: FxHashMap<(Job, Ty), FunctionId>,
    /// Still without a body. Types may be nested too deeply to recurse over.
    waiting: Vec<(Job, Ty, FunctionId)>,
    pointers: FxHashMap<Ty, Ty>,
}

impl<'p> Glue<'p> {
    pub fn new(program: &'p mut Program) -> Self {
        let pointers = program.types.iter().filter_map(|(pointer, ty)| match ty.kind {
            TypeKind::Pointer(target) => Some((target, pointer)),
            _ => None,
        });
        Glue { pointers: pointers.collect(), program, functions: FxHashMap::default(), waiting: Vec::new() }
    }

    pub fn function(&mut self, job: Job, ty: Ty) -> FunctionId {
        if let Some(&known) = self.functions.get(&(job, ty)) {
            return known;
        }
        let (name, result) = match job {
            Job::Copy => ("copy", ty),
            Job::Drop => ("drop", TypeDef::VOID),
            Job::Assign => ("assign", TypeDef::VOID),
            Job::Keep => ("keep", self.pointer_to(ty)),
            Job::CopyMany => ("copy_many", TypeDef::VOID),
            Job::DropMany => ("drop_many", TypeDef::VOID),
        };
        let function = Function::blank(self.program.names.intern(name), Module::PRELUDE, &[], result);
        let id = self.program.functions.alloc(Function { inline_hint: true, ..function });
        self.functions.insert((job, ty), id);
        self.waiting.push((job, ty, id));
        id
    }

    pub fn finish(mut self) {
        while let Some((job, ty, id)) = self.waiting.pop() {
            let mut editor = Editor { glue: &mut self, body: Body::default(), site: Site::CALLER };
            let params = editor.params(job, ty);
            editor.body.block = editor.perform(job, ty, &params);
            let body = editor.body;
            let function = &mut self.program.functions[id];
            (function.param_count, function.body) = (params.len() as u32, body);
        }
    }

    fn pointer_to(&mut self, target: Ty) -> Ty {
        let pointer = TypeDef::pointer(target, self.program.data_model);
        *self.pointers.entry(target).or_insert_with(|| self.program.types.alloc(pointer))
    }
}

impl Editor<'_, '_> {
    fn params(&mut self, job: Job, ty: Ty) -> Vec<LocalId> {
        use Passing::*;
        let pointer = self.glue.pointer_to(ty);
        let params: &[_] = match job {
            Job::Copy => &[(ty, Lent)],
            Job::Drop => &[(ty, Place)],
            Job::Assign | Job::Keep => &[(ty, Place), (ty, Value)],
            Job::CopyMany => &[(pointer, Value), (pointer, Value), (COUNT, Value)],
            Job::DropMany => &[(pointer, Value), (COUNT, Value)],
        };
        params.iter().map(|&(ty, passing)| self.local(ty, passing)).collect()
    }

    fn perform(&mut self, job: Job, ty: Ty, params: &[LocalId]) -> Block {
        let mut out = Block::new();
        match job {
            Job::Copy => {
                // All the bytes come first; then each part that owns something is replaced by its copy.
                let bytes = self.read(params[0]);
                let copy = self.hold(bytes, &mut out);
                self.for_each_owning_part(params[0], &mut out, |editor, part| {
                    let (from, to) = (editor.read(params[0]), editor.change(copy));
                    let (from, to) = (part(editor, from), part(editor, to));
                    editor.copy_into(to, from)
                });
                let copy = self.read(copy);
                out.push(self.stmt(StmtKind::Return(Some(copy))));
            }
            Job::Drop => {
                if let Some(callee) = self.program().dropper_of_destructor(ty) {
                    let whole = self.read(params[0]);
                    let args = self.body.operands.add([whole]);
                    let call = self.expr(ExprKind::Call { callee, args }, TypeDef::VOID);
                    out.push(self.stmt(StmtKind::Eval(call)));
                }
                self.for_each_owning_part(params[0], &mut out, |editor, part| {
                    let whole = editor.read(params[0]);
                    let part = part(editor, whole);
                    editor.drop(part)
                });
            }
            Job::Assign => {
                let (old, new) = (self.read(params[0]), self.read(params[1]));
                let old = self.hold(old, &mut out);
                out.extend([self.overwrite(params[0], new), self.drop_local(old)]);
            }
            Job::Keep => {
                let (place, value, pointer) =
                    (self.read(params[0]), self.read(params[1]), self.glue.pointer_to(ty));
                let address = self.expr(ExprKind::AddressOf(place), pointer);
                out.extend([self.overwrite(params[0], value), self.stmt(StmtKind::Return(Some(address)))]);
            }
            Job::CopyMany => {
                let count = self.read(params[2]);
                self.count_to(count, &mut out, |editor, index| {
                    let (to, from) = (editor.pointee(params[0], index), editor.pointee(params[1], index));
                    editor.copy_into(to, from)
                });
            }
            Job::DropMany => {
                let count = self.read(params[1]);
                self.count_to(count, &mut out, |editor, index| {
                    let element = editor.pointee(params[0], index);
                    editor.drop(element)
                });
            }
        }
        out
    }

    fn copy_into(&mut self, place: ExprId, from: ExprId) -> Stmt {
        let value = self.copy(from);
        self.stmt(StmtKind::Assign { place, value })
    }

    /// Runs `action` for each owning part that `whole` has. It is given a way to pick that part from a place.
    fn for_each_owning_part(
        &mut self,
        whole: LocalId,
        out: &mut Block,
        mut action: impl FnMut(&mut Self, &dyn Fn(&mut Self, ExprId) -> ExprId) -> Stmt,
    ) {
        match self.program()[self.body[whole].ty].kind.clone() {
            TypeKind::Struct(_, fields) => {
                for (index, Field { ty, .. }) in (0..).zip(fields) {
                    if self.owns(ty) {
                        out.push(action(self, &|editor, base| {
                            editor.expr(ExprKind::Field { base, index }, ty)
                        }));
                    }
                }
            }
            TypeKind::Enum(_, repr, variants) => {
                let mut cases = Vec::new();
                for (variant, Variant { tag, payload, .. }) in (0..).zip(variants) {
                    let Some(ty) = payload.filter(|&ty| self.owns(ty)) else { continue };
                    let stmt =
                        action(self, &|editor, base| editor.expr(ExprKind::Payload { base, variant }, ty));
                    cases.push((vec![tag], vec![stmt]));
                }
                let whole = self.read(whole);
                let value = self.expr(ExprKind::Tag(whole), TypeDef::int(repr));
                out.push(self.stmt(StmtKind::Switch(Box::new(Switch {
                    value,
                    cases,
                    otherwise: Block::new(),
                }))));
            }
            TypeKind::Array(ty, length) => {
                let length = self.int(length.into(), COUNT);
                self.count_to(length, out, |editor, counter| {
                    action(editor, &|editor, base| {
                        let index = editor.read(counter);
                        editor.expr(ExprKind::Index { base, index, check: Check::Safe }, ty)
                    })
                });
            }
            other => unreachable!("{other:?} has no parts"),
        }
    }

    fn count_to(&mut self, count: ExprId, out: &mut Block, action: impl FnOnce(&mut Self, LocalId) -> Stmt) {
        let (counter, one) = (self.local(COUNT, Passing::Value), self.int(1, COUNT));
        let condition = self.binary(counter, BinaryOp::Less, count, TypeDef::BOOL);
        let next = self.binary(counter, BinaryOp::Add, one, COUNT);
        let repeat = Loop {
            label: Label(0),
            setup: vec![self.declare_zeroed(counter)],
            condition: Some(condition),
            step: vec![self.overwrite(counter, next)],
            body: vec![action(self, counter)],
            makes_progress: true,
        };
        out.push(self.stmt(StmtKind::Loop(Box::new(repeat))));
    }

    /// `*(first + index)`
    fn pointee(&mut self, first: LocalId, index: LocalId) -> ExprId {
        let (ty, index) = (self.body[first].ty, self.read(index));
        let pointer = self.binary(first, BinaryOp::Add, index, ty);
        self.expr(ExprKind::Deref { pointer, check: Check::Safe }, self.program().element(ty))
    }

    fn binary(&mut self, left: LocalId, op: BinaryOp, right: ExprId, ty: Ty) -> ExprId {
        let left = self.read(left);
        self.expr(ExprKind::Binary { op, check: Check::Safe, left, right }, ty)
    }
}
