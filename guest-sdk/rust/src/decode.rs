//! msgpack to Rust values. Text and bytes are borrowed, not copied.

use std::any::type_name;
use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;

use crate::{Error, Number, Result, Text, bail};

/// A type that a key or value can be read as.
pub trait Decode<'a>: Sized {
    /// Reads exactly one value. Your own type can pass on to a tuple of its fields.
    fn decode(reader: &mut Reader<'a>) -> Result<Self>;
}

/// A key or value, still encoded. It can be emitted as it is where `Any` is declared.
#[derive(Clone, Copy, Debug)]
pub struct Value<'a>(pub(crate) Text<'a>);

impl<'a> Value<'a> {
    /// Reads the value as a `T`.
    #[inline(always)]
    pub fn get<T: Decode<'a>>(self) -> Result<T> {
        Reader::new(self.0.padded()).read()
    }

    /// The ABI's name for the value's type, such as `str` or `int`.
    pub fn type_name(self) -> &'static str {
        Reader::new(self.0.padded()).head().map_or("invalid", Head::name)
    }
}

/// A key and its value.
#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    /// The key, still encoded.
    pub key: Value<'a>,
    /// The value, still encoded.
    pub value: Value<'a>,
}

impl<'a> Record<'a> {
    /// Reads the key as a `T`.
    #[inline(always)]
    pub fn key<T: Decode<'a>>(self) -> Result<T> {
        self.key.get()
    }

    /// Reads the value as a `T`.
    #[inline(always)]
    pub fn value<T: Decode<'a>>(self) -> Result<T> {
        self.value.get()
    }
}

/// The start of a value. Lengths count the bytes, items or pairs that follow.
#[derive(Clone, Copy)]
pub(crate) enum Head {
    Nil,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Float(f64),
    Str(usize),
    Bin(usize),
    Array(usize),
    Map(usize),
    Ext(usize),
}

impl Head {
    fn name(self) -> &'static str {
        match self {
            Head::Nil => "nil",
            Head::Bool(_) => "bool",
            Head::Int(_) | Head::Uint(_) => "int",
            Head::Float(_) => "float",
            Head::Str(_) => "str",
            Head::Bin(_) => "bin",
            Head::Array(_) => "array",
            Head::Map(_) => "map",
            Head::Ext(_) => "ext",
        }
    }

    #[cold]
    pub(crate) fn is_not(self, wanted: &str) -> Error {
        format!("found {} where {wanted} belongs", self.name()).into()
    }
}

#[cold]
fn malformed() -> Error {
    "malformed msgpack".into()
}

/// Reads values one after another.
#[derive(Clone)]
pub struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    #[inline]
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Reader(bytes)
    }

    #[inline]
    pub(crate) fn rest(&self) -> &'a [u8] {
        self.0
    }

    /// Reads the next value as a `T`.
    #[inline(always)]
    pub fn read<T: Decode<'a>>(&mut self) -> Result<T> {
        T::decode(self)
    }

    #[inline(always)]
    pub(crate) fn take(&mut self, n: usize) -> Result<Text<'a>> {
        let text = Text::prefix(self.0, n);
        self.0 = self.0.get(n..).ok_or_else(malformed)?;
        Ok(text)
    }

    #[inline(always)]
    pub(crate) fn fixed<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (bytes, rest) = self.0.split_first_chunk().ok_or_else(malformed)?;
        self.0 = rest;
        Ok(*bytes)
    }

    #[inline(always)]
    pub(crate) fn head(&mut self) -> Result<Head> {
        macro_rules! next {
            ($t:ty) => {
                <$t>::from_be_bytes(self.fixed()?)
            };
        }
        let first = next!(u8);
        Ok(match first {
            0x00..=0x7f | 0xe0..=0xff => Head::Int((first as i8).into()),
            0x80..=0x8f => Head::Map((first & 0x0f).into()),
            0x90..=0x9f => Head::Array((first & 0x0f).into()),
            0xa0..=0xbf => Head::Str((first & 0x1f).into()),
            0xc0 => Head::Nil,
            0xc1 => return Err(malformed()),
            0xc2 | 0xc3 => Head::Bool(first == 0xc3),
            0xc4 => Head::Bin(next!(u8).into()),
            0xc5 => Head::Bin(next!(u16).into()),
            0xc6 => Head::Bin(next!(u32) as usize),
            0xc7 => Head::Ext(usize::from(next!(u8)) + 1),
            0xc8 => Head::Ext(usize::from(next!(u16)) + 1),
            0xc9 => Head::Ext((next!(u32) as usize).saturating_add(1)),
            0xca => Head::Float(next!(f32).into()),
            0xcb => Head::Float(next!(f64)),
            0xcc => Head::Int(next!(u8).into()),
            0xcd => Head::Int(next!(u16).into()),
            0xce => Head::Int(next!(u32).into()),
            0xcf => {
                let n = next!(u64);
                n.try_into().map_or(Head::Uint(n), Head::Int)
            }
            0xd0 => Head::Int(next!(i8).into()),
            0xd1 => Head::Int(next!(i16).into()),
            0xd2 => Head::Int(next!(i32).into()),
            0xd3 => Head::Int(next!(i64)),
            0xd4..=0xd8 => Head::Ext((1 << (first - 0xd4)) + 1),
            0xd9 => Head::Str(next!(u8).into()),
            0xda => Head::Str(next!(u16).into()),
            0xdb => Head::Str(next!(u32) as usize),
            0xdc => Head::Array(next!(u16).into()),
            0xdd => Head::Array(next!(u32) as usize),
            0xde => Head::Map(next!(u16).into()),
            0xdf => Head::Map(next!(u32) as usize),
        })
    }

    #[inline(always)]
    fn array(&mut self) -> Result<usize> {
        match self.head()? {
            Head::Array(n) => Ok(n),
            other => Err(other.is_not("array")),
        }
    }

    fn pairs<K: Decode<'a>, V: Decode<'a>, M: FromIterator<(K, V)>>(&mut self) -> Result<M> {
        match self.head()? {
            Head::Map(n) => (0..n).map(|_| Ok((self.read()?, self.read()?))).collect(),
            other => Err(other.is_not("map")),
        }
    }
}

impl<'a> Decode<'a> for Value<'a> {
    #[inline(always)]
    fn decode(reader: &mut Reader<'a>) -> Result<Self> {
        let start = reader.0;
        let mut pending = 1u64;
        while pending > 0 {
            pending -= 1;
            match reader.head()? {
                Head::Str(n) | Head::Bin(n) | Head::Ext(n) => _ = reader.take(n)?,
                Head::Array(n) => pending += n as u64,
                Head::Map(n) => pending += 2 * n as u64,
                _ => {}
            }
        }
        Ok(Value(Text::prefix(start, start.len() - reader.0.len())))
    }
}

impl<'a> Decode<'a> for Text<'a> {
    #[inline(always)]
    fn decode(reader: &mut Reader<'a>) -> Result<Self> {
        match reader.head()? {
            Head::Str(n) | Head::Bin(n) => reader.take(n),
            other => Err(other.is_not("str")),
        }
    }
}

macro_rules! decode {
    ($lifetime:lifetime: $($t:ty),+ => |$reader:ident| $body:expr) => {$(
        impl<$lifetime> Decode<$lifetime> for $t {
            #[inline]
            fn decode($reader: &mut Reader<$lifetime>) -> Result<Self> {
                $body
            }
        }
    )+};
}

decode!('a: &'a [u8] => |reader| reader.read().map(Text::bytes));
decode!('a: Vec<u8> => |reader| reader.read().map(<[u8]>::to_vec));
decode!('a: &'a str => |reader| reader.read::<Text>()?.to_str());
decode!('a: String => |reader| reader.read().map(str::to_owned));
decode!('a: i8, i16, i32, i64, isize, u16, u32, u64, usize => |reader| match reader.head()? {
    Head::Int(n) => narrow(n),
    Head::Uint(n) => narrow(n),
    other => Err(other.is_not("int")),
});
decode!('a: f32, f64 => |reader| match reader.head()? {
    Head::Float(x) => Ok(x as Self),
    Head::Int(n) => Ok(n as Self),
    Head::Uint(n) => Ok(n as Self),
    other => Err(other.is_not("float")),
});
decode!('a: Number => |reader| match reader.clone().head()? {
    Head::Int(_) => reader.read().map(Number::Int),
    _ => reader.read().map(Number::Float),
});
decode!('a: bool => |reader| match reader.head()? {
    Head::Bool(b) => Ok(b),
    other => Err(other.is_not("bool")),
});
decode!('a: () => |reader| match reader.head()? {
    Head::Nil => Ok(()),
    other => Err(other.is_not("nil")),
});

#[inline]
fn narrow<N: Copy + std::fmt::Display, T: TryFrom<N>>(n: N) -> Result<T> {
    T::try_from(n).map_err(|_| format!("{n} does not fit {}", type_name::<T>()).into())
}

impl<'a, T: Decode<'a>> Decode<'a> for Option<T> {
    fn decode(reader: &mut Reader<'a>) -> Result<Self> {
        match reader.clone().head()? {
            Head::Nil => reader.read().map(|()| None),
            _ => reader.read().map(Some),
        }
    }
}

impl<'a, T: Decode<'a>> Decode<'a> for Vec<T> {
    fn decode(reader: &mut Reader<'a>) -> Result<Self> {
        (0..reader.array()?).map(|_| reader.read()).collect()
    }
}

impl<'a, K: Decode<'a> + Ord, V: Decode<'a>> Decode<'a> for BTreeMap<K, V> {
    fn decode(reader: &mut Reader<'a>) -> Result<Self> {
        reader.pairs()
    }
}

impl<'a, K: Decode<'a> + Hash + Eq, V: Decode<'a>> Decode<'a> for HashMap<K, V> {
    fn decode(reader: &mut Reader<'a>) -> Result<Self> {
        reader.pairs()
    }
}

macro_rules! tuples {
    ($($len:literal: $($T:ident),+;)+) => {$(
        impl<'a, $($T: Decode<'a>),+> Decode<'a> for ($($T,)+) {
            #[inline(always)]
            fn decode(reader: &mut Reader<'a>) -> Result<Self> {
                match reader.array()? {
                    $len => Ok(($(reader.read::<$T>()?,)+)),
                    n => bail!("found a tuple of {n} fields where one of {} belongs", $len),
                }
            }
        }
    )+};
}
tuples! {
    1: A;
    2: A, B;
    3: A, B, C;
    4: A, B, C, D;
    5: A, B, C, D, E;
    6: A, B, C, D, E, F;
}
