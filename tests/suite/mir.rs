//! The verifier accepts what the compiler makes, and refuses it once it has been broken.

use crowc::Compiler;
use crowc::diagnostic::Format;
use crowc::driver::Disk;
use crowc::mir::*;
use indoc::indoc;

use crate::support::Project;

const SOURCE: &str = indoc! {r#"
    var kept: [str]

    func subject(names: &[str], limit: int) -> int {
      var count = 0
      loop count < limit {
        let name = names[count]
        names[0] = name + "!"
        kept = names
        if name == "stop" { break }
        count = step(count, &kept)
      }
      println("{count}")
      return count
    }

    func step(n: int, seen: &[str]) -> int { return n + 1 }

    func main() {
      var names = ["a"]
      subject(&names, 1)
    }
"#};

fn program() -> Program {
    let (project, disk) = (Project::new(&[("main.crow", SOURCE)]), Disk::default());
    let mut compiler = Compiler::new(&disk, &[], Format::Plain);
    let built = compiler.check(&[project.path("main.crow")], |analysis, _| {
        analysis
            .is_valid()
            .then(|| lower(analysis.parsed, analysis.checked, Goal::Program, Default::default()))
    });
    built.unwrap().unwrap_or_else(|| panic!("{}", compiler.messages))
}

#[track_caller]
fn refuses(fault: &str, damage: impl FnOnce(&mut Body)) {
    let mut program = program();
    let (id, _) =
        program.functions.iter().find(|(_, function)| &program[function.name] == "subject").unwrap();
    assert_eq!(verify_at(&program, Phase::Built), Ok(()));
    damage(&mut program.functions[id].body);
    let verdict = verify_at(&program, Phase::Built).unwrap_err();
    assert!(
        verdict.starts_with("in subject at ") && verdict.contains(fault),
        "{verdict}\n{}",
        print(&program)
    );
}

/// Replaces each node that `pick` accepts by the operand that it gives.
fn unwrap_all(body: &mut Body, pick: fn(ExprKind) -> Option<ExprId>) {
    for id in (0..body.exprs.len()).map(ExprId::new) {
        if let Some(inner) = pick(body[id].kind) {
            body.exprs[id] = body[inner];
        }
    }
}

fn the_loop(body: &mut Body) -> &mut Loop {
    let mut loops = body.block.iter_mut().filter_map(|stmt| match &mut stmt.kind {
        StmtKind::Loop(repeat) => Some(repeat),
        _ => None,
    });
    loops.next().unwrap()
}

fn last_argument_of_step(body: &Body) -> ExprId {
    let mut calls = body.exprs.iter().filter_map(|(_, expr)| match expr.kind {
        ExprKind::Call { args, .. } => body[args].last().copied(),
        _ => None,
    });
    calls.next().unwrap()
}

#[test]
fn types_must_agree() {
    refuses("the initial value is int, not bool", |body| body.locals[LocalId::new(2)].ty = TypeDef::BOOL);
    refuses("cannot make f64", |body| {
        let condition = the_loop(body).condition.unwrap();
        body.exprs[condition].ty = TypeDef::F64;
    });
}

#[test]
fn an_owning_place_needs_a_copy_or_a_move() {
    refuses("without a copy or a move", |body| {
        unwrap_all(body, |kind| if let ExprKind::Copy(place) = kind { Some(place) } else { None });
    });
}

#[test]
fn a_change_needs_unshared_storage() {
    refuses("may be shared", |body| {
        unwrap_all(body, |kind| if let ExprKind::Unique(place) = kind { Some(place) } else { None });
    });
}

#[test]
fn passing_modes_are_kept() {
    refuses("`names` is lent, but is changed", |body| body.locals[LocalId::new(0)].passing = Passing::Lent);
    refuses("`count` is changed, but not marked so", |body| body.locals[LocalId::new(2)].changed = false);
    refuses("where a place is needed", |body| {
        let loan = last_argument_of_step(body);
        body.exprs[loan].kind = ExprKind::Zero;
    });
}

#[test]
fn a_local_is_declared_once_and_used_in_its_scope() {
    refuses("`count` is not in scope", |body| {
        let first = body.block[0].clone();
        body.block[0] = body.stmts.make(StmtKind::Block(vec![first]), body.block[0].site);
    });
    refuses("`limit` is declared twice", |body| {
        let StmtKind::Let(local, _) = &mut body.block[0].kind else { panic!() };
        *local = LocalId::new(1);
    });
}

#[test]
fn a_jump_stays_inside_its_label() {
    refuses("is outside it", |body| the_loop(body).label = Label(99));
}

#[test]
fn a_result_is_returned_on_every_path() {
    refuses("can reach its end", |body| body.block.retain(|stmt| matches!(stmt.kind, StmtKind::Let(..))));
    refuses("the returned value is void, not int", |body| body.block[0].kind = StmtKind::Return(None));
}

#[test]
fn each_statement_has_an_id_of_its_own() {
    refuses("two statements have one id", |body| body.block[1].id = body.block[0].id);
}

#[test]
fn expressions_are_trees() {
    refuses("has two parents", |body| {
        let condition = the_loop(body).condition.unwrap();
        body.block.last_mut().unwrap().kind = StmtKind::Eval(condition);
    });
}

#[test]
fn drops_grow_with_the_function_and_no_faster() {
    let drops = |locals: usize| {
        let line = |n| format!("  var s{n} = format(\"{{n}}\")\n  if n == {n} {{ return }}\n  grow(&s{n})\n");
        let body: String = (0..locals).map(line).collect();
        let source = format!("func grow(s: &str) {{}}\nfunc f(n: int) {{\n{body}}}\nfunc main() {{ f(1) }}");
        let ir = Project::new(&[("main.crow", &source)]).crowc(&["main.crow", "--emit", "llvm"]).ok();
        ir.matches("call void @crow_list_drop").count()
    };
    let (few, many) = (drops(100), drops(200));
    assert!(few >= 100 && many <= 2 * few, "{few} and {many}");
}

#[test]
fn the_text_shows_which_types_are_resources() {
    let source =
        "[[resource]] struct Door {}\nstruct House { front: Door }\nstruct Plan {}\nfunc main() {}\n";
    let text = Project::new(&[("main.crow", source)]).crowc(&["main.crow", "--emit", "mir"]).ok();
    for line in ["[[resource]] struct Door {", "[[resource]] struct House {", "struct Plan {"] {
        assert!(text.lines().any(|shown| shown.starts_with(line)), "{text}");
    }
}
