use crowc::syntax::{Bodies, Module, Parsed, parse_program};

use super::{Files, errors_in, parse};

/// Each module outside the library, as `path name: items`.
fn outline(files: &[(&str, &str)]) -> Vec<String> {
    let (parsed, errors) = Files::new(files).parse();
    assert_eq!(errors, []);
    let Parsed { sources, names, modules, .. } = &parsed;
    let line = |module: &Module| {
        let items: Vec<&str> = module.items.iter().map(|&item| &names[parsed.name_of(item).name]).collect();
        format!("{} {}: {}", sources[module.file].path.display(), &names[module.name], items.join(" "))
    };
    modules.iter().filter(|(_, module)| !module.built_in).map(|(_, module)| line(module)).collect()
}

#[test]
fn imports_are_found_beside_the_file_and_then_in_the_import_folders() {
    let files = [
        ("app/main.crow", "import (\"./near\"; f = \"far\"\n \"geo/vec\")"),
        ("app/near.cw", "module match\nimport \"main\""),
        ("lib/near.crow", "unused"),
        ("lib/far.crow", ""),
        ("app/geo/vec.crow", "import \"../near\"\nimport \"../late\""),
        ("app/late.crow", "import \"std/math\""),
    ];
    let modules = [
        "app/main.crow main: near f vec",
        "app/near.cw match: main",
        "lib/far.crow far: ",
        "app/geo/vec.crow vec: near late",
        "app/late.crow late: math",
    ];
    assert_eq!(outline(&files), modules);
}

#[test]
fn an_included_file_joins_each_module_once() {
    let files = [
        ("main.crow", "const A = 1\n#include \"part.cw\"\n#include_once \"./part\"\nimport \"other\""),
        ("part.cw", "module ignored\n#include \"part.cw\"\nconst B = 2"),
        ("other.crow", "#include \"other.crow\"\n#include \"part.cw\""),
    ];
    assert_eq!(outline(&files), ["main.crow main: A B other", "other.crow other: B"]);
}

#[test]
fn every_spelling_of_the_core_opens_one_module() {
    let parsed =
        parse("#include <core/linux/core.cw>\n#include_once <core/core.crow>\n#include <core/core.h>");
    let (_, root) = parsed.modules.iter().find(|(_, module)| module.is_root).unwrap();
    assert_eq!(root.opened.len(), 1);
    assert_eq!(parsed.sources[parsed.modules[root.opened[0]].file].path.to_str(), Some("std/core.crow"));
}

#[test]
fn long_chains_of_imports_and_includes_are_followed() {
    for directive in ["import", "#include"] {
        let link = |n: usize| {
            (format!("m{n}.crow"), format!("{directive} \"m{}\"\nconst C = 1", (n + 1) % 1000).into_bytes())
        };
        let (parsed, errors) = Files((0..1000).map(link).collect()).parse();
        assert_eq!(errors, []);
        assert_eq!(parsed.sources.iter().filter(|(_, file)| !file.built_in).count(), 1000);
    }
}

#[test]
fn a_missing_root_is_named() {
    let (_, errors) = parse_program(&["gone.crow".into()], &[], &Files(Vec::new()), Bodies::Deferred);
    assert_eq!(errors[0].message, "cannot read `gone.crow`: there is no such file");
}

#[test]
fn files_as_people_save_them_are_read() {
    for text in [
        "",
        "\u{FEFF}",
        "\u{FEFF}module m\r\n\tconst Größe变 = 1 // é",
        "#!/usr/bin/env crowc\nmodule m",
        "#!",
    ] {
        parse(text);
    }
}

#[test]
fn other_encodings_are_named_with_their_line() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    for (bytes, line, cause) in [
        (b"const A = 1\n// caf\xE9\n".to_vec(), 2, "Latin-1"),
        (utf16("\u{FEFF}const A = 1\n"), 1, "UTF-16"),
        (utf16("const A = 1\nconst B = 2\n"), 1, "UTF-16"),
    ] {
        let errors = Files(vec![("main.crow".into(), bytes)]).errors();
        assert!(
            matches!(&errors[..], [error] if error.contains(cause) && error.contains(&format!(":{line}:"))),
            "{errors:?}"
        );
    }
}

#[test]
fn direction_overrides_are_refused_everywhere() {
    for text in [
        "// \u{202E}",
        "/* \u{2066} */",
        "const A = \"\u{202D}\"",
        "const A = `\u{2069}`",
        "const \u{202E}A = 1",
    ] {
        assert!(
            matches!(&errors_in(text)[..], [error] if error.contains("text-direction override")),
            "{text:?}"
        );
    }
}

#[test]
fn a_lone_carriage_return_is_refused() {
    for text in ["// All one line?\rfunc main() {}\r", "func main() {\r}\r"] {
        assert!(matches!(&errors_in(text)[..], [error] if error.contains("carriage return")), "{text:?}");
    }
}
