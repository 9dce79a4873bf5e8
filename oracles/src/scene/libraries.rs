//! The C and C++ library functions whose meaning LLVM knows by name, and so may rewrite.

use rustc_hash::FxHashSet;
use std::sync::LazyLock;

/// Each also has an `f` and an `l` form.
const MATH: &str = "acos acosh asin asinh atan atan2 atanh cabs cbrt ceil copysign cos cosh erf exp exp10 exp2 expm1 \
    fabs fdim floor fmax fmaximum_num fmin fminimum_num fmod frexp hypot ilogb ldexp log log10 log1p log2 logb modf \
    nan nearbyint nextafter nexttoward pow remainder remquo rint round roundeven scalbln scalbn sin sincos sinh sqrt \
    tan tanh tgamma trunc";

const OTHERS: &str = "abort abs access aligned_alloc atexit atof atoi atol atoll bcmp bcopy bzero calloc chmod chown \
    clearerr closedir ctermid exit fclose fdopen feof ferror fflush ffs ffsl ffsll fgetc fgetpos fgets fileno fiprintf \
    flockfile fls flsl flsll fopen fork fprintf fputc fputs fread free fscanf fseek fseeko fsetpos fstat ftell ftello \
    funlockfile fwrite getc getchar getenv getitimer gets gettimeofday htonl htons iprintf isascii isdigit labs llabs \
    lstat malloc memalign memccpy memchr memcmp memcpy memmove mempcpy memrchr memset mkdir mktime ntohl ntohs open \
    opendir pclose perror popen posix_memalign pread printf putc putchar puts pwrite qsort read readlink realloc \
    reallocarray reallocf realpath remove rename rewind rmdir scanf setbuf setvbuf siprintf snprintf sprintf sscanf \
    stat stpcpy stpncpy strcasecmp strcat strchr strcmp strcoll strcpy strcspn strdup strlcat strlcpy strlen \
    strncasecmp strncat strncmp strncpy strndup strnlen strpbrk strrchr strspn strstr strtod strtof strtok strtol \
    strtold strtoll strtoul strtoull strxfrm system times tmpfile toascii uname ungetc unlink unsetenv utime valloc \
    vfprintf vfscanf vprintf vscanf vsnprintf vsprintf vsscanf wcslen write _Exit __nvvm_reflect __kmpc_alloc_shared \
    __kmpc_free_shared";

const PREFIXES: [&str; 8] = ["_Znw", "_Zna", "_Zdl", "_Zda", "__cxa_", "__atomic_", "memset_pattern", "objc_"];

pub fn is_library_function(name: &str) -> bool {
    static NAMES: LazyLock<FxHashSet<String>> = LazyLock::new(|| {
        let math = MATH.split(' ').flat_map(|stem| ["", "f", "l"].map(|suffix| format!("{stem}{suffix}")));
        OTHERS.split(' ').map(String::from).chain(math).collect()
    });
    let variant = name.strip_prefix("__").and_then(|name| name.strip_suffix("_chk").or(name.strip_suffix("_finite")));
    let name = variant.or(name.strip_suffix("_unlocked")).unwrap_or(name);
    NAMES.contains(name) || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}
