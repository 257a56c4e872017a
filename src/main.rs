/// With the system's allocator, a quarter of the time of a large translation goes to page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    crowc::cli::main()
}
