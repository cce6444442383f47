//! Feeds libFuzzer's inputs to the target that `FUZZ_TARGET` names. `fuzz/run` starts it.

#![no_main]

// The commands keep these two readers to themselves.
#[path = "../../crates/cli/src/ace/inputs.rs"]
mod ace;
#[expect(dead_code, reason = "only a request's head is read")]
#[path = "../../crates/cli/src/server/http.rs"]
mod http;

mod folder;
mod mutate;
mod targets;

use std::sync::LazyLock;

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| {
    // Coverage is only repeatable on one thread.
    let threads = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread();
    threads.build_global().expect("this is the first pool");
    match std::env::var("FUZZ_TARGET").unwrap_or_default().as_str() {
        "meanings" => targets::meanings,
        "grammars" => targets::grammars,
        "engine" => targets::engine,
        "trees" => targets::trees,
        "lists" => targets::lists,
        "tables" => targets::tables,
        other => panic!("there is no target `{other}`"),
    }
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| TARGET(input));

libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], length: usize, most: usize, seed: u32| {
    if seed.is_multiple_of(3) {
        return libfuzzer_sys::fuzzer_mutate(buffer, length, most);
    }
    let mutated = mutate::mutated(&buffer[..length], seed);
    let length = mutated.len().min(most);
    buffer[..length].copy_from_slice(&mutated[..length]);
    length
});
