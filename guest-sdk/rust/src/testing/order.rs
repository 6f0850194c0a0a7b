//! The shuffle's order of keys.

use std::cmp::Ordering;

use crate::decode::Head;
use crate::{Decode, Reader, Result};

/// A key, in a form whose derived order is the shuffle's.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key {
    Nil,
    Bool(bool),
    /// The bits of the nearest float made to sort, then the value as an int, then ints before floats.
    Number(i64, i128, Form),
    Str(Vec<u8>),
    Bin(Vec<u8>),
    Tuple(Vec<Key>),
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Form {
    Int,
    Float,
}

fn number(nearest: f64, whole: i128, form: Form) -> Key {
    let bits = if nearest.is_nan() { i64::MAX } else { nearest.to_bits() as i64 };
    Key::Number(if bits < 0 { bits ^ i64::MAX } else { bits }, whole, form)
}

impl Decode<'_> for Key {
    fn decode(reader: &mut Reader) -> Result<Key> {
        Ok(match reader.head()? {
            Head::Nil => Key::Nil,
            Head::Bool(b) => Key::Bool(b),
            Head::Int(n) => number(n as f64, n.into(), Form::Int),
            Head::Uint(n) => number(n as f64, n.into(), Form::Int),
            Head::Float(x) => number(x, x as i128, Form::Float),
            Head::Str(n) => Key::Str(reader.take(n)?.to_vec()),
            Head::Bin(n) => Key::Bin(reader.take(n)?.to_vec()),
            Head::Array(n) => Key::Tuple((0..n).map(|_| reader.read()).collect::<Result<_>>()?),
            other => return Err(other.is_not("a key")),
        })
    }
}

impl Key {
    /// Compares the first `fields` fields of tuples (0 is all), those in `descending` downward.
    pub fn compare(&self, other: &Key, fields: usize, descending: &[usize]) -> Ordering {
        let directed =
            |field: usize, order: Ordering| if descending.contains(&field) { order.reverse() } else { order };
        let (Key::Tuple(a), Key::Tuple(b)) = (self, other) else {
            return directed(1, self.cmp(other));
        };
        let fields = if fields == 0 { usize::MAX } else { fields };
        let mut orders = (1..).zip(a.iter().zip(b)).take(fields).map(|(field, (a, b))| directed(field, a.cmp(b)));
        orders.find(|order| order.is_ne()).unwrap_or(a.len().min(fields).cmp(&b.len().min(fields)))
    }
}
