use crowc::source::Names;
use crowc::syntax::ast::{Ast, ExprId, ExprKind, FormatPiece, Item, ItemKind, StringLiteral};
use crowc::syntax::lexer::lex;
use crowc::syntax::{Bodies, Parsed, ParsedFile, doc_text, parse_file};
use indoc::indoc;

use super::{errors_in, parse};

const WHOLE_GRAMMAR: &str = include_str!("../../golden/run/syntax/whole_grammar.crow");

fn root_tree(parsed: &Parsed) -> &Ast {
    parsed.ast(parsed.modules.iter().find(|(_, module)| module.is_root).unwrap().1.file)
}

fn root_items(parsed: &Parsed) -> Vec<&Item> {
    let (_, root) = parsed.modules.iter().find(|(_, module)| module.is_root).unwrap();
    root.items.iter().map(|&item| &parsed[item]).collect()
}

fn value_of(expression: &str) -> (Parsed, ExprId) {
    let parsed = parse(&format!("let x = {expression}"));
    let ItemKind::Variable(variable) = root_items(&parsed)[0].kind else { panic!("not a variable") };
    (parsed, variable.value.unwrap())
}

fn string(literal: &str) -> (StringLiteral, Parsed) {
    let (parsed, value) = value_of(literal);
    let ExprKind::Str(id) = root_tree(&parsed)[value].kind else { panic!("not a string") };
    (root_tree(&parsed)[id].clone(), parsed)
}

fn grouped(parsed: &Parsed, expr: ExprId) -> String {
    let show = |part| grouped(parsed, part);
    match root_tree(parsed)[expr].kind {
        ExprKind::Binary(op, left, right) => format!("({} {} {})", show(left), op.spelling(), show(right)),
        ExprKind::Unary(op, value) => format!("({}{})", op.spelling(), show(value)),
        ExprKind::Cast { value, ty } => format!("({} as {})", show(value), show(ty)),
        _ => parsed.sources.text(root_tree(parsed)[expr].span).to_owned(),
    }
}

#[test]
fn operators_group_by_precedence_and_to_the_left() {
    for (written, meant) in [
        (
            "a || b && c == d | e ^ f & g << h + i * j",
            "(a || (b && (c == (d | (e ^ (f & (g << (h + (i * j)))))))))",
        ),
        (
            "a * b + c >> d & e ^ f | g < h && i || j",
            "(((((((((a * b) + c) >> d) & e) ^ f) | g) < h) && i) || j)",
        ),
        ("a - b -% c +% d", "(((a - b) -% c) +% d)"),
        ("a + b * c - d", "((a + (b * c)) - d)"),
        ("a < b && c > d", "((a < b) && (c > d))"),
        ("-a.b[c]? as i64 * *p", "(((-a.b[c]?) as i64) * (*p))"),
        ("&a as *u8 as usize", "(((&a) as (*u8)) as usize)"),
        ("a +\n b", "(a + b)"),
    ] {
        let (parsed, value) = value_of(written);
        assert_eq!(grouped(&parsed, value), meant);
    }
}

#[test]
fn func_starts_a_type_unless_a_body_follows() {
    for (argument, is_type) in
        [("func(int, str) -> int", true), ("func()", true), ("func([int])", true), ("func(a, b) {}", false)]
    {
        let (parsed, value) = value_of(&format!("f[{argument}]"));
        let ExprKind::Index { args, .. } = root_tree(&parsed)[value].kind else { panic!("not an index") };
        assert_eq!(
            matches!(root_tree(&parsed)[root_tree(&parsed)[args][0]].kind, ExprKind::FuncType { .. }),
            is_type,
            "{argument}"
        );
    }
}

#[test]
fn strings_are_decoded() {
    assert_eq!(string(r#""a\n\r\t\0\\\'\"\xFF\u{e9}é""#).0.bytes, b"a\n\r\t\0\\'\"\xFF\xC3\xA9\xC3\xA9");
    assert_eq!(string("`a\\n\r\nb\rc`").0.bytes, b"a\\n\nb\rc");
}

#[test]
fn a_format_is_split_where_its_braces_are_spelled() {
    let (literal, parsed) = string(r#""\u{7B}{{\t{self.a:é^+012.3x}{:{<{a.w}.{d}}}}""#);
    let show = |piece: &FormatPiece| match piece {
        FormatPiece::Text(text) => String::from_utf8(text.clone()).unwrap(),
        FormatPiece::Hole { path, spec, .. } => {
            let text = |path: ExprId| parsed.sources.text(root_tree(&parsed)[path].span);
            format!("{} {}", path.map_or("", text), spec.map(text))
        }
    };
    let pieces: Vec<String> = literal.format.unwrap().unwrap().iter().map(show).collect();
    assert_eq!(pieces, ["{{\t", "self.a é^+012.3x", " {<{a.w}.{d}", "}"]);
    for faulty in
        ["{", "}", "{a + b}", "{0}", "{a.}", "{:z}", "{:{}}", "{:{w}", "{:.}", "{:65536}", "{:.99999999999}"]
    {
        assert!(string(&format!("\"{faulty}\"")).0.format.unwrap().is_err(), "{faulty}");
    }
}

#[test]
fn doc_comments_belong_to_the_next_item() {
    let parsed = parse(indoc! {"
        // Plain.
        /// One.
        ///
        ///   Two.
        [[inline]]
        func a() {} /// Trailing.
        func b() {}
        [[inline]]
        /*! Block
         * text. */
        func c() {}
        //// A rule.
        func d() {}
    "});
    let text = |item: &&Item| item.doc.map_or("none".to_owned(), |doc| doc_text(parsed.sources.text(doc)));
    assert_eq!(
        root_items(&parsed).iter().map(text).collect::<Vec<_>>(),
        ["One.\n\n  Two.", "none", "Block\ntext.", "none"]
    );
}

#[test]
fn a_long_file_keeps_its_docs_and_has_one_start() {
    let items = "/// Doc.\nfunc f() { g(1, 2, 3) }\n".repeat(1000);
    assert!(root_items(&parse(&items)).iter().all(|item| item.doc.is_some()));
    let late = format!("func f() {{ {} }}\nmodule late", "g();".repeat(1000));
    assert!(errors_in(&late)[0].contains("`module` line comes first"));
}

#[test]
fn indentation_means_nothing_in_a_sound_file() {
    for indent in ["", "\t\t", " "] {
        parse(
            &WHOLE_GRAMMAR
                .lines()
                .map(|line| format!("{indent}{}\r\n", line.trim_start()))
                .collect::<String>(),
        );
    }
}

#[test]
fn half_typed_code_keeps_its_names() {
    let names = Names::default();
    let parsed = parse_file(
        "func f() {\n  point.\n  let kept = call(first,\n  let next = 1\n}",
        1,
        &names,
        Bodies::WithFile,
    );
    let ast = parsed.ast;
    assert_eq!(parsed.diagnostics.len(), 2);
    let used = ast.exprs.iter().filter_map(|(_, expr)| match expr.kind {
        ExprKind::Call { callee, args } => Some([&[callee], &ast[args]].concat()),
        _ => None,
    });
    let name =
        |expr: ExprId| if let ExprKind::Name(ident) = ast[expr].kind { &names[ast[ident].name] } else { "?" };
    assert_eq!(used.flatten().map(name).collect::<Vec<_>>()[..4], ["?", "point", "call", "first"]);
    assert!(names.find("kept").is_some() && names.find("next").is_some());
}

/// Takes out, doubles or replaces tokens, or cuts the text short.
#[test]
fn mangled_programs_get_errors_inside_the_file() {
    let (tokens, mut random) = (lex(WHOLE_GRAMMAR, 0).tokens, fastrand::Rng::with_seed(1));
    let mut pick = || {
        let span = tokens[random.usize(..tokens.len())].span;
        (span.start as usize..span.end as usize, random.u8(..8))
    };
    let rounds = std::env::var("CROW_PARSER_ROUNDS").map_or(500, |rounds| rounds.parse().unwrap());
    let mut refused = 0;
    for round in 0..rounds {
        let mut text = WHOLE_GRAMMAR.to_owned();
        for _ in 0..=round % 8 {
            let ((place, how), (other, _)) = (pick(), pick());
            match how {
                _ if text.get(place.clone()).is_none() => {}
                0 => text.truncate(place.start),
                1 | 2 => text.replace_range(place, ""),
                3 => text.insert(place.start, '\n'),
                4 => text.insert_str(place.start, &WHOLE_GRAMMAR[other]),
                _ => text.replace_range(place, &WHOLE_GRAMMAR[other]),
            }
        }
        let ParsedFile { ast, diagnostics: errors, .. } =
            parse_file(&text, 0, &Names::default(), Bodies::WithFile);
        let labels = errors.iter().flat_map(|error| &error.labels).map(|label| label.span);
        for span in labels
            .chain(ast.exprs.iter().map(|(_, expr)| expr.span))
            .chain(ast.stmts.iter().map(|(_, stmt)| stmt.span))
        {
            assert!(text.get(span.start as usize..span.end as usize).is_some(), "{span:?} in:\n{text}");
        }
        let has_hole = ast.exprs.iter().any(|(_, expr)| matches!(expr.kind, ExprKind::Error));
        assert!(!has_hole || !errors.is_empty(), "no error for:\n{text}");
        refused += usize::from(!errors.is_empty());
    }
    assert!(refused > rounds / 2);
}
