//! The `facespace` command.

fn main() -> std::process::ExitCode {
    facespace::cli::main()
}
