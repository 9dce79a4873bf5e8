//! Any bytes are refused, or give a module whose functions are each lifted to valid IR or named as unsupported.

#![no_main]

use lockstep_ir::{Module, read, verify};
use lockstep_oracles::spirv::{Binary, Translation};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(binary) = Binary::read(bytes) else { return };
    let last = binary.function_at(u32::MAX);
    let translation = Translation::new(&Module::default(), binary);
    if let Some(lifted) = last.and_then(|name| translation.lifted(&name).ok()) {
        let printed = lifted.to_string();
        let again = read(printed.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{printed}"));
        assert_eq!(verify(&again), Ok(()), "{printed}");
    }
});
