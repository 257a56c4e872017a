//! Operations on lists and strings, and the writing of text.

use super::emitter::Emitter;
use super::expression::Precedence;
use super::literal::is_bare;
use crate::backend::runtime::spec_text;
use crate::mir::{Check, Expr, ExprId, Piece, Sink, Site, StorageOp, Ty, TypeKind};
use crate::syntax::ast::FormatSpec;
use crate::types::FloatType;

/// Compilers recurse once for each call of a chain, so a longer one is cut into statements.
const LONGEST_CHAIN: usize = 64;
/// The elements of a list literal pass through the stack, and clang takes time quadratic in their number. So a
/// literal with more elements or bytes than this is joined from pieces, each made in a function of its own.
const PIECE_ELEMENTS: u64 = 256;
pub const PIECE_BYTES: u64 = 64 << 10;

impl<'p> Emitter<'p> {
    pub fn storage(&mut self, op: StorageOp, operands: &[ExprId], node: &Expr) {
        use StorageOp::*;
        let (name, takes_site) = match op {
            Len if !matches!(self.program[self.body[operands[0]].ty].kind, TypeKind::Array(..)) => {
                self.put("LEN");
                return self.enclosed(operands[0]);
            }
            Len => ("size", false),
            Data => ("data", false),
            Slice(Check::Checked) => (if operands.len() == 2 { "slice_from" } else { "slice" }, true),
            Slice(_) => (if operands.len() == 2 { "part_from" } else { "part" }, false),
            Row => ("row", false),
            IsUnique => ("is_unique", false),
            Push if operands.len() > 2 => {
                self.method(operands[0], "push_all");
                self.put("{");
                self.commas(operands[1..].iter().copied(), Self::value);
                self.put("}");
                return self.last_site(node.site);
            }
            Push => ("push", true),
            Pop => ("pop", false),
            Append => ("append", true),
            Reserve => ("reserve", true),
            Truncate => ("truncate", false),
            Repeat => return self.made_by("repeat", op, operands, node),
            FromRaw => return self.made_by("from_raw", op, operands, node),
            Concat | Terminated => {
                self.runtime(if op == Concat { "concat" } else { "terminated" });
                self.put("(");
                self.commas(operands, |this, &operand| this.expression(operand, Precedence::Any));
                return self.last_site(node.site);
            }
            CompareBytes => return self.on_borrowed("compare", operands),
            HashBytes => return self.on_borrowed("hash", operands),
        };
        self.method(operands[0], name);
        self.commas(operands.iter().zip(op.passings()).skip(1), |this, (&id, &passing)| {
            this.argument(id, passing)
        });
        if takes_site { self.last_site(node.site) } else { self.put(")") }
    }

    fn piece_length(&self, list: Ty) -> usize {
        (PIECE_BYTES / self.program[self.program.element(list)].size).clamp(1, PIECE_ELEMENTS) as usize
    }

    pub fn is_made_in_pieces(&self, ty: Ty, count: usize) -> bool {
        matches!(self.program[ty].kind, TypeKind::List(_)) && count > self.piece_length(ty)
    }

    pub fn list_literal(&mut self, elements: &[ExprId], node: &Expr) {
        let most = self.piece_length(node.ty);
        if elements.len() <= most {
            return self.list_piece(elements, node);
        }
        self.put("[&]");
        self.braces(|this| {
            this.line("");
            this.ty(node.ty);
            this.put(" crow_all;");
            for piece in elements.chunks(most) {
                this.line("crow_all.");
                this.mention("append");
                this.put("([&] { return ");
                this.list_piece(piece, node);
                this.put("; }()");
                this.last_site(node.site);
                this.put(";");
            }
            this.line("return crow_all;");
        });
        self.put("()");
    }

    fn list_piece(&mut self, elements: &[ExprId], node: &Expr) {
        self.ty(node.ty);
        if elements.is_empty() {
            return self.put("{}");
        }
        self.put("::");
        self.mention("of");
        self.put("({");
        self.commas(elements.iter().copied(), Self::value);
        self.put("}");
        self.last_site(node.site);
    }

    /// An array's count is in its type, and it needs no memory.
    fn made_by(&mut self, maker: &'p str, op: StorageOp, operands: &[ExprId], node: &Expr) {
        self.ty(node.ty);
        self.put("::");
        self.mention(maker);
        self.put("(");
        self.argument(operands[0], op.passings()[0]);
        if let TypeKind::Array(..) = self.program[node.ty].kind {
            return self.put(")");
        }
        self.put(", ");
        self.value(operands[1]);
        self.last_site(node.site);
    }

    pub fn on_borrowed(&mut self, helper: &'p str, strings: &[ExprId]) {
        self.runtime(helper);
        self.put("(");
        self.commas(strings, |this, &string| this.operand(string, Precedence::Any));
        self.put(")");
    }

    pub fn write(&mut self, sink: Sink, pieces: &[Piece], site: Site) {
        self.line("");
        let whole = match sink {
            Sink::Output => Some("print"),
            Sink::Errors => Some("eprint"),
            Sink::Panic => Some("panic"),
            Sink::Append(_) => None,
        };
        if let (Some(helper), &[Piece::Text(text)]) = (whole, pieces)
            && is_bare(&self.program[text])
        {
            self.runtime(helper);
            self.put("(");
            self.string_literal(&self.program[text]);
            if let Sink::Panic = sink { self.last_site(site) } else { self.put(")") }
        } else if pieces.len() > LONGEST_CHAIN {
            return self.braces(|this| this.long_write(sink, pieces, site));
        } else {
            // With braces, a writer of no pieces cannot be read as a declaration.
            self.writer(sink, "", if pieces.is_empty() { ["{", "}"] } else { ["(", ")"] });
            pieces.iter().for_each(|&piece| self.piece(piece));
            self.deliver(sink, site);
        }
        self.put(";");
    }

    fn long_write(&mut self, sink: Sink, pieces: &[Piece], site: Site) {
        self.line("");
        self.writer(sink, " crow_line", ["{", "}"]);
        for chain in pieces.chunks(LONGEST_CHAIN) {
            self.put(";");
            self.line("crow_line");
            chain.iter().for_each(|&piece| self.piece(piece));
        }
        self.deliver(sink, site);
        self.put(";");
    }

    fn writer(&mut self, sink: Sink, name: &str, [open, close]: [&str; 2]) {
        self.runtime("Writer");
        self.out.extend([name, open]);
        if let Sink::Append(place) = sink {
            self.expression(place, Precedence::Any);
        }
        self.put(close);
    }

    fn deliver(&mut self, sink: Sink, site: Site) {
        match sink {
            Sink::Output => self.link("to_output"),
            Sink::Errors => self.link("to_errors"),
            Sink::Panic => {
                self.link("to_panic");
                self.site(site);
            }
            Sink::Append(_) => return,
        }
        self.put(")");
    }

    /// Up to the arguments of the next call of a chain.
    fn link(&mut self, method: &'p str) {
        if self.is_line_long() {
            self.line("    ");
        }
        self.put(".");
        self.mention(method);
        self.put("(");
    }

    fn piece(&mut self, piece: Piece) {
        match piece {
            Piece::Text(text) if is_bare(&self.program[text]) => {
                self.link("text");
                self.string_literal(&self.program[text]);
            }
            Piece::Text(text) => {
                self.link("string");
                self.typed_string(&self.program[text]);
            }
            Piece::Value { value, spec, quoted } => {
                self.link(match self.program[self.body[value].ty].kind {
                    TypeKind::Int(int) if int.is_signed() => "integer",
                    TypeKind::Int(_) => "natural",
                    TypeKind::Float(FloatType::F32) => "float32",
                    TypeKind::Float(FloatType::F64) => "float64",
                    TypeKind::Bool => "boolean",
                    TypeKind::Char if quoted => "quoted_character",
                    TypeKind::Char => "character",
                    TypeKind::Str if quoted => "quoted_string",
                    TypeKind::Str => "string",
                    _ => "address",
                });
                self.operand(value, Precedence::Any);
                self.spec(spec);
            }
        }
        self.put(")");
    }

    fn spec(&mut self, spec: FormatSpec<ExprId>) {
        let Some(text) = spec_text(spec) else { return };
        self.put(", ");
        if spec.named().next().is_none() {
            return self.string_literal(text.as_bytes());
        }
        self.runtime("Spec");
        self.put("(");
        self.string_literal(text.as_bytes());
        self.put(", ");
        self.commas(spec.named(), Self::value);
        self.put(").complete");
    }
}
