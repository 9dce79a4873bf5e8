//! Any bytes are refused, or give a module whose printed form reads back as itself.

#![no_main]

use lockstep_ir::analysis::{Cfg, Dominators, Loops};
use lockstep_ir::{read, verify};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(module) = read(bytes) else { return };
    let printed = module.to_string();
    if verify(&module).is_err() {
        return;
    }
    let again = read(printed.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{printed}"));
    assert_eq!(verify(&again), Ok(()));
    assert_eq!(again.to_string(), printed);
    if let Some((name, function)) = module.functions.last() {
        assert_eq!(verify(&module.extract([name])), Ok(()));
        let cfg = Cfg::new(function);
        Loops::new(&cfg, &Dominators::new(&cfg));
    }
});
