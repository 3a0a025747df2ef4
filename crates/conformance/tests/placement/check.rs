//! Holds an answer against what a trial saw.

use eightbyte_abi::Arch;
use eightbyte_report::{Answer, Piece, Place, Value};

use crate::machine::{Machine, State, Trial, VALUE_SIZE, VALUES};
use crate::processor::FRAME;

pub type Verdict = Result<(), String>;

/// Whether the driver has room for a function. A vector of x87 numbers never has: clang's
/// variables for it can be smaller than its `sizeof`.
pub fn fits(answer: &Answer) -> bool {
    let has_room =
        |value: &Value| value.size <= VALUE_SIZE as u64 && !value.wire.contains("x86_fp80>");
    answer.params.len() < VALUES
        && answer.values().all(|(_, value)| has_room(value))
        && answer.wasm_type.as_ref().is_none_or(|ty| ty.params.len() <= FRAME / 16)
}

pub struct Checker<'a> {
    pub machine: &'a Machine,
    pub trial: &'a Trial<'a>,
}

impl<'a> Checker<'a> {
    pub fn answer(&self, answer: &Answer) -> Verdict {
        let Trial { at_call, at_return, function_type, .. } = *self.trial;
        if let Some(theirs) = function_type {
            let ours = answer.wasm_type.as_ref().ok_or("it has no WebAssembly type")?;
            if ours.params != theirs.params || ours.results != theirs.results {
                return Err(format!("its type is {theirs:?}, not {ours}"));
            }
        }
        for (index, (which, value)) in answer.values().enumerate() {
            let state = if index == 0 { at_return } else { at_call };
            let verdict = self.value(value, state, self.trial.value(index));
            verdict.map_err(|fault| format!("{which:?} ({}): {fault}", value.places()))?;
            let ends =
                value.pieces.iter().filter_map(|piece| Some(piece.stack? + self.width(piece)));
            if let Some(end) = ends.max().filter(|&end| end > answer.stack_size) {
                return Err(format!("{which:?} ends at {end}, past the argument area"));
            }
        }
        match at_return.stack_pointer() - at_call.stack_pointer() {
            popped if popped == answer.callee_pops => Ok(()),
            popped => Err(format!("the callee pops {popped} bytes, not {}", answer.callee_pops)),
        }
    }

    /// The address in `place`.
    pub fn address(&self, state: State<'a>, place: &Place) -> Result<u64, String> {
        let size = self.machine.target.pointer_size as usize;
        Ok(self.machine.number(self.bytes(state, place, size)?))
    }

    /// The `size` bytes that `place` holds.
    pub fn bytes(&self, state: State<'a>, place: &Place, size: usize) -> Result<&'a [u8], String> {
        let bytes = match place {
            Place::Stack(offset) => state.memory(self.argument_area()? + offset),
            Place::Register(name) => self.register(state, name).and_then(|bytes| {
                // IBM Z keeps an integer at a register's right end, and a float at its left.
                let is_right = self.machine.target.arch == Arch::S390x && name.starts_with('r');
                bytes.get(if is_right { bytes.len().checked_sub(size)? } else { 0 }..)
            }),
        };
        bytes.and_then(|bytes| bytes.get(..size)).ok_or(format!("{place} has no {size} bytes"))
    }

    fn register(&self, state: State<'a>, name: &str) -> Option<&'a [u8]> {
        Some(&state.frame[self.machine.processor.registers.get(name)?.clone()])
    }

    /// On WebAssembly, the last parameter points to it.
    fn argument_area(&self) -> Result<u64, String> {
        let at_call = self.trial.at_call;
        self.trial.function_type.map_or(Ok(at_call.stack_pointer()), |ty| {
            let last = format!("param{}", ty.params.len().saturating_sub(1));
            self.address(at_call, &Place::Register(last.into()))
        })
    }

    fn width(&self, piece: &Piece) -> u64 {
        if piece.by_address { self.machine.target.pointer_size } else { piece.size }
    }

    /// The memory in `state` that `place` pointed to at the call.
    fn pointee(&self, state: State<'a>, place: &Place, size: usize) -> Result<&'a [u8], String> {
        let memory = state.memory(self.address(self.trial.at_call, place)?);
        memory.and_then(|memory| memory.get(..size)).ok_or(format!("{place} points to no copy"))
    }

    /// The bytes of the value that `piece` has, going by what `given` says of the lanes.
    fn piece(&self, state: State<'a>, piece: &Piece, given: &[u8]) -> Result<Vec<u8>, String> {
        let (place, size) = (piece.place(), piece.size as usize);
        let narrow_view = format!("{place}/{size}");
        if piece.by_address {
            return Ok(self.pointee(state, &place, size)?.to_vec());
        } else if !piece.converted {
            return Ok(self.bytes(state, &place, size)?.to_vec());
        } else if let Some(bytes) = self.register(state, &narrow_view) {
            return Ok(bytes.to_vec());
        }
        // A narrower float as a `double`, or lanes of one or two bytes that are widened to fill the place.
        let wide = self.bytes(state, &place, piece.capacity.min(8) as usize)?;
        let float = (f64::from_bits(self.machine.number(wide)) as f32).to_bits();
        let half = float >> 16 & 0xc000 | float >> 13 & 0x3fff;
        let floats =
            [float, half, float >> 16].map(|bits| bits.to_le_bytes()[..size.min(4)].to_vec());
        let lanes = [1, 2].into_iter().filter(|&lane| lane <= size).map(|lane| {
            wide.chunks(wide.len() * lane / size).flat_map(|it| &it[..lane]).copied().collect()
        });
        let expected = &given[piece.offset as usize..][..size];
        lanes.chain(floats).find(|it| it == expected).ok_or(format!("{place} has no wider form"))
    }

    /// Whether every bit of `mask` is in each place that is given for it, and in one at least.
    fn value(&self, value: &Value, state: State<'a>, (given, mask): (&[u8], &[u8])) -> Verdict {
        let mut missing = mask.to_vec();
        let mut compare = |offset: u64, found: &[u8]| {
            for (at, byte) in (offset as usize..).zip(found) {
                if (byte ^ given[at]) & mask[at] != 0 {
                    return Err(format!("byte {at} is not there"));
                }
                missing[at] = 0;
            }
            Ok(())
        };
        if let Some(place) = value.pointer.as_ref().filter(|_| value.size > 0) {
            compare(0, self.pointee(state, place, value.size as usize)?)?;
        }
        for piece in value.pieces.iter().filter(|piece| piece.size > 0) {
            compare(piece.offset, &self.piece(state, piece, given)?)?;
        }
        match missing.iter().position(|&bits| bits != 0) {
            Some(at) => Err(format!("byte {at} is in no piece")),
            None => self.extension(value, state, given, mask),
        }
    }

    fn extension(&self, value: &Value, state: State<'a>, given: &[u8], mask: &[u8]) -> Verdict {
        let (Some(extension), Some(piece)) = (value.extension, value.pieces.last()) else {
            return Ok(());
        };
        let bytes = piece.offset as usize..(piece.offset + piece.size) as usize;
        let [number, mask] = [given, mask].map(|all| self.machine.number(&all[bytes.clone()]));
        let expected = if extension.signed && number > mask / 2 { number | !mask } else { number };
        let width = u64::from(extension.bits / 8);
        let place = match piece.place() {
            Place::Stack(at) if self.machine.target.data_layout().big_endian => {
                Place::Stack(at + piece.size - width)
            }
            place => place,
        };
        let found = self.machine.number(self.bytes(state, &place, width as usize)?);
        match (found ^ expected) << (64 - extension.bits) {
            0 => Ok(()),
            _ => Err(format!("it is not {extension}")),
        }
    }
}
