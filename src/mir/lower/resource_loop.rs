//! Loops over resources, which read each element where it is or move it out.

use super::Lowering;
use super::lowering::Binding;
use super::nodes::ISIZE;
use super::place::{KEY, VALUE};
use crate::mir::{Check, ExprId, Label, Loop, Passing, StorageOp, TypeDef};
use crate::syntax::operator::BinaryOp;
use crate::types::body as checked;

impl<'a> Lowering<'a, '_> {
    /// A loop that takes its operand drops what is left of each element at the end of its round.
    pub(super) fn resource_loop(
        &mut self,
        label: Label,
        key: Option<checked::LocalId>,
        item: checked::LocalId,
        source: checked::ExprId,
        body: &'a [checked::Stmt],
    ) -> Loop {
        self.site = self.site_of(source);
        let (raw, _) = self.lent_or_read(source);
        let (walked, name) = (self.locate(raw, true), self.name("index"));
        let counter = self.new_local(name, ISIZE, Passing::Value);
        self.start_rounds();
        self.walk(label, Vec::new(), walked, counter, |this| {
            let round = this.open_frame();
            for (name, part) in key.map(|key| (key, KEY)).into_iter().chain([(item, VALUE)]) {
                let value = this.walked_part(walked, counter, part);
                if !this.is_view(name) {
                    let local = this.declare(name);
                    this.initialise(local, value);
                    continue;
                }
                this.source.bindings[name.index()] = Some(Binding::Alias(value));
                if part == VALUE && this.is_moved(source) {
                    this.drop_at_end(value);
                }
            }
            this.statements(body);
            this.close_frame(round);
        })
    }

    /// Moves all the elements of the temporary `from` to the end of `list`.
    pub(super) fn move_elements(&mut self, list: ExprId, from: ExprId) {
        let list = if self.is_trivial(list) { list } else { self.locate(list, true) };
        let length = self.less_than_length(from, 0);
        self.count_up_to(length, |this, counter, _| {
            let (list, from) = (this.repeat(list), this.repeat(from));
            let element = this.element_at(from, counter);
            let push = this.storage(StorageOp::Push, &[list, element], TypeDef::VOID);
            this.discard(push);
        });
    }

    /// Drops the elements by calls that the optimiser can see, before the runtime lets go of them.
    pub(super) fn truncate_resources(&mut self, list: ExprId, length: ExprId) -> ExprId {
        let (list, length) = (self.locate(list, true), self.pin_value(length, true));
        let (whole, kept) = (self.less_than_length(list, 0), self.repeat(length));
        let count = self.safely(BinaryOp::Subtract, whole, kept);
        self.count_up_to(count, |this, counter, _| {
            let (kept, counter) = (this.repeat(length), this.local(counter));
            let index = this.safely(BinaryOp::Add, kept, counter);
            let element = this.element(list, index, Check::Safe);
            this.drop_resource(element);
        });
        let list = self.repeat(list);
        self.storage(StorageOp::Truncate, &[list, length], TypeDef::VOID)
    }
}
