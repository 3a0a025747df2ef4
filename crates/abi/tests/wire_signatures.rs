//! Wire signatures that the placement test cannot run, with the places that llc 22 gives them.

use eightbyte_abi::{
    Convention, FloatFormat, Holding, Location, Piece, Placed, Role, Target, Wire, WireParam,
    WireSignature, place,
};

fn signature(params: impl IntoIterator<Item = Wire>) -> WireSignature {
    let params: Vec<_> = params.into_iter().map(WireParam::plain).collect();
    WireSignature { fixed: params.len(), params, ..WireSignature::default() }
}

/// `expected` is each parameter's places, or the refusal.
#[track_caller]
fn check(setting: &str, signature: &WireSignature, expected: &str) {
    let mut words = setting.split(' ');
    let mut target = Target::parse(words.next().expect("a triple")).expect("a known triple");
    words.for_each(|option| target.apply_option(option).expect("a known option"));
    let piece = |piece: &Piece| {
        let star = if piece.holding == Holding::Address { "*" } else { "" };
        match piece.location {
            Location::Register(name) => format!("{star}{name}"),
            Location::Stack(offset) => format!("{star}stack+{offset}"),
            other => format!("{star}{other:?}"),
        }
    };
    let value = |placed: &Placed| placed.pieces.iter().map(piece).collect::<Vec<_>>().join(", ");
    let found = match place(&target, signature) {
        Ok(placement) => placement.params.iter().map(value).collect::<Vec<_>>().join("; "),
        Err(refusal) => refusal.to_string(),
    };
    assert_eq!(found, expected, "{setting}");
}

/// The emulator has no LSX.
#[test]
fn vectors_share_the_float_registers_of_loongarch() {
    let vectors = [Wire::vector(2, Wire::Int(8)), Wire::vector(8, Wire::FLOAT)];
    let mixed = signature([Wire::DOUBLE].into_iter().chain(vectors).chain([Wire::FLOAT]));
    check("loongarch64-linux-gnu", &mixed, "fa0; vr1; vr2, vr3; fa4");
    check("loongarch64-linux-gnu -mlasx", &mixed, "fa0; vr1; xr2; fa3");

    let late = signature([
        Wire::array(8, Wire::DOUBLE),
        Wire::vector(4, Wire::FLOAT),
        Wire::Int(8),
        Wire::vector(2, Wire::FLOAT),
    ]);
    let floats = "fa0, fa1, fa2, fa3, fa4, fa5, fa6, fa7";
    check("loongarch64-linux-gnu", &late, &format!("{floats}; stack+0; a0; stack+16"));
    let wide =
        signature([Wire::array(9, Wire::vector(4, Wire::FLOAT)), Wire::vector(8, Wire::FLOAT)]);
    let vectors = floats.replace("fa", "vr");
    check("loongarch64-linux-gnu -mlasx", &wide, &format!("{vectors}, stack+0; stack+32"));
}

#[test]
fn the_static_chain_has_a_register_of_its_own() {
    let mut nested = signature([Wire::POINTER, Wire::Int(32)]);
    nested.params[0].role = Role::Nest;
    check("x86_64-pc-windows-msvc", &nested, "r10; rcx");
    check("riscv64-linux-gnu", &nested, "t2; a0");
    check("loongarch64-linux-gnu", &nested, "a0; a1");
    check("i686-linux-gnu", &nested, "ecx; stack+0");
    nested.convention = Convention::Fastcall;
    check("i686-linux-gnu", &nested, "eax; stack+0");
}

#[test]
fn fastcall_has_eax_for_a_narrow_integer_unless_it_is_variadic() {
    let mut narrow = signature([Wire::Int(32), Wire::Int(32), Wire::Int(16)]);
    narrow.convention = Convention::Fastcall;
    narrow.params.iter_mut().for_each(|param| param.attributes.in_reg = true);
    check("i686-linux-gnu", &narrow, "ecx; edx; eax");
    narrow.variadic = true;
    check("i686-linux-gnu", &narrow, "ecx; edx; stack+0");
}

#[test]
fn what_llvm_cannot_pass_as_bytes_is_refused() {
    check(
        "riscv64-linux-gnu",
        &signature([Wire::vector(4, Wire::Int(32))]),
        "LLVM passes a copy of `<4 x i32>` whose bytes are not those of the value",
    );
    check(
        "s390x-linux-gnu",
        &signature([Wire::Int(96)]),
        "LLVM passes a copy of `i96` whose bytes are not those of the value",
    );
    check(
        "wasm32-unknown-unknown",
        &signature([Wire::Float(FloatFormat::X87)]),
        "this target, with these options, has no place for `x86_fp80`",
    );
    check(
        "wasm32-unknown-unknown",
        &signature([Wire::array(1 << 40, Wire::array(1 << 40, Wire::Int(8)))]),
        "LLVM splits `[1099511627776 x [1099511627776 x i8]]` into over 4096 arguments",
    );
    check(
        "riscv64-linux-gnu -march=rv64imac -mabi=lp64d",
        &signature([Wire::DOUBLE]),
        "the ABI `lp64d` needs floating-point registers that the processor lacks",
    );
    let variadic = WireSignature { variadic: true, fixed: 1, ..signature([Wire::DOUBLE; 2]) };
    check(
        "i686-linux-gnu",
        &WireSignature { convention: Convention::Stdcall, ..variadic },
        "a `stdcall` callee pops its arguments, and cannot know those for the ellipsis",
    );
}
