//! The library's files, which are compiled into crowc.

/// The names that a program may import as `std/NAME`.
pub const PUBLIC: &[&str] =
    &["collections", "csv", "fs", "io", "json", "math", "os", "path", "process", "random", "time"];

/// Each file's name, without `.crow`, and its text.
pub const FILES: &[(&str, &str)] = &[
    ("algorithms", include_str!("../../runtime/std/algorithms.crow")),
    ("char", include_str!("../../runtime/std/char.crow")),
    ("collections", include_str!("../../runtime/std/collections.crow")),
    ("core", include_str!("../../runtime/std/core.crow")),
    ("csv", include_str!("../../runtime/std/csv.crow")),
    ("failure", include_str!("../../runtime/std/failure.crow")),
    ("fs", include_str!("../../runtime/std/fs.crow")),
    ("fs_file", include_str!("../../runtime/std/fs_file.crow")),
    ("io", include_str!("../../runtime/std/io.crow")),
    ("json", include_str!("../../runtime/std/json.crow")),
    ("json_reader", include_str!("../../runtime/std/json_reader.crow")),
    ("list", include_str!("../../runtime/std/list.crow")),
    ("map", include_str!("../../runtime/std/map.crow")),
    ("math", include_str!("../../runtime/std/math.crow")),
    ("memory", include_str!("../../runtime/std/memory.crow")),
    ("option", include_str!("../../runtime/std/option.crow")),
    ("os", include_str!("../../runtime/std/os.crow")),
    ("parse", include_str!("../../runtime/std/parse.crow")),
    ("path", include_str!("../../runtime/std/path.crow")),
    ("prelude", include_str!("../../runtime/std/prelude.crow")),
    ("process", include_str!("../../runtime/std/process.crow")),
    ("random", include_str!("../../runtime/std/random.crow")),
    ("sort", include_str!("../../runtime/std/sort.crow")),
    ("sorted_map", include_str!("../../runtime/std/sorted_map.crow")),
    ("string", include_str!("../../runtime/std/string.crow")),
    ("time", include_str!("../../runtime/std/time.crow")),
    ("unicode", include_str!("../../runtime/std/unicode.crow")),
];
