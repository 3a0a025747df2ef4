//! C types, their layout, and the calling conventions that carry them.
//!
//! A convention has two halves. [`Classifier`] is the front end's: it turns a [`Signature`] into a
//! [`Plan`]. [`place`] is the back end's: it turns a [`WireSignature`] into registers and stack
//! offsets. Both answer as clang and LLVM 22 do.
//!
//! ```
//! use eightbyte_abi::*;
//!
//! let target = Target::default();
//! let mut types = Types::new(target.clone());
//! let (x, y) = (types.float(Float::Double), types.int(Int::Int));
//! let pair = types.declare_record(RecordKind::Struct, None);
//! let fields = vec![Field::new(None, x), Field::new(None, y)];
//! types.define_record(pair, RecordDef { fields, ..RecordDef::default() })?;
//!
//! let signature = Signature::new(types.void(), vec![types.record(pair).ty]);
//! let plan = Classifier::new(&types).plan(&signature)?;
//! let placement = place(&target, &plan.wire_signature())?;
//! assert_eq!(placement.params[0].pieces[0].location, Location::Register("xmm0"));
//! assert_eq!(placement.params[1].pieces[0].location, Location::Register("rdi"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod aarch64;
mod arm;
mod convention;
mod data_layout;
mod homogeneous;
pub mod igc;
mod legalize;
mod members;
mod names;
mod passing;
mod placement;
mod plan;
mod ppc64;
mod reason;
mod riscv;
mod s390x;
pub mod sysv64;
mod target;
mod types;
mod wasm;
mod win64;
mod wire;
mod x86;

pub use convention::{Cause, Classifier, Explanation, Unclassifiable, place, register_banks};
pub use data_layout::DataLayout;
pub use names::{Names, Symbol};
pub use placement::{Bank, FunctionType, Holding, Location, Piece, Placed, Placement, Unplaceable};
pub use plan::{
    Attributes, Cargo, Convention, Extension, Passing, Plan, Role, ValuePlan, WireParam,
    WireSignature,
};
pub use reason::{Reason, Reasoning, Reasons, Rule};
pub use target::{
    Arch, Compiler, Env, FloatAbi, Os, Simd, TARGETS, Target, TargetError, nearest_triples,
};
pub use types::*;
pub use wire::{FloatFormat, Pointers, Wire, WireStruct};
