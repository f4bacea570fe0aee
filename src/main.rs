fn main() -> std::process::ExitCode {
    forgec::run()
}
