//! `print` and its kin, `format`, `panic` and `assert`.

use super::operand::Operand;
use crate::check::{Checker, errors};
use crate::source::Span;
use crate::symbols::BuiltIn;
use crate::syntax::ast::{self, FormatPiece, FormatSpec};
use crate::types::body::{ExprId, ExprKind, Format, FormatTarget, Piece};
use crate::types::{IntType, Type};

impl Checker<'_> {
    pub(super) fn formatting_call(&mut self, function: BuiltIn, args: &[ast::ExprId], span: Span) -> Operand {
        let mut format = Format { target: FormatTarget::Panic, values: Vec::new(), pieces: Vec::new() };
        let mut rest = args;
        format.target = match (function, args) {
            (BuiltIn::Assert, [condition, message @ ..]) => {
                let (written, context) = self.substituted(*condition, self.expander.context);
                let text =
                    self.parsed.sources.text(self.syntax_in(context).ast[written].span).replace("\r\n", "\n");
                let separator = if message.is_empty() { "" } else { ": " };
                format.pieces.push(Piece::Text(format!("assertion failed: {text}{separator}").into_bytes()));
                rest = message;
                FormatTarget::Assert(self.condition(*condition))
            }
            (BuiltIn::Println, _) | (BuiltIn::Print, [_, ..]) => FormatTarget::Output,
            (BuiltIn::Eprintln, _) | (BuiltIn::Eprint, [_, ..]) => FormatTarget::Errors,
            (BuiltIn::Format, [_, ..]) => FormatTarget::String,
            (BuiltIn::Panic, [_, ..]) => FormatTarget::Panic,
            _ => {
                self.report(errors::missing_format(span, function == BuiltIn::Assert));
                FormatTarget::Panic
            }
        };
        if let [template, values @ ..] = rest {
            format.values = values.iter().map(|&value| self.printed(value)).collect();
            self.expanded(*template, |this, template| this.fill(&mut format, template));
        }
        if matches!(function, BuiltIn::Println | BuiltIn::Eprintln) {
            format.pieces.push(Piece::Text(b"\n".to_vec()));
        }
        let format = self.frame.body.formats.alloc(format);
        self.code(
            ExprKind::Format(format),
            if function == BuiltIn::Format { Type::STR } else { Type::VOID },
            span,
        )
    }

    fn printed(&mut self, value: ast::ExprId) -> ExprId {
        let printed = self.expr(value, Type::UNKNOWN);
        let printed = self.emit(printed);
        let expr = self.frame.body[printed];
        if expr.ty == Type::VOID
            && matches!(
                expr.kind,
                ExprKind::Call { .. }
                    | ExprKind::CallValue { .. }
                    | ExprKind::Cpp { .. }
                    | ExprKind::Format(_)
            )
        {
            self.report(errors::no_value(expr.span));
        }
        printed
    }

    fn fill(&mut self, format: &mut Format, template: ast::ExprId) {
        let ast::Expr { kind, span } = self.ast[template];
        let ast::ExprKind::Str(literal) = kind else {
            if !self.is_unresolved(template) {
                self.report(errors::format_not_literal(span));
            }
            self.frame.body.has_errors = true;
            return;
        };
        let argument_count = format.values.len();
        let used = match &self.ast[literal].format {
            None => {
                format.pieces.push(Piece::Text(self.ast[literal].bytes.clone()));
                0
            }
            Some(Err(fault)) => return self.report(errors::malformed_format(fault.span, fault.problem)),
            Some(Ok(pieces)) => self.fill_holes(format, span, pieces),
        };
        if let Some(&spare) = format.values[..argument_count].get(used) {
            self.report(errors::spare_argument(self.frame.body[spare].span, span));
        }
    }

    /// Gives the number of `{}` without a name.
    fn fill_holes(&mut self, format: &mut Format, literal: Span, pieces: &[FormatPiece]) -> usize {
        let own = self.own.and_then(|(_, branch)| branch.format_faults.get(&literal));
        let faults = own.or_else(|| self.shared.resolution.format_faults.get(&literal));
        faults.into_iter().flatten().for_each(|fault| self.report(fault.clone()));
        let (argument_count, mut used) = (format.values.len(), 0);
        for piece in pieces {
            let (position, spec, span) = match *piece {
                FormatPiece::Text(ref text) => {
                    format.pieces.push(Piece::Text(text.clone()));
                    continue;
                }
                FormatPiece::Hole { path: Some(path), spec, span } => {
                    format.values.push(self.printed(path));
                    (format.values.len() - 1, spec, span)
                }
                FormatPiece::Hole { path: None, spec, span } => {
                    used += 1;
                    if used == argument_count + 1 {
                        self.report(errors::missing_format_argument(span, argument_count));
                    }
                    if used > argument_count {
                        continue;
                    }
                    (used - 1, spec, span)
                }
            };
            let spec = spec.map(|path| {
                format.values.push(self.named_count(path));
                format.values.len() - 1
            });
            self.check_spec(spec, format.values[position], span);
            format.pieces.push(Piece::Value(position, spec));
        }
        used
    }

    /// The conversion is what keeps a width or a number of decimals in range.
    fn named_count(&mut self, path: ast::ExprId) -> ExprId {
        let count = self.expr(path, Type::UNKNOWN);
        let count = self.any_integer(count);
        let count = self.coerce(count, Type::int(IntType::U16));
        self.emit(count)
    }

    fn check_spec(&mut self, spec: FormatSpec<usize>, value: ExprId, span: Span) {
        let ty = self.type_of(value);
        let problem = if spec.base.is_some() && !Type::is_int(ty) {
            "a base is for integers"
        } else if spec.decimals.is_some() && !matches!(self.kind_of(ty), Type::Float(_)) {
            "decimals are for floats"
        } else if (spec.plus || spec.zero) && !self.model.is_number(ty) {
            "`+` and `0` are for numbers"
        } else {
            return;
        };
        if !self.is_error(ty) {
            self.report(errors::spec_does_not_fit(span, problem, &self.show(ty)));
        }
    }
}
