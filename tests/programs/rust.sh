# Rust's standard library keeps pointers in thread-locals.
need rustc
rustc --version >/dev/null 2>&1 || skip "rustc has no toolchain"
rustc -O -C prefer-dynamic -C rpath -o in/main - <<'RUST'
thread_local!(static WORD: std::cell::Cell<&'static str> = const { std::cell::Cell::new("word") });
fn main() {
    println!("main thread: {} {:.2}", std::hint::black_box(WORD.get()), 1.5f64.sqrt());
    std::thread::spawn(|| println!("other thread: {}", WORD.replace("new"))).join().unwrap();
}
RUST
RUN=("${RUN_BY_NAME[@]}")
as_program
