fn main() {
    crow_build::Build::new().dir("crow").cpp_file("src/globe.cpp").compile("planner");
}
