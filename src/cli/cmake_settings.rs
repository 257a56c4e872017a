//! How CMake compiles a target's C++, from the file of `key=value` lines that the module generates.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::driver::{CppSettings, Standard, split_words};

/// The flags come in the order in which CMake gives them to the compiler.
pub fn add_target_settings(settings: &mut CppSettings, text: &str) {
    let values = |key: &'static str| {
        text.lines()
            .filter_map(move |line| line.strip_prefix(key)?.strip_prefix('='))
            .filter(|it| !it.is_empty())
    };
    let is_on = |value: &str| value == "1";
    let flag = |standard: Standard| {
        let has_extensions = !values("strict").any(is_on);
        OsString::from(Standard { has_extensions, ..standard }.flag())
    };
    let newest = |key| values(key).filter_map(|name| name.trim_start_matches("cxx_std_").parse().ok()).max();
    let default: Option<Standard> = newest("default-standard");
    let chosen = newest("standard").max(newest("feature").filter(|&needed| Some(needed) > default));

    let command = &mut settings.compiler;
    command.extend(values("compiler").map(OsString::from));
    command.extend(values("argument").flat_map(|words| split_words(words.as_bytes())));
    command.extend(default.map(flag));
    command.extend(values("define").map(|definition| format!("-D{definition}").into()));
    command.extend(values("include").map(|folder| format!("-I{folder}").into()));
    command.extend(values("system").map(|folder| format!("-isystem{folder}").into()));
    command.extend(values("flags").flat_map(|words| split_words(words.as_bytes())));
    command.extend(chosen.map(flag));
    command.extend(values("option").flat_map(|option| match option.strip_prefix("SHELL:") {
        Some(words) => split_words(words.as_bytes()),
        None => vec![option.into()],
    }));
    let own = values("include").filter(|folder| !values("system").any(|system| system == *folder));
    settings.include_dirs.extend(own.chain(values("system")).map(PathBuf::from));
    crate::driver::keep_first_of_each(&mut settings.include_dirs);
}
