fn main() -> std::process::ExitCode {
    forgec::run_upgrade_runner()
}
