fn main() -> std::process::ExitCode {
    crowc::cli::main()
}
