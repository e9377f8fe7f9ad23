need rustc
rustc --version >/dev/null 2>&1 || skip "rustc has no toolchain"
rustc --crate-type cdylib -O -o in/libbase.so - <<'RUST'
thread_local!(static COUNT: std::cell::Cell<i32> = std::cell::Cell::new(1));
#[no_mangle]
pub extern "C" fn base() -> i32 {
    let caught = std::panic::catch_unwind(|| std::panic::resume_unwind(Box::new(()))).is_err();
    std::thread::spawn(|| COUNT.with(|n| n.get())).join().unwrap() + caught as i32
}
RUST
top_calls_base
caller
both_ways
printed 'top: 2'
