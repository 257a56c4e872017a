//! Joins a program to the runtime's core as text, so that the optimiser sees both. Clang cannot be asked to do it
//! before version 17, and `llvm-link` is not always installed with it.

use rustc_hash::FxHashSet;

/// One module from the program and the IR that clang made of the core. The core's functions become private, so
/// those that the program does not use cost nothing.
pub fn link(program: &str, core: &str) -> String {
    let lines = || core.lines().chain(program.lines());
    let mut known: FxHashSet<&str> =
        lines().filter(|line| !is_declaration(line)).filter_map(global_name).collect();
    let mut joined = String::with_capacity(core.len() + program.len());
    let core_lines = core.lines().count();
    let has_unsized_lifetimes =
        core.lines().any(|line| line.starts_with("declare void @llvm.lifetime.start.p0(ptr"));
    for (index, line) in lines().enumerate() {
        if is_declaration(line) && global_name(line).is_some_and(|name| !known.insert(name)) {
            continue;
        }
        if let Some([head, rest]) = has_unsized_lifetimes.then(|| around_lifetime_size(line)).flatten() {
            joined.extend([head, "(", rest, "\n"]);
            continue;
        }
        match line.strip_prefix("define ").filter(|rest| index < core_lines && is_external(rest)) {
            Some(rest) => joined.extend(["define internal ", rest, "\n"]),
            None => joined.extend([line, "\n"]),
        }
    }
    joined
}

/// From version 22 a lifetime has no size. LLVM still reads the older form, but not both in one module.
fn around_lifetime_size(line: &str) -> Option<[&str; 2]> {
    let (head, arguments) = line.split_once('(')?;
    let rest = arguments.strip_prefix("i64 ")?.split_once(", ")?.1;
    head.trim_start().starts_with("call void @llvm.lifetime.").then_some([head, rest])
}

fn is_declaration(line: &str) -> bool {
    line.starts_with("declare ")
        || global_name(line).is_some_and(|name| line[name.len()..].starts_with(" = external "))
}

/// The function or variable that a line declares or defines.
fn global_name(line: &str) -> Option<&str> {
    if !["@", "declare ", "define "].iter().any(|start| line.starts_with(start)) {
        return None;
    }
    let rest = &line[line.find('@')?..];
    let end = match rest.strip_prefix("@\"") {
        Some(quoted) => quoted.find('"')? + 3,
        None => rest.find([' ', '('])?,
    };
    Some(&rest[..end])
}

/// Whether what follows `define` has no linkage of its own.
fn is_external(definition: &str) -> bool {
    !["internal ", "private ", "linkonce", "weak", "available_externally ", "hidden "]
        .iter()
        .any(|linkage| definition.starts_with(linkage))
}

#[cfg(test)]
mod tests {
    use indoc::indoc;

    #[test]
    fn each_name_is_declared_or_defined_once() {
        let core = indoc! {r#"
            @stdout = external global ptr
            define dso_local void @crow_flush() {
            define internal void @helper() {
            declare i32 @puts(ptr)
            declare i32 @atoi(ptr)
        "#};
        let program = indoc! {r#"
            @.text0 = private constant [20 x i8] c"@puts = external ()\00"
            define i32 @atoi(ptr %text) {
            declare void @crow_flush()
            declare void @puts(ptr, i32)
            declare void @"a (b)"()
            @stdout = external global i64
        "#};
        let joined = indoc! {r#"
            @stdout = external global ptr
            define internal dso_local void @crow_flush() {
            define internal void @helper() {
            declare i32 @puts(ptr)
            @.text0 = private constant [20 x i8] c"@puts = external ()\00"
            define i32 @atoi(ptr %text) {
            declare void @"a (b)"()
        "#};
        assert_eq!(super::link(program, core), joined);
    }

    #[test]
    fn lifetimes_take_the_form_that_the_core_has() {
        let call = "  call void @llvm.lifetime.start.p0(i64 24, ptr %a)\n";
        let program = format!("{call}declare void @llvm.lifetime.start.p0(i64, ptr)\n");
        let older = "declare void @llvm.lifetime.start.p0(i64 immarg, ptr nocapture)\n";
        assert_eq!(super::link(&program, older), format!("{older}{call}"));
        let newer = "declare void @llvm.lifetime.start.p0(ptr captures(none))\n";
        assert_eq!(
            super::link(&program, newer),
            format!("{newer}  call void @llvm.lifetime.start.p0(ptr %a)\n")
        );
    }
}
