//! The targets that the CMake module makes.

use indoc::{formatdoc, indoc};

use crate::build_systems::recipe;
use crate::building::large_module;
use crate::support::{Project, needs_tool};

/// A project with `targets` after the manual's first lines, once for each generator that is installed.
pub fn for_each_generator(targets: &str, files: &[(&str, &str)], test: impl Fn(&Project)) {
    for (generator, tool) in [("Ninja", "ninja"), ("Unix Makefiles", "make")] {
        if needs_tool("cmake") && needs_tool(tool) {
            let project = Project::new(files);
            project.write(
                "CMakeLists.txt",
                recipe("cmake").split("crow_add").next().unwrap().to_owned() + targets,
            );
            project.run("cmake", &["-B", "build", "-G", generator]).ok();
            test(&project);
        }
    }
}

/// Gives how many files were compiled.
pub fn build(project: &Project) -> usize {
    project.run("cmake", &["--build", "build"]).ok().matches("Building CXX").count()
}

#[test]
fn libraries_keep_their_own_exports_and_can_be_installed() {
    let targets = indoc! {"
        set(CMAKE_CXX_VISIBILITY_PRESET hidden)
        crow_add_library(alpha alpha/api.crow STATIC)
        crow_add_library(beta beta/api.crow SHARED)
        install(TARGETS alpha beta EXPORT demo)
        install(EXPORT demo FILE demoConfig.cmake DESTINATION lib/cmake/demo)
    "};
    let user = indoc! {"
        cmake_minimum_required(VERSION 3.20)
        project(user CXX)
        find_package(demo REQUIRED)
        add_executable(app app.cpp alpha.cpp)
        target_link_libraries(app alpha beta)
    "};
    let alpha = indoc! {r#"
        import "parts/helped"
        [[extern("C")]] [[link("resolv")]] decl func ns_get16(bytes: *u8) -> u32
        export func at(i: int) -> int {
          var bytes: [u8] = [0, 10]
          return ns_get16(bytes.ptr()) as int + helped.twenty() + i
        }
    "#};
    let app = indoc! {r#"
        #include "beta.hpp"
        int from_alpha();
        extern "C" int for_c();
        int main() {
          try { api::at(5); } catch (const crow::Panic&) { return from_alpha() + api::at(1) + for_c(); }
        }
    "#};
    let helped = "[[extern(\"C++\", \"help.hpp\")]] decl func help() -> int\nexport func twenty() -> int { return help() }";
    let files = [
        ("alpha/api.crow", alpha),
        ("alpha/parts/helped.crow", helped),
        ("alpha/parts/help.hpp", "inline int help() { return 20; }"),
        (
            "beta/api.crow",
            "export func at(i: int) -> int { return [1, 2][i] }\n[[extern(\"C\")]] func for_c() -> int { return 100 }",
        ),
        ("user/CMakeLists.txt", user),
        ("user/app.cpp", app),
        ("user/alpha.cpp", "#include \"alpha.hpp\"\nint from_alpha() { return api::at(0); }"),
    ];
    for_each_generator(targets, &files, |project| {
        build(project);
        project.run("cmake", &["--install", "build", "--prefix", "installed"]).ok();
        std::fs::remove_dir_all(project.path("build")).unwrap();
        let prefix = format!("-DCMAKE_PREFIX_PATH={}", project.path("installed").display());
        project.run("cmake", &["-S", "user", "-B", "build", &prefix]).ok();
        build(project);
        assert_eq!(project.run("./build/app", &[]).status, Some(132));
    });
}

#[test]
fn the_libraries_of_link_arrive_even_when_added_later() {
    let targets = "crow_add_executable(app main.crow)\nadd_library(own own.cpp)";
    let main = |declaration: &str, value: &str| {
        formatdoc! {r#"
            [[extern("C")]] [[link("own")]] decl func own() -> int
            {declaration}
            func main() -> int {{
              var bytes: [u8] = [0, 10]
              return own() + {value} as int
            }}
        "#}
    };
    let files = [("main.crow", &*main("", "bytes[0]")), ("own.cpp", "extern \"C\" int own() { return 1; }")];
    for_each_generator(targets, &files, |project| {
        build(project);
        assert_eq!(project.run("./build/app", &[]).status, Some(1));
        let declaration = "[[extern(\"C\")]] [[link(\"resolv\")]] decl func ns_get16(bytes: *u8) -> u32";
        project.write("main.crow", main(declaration, "ns_get16(bytes.ptr())"));
        build(project);
        assert_eq!(project.run("./build/app", &[]).status, Some(11));
    });
}

#[test]
fn a_library_that_the_project_links_by_its_path_is_not_searched_for() {
    let inner = indoc! {r#"
        crow_add_executable(app main.crow)
        add_library(Vendor::Thing INTERFACE IMPORTED)
        set_property(TARGET Vendor::Thing PROPERTY INTERFACE_LINK_LIBRARIES "${CMAKE_SOURCE_DIR}/libthing.a")
        target_link_libraries(app Vendor::Thing)
    "#};
    let main = "[[extern(\"C\")]] [[link(\"thing\")]] decl func thing() -> int\nfunc main() -> int { return thing() }";
    let files = [
        ("inner/CMakeLists.txt", inner),
        ("inner/main.crow", main),
        ("thing.c", "int thing() { return 7; }"),
    ];
    for_each_generator("add_subdirectory(inner)", &files, |project| {
        project.run("cc", &["-c", "thing.c"]).ok();
        project.run("ar", &["rcs", "libthing.a", "thing.o"]).ok();
        build(project);
        assert_eq!(project.run("./build/inner/app", &[]).status, Some(7));
    });
}

#[test]
fn a_program_that_outgrows_its_units_builds_and_then_compiles_one_file_for_an_edit() {
    let targets = "crow_add_executable(app main.crow)";
    for_each_generator(targets, &[("main.crow", "func main() {}")], |project| {
        let status = || project.run("./build/app", &[]).status.unwrap();
        let names = ["a", "b", "c", "d"];
        names.iter().for_each(|name| project.write(&format!("{name}.crow"), large_module(1)));
        let imports = names.map(|name| format!("import \"{name}\"\n")).concat();
        let sum = names.map(|name| format!("{name}.value()")).join(" + ");
        project.write("main.crow", format!("{imports}func main() -> int {{ return {sum} }}"));
        for _ in ["as one file", "configured again"] {
            build(project);
            assert_eq!(status(), 4);
        }
        assert_eq!(build(project), 0);
        project.write("c.crow", large_module(2));
        assert_eq!((build(project), status()), (1, 5));
        project.write(
            "c.crow",
            large_module(3).replace("int", "u8").replace("value", "small")
                + "export func value() -> int { return small() as int }",
        );
        build(project);
        assert_eq!((status(), build(project)), (6, 0));
    });
}
