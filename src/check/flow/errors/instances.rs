//! About generics that pass a limit.

use crate::check::flow::Program;
use crate::check::flow::instances::{Blame, BrokenLimit, DEEPEST_ARGUMENT, MOST_PARTS};
use crate::diagnostic::{Code, Diagnostic};
use crate::types::TypeId;

fn blamed(program: Program, blame: Blame, diagnostic: Diagnostic) -> Diagnostic {
    let diagnostic = diagnostic.label(blame.span(program), "needed for this");
    match blame {
        Blame::Expr(owner, expr) => {
            program.unit(owner).into_iter().fold(diagnostic, |diagnostic, unit| unit.traced(expr, diagnostic))
        }
        Blame::Declaration(_) => diagnostic,
    }
}

pub fn runaway_generic(program: Program, limit: BrokenLimit, blame: Blame) -> Diagnostic {
    let (generic, problem) = match limit {
        BrokenLimit::Depth(generic) => {
            (generic, format!("has type arguments that nest past the limit of {DEEPEST_ARGUMENT}"))
        }
        BrokenLimit::Parts(generic) => {
            (generic, format!("has type arguments past the limit of {MOST_PARTS} parts"))
        }
        BrokenLimit::Count(generic) => {
            (generic, "is past the limit on how much code generics may expand to".to_owned())
        }
    };
    let diagnostic = Diagnostic::new(
        Code::RunawayGeneric,
        format!("an instance of `{}` {problem}", program.name(generic)),
    );
    blamed(program, blame, diagnostic).label(program.declaration(generic), "declared here").help(
        "each set of type arguments makes a copy of a generic, so it cannot use itself with ever larger ones",
    )
}

pub fn instance_too_large(program: Program, ty: TypeId, blame: Blame) -> Diagnostic {
    let message = format!("`{}` takes 1 GiB or more, which is past the limit", program.show(ty));
    blamed(program, blame, Diagnostic::new(Code::InstanceTooLarge, message))
        .help("use a list, which is kept on the heap")
}
