/// One thread frees much of what another has made, which costs the system's allocator an eighth of a translation.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    crowc::cli::main()
}
