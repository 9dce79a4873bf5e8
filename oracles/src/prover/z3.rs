//! The only code that talks to Z3.
//!
//! It uses the C API directly, because the safe wrapper cannot read a bit-vector as a float or name `bfloat`'s sort.

use crate::term::float::{Format, Rounding};
use crate::term::{Bits, Graph, Op, Term};
use num_bigint::BigUint;
use rustc_hash::FxHashMap;
use std::ffi::{CStr, CString};
use std::sync::mpsc;
use std::time::Duration;
use z3_sys::*;

/// A context keeps every term that it has made, so it is replaced after this many.
const MOST_TERMS_IN_CONTEXT: usize = 50_000;

const PATIENCE: Duration = Duration::from_millis(50);

pub enum Answer {
    Unsatisfiable,
    /// A value for each variable that the formula has.
    Satisfiable(FxHashMap<Term, Bits>),
    Unknown,
}

/// Starts Z3 when it is first needed.
#[derive(Default)]
pub struct Solver {
    context: Option<Context>,
}

struct Context {
    raw: Z3_context,
    for_bits: Z3_tactic,
    for_floats: Z3_tactic,
    terms: usize,
}

pub fn solver_version() -> String {
    // SAFETY: Z3 returns a static C string.
    unsafe { CStr::from_ptr(Z3_get_full_version()) }.to_string_lossy().into_owned()
}

impl Solver {
    /// Looks for values that make `formula` true. Its leaves must all be variables.
    pub fn satisfy(&mut self, g: &Graph, formula: Term, timeout: Duration) -> Answer {
        if self.context.as_ref().is_none_or(|context| context.terms > MOST_TERMS_IN_CONTEXT) {
            self.context = Context::new();
        }
        let Some(context) = &mut self.context else { return Answer::Unknown };
        let (raw, (finished, waiting)) = (Shared(context.raw), mpsc::channel::<()>());
        let (answer, was_interrupted) = std::thread::scope(|scope| {
            let watchdog = scope.spawn(move || raw.interrupt_after(timeout + PATIENCE, &waiting));
            let answer = context.satisfy(g, formula, timeout);
            drop(finished);
            (answer, watchdog.join().unwrap_or(true))
        });
        if was_interrupted {
            self.context = None;
        }
        answer.filter(|_| !was_interrupted).unwrap_or(Answer::Unknown)
    }
}

/// A context, for the one call that another thread may make on it.
struct Shared(Z3_context);

// SAFETY: `Z3_interrupt` is made to be called from another thread, and the scope ends that thread before the context.
unsafe impl Send for Shared {}

impl Shared {
    /// Z3 forgets a timeout that fires between two of its tactics, so this keeps asking. Says whether it had to.
    fn interrupt_after(self, mut wait: Duration, finished: &mpsc::Receiver<()>) -> bool {
        let mut has_interrupted = false;
        while finished.recv_timeout(wait) == Err(mpsc::RecvTimeoutError::Timeout) {
            unsafe { Z3_interrupt(self.0) };
            (has_interrupted, wait) = (true, PATIENCE);
        }
        has_interrupted
    }
}

// SAFETY, for every block below: each handle comes from the context that it is passed with, which is used by one thread
// and outlives it. Terms live as long as the context; other objects are counted. Errors come back as null, not as exits.

impl Context {
    fn new() -> Option<Self> {
        unsafe {
            // Otherwise the bits of a NaN, which the encoding never uses, need an uninterpreted function.
            Z3_global_param_set(c"rewriter.hi_fp_unspecified".as_ptr(), c"true".as_ptr());
            let config = Z3_mk_config()?;
            let raw = Z3_mk_context(config);
            Z3_del_config(config);
            let raw = raw?;
            Z3_set_error_handler(raw, None);
            let kept = |tactic: Option<Z3_tactic>| tactic.inspect(|&tactic| Z3_tactic_inc_ref(raw, tactic));
            let named = |name: &CStr| kept(Z3_mk_tactic(raw, name.as_ptr()));
            let then = |first, second| kept(Z3_tactic_and_then(raw, first, second));
            let blast = then(named(c"simplify")?, then(named(c"bit-blast")?, then(named(c"aig")?, named(c"sat")?)?)?)?;
            let for_floats = then(named(c"simplify")?, then(named(c"fpa2bv")?, blast)?)?;
            Some(Self { raw, for_bits: blast, for_floats, terms: 0 })
        }
    }

    fn satisfy(&mut self, g: &Graph, formula: Term, timeout: Duration) -> Option<Answer> {
        let cone = g.cone(&[formula], |_| true);
        self.terms += cone.len();
        let mut encoder = Encoder { c: self.raw, g, encoded: FxHashMap::default() };
        for &term in &cone {
            let encoded = encoder.encode(term)?;
            encoder.encoded.insert(term, encoded);
        }
        let has_floats = cone.iter().any(|&term| g.node(term).is_float_arithmetic());
        let c = self.raw;
        unsafe {
            let solver = Z3_mk_solver_from_tactic(c, if has_floats { self.for_floats } else { self.for_bits })?;
            Z3_solver_inc_ref(c, solver);
            let answer = encoder.check(solver, formula, &cone, timeout);
            Z3_solver_dec_ref(c, solver);
            answer
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        unsafe { Z3_del_context(self.raw) }
    }
}

/// Terms of width 1 are Booleans in Z3.
struct Encoder<'g> {
    c: Z3_context,
    g: &'g Graph,
    encoded: FxHashMap<Term, Z3_ast>,
}

impl Encoder<'_> {
    fn check(&self, solver: Z3_solver, formula: Term, cone: &[Term], timeout: Duration) -> Option<Answer> {
        let c = self.c;
        unsafe {
            let params = Z3_mk_params(c)?;
            Z3_params_inc_ref(c, params);
            Z3_params_set_uint(
                c,
                params,
                Z3_mk_string_symbol(c, c"timeout".as_ptr())?,
                timeout.as_millis().clamp(1, u32::MAX.into()) as u32,
            );
            // Z3 would otherwise take over Ctrl-C while it searches.
            Z3_params_set_bool(c, params, Z3_mk_string_symbol(c, c"ctrl_c".as_ptr())?, false);
            Z3_solver_set_params(c, solver, params);
            Z3_params_dec_ref(c, params);
            Z3_solver_assert(c, solver, self.encoded[&formula]);
            if Z3_get_error_code(c) != ErrorCode::Ok {
                return None;
            }
            match Z3_solver_check(c, solver) {
                Z3_L_FALSE => Some(Answer::Unsatisfiable),
                Z3_L_TRUE => {
                    let model = Z3_solver_get_model(c, solver)?;
                    Z3_model_inc_ref(c, model);
                    let variables = cone.iter().filter(|&&term| self.g.node(term).is_variable());
                    let values: Option<_> =
                        variables.map(|&variable| Some((variable, self.value(model, variable)?))).collect();
                    Z3_model_dec_ref(c, model);
                    values.map(Answer::Satisfiable)
                }
                _ => None,
            }
        }
    }

    fn value(&self, model: Z3_model, variable: Term) -> Option<Bits> {
        let mut value = self.encoded[&variable];
        unsafe {
            Z3_model_eval(self.c, model, value, true, &raw mut value).then_some(())?;
            if self.g.width(variable) == 1 {
                return Some((Z3_get_bool_value(self.c, value) == Z3_L_TRUE).into());
            }
            BigUint::parse_bytes(CStr::from_ptr(Z3_get_numeral_string(self.c, value)).to_bytes(), 10).map(Bits::from)
        }
    }

    fn number(&self, width: u32, value: &Bits) -> Option<Z3_ast> {
        unsafe {
            let sort = Z3_mk_bv_sort(self.c, width)?;
            match value {
                Bits::Small(value) => Z3_mk_unsigned_int64(self.c, *value, sort),
                Bits::Big(value) => Z3_mk_numeral(self.c, CString::new(value.to_string()).ok()?.as_ptr(), sort),
            }
        }
    }

    fn vector(&self, term: Term) -> Option<Z3_ast> {
        let encoded = self.encoded[&term];
        if self.g.width(term) > 1 {
            return Some(encoded);
        }
        unsafe { Z3_mk_ite(self.c, encoded, self.number(1, &Bits::Small(1))?, self.number(1, &Bits::ZERO)?) }
    }

    fn encode(&self, term: Term) -> Option<Z3_ast> {
        let (c, node) = (self.c, self.g.node(term));
        let (width, is_bool) = (node.width, node.width == 1);
        let plain = |index: usize| self.encoded[&node.operands()[index]];
        let vector = |index: usize| self.vector(node.operands()[index]);
        type Binary = unsafe extern "C" fn(Z3_context, Z3_ast, Z3_ast) -> Option<Z3_ast>;
        unsafe {
            let binary = |make: Binary| make(c, vector(0)?, vector(1)?);
            let result = match node.op {
                Op::Const(0) if is_bool => return Z3_mk_false(c),
                Op::Const(_) if is_bool => return Z3_mk_true(c),
                // Z3's remainder is another operation and far too large, so this one stays free.
                Op::Variable(_) | Op::Undef(_) | Op::Input(_) | Op::FRem(_) => {
                    let sort = if is_bool { Z3_mk_bool_sort(c) } else { Z3_mk_bv_sort(c, width) };
                    return Z3_mk_const(c, Z3_mk_int_symbol(c, term.index() as i32)?, sort?);
                }
                Op::Not if is_bool => return Z3_mk_not(c, plain(0)),
                Op::And if is_bool => return Z3_mk_and(c, 2, [plain(0), plain(1)].as_ptr()),
                Op::Or if is_bool => return Z3_mk_or(c, 2, [plain(0), plain(1)].as_ptr()),
                Op::Xor if is_bool => return Z3_mk_xor(c, plain(0), plain(1)),
                Op::Ite => return Z3_mk_ite(c, plain(0), plain(1), plain(2)),
                Op::Eq => return Z3_mk_eq(c, plain(0), plain(1)),
                Op::Ult => return binary(Z3_mk_bvult),
                Op::Slt => return binary(Z3_mk_bvslt),
                Op::UMulOverflows => return Z3_mk_not(c, Z3_mk_bvmul_no_overflow(c, vector(0)?, vector(1)?, false)?),
                Op::SMulOverflows => {
                    let fits =
                        [Z3_mk_bvmul_no_overflow(c, vector(0)?, vector(1)?, true)?, binary(Z3_mk_bvmul_no_underflow)?];
                    return Z3_mk_not(c, Z3_mk_and(c, 2, fits.as_ptr())?);
                }
                Op::Const(_) | Op::WideConst(_) => self.number(width, &self.g.value(term)?),
                Op::Not => Z3_mk_bvnot(c, plain(0)),
                Op::And => binary(Z3_mk_bvand),
                Op::Or => binary(Z3_mk_bvor),
                Op::Xor => binary(Z3_mk_bvxor),
                Op::Add => binary(Z3_mk_bvadd),
                Op::Sub => binary(Z3_mk_bvsub),
                Op::Mul => binary(Z3_mk_bvmul),
                Op::UDiv => binary(Z3_mk_bvudiv),
                Op::SDiv => binary(Z3_mk_bvsdiv),
                Op::URem => binary(Z3_mk_bvurem),
                Op::SRem => binary(Z3_mk_bvsrem),
                Op::Shl => binary(Z3_mk_bvshl),
                Op::LShr => binary(Z3_mk_bvlshr),
                Op::AShr => binary(Z3_mk_bvashr),
                Op::Concat => binary(Z3_mk_concat),
                Op::Extract(low) => Z3_mk_extract(c, low + width - 1, low, vector(0)?),
                Op::SignExtend => Z3_mk_sign_ext(c, width - self.g.width(node.operands()[0]), vector(0)?),
                Op::ClearSign => {
                    Z3_mk_concat(c, self.number(1, &Bits::ZERO)?, Z3_mk_extract(c, width - 2, 0, plain(0))?)
                }
                Op::FlipSign => {
                    let sign = Z3_mk_bvxor(c, Z3_mk_extract(c, width - 1, width - 1, plain(0))?, vector(1)?)?;
                    Z3_mk_concat(c, sign, Z3_mk_extract(c, width - 2, 0, plain(0))?)
                }
                Op::ReplaceNan(format) => {
                    let infinity = self.number(width - 1, &Bits::Small(format.infinity()))?;
                    let is_nan = |bits| Z3_mk_bvult(c, infinity, Z3_mk_extract(c, width - 2, 0, bits)?);
                    let nan =
                        Z3_mk_ite(c, is_nan(plain(1))?, plain(1), self.number(width, &Bits::Small(format.nan()))?)?;
                    Z3_mk_ite(c, is_nan(plain(0))?, nan, plain(0))
                }
                _ => self.encode_float(term),
            }?;
            if is_bool { Z3_mk_eq(c, result, self.number(1, &Bits::Small(1))?) } else { Some(result) }
        }
    }

    fn encode_float(&self, term: Term) -> Option<Z3_ast> {
        let (c, node) = (self.c, self.g.node(term));
        unsafe {
            let sort = |format: Format| Z3_mk_fpa_sort(c, format.exponent_bits(), format.fraction_bits() + 1);
            let operand = |format: Format, index: usize| {
                Z3_mk_fpa_to_fp_bv(c, self.encoded[&node.operands()[index]], sort(format)?)
            };
            let even = Z3_mk_fpa_rne(c)?;
            let (format, result) = match node.op {
                Op::FAdd(f) => (f, Z3_mk_fpa_add(c, even, operand(f, 0)?, operand(f, 1)?)),
                Op::FMul(f) => (f, Z3_mk_fpa_mul(c, even, operand(f, 0)?, operand(f, 1)?)),
                Op::FDiv(f) => (f, Z3_mk_fpa_div(c, even, operand(f, 0)?, operand(f, 1)?)),
                Op::Fma(f) => (f, Z3_mk_fpa_fma(c, even, operand(f, 0)?, operand(f, 1)?, operand(f, 2)?)),
                Op::Sqrt(f) => (f, Z3_mk_fpa_sqrt(c, even, operand(f, 0)?)),
                Op::Round(f, rounding) => {
                    let mode = match rounding {
                        Rounding::Down => Z3_mk_fpa_rtn(c),
                        Rounding::Up => Z3_mk_fpa_rtp(c),
                        Rounding::TowardZero => Z3_mk_fpa_rtz(c),
                        Rounding::NearestEven => Some(even),
                        Rounding::NearestAway => Z3_mk_fpa_rna(c),
                    };
                    (f, Z3_mk_fpa_round_to_integral(c, mode?, operand(f, 0)?))
                }
                Op::Convert { from, to } => (to, Z3_mk_fpa_to_fp_float(c, even, operand(from, 0)?, sort(to)?)),
                Op::FromUnsigned(f) => {
                    (f, Z3_mk_fpa_to_fp_unsigned(c, even, self.vector(node.operands()[0])?, sort(f)?))
                }
                _ => return None,
            };
            let nan = self.number(format.width(), &Bits::Small(format.nan()))?;
            Z3_mk_ite(c, Z3_mk_fpa_is_nan(c, result?)?, nan, Z3_mk_fpa_to_ieee_bv(c, result?)?)
        }
    }
}
