//! The types of the operations on lists and strings.

use super::{Verdict, Verifier};
use crate::mir::*;
use crate::types::IntType;

const COUNT: Ty = TypeDef::int(IntType::Isize);

impl Verifier<'_> {
    pub(super) fn storage_fits(&mut self, op: StorageOp, args: &[ExprId], ty: Ty) -> Verdict<bool> {
        use StorageOp::*;
        if args.len() > op.passings().len() {
            return Ok(false);
        }
        let operands = args.iter().zip(op.passings()).map(|(&arg, &passing)| self.operand(arg, passing));
        let operands = operands.collect::<Verdict<Vec<Ty>>>()?;
        let is_list = |ty| matches!(self.kind(ty), TypeKind::Str | TypeKind::List(_));
        let holds = |list, element| is_list(list) && self.is_sequence_of(list, element);
        let gives_nothing = ty == TypeDef::VOID;
        let of_strings = operands.iter().all(|&operand| operand == TypeDef::STR);
        Ok(match (op, &operands[..]) {
            (Len, &[of]) => self.element_of(of).is_some() && ty == COUNT,
            (Data, &[of]) => self.element_of(of).is_some_and(|element| self.points_to(ty, element)),
            (Slice(_), &[of, start, ref end @ ..]) => {
                is_list(of) && ty == of && start == COUNT && end.iter().all(|&end| end == COUNT)
            }
            (Repeat, &[element, count]) => count == COUNT && self.is_sequence_of(ty, element),
            (FromRaw, &[pointer, count]) => {
                count == COUNT && is_list(ty) && self.points_to(pointer, self.program.element(ty))
            }
            (Push, &[list, element, ref more @ ..]) => {
                holds(list, element) && more.iter().all(|&next| next == element) && gives_nothing
            }
            (Pop, &[list]) => holds(list, ty),
            (Append, &[list, more]) => is_list(list) && list == more && gives_nothing,
            (Concat, &[list, more]) => is_list(list) && list == more && ty == list,
            (Reserve | Truncate, &[list, count]) => count == COUNT && is_list(list) && gives_nothing,
            (CompareBytes, [_, _]) => of_strings && ty == TypeDef::int(IntType::I32),
            (HashBytes, [_]) => of_strings && ty == TypeDef::int(IntType::U64),
            (Row, &[table, index]) => index == COUNT && is_list(ty) && holds(table, ty),
            (IsUnique, &[list]) => is_list(list) && ty == TypeDef::BOOL,
            (Terminated, [_]) => of_strings && ty == TypeDef::STR,
            _ => false,
        })
    }
}
