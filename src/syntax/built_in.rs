//! The library's files, which are compiled into crowc.

/// The names that a program may import as `std/NAME`.
pub const PUBLIC: &[&str] = &["collections", "io", "math", "os"];

/// Each file's name, without `.crow`, and its text.
pub const FILES: &[(&str, &str)] = &[
    ("char", include_str!("../../runtime/std/char.crow")),
    ("collections", include_str!("../../runtime/std/collections.crow")),
    ("core", include_str!("../../runtime/std/core.crow")),
    ("io", include_str!("../../runtime/std/io.crow")),
    ("list", include_str!("../../runtime/std/list.crow")),
    ("map", include_str!("../../runtime/std/map.crow")),
    ("math", include_str!("../../runtime/std/math.crow")),
    ("memory", include_str!("../../runtime/std/memory.crow")),
    ("option", include_str!("../../runtime/std/option.crow")),
    ("os", include_str!("../../runtime/std/os.crow")),
    ("parse", include_str!("../../runtime/std/parse.crow")),
    ("prelude", include_str!("../../runtime/std/prelude.crow")),
    ("sort", include_str!("../../runtime/std/sort.crow")),
    ("string", include_str!("../../runtime/std/string.crow")),
    ("unicode", include_str!("../../runtime/std/unicode.crow")),
];
