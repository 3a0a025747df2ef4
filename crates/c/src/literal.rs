//! The values of numbers, character constants and string literals (C23 6.4.4, 6.4.5).

use eightbyte_abi::Target;

use crate::lex::universal_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    Int,
    Long,
    LongLong,
    BitInt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Integer {
    pub value: u128,
    pub length: Length,
    pub unsigned: bool,
    /// A decimal constant with no `u` never takes an unsigned type while a signed one fits.
    pub decimal: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatSuffix {
    None,
    Float,
    Long,
    Float16,
    Float128,
}

fn strip_radix(text: &str, letter: u8) -> Option<&str> {
    matches!(text.as_bytes(), [b'0', mark, ..] if mark.to_ascii_lowercase() == letter)
        .then(|| &text[2..])
}

pub fn integer(text: &str) -> Option<Integer> {
    // Most are short and have no suffix, so they need no 128-bit arithmetic.
    let plain = match text.as_bytes() {
        [b'0', b'x', b'0'..=b'f', ..] => u64::from_str_radix(&text[2..], 16).ok(),
        [b'0'] | [b'1'..=b'9', ..] => text.parse().ok(),
        _ => None,
    };
    if let Some(value) = plain {
        let decimal = !text.starts_with('0');
        return Some(Integer {
            value: value.into(),
            length: Length::Int,
            unsigned: false,
            decimal,
        });
    }
    let prefixed = [(b'x', 16), (b'b', 2), (b'o', 8)]
        .into_iter()
        .find_map(|(letter, radix)| Some((radix, strip_radix(text, letter)?)));
    let (radix, digits) = prefixed.unwrap_or((if text.starts_with('0') { 8 } else { 10 }, text));
    let (mut value, mut len) = (0_u128, 0);
    for c in digits.chars() {
        match c.to_digit(radix) {
            Some(digit) => value = value.checked_mul(radix.into())?.checked_add(digit.into())?,
            None if c == '\'' => {}
            None => break,
        }
        len += 1;
    }
    let suffix = &digits[len..];
    let bare = suffix.strip_prefix(['u', 'U']).or_else(|| suffix.strip_suffix(['u', 'U']));
    let length = match bare.unwrap_or(suffix) {
        "" | "i32" | "I32" => Length::Int,
        "l" | "L" => Length::Long,
        "ll" | "LL" | "i64" | "I64" => Length::LongLong,
        "wb" | "WB" => Length::BitInt,
        _ => return None,
    };
    (len > 0).then_some(Integer { value, length, unsigned: bare.is_some(), decimal: radix == 10 })
}

pub fn float(text: &str) -> Option<(f64, FloatSuffix)> {
    let text = text.replace('\'', "").to_ascii_lowercase();
    let suffixes = [
        ("f16", FloatSuffix::Float16),
        ("f128", FloatSuffix::Float128),
        ("q", FloatSuffix::Float128),
        ("f", FloatSuffix::Float),
        ("l", FloatSuffix::Long),
    ];
    let (number, suffix) = suffixes
        .into_iter()
        .find_map(|(letters, suffix)| Some((text.strip_suffix(letters)?, suffix)))
        .unwrap_or((&text, FloatSuffix::None));
    let value = match strip_radix(number, b'x') {
        Some(digits) => hexadecimal_float(digits)?,
        // The tables that read a decimal fraction are 12 KB.
        None if cfg!(feature = "lean") => unreachable!("a trap hands the job to the full engine"),
        None if number.contains(['.', 'e']) => number.parse().ok()?,
        None => return None,
    };
    Some((value, suffix))
}

fn hexadecimal_float(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once('p')?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut value = 0.0;
    for digit in whole.chars().chain(fraction.chars()) {
        value = value * 16.0 + f64::from(digit.to_digit(16)?);
    }
    let exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    // In two halves, since 2 to the whole exponent may be out of range when the product is not.
    let exponent = exponent.clamp(-2040, 2040) as i32;
    Some(value * 2_f64.powi(exponent / 2) * 2_f64.powi(exponent - exponent / 2))
}

/// The prefix of a character constant or string literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Plain,
    Utf8,
    Utf16,
    Utf32,
    Wide,
}

impl Encoding {
    pub fn of(literal: &str) -> Self {
        match literal.as_bytes() {
            [b'u', b'8', ..] => Self::Utf8,
            [b'u', ..] => Self::Utf16,
            [b'U', ..] => Self::Utf32,
            [b'L', ..] => Self::Wide,
            _ => Self::Plain,
        }
    }

    pub fn unit_bits(self, target: &Target) -> u32 {
        match self {
            Self::Plain | Self::Utf8 => 8,
            Self::Utf16 => 16,
            Self::Utf32 => 32,
            Self::Wide => target.wchar().size(target) as u32 * 8,
        }
    }
}

/// What stands between a literal's quotes.
pub fn contents(literal: &str) -> &str {
    let open = literal.find(['"', '\'']).map_or(0, |quote| quote + 1);
    literal.get(open..literal.len().saturating_sub(1)).unwrap_or("")
}

/// A literal's code units, each `unit_bits` wide, without the terminating zero.
pub fn code_units(literal: &str, unit_bits: u32) -> Vec<u32> {
    let (mut rest, mut units) = (contents(literal), Vec::new());
    while let Some(first) = rest.chars().next() {
        let (c, len) = match universal_name(rest) {
            Some(named) => named,
            None if first == '\\' => {
                let (unit, len) = escape(&rest[1..]);
                units.push(unit & (u32::MAX >> (32 - unit_bits)));
                rest = &rest[1 + len..];
                continue;
            }
            None => (first, first.len_utf8()),
        };
        match unit_bits {
            8 => units.extend(c.encode_utf8(&mut [0; 4]).bytes().map(u32::from)),
            16 => units.extend(c.encode_utf16(&mut [0; 2]).iter().map(|&unit| u32::from(unit))),
            _ => units.push(c.into()),
        }
        rest = &rest[len..];
    }
    units
}

/// The value of the escape sequence that follows a backslash, and its length.
fn escape(text: &str) -> (u32, usize) {
    let numeric = |text: &str, radix: u32, most: usize| {
        let digits = text.chars().take(most).map_while(|c| c.to_digit(radix));
        digits.fold((0_u32, 0), |(value, len), digit| {
            (value.wrapping_mul(radix).wrapping_add(digit), len + 1)
        })
    };
    let Some(first) = text.chars().next() else { return (0, 0) };
    let value = match first {
        '0'..='7' => return numeric(text, 8, 3),
        'x' => {
            let (value, len) = numeric(&text[1..], 16, usize::MAX);
            return (value, len + 1);
        }
        'a' => 7,
        'b' => 8,
        't' => 9,
        'n' => 10,
        'v' => 11,
        'f' => 12,
        'r' => 13,
        'e' | 'E' => 27,
        other => other.into(),
    };
    (value, first.len_utf8())
}

/// The text of a narrow string literal.
pub fn string(literal: &str) -> String {
    let bytes: Vec<u8> = code_units(literal, 8).into_iter().map(|unit| unit as u8).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The value of a character constant.
pub fn character(literal: &str, target: &Target) -> Option<i64> {
    let encoding = Encoding::of(literal);
    match (encoding, code_units(literal, encoding.unit_bits(target)).as_slice()) {
        (_, []) => None,
        (Encoding::Plain, &[unit]) if target.char_is_signed => Some((unit as i8).into()),
        (Encoding::Plain, units) => {
            Some((units.iter().fold(0, |value, unit| value << 8 | unit) as i32).into())
        }
        (Encoding::Wide, &[unit]) if target.wchar().is_signed(target) => Some((unit as i32).into()),
        (_, &[unit]) => Some(unit.into()),
        _ => None,
    }
}
