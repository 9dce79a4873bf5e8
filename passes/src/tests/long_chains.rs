//! Each pass goes through a chain of 100,000 blocks on a small stack, and does its work in every link.

use crate::{Pass, RuleCounts, Step};
use lockstep_ir::{read, verify};

const BLOCKS: usize = 100_000;

const DECLARATIONS: &str = "
declare i32 @llvm.genx.GenISA.WaveShuffleIndex.i32(i32, i32, i32)
declare i32 @llvm.amdgcn.ballot.i32(i1)
%goto = type { <32 x i1>, <32 x i1>, i1 }
%join = type { <32 x i1>, i1 }
declare %goto @llvm.genx.simdcf.goto.v32i1.v32i1(<32 x i1>, <32 x i1>, <32 x i1>)
declare %join @llvm.genx.simdcf.join.v32i1.v32i1(<32 x i1>, <32 x i1>)
define internal i32 @next(i32 %x) {
  %r = add i32 %x, 1
  ret i32 %r
}";

/// One link, which takes `%v@` and gives `%v#`, and the rule that it fires. It starts in block `b#` and goes on to `b$`.
fn link(pass: Pass) -> (&'static str, &'static str) {
    match pass {
        Pass::ShuffleSink => (
            "%s# = call i32 @llvm.genx.GenISA.WaveShuffleIndex.i32(i32 %v@, i32 0, i32 0)
             %t# = call i32 @llvm.genx.GenISA.WaveShuffleIndex.i32(i32 %v@, i32 1, i32 0)
             %a# = mul i32 %s#, 3  %c# = mul i32 %t#, 3  %v# = sub i32 %a#, %c#  br i1 %c, label %b$, label %out",
            "commute",
        ),
        Pass::SimdcfConformance => (
            "%g# = call %goto @llvm.genx.simdcf.goto.v32i1.v32i1(<32 x i1> %e@, <32 x i1> zeroinitializer, <32 x i1> %m)
             %x# = extractvalue %goto %g#, 0  %r# = extractvalue %goto %g#, 1  %n# = extractvalue %goto %g#, 2
             br i1 %n#, label %j#, label %t#
             t#: br label %j#
             j#: %k# = call %join @llvm.genx.simdcf.join.v32i1.v32i1(<32 x i1> %x#, <32 x i1> %r#)
             %e# = extractvalue %join %k#, 0  %v# = bitcast <32 x i1> %x# to i32  br label %b$",
            "compute-mask",
        ),
        Pass::Licm => (
            "br label %l#
             l#: %i# = phi i32 [ 0, %b# ], [ %v#, %l# ]  %a# = call i32 @llvm.amdgcn.ballot.i32(i1 %c)
             %v# = add i32 %i#, %a#  %d# = icmp ult i32 %v#, 9  br i1 %d#, label %l#, label %x#
             x#: br i1 %c, label %b$, label %out",
            "hoist-convergent",
        ),
        Pass::Unroll => (
            "br label %l#
             l#: %i# = phi i1 [ true, %b# ], [ false, %l# ]  %a# = phi i32 [ %v@, %b# ], [ %v#, %l# ]
             %v# = mul i32 %a#, %a#  br i1 %i#, label %l#, label %b$",
            "exact",
        ),
        Pass::LegalizeBool => ("%a# = add i1 %c, %c  %v# = select i1 %a#, i32 %v@, i32 1  br label %b$", "widen"),
        Pass::CastPairs => ("%a# = zext i32 %v@ to i64  %v# = trunc i64 %a# to i32  br label %b$", "extend-truncate"),
        Pass::SelectIntoOp => ("%a# = add i32 %v@, 5  %v# = select i1 %c, i32 %a#, i32 %v@  br label %b$", "integer"),
        Pass::ExtractToTrunc => {
            ("%a# = bitcast i32 %v@ to <1 x i32>  %v# = extractelement <1 x i32> %a#, i32 0  br label %b$", "truncate")
        }
        Pass::BitIdioms => {
            ("%a# = shl i32 %v@, 24  %c# = lshr i32 %v@, 24  %d# = or i32 %a#, %c#  %v# = mul i32 %d#, 3  br label %b$", "bswap")
        }
        Pass::LowerSwitch => ("%v# = add i32 %v@, 1  switch i32 %v#, label %b$ [ i32 1, label %out  i32 5, label %out ]", "switch"),
        Pass::Inline => ("%v# = call i32 @next(i32 %v@)  br label %b$", "call"),
        Pass::Cleanup => ("%v# = add i32 %v@, 1  br label %b$", "merge-blocks"),
    }
}

fn run_on_chain(pass: Pass) {
    let (link, rule) = link(pass);
    let links = BLOCKS.div_ceil(1 + link.matches("#:").count());
    let mut text = format!(
        "{DECLARATIONS}\ndefine i32 @chain(i32 %v0, i1 %c, <32 x i1> %m, <32 x i1> %e0) {{\nbr label %b1\nout: ret i32 0\n"
    );
    for number in 1..=links {
        let link = link.replace("%v@", &format!("%v{}", number - 1)).replace("%e@", &format!("%e{}", number - 1));
        text += &format!("b#: {link}\n").replace('#', &number.to_string()).replace('$', &(number + 1).to_string());
    }
    text += &format!("b{}: ret i32 %v{links}\n}}", links + 1);

    let (mut module, mut counts) = (read(text.as_bytes()).unwrap(), RuleCounts::default());
    Step::from(pass).run(&mut module, &mut counts);
    verify(&module).unwrap();
    let fired = counts.iter().find(|(name, _)| *name == format!("{pass}/{rule}")).map_or(0, |(_, count)| count);
    assert!(fired >= links as u64, "{pass}: {counts:?}");
}

#[test]
fn no_pass_recurses_along_a_chain() {
    let thread = std::thread::Builder::new().stack_size(512 << 10);
    thread.spawn(|| Pass::ALL.iter().copied().for_each(run_on_chain)).unwrap().join().unwrap();
}
