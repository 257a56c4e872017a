//! A `str` or a Crow value that is lent has a stand-in, to which C++ may keep a reference. A hidden variable, the
//! *lender*, keeps it for as long as the lent variable lives; see `cpp-templates/bridge/lending.hpp`.

use super::super::operand::Operand;
use super::Passed;
use crate::check::Checker;
use crate::source::Span;
use crate::types::Layout;
use crate::types::body::{ExprId, ExprKind, LocalId, LocalKind, Stmt};
use crate::types::imported::Form;

const LENDER: &str = "crow_Lender";
const TEXT: &str = "crow_LentText<::std::string>";

/// A block that is being checked.
#[derive(Debug)]
pub(super) struct OpenBlock {
    closure_depth: u32,
    /// How many statements it had, and how many locals there were, at its start and after each statement.
    marks: Vec<(usize, usize)>,
    /// Each with its position among the statements.
    lenders: Vec<(usize, Home, LocalId, Stmt)>,
}

/// What a lent place is part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Home {
    Variable(LocalId),
    Borrowed,
    Global,
}

impl Checker<'_> {
    #[inline]
    pub(in crate::check::code) fn open_cpp_block(&mut self) {
        if self.model.has_imports() {
            let (closure_depth, marks) = (self.frame.closure_depth, vec![(0, self.frame.body.locals.len())]);
            self.frame.cpp.blocks.push(OpenBlock { closure_depth, marks, lenders: Vec::new() });
        }
    }

    #[inline]
    pub(in crate::check::code) fn mark_cpp_block(&mut self, stmts: &[Stmt]) {
        if let Some(block) = self.frame.cpp.blocks.last_mut() {
            block.marks.push((stmts.len(), self.frame.body.locals.len()));
        }
    }

    /// Declares each lender just after its variable.
    #[inline]
    pub(in crate::check::code) fn close_cpp_block(&mut self, stmts: &mut Vec<Stmt>) {
        if let Some(OpenBlock { mut lenders, .. }) = self.frame.cpp.blocks.pop() {
            lenders.sort_by_key(|it| it.0);
            lenders
                .into_iter()
                .rev()
                .for_each(|(position, .., declaration)| stmts.insert(position, declaration));
        }
    }

    /// `&text` as an object, which `form` then takes. If the callee `may_keep` it, its string outlasts the statement.
    pub(super) fn lent_text(&mut self, lent: ExprId, form: &mut Form, may_keep: bool, span: Span) -> ExprId {
        form.value = format!("{TEXT}::Call{{*static_cast<{TEXT}*>(#)}}");
        let (mut operands, mut kept) =
            (vec![(lent, Form::new("void*", "static_cast<void*>(#)"))], String::new());
        if may_keep {
            let (Passed { operand, mut forms }, stays_put) = self.lender_for(lent, span);
            operands.push((self.emit(operand), forms.remove(0)));
            kept = format!(", crow_bind_text($0, $1, {stays_put})");
        }
        let ty = self.model.bridge_type(TEXT, Layout { size: 104, align: 8 });
        let made = self.trusted("text", format!("{TEXT}($0, crow_at{kept})"), &operands, ty, span);
        self.emit(made)
    }

    /// The lender for the place in `lent`, and whether that place is sure to be there for as long as the lender is.
    pub(super) fn lender_for(&mut self, lent: ExprId, span: Span) -> (Passed, bool) {
        let (home, stays_put) = self.home_of(self.frame.body.lent(lent).unwrap_or(lent));
        let variable = if let Home::Variable(local) = home { Some(local.index()) } else { None };
        let blocks = self.frame.cpp.blocks.iter().enumerate();
        let position =
            blocks.filter(|(_, it)| it.closure_depth == self.frame.closure_depth).find_map(|(at, block)| {
                let after =
                    block.marks.partition_point(|&(_, locals)| variable.is_some_and(|it| it >= locals));
                Some((at, block.marks.get(after)?.0))
            });
        let (operand, stays_put) = match position {
            Some((block, position)) => (self.declared_lender(home, block, position, span), stays_put),
            // The variable is declared by the head that lends it, or there is no block.
            None => (self.new_lender(Home::Borrowed, span), false),
        };
        (Passed { operand, forms: vec![Form::object(LENDER, " const&")] }, stays_put)
    }

    fn home_of(&self, place: ExprId) -> (Home, bool) {
        let body = &self.frame.body;
        let field_of = |&part: &ExprId| {
            if let ExprKind::Field { base, .. } = body[part].kind { Some(base) } else { None }
        };
        let whole = body.whole(&self.model, place);
        let stays_put = std::iter::successors(Some(place), field_of).last() == whole;
        match whole.map(|whole| body[whole].kind) {
            Some(ExprKind::Local(name)) if let Some(named) = body.lender(name) => {
                (self.home_of(named).0, false)
            }
            Some(ExprKind::Local(local)) => match body[local].kind {
                LocalKind::Place | LocalKind::Receiver => (Home::Borrowed, stays_put),
                _ => (Home::Variable(local), stays_put),
            },
            Some(ExprKind::Global(_)) => (Home::Global, stays_put),
            _ => (Home::Borrowed, false),
        }
    }

    fn declared_lender(&mut self, home: Home, block: usize, position: usize, span: Span) -> Operand {
        let known = self.frame.cpp.blocks[block].lenders.iter().find(|it| it.1 == home).map(|it| it.2);
        let lender = known.unwrap_or_else(|| {
            let value = self.new_lender(home, span);
            let value = self.emit(value);
            let (lender, declaration) = self.put_aside(value, LocalKind::Let);
            self.frame.cpp.blocks[block].lenders.push((position, home, lender, declaration));
            lender
        });
        self.read(lender, span)
    }

    fn new_lender(&mut self, home: Home, span: Span) -> Operand {
        let reach = match home {
            Home::Variable(_) => "own_variable",
            Home::Borrowed => "borrowed_place",
            Home::Global => "global",
        };
        let ty = self.model.bridge_type(LENDER, Layout { size: 64, align: 8 });
        self.trusted("lender", format!("{LENDER}(crow_Reach::{reach})"), &[], ty, span)
    }
}
