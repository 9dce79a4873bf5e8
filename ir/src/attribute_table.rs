//! Where each of LLVM's keyword attributes may stand, and on which types.

use crate::{Access, Captured, MemoryEffects};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Subject {
    Anything,
    Function,
    /// A function or a pointer parameter.
    FunctionOrPointer,
    Value,
    Parameter,
    Integer,
    Pointer,
    PointerParameter,
    Float,
}

/// What a keyword applies to; none if no LLVM from 14 to 22 has it.
pub(crate) fn subject(word: &str) -> Option<Subject> {
    const FUNCTION: &str = "allockind allocsize alwaysinline argmemonly builtin cold convergent coro_elide_safe \
        coro_only_destroy_when_complete disable_sanitizer_instrumentation fn_ret_thunk_extern hot hybrid_patchable \
        inaccessiblemem_or_argmemonly inaccessiblememonly inlinehint jumptable memory minsize mustprogress naked \
        nobuiltin nocallback nocf_check nocreateundeforpoison nodivergencesource noduplicate noimplicitfloat noinline \
        nomerge nonlazybind noprofile norecurse noredzone noreturn nosanitize_bounds nosanitize_coverage nosync \
        nounwind null_pointer_is_valid optdebug optforfuzzing optnone optsize presplitcoroutine returns_twice \
        safestack sanitize_address sanitize_alloc_token sanitize_hwaddress sanitize_memory sanitize_memtag \
        sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking sanitize_thread sanitize_type \
        shadowcallstack skipprofile speculatable speculative_load_hardening ssp sspreq sspstrong strictfp uwtable \
        vscale_range willreturn";
    static FUNCTION_WORDS: std::sync::LazyLock<rustc_hash::FxHashSet<&str>> =
        std::sync::LazyLock::new(|| FUNCTION.split_whitespace().collect());
    Some(match word {
        "noundef" | "inreg" | "noext" => Subject::Value,
        "returned" | "immarg" | "swiftself" | "swiftasync" | "allocalign" => Subject::Parameter,
        "signext" | "zeroext" | "range" => Subject::Integer,
        "nofpclass" => Subject::Float,
        "align" | "dereferenceable" | "dereferenceable_or_null" | "noalias" | "nonnull" => Subject::Pointer,
        "allocptr" | "byref" | "byval" | "captures" | "dead_on_return" | "dead_on_unwind" | "elementtype"
        | "inalloca" | "initializes" | "nest" | "nocapture" | "sret" | "swifterror" | "writable" => {
            Subject::PointerParameter
        }
        "readnone" | "readonly" | "writeonly" | "preallocated" => Subject::FunctionOrPointer,
        "nofree" | "alignstack" => Subject::Anything,
        _ => return FUNCTION_WORDS.contains(word).then_some(Subject::Function),
    })
}

/// The names that `nofpclass` gives to masks, wider ones first.
pub(crate) const FLOAT_CLASSES: [(&str, u16); 16] = [
    ("all", 0x3ff),
    ("nan", 0x003),
    ("snan", 0x001),
    ("qnan", 0x002),
    ("inf", 0x204),
    ("ninf", 0x004),
    ("pinf", 0x200),
    ("zero", 0x060),
    ("nzero", 0x020),
    ("pzero", 0x040),
    ("sub", 0x090),
    ("nsub", 0x010),
    ("psub", 0x080),
    ("norm", 0x108),
    ("nnorm", 0x008),
    ("pnorm", 0x100),
];

/// The names that `captures` gives to parts of a pointer, stronger ones first.
pub(crate) const CAPTURED_PARTS: [(&str, Captured); 4] = [
    ("address", Captured::ADDRESS),
    ("address_is_null", Captured::ADDRESS_IS_NULL),
    ("provenance", Captured::PROVENANCE),
    ("read_provenance", Captured::READ_PROVENANCE),
];

/// The names that `memory` gives to each [`crate::Access`], indexed by its bits.
pub(crate) const ACCESSES: [&str; 4] = ["none", "read", "write", "readwrite"];

impl MemoryEffects {
    /// The locations that `memory` can name.
    pub(crate) fn locations(&mut self) -> [(&'static str, &mut Access); 5] {
        let [first, second] = &mut self.target;
        [
            ("argmem", &mut self.arguments),
            ("inaccessiblemem", &mut self.inaccessible),
            ("errnomem", &mut self.errno),
            ("target_mem0", first),
            ("target_mem1", second),
        ]
    }
}
